"""Householder's QR factorisation."""

from typing import Any, Literal, NamedTuple

from clblast import _core
from clblast._core import Array
from clblast.array_api._axes import diagonal_of
from clblast.array_api._creation import tril
from clblast.array_api.linalg._batches import blanks, flat, fresh, identities, read

_SLAB_ROWS = 1024


class QRResult(NamedTuple):
    Q: Array
    R: Array


def _block(count: int) -> int:
    """How many reflections are applied at once. More make deeper products, but a larger t."""
    return min(count, 128 if count <= 4096 else 512)


class Householder:
    """The factors of a new array, in which it works. r has all of its rows."""

    def __init__(self, a: Array) -> None:
        rows, count = a.shape[-2], min(a.shape[-2:])
        self.r, self.v, self.t = a, blanks(a, rows, count), blanks(a, _block(count), count)
        _core._geqrt(flat(self.v), flat(self.t), flat(a))

    def q_times(self, c: Array, *, is_upper: bool = False) -> Array:
        """In c, which is new."""
        _core._gemqrt(is_upper, flat(self.v), flat(self.t), flat(c))
        return c

    def q(self, cols: int) -> Array:
        return self.q_times(identities(self.v, self.v.shape[-2], cols), is_upper=True)

    def raw(self) -> tuple[Array, Array]:
        """As LAPACK stores it, transposed."""
        block, count = self.t.shape[-2:]
        tau = _core.empty((*self.v.shape[:-2], count), self.v.dtype, device=self.v.device)
        for first in range(0, count, max(block, 1)):
            tau[..., first : first + block] = diagonal_of(self.t[..., first : first + block], 0)
        self.r[..., :count] += tril(self.v, k=-1)
        return self.r.mT, tau


class ThinQR:
    """The factors with the fewest columns in q.

    One work-group would be slow on a tall matrix's panels. So it is cut into slabs, which are a
    batch, and their triangles are stacked and factorised in turn: the method TSQR.
    """

    def __init__(self, a: Array) -> None:
        *batch, self._rows, cols = a.shape
        slabs = self._rows // max(_SLAB_ROWS, 8 * cols)
        self._stack: ThinQR | None = None
        if slabs < 4 or cols == 0:
            self._own = Householder(fresh(a))
            self.r = self._own.r[..., :cols, :].copy()
            return
        height = -(-self._rows // slabs)
        padded = _core.empty((*batch, slabs * height, cols), a.dtype, device=a.device)
        padded[..., : self._rows, :], padded[..., self._rows :, :] = a, 0
        self._own = Householder(padded.reshape(*batch, slabs, height, cols))
        self._stack = ThinQR(self._own.r[..., :cols, :].reshape(*batch, slabs * cols, cols))
        self.r = self._stack.r

    def q(self) -> Array:
        *outer, height, cols = self._own.v.shape
        if self._stack is None:
            return self._own.q(cols)
        c = blanks(self._own.v, height, cols)
        c[..., :cols, :] = self._stack.q().reshape(*outer, cols, cols)
        whole = self._own.q_times(c).reshape(*outer[:-1], outer[-1] * height, cols)
        return whole[..., : self._rows, :]


def qr(a: Array, mode: Literal["reduced", "complete", "r", "raw"] = "reduced") -> Any:
    """a = q r, with orthonormal columns in q and an upper triangle in r. The modes are NumPy's."""
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    [a] = read(a)
    if mode in ("reduced", "r"):
        thin = ThinQR(a)
        return thin.r if mode == "r" else QRResult(thin.q(), thin.r)
    whole = Householder(fresh(a))
    return whole.raw() if mode == "raw" else QRResult(whole.q(a.shape[-2]), whole.r)
