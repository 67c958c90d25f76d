"""What each call did on the device, and how long that took."""

from __future__ import annotations

import math
import threading
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Self

from clblast import _core
from clblast._core import Device
from clblast._tables import Table, format_bytes, format_count, html_table, text_table

_HEADER = ["Call", "Operands", "Kernels", "Device, ms", "Rate", "Up", "Down", "Transfers, ms"]
_ROWS_SHOWN = 40
# The multiply-adds for each element of the output, as a share of the first operand's side.
_SHARES = {
    **dict.fromkeys(["gemm", "matmul", "symm", "hemm", "syr2k", "her2k"], 1.0),
    **dict.fromkeys(["syrk", "herk", "trmm", "trsm"], 0.5),
}
# These use half of a square matrix.
_TRIANGULAR = {"symv", "hemv", "trmv", "trsv", "syr", "her", "syr2", "her2"}


class Launch(NamedTuple):
    """One run of a kernel function, which is in this file of clblast's kernels."""

    entry: str
    file: str
    seconds: float


class Transfer(NamedTuple):
    direction: str  # "upload" or "download"
    nbytes: int
    seconds: float


class Call(NamedTuple):
    """A routine, an operator, a copy or a transfer. Times are in seconds.

    `device_time` is that of the launches, by the device's clock. `rate` is the work over that time,
    in `unit`: GFLOP/s for products of matrices, else GB/s of the operands. `wall_time` includes
    compiling and waiting for earlier work.
    """

    name: str
    device: Device
    dtype: str
    shapes: tuple[tuple[int, ...], ...]
    kernel: str | None
    launches: tuple[Launch, ...]
    transfers: tuple[Transfer, ...]
    device_time: float
    transfer_time: float
    wall_time: float
    uploaded: int
    downloaded: int
    rate: float
    unit: str


class _Operand(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    nbytes: int


def _multiply_adds(name: str, operands: list[_Operand], depth: int) -> float | None:
    """None for work that memory bounds."""
    outputs = math.prod(operands[-1].shape)
    if name == "convgemm":
        return outputs * math.prod(operands[1].shape[1:])
    if name == "matmul" and min(len(x.shape) for x in operands) < 2:
        return None
    share = _SHARES.get(name)
    return None if share is None else share * outputs * depth


def _work(name: str, operands: list[_Operand], depth: int) -> tuple[float, str]:
    if (terms := _multiply_adds(name, operands, depth)) is not None:
        return terms * (8 if "complex" in operands[0].dtype else 2), "GFLOP/s"
    halved = name in _TRIANGULAR
    return sum(x.nbytes / (2 if halved and len(x.shape) == 2 else 1) for x in operands), "GB/s"


_open_profiles: list[Profile] = []
_lock = threading.Lock()


def _hear(
    name: str,
    device: Device,
    kernel: str | None,
    described: list[tuple[tuple[int, ...], str, int]],
    depth: int,
    steps: list[tuple[str, str, str, int, float]],
    wall_time: float,
) -> None:
    operands = [_Operand(*operand) for operand in described]
    launches = [Launch(entry, file, time) for kind, file, entry, _, time in steps if entry]
    transfers = [Transfer(kind, size, time) for kind, _, entry, size, time in steps if not entry]
    device_time = math.fsum(launch.seconds for launch in launches)
    transfer_time = math.fsum(transfer.seconds for transfer in transfers)
    work, unit = _work(name, operands, depth)
    seconds = device_time if launches else transfer_time
    call = Call(
        name=name,
        device=device,
        dtype=operands[0].dtype,
        shapes=tuple(operand.shape for operand in operands),
        kernel=kernel,
        launches=tuple(launches),
        transfers=tuple(transfers),
        device_time=device_time,
        transfer_time=transfer_time,
        wall_time=wall_time,
        uploaded=sum(x.nbytes for x in transfers if x.direction == "upload"),
        downloaded=sum(x.nbytes for x in transfers if x.direction == "download"),
        rate=work / seconds / 1e9 if seconds else 0,
        unit=unit,
    )
    for listening in list(_open_profiles):
        listening.calls.append(call)


def _count_names(launches: tuple[Launch, ...]) -> str:
    counts = Counter(launch.entry for launch in launches)
    return ", ".join(name + f" x {count}" * (count > 1) for name, count in counts.items())


def _row(call: Call) -> list[str]:
    kernels = ": ".join(filter(None, [call.kernel, _count_names(call.launches)]))
    return [
        call.name,
        f"{call.dtype} " + " ".join(map(str, call.shapes)),
        kernels,
        f"{1e3 * call.device_time:,.3f}" * bool(call.launches),
        f"{call.rate:,.{1 if call.rate >= 1 else 3}f} {call.unit}" * bool(call.rate),
        format_bytes(call.uploaded) * bool(call.uploaded),
        format_bytes(call.downloaded) * bool(call.downloaded),
        f"{1e3 * call.transfer_time:,.3f}" * bool(call.transfers),
    ]


class Profile:
    """The calls of all threads while a `with` block lasts: a sequence, which prints as a table."""

    def __init__(self) -> None:
        self.calls: list[Call] = []

    def __enter__(self) -> Self:
        with _lock:
            if self in _open_profiles:
                raise RuntimeError("this profile is already open")
            _open_profiles.append(self)
            _core._listen(_hear)
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            _open_profiles.remove(self)
            _core._listen(_hear if _open_profiles else None)

    def __len__(self) -> int:
        return len(self.calls)

    def __iter__(self) -> Iterator[Call]:
        return iter(self.calls)

    def __getitem__(self, index: int) -> Call:
        return self.calls[index]

    @property
    def device_time(self) -> float:
        """The seconds of all launches."""
        return math.fsum(call.device_time for call in self.calls)

    def _summary(self) -> str:
        up = format_bytes(sum(call.uploaded for call in self.calls))
        down = format_bytes(sum(call.downloaded for call in self.calls))
        calls = format_count(len(self), "call")
        return f"{calls}: {1e3 * self.device_time:,.3f} ms on the device, {up} up, {down} down"

    def _table(self) -> Table:
        half, left_out = _ROWS_SHOWN // 2, len(self) - _ROWS_SHOWN
        shown = self.calls[:half] + self.calls[-half:] if left_out > 0 else self.calls
        rows = [_row(call) for call in shown]
        if left_out > 0:
            rows.insert(half, ["...", f"{left_out:,} more in .calls", *[""] * (len(_HEADER) - 2)])
        return Table(rows, _HEADER, numeric=range(3, len(_HEADER)))

    def __repr__(self) -> str:
        return f"{self._summary()}\n{text_table(self._table())}"

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._summary())


def profile() -> Profile:
    """List each call's kernels, device time, rate and transfers: `with profile() as p: ...`.

    Within the block, each call waits for its own kernels. So the device's times are exact, but
    the block takes longer than it would.
    """
    return Profile()
