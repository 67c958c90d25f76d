"""One search of the core's, and its progress bar."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, SupportsIndex

from clblast import _core
from clblast._parameters import Question
from clblast.tune._result import Problem, TuningResult, count_trials

if TYPE_CHECKING:
    from tqdm import tqdm

_BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Search:
    """A search whose arguments have been checked."""

    def __init__(
        self, question: Question, fraction: float | None, seconds: float | None, seed: SupportsIndex
    ) -> None:
        if not isinstance(seed, SupportsIndex):
            raise TypeError(f"seed must be an integer, not {seed!r}")
        self.problem = Problem(*_core._check_tuning(question, fraction, seconds))
        self.question = question._replace(
            device=_core._find_device(question.device), dtype=_core._dtype_name(question.dtype)
        )
        self.options = (fraction, seconds, int(seed))
        self.was_shown = False

    def run(self, progress: bool | None) -> TuningResult:
        # Imported here, because it would slow down every program's `import clblast`.
        from tqdm.auto import tqdm

        disable = None if progress is None else not progress
        name = self.problem.name
        with tqdm(
            total=1, desc=name, bar_format=_BAR_FORMAT, disable=disable, miniters=0, smoothing=0
        ) as bar:
            self.was_shown = not bar.disable
            outcome = _core._tune(self.question, *self.options, lambda *now: self._show(bar, *now))
            result = TuningResult(self.question, self.problem, outcome)
            if not result.interrupted:
                self._move(bar, 1, len(result.trials), result.call_time)
        return result

    def _show(
        self,
        bar: tqdm[Any],
        trials: int,
        most_trials: int,
        elapsed: float,
        limit: float,
        best: float,
    ) -> None:
        done = max(elapsed / limit, trials / most_trials if most_trials > 0 else 0)
        self._move(bar, min(done, 1), trials, best)

    def _move(self, bar: tqdm[Any], done: float, trials: int, best: float) -> None:
        speed = f", best {self.problem.format_rate(best)}" if math.isfinite(best) else ""
        bar.set_postfix_str(count_trials(trials) + speed, refresh=False)
        bar.update(done - bar.n)
