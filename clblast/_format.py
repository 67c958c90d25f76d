"""How an Array prints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clblast._core import Array


def format_array(array: Array) -> str:
    """As NumPy's repr. Of a large array, only the corners that are shown leave the device."""
    options = np.get_printoptions()
    details = f"dtype={array.dtype}, device={array.device.name!r}"
    is_summary = array.size > options["threshold"]
    if is_summary or array.size == 0:
        details = f"shape={array.shape}, {details}"
    elements = np.array2string(
        _corners(array, options["edgeitems"]) if is_summary else array.numpy(),
        separator=", ",
        prefix="Array(",
        threshold=0 if is_summary else None,
    )
    last_line = f"Array({elements},".rpartition("\n")[2]
    fits = len(f"{last_line} {details})") <= options["linewidth"]
    return f"Array({elements}," + (" " if fits else "\n      ") + f"{details})"


def _corners(array: Array, edge: int) -> NDArray[Any]:
    """Both ends of each long axis, with one element between them for NumPy to elide."""
    for axis, size in enumerate(array.shape):
        if size > 2 * edge + 1:
            before = (slice(None),) * axis
            ends = array[*before, : edge + 1], array[*before, size - edge :]
            return np.concatenate([_corners(end, edge) for end in ends], axis)
    return array.numpy()
