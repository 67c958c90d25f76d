"""What a search found."""

from __future__ import annotations

import math
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clblast import _core
from clblast._parameters import KernelParameters, Question, format_parameters

if TYPE_CHECKING:
    from clblast._core import _Outcome

_NOTICEABLE = 1.05  # a ratio of times that noise does not explain


def count_trials(count: int) -> str:
    return "1 trial" if count == 1 else f"{count:,} trials"


class Problem(NamedTuple):
    """What a question comes to, once its defaults are filled in."""

    name: str
    operation: str
    sizes: str  # the letters of those that the operation has
    shape: dict[str, int]
    math: str
    work: float
    unit: str

    def describe(self) -> str:
        names = [*self.sizes, *(["batch"] if self.shape["batch"] > 1 else [])]
        words = [f"{name}={self.shape[name]}" for name in names]
        words += [name for name in ("trans_a", "trans_b") if self.shape[name]]
        return " ".join([*words, f"math={self.math}"] if self.operation == "gemm" else words)

    def format_rate(self, seconds: float) -> str:
        rate = self.work / seconds
        return f"{rate:,.0f} {self.unit}" if rate >= 1000 else f"{rate:.3g} {self.unit}"


class Timed(NamedTuple):
    kernel: str
    parameters: dict[str, int]
    seconds: float  # infinite after a failure
    error: str | None


class TuningResult(KernelParameters):
    """The best parameters that a search found, as a mapping from names to values.

    Attributes:
        kernel, dtype, device: what they are for.
        call_time: the seconds that one call takes with them.
        rate, unit: the same as a speed, in "GFLOP/s" or "GB/s".
        speedup: how many times as fast they are as those that were in force.
        elapsed: the seconds that the search took.
        interrupted: whether Ctrl-C ended it.
        trials: a dict for each set that was tried, with "kernel", the parameters, "call_time",
            "rate" and "error". A set that failed has an error, and NaN for its time and rate.
    """

    def __init__(self, question: Question, problem: Problem, outcome: _Outcome) -> None:
        best, before, usual, trials, size, self.elapsed, self._row, self.interrupted = outcome
        self.kernel, parameters, self.call_time, _ = best
        super().__init__(parameters)
        self._question, self._problem = question, problem
        self._before, self._usual = Timed(*before), Timed(*usual)
        self.device = _core._find_device(question.device)
        self.rate, self.unit = problem.work / self.call_time, problem.unit
        self.speedup = self._before.seconds / self.call_time
        self.trials = [self._record(Timed(*trial)) for trial in trials]
        if size >= 0:
            self.space_size = size

    def _record(self, trial: Timed) -> dict[str, Any]:
        seconds = trial.seconds if trial.error is None else math.nan
        outcome = {"call_time": seconds, "rate": self._problem.work / seconds, "error": trial.error}
        return {"kernel": trial.kernel, **trial.parameters, **outcome}

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._question.dtype)

    @cached_property
    def space_size(self) -> int:
        """The number of valid parameter sets. Unless the search needed it, it is counted now."""
        return _core._space_size(self._question)

    def save(self) -> Path:
        """Keep the result for later programs on this machine, and return the file that holds it."""
        try:
            return Path(_core._save_row(self.device, self._row))
        except OSError as error:
            error.add_note(f"The row that was not saved: {self._row.strip()}")
            raise

    def _speed(self, seconds: float) -> str:
        if math.isinf(seconds):
            return "failed"
        return f"{self._problem.format_rate(seconds)} ({seconds * 1e6:,.1f} us)"

    def _comparison(self) -> str:
        routine, usual = self._problem.operation, self._usual
        lines = [
            f"  before:  {self._speed(self._before.seconds)}, {self._before.kernel}",
            f"  tuned:   {self._speed(self.call_time)}, {self.kernel}, {self.speedup:.2f}x",
            f"  default: {self._speed(usual.seconds)}, {usual.kernel}, in a plain {routine} call",
        ]
        is_beaten = usual.kernel != self.kernel and usual.seconds * _NOTICEABLE < self.call_time
        if is_beaten and routine != "copy":
            lines.append(
                f'  {usual.kernel} is faster here: tune "{routine}" to compare all kernels'
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        failures = sum(trial["error"] is not None for trial in self.trials)
        effort = f"{count_trials(len(self.trials))} in {self.elapsed:.1f} s"
        effort += f", {failures:,} failed" if failures else ""
        effort += ", interrupted" if self.interrupted else ""
        return (
            f"{self._problem.name} {self._question.dtype} {self._problem.describe()} "
            f"on {self.device.name}: {effort}\n"
            f"{self._comparison()}\n"
            f"  parameters: {format_parameters(self)}"
        )
