"""Symmetric and triangular matrices, and how BLAS stores them. What must not be read is NaN."""

import numpy as np
from reference import is_complex, stored


def within(shape, below, above):
    i, j = np.indices(shape)
    return (i - j <= below) & (j - i <= above)


def triangle(n, lower, k=None):
    """The mask of a triangle, or of its first k diagonals beside the main one."""
    k = n if k is None else k
    return within((n, n), *((k, 0) if lower else (0, k)))


def band(a, below, above):
    rows = np.full((below + 1 + above, a.shape[1]), np.nan, a.dtype)
    i, j = np.nonzero(within(a.shape, below, above))
    rows[above + i - j, j] = a[i, j]
    return rows


def store(a, storage, k, lower):
    """One triangle of a: "full", "packed", or a "band" of k diagonals beside the main one."""
    if storage == "band":
        return band(a, *((k, 0) if lower else (0, k)))
    mask = triangle(len(a), lower)
    return a.T[mask.T] if storage == "packed" else np.where(mask, a, np.nan).astype(a.dtype)


def spoil_imaginary_diagonal(a):
    a = a.copy()
    if is_complex(a.dtype):
        np.fill_diagonal(a.imag, np.nan)
    return a


def mirrored(a, is_hermitian):
    """The symmetric or Hermitian matrix that has a's upper triangle."""
    strict, diagonal = np.triu(a, 1), np.diag(np.diag(a))
    return strict + (strict.conj().T + diagonal.real if is_hermitian else strict.T + diagonal)


def symmetric(a, is_hermitian, lower, storage="full", k=None):
    """The matrix that a routine is to use, and the array that it gets."""
    a = mirrored(a * triangle(len(a), False, k), is_hermitian)
    return a, store(spoil_imaginary_diagonal(a) if is_hermitian else a, storage, k, lower)


def triangular(a, lower, trans, unit_diagonal, storage="full", k=None):
    """The matrix that a routine is to use, and the array that it gets."""
    a = a * triangle(len(a), lower, k)
    given = a.copy()
    if unit_diagonal:
        np.fill_diagonal(a, 1)
        np.fill_diagonal(given, np.nan)
    return stored(a, trans), store(given, storage, k, lower)
