# The routines of level 2, which clblast._core holds.

from typing import Any, SupportsIndex, overload

from numpy.typing import ArrayLike

from clblast._core import _DeviceLike, _Output, _Scalar, _Trans

@overload
def gemv(
    a: ArrayLike,
    x: ArrayLike,
    y: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def gemv(
    a: ArrayLike,
    x: ArrayLike,
    y: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def gbmv(
    a: ArrayLike,
    x: ArrayLike,
    y: _Output,
    *,
    kl: SupportsIndex,
    ku: SupportsIndex,
    m: SupportsIndex | None = None,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def gbmv(
    a: ArrayLike,
    x: ArrayLike,
    y: None = None,
    *,
    kl: SupportsIndex,
    ku: SupportsIndex,
    m: SupportsIndex | None = None,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    trans: _Trans = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def symv(
    a: ArrayLike,
    x: ArrayLike,
    y: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def symv(
    a: ArrayLike,
    x: ArrayLike,
    y: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def sbmv(
    a: ArrayLike,
    x: ArrayLike,
    y: _Output,
    *,
    k: SupportsIndex | None = None,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def sbmv(
    a: ArrayLike,
    x: ArrayLike,
    y: None = None,
    *,
    k: SupportsIndex | None = None,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def spmv(
    ap: ArrayLike,
    x: ArrayLike,
    y: _Output,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def spmv(
    ap: ArrayLike,
    x: ArrayLike,
    y: None = None,
    *,
    alpha: _Scalar = 1,
    beta: _Scalar = 0,
    lower: bool = False,
    device: _DeviceLike = None,
) -> Any: ...
@overload
def trmv(
    a: ArrayLike,
    x: _Output,
    *,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: None = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def trmv(
    a: ArrayLike,
    x: ArrayLike,
    *,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: _Output,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def tbmv(
    a: ArrayLike,
    x: _Output,
    *,
    k: SupportsIndex | None = None,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: None = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def tbmv(
    a: ArrayLike,
    x: ArrayLike,
    *,
    k: SupportsIndex | None = None,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: _Output,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def tpmv(
    ap: ArrayLike,
    x: _Output,
    *,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: None = None,
    device: _DeviceLike = None,
) -> _Output: ...
@overload
def tpmv(
    ap: ArrayLike,
    x: ArrayLike,
    *,
    lower: bool = False,
    trans: _Trans = False,
    unit_diagonal: bool = False,
    out: _Output,
    device: _DeviceLike = None,
) -> _Output: ...
def ger(
    x: ArrayLike, y: ArrayLike, a: _Output, *, alpha: _Scalar = 1, device: _DeviceLike = None
) -> _Output: ...
def syr(
    x: ArrayLike, a: _Output, *, alpha: _Scalar = 1, lower: bool = False, device: _DeviceLike = None
) -> _Output: ...
def spr(
    x: ArrayLike,
    ap: _Output,
    *,
    alpha: _Scalar = 1,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
def syr2(
    x: ArrayLike,
    y: ArrayLike,
    a: _Output,
    *,
    alpha: _Scalar = 1,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...
def spr2(
    x: ArrayLike,
    y: ArrayLike,
    ap: _Output,
    *,
    alpha: _Scalar = 1,
    lower: bool = False,
    device: _DeviceLike = None,
) -> _Output: ...

# These take the same arguments.
hemv = symv
hbmv = sbmv
hpmv = spmv
trsv = trmv
tbsv = tbmv
tpsv = tpmv
geru = ger
gerc = ger
her = syr
hpr = spr
her2 = syr2
hpr2 = spr2
