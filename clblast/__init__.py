"""A fast BLAS for any OpenCL device."""

from clblast._core import (
    Device,
    Error,
    clear_cache,
    default_device,
    devices,
    fill_cache,
    set_default_device,
    synchronize,
)

__all__ = [
    "Device",
    "Error",
    "clear_cache",
    "default_device",
    "devices",
    "fill_cache",
    "set_default_device",
    "synchronize",
]
