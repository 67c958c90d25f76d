"""`python -m clblast.demo`: multiplies on the default device, checks, and compares with NumPy."""

import sys
import time
from collections.abc import Callable

import numpy as np

import clblast

__all__: list[str] = []


def _best_seconds(work: Callable[[], object]) -> float:
    """The shortest of as many runs as fit in a second, and three at least."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _main() -> None:
    device = clblast.default_device()
    n = 2048 if device.type == "cpu" else 4096
    print(f"Device:   {device.name} ({device.type}, {device.driver})")
    print(f"Product:  {n} x {n} x {n}, float32", flush=True)

    a, b = np.random.default_rng(0).standard_normal((2, n, n), dtype=np.float32)
    on_device = clblast.asarray(a), clblast.asarray(b), clblast.empty((n, n), np.float32)
    c = clblast.gemm(*on_device).numpy()
    plan = clblast.explain(clblast.gemm, *on_device)
    print(f"Kernel:   {plan.kernel} (parameters: {plan.source})")

    exact = a.astype(np.float64) @ b.astype(np.float64)
    error = np.linalg.norm(c - exact) / np.linalg.norm(exact)
    if not error < np.sqrt(n) * np.finfo(np.float32).eps:
        sys.exit(f"The result is wrong: its relative error against float64 is {error:.1e}")
    print(f"Result:   correct (relative error {error:.1e} against float64)", flush=True)

    ours = _best_seconds(lambda: clblast.gemm(*on_device).device.synchronize())
    theirs = _best_seconds(lambda: np.matmul(a, b, out=c))
    gigaflops = 2 * n**3 / 1e9
    print(f"clblast:  {gigaflops / ours:,.0f} GFLOP/s, {theirs / ours:.2f} x NumPy")
    print(f"NumPy:    {gigaflops / theirs:,.0f} GFLOP/s")


if __name__ == "__main__":
    try:
        _main()
    except (clblast.Error, ValueError, MemoryError) as failure:
        sys.exit(f"clblast: {failure}")
