"""A fast BLAS for any OpenCL device."""

from clblast._core import (
    Array,
    Device,
    Error,
    asarray,
    axpy,
    clear_cache,
    default_device,
    devices,
    empty,
    fill_cache,
    gemm,
    gemv,
    set_default_device,
    synchronize,
    zeros,
)
from clblast._explain import explain

__all__ = [
    "Array",
    "Device",
    "Error",
    "asarray",
    "axpy",
    "clear_cache",
    "default_device",
    "devices",
    "empty",
    "explain",
    "fill_cache",
    "gemm",
    "gemv",
    "set_default_device",
    "synchronize",
    "zeros",
]
