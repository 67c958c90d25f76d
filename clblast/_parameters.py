"""The parameters in force for each kernel, and overrides of them."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Self, SupportsIndex, TypeVar

from clblast import _core
from clblast._unpickling import AbsentDevice

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from clblast._core import _DeviceLike, _Math, _Shape, _Trans

# How CLBlast names the dtypes.
PRECISIONS = {16: "float16", 32: "float32", 64: "float64", 3232: "complex64", 6464: "complex128"}
DTYPES = list(PRECISIONS.values())  # those that every routine computes in
# What CLBlast's tuners report beside a kernel's parameters.
_REPORTED_EXTRAS = {"PRECISION", "LOCALPAD", "TMMWGSX", "TMMWGSY"}

_Fact = TypeVar("_Fact")


class Question(NamedTuple):
    """A kernel or routine and a problem for it, as the user gave them. The core checks them."""

    kernel: str
    device: _DeviceLike = None
    dtype: DTypeLike | None = None
    m: SupportsIndex | None = None
    n: SupportsIndex | None = None
    k: SupportsIndex | None = None
    batch: SupportsIndex | None = None
    trans_a: _Trans = False
    trans_b: _Trans = False
    math: _Math = None
    kernel_size: _Shape | None = None


class Parameter(NamedTuple):
    name: str
    least: int
    most: int
    searched: list[int]
    optional: bool


class Family(NamedTuple):
    name: str
    operation: str
    tuning_shape: dict[str, Any]
    parameters: list[Parameter]


def families() -> list[Family]:
    return [
        Family(name, operation, shape, [Parameter(*parameter) for parameter in parameters])
        for name, operation, shape, parameters in _core._families()
    ]


def format_parameters(parameters: Mapping[str, int]) -> str:
    return " ".join(f"{name}={value}" for name, value in parameters.items())


class KernelParameters(dict[str, int]):
    """Parameters that know which kernel, dtype and device they are for."""

    kernel: str
    _question: Question  # with a Device and a dtype's name


class Pin(IntEnum):
    """The core's clb_pin."""

    NO = 0
    YES = 1
    ALWAYS = 2  # as in CLBlast's interfaces, which also ignore unknown names


class Override:
    """An override that is in force. As a context manager, it holds for each block and no longer."""

    def __init__(
        self, question: Question, values: dict[str, int], pin: Pin, advice: str | None = None
    ) -> None:
        self._question, self._values, self._pin = question, values, pin
        self._first = _core._override(question, values, pin, advice)
        self._blocks: list[int] = []
        weakref.finalize(self, _core._settle_override, self._first)

    def __enter__(self) -> Self:
        self._blocks.append(_core._override(self._question, self._values, self._pin))
        _core._end_override(self._first)
        return self

    def __exit__(self, *exception: object) -> None:
        _core._end_override(self._blocks.pop() if self._blocks else self._first)

    def __repr__(self) -> str:
        kernel, device, dtype, *_ = self._question
        subject = f"{kernel} for {dtype} on {_core._find_device(device).name}"
        return f"<override of {subject}: {format_parameters(self._values)}>"


def without_extras(values: dict[str, int]) -> dict[str, int]:
    return {name: value for name, value in values.items() if name.upper() not in _REPORTED_EXTRAS}


def advice_to_retrieve(question: Question, values: dict[str, int]) -> str:
    """For an override that names only some of the parameters."""
    kernel, device, dtype, *_ = question
    arguments = [repr(kernel)]
    if dtype != "float32":
        arguments.append(f"dtype={dtype!r}")
    if isinstance(device, _core.Device):
        arguments.append(f"device={device.name!r}")
    start = f"clblast.retrieve_parameters({', '.join(arguments)})"
    return f"to change only some, pass {start} | {values}"


