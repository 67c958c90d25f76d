"""trmm, syrk and herk as one product on matrix units, which skip what lies beyond the triangle.

Each case is a program of its own. Those are slow to build for the stand-in, so it runs few.
"""

import itertools

import numpy as np
import pytest
from nvidia import card, parameters_of, stand_in
from reference import DTYPES, epsilon, random, widen
from sizes import FLAGS, SIDES
from slow import slow
from triangles import store, triangle

import clblast
from clblast import explain, herk, syr2k, syrk, trmm

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

SM = clblast.default_device()._facts()["nvidia_sm"]
IS_REAL = SM >= 80
DEVICE = clblast.default_device() if IS_REAL else stand_in(80)
STAND_IN_PIN = ("GemmMma", 16, 32, 32, 1, 1, 2, 1)
HOPPER_PINS = [("GemmWgmma", *tile, 3, 2, 0) for tile in [(128, 256), (128, 192), (64, 64)]]


def pin(kernel, *values, dtype="float16"):
    parameters = parameters_of(kernel, *values)
    clblast.override_parameters(kernel, parameters, dtype=dtype, device=DEVICE)


def integers(shape, dtype, seed=0):
    """So small that every sum is exact."""
    return np.round(1.4 * random(shape, dtype, seed))


def product(a, b):
    wide = np.promote_types(a.dtype, "float32")
    return a.astype(wide) @ b.astype(wide)


def entries(planned):
    return [launch.entry for launch in planned.launches]


def assert_one_cut_product(routine, *operands, **options):
    launches = explain(routine, *operands, **options).launches
    products = [launch.defines for launch in launches if launch.entry == "gemm"]
    assert len(products) == len({each["METHOD"] for each in products}) > 0
    assert all(each["TRIANGLE"] != 0 for each in products)


