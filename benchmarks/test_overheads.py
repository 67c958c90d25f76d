"""What a call costs besides its arithmetic, and what the first call costs."""

import os
import subprocess
import sys

from operands import ON_CPU
from products import Gemm, summarise
from report import Row

FIRST_GEMM = """
import time
import numpy as np

a, b = np.random.default_rng(0).random((2, 1024, 1024), np.float32)
start = time.perf_counter()
import clblast

c = clblast.gemm(a, b)
print(time.perf_counter() - start)
np.testing.assert_allclose(c, a.astype(float) @ b, rtol=1e-4)
"""


def test_small_call(table):
    case = Gemm("float32", 64, 64, 64, math="ieee", with_original=True)
    measurements = case.measure()
    slowest = max(measurements, key=lambda layout: measurements[layout].seconds)
    row = summarise(f"{case}, queued", "us", lambda seconds: 1e6 * seconds, measurements, slowest)
    if seconds := case.original_seconds(slowest):
        row.original = 1e6 * seconds
    table.add(row.aim_at_time(None if ON_CPU else 12))


def test_first_gemm(table, tmp_path):
    """From the import to the result, in a new process. The drivers' caches start empty too."""
    caches = ("CLBLAST_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
    environment = os.environ | {name: str(tmp_path / name) for name in caches}
    for state, target in [("no cache", 5), ("cached", 0.5)]:
        output = subprocess.check_output([sys.executable, "-c", FIRST_GEMM], env=environment)
        row = Row(f"first gemm, float32 1024^3, {state}", "s", ours=float(output))
        table.add(row.aim_at_time(target if ON_CPU else None))
