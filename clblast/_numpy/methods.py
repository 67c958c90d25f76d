"""The methods of Array that csrc/python/array/methods.h names. Most are NumPy's functions."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

import clblast.array_api as xp
from clblast import _core
from clblast._core import Array, Device
from clblast._numpy import call_on_device, call_on_host, named, on_host, shapes, warn

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
_DLPACK_CPU, _DLPACK_OPENCL = 1, 4


def _namespace(x: Array, *, api_version: str | None = None) -> ModuleType:
    if api_version not in (None, *_VERSIONS):
        raise ValueError(f"version {api_version!r} of the array API is not among {_VERSIONS}")
    return xp


def _dlpack(x: Array, *, dl_device: Any = None, copy: bool | None = None, **options: Any) -> Any:
    """DLPack does not say whose context an OpenCL buffer is in, so only a copy can leave."""
    if dl_device != (_DLPACK_CPU, 0) or copy is False:
        raise BufferError("an Array leaves by DLPack only as a copy on the CPU; call its numpy()")
    return x.numpy().__dlpack__(**options)


def _to_device(x: Array, device: Device, /, *, stream: None = None) -> Array:
    if stream is not None:
        raise ValueError("a device has one queue, so stream must be None")
    return _core.asarray(x, device=device)


def _in_place(function: Callable[..., Any], x: Array, *args: Any, **kwargs: Any) -> None:
    x[...] = function(x, *args, **kwargs)


def _transpose(x: Array, *axes: Any) -> Array:
    order = axes[0] if len(axes) == 1 else axes or None
    return x.T if order is None else xp.permute_dims(x, order)


def _reshape(x: Array, *shape: Any, **options: Any) -> Array:
    return shapes.reshape(x, shape[0] if len(shape) == 1 else shape, **options)


_OWN: dict[str, Callable[..., Any]] = {
    "__array_namespace__": _namespace,
    "__dlpack__": _dlpack,
    "__dlpack_device__": lambda x: (_DLPACK_OPENCL, _core._device_index(x.device)),
    "conjugate": Array.conj,
    "copy": lambda x, order="C": shapes.copy(x, order),
    "fill": lambda x, value: x.__setitem__(..., value),
    "flatten": lambda x, order="C": shapes.lined_up(x, order).copy().reshape(-1),
    "partition": partial(_in_place, np.partition),
    "reshape": _reshape,
    "sort": partial(_in_place, np.sort),
    "to_device": _to_device,
    "tolist": lambda x: x.numpy().tolist(),
    "transpose": _transpose,
}


def call_method(name: str, x: Array, rest: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Any:
    args, kwargs = (x, *rest), kwargs or {}
    if name in _OWN:
        return _OWN[name](*args, **kwargs)
    args, kwargs = named(getattr(np, name), args, kwargs)
    result = call_on_device(f"np.{name}", args, kwargs)
    if result is not NotImplemented:
        return result
    warn(f"np.ndarray.{name}")
    method = getattr(on_host(args[0]), name)
    return call_on_host(method, args[1:], kwargs, [kwargs.get("out")])


def contains(x: Array, value: Any) -> bool:
    matches = x == value
    return bool(matches if isinstance(matches, bool) else matches.any())
