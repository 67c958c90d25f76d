"""The LU factorisation with partial pivoting, and the solves and determinants on it."""

import cmath
import warnings
from collections.abc import Callable
from typing import NamedTuple

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import diagonal_of, stretched
from clblast.array_api._creation import positions
from clblast.array_api._dtypes import finfo, real_dtype
from clblast.array_api._elementwise import isnan, log, select, sign
from clblast.array_api._gathering import within
from clblast.array_api._manipulation import concat
from clblast.array_api._statistics import largest, prod
from clblast.array_api.linalg._batches import (
    flat,
    identities,
    like_side,
    name_failure,
    nan_where,
    over,
    read,
    require_square,
    right_side,
)
from clblast.array_api.linalg._triangular import Trans, is_singular, nonsingular, substitute, turned

_GROWTH = 2.0**24  # far more than partial pivoting meets in practice


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _factorise(a: Array) -> tuple[Array, Array]:
    factors = _core.empty(a.shape, a.dtype, device=a.device)
    pivots = _core.empty((*a.shape[:-2], min(a.shape[-2:])), "int32", device=a.device)
    _core._getrf(flat(a), flat(pivots[..., None]), flat(factors))
    pivots._extremes = 0, a.shape[-2] - 1
    return factors, pivots


def _solve(factors: Array, pivots: Array, x: Array, trans: Trans = 0) -> None:
    swaps = flat(over(pivots[..., None], x.shape[:-2]))
    factors, is_turned = turned(factors, trans)
    if not is_turned:
        _core._laswp(False, swaps, flat(x))
    substitute(factors, x, lower=True, unit_diagonal=not is_turned)
    substitute(factors, x, lower=False, unit_diagonal=is_turned)
    if is_turned:
        _core._laswp(True, swaps, flat(x))


def lu_factor(a: Array, *, check: bool = True) -> tuple[Array, Array]:
    """l and u in one array, and the row that each was swapped with. A singular u warns."""
    [a] = read(a)
    factors, pivots = _factorise(a)
    if check and (text := name_failure(is_singular(factors), "is singular")):
        warnings.warn(text, RuntimeWarning, stacklevel=2)
    return factors, pivots


def lu_solve(lu_and_piv: tuple[Array, Array], b: Array, trans: Trans = 0) -> Array:
    """The x of a x = b, from what lu_factor gave. `trans` takes a's transpose or its adjoint."""
    factors, b = read(lu_and_piv[0], b)
    require_square(factors)
    pivots = _core.asarray(lu_and_piv[1], device=factors.device)
    if pivots.shape != factors.shape[:-1] or pivots.dtype.kind not in "iu":
        raise ValueError(f"the pivots must be integers of shape {factors.shape[:-1]}")
    x = right_side(factors, b)
    _solve(factors, _core.asarray(within(pivots, factors.shape[-1]), "int32"), x, trans)
    return like_side(x, b)


def _headroom(is_needed: Array, like: Array) -> Array:
    """For each matrix, a divisor that leaves its elements room to grow in u, or 1."""
    return select(is_needed[..., None, None], _GROWTH, 1).astype(real_dtype(like.dtype))


def _divide(a: Array, new_side: Callable[[], Array], check: bool) -> Array:
    """a^-1 b. Overflow shows in the pivots, as a singular a does, and earns a second attempt."""
    x, (factors, pivots) = new_side(), _factorise(a)
    _solve(factors, pivots, x)
    diagonal = diagonal_of(factors, 0)
    ones = diagonal / diagonal  # but NaN for a pivot that is zero or infinite
    if check and not cmath.isnan(ones.sum().item()):
        return x
    failed = isnan(ones).any(axis=-1)
    if not check:
        return nan_where(failed, x)
    divisor = _headroom(failed, a)
    x, (factors, pivots) = new_side() / divisor, _factorise(a / divisor)
    _solve(factors, pivots, x)
    return nonsingular(x, factors, check)


def solve(a: Array, b: Array, *, check: bool = True) -> Array:
    """The x of a x = b. b is one vector, or holds matrices."""
    a, b = read(a, b)
    require_square(a)
    return like_side(_divide(a, lambda: right_side(a, b), check), b)


def inv(a: Array, *, check: bool = True) -> Array:
    """The inverse. To apply it to a few vectors, solve is faster and more accurate."""
    [a] = read(a)
    require_square(a)
    return _divide(a, lambda: identities(a, *a.shape[-2:]), check)


def _determinants_factors(a: Array) -> Array:
    """u's diagonal, negated where rows were swapped, and then what each row was divided by."""
    [a] = read(a)
    require_square(a)
    divisor = _headroom(largest(abs(a), (-2, -1), False) > finfo(a).max / _GROWTH, a)
    factors, pivots = _factorise(a / divisor)
    diagonal = diagonal_of(factors, 0)
    signed = select(pivots == positions(a.shape[-1], a.device), diagonal, -diagonal)
    return concat([signed, stretched(divisor[..., 0], signed.shape)], axis=-1)


def slogdet(a: Array) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its size."""
    factors = _determinants_factors(a)
    return SlogdetResult(sign(sign(factors).prod(axis=-1)), log(abs(factors)).sum(axis=-1))


def det(a: Array) -> Array:
    """The determinant. Where that is out of range, slogdet still gives its logarithm."""
    return prod(_determinants_factors(a), axis=-1)
