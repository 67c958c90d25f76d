"""Race the matrix units, check and time a device, and write a file for a pull request."""

import argparse
import io
import os
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

import clblast
from clblast._commands import DEVICE_HELP, FAILED, INTERRUPTED, check
from clblast._core import Device
from clblast._devices import describe_units
from clblast._files import save_file
from clblast._measuring import best_seconds, checked_error
from clblast._parameters import format_parameters
from clblast._saved_rows import exported
from clblast._tables import Table, format_count, text_table

_DTYPES = ["float16", "float32", "float64"]
_CHECKED_ROWS = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, default="clblast-report.txt", metavar="FILE", help="%(default)s")
    add("--device", help=DEVICE_HELP)
    add("--quick", action="store_true", help="check only gemm")


def _race(device: Device, options: argparse.Namespace) -> int:
    clblast.clear_cache()  # an earlier race may have been run on a busy device
    tables = describe_units(device, races=True)
    print(*map(text_table, tables) if tables else ["There are no matrix units to race."])
    return 0


def _check(device: Device, options: argparse.Namespace) -> int:
    routines = ["gemm"] * options.quick
    return check.run(argparse.Namespace(device=device, routines=routines, dtype=None, small=False))


def _time(device: Device, dtype: str, n: int) -> list[str]:
    a, b = np.random.default_rng(0).standard_normal((2, n, n), "float32").astype(dtype)
    x, y = (clblast.asarray(each, device=device) for each in (a, b))
    z = clblast.gemm(x, y)
    checked_error(a[:_CHECKED_ROWS], b, z[:_CHECKED_ROWS].numpy())
    seconds = best_seconds(lambda: clblast.gemm(x, y, z).device.synchronize(), 0.2)
    plan = clblast.explain("gemm", x, y, z)
    kernel = f"{plan.kernel} {format_parameters(plan.parameters)}"
    return [dtype, str(n), f"{2 * n**3 / 1e9 / seconds:,.1f}", kernel]


def _bench(device: Device, options: argparse.Namespace) -> int:
    sides = [512, 1024] if device.type == "cpu" else [1024, 2048, 4096]
    rows = [_time(device, dtype, n) for dtype in filter(device.supports, _DTYPES) for n in sides]
    print(text_table(Table(rows, ["dtype", "Side", "GFLOP/s", "Kernel"], range(1, 3))))
    return 0


# The race comes first, while nothing else is using the device.
_PARTS = {"The race": _race, "The checks": _check, "The speed of gemm": _bench}


def _run_parts(device: Device, options: argparse.Namespace) -> Iterator[tuple[str, int]]:
    """Each part's title, and then its text, with an exit status."""
    for title, part in _PARTS.items():
        yield f"== {title}", 0
        with redirect_stdout(io.StringIO()) as output:
            try:
                status = part(device, options)
            except (clblast.Error, ArithmeticError, MemoryError) as error:
                print(f"FAILED: {error}")
                status = FAILED
        yield output.getvalue(), status


def _as_comments(text: str) -> str:
    """A driver's messages may name folders, which could tell who the user is."""
    if len(home := os.path.expanduser("~")) > 1:
        text = text.replace(home, "")
    text = re.sub(r"(?<![\w.])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+", ".../", text)
    return "".join(f"# {line}".rstrip() + "\n" for line in [*text.splitlines(), ""])


def run(options: argparse.Namespace) -> int:
    os.environ.pop("CLBLAST_MATH", None)
    device = clblast._core._find_device(options.device)
    heading, rows = exported(device, options.output)
    if options.output.exists() and not options.output.is_file():
        raise ValueError(f"--output {options.output} must be a regular file")
    comments, worst = "", 0
    # The file is saved as it grows, and so shows where a driver crashed.
    for text, status in _run_parts(device, options):
        comments += _as_comments(text)
        save_file(options.output, heading + (comments + "".join(map(str, rows))).encode())
        print(text, flush=True)
        if (worst := max(worst, status)) == INTERRUPTED:
            break
    print(f"The report is in {options.output}, with {format_count(len(rows), 'tuned row')}.")
    if not rows:
        print("To add some, run python -m clblast.tune gemm, and then report again.")
    return worst
