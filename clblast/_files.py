"""Changing the user's files, so that neither a failure nor another writer loses anything."""

from __future__ import annotations

import fcntl
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The system's errors name a draft, or no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(f"could not write {path}: {error.strerror}") from None


def _inherit_access(file: int, old: os.stat_result) -> None:
    """Few users may give a file away, and some file systems have no modes. The data matter more."""
    for owner in (-1, old.st_uid):
        with suppress(OSError):
            os.fchown(file, owner, old.st_gid)
    with suppress(OSError):
        os.fchmod(file, stat.S_IMODE(old.st_mode))


def _replace(path: Path, old: os.stat_result, data: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(prefix=f"{path.name}.", suffix="~", dir=path.parent)
    with ExitStack() as undo:
        undo.callback(Path(draft).unlink, missing_ok=True)
        with open(descriptor, "wb") as file:
            _inherit_access(descriptor, old)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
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


def _open_private(path: Path) -> int:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(0o700, exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _is_still_named(file: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file), path.stat())
    except FileNotFoundError:
        return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process or thread holds the file, which is made empty if it is missing.

    The holder may replace or remove it once.
    """
    while True:
        with ExitStack() as held:
            with _naming(path):
                file = _open_private(path)
            held.callback(os.close, file)
            with suppress(OSError):  # a file system that has no locks is still worth writing to
                fcntl.flock(file, fcntl.LOCK_EX)
                # Closing is not enough if a forked child shares the descriptor.
                held.callback(fcntl.flock, file, fcntl.LOCK_UN)
            # The last holder may have put another file in this one's place.
            if _is_still_named(file, path):
                yield
                return
