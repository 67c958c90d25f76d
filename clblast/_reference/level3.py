"""The formulas of level 3. `count` is b's columns, or on the right its rows."""

import numpy as np

from clblast._reference.case import Case, formula
from clblast._reference.expectations import close_to, equal_to, solution_of
from clblast._reference.matrices import Data, Factor, Trans, matmul, op, size_of_product
from clblast._reference.products import (
    expect_product,
    expect_update,
    is_hermitian,
    take_operated,
    take_symmetric,
    take_triangular,
)


@formula("gemm", "m n k")
def gemm(
    case: Case,
    m: int,
    n: int,
    k: int,
    *,
    alpha: Factor,
    beta: Factor,
    trans_a: Trans,
    trans_b: Trans,
) -> None:
    a = take_operated(case, "a", m, k, trans_a, alpha)
    b = take_operated(case, "b", k, n, trans_b, alpha)
    expect_product(case, "c", a, b, alpha, beta)


def _take_b(case: Case, n: int, count: int, side: str, alpha: complex) -> Data:
    return case.take("b", *((n, count) if side == "left" else (count, n)), is_read=alpha != 0)


@formula("symm hemm", "n count")
def symm(
    case: Case, n: int, count: int, *, alpha: complex, beta: complex, side: str, lower: bool
) -> None:
    a, b = take_symmetric(case, n, None, lower, alpha), _take_b(case, n, count, side, alpha)
    left, right = (a, b) if side == "left" else (b, a)
    expect_product(case, "c", left, right, alpha, beta)


@formula("syrk herk syr2k her2k", "n k")
def syrk(
    case: Case, n: int, k: int, *, alpha: complex, beta: complex, lower: bool, trans: Trans
) -> None:
    """Either kind of transposition stands for the routine's own."""
    case.options["trans"] = trans = trans not in (False, "N")
    if is_hermitian(case):
        case.options["beta"] = beta = beta.real
        trans = trans and "C"
    names = "ab" if case.routine.endswith("2k") else "a"
    factors = [take_operated(case, name, n, k, trans, alpha) for name in names]
    expect_update(case, "c", factors, alpha, beta, lower)


@formula("trmm trsm", "n count")
def trmm(
    case: Case,
    n: int,
    count: int,
    *,
    alpha: complex,
    side: str,
    lower: bool,
    trans: Trans,
    unit_diagonal: bool,
) -> None:
    values, solves = case.random(n, n), case.routine == "trsm"
    if solves:  # so that the solution stays small
        values /= max(1, n) ** 0.5
        np.fill_diagonal(values, case.random(n) / 2 + np.resize([1, -1], n))
    a = op(take_triangular(case, values, None, lower, unit_diagonal, alpha), trans)
    b = alpha * _take_b(case, n, count, side, alpha)
    if alpha == 0:
        case.expect("b", equal_to(np.zeros(b.shape)))
    elif solves:
        case.expect("b", solution_of(a, b, side))
    else:
        factors = (a, b) if side == "left" else (b, a)
        case.expect("b", close_to(matmul(*factors), size_of_product(*factors), n))
