"""The tuner. `clblast.tune` is its function, and `python -m clblast.tune` its command."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, overload

from clblast._parameters import Question

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from clblast._core import _DeviceLike, _Math, _Shape, _Trans
    from clblast.tune._result import TuningResult, TuningResults

__all__ = ["TuningResult", "TuningResults", "tune"]


def __getattr__(name: str) -> object:
    """The results' classes are imported when needed, to keep `import clblast` quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("clblast.tune._result"), name)


@overload
def tune(kernel: Literal["all"], *sizes: Any, **options: Any) -> TuningResults: ...  # type: ignore[overload-overlap]
@overload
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
    kernel_size: _Shape | None = None,
    seconds: float | None = None,
    seed: SupportsIndex = 0,
    save: bool = False,
    progress: bool | None = None,
    workers: SupportsIndex | None = None,
    trial_seconds: float | None = None,
) -> TuningResult: ...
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
    kernel_size: _Shape | None = None,
    seconds: float | None = None,
    seed: SupportsIndex = 0,
    save: bool = False,
    progress: bool | None = None,
    workers: SupportsIndex | None = None,
    trial_seconds: float | None = None,
) -> TuningResult | TuningResults:
    """Search for the fastest parameters of a kernel, or the fastest kernel of a routine.

    `kernel` is a name such as "Xgemm", a routine such as "gemm" or "dot", or "all" for the device's
    common problems within one budget. Sizes that are left out have defaults. `fraction` is the
    share of the valid parameter sets to try, and `seconds` caps the time; with neither, the cap is
    60 seconds. Ctrl-C returns the best so far, and the same call then resumes the search.

    For "convgemm", `m` counts the filters, `n` the pixels of an output channel and `k` a filter's
    elements. `kernel_size` is the filters' height and width, or one integer for both.

    The result maps the best parameters' names to their values; "all" gives a list of results. They
    were checked, and are no slower than those in force. Nothing changes until you pass the result
    to `override_parameters`, or keep it for later programs with `save=True`.

    `progress` shows a bar on standard error, and False silences the search. By default a terminal
    or a notebook gets the bar, and a pipe gets a few lines from a long search.

    Trials run in `workers` processes, so a kernel that crashes, or compiles or runs for longer than
    `trial_seconds`, only fails its trial. With `workers=0` they run in this process.
    """
    # Imported here, because they would slow down every program's `import clblast`.
    from clblast.tune._pool import PoolOptions
    from clblast.tune._progress import announce, has_bar, show_summary
    from clblast.tune._running import make_search, run_search

    question = Question(kernel, device, dtype, m, n, k, batch, trans_a, trans_b, math, kernel_size)
    search = make_search(question, fraction, seconds, seed)
    options = PoolOptions(workers, trial_seconds)
    announce(search.name, search.forecast(options), progress, "`seconds`")
    result = run_search(search, options, progress)
    if has_bar(progress):
        show_summary(result._summary())
    if save and result._is_timed:
        result.save()
    return result
