"""The tuner. `clblast.tune` is its function, and `python -m clblast.tune` its command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, SupportsIndex

from clblast._parameters import Question
from clblast.tune._result import TuningResult
from clblast.tune._search import Search

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from clblast._core import _DeviceLike, _Math, _Trans

__all__ = ["tune"]


def tune(
    kernel: str,
    m: SupportsIndex | None = None,
    n: SupportsIndex | None = None,
    k: SupportsIndex | None = None,
    fraction: float | None = None,
    *,
    dtype: DTypeLike = "float32",
    device: _DeviceLike = None,
    trans_a: _Trans = False,
    trans_b: _Trans = False,
    math: _Math = None,
    batch: SupportsIndex | None = None,
    seconds: float | None = None,
    seed: SupportsIndex = 0,
    save: bool = False,
    progress: bool | None = None,
) -> TuningResult:
    """Search for the fastest parameters of a kernel, or the fastest kernel of a routine.

    `kernel` is a name such as "Xgemm", or a routine such as "gemm" or "dot". Sizes that are left
    out have defaults. `fraction` is the share of the valid parameter sets to try, and `seconds`
    caps the time; with neither, the cap is 60 seconds. Ctrl-C returns the best so far.

    The result maps the best parameters' names to their values. They were checked, and are no
    slower than those in force. Nothing changes until you pass the result to
    `override_parameters`, or keep it for later programs with `save=True`.

    `progress` shows a bar on standard error; by default only a terminal or a notebook gets one.
    """
    question = Question(kernel, device, dtype, m, n, k, batch, trans_a, trans_b, math)
    search = Search(question, fraction, seconds, seed)
    result = search.run(progress)
    if search.was_shown:
        print(result._comparison(), file=sys.stderr)
    if save:
        result.save()
    return result
