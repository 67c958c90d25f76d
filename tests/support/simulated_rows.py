"""What runs inside Oclgrind for a row of GemmCooperative; see oclgrind.py."""

import warnings

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import numpy as np
from awkward import operands
from layers import as_floats, assert_layer, values
from reference import exact_product
from vendors import DIRECT, SPLIT, math_for, pin, stand_in

import clblast
from clblast._parameters import Question


def at_the_end(data, device):
    """Oclgrind knows only a buffer's bounds. The pool does not round this size up."""
    whole = np.zeros(max(256, 1 << (data.size - 1).bit_length()), data.dtype)
    whole[-data.size :] = data.ravel()
    return clblast.asarray(whole, device=device)[-data.size :].reshape(data.shape)


def run_row(gpu, kernel, dtype, stages):
    """Several warps, steps and strips, with an edge on every side."""
    warnings.filterwarnings("ignore", "the override pins")
    device, math = stand_in(gpu, shares_host_memory=True), math_for(gpu, dtype)
    is_bytes = dtype == "int8" or (kernel, dtype) == (SPLIT, "float64")
    step = 32 if is_bytes else 8 if dtype == "float64" else 16
    # Strassen's method takes minutes.
    scaled = 1 if dtype == "float64" and gpu != "sm_86" else 2
    more = dict(SCALED=scaled) if kernel == SPLIT else {}
    warps_m = 4 if gpu == "acm-g10" and kernel == SPLIT else 1  # for its few registers
    pin(device, kernel, dtype, 32, 32, step, warps_m, 2, stages, 1, **more)
    question = Question(kernel, device, dtype, trans_b=True, math=math)
    clblast._core._testing.waive_self_test(question, more.get("SCALED", 0))
    for narrow in ["float16", "bfloat16"] * (kernel == SPLIT):
        subnormals = Question(DIRECT, device, narrow, trans_b=True, math="ieee")
        clblast._core._testing.waive_self_test(subnormals, False)

    for k in [80] if kernel == SPLIT else [5 * step // 2, step // 2]:
        multiply(device, kernel, values((19, k), dtype), values((21, k), dtype, 1), math)
    if (kernel, dtype) == (SPLIT, "float32"):  # the second cannot be balanced
        for kind in ("graded to the limits", "near overflow"):
            a, b = operands(kind, dtype, 19, 21, 75)
            multiply(device, kernel, a, b.T, math)
    if (gpu, dtype) == ("sm_75", "float64"):  # its magnitudes refute the cell
        a, b = np.repeat(np.eye(2), 40, axis=1)
        multiply(device, kernel, np.tile(a, (19, 1)), np.tile(b, (21, 1)), math)
    if gpu.startswith("sm_") and dtype == "float16":
        pin(device, kernel, dtype, 32, 32, 32, 1, 1, stages, 1)
        question = Question(kernel, device, dtype, trans_a=True, math=math)
        clblast._core._testing.waive_self_test(question, 0)
        for k in [75, 3]:
            a, b = values((24, k), dtype), values((8, k), dtype, 1)
            multiply(device, kernel, a, b, math, along_k=False)


def multiply(device, kernel, a, b, math, along_k=True):
    """`b` comes transposed."""
    k = a.shape[1]
    x, y = (
        at_the_end(each, device) if along_k else at_the_end(each.T, device).T for each in (a, b)
    )
    z = at_the_end(np.zeros((len(a), len(b)), "int32" if a.dtype == np.int8 else a.dtype), device)
    with clblast.profile() as calls:
        clblast.gemm(x, y.T, z, math=math)
    assert calls[0].kernel == kernel
    assert_layer(z.numpy(), *exact_product(as_floats(a), as_floats(b.T)), k)
