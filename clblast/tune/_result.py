"""What a search found."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clblast import _core
from clblast._parameters import KernelParameters, Question, format_parameters
from clblast._saved_rows import save_row
from clblast._tables import Table, format_count, html_table, text_table
from clblast._unpickling import AbsentDevice
from clblast.tune._plot import plot_result, plot_results
from clblast.tune._stand_ins import routines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOTICEABLE = 1.05  # a ratio of times that noise does not explain
_HEADER = ["Problem", "Trials", "Before", "Tuned", "Speedup", "Kernel", "Parameters"]
# The release's pickles state no format, which counts as 0. They name this module's classes, with
# their fields in order, and clblast._parameters.Question, so those must stay where they are.
_PICKLE_FORMAT = 1


class Problem(NamedTuple):
    """What a question comes to, once its defaults are filled in."""

    name: str
    operation: str
    sizes: str  # the letters of those that the operation has
    shape: dict[str, Any]
    math: str
    work: float
    unit: str

    def describe(self) -> str:
        names = [*self.sizes, *(["batch"] if self.shape["batch"] > 1 else [])]
        words = [f"{name}={self.shape[name]}" for name in names]
        if window := self.shape.get("kernel_size"):
            words.append("kernel_size={}x{}".format(*window))
        words += [name for name in ("trans_a", "trans_b") if self.shape[name]]
        return " ".join([*words, f"math={self.math}"] if self.unit == "GFLOP/s" else words)

    @property
    def label(self) -> str:
        return f"{self.name} {self.describe()}"

    def format_rate(self, seconds: float) -> str:
        if not math.isfinite(seconds):
            return "failed" if math.isinf(seconds) else "not timed"
        rate = self.work / seconds
        return f"{rate:,.0f} {self.unit}" if rate >= 1000 else f"{rate:.3g} {self.unit}"

    def format_speed(self, seconds: float) -> str:
        time = f" ({seconds * 1e6:,.1f} us)" if math.isfinite(seconds) else ""
        return self.format_rate(seconds) + time


class Timed(NamedTuple):
    kernel: str
    parameters: dict[str, int]
    seconds: float  # infinite after a failure, and NaN if the search ended first
    error: str | None
    elapsed: float = 0


class Outcome(NamedTuple):
    best: Timed
    before: Timed  # what was in force
    usual: Timed  # what a plain call of the routine uses
    row: str | None  # for the database, unless nothing was timed

    @property
    def speedup(self) -> float:
        return self.before.seconds / self.best.seconds


def _describe_effort(trials: list[dict[str, Any]], elapsed: float, interrupted: bool) -> str:
    failures = sum(trial["error"] is not None for trial in trials)
    effort = f"{format_count(len(trials), 'trial')} in {elapsed:.1f} s"
    effort += f", {failures:,} failed" if failures else ""
    return effort + (", interrupted" if interrupted else "")


def _take_format(state: dict[str, Any]) -> int:
    version: int = state.pop("format", 0)
    if version > _PICKLE_FORMAT:
        raise ValueError(
            f"this pickle has format version {version}, but this clblast reads {_PICKLE_FORMAT}; "
            "upgrade it"
        )
    return version


def _save(results: list[TuningResult]) -> Path:
    rows = [row.strip() for result in results if (row := result._outcome.row)]
    if not rows:
        raise ValueError("there is nothing to save: the search ended before its first timing")
    if isinstance(device := results[0].device, AbsentDevice):
        raise ValueError(f"only a machine that has '{device.name}' can save a result for it")
    try:
        return [save_row(device, row) for row in rows][-1]
    except OSError as error:
        error.add_note("\n".join(["What was to be saved:", *rows]))
        raise


class TuningResult(KernelParameters):
    """The best parameters that a search found, as a mapping from names to values.

    Attributes:
        kernel, dtype, device: what they are for.
        call_time: the seconds that one call takes with them.
        rate, unit: the same as a speed, in "GFLOP/s" or "GB/s".
        speedup: how many times as fast they are as those that were in force.
        elapsed: the seconds that the search took.
        interrupted: whether Ctrl-C ended it.
        resumed: how many of the trials were taken over from a search that did not finish.
        trials: a dict for each set that was tried, with "kernel", the parameters, "call_time",
            "rate", "error" and "elapsed". A set that failed has an error, and NaN for its time and
            rate. `pandas.DataFrame(result.trials)` makes a table of them.
    """

    __module__ = "clblast.tune"

    elapsed = 0.0
    interrupted = False
    resumed = 0

    def __init__(
        self, question: Question, problem: Problem, outcome: Outcome, trials: list[Timed]
    ) -> None:
        super().__init__(outcome.best.parameters)
        self._question, self._problem, self._outcome = question, problem, outcome
        self.kernel, self.call_time = outcome.best.kernel, outcome.best.seconds
        self.device = _core._find_device(question.device)
        self.rate, self.unit = problem.work / self.call_time, problem.unit
        self.speedup = outcome.speedup
        self.trials = [self._record(trial) for trial in trials]

    def __getstate__(self) -> dict[str, Any]:
        """Plain data, so that a pickle does not depend on this module."""
        with suppress(ValueError, _core.Error):
            _ = self.space_size  # which only a machine with the device can count
        state = vars(self).copy()
        question, problem, (*compared, row) = map(state.pop, ["_question", "_problem", "_outcome"])
        return state | {
            "format": _PICKLE_FORMAT,
            "question": dict(kernel=question.kernel, dtype=question.dtype),
            "problem": problem._asdict(),
            "finalists": [timed._asdict() for timed in compared],
            "row": row,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if _take_format(state) == _PICKLE_FORMAT:
            self._problem = problem = Problem(**state.pop("problem"))
            asked = state.pop("question") | problem.shape | {"math": problem.math}
            self._question = Question(device=state["device"], **asked)
            best, before, usual = (Timed(**timed) for timed in state.pop("finalists"))
            self._outcome = Outcome(best, before, usual, state.pop("row"))
        vars(self).update(state)

    def _record(self, trial: Timed) -> dict[str, Any]:
        seconds = trial.seconds if trial.error is None else math.nan
        return {
            "kernel": trial.kernel,
            **trial.parameters,
            "call_time": seconds,
            "rate": self._problem.work / seconds,
            "error": trial.error,
            "elapsed": trial.elapsed,
        }

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._question.dtype)

    @cached_property
    def space_size(self) -> int:
        """The number of valid parameter sets. Unless the search needed it, it is counted now."""
        return _core._space_size(self._question)

    @property
    def _is_timed(self) -> bool:
        return self._outcome.row is not None

    def save(self) -> Path:
        """Keep the result for later programs on this machine, and return the file that holds it."""
        return _save([self])

    def plot(self) -> Figure:
        """Draw the best speed over time and each parameter's effect, with Matplotlib."""
        return plot_result(self)

    def _title(self) -> str:
        problem = self._problem
        return f"{problem.name} {self._question.dtype} {problem.describe()} on {self.device.name}"

    def _heading(self) -> str:
        effort = _describe_effort(self.trials, self.elapsed, self.interrupted)
        resumed = f", {self.resumed:,} resumed" if self.resumed else ""
        return f"{self._title()}: {effort}{resumed}"

    def _advice(self) -> str:
        routine, usual = self._problem.operation, self._outcome.usual
        is_beaten = usual.kernel != self.kernel and usual.seconds * _NOTICEABLE < self.call_time
        if not is_beaten or routine not in routines():
            return ""
        return f'{usual.kernel} is faster here: tune "{routine}" to compare all kernels'

    def _summary(self) -> str:
        speed, (_, before, usual, _) = self._problem.format_speed, self._outcome
        lines = [
            f"before:  {speed(before.seconds)}, {before.kernel}",
            f"tuned:   {speed(self.call_time)}, {self.kernel}, {self.speedup:.2f}x",
            f"default: {speed(usual.seconds)}, {usual.kernel}, "
            f"in a plain {self._problem.operation} call",
            self._advice(),
        ]
        return "\n".join(f"  {line}" for line in lines if line)

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._summary()}\n  parameters: {format_parameters(self)}"

    def _repr_html_(self) -> str:
        best, before, usual, _ = self._outcome
        rows = [
            [
                label,
                timed.kernel,
                self._problem.format_speed(timed.seconds),
                f"{before.seconds / timed.seconds:.2f}x",
                format_parameters(timed.parameters),
            ]
            for label, timed in {"tuned": best, "before": before, "default call": usual}.items()
        ]
        table = Table(rows, ["", "Kernel", "Speed", "Speedup", "Parameters"], range(2, 4))
        advice = f"<p>{escape(self._advice())}</p>" if self._advice() else ""
        return html_table(table, self._heading()) + advice


