"""Which products go to matrix units, and what happens where those fail."""

import warnings

import numpy as np
import pytest
from lacking import require
from nvidia import card, h100, parameters_of, plan, stand_in
from processes import run_python
from reference import check_gemm, conjugated
from sabotage import plant_binary

import clblast

PORTABLE = {"Xgemm", "XgemmDirect", "GemmTiled"}


@pytest.mark.parametrize(
    ("sm", "dtype", "math", "kernel"),
    [
        (90, "float32", None, "GemmWgmmaSplit"),
        (90, "complex64", None, "GemmWgmmaSplit"),
        (90, "float32", "fast", "GemmWgmma"),
        (90, "float16", None, "GemmWgmma"),
        (90, "bfloat16", "ieee", "GemmWgmma"),
        (90, "float64", "ieee", "GemmMma"),
        (90, "complex128", "ieee", "GemmMma"),
        (90, "float64", None, "GemmWgmmaSplit"),
        (90, "complex128", "fast", "GemmWgmmaSplit"),
        (80, "float32", None, "GemmMmaSplit"),
        (80, "float64", "ieee", "GemmMma"),
        (80, "float64", None, "GemmMmaSplit"),
        (86, "float32", None, "GemmMmaSplit"),
        (89, "float64", None, "GemmMmaSplit"),
        (86, "float16", None, "GemmMma"),
        (89, "float32", "fast", "GemmMma"),
        (120, "bfloat16", None, "GemmMma"),
    ],
)
def test_a_large_product_takes_the_best_units(sm, dtype, math, kernel):
    assert plan(card(sm), dtype, 3000, 4000, 5000, math=math).kernel == kernel


@pytest.mark.parametrize(
    ("sm", "dtype", "math"),
    [
        (90, "float32", "ieee"),
        (70, "float16", None),
        (86, "float32", None),
        (89, "float64", "ieee"),
    ],
)
def test_units_that_are_forbidden_missing_or_slow_are_not_used(sm, dtype, math):
    device = card(sm)._twin(name=f"GeForce {sm}")
    assert plan(device, dtype, 3000, 4000, 5000, math=math).kernel in PORTABLE


@pytest.mark.parametrize("shape", [(64, 64, 64), (16, 4096, 4096), (4096, 16, 4096)])
def test_a_split_is_skipped_where_packing_would_cost_more_than_it_saves(shape):
    assert plan(card(90), "float32", *shape).kernel in PORTABLE


def test_aligned_16_bit_operands_are_read_in_place():
    for layout in ("NN", "NT", "TN", "TT"):
        assert len(plan(card(90), "float16", 4096, 4096, 4096, layout).launches) == 1
    launches = plan(card(90), "float16", 4097, 4097, 4097).launches
    assert [launch.entry for launch in launches] == ["pack", "gemm"]


@pytest.mark.parametrize("sm", [80, 90])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_long_sum_over_a_small_output_fills_the_device(sm, dtype):
    assert plan(card(sm), dtype, 64, 64, 300_000).launches[0].groups >= 120


def test_a_last_wave_of_few_tiles_becomes_a_product_of_its_own():
    assert len(plan(card(90), "float16", 4280, 4280, 4280).launches) == 2
    assert len(plan(card(90), "float16", 4096, 4096, 4096).launches) == 1


def test_a_tile_of_another_size_can_fill_the_last_wave():
    chosen = plan(card(90), "float16", 6304, 768, 3072, "NT").parameters
    assert (chosen["TILE_M"], chosen["TILE_N"]) == (192, 192)  # of which there are 132


@pytest.mark.parametrize("shape", [(64, 64, 262144), (2968, 16, 75288)])
def test_thin_products_with_long_sums_are_left_to_the_warps(shape):
    assert plan(card(90), "float16", *shape, "TN").kernel == "GemmMma"


@pytest.mark.parametrize(("side", "balances"), [(2048, False), (4096, True)])
def test_only_large_float32_products_spend_a_launch_on_balancing(side, balances):
    launches = plan(h100(), "float32", side, side, side).launches
    assert ("balance" in [launch.entry for launch in launches]) == balances


def test_only_the_largest_float64_products_take_strassens_method():
    device = h100()
    for shape in [(4096, 4096, 4096), (16384, 16384, 2048), (2048, 16384, 8192)]:
        assert plan(device, "float64", *shape).parameters["SCALED"] == 1
    assert plan(device, "complex128", 12288, 12288, 12288).parameters["SCALED"] == 1
    largest = plan(device, "float64", 16384, 16384, 16384)
    assert largest.parameters["SCALED"] == 2
    # Its panels keep it within an eighth of the memory, so it is not cut and b is converted once.
    assert [launch.entry for launch in largest.launches].count("scan") == 1
    assert plan(card(80), "float64", 16384, 16384, 16384).parameters.get("SCALED") != 2


