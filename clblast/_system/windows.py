"""Files, processes and streams on Windows. The POSIX module says what each name is for."""

import sys

assert sys.platform == "win32"  # which also tells type checkers

import ctypes
import errno
import io
import msvcrt
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import c_size_t, c_uint32, c_uint64
from ctypes.wintypes import HANDLE
from multiprocessing.connection import PipeConnection
from pathlib import Path
from typing import TypeVar

MOST_WORKERS = 60  # one wait takes few more pipes
_PATIENT_SECONDS, _POLL_SECONDS = 2, 0.01

_CREATE_SUSPENDED, _PROCESS_ALL_ACCESS = 0x4, 0x1FFFFF
_MEMBERS, _LIMITS = 3, 9  # classes of a job's information
_DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x400, 0x2000
_MOST_MEMBERS = 64
_FIRST_EXCEPTION = 0xC0000000

_kernel32, _ntdll = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = HANDLE

_T = TypeVar("_T")


def patiently(change: Callable[[], _T]) -> _T:
    """Windows refuses while anyone has the file open, as a virus scanner may for a moment."""
    deadline = time.monotonic() + _PATIENT_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return change()
        time.sleep(_POLL_SECONDS)
    return change()


def inherit_access(file: int, old: os.stat_result) -> None:
    """A file has the access that its folder gives."""


def claim(file: int) -> None:
    """Nobody else can read a locked byte, so it is one far beyond the end."""
    position = os.lseek(file, 0, os.SEEK_CUR)
    os.lseek(file, 1 << 30, os.SEEK_SET)
    msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
    os.lseek(file, position, os.SEEK_SET)


def _await_claim(file: int) -> None:
    """Polls, since the system's own wait would not hear Ctrl-C."""
    while True:
        try:
            return claim(file)
        except PermissionError:
            time.sleep(_POLL_SECONDS)
        except OSError:  # a file system that has no locks is still worth writing to
            return


def _remove_unless_open(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """An open file cannot be replaced, so the lock is on another, which its last user removes."""
    lock = path.with_name(f"{path.name}.lock")
    with ExitStack() as held:
        held.callback(_remove_unless_open, lock)
        file = patiently(lambda: os.open(lock, os.O_RDWR | os.O_CREAT))
        held.callback(os.close, file)
        _await_claim(file)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT))
        yield


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("times", c_uint64 * 2), ("flags", c_uint32), ("others", c_uint64 * 15))


class _Members(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * _MOST_MEMBERS))


def _require(result: _T) -> _T:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _new_job() -> HANDLE:
    """Its processes end when its handle is closed, and so with this one. A crash shows no box."""
    job = HANDLE(_require(_kernel32.CreateJobObjectW(None, None)))
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
    _kernel32.SetInformationJobObject(job, _LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
    return job


def _open_process(number: int) -> HANDLE:
    """Null if it has ended, and then the calls that take it do nothing."""
    return HANDLE(_kernel32.OpenProcess(_PROCESS_ALL_ACCESS, False, number))


def _start_suspended(command: list[str], pipe: int) -> subprocess.Popen[bytes]:
    """With a hidden console of its own, which the terminal's Ctrl-C does not reach."""
    os.set_handle_inheritable(pipe, True)
    return subprocess.Popen(
        [*command, str(pipe)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [pipe]}),
        creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
    )


class Group:
    """A job. In a virtual environment its leader only starts the real Python, so the leader must
    be in the job before it runs."""

    def __init__(self, command: list[str], pipe: int) -> None:
        self._job = _new_job()
        self._paused: list[HANDLE] = []
        with ExitStack() as undo:
            undo.callback(self.kill)
            self.leader = _start_suspended(command, pipe)
            undo.callback(self.leader.wait)
            undo.callback(self.leader.kill)
            self._paused.append(_open_process(self.leader.pid))
            _require(_kernel32.AssignProcessToJobObject(self._job, self._paused[0]))
            undo.pop_all()
        self.resume()

    def pause(self) -> None:
        members = _Members()
        size = ctypes.sizeof(members)
        _kernel32.QueryInformationJobObject(self._job, _MEMBERS, ctypes.byref(members), size, None)
        self._paused = [*map(_open_process, members.ids[: members.listed])]
        for process in self._paused:
            _ntdll.NtSuspendProcess(process)

    def resume(self) -> None:
        while self._paused:
            _ntdll.NtResumeProcess(process := self._paused.pop())
            _kernel32.CloseHandle(process)

    def kill(self) -> None:
        _kernel32.TerminateJobObject(self._job, 1)
        for handle in (self._job, *self._paused):
            _kernel32.CloseHandle(handle)
        self._job, self._paused = HANDLE(), []


def join_parent() -> PipeConnection:
    pipe = PipeConnection(int(sys.argv[-1]))
    os.set_handle_inheritable(pipe.fileno(), False)
    return pipe


def describe_exit(code: int) -> str:
    return f"exception 0x{code:X}" if code >= _FIRST_EXCEPTION else f"exit status {code}"


def prepare_streams() -> None:
    """In a pipe or a file, Python would write a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_broken_pipe(error: Exception) -> bool:
    """The C library calls a pipe without a reader an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)
