"""A worker process: what it is told, and what it does.

It is a fresh Python that never runs the user's script, as one from `multiprocessing` would.
"""

import math
import sys
import warnings
from pathlib import Path
from typing import Any, NamedTuple, Self

from clblast import _core, _system
from clblast._parameters import Question


class Setting(NamedTuple):
    """What a worker must know to run calls as the process that searches would."""

    question: Question  # without its device, which would be pickled as a mere name
    device_index: int
    device_facts: dict[str, Any]  # which differ from the listed device's for a twin
    overrides: list[tuple[int, str, dict[str, int], int]]  # they shape a call's steps

    @classmethod
    def of(cls, question: Question) -> Self:
        device = _core._find_device(question.device)
        overrides = sorted(_core._overrides(question))
        portable = question._replace(device=None)
        return cls(portable, _core._device_index(device), device._facts(), overrides)


class Job(NamedTuple):
    """The core's clb_job."""

    kernel: str
    parameters: dict[str, int]
    to_beat: float
    estimate: float
    compile_limit: float


class Reply(NamedTuple):
    status: int  # the core's, which is 0 for success
    seconds: float
    error: str
    is_fatal: bool = False  # the worker can no longer be trusted

    @classmethod
    def lost(cls, error: str) -> Self:
        """Stands for the reply of a worker that crashed or hung."""
        return cls(LOST, math.inf, error, is_fatal=True)


LOST = -2  # CL_DEVICE_NOT_AVAILABLE


class Server:
    """Has a method for each step that a worker is asked to take."""

    _device: _core.Device | None = None

    def open(self, setting: Setting) -> Reply:
        """Makes the operands."""
        if self._device is None:
            listed = _core._find_device(setting.device_index)
            self._device = listed._twin(**setting.device_facts)
        self._question = setting.question._replace(device=self._device)
        _core.clear_overrides()
        for _, kernel, parameters, pin in setting.overrides:
            _core._override(self._question._replace(kernel=kernel), parameters, pin)
        status, seconds, error = _core._open_bench(self._question)
        return Reply(status, seconds, error, is_fatal=status != 0)

    def compile(self, job: Job) -> Reply:
        return self._recover(Reply(*_core._compile_job(job)))

    def measure(self, job: Job) -> Reply:
        return self._recover(Reply(*_core._measure_job(job)))

    def _recover(self, reply: Reply) -> Reply:
        """A wrong kernel may have written anywhere, and a fault can leave a driver unusable."""
        if reply.status == 0:
            return reply
        is_fatal = reply.status == _core._WRONG_RESULT or _core._open_bench(self._question)[0] != 0
        return reply._replace(is_fatal=is_fatal)


def serve() -> None:
    """Takes steps until the parent hangs up."""
    parent, server = _system.join_parent(), Server()
    warnings.simplefilter("ignore")  # an inherited filter could turn them into errors
    while True:
        step, argument = parent.recv()
        parent.send(getattr(server, step)(argument))


def start(pipe: int) -> _system.Group:
    """Starts a worker that finds the same packages."""
    path = [entry for entry in sys.path if isinstance(entry, str)]
    home = str(Path(_core.__file__).parents[1])
    if home not in path:
        path.insert(0, home)
    code = f"import sys; sys.path[:] = {path!a}; from {__name__} import serve; serve()"
    return _system.Group([sys.executable, "-P", "-c", code], pipe)
