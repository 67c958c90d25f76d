"""What the factorisations share: their operands as batches of matrices, and their failures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import diagonal_of, stretched
from clblast.array_api._creation import zeros
from clblast.array_api._dtypes import as_floats, promoted, real_dtype
from clblast.array_api._elementwise import select
from clblast.array_api._gathering import take_along_axis
from clblast.array_api._statistics import reduced


def read(*operands: Any) -> list[Array]:
    """Each in one dtype of at least float32's precision. The first holds matrices."""
    arrays = [as_floats(x, least_bytes=4) for x in promoted(*operands)]
    if arrays[0].ndim < 2:
        raise LinAlgError(f"an array of shape {arrays[0].shape} is no matrix, nor a batch of them")
    return arrays


def require_square(a: Array) -> None:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"the matrices must be square, but the shape is {a.shape}")


def flat(x: Array) -> Array:
    """With one axis for the batch. It is a view of what `fresh` or `zeros` made."""
    return x.reshape(math.prod(x.shape[:-2]), *x.shape[-2:])


def over(x: Array, batch: Sequence[int]) -> Array:
    """Repeats matrices for a batch, as a view."""
    return x if x.shape[:-2] == batch else stretched(x, (*batch, *x.shape[-2:]))


def fresh(x: Array, batch: Sequence[int] | None = None) -> Array:
    """A copy to work in, in C order."""
    return (x if batch is None else over(x, batch)).copy()


def blanks(like: Array, rows: int, cols: int) -> Array:
    return zeros((*like.shape[:-2], rows, cols), dtype=like.dtype, device=like.device)


def identities(like: Array, rows: int, cols: int) -> Array:
    x = blanks(like, rows, cols)
    diagonal_of(x, 0)[...] = 1
    return x


def product(a: Array, b: Array, out: Array | None = None) -> Array:
    """As @, but never in the math "fast"."""
    result: Array = _core.gemm(a, b, out, math=_core._factorisation_math())
    return result


def in_order(rows: Array, order: Array) -> Array:
    return take_along_axis(rows, order[..., None], axis=-2)


def lengths(rows: Array) -> Array:
    return reduced("nrm2", rows, -1, False, real_dtype(rows.dtype))


def right_side(a: Array, b: Array) -> Array:
    """A new array of b's columns, for each matrix of both batches. A vector is one column."""
    columns = b[:, None] if b.ndim == 1 else b
    if b.ndim == 0 or columns.shape[-2] != a.shape[-2]:
        raise ValueError(f"b has shape {b.shape}, but needs the rows of a's shape {a.shape}")
    return fresh(columns, np.broadcast_shapes(a.shape[:-2], columns.shape[:-2]))


def like_side(x: Array, b: Array) -> Array:
    return x[..., 0] if b.ndim == 1 else x


def name_failure(failed: Array, fault: str) -> str | None:
    """`failed` has a boolean for each matrix of a batch. It is waited for."""
    flags = failed.numpy()
    if not flags.any():
        return None
    first = np.argwhere(flags)[0].tolist()
    return f"matrix {first} of the batch {fault}" if failed.ndim else f"the matrix {fault}"


def nan_where(failed: Array, result: Array, axes: int = 2) -> Array:
    """In `result`, which has so many more axes."""
    return select(failed[..., *[None] * axes], math.nan, result, out=result)


def checked(result: Array, failed: Array, fault: str, check: bool, axes: int = 2) -> Array:
    """Raises for the first matrix that failed. Without `check`, its result is NaN instead."""
    if not check:
        return nan_where(failed, result, axes)
    if message := name_failure(failed, fault):
        raise LinAlgError(message)
    return result
