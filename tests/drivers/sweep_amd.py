"""Every portable kernel at its defaults, compiled for AMD's GPUs. `make amd` runs this."""

import numpy as np
import pytest
from amd import CARDS, MAIN_CALLS, OTHER_CALLS, SQUARE, check_call, check_source, source_of
from layers import ACTIVATIONS, E4M3, E5M2
from reference import DTYPES, is_complex

CODES = dict(float16=0, float32=2, float64=3, complex64=4, complex128=5)  # see prelude.cl
MAP = dict(X_DTYPE="INPUT", Y_DTYPE="INPUT", W_DTYPE=6, FLAT=0, WGS=256, WPT=2, VW=4)
FOLD = dict(METHOD=0, ARITY=1, STEP="a + x", IDENTITY=0, COMBINE="a + b", RESULT="a", FLAT=0)
PRODUCT = dict(CARRIES_EXPONENT=1, STEP="times(a, x)", IDENTITY="from_real(1)")
PIECES = dict(WGS=256, PIECES=4, VW="(16 / sizeof(input))")
UNPLANNED = {
    "listed": ("map/xaxpy.cl", MAP | dict(NEW_Z="AXPBY(x)", ARRAYS=5, TRAITS=6, SCALARS=3)),
    "divide": ("map/xaxpy.cl", MAP | dict(NEW_Z="quotient(x, y)", ARRAYS=3, TRAITS=0, SCALARS=0)),
    "sum over axes": ("reduce/xdot.cl", FOLD | PIECES),
    "product over axes": ("reduce/xdot.cl", FOLD | PRODUCT | PIECES),
    "running product": ("scan/scan.cl", PRODUCT | dict(GROUP_SIZE=64, SEGMENT=64)),
    "pattern": ("bench/pattern.cl", dict(GROUP_SIZE=256)),
}
pytestmark = pytest.mark.parametrize("architecture", CARDS)


@pytest.mark.parametrize(
    ("call", "dtype"),
    [
        pytest.param(call, dtype, id=f"{call[0]}-{dtype}")
        for call in MAIN_CALLS + OTHER_CALLS
        for dtype in DTYPES + ["bfloat16"] * (call[0] == "gemm")
        if not (call[0] == "rotmg" and is_complex(dtype))
    ],
)
def test_a_routines_kernels(call, dtype, architecture):
    check_call(architecture, dtype, *call)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name])
def test_the_activations(activation, dtype, architecture):
    check_call(architecture, dtype, "gemm", [SQUARE] * 2, dict(activation=activation))


@pytest.mark.parametrize("side", [100, 4096])
@pytest.mark.parametrize(
    "dtypes",
    [
        ["int8", "int8", "int32"],
        ["int8", "int8", "float16"],
        [E4M3, E4M3, "float32"],
        [E5M2, E4M3, "bfloat16"],
        ["float16", "int8", "float16"],
    ],
    ids="-".join,
)
def test_8_bit_inputs(dtypes, side, architecture):
    check_call(architecture, dtypes, "gemm", [(side, side)] * 3, {})


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", UNPLANNED)
def test_the_other_kernels(name, dtype, architecture):
    file, defines = UNPLANNED[name]
    source = source_of(file, INPUT=CODES[dtype], OUTPUT=CODES[dtype], **defines)
    check_source(source, architecture, dtype)


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize(("group_size", "local_numbers"), [(32, 128), (256, 0)])
@pytest.mark.parametrize("name", ["cholesky", "lu", "qr", "jacobi"])
def test_panel(name, group_size, local_numbers, dtype, architecture):
    defines = dict(GROUP_SIZE=group_size, LOCAL_NUMBERS=local_numbers)
    source = source_of(f"factor/{name}.cl", INPUT=CODES[dtype], OUTPUT=CODES[dtype], **defines)
    check_source(source, architecture, dtype)


def panel_kernels(size):
    """The other families' files, with their defaults for elements of so many bytes."""
    row, loads = 256 // size, min(32, 256 // size)
    yield "rows_cholesky", dict(GROUP_SIZE=128, WIDTH=min(64, row))
    yield "rows_lu", dict(GROUP_SIZE=128, WIDTH=min(32, row))
    yield "rows_jacobi", dict(GROUP_SIZE=3 * min(64, row), WIDTH=min(64, row))
    for rows in (4, 16):
        strip = dict(ROWS=rows, COLS=min(8, row // rows))
        yield from [("strips_lu", strip), ("strips_qr", strip)]
    yield "strips_unpack", dict(SPAN=8)
    yield "tall_lu", dict(MOST_NOMINEES=272, STEPS=2, ROWS_AT_ONCE=loads // 2, COLS_AT_ONCE=loads)
    yield "whole_rows", dict(AT_ONCE=8)


@pytest.mark.parametrize(
    ("name", "defines", "dtype"),
    [(*each, dtype) for dtype in DTYPES[1:] for each in panel_kernels(np.dtype(dtype).itemsize)],
)
def test_the_other_panel_families(name, defines, dtype, architecture):
    shared = dict(INPUT=CODES[dtype], OUTPUT=CODES[dtype], GROUP_SIZE=256, WIDEST_PANEL=128)
    check_source(source_of(f"factor/{name}.cl", **shared | defines), architecture, dtype)
