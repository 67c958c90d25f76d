"""The tuner: how soon it finds the best, what it keeps to, and how a device fares without it."""

import _thread
import json
import math
import os
import shlex
import signal
import statistics
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import spaces
from operands import DEVICE, ON_CPU, tolerance
from report import Row
from timing import ROUND_SECONDS, ROUNDS, Contender, medians

import clblast
from clblast._parameters import families

GOAL = 0.95
SEEDS = 50
GEMM_SIDE, GEMV_SIDE = (1024, 4096) if ON_CPU else (4096, 16384)


@pytest.fixture(autouse=True)
def fresh_searches(tmp_path, monkeypatch):
    """No search resumes an earlier one."""
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path))


def random_operands(routine, sizes):
    m, n, k = sizes
    shapes = {"gemm": [(m, k), (k, n)], "gemv": [(m, n), (n,)], "axpy": [(n,), (n,)]}[routine]
    rng = np.random.default_rng(0)
    return [rng.random(shape, np.float32) - 0.5 for shape in shapes]


def contender(routine, a, b, device):
    """A checked call on a device."""
    on_device = [clblast.asarray(x, device=device) for x in (a, b)]
    output = getattr(clblast, routine)(*on_device)
    wide = a[:16].astype(float)
    reference = wide + b[:16] if routine == "axpy" else wide @ b
    error = np.linalg.norm(output[:16].numpy() - reference) / np.linalg.norm(reference)
    assert error <= tolerance("float32", 2 if routine == "axpy" else len(b)), "the result is wrong"
    arguments = on_device if routine == "axpy" else [*on_device, output]
    return Contender(partial(getattr(clblast, routine), *arguments), device.synchronize)


def compare(work, result, contenders):
    """A row for two contenders on the problem of a tuning result."""
    ours, peers = medians(contenders, ROUNDS, ROUND_SECONDS)
    amount = result.rate * result.call_time
    return Row(work, result.unit, amount / ours, amount / peers, peers / ours)


@pytest.mark.skipif(ON_CPU, reason="takes six minutes, and its target is for a GPU")
@pytest.mark.filterwarnings("ignore:the override pins")
def test_a_minute_against_five(table, tmp_path, monkeypatch):
    """Both start with no compiled programs, on a device that no measured row speaks of."""
    sizes = (2048,) * 3
    a, b = random_operands("gemm", sizes)
    results, contenders = [], []
    for seed, seconds in enumerate((60, 300)):
        monkeypatch.setenv("CUDA_CACHE_PATH", str(tmp_path / f"driver-{seconds}"))
        stranger = DEVICE._twin(name="unknown", architecture="unknown", vendor="unknown")
        results.append(clblast.tune("Xgemm", *sizes, seconds=seconds, seed=seed, device=stranger))
        print(results[-1], flush=True)
        if path := os.environ.get("TRIALS_FILE"):
            Path(path).write_text(json.dumps([result.trials for result in results]))
        clblast.override_parameters(results[-1])
        contenders.append(contender("gemm", a, b, stranger))
    for result, each in zip(results, contenders, strict=True):
        assert clblast.explain("gemm", *each.call.args).parameters == result
    row = compare("Xgemm 2048^3 tuned for 60 s; peer: for 300 s", results[0], contenders)
    table.add(row.aim_at_ratio(GOAL))
    clblast.clear_overrides()


def median_random_trials(count, good):
    """Exactly: the fewest draws that find one of the good sets at least half of the time."""
    return next(
        n for n in range(1, count + 1) if 2 * math.comb(count - n, good) <= math.comb(count, good)
    )


@pytest.mark.parametrize("path", spaces.RECORDINGS, ids=lambda path: path.stem)
def test_replay(table, path):
    """The search gets no starting point here, which makes it harder than in real use."""
    problem, seconds = spaces.load(path)
    count, goal = np.count_nonzero(~np.isnan(seconds)), np.nanmin(seconds) / GOAL
    assert count >= 2000
    replays = [clblast._core._testing.replay(seconds, seed, goal) for seed in range(SEEDS)]
    assert all(replay[-1] <= goal for replay in replays)
    ours = statistics.median(map(len, replays))
    random = median_random_trials(count, np.count_nonzero(seconds <= goal))
    work = f"trials to 95% of {count} sets, {problem}; peer: random search"
    table.add(Row(work, "trials", ours, random, random / ours).aim_at_ratio(3))


@pytest.mark.filterwarnings("ignore:the override pins")
@pytest.mark.parametrize(
    ("routine", "sizes", "target"),
    [
        ("gemm", (GEMM_SIDE,) * 3, 0.5),
        ("gemv", (GEMV_SIDE, GEMV_SIDE, 1), 0.8),
        ("axpy", (1, min(GEMV_SIDE**2, 1 << 26), 1), 0.8),
    ],
    ids=["gemm", "gemv", "axpy"],
)
def test_without_own_rows(table, routine, sizes, target):
    stranger = DEVICE._twin(name="unknown", architecture="unknown")
    a, b = random_operands(routine, sizes)
    result = clblast.tune(routine, *sizes, seconds=10 if ON_CPU else 4)
    size = "x".join(str(size) for size in sizes if size > 1)
    with clblast.override_parameters(result):
        contenders = [contender(routine, a, b, device) for device in (stranger, DEVICE)]
        row = compare(f"{routine} {size} without own rows; peer: tuned", result, contenders)
    plan = clblast.explain(routine, *contenders[0].call.args)
    assert plan.source in ("vendor", "type", "default")
    row.kernel = f"{plan.kernel} ({plan.source})"
    table.add(row.aim_at_ratio(target))


@pytest.mark.parametrize(("kernel", "seconds"), [("Xgemm", 5), ("all", 10)])
def test_budget(table, kernel, seconds):
    seconds *= 3 if ON_CPU else 1
    start = time.perf_counter()
    result = clblast.tune(kernel, seconds=seconds)
    elapsed = time.perf_counter() - start
    row = Row(f"tune {kernel} for {seconds} s, {len(result.trials)} trials", "s", elapsed)
    row.target, row.met = "within 10%", abs(elapsed - seconds) <= 0.1 * seconds
    table.add(row)


def test_ctrl_c(table):
    """The slowest of three returns: while the workers start, and early and late in a search."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    delays = []
    for moment in (0.2, 2, 4):
        timer = threading.Timer(moment, _thread.interrupt_main)
        start = time.perf_counter()
        timer.start()
        assert clblast.tune("Xgemm").interrupted
        delays.append(time.perf_counter() - start - moment)
    table.add(Row("return from tune after Ctrl-C", "s", max(delays)).aim_at_time(2))


MEMORY_PROBE = """
import resource, sys, clblast
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
clblast.default_device()
before = peak()
assert clblast.tune("Xgemm", 128, 128, 128, fraction=1, seconds=5).space_size > 120_800
print((peak() - before) / (2**20 if sys.platform == "darwin" else 2**10))
"""


def test_memory(table):
    """Of the process that counts and searches. A worker has the operands and the driver."""
    (xgemm,) = (family for family in families() if family.name == "Xgemm")
    combinations = math.prod(len(parameter.searched) for parameter in xgemm.parameters)
    assert combinations >= 1e9
    # Through a shell, because a direct child would inherit this process's peak.
    probe = shlex.join([sys.executable, "-c", MEMORY_PROBE])
    mebibytes = float(subprocess.check_output(f"{probe}; exit", shell=True))
    work = f"memory to search {combinations:.2g} configurations"
    table.add(Row(work, "MiB", mebibytes).aim_at_time(200))
