"""Reductions and running totals. A reduction's axis is one, several, or None for all."""

import builtins
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import (
    Integers,
    axes_of,
    axis_of,
    only_axis,
    sliced,
    stretched,
    with_size,
)
from clblast.array_api._dtypes import DType, as_floats, finfo, is_exact, promoted, real_dtype
from clblast.array_api._elementwise import as_mask, floor, log2, sqrt
from clblast.array_api._manipulation import concat


def reduced(
    name: str,
    x: Array,
    axis: Integers | None,
    keepdims: bool,
    dtype: DTypeLike,
    y: Array | None = None,
) -> Array:
    """A row of csrc/ops/reduce/reductions.h. Some take a y that is like x."""
    axes = axes_of(axis, x.ndim)
    kept = [1 if i in axes else size for i, size in enumerate(x.shape)]
    shape = kept if keepdims else [size for i, size in enumerate(kept) if i not in axes]
    result = _core.empty(shape, dtype, device=x.device)
    _core._reduce(name, x, y, result.reshape(kept))
    return result._as_scalar()


def count_terms(x: Array, axis: Integers | None) -> int:
    return math.prod(x.shape[i] for i in axes_of(axis, x.ndim))


def _total_dtype(x: Array, dtype: DTypeLike | None) -> DType:
    if dtype is not None:
        return np.dtype(dtype)
    if is_exact(x):
        return np.dtype("uint64" if x.dtype.kind == "u" else "int64")
    return np.dtype("float32") if x.itemsize == 1 else x.dtype


def _total(name: str, x: Array, axis: Integers | None, dtype: Any, keepdims: bool) -> Array:
    x = _core.asarray(x)
    dtype = _total_dtype(x, dtype)
    kernel_widens = is_exact(x) and dtype in ("int64", "uint64")
    return reduced(name, x if kernel_widens else x.astype(dtype, copy=False), axis, keepdims, dtype)


def sum(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """Sums. By default, those of integers have 64 bits."""
    return _total("sum", x, axis, dtype, keepdims)


def prod(
    x: Array,
    /,
    *,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """Products. By default, those of integers have 64 bits."""
    return _total("prod", x, axis, dtype, keepdims)


def mean(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Arithmetic means."""
    x = as_floats(_core.asarray(x))
    return reduced("mean", x, axis, keepdims, x.dtype)


def _spread(
    x: Array, axis: Integers | None, correction: float, keepdims: bool, root: bool
) -> Array:
    x = as_floats(_core.asarray(x))
    wide = as_floats(x, least_bytes=4)  # 16 bits would not hold a sum of squares
    centre = stretched(mean(wide, axis=axis, keepdims=True), x.shape)
    squares = reduced("squared_distance", wide, axis, keepdims, real_dtype(wide.dtype), centre)
    variance = squares / builtins.max(count_terms(x, axis) - float(correction), 0)
    return (sqrt(variance) if root else variance).astype(real_dtype(x.dtype), copy=False)


def var(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Variances, whose divisor is the count of terms less the correction."""
    return _spread(x, axis, correction, keepdims, root=False)


def std(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """Standard deviations: the roots of var."""
    return _spread(x, axis, correction, keepdims, root=True)


def _extreme(name: str, x: Array, axis: Integers | None, keepdims: bool) -> Array:
    x = _core.asarray(x)
    count = count_terms(x, axis)
    if count == 0:
        raise ValueError(f"an empty axis has no least or greatest element; the shape is {x.shape}")
    terms = x if is_exact(x) else as_floats(x)
    if name in ("max", "min"):
        return reduced(name, terms, axis, keepdims, terms.dtype).astype(x.dtype, copy=False)
    places = reduced(name, terms, axis, keepdims, "int64")
    places._extremes = 0, count - 1
    return places


def max(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The greatest elements. A NaN wins."""
    return _extreme("max", x, axis, keepdims)


def min(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The least elements. A NaN wins."""
    return _extreme("min", x, axis, keepdims)


def largest(sizes: Array, axis: Integers | None, keepdims: bool) -> Array:
    """As max, of numbers that are not negative. That of none is zero."""
    return (max if sizes.size else sum)(sizes, axis=axis, keepdims=keepdims)


def power_of_two(size: Array) -> Array:
    """One near that size, whose reciprocal is in range too."""
    least = finfo(size).smallest_normal
    return _core._UFUNCS["exp2"](floor(log2(size.clip(least, 1 / least))))


def scale_of(x: Array, axis: Integers) -> Array:
    """What to divide by, with no rounding, so that the largest elements are near 1."""
    return power_of_two(largest(abs(x), axis, keepdims=True))


def _place(name: str, x: Array, axis: int | None, keepdims: bool) -> Array:
    x = _core.asarray(x)
    if x.dtype.kind == "c":
        raise TypeError("complex numbers have no order")
    return _extreme(name, x, None if axis is None else axis_of(axis, x.ndim), keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """Where the first greatest element is, along an axis or in C order."""
    return _place("imax", x, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """Where the first least element is, along an axis or in C order."""
    return _place("imin", x, axis, keepdims)


def all(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return reduced("min", as_mask(x), axis, keepdims, "bool")


def any(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether some element is not zero."""
    return reduced("max", as_mask(x), axis, keepdims, "bool")


def count_nonzero(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """How many elements are not zero."""
    return sum(as_mask(x), axis=axis, keepdims=keepdims)


def _running(name: str, x: Array, axis: int | None, dtype: Any, initial: int | None) -> Array:
    x = _core.asarray(x)
    axis, total_dtype = only_axis(axis, x), _total_dtype(x, dtype)
    terms = x if dtype is None else x.astype(dtype, copy=False)
    is_narrow_float = total_dtype.kind not in "biu" and total_dtype.itemsize < 4
    size = x.shape[axis] + (initial is not None)
    shape = with_size(x.shape, axis, size)
    totals = _core.empty(shape, "float32" if is_narrow_float else total_dtype, device=x.device)
    sliced(totals, axis, size - x.shape[axis])[...] = terms
    if initial is not None:
        sliced(totals, axis, stop=1)[...] = initial
    _core._scan(name, totals.reshape(math.prod(shape[:axis]), size, math.prod(shape[axis + 1 :])))
    return totals.astype(total_dtype, copy=False)


def cumulative_sum(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums, which include_initial starts with a 0."""
    return _running("sum", x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products, which include_initial starts with a 1."""
    return _running("prod", x, axis, dtype, 1 if include_initial else None)


def diff(
    x: Array, /, n: int = 1, *, axis: int = -1, prepend: Any = None, append: Any = None
) -> Array:
    """Differences of neighbours, taken n times, which scikit-learn passes by position."""
    if n < 0:
        raise ValueError(f"n cannot be negative, but is {n}")
    x = _core.asarray(x)
    axis = axis_of(axis, x.ndim)
    if n > 0 and (prepend is not None or append is not None):
        parts = promoted(*(part for part in (prepend, x, append) if part is not None))
        edge = with_size(x.shape, axis, 1)
        x = concat([part if part.ndim else stretched(part, edge) for part in parts], axis=axis)
    for _ in range(n):
        later, earlier = sliced(x, axis, 1), sliced(x, axis, stop=-1)
        x = later != earlier if x.dtype == bool else later - earlier
    return x
