"""Editing a device's own file of rows. The core reads it, and judges every row and heading.

Each edit is atomic, waits for those of other processes, and takes effect at the next call.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from clblast import _core, _system
from clblast._files import locked, save_file
from clblast._parameters import format_parameters

if TYPE_CHECKING:
    from clblast._core import Device

_FACT = re.compile(rb"\s*[^\s=#:]*\s*:")  # how a line of a heading starts


class Row(NamedTuple):
    kernel: str
    dtype: str
    parameters: dict[str, int]
    shape: dict[str, Any]  # empty if it was not measured, and then the rest says nothing
    math: str
    seconds: float
    chooses: bool

    @classmethod
    def parse(cls, line: bytes) -> Row:
        return cls(*_core._parse_row(line.partition(b"#")[0]))

    @property
    def window(self) -> tuple[int, int] | None:
        return self.shape.get("kernel_size")

    def problem(self, window: tuple[int, int] | None = None) -> str:
        words = [self.kernel, self.dtype]
        if shape := self.shape:
            words += [
                f"{size}={shape[size]}" for size in ("m", "n", "k", "batch") if shape[size] > 1
            ]
            words += [f"kernel_size={window[0]}x{window[1]}"] if window else []
            layout = "NT"[shape["trans_a"]] + "NT"[shape["trans_b"]]
            words += [f"layout={layout}", f"math={self.math}"]
        return " ".join(words)

    def __str__(self) -> str:
        result = f" | us={1e6 * self.seconds:.3f} chooses={'yes' if self.chooses else 'no'}"
        line = f"{self.problem(self.window)} | {format_parameters(self.parameters)}"
        return line + (result if self.shape else "") + "\n"


class Table(NamedTuple):
    device_name: str
    is_of_device: bool
    rows: list[Row]


def read_table(path: Path, device: Device, *, warns: bool = False) -> Table:
    name, is_of_device, rows = _core._read_table(os.fsencode(path), device, warns)
    return Table(name, is_of_device, [*map(Row._make, rows)])


def rows_in_force(device: Device) -> list[tuple[Path, Row]]:
    """Each saved row that serves the device, with its file."""
    paths, rows = _core._saved_rows(device)
    pairs = zip(paths.split(b"\0")[:-1], rows, strict=True)
    return [(Path(os.fsdecode(path)), Row(*row)) for path, row in pairs]


def heading_of(device: Device) -> bytes:
    # Some drivers give no name, and a heading without one would speak of other devices too.
    name = device.name if re.search("[A-Za-z0-9]", device.name) else "unnamed"
    facts = dict(format=str(_core._TABLE_FORMAT), device=name)
    facts |= {key: getattr(device, key) for key in ("vendor", "architecture", "type", "driver")}
    # A driver's text must not end the line, or start a comment.
    lines = (re.sub("[#\r\n]", " ", f"{key}: {value}") for key, value in facts.items() if value)
    return "\n".join(lines).encode() + b"\n\n"


def exported(device: Device, path: Path) -> tuple[bytes, list[Row]]:
    """The heading and the rows for a file at this path."""
    if os.path.realpath(path) == os.path.realpath(_core._own_file(device)):
        raise ValueError(f"{path} is the file that results are saved in; export to another")
    return heading_of(device), [row for _, row in rows_in_force(device)]


def _is_dropped(line: bytes, drops: Callable[[Row], bool]) -> bool:
    try:
        return b"|" in line and drops(Row.parse(line))
    except ValueError:  # a damaged row, or one of a newer version, is the user's to remove
        return False


def _without(text: bytes, drops: Callable[[Row], bool]) -> tuple[list[bytes], int]:
    """The other lines, and the count of those that went."""
    kept, count = [], 0
    for line in text.splitlines(keepends=True):
        if _is_dropped(line, drops):
            count += 1
            continue
        # A stray "key: value" could join the heading once the rows above it are gone, and spoil
        # the whole file.
        mark = b"# " if count and _FACT.match(line) else b""
        kept.append(mark + line + (b"" if line.endswith((b"\r", b"\n")) else b"\n"))
    return kept, count


def _text_of(path: Path, device: Device) -> bytes:
    """Refuses a file that the core cannot read, and another device's."""
    _, is_of_device, _ = _core._read_table(os.fsencode(path), device, False)
    text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if not text.strip():
        return heading_of(device)
    if not is_of_device:
        raise OSError(f"{path} speaks of another device than {device.name}")
    return text


def _write(path: Path, lines: list[bytes]) -> None:
    text = b"".join(lines)
    if len(text) > _core._MAX_TABLE_BYTES:
        raise OSError(f"{path} would outgrow {_core._MAX_TABLE_BYTES} bytes")
    has_body = b"#" in text or any(line.strip() and not _FACT.match(line) for line in lines)
    if has_body or path.is_symlink():
        save_file(path, text)
    else:
        _system.patiently(path.unlink)


def _edit(path: Path, device: Device, drops: Callable[[Row], bool], added: list[Row]) -> int:
    try:
        with locked(path):
            kept, count = _without(_text_of(path, device), drops)
            _write(path, kept + [str(row).encode() for row in added])
    finally:
        _core._reload_rows()
    return count


def save_rows(device: Device, rows: list[Row]) -> Path:
    """Each replaces any row for the same problem. One that states no window stands for all."""
    windows: dict[str, set[tuple[int, int] | None]] = {}
    for row in rows:
        windows.setdefault(row.problem(), set()).add(row.window)

    def is_replaced(old: Row) -> bool:
        new = windows.get(old.problem(), set())
        return any(None in (window, old.window) or window == old.window for window in new)

    path = Path(_core._own_file(device))
    _edit(path, device, is_replaced, rows)
    return path


def save_row(device: Device | None, line: str) -> Path:
    return save_rows(_core._find_device(device), [Row.parse(line.encode())])


def drop_rows(device: Device, drops: Callable[[Row], bool]) -> int:
    """Returns how many went. The user's other files stay, as does an unreadable one."""
    path = Path(_core._own_file(device))
    is_in_force = any(path == file for file, _ in rows_in_force(device))
    return _edit(path, device, drops, []) if is_in_force else 0
