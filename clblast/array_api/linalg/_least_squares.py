"""Ranks, pseudo-inverses and least squares.

In single precision, QR's long sums of like terms leave noise of hundreds of epsilons, which would
pass for a singular value. So a matrix that has a small one is taken again in double precision.
"""

import math
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from clblast import _core
from clblast._core import Array
from clblast.array_api._dtypes import finfo
from clblast.array_api._elementwise import divide, isfinite, select, sqrt
from clblast.array_api._statistics import count_nonzero, scale_of
from clblast.array_api.linalg._batches import (
    lengths,
    like_side,
    over,
    product,
    read,
    right_side,
)
from clblast.array_api.linalg._qr import ThinQR
from clblast.array_api.linalg._spectral import SVDResult, svd, svdvals

_WORST_NOISE = 2.0**-13  # of single precision's sums, beside the greatest singular value


def _above(values: Array, share: Any) -> Array:
    """Which singular values exceed a share of the greatest. Each matrix may have its own."""
    shares = _core.asarray(share, values.dtype, device=values.device)
    return values > shares[..., None] * values[..., :1]


def _has_small(values: Array) -> bool:
    return not _above(values, 8 * _WORST_NOISE).all()


def _needs_widening(values: Array) -> bool:
    return values.itemsize == 4 and values.device.supports("float64") and _has_small(values)


def _widened(x: Array) -> Array:
    return x.astype(np.promote_types(x.dtype, "float64"))


def _above_rounding(a: Array, values: Array, epsilon: float) -> Array:
    """Which singular values count by default, if a's elements were given to that precision.

    Rounding is relative to each element, so its share is judged with the columns at one length.
    """
    shorter, longer = sorted(a.shape[-2:])
    is_kept = _above(values, longer * float(np.finfo(float).eps))  # NumPy's rule
    if epsilon == np.finfo(float).eps or not _has_small(values):
        return is_kept
    tall = a if a.shape[-2] == longer else a.mT
    norms = lengths(tall.mT)[..., None, :]
    of_sums = min(longer * finfo(a).eps / 4, _WORST_NOISE)
    noise = max(4 * math.sqrt(shorter) * epsilon, of_sums)
    return is_kept & _above(svdvals(tall / select(norms == 0, 1, norms)), noise)


def _apply_inverse(factors: SVDResult, is_kept: Array, projections: Array) -> Array:
    """v diag(1 / s) times what u^H gave, without the values that are cut off."""
    weighted = select(is_kept[..., None], projections / factors.S[..., None], 0)
    return product(factors.Vh.mH, weighted)


def matrix_rank(A: Array, tol: Any = None, *, rtol: Any = None) -> Array:
    """How many singular values exceed tol, or rtol times the greatest.

    By default rtol is epsilon times the longer side.
    """
    if tol is not None and rtol is not None:
        raise ValueError("tol and rtol cannot both be given")
    a = _core.asarray(A)
    [a] = read(a.reshape(1, -1) if a.ndim < 2 else a)
    if _needs_widening(values := svdvals(a)):
        values = svdvals(_widened(a))
    if tol is not None:
        return count_nonzero(values > _core.asarray(tol, device=a.device)[..., None], axis=-1)
    share = max(a.shape[-2:]) * finfo(a).eps if rtol is None else rtol
    return count_nonzero(_above(values, share), axis=-1)


def _pseudo_inverse(a: Array, share: Any, epsilon: float) -> Array:
    factors = svd(a, full_matrices=False)
    if _needs_widening(factors.S):
        return _pseudo_inverse(_widened(a), share, epsilon)
    is_kept = _above_rounding(a, factors.S, epsilon) if share is None else _above(factors.S, share)
    return _apply_inverse(factors, is_kept, factors.U.mH)


def pinv(a: Array, rcond: Any = None, *, rtol: Any = None) -> Array:
    """The pseudo-inverse, without singular values of up to rcond, or rtol, times the greatest."""
    if rcond is not None and rtol is not None:
        raise ValueError("rcond and rtol cannot both be given")
    [a] = read(a)
    inverse = _pseudo_inverse(a, rtol if rcond is None else rcond, finfo(a).eps)
    return inverse.astype(a.dtype, copy=False)


def _project(both: Array, cols: int) -> tuple[Array, Array, Array]:
    """For a = q r beside b: r, q^H b, and columns as long as the part of b that q misses."""
    if both.shape[-1] <= 2 * cols:  # the triangle of both holds all three, so q is never made
        r = ThinQR(both).r
        return r[..., :cols, :cols], r[..., :cols, cols:], r[..., cols:, cols:]
    thin, b = ThinQR(both[..., :cols]), both[..., cols:]
    q = thin.q()
    projections = product(q.mH, b)
    return thin.r, projections, b - product(q, projections)


def _fit(both: Array, cols: int, share: float | None, epsilon: float) -> tuple[Array, ...]:
    """For a beside b: x, the residuals' lengths, which singular values were kept, and all."""
    a = both[..., :cols]
    r, projections, rest = _project(both, cols)
    factors = svd(r, full_matrices=False)
    if _needs_widening(factors.S):
        return _fit(_widened(both), cols, share, epsilon)
    is_kept = _above_rounding(a, factors.S, epsilon) if share is None else _above(factors.S, share)
    x = _apply_inverse(factors, is_kept, product(factors.U.mH, projections))
    return x, lengths(rest.mT), is_kept, factors.S


def lstsq(a: Array, b: Array, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest x that brings a x nearest to b; the squared residuals; a's rank; and its
    singular values. As in NumPy, there are residuals only for a tall a of full rank.
    """
    a, b = read(a, b)
    rows, cols = a.shape[-2:]
    if b.ndim == 0 or b.shape[-min(b.ndim, 2)] != rows:
        raise LinAlgError(f"b has shape {b.shape}, but needs the rows of a's shape {a.shape}")
    sides, epsilon = right_side(a, b), finfo(a).eps
    a = over(a, sides.shape[:-2])
    # A column of b that is not finite would spoil the others, so only its scale keeps the NaN.
    is_finite = isfinite(sides).all(axis=-2, keepdims=True)
    of_a, of_b = scale_of(a, (-2, -1)), select(is_finite, scale_of(sides, -2), math.nan)
    share = rcond if rcond is None or 0 < rcond < 1 else epsilon  # as in LAPACK
    both = _core.empty((*a.shape[:-1], cols + sides.shape[-1]), a.dtype, device=a.device)
    divide(a, of_a, both[..., :cols])
    select(is_finite, sides / of_b, 0, both[..., cols:])
    x, misses, is_kept, values = _fit(both, cols, share, epsilon)
    residuals = (misses * of_b[..., 0, :]).astype(of_b.dtype) ** 2
    root = sqrt(of_b) / sqrt(of_a)  # the whole ratio may be out of range where x is not
    return (
        like_side((x * root * root).astype(a.dtype), b),
        residuals if rows > cols and is_kept.all() else residuals[..., :0],
        count_nonzero(is_kept, axis=-1),
        (values * of_a[..., 0]).astype(of_a.dtype),
    )
