"""Compare the speed of this machine's products with NumPy's."""

import argparse
import io
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

import clblast
from clblast._commands import DEVICE_HELP
from clblast._files import save_file
from clblast._measuring import best_seconds, checked_error
from clblast._optional import require

_CONTENDERS = ["On the device", "NumPy to NumPy", "NumPy's own"]
_DTYPES = ["float32", "float64", "complex64", "complex128"]  # those that NumPy has a BLAS for
_LONGEST_SIDE = 1 << 15


def _side(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _LONGEST_SIDE):
        raise argparse.ArgumentTypeError(f"{text!r} is no integer from 1 to {_LONGEST_SIDE}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sizes", nargs="+", type=_side, metavar="N", help="the sides of the square matrices")
    add("--dtype", default="float32", type=str.lower, choices=_DTYPES, help="float32 by default")
    add("--math", help="accurate, ieee or fast")
    add("--device", help=DEVICE_HELP)
    add("--chart", type=Path, metavar="FILE", help="save a chart, as .png, .svg or .pdf")


def _measure(
    n: int, device: clblast.Device, options: argparse.Namespace
) -> tuple[list[float], float]:
    """The contenders' GFLOP/s, and our relative error."""
    real = np.finfo(options.dtype).dtype
    parts = 1 if real == options.dtype else 2
    a, b = np.random.default_rng(0).standard_normal((2, n, n * parts), real).view(options.dtype)
    x, y = (clblast.asarray(each, device=device) for each in (a, b))
    z = clblast.gemm(x, y, math=options.math)
    error = checked_error(a, b, z.numpy(), options.math)
    calls = [
        lambda: clblast.gemm(x, y, z, math=options.math).device.synchronize(),
        lambda: clblast.gemm(a, b, math=options.math, device=device),
        lambda: a @ b,
    ]
    return [2 * parts**2 * n**3 / 1e9 / best_seconds(call, 0.3) for call in calls], error


def _prepare_chart(path: Path) -> Any:
    """Refuses before the measuring what would fail after it."""
    figure = require("matplotlib.figure", extra="plot").Figure((7, 4), layout="constrained")
    formats = figure.canvas.get_supported_filetypes()
    if path.suffix.lower()[1:] not in formats:
        raise ValueError(f"--chart {path} must end in one of .{', .'.join(formats)}")
    if not path.parent.is_dir():
        raise ValueError(f"--chart {path} lies in a folder that does not exist")
    return figure


def _draw(figure: Any, title: str, rates: dict[int, list[float]]) -> None:
    axes = figure.subplots()
    labels = [f"clblast, {_CONTENDERS[0].lower()}", f"clblast, {_CONTENDERS[1]}", _CONTENDERS[2]]
    places = np.arange(len(rates))
    for index, label in enumerate(labels):
        heights = [each[index] for each in rates.values()]
        bars = axes.bar(places + 0.28 * (index - 1), heights, 0.28, label=label)
        # Beside a GPU's bars, NumPy's are too low to read off the axis.
        figures = [f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}" for rate in heights]
        axes.bar_label(bars, figures, padding=3, rotation=90, fontsize="small")
    axes.set_xticks(places, map(str, rates))
    axes.set(xlabel="Side of the matrices", ylabel="GFLOP/s")
    axes.margins(y=0.3)
    axes.set_title(textwrap.fill(title, 65), parse_math=False)
    figure.set_figwidth(max(7, 0.6 * len(rates)))
    figure.legend(loc="outside lower center", ncols=len(labels), frameon=False)


def _save(figure: Any, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower())
    save_file(path, picture.getvalue())


def run(options: argparse.Namespace) -> None:
    device = clblast._core._find_device(options.device)
    figure = _prepare_chart(options.chart) if options.chart else None
    tiny = np.ones((1, 1), options.dtype)
    clblast.explain("gemm", tiny, tiny, math=options.math, device=device)  # refuses bad options
    sizes = options.sizes or [256, 512, 1024, 2048] + [4096, 8192] * (device.type != "cpu")
    title = f"gemm in {options.dtype} on {device.name}"
    print(f"{title}, in GFLOP/s and as a multiple of NumPy's\n")
    print(f"{'Size':>6}{_CONTENDERS[0]:>20}{_CONTENDERS[1]:>20}{_CONTENDERS[2]:>14}{'Error':>10}")
    rates = {}
    for n in sorted(set(sizes)):
        rates[n], error = _measure(n, device, options)
        *ours, numpys = rates[n]
        cells = "".join(f"{rate:>11,.1f}{rate / numpys:>7.2f} x" for rate in ours)
        print(f"{n:>6}{cells}{numpys:>14,.1f}{error:>10.1e}", flush=True)
    if figure:
        _draw(figure, title, rates)
        _save(figure, options.chart)
        print(f"\nThe chart is in {options.chart}")
