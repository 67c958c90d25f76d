"""Triangular solves, and Cholesky's factorisation."""

from typing import Any, Literal, TypeAlias

from clblast import _core
from clblast._core import Array
from clblast.array_api import _statistics
from clblast.array_api._axes import diagonal_of
from clblast.array_api._elementwise import isnan
from clblast.array_api.linalg._batches import (
    checked,
    flat,
    like_side,
    over,
    read,
    require_square,
    right_side,
)

Trans: TypeAlias = Literal[0, 1, 2, "N", "T", "C"]

_NOT_DEFINITE = "is not positive definite"


def turned(a: Array, trans: Any) -> tuple[Array, bool]:
    """a, its transpose or its adjoint, and whether it is one of the last two."""
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    return (a, False) if trans in (0, "N") else (a.mT if trans in (1, "T") else a.mH, True)


def substitute(a: Array, x: Array, *, lower: bool, unit_diagonal: bool = False) -> None:
    """x = a^-1 x, in a new array."""
    _core._trtrs(lower, unit_diagonal, flat(over(a, x.shape[:-2])), flat(x))


def is_singular(triangle: Array) -> Array:
    return _statistics.any(diagonal_of(triangle, 0) == 0, axis=-1)


def nonsingular(x: Array, triangle: Array, check: bool) -> Array:
    return checked(x, is_singular(triangle), "is singular", check)


def solve_triangular(
    a: Array,
    b: Array,
    trans: Trans = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    *,
    check: bool = True,
) -> Array:
    """The x of a x = b, from one triangle of a. `trans` takes its transpose or its adjoint."""
    a, b = read(a, b)
    require_square(a)
    x, (triangle, is_turned) = right_side(a, b), turned(a, trans)
    substitute(triangle, x, lower=bool(lower) != is_turned, unit_diagonal=unit_diagonal)
    return like_side(x if unit_diagonal else nonsingular(x, a, check), b)


def cholesky(a: Array, *, upper: bool = False, check: bool = True) -> Array:
    """The lower triangle l of a = l l^H, or with `upper` its adjoint. It reads that triangle."""
    [a] = read(a)
    require_square(a)
    factor = _core.empty(a.shape, a.dtype, device=a.device)
    _core._potrf(flat(a.mT if upper else a), flat(factor))
    if a.shape[-1] == 0:
        return factor
    return checked(factor.mT if upper else factor, isnan(factor[..., -1, -1]), _NOT_DEFINITE, check)


def cho_factor(a: Array, lower: bool = False, *, check: bool = True) -> tuple[Array, bool]:
    """Cholesky's factor and its `lower`, for cho_solve."""
    return cholesky(a, upper=not lower, check=check), bool(lower)


def cho_solve(c_and_lower: tuple[Array, bool], b: Array) -> Array:
    """The x of a x = b, from what cho_factor gave."""
    factor, b = read(c_and_lower[0], b)
    require_square(factor)
    triangle, x = factor if c_and_lower[1] else factor.mH, right_side(factor, b)
    substitute(triangle, x, lower=True)
    substitute(triangle.mH, x, lower=False)
    return like_side(x, b)
