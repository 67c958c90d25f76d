"""The search for one kernel or routine, on one problem."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import Event
from typing import SupportsIndex

from clblast import _core
from clblast._parameters import Question
from clblast._saved_rows import Row
from clblast._tables import format_count
from clblast.tune._journal import Journal
from clblast.tune._pool import PoolOptions, WorkerPool
from clblast.tune._progress import Forecast, Progress
from clblast.tune._result import Outcome, Problem, Timed, TuningResult
from clblast.tune._stand_ins import with_stand_in

DEFAULT_SECONDS = 60


def time_limit(fraction: float | None, seconds: float | None) -> float:
    return float(seconds or (math.inf if fraction else DEFAULT_SECONDS))


class Search:
    """A search whose arguments have been checked."""

    def __init__(
        self, question: Question, fraction: float | None, seconds: float | None, seed: SupportsIndex
    ) -> None:
        if not isinstance(seed, SupportsIndex):
            raise TypeError(f"seed must be an integer, not {seed!r}")
        question = with_stand_in(question)
        self.problem = Problem(*_core._check_tuning(question, fraction, seconds))
        self.name = self.problem.name
        self.device = _core._find_device(question.device)
        self.question = question._replace(
            device=self.device, dtype=_core._dtype_name(question.dtype)
        )
        self.fraction = None if fraction is None else float(fraction)
        self.seconds, self.seed = seconds, int(seed)

        self.result: TuningResult | None = None
        self.is_exhausted = False
        self._trials: list[Timed] = []
        self._resumed = 0
        self._journal = Journal(self._identity())

    def _identity(self) -> dict[str, object]:
        """What makes two searches the same. Their time limits may differ."""
        device = self.device
        return {
            "device": dict(
                name=device.name, architecture=device.architecture, driver=device.driver
            ),
            "kernel": self.name,
            "dtype": self.question.dtype,
            **self.problem.shape,
            "math": self.problem.math,
            "fraction": self.fraction,
            "seed": self.seed,
        }

    @cached_property
    def _space_size(self) -> int:
        return _core._space_size(self.question)

    @property
    def most_trials(self) -> int:
        """Rounded as the core does."""
        return math.ceil((self.fraction or 1) * self._space_size * (1 - 2 * math.ulp(1)))

    def forecast(self, workers: PoolOptions) -> Forecast:
        limit = time_limit(self.fraction, self.seconds)
        if self.fraction is None and math.isfinite(limit):
            return Forecast(limit)
        seconds = self.most_trials * workers.pace(self.question)
        return Forecast(seconds, self.most_trials) if seconds < limit else Forecast(limit)

    def run(self, pool: WorkerPool | None, show: Progress, stop: Event) -> TuningResult:
        with self.resumed():
            result = self.advance(pool, show, stop, self.seconds)
            if not result.interrupted:
                self.finish()
                show(1, self._note(len(result.trials), result.call_time))
        return result

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Takes up the trials of an unfinished search. New ones are kept too, until `finish`."""
        try:
            self._trials = self._journal.open()
            self._resumed = len(self._trials)
            yield
        finally:
            self._journal.close(is_finished=False)

    def finish(self) -> None:
        self._journal.close(is_finished=True)

    def advance(
        self, pool: WorkerPool | None, show: Progress, stop: Event, seconds: float | None
    ) -> TuningResult:
        """Searches on from the trials so far."""
        start, earlier = time.monotonic(), tuple(self._trials)
        offset = max((trial.elapsed for trial in earlier), default=0)
        best = min((trial.seconds for trial in earlier), default=math.inf)

        def report(news: _core._Timed | None, most_trials: int, most_seconds: float) -> bool:
            nonlocal best
            if news:
                trial = Timed(*news[:-1], offset + news[-1])
                self._trials.append(trial)
                self._journal.add(trial)
                best = min(best, trial.seconds)
            count = len(self._trials)
            done = max((time.monotonic() - start) / most_seconds, count / (most_trials or -1))
            show(done, self._note(count, best))
            return not stop.is_set()

        size = self._space_size if self.fraction else 0
        *compared, fields, is_confirmed, self.is_exhausted = _core._tune(
            self.question, self.fraction, seconds, self.seed, size, pool, earlier, report
        )
        winner, before, usual = (Timed(*each) for each in compared)
        row = str(Row(*fields)) if fields else None
        result = self._conclude(Outcome(winner, before, usual, row), is_confirmed)
        result.elapsed += time.monotonic() - start
        result.interrupted = stop.is_set()
        if size:
            result.space_size = size
        return result

    def _conclude(self, outcome: Outcome, is_confirmed: bool) -> TuningResult:
        """A confirmation that was cut short must not undo what an earlier one proved."""
        last = self.result
        if last is not None and not (is_confirmed or outcome.speedup >= last.speedup):
            outcome = last._outcome
        self.result = TuningResult(self.question, self.problem, outcome, self._trials)
        self.result.elapsed = 0 if last is None else last.elapsed
        self.result.resumed = self._resumed
        return self.result

    def _note(self, trials: int, best: float) -> str:
        speed = f", best {self.problem.format_rate(best)}" if math.isfinite(best) else ""
        return format_count(trials, "trial") + speed
