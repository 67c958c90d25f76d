"""NumPy's products and norms."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from string import ascii_letters
from typing import Any

import numpy as np

import clblast.array_api as xp
from clblast._core import Array
from clblast._numpy.shapes import diagonal
from clblast._numpy.ufuncs import typed
from clblast.array_api._axes import with_axes
from clblast.array_api._dtypes import promoted


def _dot(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return xp.multiply(typed(a), typed(b))
    if np.ndim(a) == 1 or np.ndim(b) <= 2:
        return xp.matmul(a, b)
    return xp.tensordot(a, b, axes=(-1, -2))


def _flat(a: Any, b: Any) -> list[Array]:
    return [x.reshape(-1) for x in promoted(a, b)]


def _inner(a: Any, b: Any) -> Array:
    return xp.tensordot(a, b, axes=(-1, -1)) if np.ndim(a) and np.ndim(b) else _dot(a, b)


def _kron(a: Any, b: Any) -> Array:
    a, b = promoted(a, b)
    ndim = max(a.ndim, b.ndim)
    left = xp.expand_dims(with_axes(a, ndim), range(1, 2 * ndim, 2))
    product = left * xp.expand_dims(with_axes(b, ndim), range(0, 2 * ndim, 2))
    return product.reshape(np.multiply(product.shape[::2], product.shape[1::2]).tolist())


def _cross(a: Any, b: Any, *, axis: int = -1) -> Array:
    if np.shape(a)[axis] != 3 or np.shape(b)[axis] != 3:
        raise NotImplementedError("a cross product in the plane")
    return xp.linalg.cross(a, b, axis=axis)


def _einsum(subscripts: str, *operands: Any, optimize: Any = True) -> Array:
    """The order is always chosen here, so one that is spelled out is left to NumPy."""
    if not isinstance(subscripts, str) or isinstance(optimize, list):
        raise NotImplementedError("subscripts as lists, or a path")
    return xp.einsum(subscripts, *operands)


def _multi_dot(arrays: Sequence[Any]) -> Array:
    count = len(arrays)
    if not 2 <= count < len(ascii_letters) or any(np.ndim(x) != 2 for x in arrays):
        raise NotImplementedError("a chain that is not of matrices")
    terms = ",".join(ascii_letters[i : i + 2] for i in range(count))
    if any(a.shape[1] != b.shape[0] for a, b in pairwise(arrays)):
        raise ValueError(f"shapes {[x.shape for x in arrays]} need equal inner sizes")
    return xp.einsum(f"{terms}->a{ascii_letters[count]}", *arrays)


def _trace(a: Array, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Array:
    return xp.sum(diagonal(a, offset, axis1, axis2), axis=-1, dtype=dtype)


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    axes = tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if ord is None or (len(axes) == 1 and not isinstance(ord, str)):
        return xp.linalg.vector_norm(x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"axes {axes} have no norm of order {ord!r}")
    norms = xp.linalg.matrix_norm(xp.moveaxis(x, axes, (-2, -1)), ord="fro" if ord == "f" else ord)
    return xp.expand_dims(norms, axes) if keepdims else norms


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cross": _cross,
    "dot": _dot,
    "einsum": _einsum,
    "inner": _inner,
    "kron": _kron,
    "linalg.multi_dot": _multi_dot,
    "linalg.norm": _norm,
    "outer": lambda a, b: xp.linalg.outer(*_flat(a, b)),
    "tensordot": lambda a, b, axes=2: xp.tensordot(a, b, axes=axes),
    "trace": _trace,
    "vdot": lambda a, b: xp.vecdot(*_flat(a, b)),
    **{f"linalg.{name}": getattr(xp.linalg, name) for name in xp.linalg.__all__},
}
