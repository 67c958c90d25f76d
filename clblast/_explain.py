"""What a call would do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from clblast import _core
from clblast._parameters import format_parameters

_LAUNCHES_SHOWN = 8


@dataclass(frozen=True)
class Launch:
    """One run of an OpenCL kernel function."""

    entry: str
    groups: int
    group_size: int
    defines: dict[str, int]
    source: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class Explanation:
    """The kernel family that would serve a call, and where its parameters come from.

    `kernel` and `source` are None where there is nothing to run or to tune. `workspace` counts the
    bytes of temporary device memory, beyond the operands and their uploaded or promoted copies.
    """

    kernel: str | None
    parameters: dict[str, int]
    source: str | None
    workspace: int
    launches: tuple[Launch, ...]

    def __repr__(self) -> str:
        if self.kernel is None and not self.launches:
            return "Nothing to run"
        lines = [
            f"{self.kernel} (source: {self.source})",
            f"  parameters: {format_parameters(self.parameters)}",
        ]
        if self.kernel is None:
            lines = ["A kernel with no parameters"]
        lines.append(f"  workspace: {self.workspace:,} bytes")
        lines += [
            f"  launch: {launch.entry}, {launch.groups:,} x {launch.group_size} work-items"
            for launch in self.launches[:_LAUNCHES_SHOWN]
        ]
        if len(self.launches) > _LAUNCHES_SHOWN:
            lines.append(f"  and {len(self.launches) - _LAUNCHES_SHOWN:,} more launches")
        return "\n".join(lines)


def explain(routine: str | Callable[..., Any], *args: Any, **kwargs: Any) -> Explanation:
    """Say how a routine, or the routine of that name, would serve a call with these arguments.

    They are checked as in the call itself, but nothing is compiled, uploaded, allocated or run.
    """
    name = getattr(routine, "__name__", None)
    if isinstance(routine, str):
        name = routine
    elif not isinstance(name, str) or getattr(_core, name, None) is not routine:
        raise TypeError(f"routine must be a routine of clblast or its name, not {routine!r}")
    kernel, parameters, source, workspace, launches = _core._plan(name, *args, **kwargs)
    return Explanation(kernel, parameters, source, workspace, tuple(Launch(*x) for x in launches))
