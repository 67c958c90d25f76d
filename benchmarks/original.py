"""The original CLBlast library, through ctypes, on the same device but in a context of its own.

CLBLAST_ORIGINAL names the library, which by default is the system's. Set it to "" to leave it out.
"""

import ctypes
import ctypes.util
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache

import numpy as np
from operands import DEVICE
from timing import ROUND_SECONDS, Contender, medians

ALL_DEVICES, DEVICE_NAME, READ_WRITE_COPY = 0xFFFFFFFF, 0x102B, 0x21
ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE = 101, 111, 112
PREFIXES = {"float32": "S", "float64": "D", "complex64": "C", "complex128": "Z"}
ZERO, ONE = c_size_t(0), c_size_t(1)


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"the original CLBlast or its driver reports error {status}")


def scalar(value: float, dtype: np.dtype) -> object:
    real = c_float if np.finfo(dtype).bits == 32 else c_double
    if dtype.kind != "c":
        return real(value)
    pair = type("Complex", (ctypes.Structure,), {"_fields_": [("re", real), ("im", real)]})
    return pair(value, 0)


def transposition(matrix: np.ndarray) -> int:
    return NO_TRANSPOSE if matrix.flags.c_contiguous else TRANSPOSE


def stored_shape(matrix: np.ndarray) -> list[c_size_t]:
    return [c_size_t(side) for side in (matrix if matrix.flags.c_contiguous else matrix.T).shape]


class Original:
    """Each routine returns the seconds that a call takes."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        self.cl = ctypes.CDLL(ctypes.util.find_library("OpenCL") or "libOpenCL.so.1")
        device = next(each for each, name in self.devices() if DEVICE.name in name)
        self.context = self.create("Context", None, 1, byref(device), None, None)
        self.queue = self.create("CommandQueue", self.context, device, c_uint64(0))

    def devices(self) -> Iterator[tuple[c_void_p, str]]:
        platforms, devices, count = (c_void_p * 16)(), (c_void_p * 16)(), c_uint()
        check(self.cl.clGetPlatformIDs(len(platforms), platforms, byref(count)))
        for platform in map(c_void_p, platforms[: count.value]):
            if self.cl.clGetDeviceIDs(platform, c_uint64(ALL_DEVICES), 16, devices, byref(count)):
                continue  # a platform may have no device
            for device in map(c_void_p, devices[: count.value]):
                name = ctypes.create_string_buffer(1024)
                check(self.cl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(1024), name, None))
                yield device, name.value.decode()

    def create(self, kind: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.cl, f"clCreate{kind}"), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        check(status.value)
        return made

    @contextmanager
    def buffers(self, *arrays: np.ndarray) -> Iterator[list[c_void_p]]:
        flags = c_uint64(READ_WRITE_COPY)
        made = [
            self.create("Buffer", self.context, flags, c_size_t(x.nbytes), c_void_p(x.ctypes.data))
            for x in arrays
        ]
        yield made
        for buffer in made:
            check(self.cl.clReleaseMemObject(buffer))

    def time(self, routine: str, dtype: np.dtype, *arguments: object) -> float:
        function = getattr(self.library, f"CLBlast{PREFIXES[dtype.name]}{routine}")
        contender = Contender(
            lambda: check(function(*arguments, byref(self.queue), None)),
            lambda: check(self.cl.clFinish(self.queue)),
        )
        return medians([contender], 1, 2 * ROUND_SECONDS)[0]

    def gemm(self, a: np.ndarray, b: np.ndarray) -> float:
        m, n, k = map(c_size_t, (a.shape[0], b.shape[1], a.shape[1]))
        with self.buffers(a, b, np.zeros((m.value, n.value), a.dtype)) as (A, B, C):
            problem = (ROW_MAJOR, transposition(a), transposition(b), m, n, k, scalar(1, a.dtype))
            inputs = (A, ZERO, stored_shape(a)[1], B, ZERO, stored_shape(b)[1])
            return self.time("gemm", a.dtype, *problem, *inputs, scalar(0, a.dtype), C, ZERO, n)

    def gemv(self, a: np.ndarray, x: np.ndarray) -> float:
        with self.buffers(a, x, np.zeros(len(a), a.dtype)) as (A, X, Y):
            problem = (ROW_MAJOR, transposition(a), *stored_shape(a), scalar(1, a.dtype))
            inputs = (A, ZERO, stored_shape(a)[1], X, ZERO, ONE)
            return self.time("gemv", a.dtype, *problem, *inputs, scalar(0, a.dtype), Y, ZERO, ONE)

    def axpy(self, x: np.ndarray, y: np.ndarray, alpha: float) -> float:
        with self.buffers(x, y) as (X, Y):
            problem = (c_size_t(len(x)), scalar(alpha, x.dtype))
            return self.time("axpy", x.dtype, *problem, X, ZERO, ONE, Y, ZERO, ONE)


@cache
def original() -> Original | None:
    """The library, or None where it is absent."""
    path = os.environ.get("CLBLAST_ORIGINAL", ctypes.util.find_library("clblast"))
    return Original(ctypes.CDLL(path)) if path else None
