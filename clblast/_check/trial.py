"""Running one case on a device, amid guard values, and judging its result."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import clblast
from clblast._check import BUILDERS
from clblast._check.case import Case, Data, Draw
from clblast._parameters import format_parameters

_GUARD = 256  # elements on either side of an operand
_GAP = 3

# How many elements lie before and after an operand of so many, which may be turned.
Margins: TypeAlias = Callable[[int, bool], tuple[int, int]]


class Trial(NamedTuple):
    routine: str
    dtype: str
    n: int
    is_turned: bool

    def case(self) -> Case:
        return BUILDERS[self.routine](Draw(self.dtype, self.n, self.is_turned))


class Outcome(NamedTuple):
    trial: Trial
    fault: str | None
    error_share: float = 0
    warnings: tuple[str, ...] = ()


class WrongResult(ArithmeticError):
    pass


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
        self._given = np.full(before + count + after, filler, trial.dtype)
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


def _judge(case: Case, result: Data) -> float:
    shares = case.error_shares(result)
    if len(wrong := np.argwhere(shares > 1)):
        at = tuple(wrong[0])
        raise WrongResult(
            f"{len(wrong):,} of {result.size:,} elements are wrong; "
            f"{wrong[0].tolist()} is {result[at]}, not {case.exact[at].astype(result.dtype)}"
        )
    return float(shares.max())


def verify(trial: Trial, case: Case, device: clblast.Device, margins: Margins = _guards) -> float:
    """The largest share of its bound that an element's error takes. Over 1, it raises."""
    input_count = len(case.operands) - case.outputs
    # NaN surrounds the inputs, so that a stray read shows in the result.
    operands = [
        _Operand(data, np.nan if i < input_count else -77, trial, device, margins)
        for i, data in enumerate(case.operands)
    ]
    call = case.call or getattr(clblast, trial.routine)
    returned: Any = call(*(operand.view for operand in operands), **case.options)
    after = [operand.read(is_output=i >= input_count) for i, operand in enumerate(operands)]
    results = after[input_count:] or (returned if isinstance(returned, tuple) else [returned])
    return _judge(
        case, np.concatenate([np.asarray(x).ravel() for x in results]).reshape(case.exact.shape)
    )


def _kernels(trial: Trial, case: Case, device: clblast.Device) -> list[str]:
    views = [_Operand(data, 0, trial, device, _guards).view for data in case.operands]
    plan = clblast.explain(trial.routine, *views, **case.options)
    lines = [f"{plan.kernel} ({plan.source}): {format_parameters(plan.parameters)}"]
    entries = ", ".join(dict.fromkeys(launch.entry for launch in plan.launches))
    return [*lines * bool(plan.kernel), f"launches {entries}"]


def describe(trial: Trial, device: clblast.Device) -> list[str]:
    """The call, and the kernels that serve it. None is built or run, since that might crash."""
    case = trial.case()
    shapes = [" x ".join(map(str, x.shape)) or "scalar" for x in case.operands]
    options = [f"{name}={value!r}" for name, value in case.options.items()]
    lines = [f"{trial.routine}({', '.join(shapes + options)})" + " with gaps" * trial.is_turned]
    with suppress(clblast.Error, MemoryError, ValueError):  # the fault itself, perhaps
        lines += [] if case.call else _kernels(trial, case, device)
    return lines


def run(trial: Trial, device: clblast.Device) -> Outcome:
    case = trial.case()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            fault, share = None, verify(trial, case, device)
        except (WrongResult, clblast.Error, MemoryError, ValueError) as error:
            fault, share = str(error), 0
    return Outcome(trial, fault, share, tuple(str(each.message) for each in caught))
