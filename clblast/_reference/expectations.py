"""How near to the exact result a routine's must be."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clblast._reference.matrices import Data, matmul, size_of_product, widen


class WrongResult(ArithmeticError):
    pass


class Comparison(NamedTuple):
    got: Data
    exact: Data
    bound: Data | float  # on their difference
    subject: str = "elements"

    def judge(self, slack: float = 1) -> float:
        """The largest share of `slack` times its bound that an error takes. Over 1, it raises."""
        with np.errstate(all="ignore"):
            errors = abs(self.got - self.exact)
            shares = np.where(errors == 0, 0, errors / self.bound / slack).astype(float)
        if len(wrong := np.argwhere(~(shares <= 1))):
            at = tuple(wrong[0])
            raise WrongResult(
                f"{len(wrong):,} of {shares.size:,} {self.subject} are wrong; "
                f"{wrong[0].tolist()} is {self.got[at]}, "
                f"not {self.exact[at].astype(self.got.dtype)}"
            )
        return float(shares.max(initial=0))


Expectation: TypeAlias = Callable[[Data], Comparison]


def _summing_error(dtype: np.dtype[Any]) -> float:
    """Of one multiply-add. 16-bit results are summed in float32."""
    epsilon = 2.0**-52 if dtype in (np.float64, np.complex128) else 2.0**-23
    return epsilon * (2 if dtype.kind == "c" else 1)


def error_bound(
    dtype: np.dtype[Any],
    exact: Data,
    magnitude: Data,
    terms: int,
    finfo: Callable[..., Any] = np.finfo,  # NumPy's does not know bfloat16
) -> Data:
    """BLAS's element-wise bound, for sums of `terms` products whose sizes add up to `magnitude`.

    It grows with the root of `terms`, as the errors of random data do, so that a long sum cannot
    hide a lost term.
    """
    limits = finfo(dtype)
    rounding = float(limits.eps) / 2 * abs(exact) + float(limits.smallest_subnormal)
    return np.asarray((math.sqrt(terms) + 3) * _summing_error(dtype) * magnitude + rounding)


def equal_to(exact: Data) -> Expectation:
    return lambda x: Comparison(x, exact, 0)


def close_to(exact: Data, magnitude: Data, terms: int = 1) -> Expectation:
    return lambda x: Comparison(x, exact, error_bound(x.dtype, exact, magnitude, terms))


def solution_of(a: Data, b: Data, side: str = "left", roundings: int = 1) -> Expectation:
    """Substitution's bound on the residual, if x is rounded to its dtype `roundings` times."""

    def compare(x: Data) -> Comparison:
        limits = np.finfo(x.dtype)
        error = (math.sqrt(len(a)) + 4) * _summing_error(x.dtype)
        error += roundings * float(limits.eps) / 2
        errors = error * abs(widen(x)) + float(limits.smallest_subnormal)
        with np.errstate(all="ignore"):
            if side == "left":
                product, bound = matmul(a, widen(x)), size_of_product(a, errors)
            else:
                product, bound = matmul(widen(x), a), size_of_product(errors, a)
        return Comparison(product, b, bound, "elements of the solution's product with a")

    return compare
