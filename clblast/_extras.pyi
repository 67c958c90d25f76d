# The routines that reference BLAS lacks, which clblast._core holds.

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias, overload

from numpy.typing import ArrayLike

from clblast._core import _DeviceLike, _Math, _Output, _Scalar, _Trans

_Pair: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

@overload
def had(
    x: ArrayLike,
    y: ArrayLike,
    z: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def had(
    x: ArrayLike,
    y: ArrayLike,
    z: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def omatcopy(
    a: ArrayLike,
    b: _Output,
    *,
    alpha: _Scalar = 1,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def omatcopy(
    a: ArrayLike,
    b: None = None,
    *,
    alpha: _Scalar = 1,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def im2col(
    images: ArrayLike,
    columns: _Output,
    *,
    kernel_size: _Pair,
    stride: _Pair = 1,
    padding: _Pair = 0,
    dilation: _Pair = 1,
    flip: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def im2col(
    images: ArrayLike,
    columns: None = None,
    *,
    kernel_size: _Pair,
    stride: _Pair = 1,
    padding: _Pair = 0,
    dilation: _Pair = 1,
    flip: bool = False,
    device: _DeviceLike = None,
) -> Any: ...
def col2im(
    columns: ArrayLike,
    images: _Output,
    *,
    kernel_size: _Pair,
    stride: _Pair = 1,
    padding: _Pair = 0,
    dilation: _Pair = 1,
    flip: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def convgemm(
    images: ArrayLike,
    filters: ArrayLike,
    out: _Output,
    *,
    stride: _Pair = 1,
    padding: _Pair = 0,
    dilation: _Pair = 1,
    flip: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def convgemm(
    images: ArrayLike,
    filters: ArrayLike,
    out: None = None,
    *,
    stride: _Pair = 1,
    padding: _Pair = 0,
    dilation: _Pair = 1,
    flip: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
