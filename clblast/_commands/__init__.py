"""What the command lines share: a message is one line, and the exit status tells its kind."""

import argparse
import os
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from clblast import _core, _system

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
DEVICE_HELP = "an index, gpu, cpu or part of a name"


class Parser(argparse.ArgumentParser):
    def complain(self, kind: str, message: object) -> None:
        print(f"{self.prog}: {kind}: {' '.join(str(message).split())}", file=sys.stderr)

    def error(self, message: str) -> NoReturn:
        self.complain("error", message)
        sys.exit(BAD_INPUT)


def run_command(parser: Parser, command: Callable[[], int | None]) -> int:
    """Runs a command, and returns the exit status: its own, if it gives one."""
    _system.prepare_streams()
    warnings.showwarning = lambda message, *where, **more: parser.complain("warning", message)
    try:
        status = command()
        sys.stdout.flush()
    except (ValueError, TypeError, MemoryError) as error:
        parser.complain("error", error)
        return BAD_INPUT
    except (_core.Error, OSError, ImportError, ArithmeticError) as error:
        if _system.is_broken_pipe(error):  # as under `| head`; the flush at exit must not fail too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        else:
            parser.complain("error", error)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return status or 0
