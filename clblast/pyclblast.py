"""pyclblast's functions, so that `from clblast import pyclblast` can replace `import pyclblast`.

Matrices are row-major. Offsets, increments and leading dimensions count elements, from where the
array starts; its shape and strides play no part. A packed matrix has no use for `ap_ld`. Each
routine returns a pyopencl event, without waiting for it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clblast import _core, _parameters
from clblast._core import _classic

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from pyopencl import CommandQueue, Device, Event
    from pyopencl.array import Array


def override_parameters(
    device: Device, kernel_name: str, precision: int, parameters: Mapping[str, int]
) -> None:
    """Sets a kernel's parameters. `precision` is 16, 32, 64, 3232 or 6464.

    Names that the kernel does not have are ignored.
    """
    try:
        kernel = _core._kernel_name(kernel_name)
        if precision not in _parameters.PRECISIONS:
            known = list(_parameters.PRECISIONS)
            raise ValueError(f"precision is {precision}, but must be one of {known}")
        dtype = _parameters.PRECISIONS[precision]
        question = _parameters.Question(kernel, _core._device_of(device), dtype)
        values = _parameters.integer_values(parameters)
        advice = _parameters.advice_to_retrieve(question, values)
        _parameters.Override(question, values, _parameters.Pin.ALWAYS, advice)
    except ValueError as error:
        raise RuntimeError(str(error)) from None


def float32_to_float16(float32: float) -> int:
    """The bits of the nearest float16."""
    with np.errstate(over="ignore"):
        return int(np.float32(float32).astype(np.float16).view(np.uint16))


# The core knows each argument by its name.
# fmt: off
def swap(queue: CommandQueue, n: int, x: Array, y: Array, x_inc: int = 1, y_inc: int = 1,
         x_offset: int = 0, y_offset: int = 0) -> Event:
    """x, y = y, x."""
    return _classic("SWAP", locals())


def scal(queue: CommandQueue, n: int, x: Array, x_inc: int = 1, alpha: complex = 1.0,
         x_offset: int = 0) -> Event:
    """x *= alpha."""
    return _classic("SCAL", locals())


def copy(queue: CommandQueue, n: int, x: Array, y: Array, x_inc: int = 1, y_inc: int = 1,
         x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = x."""
    return _classic("COPY", locals())