def check_trmm(dtype, n, count, side, lower, unit_diagonal=False, order="C"):
    a = integers((n, n), dtype) * triangle(n, lower)
    given = store(a, "full", None, lower)
    if unit_diagonal:
        np.fill_diagonal(a, 1)
        np.fill_diagonal(given, np.nan)
    given, b = np.asarray(given, order=order), integers((n, count), dtype, 1)
    expected = product(a, b)
    options = dict(side=side, lower=lower, trans=side == "right", device=DEVICE)
    for has_inf in FLAGS:  # it shows which zeros were multiplied
        if has_inf:
            b[n // 2 + 20, 1] = np.inf
        needs_it = triangle(n, lower)[:, n // 2 + 20, None] & (np.arange(count) == 1) & has_inf
        x = b.copy() if side == "left" else b.T.copy()
        assert_one_cut_product(trmm, given, x, **options)
        trmm(given, x, unit_diagonal=unit_diagonal, **options)
        result = x if side == "left" else x.T
        assert np.where(needs_it, ~np.isfinite(result), result == expected).all()


def check_syrk(dtype, n, k, lower, tiny=0):
    a, old, written = integers((n, k), dtype), integers((n, n), dtype, 1), triangle(n, lower)
    a[0, 0] = tiny
    for beta in (0, -3):
        before = store(old, "full", None, lower) if beta else np.full((n, n), 5, dtype)
        options = dict(alpha=2, beta=beta, lower=lower, device=DEVICE)
        assert_one_cut_product(syrk, a, before, **options)
        expected = np.where(written, 2 * product(a, a.T) + beta * old, before)
        np.testing.assert_allclose(syrk(a, before, **options), expected, rtol=0, atol=8 * tiny)


def check_syr2k(n, k, lower, order):
    a, b = (np.asarray(9 * integers((n, k), "float16", seed), order=order) for seed in (0, 1))
    old = integers((n, n), "float16", 2)
    c, sums = store(old, "full", None, lower), product(a, b.T)
    options = dict(alpha=2, beta=-3, lower=lower, device=DEVICE)
    assert_one_cut_product(syr2k, a, b, c, **options)
    rounded_once = (2 * (sums + sums.T) - 3 * old).astype("float16")
    np.testing.assert_array_equal(
        syr2k(a, b, c, **options), store(rounded_once, "full", None, lower)
    )


@pytest.mark.parametrize("dtype", DTYPES[:4] if SM == 90 else ["float16"])
@pytest.mark.parametrize(
    ("side", "lower"), list(itertools.product(SIDES, FLAGS)) if SM == 90 else [slow("right", False)]
)
def test_trmm_skips_the_zeros(dtype, side, lower):
    if not IS_REAL:
        pin(*STAND_IN_PIN)
    check_trmm(dtype, *((2200, 2056) if IS_REAL else (152, 40)), side, lower)


@pytest.mark.parametrize("lower", [slow(False), True])
@pytest.mark.parametrize("dtype", DTYPES if SM == 90 else ["float16"])
def test_syrk_writes_one_triangle(dtype, lower):
    if not IS_REAL:
        pin(*STAND_IN_PIN)
    for n in (1024, 1411) if IS_REAL else (64, 75, 96):
        check_syrk(dtype, n, 200, lower)
    if dtype == "float32":
        check_syrk(dtype, 1411, 200, lower, tiny=2.0**-120)  # which a split cannot serve


@pytest.mark.parametrize("lower", [slow(False), slow(True)])
@pytest.mark.parametrize("dtype", DTYPES[3:] if SM == 90 else ["complex128"])
def test_herk_keeps_its_diagonal_real(dtype, lower):
    if not IS_REAL:
        pin(*STAND_IN_PIN, dtype=dtype)
    n = 1411 if IS_REAL else 75
    a, old = random((n, 200), dtype), integers((n, n), dtype, 1)
    np.fill_diagonal(old.imag, 0)
    c = store(old, "full", None, lower)
    np.fill_diagonal(c.imag, np.nan)
    options = dict(alpha=2, beta=-3, lower=lower, device=DEVICE)
    assert_one_cut_product(herk, a, c, **options)
    herk(a, c, **options)
    expected = store(2 * widen(a) @ widen(a).conj().T - 3 * old, "full", None, lower)
    np.testing.assert_allclose(c, expected, rtol=0, atol=8000 * epsilon(dtype))
    assert not c.diagonal().imag.any()


if SM == 90:

    @pytest.mark.parametrize("lower", FLAGS)
    @pytest.mark.parametrize("pinned", HOPPER_PINS, ids=str)
    def test_every_tile_of_hopper_meets_the_diagonal(pinned, lower):
        pin(*pinned)
        for n in (72, 520, 2824):
            check_syrk("float16", n, 136, lower)
        for (n, k), order in itertools.product([(136, 8), (520, 192), (2824, 136)], "CF"):
            check_syr2k(n, k, lower, order)
        for side, order in itertools.product(SIDES, "CF"):
            check_trmm("float16", 584, 264, side, lower, order == "F", order)


@pytest.mark.parametrize(
    ("routine", "dtype", "launched"),
    [
        (syrk, "float16", ["gemm"]),
        (syrk, "float32", ["scan", "judge", "balance", *2 * ["pack", "gemm"]]),
        (syrk, "float64", ["gemm"]),
        (syr2k, "float16", ["gemm"]),
        (
            herk,
            "complex128",
            ["scan", "judge", *2 * ["residues", "gemm"], "combine", "gemm", "copy"],
        ),
        (trmm, "float16", ["copy", "gemm", "recompute_nans"]),
        (trmm, "float64", ["copy", "update_band", "gemm", "recompute_nans"]),
    ],
)
def test_large_calls_take_few_launches(routine, dtype, launched):
    a, b = np.empty((2, 4096, 4096), dtype)
    assert entries(explain(routine, a, b, device=card(90))) == launched


def test_a_long_sum_over_a_small_triangle_is_still_cut_into_slices():
    planned = explain(syrk, np.empty((64, 300_000), "float16"), device=card(90))
    assert planned.launches[0].groups >= 120
