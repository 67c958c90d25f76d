"""Every portable kernel at its defaults, compiled for AMD's GPUs. `make amd` runs this."""

import pytest
from amd import CARDS, MAIN_CALLS, OTHER_CALLS, check_call, check_source, source_of
from reference import DTYPES, is_complex

CODES = dict(float16=0, float32=2, float64=3, complex64=4, complex128=5)  # see prelude.cl
UNPLANNED = {
    "tuner/pattern.cl": dict(GROUP_SIZE=256),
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


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("file", UNPLANNED)
def test_the_other_kernels(file, dtype, architecture):
    source = source_of(file, INPUT=CODES[dtype], OUTPUT=CODES[dtype], **UNPLANNED[file])
    check_source(source, architecture, dtype)
