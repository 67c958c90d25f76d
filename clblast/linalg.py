"""Factorisations and solvers, with NumPy's and SciPy's names, conventions and results.

NumPy in gives NumPy out, and an Array in gives Arrays out. Leading axes are a batch. Each function
also takes `device`, for operands on the host.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from numpy.linalg import LinAlgError as LinAlgError

from clblast import _core
from clblast._core import Array
from clblast.array_api import linalg as _on_arrays


def _leaves(items: tuple[Any, ...]) -> Iterator[Any]:
    for x in items:
        yield from x if isinstance(x, tuple | list) else [x]


def _downloaded(result: Any) -> Any:
    if isinstance(result, tuple):
        return getattr(type(result), "_make", tuple)(map(_downloaded, result))
    return result.numpy()[()] if isinstance(result, Array) else result


def _for_any_array(function: Callable[..., Any]) -> Callable[..., Any]:
    """The first operand goes to the device, and the others follow it there."""
    takes_factors = function.__name__ in ("cho_solve", "lu_solve")
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Any, device: Any = None, **kwargs: Any) -> Any:
        if not args:
            given = signature.bind(**kwargs)
            args, kwargs = given.args, given.kwargs
        first, *rest = args
        arrays = [x for x in _leaves((*args, *kwargs.values())) if isinstance(x, Array)]
        place = arrays[0].device if arrays and device is None else _core._find_device(device)
        if any(x.device is not place for x in arrays):
            raise ValueError("the operands are on different devices; move one with to_device()")
        matrices, *others = first if takes_factors else [first]
        first = _core.asarray(matrices, device=place)
        result = function((first, *others) if takes_factors else first, *rest, **kwargs)
        return result if arrays else _downloaded(result)

    call.__module__ = __name__
    return call


cho_factor = _for_any_array(_on_arrays.cho_factor)
cho_solve = _for_any_array(_on_arrays.cho_solve)
cholesky = _for_any_array(_on_arrays.cholesky)
cond = _for_any_array(_on_arrays.cond)
cross = _for_any_array(_on_arrays.cross)
det = _for_any_array(_on_arrays.det)
diagonal = _for_any_array(_on_arrays.diagonal)
eigh = _for_any_array(_on_arrays.eigh)
eigvalsh = _for_any_array(_on_arrays.eigvalsh)
inv = _for_any_array(_on_arrays.inv)
lstsq = _for_any_array(_on_arrays.lstsq)
lu_factor = _for_any_array(_on_arrays.lu_factor)
lu_solve = _for_any_array(_on_arrays.lu_solve)
matmul = _for_any_array(_on_arrays.matmul)
matrix_norm = _for_any_array(_on_arrays.matrix_norm)
matrix_power = _for_any_array(_on_arrays.matrix_power)
matrix_rank = _for_any_array(_on_arrays.matrix_rank)
matrix_transpose = _for_any_array(_on_arrays.matrix_transpose)
outer = _for_any_array(_on_arrays.outer)
pinv = _for_any_array(_on_arrays.pinv)
qr = _for_any_array(_on_arrays.qr)
slogdet = _for_any_array(_on_arrays.slogdet)
solve = _for_any_array(_on_arrays.solve)
solve_triangular = _for_any_array(_on_arrays.solve_triangular)
svd = _for_any_array(_on_arrays.svd)
svdvals = _for_any_array(_on_arrays.svdvals)
tensordot = _for_any_array(_on_arrays.tensordot)
trace = _for_any_array(_on_arrays.trace)
vecdot = _for_any_array(_on_arrays.vecdot)
vector_norm = _for_any_array(_on_arrays.vector_norm)
