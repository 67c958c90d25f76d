"""The trials of unfinished searches, kept in the cache so that a search can resume.

A journal is a file of JSON lines: a heading that names the search, and then one trial a line. As
with all of the cache, one that cannot be read or written only costs time.
"""

import hashlib
import json
import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from clblast import _core, _system
from clblast._parameters import families
from clblast.tune._result import Timed

FORMAT = 1


def _folder() -> Path | None:
    cache = _core._cache_folder()
    return None if cache is None else Path(cache, "searches")


def _heading_line(heading: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **heading}).encode() + b"\n"


def _file_name(heading_line: bytes) -> str:
    return f"{hashlib.sha256(heading_line).hexdigest()[:16]}.jsonl"


def _read_trials(lines: list[bytes]) -> list[Timed]:
    """Passes over damaged lines, such as the last one of a search that was killed."""
    ranges = {
        family.name: {each.name: range(each.least, each.most + 1) for each in family.parameters}
        for family in families()
    }
    trials = []
    for line in lines:
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            kernel, values, seconds, error, elapsed = json.loads(line)
            allowed = ranges[kernel]
            parameters = {name: int(values[name]) for name in allowed}
            seconds = float(seconds) if error is None else math.inf
            if seconds > 0 and all(parameters[name] in allowed[name] for name in allowed):
                trials.append(Timed(kernel, parameters, seconds, error, float(elapsed)))
    return trials


class Journal:
    """One search's journal. If the same search is running elsewhere, that one keeps it."""

    def __init__(self, heading: dict[str, Any]) -> None:
        self._heading = _heading_line(heading)
        self._file: IO[bytes] | None = None

    def open(self) -> list[Timed]:
        """Returns the trials so far."""
        if (folder := _folder()) is None:
            return []
        try:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            self._file = file = (folder / _file_name(self._heading)).open("a+b", buffering=0)
            _system.claim(file.fileno())
            file.seek(0)
            text = file.read()
            if not text.startswith(self._heading):
                file.truncate(0)
                file.write(self._heading)
                return []
            if not text.endswith(b"\n"):
                file.write(b"\n")
        except OSError:
            self.close(is_finished=False)
            return []
        return _read_trials(text.splitlines()[1:])

    def add(self, trial: Timed) -> None:
        if self._file is None:
            return
        row = trial if trial.error is None else trial._replace(seconds=0)
        with suppress(OSError):
            self._file.write(f"{json.dumps(row)}\n".encode())

    def close(self, *, is_finished: bool) -> None:
        if self._file is None:
            return
        with suppress(OSError), self._file:
            if sys.platform == "win32":  # it removes no open file; elsewhere the claim must hold
                self._file.close()
            if is_finished:
                Path(self._file.name).unlink()
        self._file = None


def forget_journals(device: str, names: set[str], dtype: str | None) -> None:
    """Removes the journals of these kernels and routines."""
    folder = _folder()
    for path in folder.glob("*.jsonl") if folder else []:
        with suppress(OSError, ValueError, LookupError, TypeError):
            with path.open("rb") as file:
                heading = json.loads(line := file.readline())
            is_ours = heading["format"] == FORMAT and path.name == _file_name(line)
            is_named = heading["device"]["name"] == device and heading["kernel"] in names
            if is_ours and is_named and dtype in (None, heading["dtype"]):
                path.unlink()
