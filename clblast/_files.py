"""Changing the user's files, so that neither a failure nor another writer loses anything."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from clblast import _system


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system's errors name a draft, or no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(f"could not write {path}: {error.strerror}") from None


def _replace(path: Path, old: os.stat_result, data: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(prefix=f"{path.name}.", suffix="~", dir=path.parent)
    with ExitStack() as undo:
        undo.callback(Path(draft).unlink, missing_ok=True)
        with open(descriptor, "wb") as file:
            _system.inherit_access(descriptor, old)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        _system.patiently(lambda: os.replace(draft, path))
        undo.pop_all()


def save_file(path: Path, data: bytes) -> None:
    """Replaces the contents atomically and durably, and keeps symbolic links and permissions."""
    with _naming(path), ExitStack() as undo:
        is_new = not path.exists()
        # Opening it first lets the system follow links, even dangling ones, and judge permissions.
        with path.open("ab") as file:
            old = os.fstat(file.fileno())
            if not stat.S_ISREG(old.st_mode) or old.st_nlink == 0:  # such as a pipe
                file.write(data)
                return
        target = path.resolve()
        if is_new:
            undo.callback(target.unlink)
        _replace(target, old, data)
        undo.pop_all()


def _make_private_folders(path: Path) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(0o700, exist_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process or thread holds the file, which is made empty if it is missing.

    The holder may replace or remove it once.
    """
    with ExitStack() as held:
        with _naming(path):
            _make_private_folders(path)
            held.enter_context(_system.holding(path))
        yield
