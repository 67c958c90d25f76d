"""What every routine must compute, in NumPy and in a higher precision.

`python -m clblast check` and the tests of every interface judge their results by it.
"""

from clblast._reference import extras, level1, level2, level3  # noqa: F401  (they fill FORMULAS)
from clblast._reference.case import FORMULAS, Case
from clblast._reference.expectations import WrongResult

__all__ = ["FORMULAS", "Case", "WrongResult"]
