"""The vendors' libraries behind one interface. Each peer holds data in arrays of its own kind."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
import scipy.linalg.blas
import scipy.special

Tensor = Any  # a NumPy array or a PyTorch tensor
Call = Callable[[], object]


def numpy_dtype(name: str) -> np.dtype:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def gelu(x: np.ndarray) -> np.ndarray:
    return x * scipy.special.ndtr(x)


def patches(images: np.ndarray, window: tuple[int, ...], stride: int, padding: int) -> np.ndarray:
    """What the filters see, as (image, channel, row, column, tap's row, tap's column)."""
    padded = np.pad(images, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    every = np.lib.stride_tricks.sliding_window_view(padded, window, axis=(2, 3))
    return every[:, :, ::stride, ::stride]


def correlate(seen: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Of `patches`, as (image, filter, row, column)."""
    return np.tensordot(filters, seen, [(1, 2, 3), (1, 4, 5)]).swapaxes(0, 1)


class OpenBlas:
    """Through NumPy, and through SciPy for axpy and LAPACK."""

    def __init__(self) -> None:
        blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
        self.name = f"{blas['name']} {blas.get('version', '')} (NumPy {np.__version__})"
        self.random = np.random.default_rng(0)
        self.xp, self.erf = np, scipy.special.erf
        self.einsum = partial(np.einsum, optimize=True)
        unchecked = partial(partial, check_finite=False)
        self.solvers = dict(
            cholesky=unchecked(scipy.linalg.cholesky, lower=True),
            lu_factor=unchecked(scipy.linalg.lu_factor),
            qr=unchecked(scipy.linalg.qr, mode="raw"),
            lstsq=unchecked(scipy.linalg.lstsq),
            cholesky_solve=lambda a, b: scipy.linalg.cho_solve((np.linalg.cholesky(a), True), b),
            solve=np.linalg.solve,
            eigh=unchecked(scipy.linalg.eigh, driver="evd"),
            svd=unchecked(scipy.linalg.svd),
        )

    def normal(self, count: int, dtype: str) -> Tensor:
        real = np.finfo(dtype).dtype
        parts = np.dtype(dtype).itemsize // real.itemsize
        return self.random.standard_normal(count * parts, real).view(dtype)

    def uniform(self, count: int) -> Tensor:
        return self.random.random(count, np.float32)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        return np.empty(shape, dtype)

    def from_host(self, x: np.ndarray) -> Tensor:
        return x

    def to_host(self, x: Tensor) -> np.ndarray:
        return x

    def widen(self, x: Tensor) -> Tensor:
        return x.astype(np.promote_types(x.dtype, np.float64))

    def reversed(self, x: Tensor) -> Tensor:
        return x[::-1].copy()

    def moveaxis(self, x: Tensor, source: int, destination: int) -> Tensor:
        return np.moveaxis(x, source, destination)

    def norm(self, x: Tensor) -> float:
        return float(np.linalg.norm(x))

    def matmul(self, a: Tensor, b: Tensor, c: Tensor, math: str | None = None) -> Call:
        return partial(np.matmul, a, b, out=c)

    def matmul_with_bias(self, a: Tensor, b: Tensor, c: Tensor, bias: Tensor) -> Call:
        return lambda: np.add(np.matmul(a, b, out=c), bias, out=c)

    def gelu(self, x: Tensor) -> Tensor:
        return gelu(x)

    def convolve(self, images: Tensor, filters: Tensor, stride: int, padding: int) -> Call:
        return lambda: correlate(patches(images, filters.shape[2:], stride, padding), filters)

    def axpy(self, x: Tensor, y: Tensor, alpha: float) -> Call:
        return partial(scipy.linalg.blas.get_blas_funcs("axpy", (x, y)), x, y, a=alpha)

    def synchronize(self) -> None:
        """NumPy's calls have finished when they return."""


