"""Finding the device that a pickle names, on a machine that may lack it."""

from contextlib import suppress
from typing import Any, NoReturn, Self

from clblast import _core


class AbsentDevice(str):
    """All that is known of a device that this machine lacks: its name.

    As a `device` argument it is a description that matches nothing, which every function refuses.
    """

    name: str

    def __new__(cls, name: str) -> Self:
        self = super().__new__(cls, f"{name} (unpickled, and not on this machine)")
        self.name = name
        return self

    def __getattr__(self, attribute: str) -> NoReturn:
        raise AttributeError(f"the device {self} has only a name, and no {attribute!r}")

    def __repr__(self) -> str:
        return f"<Device {self.name!r} (not on this machine)>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _core.Device._restore, (1, self.name)


def find_device(name: str) -> _core.Device | AbsentDevice:
    """Of several devices with that very name, the default one is preferred."""
    devices = []
    with suppress(_core.Error, ValueError):  # there is no driver, or CLBLAST_DEVICE is wrong
        devices = _core.devices()
        devices.insert(0, _core.default_device())
    return next((device for device in devices if device.name == name), AbsentDevice(name))
