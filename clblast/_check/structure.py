"""Symmetric and triangular matrices, and the ways that BLAS stores them.

A turned case stores the lower triangle. Whatever must not be read is NaN.
"""

import numpy as np

from clblast._check.case import Data, Draw, adjoint


def within(rows: int, cols: int, below: int, above: int) -> Data:
    i, j = np.indices((rows, cols))
    return np.asarray((i - j <= below) & (j - i <= above))


def band(a: Data, below: int, above: int) -> Data:
    stored = np.full((below + 1 + above, a.shape[1]), np.nan, a.dtype)
    i, j = np.nonzero(within(len(a), a.shape[1], below, above))
    stored[above + i - j, j] = a[i, j]
    return stored


def _diagonals(draw: Draw, storage: str) -> tuple[int, int]:
    count = draw.n // 4 if storage == "band" else draw.n
    return (count, 0) if draw.is_turned else (0, count)


def triangle(draw: Draw, storage: str = "full") -> Data:
    """The mask of the stored elements."""
    return within(draw.n, draw.n, *_diagonals(draw, storage))


def store(draw: Draw, a: Data, storage: str, elsewhere: float = np.nan) -> Data:
    if storage == "band":
        return band(a, *_diagonals(draw, storage))
    mask = triangle(draw)
    return a.T[mask.T] if storage == "packed" else np.where(mask, a, elsewhere)


def mirror(a: Data, is_hermitian: bool) -> Data:
    return adjoint(a) if is_hermitian else a.T


def symmetric(draw: Draw, is_hermitian: bool, storage: str = "full") -> Data:
    half = draw(draw.n, draw.n, scale=0.5) * triangle(draw, storage)
    return draw.rounded(half + mirror(half, is_hermitian))


def triangular(draw: Draw, storage: str = "full") -> tuple[Data, Data, dict[str, object]]:
    """A well-conditioned matrix as a routine applies it, as it is stored, and the options."""
    a = draw(draw.n, draw.n, scale=0.5 / draw.n**0.5) * triangle(draw, storage)
    given = a.copy()
    diagonal = draw.rounded(draw(draw.n) + 2)
    np.fill_diagonal(a, 1 if draw.is_turned else diagonal)
    np.fill_diagonal(given, np.nan if draw.is_turned else diagonal)
    options = dict(lower=draw.is_turned, trans=draw.trans, unit_diagonal=draw.is_turned)
    return draw.stored(a), store(draw, given, storage), options


def updated(
    draw: Draw, is_hermitian: bool, storage: str, added: Data, size: Data, beta: complex = 1
) -> tuple[Data, Data, Data]:
    """A triangle, the same as `added` + beta times itself, and the magnitude of that sum."""
    a = symmetric(draw, is_hermitian)
    kept = 5  # in the other triangle, where an update of a NaN would not show
    return (
        store(draw, a, storage, kept),
        store(draw, added + beta * a, storage, kept),
        store(draw, size + abs(beta * a), storage, 0),
    )
