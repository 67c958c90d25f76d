"""A fast BLAS for any OpenCL device."""

import pkgutil as _pkgutil

# After `pip install .`, the source folder hides the installed one, which alone has the extension.
__path__ = _pkgutil.extend_path(__path__, __name__)

from clblast._core import (
    Array,
    Device,
    Error,
    asarray,
    axpy,
    clear_cache,
    clear_overrides,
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
from clblast._parameters import override_parameters, retrieve_parameters
from clblast.tune import tune

__version__ = "0.1.0"

__all__ = [
    "Array",
    "Device",
    "Error",
    "asarray",
    "axpy",
    "clear_cache",
    "clear_overrides",
    "default_device",
    "devices",
    "empty",
    "explain",
    "fill_cache",
    "gemm",
    "gemv",
    "override_parameters",
    "retrieve_parameters",
    "set_default_device",
    "synchronize",
    "tune",
    "zeros",
]
