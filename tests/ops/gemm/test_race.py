"""Matrix units that nobody has measured may gain, but never lose: each outcome of their race.

A twin of a GPU meets a driver that lacks its instruction, unless the strict driver switches the
stand-in on. That also holds one of the two kernels back, and so decides the race.
"""

import textwrap
from contextlib import nullcontext

import pytest
from nvidia import plan
from preloading import compile_driver
from processes import run_python
from reference import assert_product, random, same_bits
from slow import slow_if
from vendors import DIRECT, GPUS, card, pin

import clblast
from clblast._devices import describe_units
from clblast._saved_rows import save_row

on_a_cpu = pytest.mark.skipif(clblast.default_device().type != "cpu", reason="needs the stand-in")

# So small a GPU races on the smallest product, and promises a gain on this one.
SMALL = dict(compute_units=1, global_bytes=1 << 25, max_group_size=256, local_bytes=32 << 10)
SIDE = 384

PRELUDE = f"""
import warnings, zlib
import numpy as np, clblast
from clblast._devices import describe_units
from reference import assert_product, random, same_bits
from vendors import card, pin

warnings.simplefilter("error")
device = card(GPU, **{SMALL})
a = clblast.asarray(random(({SIDE}, {SIDE}), "float16"), device=device)

def standing():
    return dict(describe_units(device)[0].rows)["float16"]

def kernel():
    return clblast.explain("gemm", a, a).kernel

def multiply_twice():
    first = clblast.gemm(a, a).numpy()
    assert_product(first, a.numpy(), a.numpy())
    assert same_bits(clblast.gemm(a, a).numpy(), first)
    return zlib.crc32(first)
"""
WINS = dict(STRICT_ONLY="#define ITEMS_M", STRICT_DELAY=500_000)
LOSES = dict(STRICT_ONLY="#define LANES", STRICT_DELAY=500_000)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    driver = compile_driver("strict_driver.c", tmp_path_factory.mktemp("driver"))

    def run(code, gpu="gfx1200", edit=(), **settings):
        program = PRELUDE.replace("GPU", repr(gpu)) + textwrap.dedent(code)
        edits = "\n".join(["#define STAND_IN 0", "#define STAND_IN 1", *edit])
        return run_python(program, LD_PRELOAD=driver, STRICT_EDITS=edits, **settings).stdout

    return run


def standing(device, dtype="float16", **options):
    return dict(describe_units(device, **options)[0].rows)[dtype]


def check_twice(device, dtype="float16"):
    """A product is right, and its first bits stay. Returns its kernel."""
    a = random((SIDE, SIDE), dtype)
    first = clblast.gemm(a, a, device=device)
    assert_product(first, a, a)
    assert same_bits(clblast.gemm(a, a, device=device), first)
    return clblast.explain("gemm", a, a, device=device).kernel


@on_a_cpu
def test_a_winner_serves_from_the_first_call_and_races_only_once(run, tmp_path):
    code = """
        print(multiply_twice(), standing())
        assert kernel() == "GemmCooperative" and standing().startswith("yes: GemmCooperative")
    """
    assert run(code, CLBLAST_CACHE=tmp_path, **WINS) == run(code, CLBLAST_CACHE=tmp_path, **LOSES)


@on_a_cpu
def test_a_loser_is_passed_over_quietly_but_an_override_still_has_it(run, tmp_path):
    code = """
        assert standing().startswith("not tried yet") and kernel() == "GemmCooperative"
        print(multiply_twice())
        assert kernel() == "GemmTiled" and standing().startswith("no: GemmCooperative; it ran")
    """
    later = """
        assert kernel() == "GemmTiled"
        print(multiply_twice())
        warnings.filterwarnings("ignore", "the override pins")
        with pin(device, "GemmCooperative", "float16", 128, 128, 32, 2, 2, 1, 1):
            assert kernel() == "GemmCooperative"
        clblast.clear_cache()
        assert standing().startswith("not tried yet")
    """
    assert run(code, CLBLAST_CACHE=tmp_path, **LOSES) == run(later, CLBLAST_CACHE=tmp_path, **WINS)


@pytest.mark.parametrize("gpu", ["gfx1100", "pvc"])
def test_a_driver_without_the_built_ins_is_no_news_unless_the_user_asked(gpu):
    device = card(gpu, **SMALL)
    assert check_twice(device) != DIRECT
    assert "no: GemmCooperative; the driver could not build" in standing(device)
    with (
        pin(device, DIRECT, "float16", 32, 32, 32, 2, 2, 2, 1),
        pytest.warns(RuntimeWarning) as caught,
    ):
        assert check_twice(device) != DIRECT
    assert any("GemmCooperative failed" in str(each.message) for each in caught)


SUM = "sum += row[k] * col[k];"


FAULTS = {
    "lane layout": ("8 * upper + i), cols", "2 * i + upper), cols"),
    "rounding": (SUM, f"{SUM[:-1]}, sum = as_float(as_int(sum) & -8192);"),
    "sub-group size": ("get_local_id(0) & -lanes", "get_local_id(0) & -2 * lanes"),
    "subnormals": ("FLUSHES_SUBNORMALS 0", "FLUSHES_SUBNORMALS 1"),
}


