"""What a device may lack. Each of these asks the device, so no test is skipped where it can run."""

import numpy as np
import pytest

import clblast


def has(dtype):
    return clblast.default_device().supports(dtype)


def require(dtype):
    if not has(dtype):
        pytest.skip("the device has no double precision")


def require_wider(dtype):
    """For the reference. On Windows, NumPy's long double is a double."""
    if np.finfo(dtype).bits == np.finfo(np.longdouble).bits:
        pytest.skip("NumPy has no wider dtype")


def widest(dtype):
    """This dtype of double precision, or on a device without it, that of single precision."""
    return dtype if has(dtype) else {"float64": "float32", "complex128": "complex64"}[dtype]


def pyopencl_device():
    pytest.importorskip("pyopencl")
    from c_calls import default_device  # not every process of a test should load pyopencl

    return default_device()


def keeps_subnormals(dtype):
    """OpenCL lets a device flush those of single precision only."""
    denorm = 1  # CL_FP_DENORM
    return np.finfo(dtype).bits != 32 or bool(pyopencl_device().single_fp_config & denorm)


def require_range(size, dtype):
    if size < np.finfo(dtype).tiny and not keeps_subnormals(dtype):
        pytest.skip("the device may flush subnormal numbers to zero")


def require_buffer(size):
    """A CPU is not asked: PoCL reports a small share of the host's memory, and gives more."""
    device = clblast.default_device()
    if device.type != "cpu" and device._facts()["max_buffer_bytes"] < size:
        pytest.skip("the device's largest buffer is too small")


def real_cpu():
    cpus = [device for device in clblast.devices() if device.type == "cpu"]
    return cpus[0] if cpus else pytest.skip("no driver offers a CPU")


def is_llvmpipe():
    """Mesa's imitation of a GPU, which is slower than any real one, above all to launch."""
    return "llvmpipe" in clblast.default_device().name


def require_a_gpus_speed():
    if is_llvmpipe():
        pytest.skip("this sizes its work for a GPU, and llvmpipe only poses as one")
