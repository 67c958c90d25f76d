"""Jacobi's method on blocks of rows. A kernel finds each pair's rotation, and a product applies it.

A round takes pairs of neighbouring blocks, from the first or from the second. The kernel's sweep
also swaps each pair, so after as many rounds as there are blocks, all have met.
"""

from abc import ABC, abstractmethod

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import diagonal_of
from clblast.array_api._contractions import vecdot
from clblast.array_api._creation import zeros
from clblast.array_api._dtypes import finfo
from clblast.array_api._elementwise import maximum, sqrt
from clblast.array_api._manipulation import concat
from clblast.array_api._sorting import argsort
from clblast.array_api.linalg._batches import flat, fresh, identities, in_order, lengths, product
from clblast.array_api.linalg._triangular import cholesky

_MOST_SWEEPS = 60
_ROUGH_EPSILONS = 64


def _rotation(a: Array, sweeps: int) -> Array:
    """The z that brings z a z^H nearer to a diagonal. It overwrites a, which must be new."""
    _core._jacobi(sweeps, flat(a))
    return a.mH


class _Iteration(ABC):
    """Rotates rows until the products of their leading square with its partner are diagonal.

    No row may be all zeros, since such rows fill up the blocks.
    """

    def __init__(self, rows: Array) -> None:
        count, self.size, self.width = rows.shape
        self.blocks = 2 * -(-self.size // _core._jacobi_width(rows))
        self.height = -(-self.size // self.blocks)
        pitch = 8 * -(-self.width // 8)  # products read aligned rows faster
        shape = count, self.blocks * self.height, pitch
        self.rows = zeros(shape, dtype=rows.dtype, device=rows.device)
        self.spare = self.rows.copy()
        self.rows[:, : self.size, : self.width] = rows

    @abstractmethod
    def partner(self, rows: Array) -> Array: ...

    @abstractmethod
    def coupling(self, sizes: Array) -> Array:
        """What is left to remove from each matrix, beside its size. It may overwrite `sizes`."""

    def products(self, rows: Array) -> Array:
        return product(rows[..., : self.size], self.partner(rows).mH)

    def pairs(self, x: Array, first: int) -> Array:
        """A view of x's rows as pairs of blocks, without `first` blocks at either end."""
        inner = x[:, first * self.height : (self.blocks - first) * self.height]
        return inner.reshape(len(x), -1, 2 * self.height, x.shape[-1])

    def ends(self, x: Array) -> Array:
        return x.reshape(len(x), self.blocks, -1)[:, :: self.blocks - 1]

    def rotate(self, pairs: Array, to: Array, sweeps: int) -> None:
        product(_rotation(self.products(pairs), sweeps), pairs, to)

    def sweep(self) -> None:
        if self.blocks == 2:
            self.rotate(self.pairs(self.rows, 0), self.pairs(self.spare, 0), _MOST_SWEEPS)
            self.rows, self.spare = self.spare, self.rows
            return
        # While equal values are apart, convergence is only linear.
        diagonal = vecdot(self.partner(self.rows), self.rows[..., : self.size]).real
        self.rows[...] = in_order(self.rows, argsort(diagonal, descending=True))
        both = self.rows, self.spare
        even, odd = ([self.pairs(x, first) for x in both] for first in (0, 1))
        ends, spare_ends = map(self.ends, both)
        for _ in range(self.blocks // 2):
            self.rotate(even[0], even[1], 1)
            self.rotate(odd[1], odd[0], 1)
            ends[...] = spare_ends

    def run(self, epsilons: int = 4) -> tuple[Array, Array]:
        """The rows, and which matrices failed to converge. It waits after each sweep."""
        for count in range(_MOST_SWEEPS):
            self.sweep()
            # Rounding sets a floor that depends on the spectrum, so the bound slowly gives way.
            bound = finfo(self.rows).eps * max(epsilons, count)
            failed = self.coupling(abs(self.products(self.rows))) > bound
            if not failed.any():
                break
        kept = argsort((self.rows == 0).all(axis=-1))[:, : self.size]
        return in_order(self.rows[..., : self.width], kept), failed


def _off_diagonal(sizes: Array) -> Array:
    diagonal_of(sizes, 0)[...] = 0
    return sizes.max(axis=(-2, -1))


class _OneSided(_Iteration):
    """The square's rows become orthogonal."""

    def partner(self, rows: Array) -> Array:
        return rows[..., : self.size]

    def coupling(self, sizes: Array) -> Array:
        """How far a row reaches along a longer one, beside the longest."""
        own = sqrt(diagonal_of(sizes, 0))
        longer = maximum(maximum(own[:, None], own[..., None]), finfo(own).eps)
        return _off_diagonal(sizes / longer) / own.max(axis=-1)


class _TwoSided(_Iteration):
    """The rows are those of z a beside those of z, and z a z^H becomes diagonal."""

    def partner(self, rows: Array) -> Array:
        return rows[..., self.size : 2 * self.size]

    def coupling(self, sizes: Array) -> Array:
        largest = sizes.max(axis=(-2, -1))
        return _off_diagonal(sizes) / largest


def _polished(z: Array) -> Array:
    """A step of Newton and Schulz takes out what the rotations' roundings added up to."""
    error = product(z, z.mH)
    diagonal_of(error, 0)[...] -= 1
    return z - product(error, z) / 2


def _shifted(a: Array) -> Array:
    """A definite matrix with a's eigenvectors. A fourth power's norm bounds the spectrum."""
    square = product(a, a)
    bound = sqrt(sqrt(lengths(product(square, square).reshape(len(a), -1))))
    shifted = fresh(a)
    diagonal_of(shifted, 0)[...] += 1.125 * maximum(bound, 1)[:, None]  # with a margin
    return shifted


def _rough_eigenvectors(a: Array) -> Array:
    """Once the rows of r are orthogonal, they are the eigenvectors of r^H r.

    Its sweeps move half of the data, in single precision. But the shift costs some digits.
    """
    single = a.astype("complex64" if a.dtype.kind == "c" else "float32", copy=False)
    rows, _ = _OneSided(cholesky(_shifted(single), check=False).mH).run(_ROUGH_EPSILONS)
    z = (rows / lengths(rows)[..., None]).astype(a.dtype, copy=False)
    for _ in range(2 if a.dtype == single.dtype else 3):  # each doubles the digits
        z = _polished(z)
    return z


def diagonalise(a: Array) -> tuple[Array, Array]:
    """The z that makes z a z^H diagonal, and the failures. a is a batch of Hermitian matrices."""
    size = a.shape[-1]
    if size <= _core._jacobi_width(a):
        never = zeros(len(a), dtype="bool", device=a.device)
        return _polished(_rotation(fresh(a), _MOST_SWEEPS)), never
    z = _rough_eigenvectors(a)
    rows, failed = _TwoSided(concat([product(z, a), z], axis=-1)).run()
    return _polished(rows[..., size:]), failed


def orthogonalise(a: Array) -> tuple[Array, Array]:
    """The z that makes the rows of z a orthogonal, and the failures, for a batch of squares."""
    size = a.shape[-1]
    rows, failed = _OneSided(concat([a, identities(a, size, size)], axis=-1)).run()
    return _polished(rows[..., size:]), failed
