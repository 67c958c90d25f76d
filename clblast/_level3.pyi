# The routines of level 3, which clblast._core holds.

from typing import Any, Literal, overload

from numpy.typing import ArrayLike

from clblast._core import _DeviceLike, _Math, _Output, _Scalar, _Trans

@overload
def gemm(
    a: ArrayLike,
    b: ArrayLike,
    c: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans_a: _Trans = False,
    trans_b: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def gemm(
    a: ArrayLike,
    b: ArrayLike,
    c: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans_a: _Trans = False,
    trans_b: _Trans = False,
    math: _Math = None,
    device: _DeviceLike = None,
) -> Any: ...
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

# These take the same arguments.
hemm = symm
herk = syrk
her2k = syr2k
trsm = trmm
