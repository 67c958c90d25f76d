# The routines of level 1, which clblast._core holds.

from typing import Any, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clblast._core import Array, _DeviceLike, _Output, _Scalar

_Other = TypeVar("_Other", bound=Array | NDArray[Any])
_Real: TypeAlias = np.floating[Any]
_Number: TypeAlias = np.inexact[Any]

def axpy(
    x: ArrayLike, y: _Output, *, alpha: _Scalar = 1, device: _DeviceLike = None
) -> _Output: ...
def swap(x: _Output, y: _Other, *, device: _DeviceLike = None) -> tuple[_Output, _Other]: ...
def scal(x: _Output, *, alpha: _Scalar, device: _DeviceLike = None) -> _Output: ...
@overload
def copy(x: ArrayLike, y: _Output, *, device: _DeviceLike = None) -> _Output: ...
@overload
def copy(x: ArrayLike, y: None = None, *, device: _DeviceLike = None) -> Any: ...
@overload
def dot(x: ArrayLike, y: ArrayLike, *, out: _Output, device: _DeviceLike = None) -> _Output: ...
@overload
def dot(x: ArrayLike, y: ArrayLike, *, out: None = None, device: _DeviceLike = None) -> _Number: ...
@overload
def nrm2(x: ArrayLike, *, out: _Output, device: _DeviceLike = None) -> _Output: ...
@overload
def nrm2(x: ArrayLike, *, out: None = None, device: _DeviceLike = None) -> _Real: ...
@overload
def sum(x: ArrayLike, *, out: _Output, device: _DeviceLike = None) -> _Output: ...
@overload
def sum(x: ArrayLike, *, out: None = None, device: _DeviceLike = None) -> _Number: ...
@overload
def iamax(x: ArrayLike, *, out: _Output, device: _DeviceLike = None) -> _Output: ...
@overload
def iamax(x: ArrayLike, *, out: None = None, device: _DeviceLike = None) -> np.int64: ...
def rot(
    x: _Output, y: _Other, *, c: _Scalar, s: _Scalar, device: _DeviceLike = None
) -> tuple[_Output, _Other]: ...
def rotm(
    x: _Output, y: _Other, param: ArrayLike, *, device: _DeviceLike = None
) -> tuple[_Output, _Other]: ...
def rotg(
    a: _Scalar, b: _Scalar, *, device: _DeviceLike = None
) -> tuple[_Number, _Number, _Real, _Number]: ...
def rotmg(
    d1: _Scalar, d2: _Scalar, x1: _Scalar, y1: _Scalar, *, device: _DeviceLike = None
) -> tuple[_Real, _Real, _Real, Any]: ...

# These take the same arguments.
dotu = dot
dotc = dot
asum = nrm2
iamin = iamax
imax = iamax
imin = iamax