def axpy(queue: CommandQueue, n: int, x: Array, y: Array, x_inc: int = 1, y_inc: int = 1,
         alpha: complex = 1.0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y += alpha x."""
    return _classic("AXPY", locals())


def dot(queue: CommandQueue, n: int, x: Array, y: Array, dot: Array, x_inc: int = 1, y_inc: int = 1,
        x_offset: int = 0, y_offset: int = 0, dot_offset: int = 0) -> Event:
    """dot = the sum of x[i] y[i]."""
    return _classic("DOT", locals())


def dotu(queue: CommandQueue, n: int, x: Array, y: Array, dot: Array, x_inc: int = 1,
         y_inc: int = 1, x_offset: int = 0, y_offset: int = 0, dot_offset: int = 0) -> Event:
    """dot = the sum of x[i] y[i]."""
    return _classic("DOT", locals())


def dotc(queue: CommandQueue, n: int, x: Array, y: Array, dot: Array, x_inc: int = 1,
         y_inc: int = 1, x_offset: int = 0, y_offset: int = 0, dot_offset: int = 0) -> Event:
    """dot = the sum of conj(x[i]) y[i]."""
    return _classic("DOTC", locals())


def nrm2(queue: CommandQueue, n: int, x: Array, nrm2: Array, x_inc: int = 1, x_offset: int = 0,
         nrm2_offset: int = 0) -> Event:
    """nrm2 = the Euclidean norm of x."""
    return _classic("NRM2", locals())


def asum(queue: CommandQueue, n: int, x: Array, asum: Array, x_inc: int = 1, x_offset: int = 0,
         asum_offset: int = 0) -> Event:
    """asum = the sum of abs(x[i].real) + abs(x[i].imag)."""
    return _classic("ASUM", locals())


def sum(queue: CommandQueue, n: int, x: Array, sum: Array, x_inc: int = 1, x_offset: int = 0,
        sum_offset: int = 0) -> Event:
    """sum = the sum of x[i]."""
    return _classic("SUM", locals())


def amax(queue: CommandQueue, n: int, x: Array, imax: Array, x_inc: int = 1, x_offset: int = 0,
         imax_offset: int = 0) -> Event:
    """imax = the index of the greatest abs(x[i].real) + abs(x[i].imag)."""
    return _classic("AMAX", locals())


def amin(queue: CommandQueue, n: int, x: Array, imin: Array, x_inc: int = 1, x_offset: int = 0,
         imin_offset: int = 0) -> Event:
    """imin = the index of the least abs(x[i].real) + abs(x[i].imag)."""
    return _classic("AMIN", locals())


def max(queue: CommandQueue, n: int, x: Array, imax: Array, x_inc: int = 1, x_offset: int = 0,
        imax_offset: int = 0) -> Event:
    """imax = the index of the greatest x[i].real."""
    return _classic("MAX", locals())


def min(queue: CommandQueue, n: int, x: Array, imin: Array, x_inc: int = 1, x_offset: int = 0,
        imin_offset: int = 0) -> Event:
    """imin = the index of the least x[i].real."""
    return _classic("MIN", locals())


def gemv(queue: CommandQueue, m: int, n: int, a: Array, x: Array, y: Array, a_ld: int,
         x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0,
         a_transp: bool = False, a_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha op(A) @ x + beta y."""
    return _classic("GEMV", locals())


def gbmv(queue: CommandQueue, m: int, n: int, kl: int, ku: int, a: Array, x: Array, y: Array,
         a_ld: int, x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0,
         a_transp: bool = False, a_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha op(A) @ x + beta y, for a band A."""
    return _classic("GBMV", locals())


def hemv(queue: CommandQueue, n: int, a: Array, x: Array, y: Array, a_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
         a_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a Hermitian A."""
    return _classic("HEMV", locals())


def hbmv(queue: CommandQueue, n: int, k: int, a: Array, x: Array, y: Array, a_ld: int,
         x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0,
         lower_triangle: bool = False, a_offset: int = 0, x_offset: int = 0,
         y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a Hermitian band A."""
    return _classic("HBMV", locals())


def hpmv(queue: CommandQueue, n: int, ap: Array, x: Array, y: Array, ap_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
         ap_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a Hermitian, packed A."""
    return _classic("HPMV", locals())


def symv(queue: CommandQueue, n: int, a: Array, x: Array, y: Array, a_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
         a_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a symmetric A."""
    return _classic("SYMV", locals())


def sbmv(queue: CommandQueue, n: int, k: int, a: Array, x: Array, y: Array, a_ld: int,
         x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0,
         lower_triangle: bool = False, a_offset: int = 0, x_offset: int = 0,
         y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a symmetric band A."""
    return _classic("SBMV", locals())


def spmv(queue: CommandQueue, n: int, ap: Array, x: Array, y: Array, ap_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
         ap_offset: int = 0, x_offset: int = 0, y_offset: int = 0) -> Event:
    """y = alpha A @ x + beta y, for a symmetric, packed A."""
    return _classic("SPMV", locals())


def trmv(queue: CommandQueue, n: int, a: Array, x: Array, a_ld: int, x_inc: int = 1,
         lower_triangle: bool = False, a_transp: bool = False, unit_diagonal: bool = False,
         a_offset: int = 0, x_offset: int = 0) -> Event:
    """x = op(A) @ x, for a triangular A."""
    return _classic("TRMV", locals())


def tbmv(queue: CommandQueue, n: int, k: int, a: Array, x: Array, a_ld: int, x_inc: int = 1,
         lower_triangle: bool = False, a_transp: bool = False, unit_diagonal: bool = False,
         a_offset: int = 0, x_offset: int = 0) -> Event:
    """x = op(A) @ x, for a triangular band A."""
    return _classic("TBMV", locals())


def tpmv(queue: CommandQueue, n: int, ap: Array, x: Array, ap_ld: int, x_inc: int = 1,
         lower_triangle: bool = False, a_transp: bool = False, unit_diagonal: bool = False,
         ap_offset: int = 0, x_offset: int = 0) -> Event:
    """x = op(A) @ x, for a triangular, packed A."""
    return _classic("TPMV", locals())


def trsv(queue: CommandQueue, n: int, a: Array, x: Array, a_ld: int, x_inc: int = 1,
         lower_triangle: bool = False, a_transp: bool = False, unit_diagonal: bool = False,
         a_offset: int = 0, x_offset: int = 0) -> Event:
    """x = inv(op(A)) @ x, for a triangular A."""
    return _classic("TRSV", locals())


def ger(queue: CommandQueue, m: int, n: int, x: Array, y: Array, a: Array, a_ld: int,
        x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, x_offset: int = 0, y_offset: int = 0,
        a_offset: int = 0) -> Event:
    """A += alpha outer(x, y)."""
    return _classic("GER", locals())


def geru(queue: CommandQueue, m: int, n: int, x: Array, y: Array, a: Array, a_ld: int,
         x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, x_offset: int = 0, y_offset: int = 0,
         a_offset: int = 0) -> Event:
    """A += alpha outer(x, y)."""
    return _classic("GER", locals())


def gerc(queue: CommandQueue, m: int, n: int, x: Array, y: Array, a: Array, a_ld: int,
         x_inc: int = 1, y_inc: int = 1, alpha: complex = 1.0, x_offset: int = 0, y_offset: int = 0,
         a_offset: int = 0) -> Event:
    """A += alpha outer(x, conj(y))."""
    return _classic("GERC", locals())


def her(queue: CommandQueue, n: int, x: Array, a: Array, a_ld: int, x_inc: int = 1,
        alpha: float = 1.0, lower_triangle: bool = False, x_offset: int = 0,
        a_offset: int = 0) -> Event:
    """A += alpha outer(x, conj(x)), for a Hermitian A."""
    return _classic("HER", locals())


def hpr(queue: CommandQueue, n: int, x: Array, ap: Array, ap_ld: int, x_inc: int = 1,
        alpha: float = 1.0, lower_triangle: bool = False, x_offset: int = 0,
        ap_offset: int = 0) -> Event:
    """A += alpha outer(x, conj(x)), for a Hermitian, packed A."""
    return _classic("HPR", locals())


def her2(queue: CommandQueue, n: int, x: Array, y: Array, a: Array, a_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
         y_offset: int = 0, a_offset: int = 0) -> Event:
    """A += P + P^H, where P = alpha outer(x, conj(y)), for a Hermitian A."""
    return _classic("HER2", locals())


def hpr2(queue: CommandQueue, n: int, x: Array, y: Array, ap: Array, ap_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
         y_offset: int = 0, ap_offset: int = 0) -> Event:
    """A += P + P^H, where P = alpha outer(x, conj(y)), for a Hermitian, packed A."""
    return _classic("HPR2", locals())


def syr(queue: CommandQueue, n: int, x: Array, a: Array, a_ld: int, x_inc: int = 1,
        alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
        a_offset: int = 0) -> Event:
    """A += alpha outer(x, x), for a symmetric A."""
    return _classic("SYR", locals())


def spr(queue: CommandQueue, n: int, x: Array, ap: Array, ap_ld: int, x_inc: int = 1,
        alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
        ap_offset: int = 0) -> Event:
    """A += alpha outer(x, x), for a symmetric, packed A."""
    return _classic("SPR", locals())


def syr2(queue: CommandQueue, n: int, x: Array, y: Array, a: Array, a_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
         y_offset: int = 0, a_offset: int = 0) -> Event:
    """A += P + P.T, where P = alpha outer(x, y), for a symmetric A."""
    return _classic("SYR2", locals())


def spr2(queue: CommandQueue, n: int, x: Array, y: Array, ap: Array, ap_ld: int, x_inc: int = 1,
         y_inc: int = 1, alpha: complex = 1.0, lower_triangle: bool = False, x_offset: int = 0,
         y_offset: int = 0, ap_offset: int = 0) -> Event:
    """A += P + P.T, where P = alpha outer(x, y), for a symmetric, packed A."""
    return _classic("SPR2", locals())


def gemm(queue: CommandQueue, m: int, n: int, k: int, a: Array, b: Array, c: Array, a_ld: int,
         b_ld: int, c_ld: int, alpha: complex = 1.0, beta: complex = 0.0, a_transp: bool = False,
         b_transp: bool = False, a_offset: int = 0, b_offset: int = 0, c_offset: int = 0) -> Event:
    """C = alpha op(A) @ op(B) + beta C."""
    return _classic("GEMM", locals())


def symm(queue: CommandQueue, m: int, n: int, a: Array, b: Array, c: Array, a_ld: int, b_ld: int,
         c_ld: int, alpha: complex = 1.0, beta: complex = 0.0, right_side: bool = False,
         lower_triangle: bool = False, a_offset: int = 0, b_offset: int = 0,
         c_offset: int = 0) -> Event:
    """C = alpha A @ B + beta C, or B @ A on the right, for a symmetric A."""
    return _classic("SYMM", locals())


def hemm(queue: CommandQueue, m: int, n: int, a: Array, b: Array, c: Array, a_ld: int, b_ld: int,
         c_ld: int, alpha: complex = 1.0, beta: complex = 0.0, right_side: bool = False,
         lower_triangle: bool = False, a_offset: int = 0, b_offset: int = 0,
         c_offset: int = 0) -> Event:
    """C = alpha A @ B + beta C, or B @ A on the right, for a Hermitian A."""
    return _classic("HEMM", locals())


def syrk(queue: CommandQueue, n: int, k: int, a: Array, c: Array, a_ld: int, c_ld: int,
         alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
         a_transp: bool = False, a_offset: int = 0, c_offset: int = 0) -> Event:
    """A triangle of C = alpha op(A) @ op(A).T + beta C."""
    return _classic("SYRK", locals())


def herk(queue: CommandQueue, n: int, k: int, a: Array, c: Array, a_ld: int, c_ld: int,
         alpha: float = 1.0, beta: float = 0.0, lower_triangle: bool = False,
         a_transp: bool = False, a_offset: int = 0, c_offset: int = 0) -> Event:
    """A triangle of C = alpha op(A) @ op(A)^H + beta C, where op conjugates as it transposes."""
    return _classic("HERK", locals())


def syr2k(queue: CommandQueue, n: int, k: int, a: Array, b: Array, c: Array, a_ld: int, b_ld: int,
          c_ld: int, alpha: complex = 1.0, beta: complex = 0.0, lower_triangle: bool = False,
          ab_transp: bool = False, a_offset: int = 0, b_offset: int = 0,
          c_offset: int = 0) -> Event:
    """A triangle of C = P + P.T + beta C, where P = alpha op(A) @ op(B).T."""
    return _classic("SYR2K", locals())


def her2k(queue: CommandQueue, n: int, k: int, a: Array, b: Array, c: Array, a_ld: int, b_ld: int,
          c_ld: int, alpha: complex = 1.0, beta: float = 0.0, lower_triangle: bool = False,
          ab_transp: bool = False, a_offset: int = 0, b_offset: int = 0,
          c_offset: int = 0) -> Event:
    """A triangle of C = P + P^H + beta C, where P = alpha op(A) @ op(B)^H and op is as in herk."""
    return _classic("HER2K", locals())


def trmm(queue: CommandQueue, m: int, n: int, a: Array, b: Array, a_ld: int, b_ld: int,
         alpha: complex = 1.0, right_side: bool = False, lower_triangle: bool = False,
         a_transp: bool = False, unit_diagonal: bool = False, a_offset: int = 0,
         b_offset: int = 0) -> Event:
    """B = alpha op(A) @ B, or B @ op(A) on the right, for a triangular A."""
    return _classic("TRMM", locals())


def trsm(queue: CommandQueue, m: int, n: int, a: Array, b: Array, a_ld: int, b_ld: int,
         alpha: complex = 1.0, right_side: bool = False, lower_triangle: bool = False,
         a_transp: bool = False, unit_diagonal: bool = False, a_offset: int = 0,
         b_offset: int = 0) -> Event:
    """B = alpha inv(op(A)) @ B, or B @ inv(op(A)) on the right, for a triangular A."""
    return _classic("TRSM", locals())


def axpyBatched(queue: CommandQueue, n: int, x: Array, y: Array, alphas: Sequence[complex],
                x_offsets: Sequence[int], y_offsets: Sequence[int], x_inc: int = 1,
                y_inc: int = 1) -> Event:
    """An axpy for each entry of the lists."""
    return _classic("AXPY", locals())


def gemmBatched(queue: CommandQueue, m: int, n: int, k: int, a: Array, b: Array, c: Array,
                alphas: Sequence[complex], betas: Sequence[complex], a_ld: int, b_ld: int,
                c_ld: int, a_offsets: Sequence[int], b_offsets: Sequence[int],
                c_offsets: Sequence[int], a_transp: bool = False, b_transp: bool = False) -> Event:
    """A gemm for each entry of the lists."""
    return _classic("GEMM", locals())


def gemmStridedBatched(queue: CommandQueue, m: int, n: int, k: int, batch_count: int, a: Array,
                       b: Array, c: Array, a_ld: int, b_ld: int, c_ld: int, a_stride: int,
                       b_stride: int, c_stride: int, alpha: complex = 1.0, beta: complex = 0.0,
                       a_transp: bool = False, b_transp: bool = False, a_offset: int = 0,
                       b_offset: int = 0, c_offset: int = 0) -> Event:
    """batch_count gemms, on matrices that lie their stride apart."""
    return _classic("GEMM", locals())
# fmt: on
