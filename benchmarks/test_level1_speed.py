"""Level 1 against the vendor's library on long vectors."""

import ctypes
from ctypes import byref, c_double, c_float, c_void_p
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg.blas
from operands import ON_CPU, PEER, error, normal, tolerance
from original import PREFIXES, check
from report import Row
from timing import time_both

import clblast

COUNT, TARGET = (1 << 24, 0.7) if ON_CPU else (1 << 27, 0.9)
# Repeated calls must keep the data's size.
ALPHA, COSINE, SINE = -1.0, 0.6, 0.8
PARAM = [-1, COSINE, -SINE, SINE, COSINE]

# Each routine's vectors, how many times it reads or writes one, and its result.
ROUTINES = {
    "swap": (2, 4, lambda x, y: y),
    "scal": (1, 2, lambda x: ALPHA * x),
    "copy": (2, 2, lambda x, y: x),
    "rot": (2, 4, lambda x, y: COSINE * x + SINE * y),
    "rotm": (2, 4, lambda x, y: COSINE * x + SINE * y),
    "dot": (2, 2, lambda x, y: (x * y).sum()),
    "nrm2": (1, 1, lambda x: (x * x).sum() ** 0.5),
    "asum": (1, 1, lambda x: abs(x).sum()),
    "sum": (1, 1, lambda x: x.sum()),
    "iamax": (1, 1, lambda x: abs(x).argmax()),
    "iamin": (1, 1, lambda x: abs(x).argmin()),
    "imax": (1, 1, lambda x: x.argmax()),
    "imin": (1, 1, lambda x: x.argmin()),
}
UPDATES = ["swap", "scal", "copy", "rot", "rotm"]
# The peers lack these, so their nearest kin set the pace.
KIN = {"sum": "asum", "iamin": "iamax", "imax": "iamax", "imin": "iamax"}


@pytest.fixture(scope="module", params=["float32", "float64"])
def dtype(request):
    return request.param


def blas_name(routine, prefix):
    return f"i{prefix}{routine[1:]}" if routine.startswith("i") else prefix + routine


def openblas_call(routine, dtype, vectors):
    function = getattr(scipy.linalg.blas, blas_name(routine, PREFIXES[dtype].lower()))
    if routine == "scal":
        return partial(function, ALPHA, *vectors)
    if routine.startswith("rot"):
        factors = [COSINE, SINE] if routine == "rot" else [np.array(PARAM, dtype)]
        return partial(function, *vectors, *factors, overwrite_x=True, overwrite_y=True)
    return partial(function, *vectors)


@cache
def cublas():
    """The library that PyTorch has loaded, and PyTorch's handle."""
    handle = c_void_p(PEER.torch.cuda.current_blas_handle())
    lines = Path("/proc/self/maps").read_text().splitlines()
    return ctypes.CDLL(next(line.split()[-1] for line in lines if "libcublas.so" in line)), handle


def cublas_call(routine, dtype, vectors):
    library, handle = cublas()
    name = blas_name(routine, PREFIXES[dtype]).capitalize()
    real = c_float if dtype == "float32" else c_double
    before = [byref(real(ALPHA))] if routine == "scal" else []
    after = {"rot": [byref(real(COSINE)), byref(real(SINE))], "rotm": [(real * 5)(*PARAM)]}.get(
        routine, [] if routine in UPDATES else [byref(c_double())]
    )
    operands = [each for x in vectors for each in (c_void_p(x.data_ptr()), 1)]
    function = getattr(library, f"cublas{name}_v2")
    return lambda: check(function(handle, len(vectors[0]), *before, *operands, *after))


def our_arguments(routine, dtype, vectors):
    param = [clblast.asarray(PARAM, dtype)] if routine == "rotm" else []
    options = {"scal": dict(alpha=ALPHA), "rot": dict(c=COSINE, s=SINE)}.get(routine, {})
    return [*vectors, *param], options


def check_result(routine, dtype, result, vectors):
    wide = [PEER.widen(x.peer) for x in vectors]
    expected = ROUTINES[routine][2](*wide)
    if routine in UPDATES:
        first = result[0] if isinstance(result, tuple) else result
        wrong = error(PEER.from_host(first.numpy()), expected)
        assert wrong <= tolerance(dtype, 2), "the result is wrong"
    elif routine.startswith("i"):
        assert result == int(expected), "the index is wrong"
    else:
        size = max(abs(float(expected)), len(wide[0]) ** 0.5)
        assert abs(float(result) - float(expected)) <= tolerance(dtype, 1000) * size, "it is wrong"


def prepare(routine, dtype, count):
    """Checks one call on copies. Returns the data, the call and its kernel's name."""
    vectors = [normal(name, count, dtype) for name in "ax"[: ROUTINES[routine][0]]]
    ours = [x.ours.copy() if routine in UPDATES else x.ours for x in vectors]
    arguments, options = our_arguments(routine, dtype, ours)
    call = partial(getattr(clblast, routine), *arguments, **options)
    check_result(routine, dtype, call(), vectors)
    return vectors, call, clblast.explain(routine, *arguments, **options).kernel


@pytest.mark.parametrize("routine", ROUTINES)
def test_long(table, dtype, routine):
    vectors, call, kernel = prepare(routine, dtype, COUNT)
    peers = [x.peer * 1 if routine in UPDATES else x.peer for x in vectors]
    peer_call = (openblas_call if ON_CPU else cublas_call)(KIN.get(routine, routine), dtype, peers)
    gigabytes = ROUTINES[routine][1] * vectors[0].host.nbytes / 1e9
    ours, peer = (gigabytes / seconds for seconds in time_both(call, peer_call))
    work = f"{routine} {dtype} 2^{COUNT.bit_length() - 1}"
    table.add(Row(work, "GB/s", ours, peer, ours / peer, kernel=kernel).aim_at_ratio(TARGET))
