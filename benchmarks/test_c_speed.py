"""One C program, c_speed.c, on our library and on the original CLBlast, in two processes.

The original builds its kernels slowly, so select rows with -k: "small", "float32" or "Sgemm".
"""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from c_library import FUNCTIONS, LIB, ORIGINAL, compile_program, routine_and_dtype
from operands import DEVICE, ON_CPU, tolerance
from python_speed import AXES
from report import Row
from timing import Contender

TARGET = 0.95
# On a CPU, a launch's cost swings threefold with the scheduler's mood. Many short rounds see both
# programs through the same swings. Slow calls, and a clear lead, get the least number.
ROUND_SECONDS = 0.002
TIMING_SECONDS = 0.25 if ON_CPU else 0.03
LEAST_ROUNDS, CLEAR_LEAD = 3, 3
# Where a buffer's pages fall moves a result by a tenth, so close times are taken on several sets.
CLOSE, CLOSE_SETS = 1.25, 5 if ON_CPU else 3
LACKING = "rotg rotmg rot rotm tbsv tpsv"  # in the original


def routines(names, small, large, elements):
    return dict.fromkeys(names.split(), ({"small": small, "large": large}, elements))


# The two sizes of each routine, and the most elements that an operand of size n has.
LEVEL1 = "swap scal copy axpy dot dotu dotc nrm2 asum sum iamax iamin imax imin had"
LEVEL2 = "gemv gbmv symv sbmv spmv hemv hbmv hpmv trmv tbmv tpmv trsv omatcopy"
UPDATES = "ger geru gerc syr spr her hpr syr2 spr2 her2 hpr2"
LEVEL3 = "gemm gemmWithTempBuffer symm hemm syrk herk syr2k her2k trmm trsm"
ROUTINES = {
    **routines(LEVEL1, 1024, 2**24, lambda n: n),
    **routines(f"{LEVEL2} {UPDATES}", 64, 4096, lambda n: n * max(n, 65)),
    **routines(LEVEL3, 64, 1024 if ON_CPU else 2048, lambda n: n * n),
    **routines("im2col col2im convgemm", 16, 256, lambda n: 256 * n * n),
    **routines("axpyBatched", 64, 2**16 if ON_CPU else 2**18, lambda n: 64 * n),
    **routines("gemmBatched gemmStridedBatched", 16, 128 if ON_CPU else 512, lambda n: 64 * n * n),
}


class Program(Contender):
    def __init__(self, *command, **environment):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.process = subprocess.Popen(command, env=os.environ | environment, **pipes)

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the program ended with status {self.process.wait()}"
        return np.array(answer.split(), float)

    def start(self, function, n):
        """Returns a sample of the result."""
        _, elements = ROUTINES[routine_and_dtype(function)[0]]
        return self.ask("start", function, n, max(64, elements(n)))

    def seconds_per_call(self, calls):
        return self.ask("time", calls).item()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source, built = Path(__file__).with_name("c_speed.c"), tmp_path_factory.mktemp("c") / "speed"
    return compile_program(source, built, "-O1", link=[f"-L{LIB}", "-lclblast", "-lOpenCL"])


@pytest.fixture(scope="module")
def ours(program):
    with (running := Program(program, DEVICE.name, LD_PRELOAD=LIB / "libclblast.so.1")).process:
        yield running


@pytest.fixture(scope="module")
def original(program):
    if not ORIGINAL:
        pytest.skip("the original CLBlast is absent")
    with (running := Program(program, DEVICE.name, LD_PRELOAD=ORIGINAL)).process:
        yield running


@pytest.fixture(scope="module")
def python():
    with (running := Program(sys.executable, Path(__file__).with_name("python_speed.py"))).process:
        yield running


def plan_turn(contender):
    """The calls in a round, and the seconds that they take."""
    once = contender.seconds_per_call(1)
    if once > 4 * ROUND_SECONDS:
        return 1, once
    return max(contender.calls_in(ROUND_SECONDS) for _ in range(3)), ROUND_SECONDS


def take_turns(contenders):
    calls, durations = zip(*map(plan_turn, contenders), strict=True)
    if max(calls) < 2 * min(calls):  # so that both share the final wait among as many
        calls = [max(calls)] * len(calls)
    times = []
    for _ in range(max(LEAST_ROUNDS, round(TIMING_SECONDS / sum(durations)))):
        times.append([each.seconds_per_call(n) for each, n in zip(contenders, calls, strict=True)])
        if len(times) == LEAST_ROUNDS and all(theirs > CLEAR_LEAD * mine for mine, theirs in times):
            break
    return np.median(times, axis=0).tolist()


def time_both(contenders, function, n):
    """The microseconds of each one's call, on the set whose ratio is the median."""
    races = [take_turns(contenders)]
    while races[0][1] < CLOSE * races[0][0] and len(races) < CLOSE_SETS:
        for each in contenders:
            each.start(function, n)
        races.append(take_turns(contenders))
    races.sort(key=lambda seconds: seconds[1] / seconds[0])
    return [1e6 * seconds for seconds in races[len(races) // 2]]


def against_clblast(ours, original, function, n):
    routine, dtype = routine_and_dtype(function)
    mine, theirs = ours.start(function, n), original.start(function, n)
    # A sum of n random terms may cancel, but its error does not.
    size = max(np.linalg.norm(theirs), math.sqrt(n) * ("sum" in routine or "dot" in routine))
    # Both results have errors, and in a sum of squares those do not cancel.
    bound = 8 * tolerance(dtype.name, min(max(n, 144), 4096)) * size
    assert np.linalg.norm(mine - theirs) <= bound, "the results differ"
    mine, theirs = time_both([ours, original], function, n)
    work = f"C: {function} {n} against CLBlast"
    return Row(work, "us", mine, ratio=theirs / mine, original=theirs)


@pytest.mark.parametrize(
    ("function", "n"),
    [
        pytest.param(function, n, id=f"{dtype}-{function}-{size}")
        for dtype in ["float32", "complex64", "float64", "complex128"]
        for function in FUNCTIONS
        for routine, own in [routine_and_dtype(function)]
        if own == dtype and routine not in LACKING.split()
        for size, n in ROUTINES[routine][0].items()
    ],
)
def test_c_against_clblast(table, ours, original, function, n):
    table.add(against_clblast(ours, original, function, n).aim_at_ratio(TARGET))


def test_c_headline_gemm(table, ours, original):
    table.add(against_clblast(ours, original, "Sgemm", 1024 if ON_CPU else 4096).aim_at_ratio(3))


@pytest.mark.parametrize("function", [f"S{routine}" for routine in AXES])
@pytest.mark.parametrize(("n", "target"), [(16, 1), (1024, TARGET)])
def test_c_against_python(table, ours, python, function, n, target):
    """A small call shows the interface's cost. A large one differs by noise alone."""
    for each in (ours, python):
        each.start(function, n)
    mine, theirs = time_both([ours, python], function, n)
    row = Row(f"C: {function} {n} against Python", "us", mine, theirs, theirs / mine)
    table.add(row.aim_at_ratio(target))
