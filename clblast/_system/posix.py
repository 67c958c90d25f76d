"""Files, processes and streams on Linux and macOS."""

import sys

assert sys.platform != "win32"  # which also tells type checkers

import ctypes
import fcntl
import os
import resource
import signal
import stat
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

MOST_WORKERS = 64
_PR_SET_PDEATHSIG = 1


def patiently(change: Callable[[], object]) -> None:
    """Replaces or removes a file that others may be reading."""
    change()


def inherit_access(file: int, old: os.stat_result) -> None:
    """Few users may give a file away, and some file systems have no modes. The data matter more."""
    for owner in (-1, old.st_uid):
        with suppress(OSError):
            os.fchown(file, owner, old.st_gid)
    with suppress(OSError):
        os.fchmod(file, stat.S_IMODE(old.st_mode))


def claim(file: int) -> None:
    """Locks a file until it is closed, or raises OSError if another has done so."""
    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _is_still_named(file: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file), path.stat())
    except FileNotFoundError:
        return False


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Waits for a file's lock, and makes the file if it is missing."""
    while True:
        with ExitStack() as held:
            file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, file)
            with suppress(OSError):  # a file system that has no locks is still worth writing to
                fcntl.flock(file, fcntl.LOCK_EX)
                # Closing is not enough if a forked child shares the descriptor.
                held.callback(fcntl.flock, file, fcntl.LOCK_UN)
            # The last holder may have put another file in this one's place.
            if _is_still_named(file, path):
                yield
                return


class Group:
    """A process, and the programs that it starts, such as a driver's linker.

    They get no signal from the terminal. The process finds the pipe with `join_parent`.
    """

    def __init__(self, command: list[str], pipe: int) -> None:
        nowhere = subprocess.DEVNULL
        self.leader = subprocess.Popen(
            command, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0
        )

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # it has exited
            os.killpg(self.leader.pid, number)


def join_parent() -> Connection:
    """In a Group's process, the pipe to the process that started it."""
    if sys.platform == "linux":  # even one that hangs or is paused then dies with its parent
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are expected
    # Through a copy, so that the parent sees the end only when there is an exit status to read.
    return Connection(os.dup(0))


def describe_exit(code: int) -> str:
    return str(signal.strsignal(-code)) if code < 0 else f"exit status {code}"


def prepare_streams() -> None:
    """Lets a command print any path, as it already can here."""


def is_broken_pipe(error: Exception) -> bool:
    return isinstance(error, BrokenPipeError)
