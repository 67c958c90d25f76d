"""Run an unchanged program, with its large level-3 BLAS calls on the device."""

import argparse
import os
import signal
import sys

from clblast import _core
from clblast._commands import DEVICE_HELP
from clblast._commands.config import LIB

_LIBRARY = "libclblast_cblas.so"
_CANNOT_RUN, _NOT_FOUND = 126, 127  # as a shell has them


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [options] (SCRIPT | -m MODULE | -- PROGRAM) [ARGUMENT ...]"
    add("--report", action="store_true", help="print at the end which calls went where")
    add("--always", action="store_true", help="send every level-3 call, even where it is slower")
    add("--device", help=DEVICE_HELP)
    add("-m", nargs=argparse.REMAINDER, dest="module", help="run a module, as Python's -m does")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def _append(variable: str, item: object) -> None:
    os.environ[variable] = ":".join(filter(None, [os.environ.get(variable), str(item)]))


def _preload() -> None:
    """LD_PRELOAD would cut a path at a space."""
    if " " in str(LIB):
        _append("LD_LIBRARY_PATH", LIB)
    _append("LD_PRELOAD", _LIBRARY if " " in str(LIB) else LIB / _LIBRARY)


def run(options: argparse.Namespace) -> int:
    """Becomes the program, which so has this process's streams, signals and exit status."""
    words = ["-m", *options.module, *options.command] if options.module else options.command
    if words in ([], ["--"]):
        raise ValueError("give a Python script, or -- and a program")
    if sys.platform != "linux":
        raise OSError("only Linux can run an unchanged program on the device")
    if options.device:
        _core._find_device(options.device)  # or a slip would quietly leave all calls on the host
    first, *rest = words
    command = rest if first == "--" else [sys.executable, first, *rest]
    settings = {
        "CLBLAST_REPORT": options.report and str(os.getpid()),
        "CLBLAST_OFFLOAD": options.always and "always",
        "CLBLAST_DEVICE": options.device,
    }
    os.environ.update({name: value for name, value in settings.items() if value})
    _preload()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"python -m clblast run: {command[0]}: {error.strerror}", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
