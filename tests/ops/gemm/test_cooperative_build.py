"""Each row of GemmCooperative at its defaults, through the compiler for its real target."""

import re

import pytest
from amd import needs_amd_tools
from assembly import compiled, is_plain, needs_ocloc
from nvidia import compile_for_nvidia, needs_clang, plan
from slow import slow_if
from vendors import DIRECT, GPUS, ROWS, SPLIT, card, distinct, pin, plan_at_defaults

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

COMPLEX = {"float32": "complex64", "float64": "complex128"}
EPILOGUE = dict(bias=[0.0] * 4096, scale_a=[[1.0]] * 4096, activation="gelu", beta=1)


def cases(*prefixes, marks=()):
    """CI has time for every instruction, but not for complex numbers or epilogues."""
    rows = [row for row in ROWS if row[0].startswith(prefixes)]
    more = [(gpu, kernel, COMPLEX[dtype], {}) for gpu, kernel, dtype in rows if dtype in COMPLEX]
    more += [(*row, EPILOGUE) for row in rows if row[2] in ("float16", "float32")]
    chosen = [slow_if(False, *row, {}) for row in rows] + [slow_if(True, *case) for case in more]
    return [pytest.param(*case.values, marks=[*case.marks, *marks]) for case in chosen]


def products(gpu, kernel, dtype, options):
    launches = distinct(plan_at_defaults(gpu, kernel, dtype, **options).launches)
    return [launch for launch in launches if launch.entry == "gemm"]


@pytest.mark.parametrize(
    ("gpu", "kernel", "dtype", "options"),
    cases("gfx", marks=[needs_amd_tools]) + cases("acm", "pvc", marks=[needs_ocloc]),
)
def test_the_loop_has_every_product_and_nothing_spills(gpu, kernel, dtype, options):
    launches = products(gpu, kernel, dtype, options)
    assert not is_plain(launches[0].source)
    for launch in launches:
        code, of = compiled(launch.source, gpu), launch.defines
        assert code.spilled == 0
        each = of["INSTRUCTION_M"] * of["INSTRUCTION_N"] * of["WARPS_M"] * of["WARPS_N"]
        assert code.products >= of["TILE_M"] * of["TILE_N"] // each


def guard_case(gpu, dtype):
    """CI has time for one GPU of each vendor."""
    tools = needs_amd_tools if gpu.startswith("gfx") else needs_ocloc
    is_slow = dtype != "float32" or gpu not in ("gfx942", "pvc")
    return pytest.param(gpu, dtype, marks=[tools, *[pytest.mark.large] * is_slow])


@pytest.mark.parametrize(
    ("gpu", "dtype"),
    [
        guard_case(gpu, dtype)
        for gpu, kernel, dtype in ROWS
        if kernel == SPLIT and not gpu.startswith("sm")
    ],
)
def test_the_guard_and_the_packing_compile_too(gpu, dtype):
    for launch in distinct(plan_at_defaults(gpu, SPLIT, dtype).launches):
        # Intel's compiler keeps a work-item's 128 bytes of the packing in memory.
        is_excused = launch.entry == "pack" and not gpu.startswith("gfx")
        assert compiled(launch.source, gpu).spilled <= 16 * 128 * is_excused, launch.entry


@needs_clang
@pytest.mark.parametrize(("gpu", "kernel", "dtype", "options"), cases("sm"))
def test_nvidias_rows_use_no_special_instruction_but_the_product(gpu, kernel, dtype, options):
    ptx = compile_for_nvidia(products(gpu, kernel, dtype, options)[0].source)
    shapes = set(re.findall(r"mma\.sync\.aligned\.(\w+)", ptx))
    assert len(shapes) == 1 and not re.search(r"ldmatrix|cp\.async|shfl", ptx)
    assert (gpu == "sm_75") == (shapes <= {"m16n8k8", "m8n8k16"})


@pytest.mark.parametrize("gpu", [gpu for gpu in GPUS if gpu != "sm_86"])
def test_a_large_product_takes_the_units_and_a_small_one_does_not(gpu):
    dtype = "bfloat16" if gpu == "gfx90a" else "float16"
    assert plan(card(gpu), dtype, 4096, 4096, 4096).kernel == DIRECT
    for sides in [(200, 200, 200), (1, 4096, 4096), (4096, 4096, 4)]:
        assert plan(card(gpu), dtype, *sides).kernel != DIRECT


@pytest.mark.parametrize(
    ("gpu", "dtype", "math", "kernel"),
    [
        ("gfx942", "float32", None, SPLIT),
        ("gfx942", "float32", "fast", SPLIT),
        ("gfx942", "float32", "ieee", None),
        ("gfx942", "float64", None, DIRECT),
        ("gfx1100", "float32", None, None),
        ("gfx1100", "float64", None, SPLIT),
        ("gfx1100", "float64", "ieee", None),
        ("sm_75", "bfloat16", None, None),
        ("pvc", "float64", None, None),
        ("sm_86", "float16", None, None),
    ],
)
def test_the_choice_follows_the_rates_and_the_math(gpu, dtype, math, kernel):
    chosen = plan(card(gpu), dtype, 4096, 4096, 4096, math=math).kernel
    assert chosen == kernel if kernel else chosen not in (DIRECT, SPLIT)


@pytest.mark.parametrize(("gpu", "kernel", "dtype"), ROWS)
def test_the_defaults_are_valid_for_any_shape(gpu, kernel, dtype):
    device = card(gpu, local_bytes=32 << 10, max_group_size=256)
    for m, n, k in [(1, 1, 64), (17, 9000, 100), (5000, 33, 70_000), (3000, 3000, 3000)]:
        values = clblast.retrieve_parameters(kernel, dtype=dtype, device=device, m=m, n=n, k=k)
        with clblast.override_parameters(kernel, values, dtype=dtype, device=device):
            assert clblast.retrieve_parameters(kernel, dtype=dtype, device=device) == values


@pytest.mark.parametrize(
    ("gpu", "dtype", "values", "cause"),
    [
        ("gfx1100", "float16", (96, 64, 32, 2, 2, 2, 1), "powers of two"),
        ("gfx1100", "float16", (16, 64, 32, 2, 2, 2, 1), "smaller than the matrix instruction"),
        ("gfx942", "int8", (64, 64, 16, 2, 2, 2, 1), "shorter than the matrix instruction"),
        ("sm_75", "float16", (64, 64, 8, 2, 2, 2, 1), "at least 32 bytes"),
        ("gfx942", "float16", (128, 128, 32, 4, 2, 2, 1), "work-groups"),
        ("pvc", "float16", (128, 128, 32, 2, 2, 2, 1), "registers"),
        ("sm_75", "float16", (128, 128, 64, 4, 2, 2, 1), "local memory"),
        ("sm_75", "bfloat16", (64, 64, 32, 2, 2, 2, 1), "does not serve bfloat16"),
    ],
)
def test_a_bad_override_names_its_cause(gpu, dtype, values, cause):
    with pytest.raises(ValueError, match=cause):
        pin(card(gpu), DIRECT, dtype, *values)
