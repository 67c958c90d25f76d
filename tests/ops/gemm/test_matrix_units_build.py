"""NVIDIA's kernels without a card: clang compiles them, and their PTX is rewritten."""

import contextlib
import re

import numpy as np
import pytest
from nvidia import card, compile_for_nvidia, needs_clang, parameters_of, plan
from slow import slow

import clblast
from clblast._core import _testing

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

PTX = """\
.version 8.7
.target sm_90, texmode_independent
.entry gemm(.param .u32 m)
.reqntid 384, 1, 1
{
  // an ordinary comment
  //sm_90a wgmma.fence.sync.aligned;
  //sm_90a-entry .maxnreg 168
  ret;
}
"""


def test_rewriting_uncovers_instructions_and_moves_directives():
    expected = (
        PTX.replace("sm_90,", "sm_90a,")
        .replace("//sm_90a wgmma", "wgmma")
        .replace("1, 1\n{", "1, 1\n.maxnreg 168\n{")
    )
    assert _testing.rewrite_ptx(PTX) == expected
    assert _testing.rewrite_ptx(PTX.replace("sm_90,", "sm_90a,")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\x7fELF", "not PTX"),
        (PTX.replace(".target sm_90", ".target sm_89"), "not PTX text for sm_90"),
        (PTX.replace("8.7", "8.4"), "too old"),
        (PTX.replace("8.7", "-" + "9" * 30), "too old"),
    ],
)
def test_rewriting_refuses_what_it_does_not_know(text, cause):
    with pytest.raises(clblast.Error, match=cause):
        _testing.rewrite_ptx(text)


@needs_clang
@pytest.mark.parametrize(
    ("sm", "dtype", "math", "layout", "instruction"),
    [
        (90, "float16", None, "NN", r"wgmma\.mma_async.*f16\.f16 .*, 0, 1;"),
        slow(90, "bfloat16", None, "TT", r"wgmma\.mma_async.*bf16\.bf16 .*, 1, 0;"),
        (90, "float32", "fast", "TN", r"wgmma\.mma_async.*tf32"),
        (90, "float32", None, "NN", r"wgmma\.mma_async.*bf16"),
        slow(90, "complex64", None, "NN", r"wgmma\.mma_async.*bf16"),
        (90, "float64", None, "NT", r"mma\.sync.*m16n8k4"),
        slow(90, "complex128", None, "TN", r"mma\.sync.*m16n8k4"),
        (80, "float16", None, "TN", r"ldmatrix.*\.trans"),
        (80, "float32", "fast", "NT", r"mma\.sync.*tf32"),
        (80, "float32", None, "NN", r"mma\.sync.*bf16"),
        slow(80, "complex128", None, "NN", r"mma\.sync.*m8n8k4"),
    ],
)
def test_clang_compiles_each_kind_of_kernel(sm, dtype, math, layout, instruction):
    launches = plan(card(sm), dtype, 4096, 4096, 4096, layout, math=math).launches
    *_, ptx = (compile_for_nvidia(launch.source) for launch in launches)
    assert re.search(instruction, ptx)
    assert ("cp.async.bulk.tensor" if "wgmma" in instruction else "cp.async.cg") in ptx
    # The driver's own compiler must meet none of Hopper's instructions, and the assembler all.
    hidden = r"^(?!\s*//).*(wgmma|tensormap|setmaxnreg)"
    assert not re.search(hidden, ptx, re.MULTILINE)
    if sm == 90:
        ptx = re.sub(r"\.version .*\n\.target sm_80", ".version 8.5\n.target sm_90", ptx)
        assert "//sm_90a " not in _testing.rewrite_ptx(ptx)


@needs_clang
@pytest.mark.parametrize(
    ("routine", "instruction"), [("trmm", "bar.sync 1"), ("syrk", "wgmma"), ("syr2k", "wgmma")]
)
def test_clang_compiles_hoppers_triangles(routine, instruction):
    a, b = np.empty((2, 4096, 4096), "float16")
    launches = clblast.explain(routine, a, b, device=card(90)).launches
    (gemm,) = (launch for launch in launches if launch.entry == "gemm")
    assert instruction in compile_for_nvidia(gemm.source)


