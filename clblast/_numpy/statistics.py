"""NumPy's reductions and statistics."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import clblast.array_api as xp
from clblast._core import Array
from clblast.array_api._axes import axes_of, axis_of, with_axes
from clblast.array_api._dtypes import as_floats, is_exact, promoted, together
from clblast.array_api._elementwise import select
from clblast.array_api._statistics import count_terms, scale_of

_Function = Callable[..., Any]


def _along(function: _Function, a: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    return function(a, axis=axis, keepdims=keepdims)


def _with_dtype(
    function: _Function, a: Array, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Any:
    return function(a, axis=axis, dtype=dtype, keepdims=keepdims)


def _as_dtype(a: Array, dtype: Any) -> Array:
    if dtype is not None and np.dtype(dtype).kind in "biu":
        raise NotImplementedError("a mean in integers")
    return a if dtype is None else a.astype(dtype, copy=False)


def _mean(a: Array, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Array:
    return xp.mean(_as_dtype(a, dtype), axis=axis, keepdims=keepdims)


def _with_ddof(
    function: _Function,
    a: Array,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: float = 0,
    **rest: Any,
) -> Any:
    if a.dtype.kind == "c" and dtype is not None:
        raise NotImplementedError("a dtype for the spread of complex numbers")
    return function(_as_dtype(a, dtype), axis=axis, **{"correction": ddof, **rest})


def _flattening(function: _Function, a: Array, axis: int | None = None, dtype: Any = None) -> Any:
    return function(a.reshape(-1) if axis is None else a, axis=axis, dtype=dtype)


def _diff(a: Array, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    return xp.diff(a, axis=axis, n=n, prepend=prepend, append=append)


def _average(
    a: Any, axis: int | None = None, weights: Any = None, *, keepdims: bool = False
) -> Any:
    if weights is None:
        return xp.mean(a, axis=axis, keepdims=keepdims)
    a, weights = map(as_floats, promoted(a, weights))
    if weights.shape != a.shape:
        if axis is None or weights.shape != (a.shape[axis_of(axis, a.ndim)],):
            raise TypeError(f"weights of shape {weights.shape} are not for this axis")
        weights = xp.moveaxis(with_axes(weights, a.ndim), -1, axis)
    total = partial(xp.sum, axis=axis, keepdims=keepdims)
    if bool(xp.any((whole := total(weights)) == 0)):
        raise ZeroDivisionError("the weights sum to zero")
    return total(a * weights) / whole


def _without_nans(a: Array, stand_in: float) -> Array:
    return a if is_exact(a) else select(xp.isnan(a), stand_in, a)


def _nansum(a: Array, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Array:
    return xp.sum(_without_nans(a, 0), axis=axis, dtype=dtype, keepdims=keepdims)


def _nanmean(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    a = as_floats(a)
    total = xp.sum(as_floats(_without_nans(a, 0), least_bytes=4), axis=axis, keepdims=keepdims)
    count = xp.count_nonzero(a == a, axis=axis, keepdims=keepdims)
    return (total / count.astype(total.dtype)).astype(a.dtype, copy=False)


def _nanextreme(sign: int, a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    function = xp.max if sign > 0 else xp.min
    best = function(_without_nans(a, -sign * math.inf), axis=axis, keepdims=keepdims)
    if is_exact(a):
        return best
    return select(xp.all(xp.isnan(a), axis=axis, keepdims=keepdims), math.nan, best)


def _blend(low: Array, high: Array, weights: Any) -> Array:
    """It takes infinities and never overflows, but its rounding need not rise with the weight."""
    return select(low == high, low, low * (1 - weights).tolist() + high * weights.tolist())


def _interpolate(low: Array, high: Array, weights: Any) -> Array:
    gap = high - low
    rising = xp.minimum(low + gap * weights.tolist(), high)
    return select(xp.isfinite(gap), rising, _blend(low, high, weights))


def _quantile(
    between: _Function, a: Any, q: Any, axis: Any = None, *, keepdims: bool = False
) -> Array:
    """By NumPy's default method, which interpolates between the two nearest values."""
    count = count_terms(a, axis)
    if (
        isinstance(q, Array)
        or not isinstance(a, Array)
        or a.dtype.kind == "c"
        or count * np.size(q) == 0
    ):
        raise NotImplementedError("these quantiles")
    fractions, axes = np.asarray(q, float), axes_of(axis, a.ndim)
    if not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError(f"quantiles lie from 0 to 1, and percentiles to 100; this is not {q}")
    lines = xp.moveaxis(as_floats(a), axes, range(len(axes)))
    values = xp.sort(lines.reshape(count, *lines.shape[len(axes) :]), axis=0)
    weights, places = np.modf(fractions * (count - 1))
    low, high = (values[np.asarray(places + up, int)] for up in (0, weights > 0))
    weights = np.reshape(weights, fractions.shape + (1,) * (values.ndim - 1))
    result = select(xp.isnan(values[-1, ...]), math.nan, between(low, high, weights))
    return xp.expand_dims(result, [fractions.ndim + i for i in axes]) if keepdims else result


