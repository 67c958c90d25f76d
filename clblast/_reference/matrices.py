"""Arithmetic in a higher precision, and the ways that BLAS stores a matrix."""

import math
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Data: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
Factor: TypeAlias = complex | Data  # or one for each member of a batch
Trans: TypeAlias = bool | str
Storage: TypeAlias = Literal["full", "band", "packed"]


def widen(x: Data) -> Data:
    is_double = x.dtype in (np.float64, np.complex128)
    if x.dtype.kind == "c":
        return x.astype(np.clongdouble if is_double else np.complex128)
    return x.astype(np.longdouble if is_double else np.float64)


def _double(x: Data) -> Data:
    return x.astype(complex if x.dtype.kind == "c" else float)


def matmul(a: Data, b: Data) -> Data:
    """a @ b in their precision, for elements of about 1.

    NumPy is slow at long doubles, so doubles multiply their leading bits, which they do exactly.
    """
    if np.finfo(a.dtype).bits == 64:
        return np.asarray(a @ b)
    a_high, b_high = (np.round(_double(x) * 2**16) / 2**16 for x in (a, b))
    rest = a_high @ _double(b - b_high) + _double(a - a_high) @ _double(b)
    return np.asarray((a_high @ b_high).astype(a.dtype) + rest)


def size_of_product(a: Data, b: Data) -> Data:
    """The sum of the sizes of each element's terms."""
    return np.asarray(abs(_double(a)) @ abs(_double(b)))


def scaled(factor: Factor, x: Data) -> Data:
    """A factor of zero means that x is not read."""
    return np.where(factor == 0, 0, factor * x)


def op(a: Data, trans: Trans) -> Data:
    if trans in (False, "N"):
        return a
    return np.swapaxes(a.conj() if trans == "C" and a.dtype.kind == "c" else a, -1, -2)


def mirrored(triangle: Data, is_hermitian: bool) -> Data:
    """The symmetric or Hermitian matrix of which this is one triangle, with zeros in the other."""
    diagonal = np.diag(triangle.diagonal())
    strict = triangle - diagonal
    rest = strict.conj().T + diagonal.real if is_hermitian else strict.T + diagonal
    return np.asarray(strict + rest)


class Structure(NamedTuple):
    """The diagonals that are stored, beside the main one."""

    storage: Storage
    below: int
    above: int

    @classmethod
    def triangle(cls, storage: Storage, diagonals: int, lower: bool) -> "Structure":
        return cls(storage, diagonals, 0) if lower else cls(storage, 0, diagonals)

    def mask(self, shape: Shape) -> Data:
        i, j = np.indices(shape, sparse=True)
        return np.asarray((i - j <= self.below) & (j - i <= self.above))


def python_layout(shape: Shape, structure: Structure | None) -> tuple[Shape, Data]:
    """The shape of the array that a Python routine takes, and each element's place in that."""
    if structure is None or structure.storage == "full":
        return shape, np.arange(math.prod(shape)).reshape(shape)
    if structure.storage == "packed":
        mask = structure.mask(shape)
        return (int(mask.sum()),), (mask.T.cumsum() - 1).reshape(shape).T
    (i, j), cols = np.indices(shape), shape[1]
    return (structure.below + 1 + structure.above, cols), (structure.above + i - j) * cols + j