@needs_clang
def test_clang_compiles_a_tile_that_is_no_power_of_two():
    device, parameters = card(90), parameters_of("GemmWgmma", 192, 160, 4, 1, 1)
    with clblast.override_parameters("GemmWgmma", parameters, dtype="float16", device=device):
        (launch,) = plan(device, "float16", 2048, 2048, 2048).launches
    assert "m64n160k16" in compile_for_nvidia(launch.source)


@needs_clang
def test_clang_compiles_the_widening_of_tiles():
    a, b = np.empty((256, 4096), "float16"), np.empty((4096, 4096), "int8")
    (launch,) = clblast.explain("gemm", a, b, device=card(90)).launches
    ptx = compile_for_nvidia(launch.source)
    assert "sub.f16x2" in ptx and re.search(r"wgmma\.mma_async.*f32\.f16\.f16", ptx)


def local_bytes_of(ptx):
    return int(re.search(r"\.shared .*\[(\d+)\]", ptx)[1])


@needs_clang
@pytest.mark.parametrize(("padding", "shifts"), [(2, False), (1, True)])
def test_the_fullest_ring_leaves_the_driver_its_share_of_local_memory(padding, shifts):
    """A gathered tile's places come on top of the stages, and so do a shifted one's barriers."""
    images, filters = (np.empty((n, h, w, 64), "float16") for n, h, w in [(16, 6, 60), (128, 3, 3)])
    operands = (np.moveaxis(x, 3, 1) for x in (images, filters))
    plan = clblast.explain("convgemm", *operands, padding=padding, device=card(90))
    assert plan.kernel == "ConvgemmWgmma" and ("SHIFTS" in plan.launches[-1].defines) == shifts
    ptx = compile_for_nvidia(plan.launches[-1].source)
    assert 200 << 10 < local_bytes_of(ptx) < 226 << 10


@needs_clang
@pytest.mark.parametrize("shape", [(9, 9, 1001), (33, 33, 4097), (2047, 2047, 2047)])
@pytest.mark.parametrize("tile", [(64, 16, 64, 4, 1, 4, 1), (64, 64, 64, 2, 2, 2, 1), None])
def test_lines_that_start_at_odd_elements_still_fit_local_memory(shape, tile):
    device = card(86)
    with contextlib.ExitStack() as stack:
        if tile:
            chosen = parameters_of("GemmMma", *tile) | {"REALIGN": 1}
            stack.enter_context(
                clblast.override_parameters("GemmMma", chosen, dtype="float16", device=device)
            )
        launches = plan(device, "float16", *shape, "TN").launches
    (gemm,) = (launch for launch in launches if launch.entry == "gemm")
    assert local_bytes_of(compile_for_nvidia(gemm.source)) <= 47 << 10


@pytest.mark.parametrize(
    ("kernel", "dtype", "base", "others"),
    [
        ("GemmWgmma", "float16", (128, 128, 2, 2, 1), (64, 64, 3, 1, 2)),
        ("GemmWgmmaSplit", "float32", (64, 64, 2, 2, 1), (128, 128, 3, 1, 2)),
        ("GemmMma", "float16", (64, 64, 32, 2, 2, 2, 1), (32, 32, 64, 1, 1, 3, 2)),
        ("GemmMmaSplit", "float32", (64, 64, 32, 2, 2, 2, 1), (32, 32, 16, 1, 1, 3, 2)),
    ],
)
def test_each_parameter_reaches_the_code_or_the_launch(kernel, dtype, base, others):
    device, base = card(90), parameters_of(kernel, *base)

    def product(parameters):
        with clblast.override_parameters(kernel, parameters, dtype=dtype, device=device):
            launches = plan(device, dtype, 256, 256, 1024).launches
        return next(launch for launch in launches if launch.entry == "gemm")

    for name, value in parameters_of(kernel, *others).items():
        changed = product(base | {name: value})
        if name == "SLICES":
            assert changed.groups == value * product(base).groups
        else:
            assert changed.defines[name] == value