def test_strassens_method_never_causes_a_cut():
    device = h100()
    shape = (8192, 8192, 16384)
    assert plan(device, "float64", *shape).parameters["SCALED"] == 2
    clblast.set_memory_limit(44 << 30, device)
    capped = plan(device, "float64", *shape)
    assert capped.parameters["SCALED"] == 1
    assert [launch.entry for launch in capped.launches].count("scan") == 1


def test_large_residues_take_the_tile_that_fetches_least_and_magnitudes_stay_in_a_cell():
    launches = plan(h100(), "float64", 16384, 16384, 16384).launches
    magnitudes, residues, *_ = (x.defines for x in launches if x.entry == "gemm")
    assert (residues["TILE_M"], residues["TILE_N"]) == (256, 192)
    assert 128 % magnitudes["TILE_M"] == 0 and 256 % magnitudes["TILE_N"] == 0


@pytest.mark.parametrize("rows", [1, 16])
def test_int8_weights_take_warps_along_k_in_place_of_slices(rows):
    a, b = np.empty((rows, 8192), "float16"), np.empty((8192, 8192), "int8")
    for weights in (b, b.T):
        parameters = clblast.explain("gemm", a, weights, device=h100()).parameters
        assert parameters["SLICES"] == 1 and parameters["WARPS_K"] > 1


@pytest.mark.parametrize(
    ("rows", "kernel"), [(32, "GemmMma"), (256, "GemmWgmma"), (4096, "GemmWiden")]
)
def test_int8_weights_are_widened_in_fragments_then_tiles_then_workspace(rows, kernel):
    a, b = np.empty((rows, 8192), "float16"), np.empty((8192, 8192), "int8")
    assert clblast.explain("gemm", a, b.T, device=h100()).kernel == kernel


@pytest.mark.parametrize("shape", [(115, 50, 3877), (1421, 18, 1810), (2048, 16, 2048)])
def test_small_float64_outputs_take_one_launch_of_several_warps(shape):
    (launch,) = plan(h100(), "float64", *shape).launches
    assert launch.group_size >= 128


def test_tiles_shrink_where_large_ones_would_leave_units_idle():
    assert plan(card(90), "float16", 1024, 1024, 1024).launches[0].groups >= 120


@pytest.mark.parametrize("sm", [80, 86, 90])
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64", "float64", "complex128"])
def test_every_shape_has_valid_defaults(sm, dtype):
    device = card(sm)
    for m, n, k in np.exp(np.random.default_rng(sm).uniform(0, 9, (30, 3))).astype(int).tolist():
        for math in ("accurate", "fast"):
            planned = plan(device, dtype, m, n, k, math=math)
            with clblast.override_parameters(
                planned.kernel, planned.parameters, dtype=dtype, device=device, pin=False
            ):
                assert plan(device, dtype, m, n, k, math=math).source == "override"


@pytest.mark.parametrize("setting", ["0", "off", "No"])
def test_the_switch_turns_vendor_families_off(monkeypatch, setting):
    monkeypatch.setenv("CLBLAST_VENDOR_KERNELS", setting)
    for dtype in ("float16", "float32", "float64"):
        assert plan(card(90), dtype, 4096, 4096, 4096).kernel in PORTABLE


@pytest.mark.parametrize(
    ("kernel", "dtype", "values", "cause"),
    [
        ("GemmWgmma", "float16", (96, 128, 4, 2, 0), "TILE_M must be a multiple of 64"),
        ("GemmWgmma", "float16", (128, 72, 4, 2, 0), "TILE_N must be a multiple of 16"),
        ("GemmWgmma", "float16", (192, 224, 2, 1, 0), "TILE_N must be at most 192"),
        ("GemmWgmma", "float16", (256, 192, 2, 1, 0), "TILE_M may be 256 only in double"),
        ("GemmWgmmaSplit", "float32", (64, 96, 2, 2, 0), "powers of two"),
        ("GemmWgmma", "float16", (128, 256, 5, 2, 0), "local memory"),
        ("GemmWgmmaSplit", "float32", (64, 192, 2, 2, 0), "TILE_N must be at most 128"),
        ("GemmWgmmaSplit", "float16", (64, 64, 2, 2, 0), "does not serve float16"),
        ("GemmMma", "float64", (128, 128, 16, 2, 2, 2, 0), "registers"),
        ("GemmMma", "float16", (32, 64, 32, 4, 1, 2, 0), "WARPS_M must divide TILE_M"),
    ],
)
def test_a_bad_override_names_its_cause(kernel, dtype, values, cause):
    with pytest.raises(ValueError, match=cause):
        clblast.override_parameters(
            kernel, parameters_of(kernel, *values), dtype=dtype, device=card(90)
        )