class CuBlas:
    """Through PyTorch, which has kernels of its own for axpy and gelu, and convolves by cuDNN."""

    def __init__(self, device: str = "cuda") -> None:
        import torch  # only a GPU's benchmarks need it

        self.torch, self.device = torch, device
        self.name = f"cuBLAS (PyTorch {torch.__version__})"
        self.synchronize = torch.cuda.synchronize
        self.xp, self.erf, self.einsum = torch, torch.erf, torch.einsum
        self.solvers = dict(
            cholesky=torch.linalg.cholesky,
            lu_factor=torch.linalg.lu_factor,
            qr=torch.geqrf,
            lstsq=torch.linalg.lstsq,
            cholesky_solve=lambda a, b: torch.cholesky_solve(b, torch.linalg.cholesky(a)),
            solve=torch.linalg.solve,
            eigh=torch.linalg.eigh,
            svd=torch.linalg.svd,
        )
        torch.manual_seed(0)
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True

    def normal(self, count: int, dtype: str) -> Tensor:
        return self.torch.randn(count, dtype=getattr(self.torch, dtype), device=self.device)

    def uniform(self, count: int) -> Tensor:
        return self.torch.rand(count, device=self.device)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.device)

    # PyTorch and NumPy exchange bfloat16 and float8 only as bits.
    def from_host(self, x: np.ndarray) -> Tensor:
        if x.dtype.name.startswith("float8"):
            return self.from_host(x.view(np.uint8)).view(getattr(self.torch, x.dtype.name))
        if x.dtype == ml_dtypes.bfloat16:
            return self.from_host(x.view(np.int16)).view(self.torch.bfloat16)
        return self.torch.from_numpy(x).to(self.device)

    def to_host(self, x: Tensor) -> np.ndarray:
        if x.dtype == self.torch.bfloat16:
            return self.to_host(x.view(self.torch.int16)).view(ml_dtypes.bfloat16)
        return x.cpu().numpy()

    def widen(self, x: Tensor) -> Tensor:
        return x.to(self.torch.complex128 if x.is_complex() else self.torch.float64)

    def reversed(self, x: Tensor) -> Tensor:
        return x.flip(0)

    def moveaxis(self, x: Tensor, source: int, destination: int) -> Tensor:
        return x.movedim(source, destination)

    def norm(self, x: Tensor) -> float:
        return float(self.torch.linalg.vector_norm(x))

    def matmul(self, a: Tensor, b: Tensor, c: Tensor, math: str | None = None) -> Call:
        """The choice of tf32 is global, and holds until the next call of this method."""
        self.torch.backends.cuda.matmul.allow_tf32 = math == "fast"
        product = {1: self.torch.mv, 2: self.torch.mm, 3: self.torch.bmm}.get(b.ndim)
        return partial(product or self.torch.matmul, a, b, out=c)

    def matmul_with_bias(self, a: Tensor, b: Tensor, c: Tensor, bias: Tensor) -> Call:
        return partial(self.torch.addmm, bias, a, b, out=c)

    def matmul_int8(self, a: Tensor, b: Tensor) -> Call:
        return partial(self.torch._int_mm, a, b)

    def matmul_float8(
        self, a: Tensor, b: Tensor, dtype: str, scale_a: Tensor, scale_b: Tensor
    ) -> Call:
        """a must be in C order, and b in Fortran order."""
        output = getattr(self.torch, dtype)
        return partial(self.torch._scaled_mm, a, b, scale_a, scale_b, out_dtype=output)

    def gelu(self, x: Tensor) -> Tensor:
        return self.torch.nn.functional.gelu(x)

    def convolve(self, images: Tensor, filters: Tensor, stride: int, padding: int) -> Call:
        return partial(self.torch.nn.functional.conv2d, images, filters, None, stride, padding)

    def axpy(self, x: Tensor, y: Tensor, alpha: float) -> Call:
        return partial(y.add_, x, alpha=alpha)
