"""Answers as c_speed.c does, for a few float32 routines called from Python."""

import sys
import time
from functools import partial

import numpy as np

import clblast

AXES = dict(axpy=(1, 1), gemv=(2, 1, 1), gemm=(2, 2, 2), syrk=(2, 2))


def start(routine: str, n: int) -> partial:
    random = np.random.default_rng(0)
    hosts = (random.uniform(-1, 1, (n,) * axes) for axes in AXES[routine])
    operands = [clblast.asarray(host, "float32") for host in hosts]
    scalars = dict(alpha=-1) if routine == "axpy" else dict(alpha=-1, beta=0.5)
    return partial(getattr(clblast, routine), *operands, **scalars)


def seconds_per_call(call: partial, calls: int) -> float:
    begun = time.perf_counter()
    for _ in range(calls):
        call()
    clblast.synchronize()
    return (time.perf_counter() - begun) / calls


if __name__ == "__main__":
    for command, *words in map(str.split, sys.stdin):
        if command == "start":
            call = start(words[0].removeprefix("S"), int(words[1]))
        print(seconds_per_call(call, int(words[0]) if command == "time" else 1), flush=True)
