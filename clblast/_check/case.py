"""A call with random operands, and the result that it must give."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Data: TypeAlias = NDArray[Any]
Call: TypeAlias = Callable[..., object]
Builder: TypeAlias = Callable[["Draw"], "Case"]


class Draw:
    """Makes a case's data, of about n x n elements. A turned case flips every option."""

    def __init__(self, dtype: str, n: int, is_turned: bool) -> None:
        self.dtype, self.n, self.is_turned = np.dtype(dtype), n, is_turned
        self.is_complex = self.dtype.kind == "c"
        self.alpha = self.scalar(-0.75 + 0.5j) if is_turned else 1
        self.beta = self.scalar(0.5 - 0.25j) if is_turned else 0
        self.trans = "C" if is_turned else "N"
        self._rng = np.random.default_rng(n)

    def __call__(self, *shape: int, scale: float = 1) -> Data:
        """Numbers of the dtype, held in a higher precision."""
        real, imaginary = self._rng.uniform(-scale, scale, (2, *shape))
        return self.rounded(real + 1j * imaginary if self.is_complex else real)

    def scalar(self, value: complex) -> complex:
        return value if self.is_complex else value.real

    def rounded(self, x: Data) -> Data:
        wider = np.longdouble if np.finfo(self.dtype).bits == 64 else np.float64
        return x.astype(self.dtype).astype(np.promote_types(self.dtype, wider))

    def stored(self, a: Data) -> Data:
        """What a routine must be given to see `a` under `trans`."""
        return adjoint(a) if self.is_turned else a


@dataclass
class Case:
    """The last `outputs` operands are written. With none, the routine returns its result."""

    operands: list[Data]  # with NaN in what must not be read
    options: dict[str, Any]
    exact: Data
    magnitude: Data  # the sum of the sizes of each result's terms
    terms: int = 1
    outputs: int = 1
    rounds_steps: bool = False  # to the dtype, where others keep 16-bit sums in float32
    call: Call | None = None  # in place of the routine of the case's name

    def error_shares(self, result: Data) -> Data:
        """Each element's error, as a share of BLAS's bound."""
        if result.dtype.kind == "i":
            return np.where(result == self.exact, 0, np.inf)
        limits = np.finfo(result.dtype)
        epsilon = float(limits.eps)
        summing = min(epsilon, 2.0**-23) * (4 if result.dtype.kind == "c" else 2)
        rounded = self.magnitude if self.rounds_steps else abs(self.exact)
        rounding = epsilon * rounded + float(limits.smallest_subnormal)
        bound = (math.sqrt(self.terms) + 3) * summing * self.magnitude + rounding
        with np.errstate(all="ignore"):
            shares = (abs(result - self.exact) / bound).astype(float)
        return np.where(np.isnan(shares), np.inf, shares)


def adjoint(a: Data) -> Data:
    return np.swapaxes(a, -1, -2).conj()


def _double(x: Data) -> Data:
    return x.astype(complex if x.dtype.kind == "c" else float)


def matmul(a: Data, b: Data) -> Data:
    """a @ b in their precision. For long doubles, doubles multiply the leading bits exactly."""
    if np.finfo(a.dtype).bits == 64:
        return np.asarray(a @ b)
    a_high, b_high = (np.round(_double(x) * 2**16) / 2**16 for x in (a, b))
    rest = a_high @ _double(b - b_high) + _double(a - a_high) @ _double(b)
    return np.asarray((a_high @ b_high).astype(a.dtype) + rest)


def size_of_product(a: Data, b: Data) -> Data:
    return np.asarray(abs(_double(a)) @ abs(_double(b)))


def product(
    draw: Draw, a: Data, b: Data, inputs: list[Data], call: Call | None = None, **options: Any
) -> Case:
    """c = alpha a @ b + beta c, by a routine that is given `inputs` for a and b."""
    exact = draw.alpha * matmul(a, b)
    c = draw(*exact.shape)
    magnitude = abs(draw.alpha) * size_of_product(a, b) + abs(draw.beta * c)
    operands = [*inputs, c if draw.beta else c * np.nan]
    options |= dict(alpha=draw.alpha, beta=draw.beta)
    return Case(operands, options, exact + draw.beta * c, magnitude, a.shape[-1], call=call)


def solution(a: Data, b: Data) -> tuple[Data, Data]:
    """The x of a @ x = b, refined once, and the magnitude that bounds substitution's error."""
    inverse = np.linalg.inv(_double(a))
    x = (inverse @ _double(b)).astype(b.dtype)
    x += inverse @ _double(b - matmul(a, x))
    return x, abs(inverse) @ size_of_product(a, x)
