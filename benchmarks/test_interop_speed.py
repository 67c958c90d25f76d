"""What it costs to call through pyopencl's arrays, pyclblast and CBLAS, beside the plain call."""

import ctypes
from pathlib import Path

import numpy as np
import pyopencl.array
import pytest
from operands import DEVICE, ON_CPU
from report import Row
from timing import ROUND_SECONDS, ROUNDS, Contender, medians

import clblast
from clblast import pyclblast

CBLAS = Path(clblast._core.__file__).parent / "lib" / "libclblast_cblas.so"
ROW_MAJOR, NO_TRANS = 101, 111


def matrices(n):
    return np.random.default_rng(0).random((3, n, n), np.float32)


def check(result, a, b):
    np.testing.assert_allclose(result[:8], a[:8].astype(float) @ b, rtol=1e-4)


def add_rows(table, contenders):
    seconds = medians(list(contenders.values()), ROUNDS, ROUND_SECONDS)
    for work, each in zip(contenders, seconds, strict=True):
        table.add(Row(work, "us", ours=1e6 * each))


def test_pyopencl(table):
    n, host = 64, matrices(64)
    ours = [clblast.asarray(x) for x in host]
    queue = pyopencl.CommandQueue(pyopencl.Context([ours[0].to_pyopencl().queue.device]))
    a, b, c, d = (pyopencl.array.to_device(queue, x) for x in (*host, host[2]))
    contenders = {
        "Arrays": Contender(lambda: clblast.gemm(*ours), DEVICE.synchronize),
        "pyopencl's arrays": Contender(lambda: clblast.gemm(a, b, c), queue.finish),
        "pyclblast": Contender(
            lambda: pyclblast.gemm(queue, n, n, n, a, b, d, n, n, n), queue.finish
        ),
    }
    add_rows(table, {f"gemm float32 64^3, queued, {way}": x for way, x in contenders.items()})
    for result in (ours[2].numpy(), c.get(), d.get()):
        check(result, *host[:2])


@pytest.mark.parametrize("n", [64, 1024 if ON_CPU else 4096])
def test_cblas(table, n):
    a, b, c = matrices(n)
    d, sgemm = c.copy(), ctypes.CDLL(CBLAS).cblas_sgemm
    arguments = (ROW_MAJOR, NO_TRANS, NO_TRANS, n, n, n, ctypes.c_float(1), a.ctypes, n)
    arguments += (b.ctypes, n, ctypes.c_float(0), d.ctypes, n)
    contenders = {
        "NumPy operands": Contender(lambda: clblast.gemm(a, b, c), DEVICE.synchronize),
        "CBLAS": Contender(lambda: sgemm(*arguments), DEVICE.synchronize),
    }
    add_rows(table, {f"gemm float32 {n}^3, {way}": x for way, x in contenders.items()})
    check(c, a, b)
    check(d, a, b)
