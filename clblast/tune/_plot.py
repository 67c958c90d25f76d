"""The picture of a search."""

from __future__ import annotations

import itertools
import math
import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clblast._optional import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

    from clblast.tune._result import TuningResult, TuningResults

_COLUMNS = 4
_WIDTH = 9  # inches
_TITLE_LETTERS = 90  # that fit in that width
_TICK_LETTERS = 96  # that fit side by side under a row of small plots
_TUNED = "tab:red"
_KERNEL_COLORS = ["C0", "C1", "C2", "C4", "C5", "C6", "C8", "C9", "navy", "gold", "teal"]

_Trials = list[dict[str, Any]]


def _new_figure(height: float, *title: str) -> Figure:
    pyplot = require("matplotlib.pyplot", extra="plot")
    lines = [line for part in title for line in textwrap.wrap(part, _TITLE_LETTERS)]
    size = (_WIDTH, height + 0.2 * len(lines))
    figure: Figure = pyplot.figure(figsize=size)
    figure.set_layout_engine("constrained", w_pad=0.1)
    figure.suptitle("\n".join(lines), fontsize="medium", parse_math=False)
    if "inline" in pyplot.get_backend():
        # As a cell's value it is displayed, which calls this; pyplot must then not show it again.
        vars(figure)["_repr_html_"] = partial(pyplot.close, figure)
    return figure


def _column(trials: _Trials, key: str) -> list[Any]:
    return [trial[key] for trial in trials]


def _dots(count: int) -> dict[str, Any]:
    """A style in which a few trials stand out, and thousands still show their density."""
    size, alpha = (4, 0.7) if count < 100 else (3, 0.5) if count < 1000 else (2, 0.3)
    return dict(linestyle="", marker="o", markersize=size, alpha=alpha, markeredgewidth=0)


def _start_at_zero(axes: Axes) -> None:
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])  # with room for the highest points


def _draw_trials(axes: Axes, result: TuningResult, timed: _Trials, end: float) -> None:
    kernels = dict.fromkeys([result.kernel, *_column(timed, "kernel")])
    for kernel, color in zip(kernels, itertools.cycle(_KERNEL_COLORS)):
        own = [trial for trial in timed if trial["kernel"] == kernel]
        times, rates = _column(own, "elapsed"), _column(own, "rate")
        axes.plot(times, rates, color=color, label=kernel, **_dots(len(timed)))
    if failed := [trial["elapsed"] for trial in result.trials if trial["error"] is not None]:
        axes.plot(failed, [0] * len(failed), "|", color="black", label="failed", markersize=8)
    if timed:
        bests = [*itertools.accumulate(_column(timed, "rate"), max)]
        times, rates = [*_column(timed, "elapsed"), end], [*bests, bests[-1]]
        axes.step(times, rates, where="post", color="black", linewidth=0.8, label="best so far")


def _draw_history(axes: Axes, result: TuningResult, timed: _Trials) -> None:
    """A trial is a quick timing, and may be lucky. The two levels are the confirmed ones."""
    end = max([result.elapsed, *_column(result.trials, "elapsed")])
    _draw_trials(axes, result, timed, end)
    if math.isfinite(result.speedup):
        before = result.rate / result.speedup
        axes.axhline(before, color="gray", linewidth=3, alpha=0.5, label="before")
    if math.isfinite(result.rate):
        axes.axhline(result.rate, color=_TUNED, linestyle="--", label="tuned")
    axes.set(xlabel="seconds", ylabel=result.unit, xlim=(0, 1.03 * end or 1))
    _start_at_zero(axes)
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_effect(axes: Axes, name: str, result: TuningResult, trials: _Trials) -> None:
    """The values are categories, so no line joins them."""
    values = sorted({result[name], *_column(trials, name)})
    places = [values.index(trial[name]) for trial in trials]
    spread = np.random.default_rng(0).uniform(-0.25, 0.25, len(trials))
    axes.plot(places + spread, _column(trials, "rate"), **_dots(len(trials)))
    for place in set(places):
        best = max(trial["rate"] for trial in trials if trial[name] == values[place])
        axes.hlines(best, place - 0.3, place + 0.3, color="black", linewidth=0.8)
    axes.plot(values.index(result[name]), result.rate, "*", color=_TUNED, markersize=9)
    letters = len(values) * (len(str(values[-1])) + 1) * min(len(result), _COLUMNS)
    rotation = 90 if letters > _TICK_LETTERS else 0
    axes.set_xticks(range(len(values)), map(str, values), fontsize="small", rotation=rotation)
    axes.set_title(f"{name} = {result[name]}", fontsize="small")
    axes.set_xlim(-0.5, len(values) - 0.5)


def _draw_effects(figure: SubFigure, result: TuningResult, timed: _Trials) -> None:
    own = [trial for trial in timed if trial["kernel"] == result.kernel]
    columns = min(len(result), _COLUMNS)
    grid = figure.subplots(math.ceil(len(result) / columns), columns, sharey=True, squeeze=False)
    for axes, name in zip(grid.flat, result, strict=False):
        _draw_effect(axes, name, result, own)
    for axes in grid.flat[len(result) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(result.unit)
    _start_at_zero(grid[0, 0])
    title = f"{result.kernel}'s trials by each parameter; the star is the tuned set"
    figure.suptitle(title, fontsize="medium")


def _describe_gain(result: TuningResult) -> str:
    rate, before = result._problem.format_rate, result._outcome.before.seconds
    gain = f"{result.speedup:.2f}x: " if math.isfinite(result.speedup) else ""
    return f"{gain}{rate(before)} → {rate(result.call_time)}"


def plot_result(result: TuningResult) -> Figure:
    heights = [3, 0.3 + 1.7 * math.ceil(len(result) / _COLUMNS)]
    figure = _new_figure(sum(heights), result._title(), _describe_gain(result), result._advice())
    top, bottom = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
    timed = [trial for trial in result.trials if trial["error"] is None]
    _draw_history(top.subplots(), result, timed)
    _draw_effects(bottom, result, timed)
    return figure


def plot_results(results: TuningResults) -> Figure:
    """Bars grow from no gain, on a scale that reaches at least 2x, so that noise looks small."""
    figure = _new_figure(1 + 0.3 * len(results), results._heading())
    axes = figure.subplots()
    speedups = np.array([each.speedup if math.isfinite(each.speedup) else 1 for each in results])
    rows = range(len(results))
    axes.barh(rows, speedups - 1, left=1)
    axes.set_yticks(rows, [result._problem.label for result in results], fontsize="small")
    gains = axes.secondary_yaxis("right")
    gains.set_yticks(rows, map(_describe_gain, results), fontsize="small")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set(xlabel="speedup", xlim=(speedups.min(initial=1), 1.05 * speedups.max(initial=2)))
    axes.grid(axis="x", alpha=0.3)
    axes.invert_yaxis()
    return figure
