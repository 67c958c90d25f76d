"""One call of a routine: its random operands, and what it must make of them.

A formula takes each operand from the case, in the order of the routine's signature, and gets its
elements as a dense array. It then says what it expects. How the operands lie in memory is the
case's affair, so one formula serves every interface.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from clblast._reference.expectations import Expectation, WrongResult
from clblast._reference.matrices import Data, Shape, Structure, python_layout, widen

_Function = TypeVar("_Function", bound=Callable[..., None])


class Formula(NamedTuple):
    function: Callable[..., None]  # of a case, the sizes, and the options by name
    sizes: list[str]
    options: list[str]
    is_real: bool

    def takes(self, dtype: DTypeLike) -> bool:
        return not (self.is_real and np.dtype(dtype).kind == "c")


FORMULAS: dict[str, Formula] = {}


def formula(routines: str, sizes: str, is_real: bool = False) -> Callable[[_Function], _Function]:
    """Callers choose a value for each size and each option by its name."""

    def register(function: _Function) -> _Function:
        options = inspect.getfullargspec(function).kwonlyargs
        for name in routines.split():
            FORMULAS[name] = Formula(function, sizes.split(), options, is_real)
        return function

    return register


@dataclass
class Operand:
    data: Data  # as the routine takes it
    places: Data  # of each element in the flattened data, or -1 if it is not stored
    is_read: Data | bool = True  # for each element
    has_real_diagonal: bool = False  # whose imaginary parts are not read

    def elements(self, data: Data) -> Data:
        """With zeros for those that are not stored."""
        return np.where(self.places >= 0, data.reshape(-1)[self.places], data.dtype.type(0))

    def rest(self) -> Data:
        """The mask of the data that is no element."""
        mask = np.ones(self.data.size, bool)
        mask[self.places[self.places >= 0]] = False
        return mask.reshape(self.data.shape)

    def poisoned(self, is_output: bool) -> Data:
        """The data, with NaN wherever it must not be read."""
        flat, rest = self.data.flatten(), np.flatnonzero(self.rest())
        flat[rest] = np.nan
        if is_output:
            flat[rest[::2]] = 5  # an update of a NaN would not show
        flat[self.places[(self.places >= 0) & np.logical_not(self.is_read)]] = np.nan
        if self.has_real_diagonal and np.iscomplexobj(flat):
            flat.imag[self.places.diagonal()] = np.nan
        return flat.reshape(self.data.shape)

    def written(self, before: Data, after: Data) -> Data:
        """An output's elements, after a check that the rest of its data has kept its bits."""
        rest = self.rest()
        if before[rest].tobytes() != after[rest].tobytes():
            raise WrongResult("memory outside the output was written")
        return self.elements(after)


class Case:
    """`batch` is leading axes for every operand. `values` replaces those of the named operands."""

    expectation: Expectation
    result_shape: Shape

    def __init__(
        self,
        routine: str,
        dtype: DTypeLike,
        batch: Shape = (),
        values: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.routine, self.batch, self._values = routine, batch, values or {}
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.result_dtype = self.dtype
        self.real_dtype, self.is_complex = np.empty(0, dtype).real.dtype, self.dtype.kind == "c"
        self.operands: dict[str, Operand] = {}
        self.options: dict[str, Any] = {}  # for the Python routine; a formula may amend them
        self.outputs: list[str] = []  # none, if the routine returns its result
        self._rng = np.random.default_rng(0)

    def apply(self, *sizes: Any, **options: Any) -> Self:
        """Applies the routine's formula. A real dtype gets the real parts of complex options."""
        for name, value in options.items():
            self.options[name] = value if self.is_complex or np.isrealobj(value) else value.real
        FORMULAS[self.routine].function(self, *sizes, **self.options)
        return self

    def random(self, *shape: int) -> Data:
        x = np.asarray(self._rng.uniform(-1, 1, shape))
        return np.asarray(x + 1j * self._rng.uniform(-1, 1, shape)) if self.is_complex else x

    def lay_out(self, name: str, shape: Shape, structure: Structure | None) -> tuple[Shape, Data]:
        """The shape of an operand's data, and each element's place in it."""
        return python_layout(shape, structure)

    def take(
        self,
        name: str,
        *shape: int,
        values: ArrayLike | None = None,
        structure: Structure | None = None,
        is_read: Data | bool = True,
        is_real: bool = False,
    ) -> Data:
        """Adds an operand, random unless it has `values`, and returns its elements, widened."""
        data_shape, places = self.lay_out(name, (*self.batch, *shape), structure)
        if structure:
            places = np.where(structure.mask(shape), places, -1)
        data = self.random(*data_shape)
        data = data.real.astype(self.real_dtype) if is_real else data.astype(self.dtype)
        if (values := self._values.get(name, values)) is not None:
            is_stored = places >= 0
            data.reshape(-1)[places[is_stored]] = np.broadcast_to(values, places.shape)[is_stored]
        self.operands[name] = Operand(data, places, is_read)
        return widen(self.operands[name].elements(data))

    def expect(self, outputs: str, expectation: Expectation) -> None:
        """Of the named operands after the call. Several are stacked."""
        self.outputs, self.expectation = outputs.split(), expectation
        count, shape = len(self.outputs), self.operands[self.outputs[0]].places.shape
        self.result_shape = shape if count == 1 else (count, *shape)

    def expect_returned(self, expectation: Expectation, count: int, dtype: DTypeLike) -> None:
        """Of the numbers that the routine returns, as one vector."""
        self.expectation = expectation
        self.result_shape, self.result_dtype = (count,), np.dtype(dtype)

    def poisoned(self) -> dict[str, Data]:
        return {name: x.poisoned(name in self.outputs) for name, x in self.operands.items()}

    def judge(self, results: list[Data], slack: float = 1) -> float:
        """Takes each output's elements, or each value that was returned. See Comparison.judge."""
        joined = np.concatenate([np.ravel(x) for x in results]).reshape(self.result_shape)
        return self.expectation(joined).judge(slack)
