"""The formulas of level 2."""

import numpy as np

from clblast._reference.case import Case, formula
from clblast._reference.expectations import close_to, solution_of
from clblast._reference.matrices import Data, Structure, Trans, matmul, op, scaled, size_of_product
from clblast._reference.products import (
    expect_product,
    expect_update,
    take_operated,
    take_symmetric,
    take_triangular,
)


def _multiply(case: Case, a: Data, alpha: complex, beta: complex) -> None:
    expect_product(case, "y", a, case.take("x", a.shape[1], is_read=alpha != 0), alpha, beta)


@formula("gemv", "rows cols")
def gemv(case: Case, rows: int, cols: int, *, alpha: complex, beta: complex, trans: Trans) -> None:
    _multiply(case, take_operated(case, "a", rows, cols, trans, alpha), alpha, beta)


@formula("gbmv", "m n kl ku")
def gbmv(
    case: Case, m: int, n: int, kl: int, ku: int, *, alpha: complex, beta: complex, trans: Trans
) -> None:
    case.options |= dict(kl=kl, ku=ku, m=None if m == n else m)
    a = case.take("a", m, n, structure=Structure("band", kl, ku), is_read=alpha != 0)
    _multiply(case, op(a, trans), alpha, beta)


@formula("symv spmv hemv hpmv", "n")
@formula("sbmv hbmv", "n diagonals")
def symv(
    case: Case, n: int, diagonals: int | None = None, *, alpha: complex, beta: complex, lower: bool
) -> None:
    if diagonals and lower:  # the other calls leave it to its default
        case.options["k"] = diagonals
    _multiply(case, take_symmetric(case, n, diagonals, lower, alpha), alpha, beta)


@formula("trmv tpmv", "n")
@formula("tbmv", "n diagonals")
def trmv(
    case: Case,
    n: int,
    diagonals: int | None = None,
    *,
    lower: bool,
    trans: Trans,
    unit_diagonal: bool,
) -> None:
    a = op(take_triangular(case, case.random(n, n), diagonals, lower, unit_diagonal), trans)
    x = case.take("x", n)
    case.expect("x", close_to(matmul(a, x), size_of_product(a, x), n))


@formula("trsv tpsv", "n")
@formula("tbsv", "n diagonals")
def trsv(
    case: Case,
    n: int,
    diagonals: int | None = None,
    *,
    lower: bool,
    trans: Trans,
    unit_diagonal: bool,
) -> None:
    values = case.random(n, n) / (2 + (n if diagonals is None else diagonals) ** 0.5)
    np.fill_diagonal(values, 2 + case.random(n))  # so that the solution stays small
    a = op(take_triangular(case, values, diagonals, lower, unit_diagonal), trans)
    case.expect("x", solution_of(a, case.take("x", n), roundings=2))


@formula("ger geru gerc", "rows cols")
def ger(case: Case, rows: int, cols: int, *, alpha: complex) -> None:
    x, y = case.take("x", rows, is_read=alpha != 0), case.take("y", cols, is_read=alpha != 0)
    added = scaled(alpha, np.outer(x, y.conj() if case.routine == "gerc" else y))
    a = case.take("a", rows, cols)
    case.expect("a", close_to(a + added, abs(a) + abs(added)))


@formula("syr spr her hpr syr2 spr2 her2 hpr2", "n")
def syr(case: Case, n: int, *, alpha: complex, lower: bool) -> None:
    names = "xy" if case.routine.endswith("2") else "x"
    columns = [case.take(name, n, is_read=alpha != 0)[:, None] for name in names]
    expect_update(case, "ap" if case.routine[1] == "p" else "a", columns, alpha, 1, lower)
