"""How an Array prints."""

from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clblast._core import Array
from clblast._tables import Table, format_bytes, html_table

_EDGE, _GAP = 4, "…"  # of a grid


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


def array_html(array: Array) -> str:
    """A grid for a vector or a matrix. As in the repr, only what is shown leaves the device."""
    if array.ndim not in (1, 2) or array.size == 0:
        return f"<pre>{escape(format_array(array))}</pre>"
    matrix = array if array.ndim == 2 else array[None]
    rows, columns = map(_labels, matrix.shape)
    digits = min(np.get_printoptions()["precision"], 6)

    def cell(value: Any, *labels: str) -> str:
        if _GAP in labels:
            return _GAP
        return str(value) if isinstance(value, int) else f"{value:.{digits}g}"

    body = [
        [row * (array.ndim == 2), *map(cell, values, [row] * len(columns), columns)]
        for row, values in zip(rows, _corners(matrix, _EDGE).tolist(), strict=True)
    ]
    title = (
        f"Array {array.shape}, {array.dtype}, {format_bytes(array.nbytes)}, on {array.device.name}"
    )
    return html_table(Table(body, ["", *columns], range(len(columns) + 1)), title)


def _labels(size: int) -> list[str]:
    if size <= 2 * _EDGE + 1:
        return list(map(str, range(size)))
    return [*map(str, range(_EDGE)), _GAP, *map(str, range(size - _EDGE, size))]


def _corners(array: Array, edge: int) -> NDArray[Any]:
    """Both ends of each long axis, with one element between them for NumPy to elide."""
    for axis, size in enumerate(array.shape):
        if size > 2 * edge + 1:
            before = (slice(None),) * axis
            ends = array[*before, : edge + 1], array[*before, size - edge :]
            return np.concatenate([_corners(end, edge) for end in ends], axis)
    return array.numpy()
