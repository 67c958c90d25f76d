# The routines of level 3, which clblast._core holds.
from typing import Any, Literal, overload

from numpy.typing import ArrayLike

from clblast._core import _DeviceLike, _Math, _Output, _Scalar, _Trans

@overload
def symm(
    a: ArrayLike,
    b: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def symm(
    a: ArrayLike,
    b: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def hemm(
    a: ArrayLike,
    b: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def hemm(
    a: ArrayLike,
    b: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def syrk(
    a: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def syrk(
    a: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def herk(
    a: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def herk(
    a: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def syr2k(
    a: ArrayLike,
    b: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def syr2k(
    a: ArrayLike,
    b: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def her2k(
    a: ArrayLike,
    b: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def her2k(
    a: ArrayLike,
    b: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    trans: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def trmm(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: _Scalar = 1,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: _Output,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def trmm(
    a: ArrayLike,
    b: _Output,
    *,
    alpha: _Scalar = 1,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: None = None,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def trsm(
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: _Scalar = 1,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: _Output,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def trsm(
    a: ArrayLike,
    b: _Output,
    *,
    alpha: _Scalar = 1,
    side: Literal["left", "right"] = "left",
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: None = None,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
