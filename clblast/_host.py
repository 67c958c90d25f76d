"""Reading operands on the host that are not plain NumPy arrays, without losing what they mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MAX_AXES = 32  # which also ends the walk through a list that holds itself


def as_ndarray(x: Any, name: str, meets_floats: bool = False) -> NDArray[Any]:
    """The elements of x, in its own memory where it has any."""
    try:
        if isinstance(x, list | tuple | int):
            return _from_python(x, name, meets_floats)
        array = _from_dlpack(x) if _needs_dlpack(x) else np.asanyarray(x)
    except ValueError as error:  # such as a ragged list's
        raise ValueError(f"{name} cannot be read as an array: {error}") from None
    _refuse_mask(array, name)
    return array


def _refuse_mask(array: Any, name: str) -> None:
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError(
            f"{name} has masked elements, but a device keeps no mask; "
            "pass its filled() or its compressed()"
        )


def _leaf_types(items: Any, name: str, depth: int = 0) -> set[type]:
    """The types in a nest of lists. NumPy would drop the masks of arrays among them."""
    types = set(map(type, items))
    nested = {kind for kind in types if issubclass(kind, list | tuple)}
    if depth > _MAX_AXES:
        raise ValueError(f"it has more than {_MAX_AXES} axes")
    if nested or any(issubclass(kind, np.ndarray) for kind in types):
        for item in items:
            if type(item) in nested:
                types |= _leaf_types(item, name, depth + 1)
            elif isinstance(item, np.ndarray):
                _refuse_mask(item, name)
    return types - nested


def _from_python(x: Any, name: str, meets_floats: bool) -> NDArray[Any]:
    types = _leaf_types([x], name)
    array = np.asarray(x)
    are_integers = types <= {int, bool}
    if array.dtype == object and types <= {int, bool, float} and (meets_floats or not are_integers):
        return array.astype(float)
    if int in types and are_integers and array.dtype.kind not in "iu" and not meets_floats:
        raise OverflowError(f"{name} holds an integer that is too large for int64")
    return array


def _needs_dlpack(x: Any) -> bool:
    """NumPy finds the buffer protocol by itself."""
    return hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray) and not _has_buffer(x)


def _has_buffer(x: Any) -> bool:
    try:
        memoryview(x)
    except TypeError:
        return False
    return True


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For what may be a copy, so that nothing is written that would never reach its source."""
    view = array.view()
    view.flags.writeable = False
    return view


def _from_dlpack(x: Any) -> NDArray[Any]:
    # PyTorch exports a lazily negated tensor without its sign.
    if getattr(x, "is_neg", bool)():
        return _read_only(_from_dlpack(x.resolve_neg()))
    try:
        array = np.from_dlpack(x)
    except Exception:  # as for a tensor on a GPU, where its own conversion decides
        if not hasattr(x, "__array__"):
            raise
        return _read_only(np.asanyarray(x))
    return array if array.flags.writeable or _has_dlpack_1(x) else _unlocked(array)


def _has_dlpack_1(x: Any) -> bool:
    try:
        return "dltensor_versioned" in repr(x.__dlpack__(max_version=(1, 0)))
    except TypeError:
        return False


class _Memory:
    def __init__(self, owner: NDArray[Any]) -> None:
        self.owner = owner
        self.__array_interface__ = owner.__array_interface__ | {"data": (owner.ctypes.data, False)}


def _unlocked(array: NDArray[Any]) -> NDArray[Any]:
    """Before 1.0, DLPack could not say read-only, so NumPy takes every tensor for that."""
    return np.asarray(_Memory(array))
