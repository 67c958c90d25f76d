"""Eigenvalues and singular values."""

from typing import Any, Literal, NamedTuple

from clblast._core import Array
from clblast.array_api._axes import diagonal_of
from clblast.array_api._contractions import vecdot
from clblast.array_api._creation import positions, zeros
from clblast.array_api._dtypes import real_dtype
from clblast.array_api._elementwise import isfinite, select, sign
from clblast.array_api._sorting import argsort, sort_with_order
from clblast.array_api._statistics import power_of_two
from clblast.array_api.linalg import _jacobi
from clblast.array_api.linalg._batches import (
    checked,
    flat,
    fresh,
    identities,
    in_order,
    lengths,
    nan_where,
    product,
    read,
    require_square,
)
from clblast.array_api.linalg._qr import Householder, ThinQR

_FAULT = "is not finite, or did not converge"


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _normalised(a: Array) -> tuple[Array, Array, Array]:
    """Matrices whose largest element is near 1, their powers of two, and which were not finite."""
    largest = abs(a).max(axis=(-2, -1))
    is_broken, scale = ~isfinite(largest), power_of_two(largest)
    return select(is_broken[..., None, None], 0, a / scale[..., None, None]), scale, is_broken


def _no_values(a: Array) -> Array:
    return zeros((*a.shape[:-2], min(a.shape[-2:])), dtype=real_dtype(a.dtype), device=a.device)


def _from_lower_triangle(a: Array) -> Array:
    places = positions(a.shape[-1], a.device)
    whole = select(places < places[:, None], a, a.mH)
    diagonal_of(whole, 0)[...] = diagonal_of(a, 0).real
    return whole


def eigh(a: Array, UPLO: str = "L", *, check: bool = True) -> EighResult:
    """A Hermitian matrix's eigenvalues in rising order, and its eigenvectors as columns.

    It reads the lower triangle, or with "U" the upper one.
    """
    if UPLO not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {UPLO!r}")
    [a] = read(a)
    require_square(a)
    if a.size == 0:
        return EighResult(_no_values(a), fresh(a))
    a, scale, is_broken = _normalised(_from_lower_triangle(a if UPLO in "Ll" else a.mH))
    z, failed = _jacobi.diagonalise(flat(a))
    z, failed = z.reshape(a.shape), is_broken | failed.reshape(is_broken.shape)
    values, order = sort_with_order(vecdot(z, product(z, a)).real)
    vectors = fresh(in_order(z, order).mH)
    values = checked(values * scale[..., None], failed, _FAULT, check, axes=1)
    return EighResult(values, vectors if check else nan_where(failed, vectors))


def eigvalsh(a: Array, UPLO: str = "L", *, check: bool = True) -> Array:
    """The eigenvalues of eigh."""
    return eigh(a, UPLO, check=check).eigenvalues


def _svd_of_square(a: Array) -> tuple[SVDResult, Array]:
    """Rows of mere rounding have no direction. QR gives them one, after the longer rows."""
    z, failed = _jacobi.orthogonalise(flat(a))
    z = z.reshape(a.shape)
    rows = product(z, a)
    order = argsort(lengths(rows), descending=True)
    factors = Householder(fresh(in_order(rows, order).mH))
    diagonal = diagonal_of(factors.r, 0)
    vh = select(diagonal == 0, 1, sign(diagonal)).conj()[..., None] * factors.q(a.shape[-1]).mH
    values, last = sort_with_order(abs(diagonal), descending=True)
    u = in_order(in_order(z, order), last).mH
    return SVDResult(u, values, in_order(vh, last)), failed.reshape(a.shape[:-2])


def _svd_of_tall(a: Array, mode: Literal["none", "thin", "full"], check: bool) -> SVDResult:
    rows, cols = a.shape[-2:]
    a, scale, is_broken = _normalised(a)
    factors = Householder(a.copy()) if mode == "full" and rows > cols else ThinQR(a)
    (u, values, vh), failed = _svd_of_square(factors.r[..., :cols, :])
    if isinstance(factors, Householder):
        whole = identities(a, rows, rows)
        whole[..., :cols, :cols] = u
        u = factors.q_times(whole)
    elif mode != "none":
        u = product(factors.q(), u)
    failed = failed | is_broken
    values = checked(values * scale[..., None], failed, _FAULT, check, axes=1)
    if not check:
        u, vh = (nan_where(failed, fresh(x)) for x in (u, vh))
    return SVDResult(u, values, vh)


def svd(
    a: Array, full_matrices: bool = True, compute_uv: bool = True, *, check: bool = True
) -> Any:
    """a = u diag(s) vh, with s in falling order. Without `compute_uv` it gives s alone."""
    [a] = read(a)
    rows, cols = a.shape[-2:]
    mode: Any = "none" if not compute_uv else "full" if full_matrices else "thin"
    if a.size == 0:
        inner = (rows, cols) if full_matrices else [min(rows, cols)] * 2
        u, vh = identities(a, rows, inner[0]), identities(a, inner[1], cols)
        result = SVDResult(u, _no_values(a), vh)
    elif rows >= cols:
        result = _svd_of_tall(a, mode, check)
    else:
        u, values, vh = _svd_of_tall(a.mT, mode, check)
        result = SVDResult(vh.mT, values, u.mT)
    return result if compute_uv else result.S


def svdvals(a: Array, /, *, check: bool = True) -> Array:
    """The singular values, in falling order."""
    values: Array = svd(a, compute_uv=False, check=check)
    return values
