"""Factorisations and solvers, beside SciPy's on a CPU and torch.linalg's on a GPU."""

import math

import numpy as np
import pytest
from lapack import LIMIT
from operands import ON_CPU, PEER, Operand, error, normal
from report import Row
from timing import time_both

from clblast import linalg

# The ratios that are aimed at, in float32 and in float64.
FACTORISATIONS = {1024: (0.6, 0.6), 4096: (1, 0.9), 16384: (1.5, 1.1)}
if ON_CPU:
    FACTORISATIONS = {512: None, 2048: (0.6, 0.6)}

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])


def random(shape, dtype, name="a"):
    return normal(name, math.prod(shape), dtype).shaped(shape, "N")


def definite(shape, dtype):
    a, size = random(shape, dtype).peer, shape[-1]
    return Operand.of(a + a.mT + PEER.from_host(6 * size**0.5 * np.eye(size, dtype=dtype)))


def wide(x):
    return PEER.widen(PEER.from_host(x.numpy()))


def measure(table, name, ours, operands, found, targets):
    """`found` is the error of our result, whose bound is LAPACK's."""
    a = operands[0].host
    assert found < LIMIT * a.shape[-1] * np.finfo(a.dtype).eps, "the result is wrong"
    calls = (
        lambda: ours(*(x.ours for x in operands)),
        lambda: PEER.solvers[name](*(x.peer for x in operands)),
    )
    mine, peers = (1e3 * each for each in time_both(*calls, rounds=5))
    work = f"{name}, {a.dtype} {'x'.join(map(str, a.shape))}"
    row = Row(work, "ms", mine, peers, peers / mine, error=found)
    table.add(row.aim_at_ratio(targets and targets[a.dtype == "float64"]))


def on_gpu(*targets):
    return None if ON_CPU else targets


@pytest.mark.parametrize("n", FACTORISATIONS)
def test_cholesky(table, n, dtype):
    a = definite((n, n), dtype)
    lower = wide(linalg.cholesky(a.ours))
    found = error(lower @ lower.mT, PEER.widen(a.peer))
    measure(table, "cholesky", linalg.cholesky, [a], found, FACTORISATIONS[n])


@pytest.mark.parametrize("n", FACTORISATIONS)
def test_lu(table, n, dtype):
    a = random((n, n), dtype)
    factors, pivots = linalg.lu_factor(a.ours)
    order = list(range(n))
    for i, other in enumerate(pivots.numpy().tolist()):
        order[i], order[other] = order[other], order[i]
    upper = PEER.xp.triu(both := wide(factors))
    found = error((both - upper) @ upper + upper, PEER.widen(a.peer[order]))
    measure(table, "lu_factor", linalg.lu_factor, [a], found, FACTORISATIONS[n])


@pytest.mark.parametrize("n", FACTORISATIONS)
def test_qr(table, n, dtype):
    def factorise(x):
        return linalg.qr(x, mode="raw")

    a = random((n, n), dtype)
    r, exact = PEER.xp.triu(wide(factorise(a.ours)[0].mT)), PEER.widen(a.peer)
    measure(table, "qr", factorise, [a], error(r.mT @ r, exact.mT @ exact), FACTORISATIONS[n])


def test_least_squares(table, dtype):
    rows = 200_000 if ON_CPU else 1_000_000
    a, b = random((rows, 64), dtype), random((rows, 1), dtype, "b")
    x, exact = wide(linalg.lstsq(a.ours, b.ours)[0]), PEER.widen(a.peer)
    found = error(exact.mT @ (exact @ x), exact.mT @ PEER.widen(b.peer))
    measure(table, "lstsq", linalg.lstsq, [a, b], found, on_gpu(2, 1.5))


def solve_by_cholesky(a, b):
    return linalg.cho_solve((linalg.cholesky(a), True), b)


SOLVERS = dict(cholesky_solve=solve_by_cholesky, solve=linalg.solve)


@pytest.mark.parametrize(("count", "n"), [(100_000, 8), (10_000, 32), (1000, 128)])
@pytest.mark.parametrize("name", SOLVERS)
def test_batched_solve(table, name, count, n, dtype):
    count //= 10 if ON_CPU else 1
    a, b = definite((count, n, n), dtype), random((count, n, 1), dtype, "b")
    found = error(PEER.widen(a.peer) @ wide(SOLVERS[name](a.ours, b.ours)), PEER.widen(b.peer))
    measure(table, name, SOLVERS[name], [a, b], found, on_gpu(1, 1))


def test_eigh(table, dtype):
    half = random((512, 512) if ON_CPU else (4096, 4096), dtype).peer
    a = Operand.of(half + half.mT)
    values, vectors = map(wide, linalg.eigh(a.ours))
    found = error(vectors * values @ vectors.mT, PEER.widen(a.peer))
    measure(table, "eigh", linalg.eigh, [a], found, on_gpu(0.5, 0.3))


def test_svd(table, dtype):
    a = random((512, 512) if ON_CPU else (2048, 2048), dtype)
    u, values, vh = map(wide, linalg.svd(a.ours))
    found = error(u * values @ vh, PEER.widen(a.peer))
    measure(table, "svd", linalg.svd, [a], found, on_gpu(1, 0.7))
