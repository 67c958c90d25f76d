"""The LU factorisation with partial pivoting, and the solves and determinants on it."""

import warnings
from typing import NamedTuple

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import diagonal_of
from clblast.array_api._creation import positions
from clblast.array_api._dtypes import finfo
from clblast.array_api._elementwise import exp, log, select, sign
from clblast.array_api._gathering import within
from clblast.array_api.linalg._batches import (
    flat,
    identities,
    like_side,
    name_failure,
    over,
    read,
    require_square,
    right_side,
)
from clblast.array_api.linalg._triangular import Trans, is_singular, nonsingular, substitute, turned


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


def solve(a: Array, b: Array, *, check: bool = True) -> Array:
    """The x of a x = b. b is one vector, or holds matrices."""
    a, b = read(a, b)
    require_square(a)
    x, (factors, pivots) = right_side(a, b), _factorise(a)
    _solve(factors, pivots, x)
    return like_side(nonsingular(x, factors, check), b)


def inv(a: Array, *, check: bool = True) -> Array:
    """The inverse. To apply it to a few vectors, solve is faster and more accurate."""
    [a] = read(a)
    require_square(a)
    x, (factors, pivots) = identities(a, *a.shape[-2:]), _factorise(a)
    _solve(factors, pivots, x)
    return nonsingular(x, factors, check)


def _signed_diagonal(a: Array) -> Array:
    """u's diagonal, negated where rows were swapped. Its product is the determinant."""
    [a] = read(a)
    require_square(a)
    factors, pivots = _factorise(a)
    diagonal = diagonal_of(factors, 0)
    return select(pivots == positions(a.shape[-1], a.device), diagonal, -diagonal)


def _logarithm(diagonal: Array) -> SlogdetResult:
    return SlogdetResult(sign(sign(diagonal).prod(axis=-1)), log(abs(diagonal)).sum(axis=-1))


def slogdet(a: Array) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its size."""
    return _logarithm(_signed_diagonal(a))


def det(a: Array) -> Array:
    """The determinant. It goes by logarithms where a partial product could leave the range."""
    diagonal = _signed_diagonal(a)
    unit, logarithm = _logarithm(diagonal)
    reach = abs(log(abs(diagonal))).sum(axis=-1)
    is_in_range = exp(-reach) > finfo(reach).smallest_normal
    return select(is_in_range, diagonal.prod(axis=-1), unit * exp(logarithm))
