"""Progress bars. Importing this takes as long as `import clblast`, so it waits until one is due."""

import os
import warnings
from typing import Any

with warnings.catch_warnings(action="ignore"):  # that a notebook without widgets gets text
    from tqdm.auto import tqdm as tqdm


def passing_bar(**options: Any) -> "tqdm[Any]":
    """It shows in a terminal and in Jupyter, unless tqdm's own variable hides it, and then goes."""
    return tqdm(leave=False, disable=bool(os.environ.get("TQDM_DISABLE")) or None, **options)


def open_bar(name: str, flops: float) -> "tqdm[Any]":
    """For a product that goes in blocks."""
    return passing_bar(desc=f"{name} in blocks", total=flops, unit="FLOP", unit_scale=True)
