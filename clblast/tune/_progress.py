"""Showing how a search goes: by a bar in a terminal or a notebook, and else by a few lines."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple, Protocol

from clblast._notice import is_interactive, is_notebook
from clblast._tables import format_count

_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
_LONG_SECONDS = 10  # a shorter search needs no forecast
_WARM_UP_SECONDS = 30  # before the pace says how much time is left
# Seconds between lines. Each gap is twice the last, so that a day's log stays short.
_FIRST_GAP, _FIRST_GAP_IF_SHORT, _LONGEST_GAP = 5, 60, 600


class Progress(Protocol):
    def __call__(self, done: float, note: str) -> None:
        """Shows the share of the work that is done, and a note on it."""


class Forecast(NamedTuple):
    seconds: float
    trials: int | None = None  # unless the time runs out first


def has_bar(progress: bool | None) -> bool:
    return is_interactive() if progress is None else bool(progress)


def _say(text: str) -> None:
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


def _format_duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return format_count(round(seconds / length), unit)
    return format_count(round(seconds), "second")


def announce(title: str, forecast: Forecast, progress: bool | None, limit: str) -> None:
    """Says how long a long search takes. `limit` is the caller's name for the cap on the time."""
    if forecast.seconds < _LONG_SECONDS or not (progress or progress is None):
        return
    duration = _format_duration(forecast.seconds)
    if forecast.trials is not None:
        _say(
            f"{title}: {format_count(forecast.trials, 'trial')}, in roughly {duration}. "
            f"Ctrl-C keeps the best so far, and {limit} caps the time"
        )
    elif not has_bar(progress):
        _say(f"{title}: searching for up to {duration}")


def show_summary(text: str) -> None:
    if not is_notebook():  # which shows the result itself, as a table
        _say(text)


class _Lines:
    def __init__(self, title: str, forecast: Forecast) -> None:
        self._title, self._start = title, time.monotonic()
        self._due: float = _FIRST_GAP if forecast.seconds >= _LONG_SECONDS else _FIRST_GAP_IF_SHORT
        self._done_before = math.inf  # a search that resumes does not start from nothing

    def __call__(self, done: float, note: str) -> None:
        elapsed = time.monotonic() - self._start
        self._done_before = min(self._done_before, done)
        if elapsed < self._due or done >= 1:
            return
        self._due = elapsed + min(elapsed, _LONGEST_GAP)
        line = f"{self._title}: {done:.1%} after {_format_duration(elapsed)}"
        if elapsed >= _WARM_UP_SECONDS and (gained := done - self._done_before) > 0:
            line += f", about {_format_duration((1 - done) * elapsed / gained)} left"
        _say(f"{line}; {note}")


@contextmanager
def _bar(title: str) -> Iterator[Progress]:
    from clblast._progress import tqdm

    with tqdm(total=1, desc=title, bar_format=_FORMAT, miniters=0, smoothing=0) as bar:

        def show(done: float, note: str) -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(max(0, min(done, 1) - bar.n))

        yield show


def showing(
    title: str, forecast: Forecast, progress: bool | None
) -> AbstractContextManager[Progress]:
    if has_bar(progress):
        return _bar(title)
    return nullcontext(_Lines(title, forecast) if progress is None else lambda done, note: None)
