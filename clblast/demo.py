"""`python -m clblast.demo`: multiplies on the default device, checks, and compares with NumPy."""

import sys

import numpy as np

import clblast
from clblast._measuring import best_seconds, checked_error

__all__: list[str] = []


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

    error = checked_error(a, b, c)
    print(f"Result:   correct (relative error {error:.1e} against float64)", flush=True)

    ours = best_seconds(lambda: clblast.gemm(*on_device).device.synchronize(), 1)
    theirs = best_seconds(lambda: np.matmul(a, b, out=c), 1)
    gigaflops = 2 * n**3 / 1e9
    print(f"clblast:  {gigaflops / ours:,.0f} GFLOP/s, {theirs / ours:.2f} x NumPy")
    print(f"NumPy:    {gigaflops / theirs:,.0f} GFLOP/s")


if __name__ == "__main__":
    try:
        _main()
    except (clblast.Error, ValueError, MemoryError, ArithmeticError) as failure:
        sys.exit(f"clblast: {failure}")
