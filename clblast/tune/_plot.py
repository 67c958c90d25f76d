"""The picture of a search."""

from __future__ import annotations

import math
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
_BEST = "tab:red"


def _new_figure(height: float) -> Figure:
    pyplot = require("matplotlib.pyplot", extra="plot")
    figure: Figure = pyplot.figure(figsize=(_WIDTH, height), layout="constrained")
    if "inline" in pyplot.get_backend():
        # As a cell's value it is displayed, which calls this; pyplot must then not show it again.
        vars(figure)["_repr_html_"] = partial(pyplot.close, figure)
    return figure


def _start_at_zero(axes: Axes) -> None:
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])  # with room for the highest points


def _draw_history(axes: Axes, result: TuningResult, trials: list[dict[str, Any]]) -> None:
    for kernel in dict.fromkeys([result.kernel, *(trial["kernel"] for trial in trials)]):
        own = [trial for trial in trials if trial["kernel"] == kernel]
        times, rates = ([trial[key] for trial in own] for key in ("elapsed", "rate"))
        axes.plot(times, rates, "o", markersize=3, alpha=0.5, label=kernel)
    times, rates = ([trial[key] for trial in trials] for key in ("elapsed", "rate"))
    axes.step(times, np.maximum.accumulate(rates), where="post", color=_BEST, label="best so far")
    if math.isfinite(result.speedup):
        axes.axhline(result.rate / result.speedup, color="gray", linestyle="--", label="before")
    axes.set(xlabel="seconds", ylabel=result.unit, xlim=(0, None))
    _start_at_zero(axes)
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_effect(axes: Axes, name: str, chosen: int, trials: list[dict[str, Any]]) -> None:
    values = sorted({trial[name] for trial in trials})
    places = [values.index(trial[name]) for trial in trials]
    spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(trials))
    axes.plot(places + spread, [trial["rate"] for trial in trials], "o", markersize=2, alpha=0.4)
    bests = [max(trial["rate"] for trial in trials if trial[name] == value) for value in values]
    axes.plot(bests, "o-", markersize=3, linewidth=1, color=_BEST)
    axes.set_xticks(range(len(values)), map(str, values), fontsize="small")
    axes.set_title(f"{name} = {chosen}", fontsize="medium")
    axes.set_xlim(-0.5, max(len(values), 1) - 0.5)


def _draw_effects(figure: SubFigure, result: TuningResult, trials: list[dict[str, Any]]) -> None:
    own = [trial for trial in trials if trial["kernel"] == result.kernel]
    columns = min(len(result), _COLUMNS)
    grid = figure.subplots(math.ceil(len(result) / columns), columns, sharey=True, squeeze=False)
    for axes, (name, chosen) in zip(grid.flat, result.items(), strict=False):
        _draw_effect(axes, name, chosen, own)
    for axes in grid.flat[len(result) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(result.unit)
    _start_at_zero(grid[0, 0])
    title = f"{result.kernel}'s chosen values, with every trial and the best for each value"
    figure.suptitle(title, fontsize="medium")


def plot_result(result: TuningResult) -> Figure:
    heights = [3, 0.3 + 1.7 * math.ceil(len(result) / _COLUMNS)]
    figure = _new_figure(sum(heights))
    top, bottom = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
    trials = [trial for trial in result.trials if trial["error"] is None]
    _draw_history(top.subplots(), result, trials)
    top.suptitle(result._title(), parse_math=False)
    _draw_effects(bottom, result, trials)
    return figure


def plot_results(results: TuningResults) -> Figure:
    figure = _new_figure(1 + 0.35 * len(results))
    axes = figure.subplots()
    names = [result._problem.label for result in results]
    speedups = [result.speedup if math.isfinite(result.speedup) else 0 for result in results]
    axes.bar_label(axes.barh(names, speedups), fmt="%.2fx", padding=3)
    axes.axvline(1, color="gray", linestyle="--")
    axes.set_xlabel("speed, beside the parameters that were in force")
    axes.margins(x=0.1)
    axes.invert_yaxis()
    return figure