@pytest.mark.filterwarnings("ignore:the override pins")
def test_a_family_that_fails_gives_way_with_one_warning():
    device = stand_in(90)
    parameters = parameters_of("GemmWgmmaSplit", 64, 64, 2, 2, 1)
    clblast.override_parameters("GemmWgmmaSplit", parameters, device=device)
    assert plan(device, "float32", 70, 80, 90).kernel == "GemmWgmmaSplit"
    with pytest.warns(RuntimeWarning, match="GemmWgmmaSplit failed .* gives way"):
        check_gemm(70, 80, 90, beta=1, device=device)
    with warnings.catch_warnings(action="error"):
        check_gemm(70, 80, 90, beta=1, device=device)
    assert plan(device, "float32", 70, 80, 90).kernel != "GemmWgmmaSplit"


def test_a_family_tests_itself_once_and_the_verdict_is_kept(tmp_path):
    require("float64")
    code = """
        import clblast, numpy as np
        from nvidia import parameters_of, stand_in

        device = stand_in(90)
        parameters = parameters_of("GemmMma", 16, 16, 16, 1, 1, 2, 1)
        clblast.override_parameters("GemmMma", parameters, dtype="float64", device=device)
        a = np.ones((64, 64))
        assert (clblast.gemm(a, a, device=device) == 64).all()
        print(device._programs()["compiled"], device._memory()["peak_bytes"] <= 4 * a.nbytes)
    """
    first, second = (run_python(code, CLBLAST_CACHE=tmp_path).stdout.split() for _ in range(2))
    assert first == ["1", "False"], "the known product is larger than the user's"
    assert second == ["0", "True"]


@pytest.mark.filterwarnings("ignore:the override pins")
@pytest.mark.parametrize(("side", "weights"), [(33, "float16"), (32, "int8")])
def test_the_self_test_runs_the_program_that_odd_lines_or_bytes_take(side, weights):
    device = stand_in(90)
    parameters = parameters_of("GemmMma", 32, 32, 32, 1, 1, 2, 1) | dict(REALIGN=1)
    clblast.override_parameters("GemmMma", parameters, dtype="float16", device=device)
    a, b = np.ones((side, side), "float16"), np.ones((side, side), weights)
    assert (clblast.gemm(a, b, device=device) == side).all()
    assert device._programs()["compiled"] == 1


@pytest.mark.large
@pytest.mark.filterwarnings("ignore:the override pins")
def test_a_family_that_builds_but_disagrees_gives_way(tmp_path, monkeypatch):
    """As if the driver had miscompiled it, the program conjugates where it should not."""
    require("complex128")

    def pinned_device():
        device, parameters = stand_in(90), parameters_of("GemmMma", 16, 16, 16, 1, 1, 2, 1)
        clblast.override_parameters("GemmMma", parameters, dtype="complex128", device=device)
        return device

    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path))
    device, sources = pinned_device(), []
    a = clblast.zeros((64, 64), "complex128", device=device)
    for x in (a, conjugated(a)):
        clblast.gemm(x, a)
        sources.append(clblast.explain("gemm", x, a).launches[0].source)
    plant_binary(tmp_path, of=sources[1], into=sources[0])
    (verdict,) = (path for path in tmp_path.iterdir() if b"verdict GemmMma" in path.read_bytes())
    verdict.unlink()

    device = pinned_device()
    with pytest.warns(RuntimeWarning, match="GemmMma failed .*known product wrong") as caught:
        for _ in range(2):
            check_gemm(64, 64, 64, "complex128", beta=1, device=device)
    assert sum("failed" in str(warning.message) for warning in caught) == 1
    assert plan(device, "complex128", 64, 64, 64).kernel != "GemmMma"


def test_a_wide_tile_packs_what_it_would_copy_in_the_smallest_chunks():
    launches = plan(card(90), "float16", 1152, 926, 1173, "TN").launches
    assert [launch.entry for launch in launches] == ["pack", "gemm"]
