"""Norms and condition numbers."""

import math
from typing import Literal

from numpy.linalg import LinAlgError

from clblast import _core
from clblast._core import Array
from clblast.array_api import _statistics
from clblast.array_api._axes import Integers, require_matrices
from clblast.array_api._dtypes import as_floats, real_dtype
from clblast.array_api._elementwise import isnan, select
from clblast.array_api.linalg._batches import read
from clblast.array_api.linalg._lu import inv
from clblast.array_api.linalg._spectral import svdvals


def _extreme(sizes: Array, ord: float, axis: Integers | None, keepdims: bool) -> Array:
    if ord > 0:
        return _statistics.largest(sizes, axis, keepdims)
    return _statistics.min(sizes, axis=axis, keepdims=keepdims)


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """Norms of any order. The 2-norm has no needless overflow or underflow."""
    x = as_floats(_core.asarray(x))
    dtype = real_dtype(x.dtype)
    if ord == 2 or (ord == 1 and x.dtype == dtype):
        return _statistics.reduced("nrm2" if ord == 2 else "asum", x, axis, keepdims, dtype)
    if ord == 0:
        return _statistics.count_nonzero(x, axis=axis, keepdims=keepdims).astype(dtype)
    if math.isinf(ord):
        return _extreme(abs(x), ord, axis, keepdims)
    powers = abs(as_floats(x, least_bytes=4)) ** float(ord)
    norms = _statistics.sum(powers, axis=axis, keepdims=keepdims) ** (1 / float(ord))
    return norms.astype(dtype, copy=False)


def matrix_norm(
    x: Array, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro"
) -> Array:
    """The Frobenius or nuclear norm, or an extreme: of the absolute sums of the columns (±1) or of
    the rows (±inf), or of the singular values (±2)."""
    x = _core.asarray(x)
    require_matrices(x)
    if ord == "fro":
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in ("nuc", 2, -2):
        values = svdvals(x)
        order = 1 if ord == "nuc" or values.size == 0 else math.inf if ord == 2 else -math.inf
        return vector_norm(values[..., None], axis=(-2, -1), keepdims=keepdims, ord=order)
    if isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    sums = vector_norm(x, axis=-2 if abs(ord) == 1 else -1, keepdims=True, ord=1)
    return _extreme(sums, ord, (-2, -1), keepdims)


def cond(x: Array, p: float | Literal["fro", "nuc"] | None = None) -> Array:
    """The condition number in a norm, by default the 2-norm. A singular matrix has infinity."""
    [x] = read(x)
    if 0 in x.shape[-2:]:
        raise LinAlgError("an empty matrix has no condition number")
    x = x / _statistics.scale_of(x, (-2, -1))  # or a norm might be out of range
    if p in (None, 2, -2):
        values = svdvals(x)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        ratio = matrix_norm(x, ord=p) * matrix_norm(inv(x, check=False), ord=p)
    has_nan = _statistics.any(isnan(x), axis=(-2, -1))
    return select(isnan(ratio) & ~has_nan, math.inf, ratio)
