"""A quick share of sweep_amd.py, and the proof that its checks can fail."""

import pytest
from amd import CARDS, MAIN_CALLS, check_call, needs_amd_tools, spills

pytestmark = needs_amd_tools


@pytest.mark.parametrize("architecture", CARDS)
@pytest.mark.parametrize("call", MAIN_CALLS, ids=lambda call: call[0])
def test_it_compiles_strictly_and_spills_nothing(call, architecture):
    check_call(architecture, "float32", *call)


def test_complex_trsm_spills_nothing():
    check_call("gfx1100", "complex64", "trsm", [(128, 128), (128, 4096)], {})


def test_an_array_in_memory_is_noticed():
    source = """kernel void f(global int *x) {
      int values[999];
      for (int i = 0; i < 999; i++) values[i] = x[i];
      x[0] = values[x[1]];
    }\n"""
    assert spills(source, "gfx90a", "float32") >= 999 * 4


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [("*x *= 0.1;", "requires cl_khr_fp64"), ("*x = ({ 1; });", "GNU statement expression")],
)
def test_what_a_driver_might_lack_is_refused(statement, complaint):
    with pytest.raises(AssertionError, match=complaint):
        spills(f"kernel void f(global float *x) {{ {statement} }}\n", "gfx90a", "float32")
