"""Showing how a search goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Progress(Protocol):
    def __call__(self, done: float, note: str) -> None:
        """Shows the share of the work that is done, and a note on it."""


def _is_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def is_wanted(progress: bool | None) -> bool:
    if progress is not None:
        return bool(progress)
    return _is_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def show_summary(text: str) -> None:
    if not _is_notebook():  # which shows the result itself, as a table
        print(text, file=sys.stderr)


@contextmanager
def progress_bar(title: str, is_shown: bool) -> Iterator[Progress]:
    if not is_shown:
        yield lambda done, note: None
        return
    from clblast._progress import tqdm

    with tqdm(total=1, desc=title, bar_format=_FORMAT, miniters=0, smoothing=0) as bar:

        def show(done: float, note: str) -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(max(0, min(done, 1) - bar.n))

        yield show
