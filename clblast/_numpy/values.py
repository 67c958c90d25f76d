"""NumPy's element-wise functions that are no ufuncs."""

from collections.abc import Callable
from typing import Any

import numpy as np

import clblast.array_api as xp
from clblast._core import Array
from clblast.array_api._dtypes import is_exact, together
from clblast.array_api._elementwise import clip_widely, select


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    return clip_widely(a, min if a_min is None else a_min, max if a_max is None else a_max)


def _round(a: Array, decimals: int = 0) -> Array:
    if decimals == 0 or (decimals > 0 and is_exact(a)):
        return xp.round(a)
    if is_exact(a) and not a.device.supports("float64"):
        raise NotImplementedError("float32 would round the integers")
    scale = float(f"1e{abs(decimals)}")
    if decimals < 0:
        return (xp.round(a / scale) * scale).astype(a.dtype, copy=False)
    scaled = a * scale  # one that overflows has no digits left to round
    return select(xp.isfinite(scaled), xp.round(scaled) / scale, a).astype(a.dtype, copy=False)


def _nan_to_num(x: Array, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Array:
    if is_exact(x):
        return +x
    if x.dtype.kind == "c":
        raise NotImplementedError("nan_to_num of complex numbers")
    largest = xp.finfo(x).max
    finite = select(x == xp.inf, largest if posinf is None else posinf, x)
    finite = select(x == -xp.inf, -largest if neginf is None else neginf, finite)
    return select(xp.isnan(x), nan, finite).astype(x.dtype, copy=False)


def _as_operand(x: Any) -> Any:
    return np.asarray(x) if isinstance(x, list | tuple) else x


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    a, b = _as_operand(a), _as_operand(b) * 1.0  # a difference of integers could wrap around
    close: Array = (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = together(a1, a2)
    if a.shape != b.shape:
        return False
    return bool(xp.all((a == b) | (xp.isnan(a) & xp.isnan(b)) if equal_nan else a == b))


def _array_equiv(a1: Any, a2: Any) -> bool:
    a, b = together(a1, a2)
    try:
        return _array_equal(*xp.broadcast_arrays(a, b))  # type: ignore[arg-type]
    except ValueError:
        return False


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "allclose": lambda *args, **kwargs: bool(xp.all(_isclose(*args, **kwargs))),
    "angle": lambda z: xp.atan2(z.imag, z.real),
    "around": _round,
    "array_equal": _array_equal,
    "array_equiv": _array_equiv,
    "clip": _clip,
    "imag": xp.imag,
    "isclose": _isclose,
    "nan_to_num": _nan_to_num,
    "real": xp.real,
    "round": _round,
    "where": xp.where,
}