def integer_values(parameters: object) -> dict[str, int]:
    if not isinstance(parameters, Mapping):
        raise TypeError(f"parameters must be a mapping of names to integers, not {parameters!r}")
    values = {}
    for name, value in parameters.items():
        if not isinstance(name, str):
            raise TypeError(f"a parameter's name must be a str, not {name!r}")
        if not isinstance(value, SupportsIndex):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        values[name] = int(operator.index(value))
    return values


def _dtype_of_precision(values: dict[str, int]) -> str | None:
    for name, value in values.items():
        if name.upper() == "PRECISION":
            if value not in PRECISIONS:
                raise ValueError(f"PRECISION is {value}, but must be one of {list(PRECISIONS)}")
            return PRECISIONS[value]
    return None


def _agree(name: str, read: Callable[[object], _Fact], claims: dict[str, object]) -> _Fact:
    """The one value that all the claims name, or the default if all are None."""
    facts = {source: read(claim) for source, claim in claims.items() if claim is not None}
    if len(set(facts.values())) > 1:
        conflict = ", but ".join(f"{source} says {fact}" for source, fact in facts.items())
        raise ValueError(f"the {name} is in conflict: {conflict}")
    return next(iter(facts.values())) if facts else read(None)


def override_parameters(
    kernel: str | KernelParameters,
    parameters: Mapping[str, SupportsIndex] | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: _DeviceLike = None,
    pin: bool = True,
) -> Override:
    """Set a kernel's parameters for one dtype and device, from the next call on.

    Takes a kernel's name and all its parameters, or a result of `tune` alone. The dtype and the
    device come from such a result or from PRECISION, else they are float32 and the default
    device. With `pin`, the kernel also serves every call that it can.

    Invalid parameters raise ValueError, and the old ones stay. In a `with` statement, the
    override ends with the block. Where several are in force, the latest counts.
    """
    if isinstance(kernel, KernelParameters) and parameters is None:
        parameters = kernel
        kernel = kernel.kernel
    tuned, tuned_kernel = Question(""), None
    if isinstance(parameters, KernelParameters):
        tuned, tuned_kernel = parameters._question, parameters.kernel
        if kernel == tuned.kernel:  # perhaps the routine whose kernels were compared
            kernel = tuned_kernel
    if isinstance(tuned.device, AbsentDevice):
        if device is None:
            raise ValueError(
                f"the result is for '{tuned.device.name}', which this machine lacks; "
                "to try its parameters on another, pass device"
            )
        tuned = tuned._replace(device=None)

    given, result = "the argument", "the tuning result"
    kernel = _agree("kernel", _core._kernel_name, {given: kernel, result: tuned_kernel})
    values = integer_values(parameters)
    dtypes: dict[str, object] = {given: dtype, result: tuned.dtype}
    dtype = _agree("dtype", _core._dtype_name, dtypes | {"PRECISION": _dtype_of_precision(values)})
    is_default = device is None and tuned.device is None
    device = _agree("device", _core._find_device, {given: device, result: tuned.device})

    values = without_extras(values)
    advice = advice_to_retrieve(Question(kernel, None if is_default else device, dtype), values)
    return Override(Question(kernel, device, dtype), values, Pin(bool(pin)), advice)


def retrieve_parameters(
    kernel: str,
    *,
    dtype: DTypeLike = "float32",
    device: _DeviceLike = None,
    m: SupportsIndex | None = None,
    n: SupportsIndex | None = None,
    k: SupportsIndex | None = None,
    batch: SupportsIndex | None = None,
    trans_a: _Trans = False,
    trans_b: _Trans = False,
    math: _Math = None,
    kernel_size: _Shape | None = None,
) -> dict[str, int]:
    """The parameters in force for a kernel, whether or not a call would choose it.

    They can depend on the problem, which is described as for `tune`, with the same defaults.
    """
    kernel = _core._kernel_name(kernel)
    question = Question(kernel, device, dtype, m, n, k, batch, trans_a, trans_b, math, kernel_size)
    return _core._in_force(question)[1]
