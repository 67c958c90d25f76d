"""NumPy's functions on Arrays. What the device cannot do runs on the host, with a warning.

The other modules give NumPy's signatures to clblast.array_api. An option or a dtype that they lack
raises TypeError or NotImplementedError, which sends the call to the host.
"""

import functools
import inspect
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import numpy as np

from clblast import _core
from clblast._core import Array
from clblast._numpy import products, searching, shapes, statistics, ufuncs, values

_Function = Callable[..., Any]
_Options = dict[str, Any]
_Arguments = tuple[tuple[Any, ...], _Options]

# By their names in NumPy, since not every release has them all.
_FUNCTIONS: dict[str, _Function] = {
    f"np.{name}": function
    for module in (products, searching, shapes, statistics, values)
    for name, function in module.FUNCTIONS.items()
}
# These look at the shape and the dtype alone.
_QUERIES = {
    *("np.shape", "np.ndim", "np.size", "np.result_type", "np.can_cast"),
    *("np.iscomplexobj", "np.isrealobj", "np.tril_indices_from", "np.triu_indices_from"),
}
# These write to their first argument, which has this name. np.nan_to_num does if it makes no copy.
_WRITERS = {
    "np.copyto": "dst",
    "np.fill_diagonal": "a",
    "np.nan_to_num": "x",
    "np.place": "arr",
    "np.put": "a",
    "np.put_along_axis": "arr",
    "np.putmask": "a",
}
# As np.asarray, these ask for the elements.
_READERS = {"np.save", "np.savez", "np.savez_compressed", "np.savetxt"}

# Set while NumPy's own code runs, whose inner calls need no second warning.
is_on_host = ContextVar("is_on_host", default=False)


def warn(name: str) -> None:
    if not is_on_host.get():
        message = f"{name} is not supported on the device here, so a clblast.Array is downloaded"
        advice = "call its numpy() first, or float() for one number"
        warnings.warn(f"{message}; {advice}", _core.DownloadWarning, stacklevel=3)


def on_host(x: object) -> Any:
    return x.numpy() if isinstance(x, Array) else x


def operate_on_host(name: str, a: Any, b: Any) -> Any:
    """For an operator with a NumPy operand whose dtype the device refuses."""
    warn(f"np.{name}")
    return getattr(np, name)(on_host(a), on_host(b))


def _operands(arguments: Collection[Any]) -> Iterator[Any]:
    for x in arguments:
        yield from x if isinstance(x, list | tuple) else [x]


def _suits_device(arguments: Collection[Any]) -> bool:
    """Whether the Arrays have one device, and nothing else has a meaning beyond its elements."""
    devices = set()
    for x in _operands(arguments):
        if isinstance(x, Array):
            devices.add(x.device)
        elif isinstance(x, np.ndarray) and x.__array_priority__ > 0:  # as a masked array has
            return False
    return len(devices) == 1 and not is_on_host.get()


def on_device(function: _Function | None, args: Collection[Any], kwargs: _Options) -> Any:
    """The result, or NotImplemented."""
    if function and _suits_device([*args, *kwargs.values()]):
        with suppress(TypeError, NotImplementedError):
            return function(*args, **kwargs)
    return NotImplemented


@functools.cache
def _parameters(function: _Function) -> list[str]:
    """Its names, where it has an `out` that a position can give."""
    with suppress(ValueError):  # older releases of NumPy give functions in C no signature
        found = inspect.signature(function).parameters.values()
        names = [each.name for each in found if each.kind <= each.POSITIONAL_OR_KEYWORD]
        return names if "out" in names else []
    return []


def named(function: _Function, args: tuple[Any, ...], kwargs: _Options) -> _Arguments:
    """Moves `dtype`, `out` and what follows them to the keywords."""
    names = _parameters(function)
    if not names or len(args) > len(names):
        return args, kwargs
    first = names.index("dtype" if "dtype" in names[: names.index("out")] else "out")
    return args[:first], dict(zip(names[first:], args[first:], strict=False), **kwargs)


def call_on_device(name: str, args: tuple[Any, ...], kwargs: _Options) -> Any:
    """The same for a function by its name, any of which may be given an Array as `out`."""
    if name not in _FUNCTIONS or not isinstance(kwargs.get("out"), Array | None):
        return NotImplemented
    return on_device(functools.partial(ufuncs.call_into, _FUNCTIONS[name]), args, kwargs)


def call_on_host(
    function: _Function, args: Collection[Any], kwargs: _Options, written: Collection[Any]
) -> Any:
    """NumPy's own code. It works on copies of the Arrays that it writes, which then go back."""
    targets = [(x, x.numpy()) for x in written if isinstance(x, Array)]

    def exchanged(x: Any, pairs: list[tuple[Any, Any]]) -> Any:
        if type(x) is tuple:
            return tuple(exchanged(each, pairs) for each in x)
        return next((other for one, other in pairs if one is x), x)

    options = {key: exchanged(value, targets) for key, value in kwargs.items()}
    outer = is_on_host.set(True)
    try:
        result = function(*exchanged(tuple(args), targets), **options)
    finally:
        is_on_host.reset(outer)
    for target, copy in targets:
        target[...] = copy
    return exchanged(result, [(copy, target) for target, copy in targets])


def call_ufunc(arguments: tuple[Any, ...], options: _Options | None) -> Any:
    ufunc, method, *inputs = arguments
    options = options or {}
    written = inputs[:1] if method == "at" else options.get("out", ())
    if all(isinstance(x, Array) for x in written):
        result = on_device(ufuncs.find(ufunc, method), inputs, options)
        if result is not NotImplemented:
            return result
    warn(f"np.{ufunc.__name__}" + f".{method}" * (method != "__call__"))

    def run(*operands: Any, **rest: Any) -> Any:
        rest = {key: on_host(value) for key, value in rest.items()}
        return getattr(ufunc, method)(*map(on_host, operands), **rest)

    return call_on_host(run, inputs, options, written)


def _stand_in(x: object) -> Any:
    return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, Array) else x


def _written(name: str, args: tuple[Any, ...], kwargs: _Options) -> Any:
    if name not in _WRITERS:
        return kwargs.get("out")
    if name == "np.nan_to_num" and (args[1] if args[1:] else kwargs.get("copy", True)):
        return None
    return args[0] if args else kwargs.get(_WRITERS[name])


def call_function(
    function: _Function, types: Collection[type], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    name = f"{function.__module__.replace('numpy', 'np')}.{function.__name__}"
    if name in _QUERIES:
        return function(*map(_stand_in, args), **{key: _stand_in(x) for key, x in kwargs.items()})
    args, kwargs = named(function, args, kwargs)
    result = call_on_device(name, args, kwargs)
    if result is not NotImplemented:
        return result
    if name not in _READERS:
        warn(name)

    def run(*operands: Any, **options: Any) -> Any:  # it reads an Array through __array__
        return np.empty(0).__array_function__(function, (np.ndarray,), operands, options)

    return call_on_host(run, args, kwargs, [_written(name, args, kwargs)])