def _percentile(a: Array, q: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
    return _quantile(_interpolate, a, np.divide(q, 100), axis, keepdims=keepdims)


def _median(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    return _quantile(_blend, a, 0.5, axis, keepdims=keepdims)


def _deviations(m: Any, y: Any, rowvar: bool) -> tuple[Array, Array]:
    """Each variable's in a row, and its unit. In that, no sum of squares leaves the range."""
    parts = together(m) if y is None else together(m, y)
    if any(x.ndim > 2 for x in parts):
        raise ValueError("cov needs vectors or matrices")
    rows = [x.reshape(1, -1) if x.ndim < 2 else x if rowvar else x.T for x in parts]
    samples = as_floats(xp.concat(rows), least_bytes=4)
    units = scale_of(samples, axis=1)
    samples /= units
    samples -= xp.mean(samples, axis=1, keepdims=True)
    return samples, units


def _cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: Any = None) -> Array:
    samples, units = _deviations(m, y, rowvar)
    freedom = samples.shape[1] - (int(not bias) if ddof is None else ddof)
    matrix = samples @ samples.mH / max(freedom, 0)
    matrix *= xp.maximum(units, units.T)  # both units at once may be out of range
    matrix *= xp.minimum(units, units.T)
    return matrix[0, 0] if len(matrix) == 1 else matrix


def _corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Array:
    samples, _ = _deviations(x, y, rowvar)
    matrix = samples @ samples.mH
    if len(matrix) == 1:
        return matrix[0, 0] / matrix[0, 0]
    deviations = xp.sqrt(xp.linalg.diagonal(matrix).real)
    return xp.clip(matrix / deviations[:, None] / deviations, -1, 1)


FUNCTIONS: dict[str, _Function] = {
    "all": partial(_along, xp.all),
    "amax": partial(_along, xp.max),
    "amin": partial(_along, xp.min),
    "any": partial(_along, xp.any),
    "argmax": partial(_along, xp.argmax),
    "argmin": partial(_along, xp.argmin),
    "average": _average,
    "corrcoef": _corrcoef,
    "count_nonzero": partial(_along, xp.count_nonzero),
    "cov": _cov,
    "cumprod": partial(_flattening, xp.cumulative_prod),
    "cumsum": partial(_flattening, xp.cumulative_sum),
    "cumulative_prod": xp.cumulative_prod,
    "cumulative_sum": xp.cumulative_sum,
    "diff": _diff,
    "max": partial(_along, xp.max),
    "mean": _mean,
    "median": _median,
    "min": partial(_along, xp.min),
    "nanmax": partial(_nanextreme, 1),
    "nanmean": _nanmean,
    "nanmin": partial(_nanextreme, -1),
    "nansum": _nansum,
    "percentile": _percentile,
    "prod": partial(_with_dtype, xp.prod),
    "ptp": partial(_along, lambda a, **options: xp.max(a, **options) - xp.min(a, **options)),
    "quantile": partial(_quantile, _interpolate),
    "std": partial(_with_ddof, xp.std),
    "sum": partial(_with_dtype, xp.sum),
    "var": partial(_with_ddof, xp.var),
}
