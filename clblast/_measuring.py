"""Timing and checking a product, for the demo and the bench command."""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TF32_EPSILON = 2.0**-10


def best_seconds(work: Callable[[], object], budget: float) -> float:
    """The shortest of as many runs as fit in the budget, and three at least."""
    times: list[float] = []
    deadline = time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def checked_error(
    a: NDArray[Any], b: NDArray[Any], c: NDArray[Any], math: str | None = None
) -> float:
    """The relative error of c = a @ b against double precision. A wrong result raises."""
    is_fast = (math or os.environ.get("CLBLAST_MATH", "")).lower() == "fast"
    wide = np.promote_types(c.dtype, np.float64)
    exact = a.astype(wide) @ b.astype(wide)
    error = float(np.linalg.norm(c - exact) / np.linalg.norm(exact))
    if not error <= (np.sqrt(len(b)) + 2) * np.finfo(c.dtype).eps + _TF32_EPSILON * is_fast:
        raise ArithmeticError(f"the result is wrong: its relative error is {error:.1e}")
    return error
