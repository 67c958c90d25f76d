"""The formulas of level 1."""

import numpy as np

from clblast._reference.case import Case, formula
from clblast._reference.expectations import Comparison, close_to, equal_to
from clblast._reference.matrices import Data, Factor, scaled, widen

_SUMS_ROUNDINGS = 100  # a long sum is kept in blocks, so its error hardly grows with its length


@formula("axpy", "length")
def axpy(case: Case, length: int, *, alpha: Factor) -> None:
    added, y = scaled(alpha, case.take("x", length, is_read=alpha != 0)), case.take("y", length)
    case.expect("y", close_to(added + y, abs(added) + abs(y)))


@formula("scal", "length")
def scal(case: Case, length: int, *, alpha: complex) -> None:
    exact = alpha * case.take("x", length)
    case.expect("x", close_to(exact, abs(exact)))


@formula("copy", "length")
def copy(case: Case, length: int) -> None:
    x, _ = case.take("x", length), case.take("y", length, is_read=False)
    case.expect("y", equal_to(x))


def _pair(case: Case, length: int) -> Data:
    return np.stack([case.take("x", length), case.take("y", length)])


@formula("swap", "length")
def swap(case: Case, length: int) -> None:
    case.expect("x y", equal_to(_pair(case, length)[::-1]))


@formula("rot", "length")
def rot(case: Case, length: int, *, c: float, s: complex) -> None:
    pair, h = _pair(case, length), np.array([[c, s], [-np.conj(s), c]])
    case.expect("x y", close_to(h @ pair, abs(h) @ abs(pair), terms=2))


def _modified_rotation(param: Data) -> Data:
    flag, h11, h21, h12, h22 = param
    matrices = {
        -2: [[1, 0], [0, 1]],
        -1: [[h11, h12], [h21, h22]],
        0: [[1, h12], [h21, 1]],
        1: [[h11, 1], [-1, h22]],
    }
    return np.array(matrices.get(flag, np.full((2, 2), np.nan)))


@formula("rotm", "length flag")
def rotm(case: Case, length: int, flag: int) -> None:
    pair, values = _pair(case, length), [flag, *case.random(4).real]
    on, off = flag in (-1, 1), flag in (-1, 0)  # whether H's diagonal is given, and the rest
    is_read = np.array([True, on, off, off, on])
    h = _modified_rotation(case.take("param", 5, values=values, is_read=is_read, is_real=True))
    case.expect("x y", close_to(h @ pair, abs(h) @ abs(pair), terms=2))


@formula("rotg", "a b")
def rotg(case: Case, a: float, b: float) -> None:
    """The sizes scale the random numbers."""
    f, g = case.take("a", values=a * case.random()), case.take("b", values=b * case.random())
    r = np.hypot(abs(f), abs(g))
    if case.is_complex:
        r = f if g == 0 else r * (f / abs(f) if f else 1)
    else:
        r *= np.sign(f if abs(f) > abs(g) else g)
    c, s = (f / r, np.conj(g / r)) if r else (1, 0)
    z = g if case.is_complex else s if abs(f) > abs(g) or g == 0 else 1 / c if c else 1
    exact = np.array([r, z, c, s])
    case.expect_returned(close_to(exact, abs(exact)), 4, case.dtype)


@formula("rotmg", "d1 d2 x1 y1", is_real=True)
def rotmg(case: Case, *scales: float) -> None:
    """H may be scaled in many ways, so the result is judged by what H does."""
    d1, d2, x1, y1 = (
        case.take(name, values=scale * abs(case.random()))
        for name, scale in zip(["d1", "d2", "x1", "y1"], scales, strict=True)
    )

    def compare(result: Data) -> Comparison:
        new = widen(result)
        h, d, before = _modified_rotation(new[3:]), np.diag(new[:2]), np.array([x1, y1])
        got = np.append(d @ h @ before, h.T @ d @ h)
        exact = np.append(d @ [new[2], 0], np.diag([d1, d2]))
        magnitude = np.append(abs(d) @ abs(h) @ abs(before), abs(h).T @ abs(d) @ abs(h))
        bound = 8 * float(np.finfo(result.dtype).eps) * magnitude
        return Comparison(got, exact, bound, "elements of D H (x1, y1) and H^T D H")

    case.expect_returned(compare, 8, case.dtype)


def _expect_sum(case: Case, terms: Data) -> None:
    exact, magnitude = terms.sum(keepdims=True), abs(terms).sum(keepdims=True)
    dtype = case.dtype if np.iscomplexobj(terms) else case.real_dtype
    case.expect_returned(close_to(exact, magnitude, _SUMS_ROUNDINGS), 1, dtype)


def _absolute(x: Data) -> Data:
    return np.asarray(abs(x.real) + abs(x.imag))


@formula("dot dotu dotc", "length")
def dot(case: Case, length: int) -> None:
    x, y = _pair(case, length)
    _expect_sum(case, (x.conj() if case.routine == "dotc" else x) * y)


@formula("sum", "length")
def total(case: Case, length: int) -> None:
    _expect_sum(case, case.take("x", length))


@formula("asum", "length")
def asum(case: Case, length: int) -> None:
    small = case.random(length) / 8  # so that float16 holds their sum
    _expect_sum(case, _absolute(case.take("x", length, values=small)))


@formula("nrm2", "length")
def nrm2(case: Case, length: int) -> None:
    _expect_sum(case, np.sqrt((abs(case.take("x", length)) ** 2).sum(keepdims=True)))


@formula("iamax iamin imax imin", "length")
def search(case: Case, length: int) -> None:
    def find(x: Data) -> int:
        x = x.astype(case.dtype).astype(np.promote_types(case.dtype, "float32"))  # as keys round
        keys = _absolute(x) if case.routine.startswith("ia") else x.real
        return int(np.argmax(keys if case.routine.endswith("max") else -keys)) if length else 0

    values = case.random(length)
    values[-1:] = values[find(values) :][:1]  # a tie, which the first must win
    index = find(case.take("x", length, values=values))
    case.expect_returned(equal_to(np.array([index])), 1, np.int64)
