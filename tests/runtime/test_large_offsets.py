"""Levels 1 and 2 on views that reach past element 2^31. Pages that stay untouched cost nothing.

A routine must give the same result there as on small, dense copies, which test_routines.py checks.
"""

import numpy as np
import pytest
from lacking import require_buffer
from reference import random

import clblast

PITCH = 2**25 + 3
ROWS = 67  # the last three start past 2^31
N = 17

# Each letter is an operand: a vector, a matrix, a band or a packed triangle.
OPERANDS = {
    **dict.fromkeys(["scal", "nrm2", "asum", "sum", "iamax", "iamin", "imax", "imin"], "v"),
    **dict.fromkeys(["swap", "copy", "axpy", "dot", "rot"], "vv"),
    **dict.fromkeys(["gemv", "symv"], "mvv"),
    **dict.fromkeys(["gbmv", "sbmv"], "bvv"),
    **dict(had="vvv", spmv="pvv", trmv="mv", tbmv="bv", tpmv="pv", trsv="mv", tbsv="bv", tpsv="pv"),
    **dict(ger="vvm", syr="vm", spr="vp", syr2="vvm", spr2="vvp"),
}
SHAPES = {"v": (N,), "m": (N, N), "b": (12, N), "p": (N * (N + 1) // 2,)}
OPTIONS = {"gbmv": dict(kl=4, ku=7), "rot": dict(c=0.5, s=0.25), "scal": dict(alpha=3)}


@pytest.fixture(scope="module")
def rows():
    require_buffer(2 * ROWS * PITCH)
    return clblast.empty((ROWS, PITCH), "float16")


def place(rows, index, shape, where):
    """Each operand has columns of its own."""
    own = rows[:, 1000 * index :]
    if where == "offset":
        return own[-1, : np.prod(shape)].reshape(shape)
    if len(shape) == 1 and shape[0] > N:  # a packed triangle takes a stride of its own
        return rows.reshape(-1)[5000::14_500_003][: shape[0]]
    own = own[2::4] if where == "strides" else own[::-4]
    return own[:, 0] if len(shape) == 1 else own[:, : shape[0]].T


@pytest.mark.parametrize("where", ["offset", "strides", "negative strides"])
@pytest.mark.parametrize("name", OPERANDS)
def test_a_view_past_two_to_the_31(rows, name, where):
    data = [random(SHAPES[kind], "float16", i) for i, kind in enumerate(OPERANDS[name])]
    options = OPTIONS.get(name, dict(unit_diagonal=True) if name.endswith("sv") else {})
    far = [place(rows, i, x.shape, where) for i, x in enumerate(data)]
    near = [clblast.asarray(x) for x in data]
    for view, x in zip(far, data, strict=True):
        view[...] = x
    results = [getattr(clblast, name)(*operands, **options) for operands in (far, near)]
    pairs = [results] if isinstance(results[0], np.generic) else zip(far, near, strict=True)
    for ours, expected in pairs:
        np.testing.assert_allclose(ours, expected, rtol=2e-3, atol=1e-3, equal_nan=False)
