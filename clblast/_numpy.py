"""NumPy's functions on Arrays. What the device cannot do is refused rather than downloaded."""

import inspect
from collections.abc import Callable, Collection
from typing import Any, NoReturn

import numpy as np

from clblast import _core
from clblast._core import Array

_Function = Callable[..., Any]

# The name of each one's operator, as in __add__.
_BINARY: dict[np.ufunc, str] = {
    np.add: "add",
    np.subtract: "sub",
    np.multiply: "mul",
    np.divide: "truediv",
    np.matmul: "matmul",
}
_UNARY: dict[np.ufunc, Callable[[Array], Array]] = {
    np.negative: Array.__neg__,
    np.positive: Array.__pos__,
    np.conjugate: lambda x: +x.conj(),
}
_COMPARISONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}
# These look at the shape and the dtype alone.
_QUERIES: set[_Function] = {
    np.shape,
    np.ndim,
    np.size,
    np.result_type,
    np.iscomplexobj,
    np.isrealobj,
}
# As np.asarray, these ask for the elements: to check a result on the host, or to store it.
_EXITS: set[_Function] = {
    np.allclose,
    np.isclose,
    np.array_equal,
    np.array_equiv,
    np.save,
    np.savez,
    np.savez_compressed,
    np.savetxt,
}


def _refuse(what: str) -> NoReturn:
    raise TypeError(
        f"{what} is not supported for a clblast.Array, which is never downloaded unasked; "
        "call its numpy() first, or float() for one number"
    )


def _on_host(x: object) -> Any:
    return x.numpy() if isinstance(x, Array) else x


def _binary(name: str, a: Any, b: Any) -> Any:
    return getattr(a, f"__{name}__")(b) if isinstance(a, Array) else getattr(b, f"__r{name}__")(a)


def _store(result: Any, out: Any) -> Any:
    if out is None:
        return result
    if not isinstance(out, Array):
        np.copyto(out, result.numpy())
        return out
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"out has dtype {out.dtype}, which cannot hold a result of {result.dtype}")
    out[...] = result
    return out


def call_ufunc(arguments: tuple[Any, ...], options: dict[str, Any] | None) -> Any:
    ufunc, method, *inputs = arguments
    options = dict(options or {})
    out, *_ = options.pop("out", [None])
    name = f"np.{ufunc.__name__}"
    if method != "__call__":
        _refuse(f"{name}.{method}")
    if options:
        _refuse(f"{name} with {', '.join(options)}")
    arrays = [x for x in inputs if isinstance(x, Array)]
    if ufunc in _COMPARISONS and out is None and all(x.size == 1 for x in arrays):
        return ufunc(*map(_on_host, inputs))  # as `a < 1`, which reads the one number too
    if ufunc not in _BINARY and ufunc not in _UNARY:
        _refuse(name)
    if not arrays:
        inputs[0] = _core.asarray(inputs[0], device=out.device)
    result = _UNARY[ufunc](*inputs) if ufunc in _UNARY else _binary(_BINARY[ufunc], *inputs)
    return result if result is NotImplemented else _store(result, out)


def _dot(a: Any, b: Any, out: Any = None) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return _store(a * b, out)
    if np.ndim(a) == 1 or np.ndim(b) <= 2:
        return _store(a @ b, out)
    # Every row of a meets every matrix of b.
    rows = np.reshape(a, (*np.shape(a)[:-1], *[1] * (np.ndim(b) - 1), np.shape(a)[-1]))
    return _store((rows @ b)[..., 0, :], out)


def _vdot(a: Any, b: Any) -> Any:
    return np.ravel(a).conj() @ np.ravel(b)


def _outer(a: Any, b: Any, out: Any = None) -> Any:
    return _store(np.ravel(a)[:, None] * np.ravel(b), out)


def _reduce(routine: _Function, x: Array, dtype: np.dtype[Any], keepdims: bool) -> Array:
    is_column_major = x.ndim > 1 and abs(x.strides[0]) < abs(x.strides[-1])
    out = _core.empty((1,) * x.ndim * keepdims, dtype, device=x.device)
    routine((x.T if is_column_major else x).reshape(-1), out=out)
    return out


def _is_every_axis(x: Array, axis: Any) -> bool:
    if axis is None:
        return True
    axes = [range(x.ndim)[each] for each in np.atleast_1d(axis) if -x.ndim <= each < x.ndim]
    return np.size(axis) == x.ndim and sorted(axes) == list(range(x.ndim))


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    if not _is_every_axis(x, axis):
        _refuse("np.linalg.norm along some of the axes")
    if x.dtype.kind == "i":
        x = x / 1
    real = np.zeros((), x.dtype).real.dtype
    if ord is None or (ord, x.ndim) in [(2, 1), ("fro", 2)]:
        return _reduce(_core.nrm2, x, real, keepdims)
    if (ord, x.ndim) != (1, 1) or real != x.dtype:
        _refuse(f"np.linalg.norm with ord={ord!r}, of shape {x.shape} and dtype {x.dtype},")
    return _reduce(_core.asum, x, real, keepdims)


def _sum(a: Array, axis: Any = None, *, keepdims: bool = False) -> Array:
    if not _is_every_axis(a, axis) or a.dtype.kind == "i":
        _refuse("np.sum of integers, or along some of the axes,")
    return _reduce(_core.sum, a, a.dtype, keepdims)


def _like(make: _Function) -> _Function:
    def like(a: Array, dtype: Any = None) -> Any:
        return make(a.shape, a.dtype if dtype is None else dtype, device=a.device)

    return like


_FUNCTIONS: dict[_Function, _Function] = {
    np.dot: _dot,
    np.vdot: _vdot,
    np.outer: _outer,
    np.linalg.norm: _norm,
    np.sum: _sum,
    np.copy: lambda a: +a,
    np.transpose: lambda a: a.T,
    np.reshape: lambda a, shape: a.reshape(shape),
    np.ravel: lambda a: a.reshape(a.size),
    np.empty_like: _like(_core.empty),
    np.zeros_like: _like(_core.zeros),
}


def _stand_in(x: object) -> Any:
    return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, Array) else x


def _call_with(
    convert: _Function, function: _Function, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    return function(*map(convert, args), **{key: convert(x) for key, x in kwargs.items()})


def call_function(
    function: _Function, types: Collection[type], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if not all(issubclass(kind, Array | np.ndarray) for kind in types):
        return NotImplemented
    name = f"{function.__module__.replace('numpy', 'np')}.{function.__name__}"
    if function in _QUERIES:
        return _call_with(_stand_in, function, args, kwargs)
    if function in _EXITS:
        return _call_with(_on_host, function, args, kwargs)
    if function not in _FUNCTIONS:
        _refuse(name)
    try:
        inspect.signature(_FUNCTIONS[function]).bind(*args, **kwargs)
    except TypeError as error:
        _refuse(f"{name} with these arguments ({error})")
    return _FUNCTIONS[function](*args, **kwargs)
