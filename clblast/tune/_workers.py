"""The processes that run the trials."""

import math
import operator
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import SupportsIndex

from clblast import _core
from clblast._parameters import Question

MOST_WORKERS = 64


def _worker_code() -> bytes:
    """A worker is a fresh Python that finds the same packages, and never runs the user's script."""
    path = [entry for entry in sys.path if isinstance(entry, str)]
    home = str(Path(_core.__file__).parents[1])
    if home not in path:
        path.insert(0, home)
    return f"import sys; sys.path[:] = {path!a}; import clblast; clblast._core._serve()".encode()


class Workers:
    """How many workers to use, and how long one step of a trial may take. None suits the case."""

    def __init__(self, count: SupportsIndex | None, trial_seconds: float | None) -> None:
        if not isinstance(count, SupportsIndex | None):
            raise TypeError(f"workers must be an integer, not {count!r}")
        self.count = None if count is None else operator.index(count)
        if self.count is not None and not 0 <= self.count <= MOST_WORKERS:
            raise ValueError(f"workers is {count}, but must be from 0 to {MOST_WORKERS}")
        if not isinstance(trial_seconds, Real | None):
            raise TypeError(f"trial_seconds must be a real number, not {trial_seconds!r}")
        if trial_seconds is not None and not 0 < trial_seconds <= math.inf:
            raise ValueError(f"trial_seconds is {trial_seconds}, but must be above 0")
        if trial_seconds is not None and self.count == 0:
            raise ValueError("trial_seconds needs a worker process to stop, but workers is 0")
        self.trial_seconds = trial_seconds
        # A frozen application's executable would start the application again, and not a worker.
        if count is None and (getattr(sys, "frozen", False) or not sys.executable):
            self.count = 0

    def pace(self, question: Question) -> float:
        """Roughly, the seconds that each trial adds to a search."""
        return _core._pace(question, 0 if self.count is None else max(self.count, 1))

    @contextmanager
    def hired(self) -> Iterator[object]:
        """Gives what the core's search takes as its crew."""
        if self.count == 0:
            yield None
            return
        program = os.fsencode(sys.executable)
        crew = _core._hire(program, _worker_code(), self.count or 0, self.trial_seconds or 0)
        try:
            yield crew
        finally:
            _core._dismiss(crew)
