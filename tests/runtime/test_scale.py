"""Vectors of more than 2^32 elements, and a million calls.

The full sizes need a GPU with 40 GiB, and to run alone: `pytest -m large`.
"""

import contextlib
import gc
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from reference import assert_product, random

import clblast

MIB = 1 << 20
MARGIN = 300


class Marks:
    """Places on both sides of where 32 bits overflow or a call is cut, and values for them."""

    def __init__(self, bits):
        self.length = 2**bits + 4099
        edges = [quarters * 2 ** (bits - 2) for quarters in range(1, 5)]
        self.places = [0, *(edge + side for edge in edges for side in (-1, 0)), self.length - 1]
        self.values = np.array([1, -2, 3, 2, -1, 4, -3, -6, 5, 7.0])

    def vector(self, background=0, values=None):
        x = clblast.zeros(self.length, "float16")
        x += background
        for place, value in zip(
            self.places, self.values if values is None else values, strict=True
        ):
            x[place] = value
        return x

    def check(self, x, background, values):
        """The host sees the elements around each mark, and the device checks the rest."""
        for place, value in zip(self.places, values, strict=True):
            first, end = max(0, place - MARGIN), min(self.length, place + MARGIN)
            others = [each - first for each in self.places if first <= each < end]
            window = x[first:end].numpy()
            assert window[place - first] == value
            assert (np.delete(window, others) == background).all()
        assert clblast.asum(x - background) == abs(values - background).sum()


@pytest.fixture(params=[16, pytest.param(32, marks=pytest.mark.large)], ids="2^{}".format)
def marks(request, device):
    marks = Marks(request.param)
    facts = device._facts()
    if 2 * marks.length > min(facts["max_buffer_bytes"], facts["global_bytes"] / 4.5):
        pytest.skip("the device's memory is too small")
    yield marks
    clblast.set_memory_limit(1)  # frees the idle buffers
    clblast.set_memory_limit(None)


def test_reductions_of_a_long_vector(marks):
    x, values, places = marks.vector(), marks.values, marks.places
    assert clblast.sum(x) == values.sum()
    assert clblast.asum(x) == abs(values).sum()
    assert clblast.dot(x, x) == values @ values
    assert clblast.dot(x[::-1], x[::-1]) == values @ values
    assert clblast.nrm2(x) == pytest.approx(np.sqrt(values @ values), rel=1e-3)
    assert clblast.iamax(x) == clblast.imax(x) == places[-1]
    assert clblast.imax(x[:-1]) == places[-2]
    assert clblast.imin(x) == places[-3]
    assert clblast.iamin(marks.vector(9, 8 - values)) == places[-1]


def test_maps_of_long_vectors(marks):
    u, v = marks.values, marks.values[::-1]
    x, y = marks.vector(1, u), marks.vector(2, v)
    marks.check(clblast.axpy(x, y, alpha=2), 4, v + 2 * u)
    marks.check(clblast.scal(y, alpha=0.5), 2, v / 2 + u)
    clblast.swap(x, y)
    marks.check(y, 1, u)
    marks.check(clblast.had(y, y, x), 1, u * u)
    clblast.copy(y[::-1], x[::-1])
    marks.check(x, 1, u)
    x[::-1] = y
    marks.check(x[::-1], 1, u)


def test_products_with_a_long_side(marks):
    u = marks.values
    x, two = marks.vector(), clblast.asarray([2], "float16")
    assert clblast.gemv(x[None], x).item() == u @ u
    y = clblast.gemv(x[:, None], two)
    marks.check(y, 0, 2 * u)
    clblast.ger(x, two, y[:, None])
    marks.check(y, 0, 4 * u)


def test_a_long_vector_travels_both_ways(marks):
    host = marks.vector().numpy()
    assert np.count_nonzero(host.view("uint16")) == len(marks.places)
    assert (host[marks.places] == marks.values).all()
    marks.check(clblast.asarray(host), 0, marks.values)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def gpu_bytes_in_use():
    """As NVIDIA's driver counts them, for every process. 0 elsewhere."""
    if clblast.default_device().vendor != "NVIDIA" or not shutil.which("nvidia-smi"):
        return 0
    command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return MIB * sum(map(int, subprocess.check_output(command).split()))


@pytest.mark.parametrize("count", [10**4, pytest.param(10**6, marks=pytest.mark.large)])
def test_memory_stays_flat_over_mixed_calls(count):
    data = random((64, 64)) + 9 * np.eye(64, dtype="float32")
    a, ones = clblast.asarray(data), np.ones(64, "float32")
    calls_per_turn, turns_per_cycle = 10, 50

    def work(turn):
        n = 15 + turn % turns_per_cycle
        block = a[:n, :n]
        product = clblast.gemm(block, block.T)
        x = clblast.gemv(block, block[0])
        clblast.axpy(x, x[::-1], alpha=0.5)
        clblast.trsv(block, x)
        clblast.scal(x, alpha=0.5)
        clblast.ger(x, x, clblast.syrk(block))
        clblast.dot(x + x, x, out=x[0, ...])
        clblast.nrm2(x if turn % 2 else ones[:n]) if turn % 10 < 2 else clblast.copy(x)
        with contextlib.suppress(ValueError):
            clblast.gemm(a, x[:3, None])
        return product

    def usage_after(calls):
        for turn in range(calls // calls_per_turn):
            product = work(turn)
        assert_product(product.numpy(), data, data.T)
        del product
        clblast.synchronize()
        gc.collect()
        return resident_bytes(), gpu_bytes_in_use(), clblast.memory_usage()

    host, gpu, pool = usage_after(max(count // 20, 2000))
    host_later, gpu_later, pool_later = usage_after(count)
    print(f"{count} calls: host {host_later - host:+} bytes, GPU {gpu_later - gpu:+} bytes")
    assert pool_later == pool
    assert host_later - host < 4 * MIB
    assert count < 10**6 or gpu_later - gpu < 4 * MIB  # other tests may share the GPU
