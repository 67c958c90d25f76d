"""A matrix on the device, as SciPy's iterative solvers take it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clblast import _core
from clblast._optional import require

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from clblast._core import _DeviceLike


def _apply(matrix: _core.Array, x: NDArray[Any]) -> Any:
    """x takes the matrix's precision: promoting the matrix would copy it at every step."""
    if np.iscomplexobj(x) and not np.iscomplexobj(matrix):
        return _apply(matrix, x.real) + 1j * _apply(matrix, x.imag)
    product = (matrix @ np.asarray(x, matrix.dtype)).numpy()
    return product.astype(np.result_type(product, x), copy=False)


def aslinearoperator(a: ArrayLike, *, device: _DeviceLike = None) -> Any:
    """A `scipy.sparse.linalg.LinearOperator` that keeps a matrix on the device.

    An Array is used as it is, and anything else is uploaded once. Vectors come and go as NumPy
    arrays. Products have the matrix's precision, but at least float32's.
    """
    linalg = require("scipy.sparse.linalg", extra="scipy")
    matrix = _core.asarray(a, device=device)
    if matrix.ndim != 2:
        raise ValueError(f"a has shape {matrix.shape}, but must be a matrix")
    if matrix.dtype.kind == "i":
        matrix = matrix / 1
    elif matrix.dtype.itemsize < 4:
        matrix = matrix.astype("float32")
    forward, backward = partial(_apply, matrix), partial(_apply, matrix.conj().T)
    return linalg.LinearOperator(
        matrix.shape,
        dtype=matrix.dtype,
        matvec=forward,
        matmat=forward,
        rmatvec=backward,
        rmatmat=backward,
    )
