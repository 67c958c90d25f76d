"""Level 1 against the vendor's library on long vectors, and against CLBlast on short ones too."""

import ctypes
from ctypes import byref, c_double, c_float, c_size_t, c_void_p
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg.blas
from operands import DEVICE, ON_CPU, PEER, error, normal, tolerance
from original import ONE, PREFIXES, ZERO, check, original, scalar
from report import Row
from timing import ROUND_SECONDS, ROUNDS, Contender, medians

import clblast

COUNT, TARGET = (1 << 24, 0.7) if ON_CPU else (1 << 27, 0.9)
SHORT = 1000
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
IN_ORIGINAL = [name for name in ROUTINES if not name.startswith("rot")]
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


def race(routine, vectors, contenders):
    """The seconds of each contender's call, and last those of CLBlast's, or None."""
    library, dtype = original(), vectors[0].host.dtype
    if not library or routine not in IN_ORIGINAL:
        return *medians(contenders, ROUNDS, ROUND_SECONDS), None
    function = getattr(library.library, "CLBlast" + blas_name(routine, PREFIXES[dtype.name]))
    with library.buffers(np.zeros(2), *(x.host for x in vectors)) as (result, *buffers):
        alpha = [scalar(ALPHA, dtype)] if routine == "scal" else []
        first = alpha if routine in UPDATES else [result, ZERO]
        operands = [each for buffer in buffers for each in (buffer, ZERO, ONE)]
        arguments = [c_size_t(len(vectors[0].host)), *first, *operands, byref(library.queue), None]
        theirs = Contender(
            lambda: check(function(*arguments)), lambda: check(library.cl.clFinish(library.queue))
        )
        return medians([*contenders, theirs], ROUNDS, ROUND_SECONDS)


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
    PEER.synchronize()
    contenders = [Contender(call, DEVICE.synchronize), Contender(peer_call, PEER.synchronize)]
    gigabytes = ROUTINES[routine][1] * vectors[0].host.nbytes / 1e9
    ours, peer, theirs = (each and gigabytes / each for each in race(routine, vectors, contenders))
    work = f"{routine} {dtype} 2^{COUNT.bit_length() - 1}"
    row = Row(work, "GB/s", ours, peer, ours / peer, original=theirs, kernel=kernel)
    table.add(row.aim_at_ratio(TARGET))


@pytest.mark.parametrize("routine", IN_ORIGINAL)
def test_short(table, routine):
    """As CLBlast does, a reduction leaves its result on the device."""
    vectors, call, kernel = prepare(routine, "float32", SHORT)
    if routine not in UPDATES:
        call = partial(call, out=clblast.empty((), call().dtype))
    times = race(routine, vectors, [Contender(call, DEVICE.synchronize)])
    ours, theirs = (each and 1e6 * each for each in times)
    row = Row(f"{routine} float32 {SHORT}", "us", ours, original=theirs, kernel=kernel)
    table.add(row.aim_at_time(theirs and round(theirs / 0.95, 1)))
