"""A matrix on the device, as SciPy's iterative solvers take it."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clblast import _core
from clblast._optional import require

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from clblast._core import _DeviceLike


class _Products:
    """Products in the wider of a matrix's and a vector's precision. The matrix is widened once."""

    def __init__(self, matrix: _core.Array, may_change: bool) -> None:
        self._matrix, self._may_change = matrix, may_change
        self._wide: _core.Array | None = None
        self._fingerprint = b""

    def multiply(self, x: NDArray[Any], is_adjoint: bool = False) -> Any:
        if np.iscomplexobj(x) and not np.iscomplexobj(self._matrix):
            return self.multiply(x.real, is_adjoint) + 1j * self.multiply(x.imag, is_adjoint)
        dtype = np.result_type(self._matrix.dtype, x.dtype)
        matrix = self._matrix if dtype == self._matrix.dtype else self._widened(dtype)
        if is_adjoint:
            matrix = matrix.conj().T
        return (matrix @ x.astype(dtype, copy=False)).numpy()

    def _widened(self, dtype: np.dtype[Any]) -> _core.Array:
        if not self._matrix.device.supports(dtype):
            raise TypeError(
                f"this vector needs {dtype}, which {self._matrix.device.name} lacks; "
                f"give the solver {self._matrix.dtype} vectors, and a tolerance that they can reach"
            )
        fingerprint = (self._matrix @ self._probe).numpy().tobytes() if self._may_change else b""
        if self._wide is None or fingerprint != self._fingerprint:
            self._wide, self._fingerprint = self._matrix.astype(dtype), fingerprint
        return self._wide

    @cached_property
    def _probe(self) -> _core.Array:
        """Its product with the matrix shows whether the owner has written to that."""
        numbers = np.random.default_rng(0).uniform(1, 2, self._matrix.shape[1])
        return _core.asarray(numbers.astype(self._matrix.dtype), device=self._matrix.device)


def aslinearoperator(a: ArrayLike, *, device: _DeviceLike = None) -> Any:
    """A `scipy.sparse.linalg.LinearOperator` that keeps a matrix on the device.

    An Array is used as it is, and anything else is uploaded once. Vectors come and go as NumPy
    arrays. Products have the wider of the matrix's and the vector's precision, and at least
    float32's. For wider vectors, the operator keeps a widened copy of the matrix.
    """
    linalg = require("scipy.sparse.linalg", extra="scipy")
    matrix = _core.asarray(a, device=device)
    if matrix.ndim != 2:
        raise ValueError(f"a has shape {matrix.shape}, but must be a matrix")
    if matrix.dtype.kind == "i":
        matrix = matrix / 1
    elif matrix.dtype.itemsize < 4:
        matrix = matrix.astype("float32")
    forward = _Products(matrix, may_change=matrix is a).multiply
    backward = partial(forward, is_adjoint=True)
    return linalg.LinearOperator(
        matrix.shape,
        dtype=matrix.dtype,
        matvec=forward,
        matmat=forward,
        rmatvec=backward,
        rmatmat=backward,
    )
