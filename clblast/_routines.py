"""Each routine as its `clbpy_routine` in csrc/python/routines states it."""

import inspect
from typing import NamedTuple

from clblast import _core


class Routine(NamedTuple):
    name: str
    section: str  # of docs/routines.md
    # "output", "pair", or for each value that it returns "number", "real", "index" or "array"
    returns: str
    tuned_as: str | None
    multiplies_by_a_transpose: bool

    @property
    def signature(self) -> inspect.Signature:
        return inspect.signature(getattr(_core, self.name))

    @property
    def operands(self) -> list[inspect.Parameter]:
        return [x for x in self.signature.parameters.values() if x.kind != x.KEYWORD_ONLY]

    @property
    def form(self) -> str:
        """How it takes its output.

        "given"     the last operand
        "optional"  the last operand, which the call can make where beta is zero
        "in place"  the last operand, or `out=`, which leaves that operand alone
        "scalar"    `out=`, or it returns a NumPy scalar
        "pair"      the first two operands, which it returns
        "numbers"   none: it takes numbers, and returns several
        """
        has_out = "out" in self.signature.parameters
        if self.returns == "pair":
            return "pair"
        if self.returns != "output":
            return "scalar" if has_out else "numbers"
        if self.operands[-1].default is None:
            return "optional"
        return "in place" if has_out else "given"


ROUTINES = {fields[0]: Routine(*fields) for fields in _core._routines()}