class TuningResults(list[TuningResult]):
    """What `tune("all")` found: a result for each problem that it reached.

    Attributes:
        elapsed, interrupted, trials: as a single result's, for them all.
    """

    __module__ = "clblast.tune"

    def __init__(
        self, results: list[TuningResult], elapsed: float, interrupted: bool, unreached: int
    ) -> None:
        super().__init__(results)
        self.elapsed, self.interrupted, self._unreached = elapsed, interrupted, unreached

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"format": _PICKLE_FORMAT, "unreached": self._unreached}
        del state["_unreached"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if _take_format(state) == _PICKLE_FORMAT:
            self._unreached = state.pop("unreached")
        vars(self).update(state)

    @property
    def trials(self) -> list[dict[str, Any]]:
        return [
            {"problem": result._problem.label, **trial}
            for result in self
            for trial in result.trials
        ]

    @property
    def _is_timed(self) -> bool:
        return len(self) > 0

    def save(self) -> Path:
        """Keep every result for later programs, and return the file that holds them."""
        return _save(self)

    def plot(self) -> Figure:
        """Draw each problem's speedup, with Matplotlib."""
        return plot_results(self)

    def _heading(self) -> str:
        subject = f"all {self[0]._question.dtype} on {self[0].device.name}" if self else "all"
        missing = f"; {self._unreached} more problems were not reached" if self._unreached else ""
        effort = _describe_effort(self.trials, self.elapsed, self.interrupted)
        return f"{subject}: {effort}{missing}"

    def _table(self) -> Table:
        rows = [
            [
                result._problem.label,
                f"{len(result.trials):,}",
                result._problem.format_rate(result._outcome.before.seconds),
                result._problem.format_rate(result.call_time),
                f"{result.speedup:.2f}x",
                result.kernel,
                format_parameters(result),
            ]
            for result in self
        ]
        return Table(rows, _HEADER, range(1, 5))

    def _summary(self) -> str:
        """The parameters stand apart, or every line of the table would wrap in a terminal."""
        rows, _, numeric = self._table()
        parameters = (f"{row[0]}: {row[-1]}" for row in rows)
        speeds = Table([row[:-1] for row in rows], _HEADER[:-1], numeric)
        return "\n".join([*parameters, "", text_table(speeds)])

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._summary()}"

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._heading())
