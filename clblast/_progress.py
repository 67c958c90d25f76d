"""The progress bar of a product that goes in blocks."""

import os
from typing import Any

from tqdm.auto import tqdm


def open_bar(name: str, flops: float) -> "tqdm[Any]":
    """It shows in a terminal and in Jupyter, unless tqdm's own variable hides it."""
    return tqdm(
        desc=f"{name} in blocks",
        total=flops,
        unit="FLOP",
        unit_scale=True,
        leave=False,
        disable=bool(os.environ.get("TQDM_DISABLE")) or None,
    )
