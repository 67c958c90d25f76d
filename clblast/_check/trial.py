"""Running one case on a device, amid guard values, and judging its result."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import clblast
from clblast._check.cases import Call, Trial
from clblast._parameters import format_parameters
from clblast._reference import WrongResult
from clblast._reference.matrices import Data
from clblast._routines import ROUTINES

_GUARD = 256  # elements on either side of an operand
_GAP = 3
_SLACK = 2  # times the bounds that the tests keep to, for drivers that round less well

# How many elements lie before and after an operand of so many, which may be turned.
Margins: TypeAlias = Callable[[int, bool], tuple[int, int]]


class Outcome(NamedTuple):
    trial: Trial
    fault: str | None
    error_share: float = 0
    warnings: tuple[str, ...] = ()


def _guards(count: int, is_turned: bool) -> tuple[int, int]:
    return _GUARD + is_turned, _GUARD


class _Operand:
    """Data amid a filler. A turned one has gaps, and runs the other way."""

    def __init__(
        self, data: Data, filler: float, trial: Trial, device: clblast.Device, margins: Margins
    ) -> None:
        self._shape, self._is_turned = data.shape, trial.is_turned and data.ndim > 0
        gapped = 2 * data.size if data.ndim == 1 else math.prod(n + _GAP for n in data.shape)
        count = gapped if self._is_turned else data.size
        before, after = margins(count, trial.is_turned)
        self._block = slice(before, before + count)
        self._given = np.full(before + count + after, filler, data.dtype)
        self._cut(self._given)[...] = data
        self._buffer = clblast.asarray(self._given, device=device)
        self.view = self._cut(self._buffer)

    def _cut(self, buffer: Any) -> Any:
        block = buffer[self._block]
        if not self._is_turned:
            return block.reshape(self._shape)
        if len(self._shape) == 1:
            return block[::-2]
        *batch, rows, cols = self._shape
        padded = block.reshape([size + _GAP for size in (*batch, cols, rows)])
        view = padded[(slice(_GAP, None),) * len(self._shape)]
        return view.mT if isinstance(view, clblast.Array) else view.swapaxes(-1, -2)

    def read(self, is_output: bool) -> Data:
        """The elements now, after a check that nothing but an output has changed."""
        now = self._buffer.numpy()
        elements: Data = self._cut(now).copy()
        if is_output:
            self._cut(now)[...] = self._cut(self._given)
        if now.tobytes() != self._given.tobytes():
            raise WrongResult("memory outside the output was written")
        return elements


def results_of(
    trial: Trial, call: Call, device: clblast.Device, margins: Margins = _guards
) -> list[Data]:
    """Each output's elements, or else each value that is returned."""
    case, given = call.case, call.case.poisoned()
    # NaN surrounds the inputs, so that a stray read shows in the result.
    operands = {
        name: _Operand(data, -77 if name in case.outputs else np.nan, trial, device, margins)
        for name, data in given.items()
    }
    returned = call.function(*(operand.view for operand in operands.values()), **call.options)
    after = {name: operand.read(name in case.outputs) for name, operand in operands.items()}
    if case.outputs:
        return [case.operands[name].written(given[name], after[name]) for name in case.outputs]
    return [np.asarray(x) for x in (returned if isinstance(returned, tuple) else [returned])]


def verify(trial: Trial, call: Call, device: clblast.Device, margins: Margins = _guards) -> float:
    """The largest share of its bound that an element's error takes. Over 1, it raises."""
    return call.case.judge(results_of(trial, call, device, margins), _SLACK)


def _kernels(trial: Trial, call: Call, device: clblast.Device) -> list[str]:
    views = [_Operand(x.data, 0, trial, device, _guards).view for x in call.case.operands.values()]
    plan = clblast.explain(trial.routine, *views, **call.options)
    lines = [f"{plan.kernel} ({plan.source}): {format_parameters(plan.parameters)}"]
    entries = ", ".join(dict.fromkeys(launch.entry for launch in plan.launches))
    return [*lines * bool(plan.kernel), f"launches {entries}"]


def describe(trial: Trial, device: clblast.Device) -> list[str]:
    """The call, and the kernels that serve it. None is built or run, since that might crash."""
    call = trial.call()
    shapes = [" x ".join(map(str, x.data.shape)) or "scalar" for x in call.case.operands.values()]
    options = [f"{name}={value!r}" for name, value in call.options.items()]
    lines = [f"{trial.routine}({', '.join(shapes + options)})" + " with gaps" * trial.is_turned]
    with suppress(clblast.Error, MemoryError, ValueError):  # the fault itself, perhaps
        lines += _kernels(trial, call, device) if trial.routine in ROUTINES else []
    return lines


def run(trial: Trial, device: clblast.Device) -> Outcome:
    call = trial.call()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            fault, share = None, verify(trial, call, device)
        except (WrongResult, clblast.Error, MemoryError, ValueError) as error:
            fault, share = str(error), 0
    return Outcome(trial, fault, share, tuple(str(each.message) for each in caught))