@on_a_cpu
@pytest.mark.parametrize("fault", [slow_if(name != "rounding", name) for name in FAULTS])
def test_units_that_are_not_as_documented_never_serve(run, fault):
    code = """
        with warnings.catch_warnings(record=True, action="always") as caught:
            multiply_twice()
        (warning,) = caught
        assert "GemmCooperative failed" in str(warning.message) and "wrong" in standing()
        assert kernel() == "GemmTiled"
    """
    run(code, edit=FAULTS[fault], **WINS)


@on_a_cpu
@pytest.mark.large
def test_sums_that_are_off_in_their_last_bits_pass(run):
    """As RDNA 3's are."""
    inexact = f"{SUM[:-1]} - 0x1p-23f * fabs(row[k] * col[k]);"
    run('multiply_twice(); assert kernel() == "GemmCooperative"', "gfx1100", (SUM, inexact), **WINS)


@pytest.mark.parametrize("chooses", ["no", "yes"])
def test_saved_parameters_alone_do_not_bring_a_loser_back(database, chooses):
    device = card("gfx1100", **SMALL)
    assert check_twice(device) != DIRECT
    sizes = " ".join(f"{name}={SIDE}" for name in "mnk")
    values = "TILE_M=64 TILE_N=64 TILE_K=32 WARPS_M=2 WARPS_N=2 STAGES=2 SLICES=1"
    save_row(
        device, f"{DIRECT} float16 {sizes} layout=NN math=ieee | {values} | us=1 chooses={chooses}"
    )
    # Only a row that chooses the family has it tried, and then this driver cannot build it.
    with (
        pytest.warns(RuntimeWarning, match="could not build") if chooses == "yes" else nullcontext()
    ):
        assert check_twice(device) != DIRECT


@on_a_cpu
@pytest.mark.large
@pytest.mark.parametrize("scaled", [0, 1])
def test_float32_is_not_split_on_units_that_flush_its_last_plane(run, scaled):
    plane = ["bfloat16", "float16"][scaled]
    code = f"""
        warnings.filterwarnings("ignore", "the override pins")
        pin(device, "GemmCooperativeSplit", "float32", 64, 64, 32, 2, 2, 1, 1, SCALED={scaled})
        tiny = random((64, 64)) * np.float32(2.0**-120)
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert same_bits(clblast.gemm(tiny, np.eye(64, dtype="f"), device=device), tiny)
        assert any("lose subnormal {plane}" in str(w.message) for w in caught)
    """
    flushed = f"(x.dtype == {plane.upper()} &&"
    run(code, edit=("(FLUSHES_SUBNORMALS &&", flushed))


def test_a_small_product_starts_no_race():
    device = card("gfx1100", max_group_size=256, local_bytes=32 << 10)
    a = random((100, 100), "float16")
    assert_product(clblast.gemm(a, a, device=device), a, a)
    assert standing(device).startswith("not tried yet")


@pytest.mark.large
@pytest.mark.parametrize("routine", ["trmm", "syrk"])
def test_level_3_gives_the_same_bits_before_and_after_a_lost_race(routine):
    device = card("gfx1100", **SMALL)
    a = random((1024, 1024), "float16")
    first, second = (getattr(clblast, routine)(a, a.T.copy(), device=device) for _ in range(2))
    assert standing(device).startswith("no:") and same_bits(first, second)


def test_a_measured_architecture_needs_no_race():
    facts = GPUS["sm_86"] | dict(name="H200", architecture="sm_90", nvidia_sm=90, compute_units=132)
    assert standing(card("sm_86", **facts)).endswith(
        "GemmWgmma; this architecture has been measured"
    )
    assert standing(card("sm_86")).startswith("not tried yet: GemmMma")


def test_the_switch_turns_the_units_off(monkeypatch):
    monkeypatch.setenv("CLBLAST_VENDOR_KERNELS", "0")
    assert standing(card("gfx942")).startswith("no:")
    assert plan(card("gfx942"), "float16", 4096, 4096, 4096).kernel != DIRECT


@pytest.mark.parametrize("lanes", [8, 16])
def test_intels_units_have_the_width_of_the_smallest_sub_group(run, lanes):
    code = """
        from clblast.__main__ import main
        main()
    """
    assert f"Intel's XMX ({lanes} lanes)" in run(code, STRICT_XMX=lanes, STRICT_GPU=1)


@pytest.mark.parametrize(
    ("architecture", "units"),
    [
        ("gfx1151", "RDNA 3"),
        ("gfx1201", "RDNA 4"),
        ("gfx950", "CDNA 3"),
        ("gfx1030", None),
        ("gfx906", None),
    ],
)
def test_amds_units_follow_from_the_architecture(architecture, units):
    name = clblast._core._units_name(card("gfx1100", architecture=architecture))
    assert units in name if units else name is None


def test_gfx90a_multiplies_float16_only_where_subnormals_may_be_lost():
    kernels = [
        plan(card("gfx90a"), "float16", *[4096] * 3, math=math).kernel for math in (None, "fast")
    ]
    assert kernels[0] != DIRECT == kernels[1]
