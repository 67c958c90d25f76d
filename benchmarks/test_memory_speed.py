"""Work that memory bounds: gemv, axpy, and transfers to and from the device."""

from functools import partial

import numpy as np
import pytest
from operands import ON_CPU, PEER, error, normal, tolerance
from original import original
from products import Measurement, measure_product, summarise
from report import Row
from timing import time_both

import clblast

SIDE, TARGET = (4096, 0.8) if ON_CPU else (16384, 0.95)
COUNT = SIDE**2
THIN_SHAPES = [(16, COUNT // 16), (COUNT // 16, 16)] if ON_CPU else []
ALPHA = 0.75
TRANSFER_BYTES = 256 << 20


@pytest.fixture(scope="module", params=["float32", "float64"])
def dtype(request):
    """As a fixture it groups the tests by dtype, so that they share their large operand."""
    return request.param


def bandwidth(elements, dtype):
    return lambda seconds: elements * np.dtype(dtype).itemsize / seconds / 1e9


@pytest.mark.parametrize(("m", "n"), [(SIDE, SIDE), *THIN_SHAPES])
def test_gemv(table, dtype, m, n):
    matrices = {trans: normal("a", COUNT, dtype).shaped((m, n), trans) for trans in "NT"}
    x = normal("x", n, dtype)
    measurements = {trans: measure_product("gemv", a, x) for trans, a in matrices.items()}
    rate = bandwidth(m * n + m + n, dtype)
    row = summarise(f"gemv {dtype} {m}x{n}", "GB/s", rate, measurements)
    if m == n and (library := original()):
        row.original = rate(library.gemv(matrices[row.layout].host, x.host))
    table.add(row.aim_at_ratio(TARGET if m == n else None))


def test_axpy(table, dtype):
    x = normal("a", COUNT, dtype)
    ours, peers = x.ours[::-1].copy(), PEER.reversed(x.peer)
    reference = PEER.widen(peers) + ALPHA * PEER.widen(x.peer)
    calls = [partial(clblast.axpy, x.ours, ours, alpha=ALPHA), PEER.axpy(x.peer, peers, ALPHA)]
    for call in calls:
        call()
    errors = [error(y, reference) for y in (PEER.from_host(ours.numpy()), peers)]
    assert errors[0] <= tolerance(dtype, 2), "the result is wrong"

    kernel = clblast.explain("axpy", x.ours, ours, alpha=ALPHA).kernel
    rate = bandwidth(3 * COUNT, dtype)
    work = f"axpy {dtype} 2^{COUNT.bit_length() - 1}"
    row = summarise(work, "GB/s", rate, {"": Measurement(*time_both(*calls), *errors, kernel)})
    if library := original():
        row.original = rate(library.axpy(x.host, x.host, ALPHA))
    table.add(row.aim_at_ratio(TARGET))


@pytest.mark.parametrize("direction", ["upload", "download"])
def test_transfer(table, direction):
    x = normal("x", TRANSFER_BYTES // 4, "float32")
    assert np.array_equal(x.ours.numpy(), x.host)
    if ON_CPU:
        peers = x.host.copy
    elif direction == "upload":
        peers = partial(PEER.from_host, x.host)
    else:
        peers = partial(PEER.to_host, x.peer)
    ours = partial(clblast.asarray, x.host) if direction == "upload" else x.ours.numpy
    our_rate, peer_rate = (TRANSFER_BYTES / seconds / 1e9 for seconds in time_both(ours, peers))
    work = f"{direction} {TRANSFER_BYTES >> 20} MiB"
    row = Row(work, "GB/s", our_rate, peer_rate, our_rate / peer_rate)
    table.add(row.aim_at_ratio(None if ON_CPU else 1))
