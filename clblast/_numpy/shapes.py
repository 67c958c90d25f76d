"""NumPy's functions that make, rearrange, join and split arrays."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

import clblast.array_api as xp
from clblast._core import Array
from clblast.array_api._axes import axis_of, diagonal_of, sliced, with_axes
from clblast.array_api._dtypes import promoted, together
from clblast.array_api._elementwise import select


def _require(option: str, value: Any, *known: Any) -> None:
    if value not in known:
        raise NotImplementedError(f"{option}={value!r}")


def _is_in_c_order(a: Array) -> bool:
    packed = (a.itemsize * math.prod(a.shape[i + 1 :]) for i in range(a.ndim))
    return all(
        n == 1 or step == own for n, step, own in zip(a.shape, a.strides, packed, strict=True)
    )


def _read_order(a: Array, order: str | None, known: str = "CFAK") -> str:
    """NumPy's letter for it, where "A" has become "C" or "F"."""
    letter = "C" if order is None else str(order).upper()
    if letter not in tuple(known):
        raise ValueError(f"order must be one of {tuple(known)}, not {order!r}")
    if letter == "A":
        return "F" if _is_in_c_order(a.T) and not _is_in_c_order(a) else "C"
    return letter


def reshape(a: Array, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    if _read_order(a, order, "CFA") == "C":
        return xp.reshape(a, shape, copy=copy)
    return xp.reshape(a.T, np.atleast_1d(shape)[::-1].tolist(), copy=copy).T


def lined_up(a: Array, order: str) -> Array:
    """A view whose C order is that order of a."""
    order = _read_order(a, order)
    if order != "K":
        return a.T if order == "F" else a
    if any(n > 1 and step == 0 for n, step in zip(a.shape, a.strides, strict=True)):
        raise NotImplementedError("a broadcast view has no order in memory; ask for 'C' or 'F'")
    return xp.permute_dims(a, sorted(range(a.ndim), key=lambda i: -abs(a.strides[i])))


def _ravel(a: Array, order: str = "C") -> Array:
    """As in NumPy, it is contiguous, so it is a view only of what was."""
    a = lined_up(a, order)
    return (a if _is_in_c_order(a) else a.copy()).reshape(-1)


def copy(a: Array, order: str = "K") -> Array:
    order = _read_order(a, order)
    return +a if order == "K" else a.T.copy().T if order == "F" else a.copy()


def _transpose(a: Array, axes: Any = None) -> Array:
    return a.T if axes is None else xp.permute_dims(a, axes)


def _swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    order = list(range(a.ndim))
    i, j = axis_of(axis1, a.ndim), axis_of(axis2, a.ndim)
    order[i], order[j] = j, i
    return xp.permute_dims(a, order)


def _squeeze(a: Array, axis: Any = None) -> Array:
    return xp.squeeze(a, [i for i, n in enumerate(a.shape) if n == 1] if axis is None else axis)


def _at_least(ndim: int, *arrays: Any) -> Any:
    widened = tuple(with_axes(x, ndim) for x in together(*arrays))
    return widened[0] if len(widened) == 1 else widened


def _join(ndim: int, axis: int, tup: Sequence[Any]) -> Array:
    parts = [with_axes(x, ndim) for x in promoted(*tup)]
    return xp.concat(parts, axis=min(axis, parts[0].ndim - 1))


def _column_stack(tup: Sequence[Any]) -> Array:
    return xp.concat([x.reshape(-1, 1) if x.ndim < 2 else x for x in promoted(*tup)], axis=1)


def _array_split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    axis, cuts = axis_of(axis, ary.ndim), np.asarray(indices_or_sections)
    if cuts.ndim == 0:
        if cuts < 1:
            raise ValueError(f"an array cannot be split into {cuts} sections")
        least, longer = divmod(ary.shape[axis], int(cuts))
        cuts = np.cumsum(least + (np.arange(int(cuts) - 1) < longer))
    return [sliced(ary, axis, start, stop) for start, stop in pairwise([None, *cuts, None])]


def _split(ary: Array, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    parts = _array_split(ary, indices_or_sections, axis)
    if np.ndim(indices_or_sections) == 0 and parts[0].shape != parts[-1].shape:
        raise ValueError(f"shape {ary.shape} has no {len(parts)} equal sections along axis {axis}")
    return parts


def _pad(
    array: Array, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0
) -> Array:
    _require("mode", mode, "constant")
    _require("constant_values", np.ndim(constant_values), 0)
    widths = np.broadcast_to(pad_width, (array.ndim, 2)).astype(int, casting="same_kind")
    if (widths < 0).any():
        raise ValueError(f"pad_width cannot be negative, but is {pad_width}")
    shape = (widths.sum(axis=1) + array.shape).tolist()
    padded = xp.full(shape, constant_values, dtype=array.dtype, device=array.device)
    padded[*(slice(a, n - b) for (a, b), n in zip(widths, shape, strict=True))] = array
    return padded


def diagonal(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return xp.linalg.diagonal(xp.moveaxis(a, (axis1, axis2), (-2, -1)), offset=offset)


def _diag(v: Array, k: int = 0) -> Array:
    if v.ndim == 2:
        return diagonal(v, k)
    if v.ndim != 1:
        raise ValueError(f"diag needs a vector or a matrix, not an array of shape {v.shape}")
    matrix = xp.zeros([len(v) + abs(k)] * 2, dtype=v.dtype, device=v.device)
    diagonal_of(matrix, k)[...] = v
    return matrix


def _fill_diagonal(a: Array, val: Any, wrap: bool = False) -> None:
    _require("wrap", wrap, False)
    _require("ndim", a.ndim, 2)
    _require("size", np.size(val), 1, min(a.shape))
    diagonal_of(a, 0)[...] = val


def _copyto(dst: Array, src: Any, *, where: Any = True) -> None:
    _require("dst", type(dst), Array)
    _require("ndim", np.ndim(src), *range(dst.ndim + 1))
    select(where, src, dst, out=dst)


def _like(make: Callable[..., Array], a: Array, dtype: Any = None, *, shape: Any = None) -> Array:
    dtype = a.dtype if dtype is None else dtype
    return make(a.shape if shape is None else shape, dtype=dtype, device=a.device)


def _full_like(a: Array, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Array:
    return _like(partial(xp.full, fill_value=fill_value), a, dtype, shape=shape)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "append": lambda arr, values, axis=None: xp.concat([arr, values], axis=axis),
    "array_split": _array_split,
    "astype": xp.astype,
    "atleast_1d": partial(_at_least, 1),
    "atleast_2d": partial(_at_least, 2),
    "broadcast_arrays": xp.broadcast_arrays,
    "broadcast_to": xp.broadcast_to,
    "column_stack": _column_stack,
    "concatenate": lambda arrays, axis=0: xp.concat(arrays, axis=axis),
    "copy": copy,
    "copyto": _copyto,
    "diag": _diag,
    "diagonal": diagonal,
    "empty_like": partial(_like, xp.empty),
    "expand_dims": xp.expand_dims,
    "fill_diagonal": _fill_diagonal,
    "flip": lambda m, axis=None: xp.flip(m, axis=axis),
    "fliplr": partial(xp.flip, axis=1),
    "flipud": partial(xp.flip, axis=0),
    "full_like": _full_like,
    "hsplit": lambda ary, cuts: _split(ary, cuts, min(ary.ndim - 1, 1)),
    "hstack": partial(_join, 1, 1),
    "matrix_transpose": xp.matrix_transpose,
    "meshgrid": xp.meshgrid,
    "moveaxis": lambda a, source, destination: xp.moveaxis(a, source, destination),
    "ones_like": partial(_like, xp.ones),
    "pad": _pad,
    "ravel": _ravel,
    "repeat": lambda a, repeats, axis=None: xp.repeat(a, repeats, axis=axis),
    "reshape": reshape,
    "roll": lambda a, shift, axis=None: xp.roll(a, shift, axis=axis),
    "split": _split,
    "squeeze": _squeeze,
    "stack": lambda arrays, axis=0: xp.stack(arrays, axis=axis),
    "swapaxes": _swapaxes,
    "tile": lambda a, reps: xp.tile(a, reps),
    "transpose": _transpose,
    "tril": lambda m, k=0: xp.tril(m, k=k) if m.ndim > 1 else NotImplemented,
    "triu": lambda m, k=0: xp.triu(m, k=k) if m.ndim > 1 else NotImplemented,
    "unstack": xp.unstack,
    "vsplit": _split,
    "vstack": partial(_join, 2, 0),
    "zeros_like": partial(_like, xp.zeros),
}
