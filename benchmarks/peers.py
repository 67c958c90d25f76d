"""The vendors' libraries behind one interface. Each peer holds data in arrays of its own kind."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
import scipy.linalg.blas

Tensor = Any  # a NumPy array or a PyTorch tensor
Call = Callable[[], object]


def numpy_dtype(name: str) -> np.dtype:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


class OpenBlas:
    """Through NumPy, and through SciPy for axpy."""

    def __init__(self) -> None:
        blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
        self.name = f"{blas['name']} {blas.get('version', '')} (NumPy {np.__version__})"
        self.random = np.random.default_rng(0)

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

    def norm(self, x: Tensor) -> float:
        return float(np.linalg.norm(x))

    def matmul(self, a: Tensor, b: Tensor, c: Tensor, math: str | None = None) -> Call:
        return partial(np.matmul, a, b, out=c)

    def axpy(self, x: Tensor, y: Tensor, alpha: float) -> Call:
        return partial(scipy.linalg.blas.get_blas_funcs("axpy", (x, y)), x, y, a=alpha)

    def synchronize(self) -> None:
        """NumPy's calls have finished when they return."""


class CuBlas:
    """Through PyTorch, which has a kernel of its own for axpy."""

    def __init__(self, device: str = "cuda") -> None:
        import torch  # only a GPU's benchmarks need it

        self.torch, self.device = torch, device
        self.name = f"cuBLAS (PyTorch {torch.__version__})"
        self.synchronize = torch.cuda.synchronize
        torch.manual_seed(0)
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False

    def normal(self, count: int, dtype: str) -> Tensor:
        return self.torch.randn(count, dtype=getattr(self.torch, dtype), device=self.device)

    def uniform(self, count: int) -> Tensor:
        return self.torch.rand(count, device=self.device)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Tensor:
        return self.torch.empty(shape, dtype=getattr(self.torch, dtype), device=self.device)

    # PyTorch and NumPy exchange bfloat16 only as bits.
    def from_host(self, x: np.ndarray) -> Tensor:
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

    def norm(self, x: Tensor) -> float:
        return float(self.torch.linalg.vector_norm(x))

    def matmul(self, a: Tensor, b: Tensor, c: Tensor, math: str | None = None) -> Call:
        """The choice of tf32 is global, and holds until the next call of this method."""
        self.torch.backends.cuda.matmul.allow_tf32 = math == "fast"
        product = {1: self.torch.mv, 2: self.torch.mm, 3: self.torch.bmm}[b.ndim]
        return partial(product, a, b, out=c)

    def axpy(self, x: Tensor, y: Tensor, alpha: float) -> Call:
        return partial(y.add_, x, alpha=alpha)
