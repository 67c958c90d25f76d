"""No launch of a product takes long, for a display's watchdog or for Ctrl-C."""

import numpy as np
import pytest
from nvidia import h100, plan
from reference import assert_product, check_gemm, random
from slow import slow_if

import clblast

PRODUCTS = {"gemm", "convgemm", "invert", "recompute_nans"}  # the kernels' names


@pytest.fixture
def slow(gpu):
    """It manages 4.8 GFLOP/s, so a launch has about 2^28 operations."""
    return gpu._twin(compute_units=1, clock_mhz=300, shares_host_memory=False)


def count_products(explanation):
    return sum(launch.entry in PRODUCTS for launch in explanation.launches)


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
@pytest.mark.parametrize("shape", [(2048, 2048, 2048), (64, 64, 1 << 21), (1 << 21, 64, 64)])
def test_a_products_launches_follow_the_devices_rate(slow, dtype, shape):
    least = (8 if dtype == "complex64" else 2) * np.prod(shape) / (4.8e9 * 0.05)
    assert least <= count_products(plan(slow, dtype, *shape)) <= 2 * least
    faster = slow._twin(compute_units=8)
    assert least / 8 <= count_products(plan(faster, dtype, *shape)) <= least / 4


def test_other_routines_are_bounded_too(slow):
    a, images = np.empty((2048, 2048), "float32"), np.empty((64, 64, 64, 64), "float32")
    wide = np.empty((128, 1 << 19), "float32")
    calls = [
        ("syrk", a),
        ("symm", a, a),
        ("trmm", a, a.copy()),
        ("trsm", a[:128, :128], wide),
        ("convgemm", images, images[:32, :, :3, :3]),
    ]
    for routine, *operands in calls:  # each has about 2^33 operations
        assert count_products(clblast.explain(routine, *operands, device=slow)) >= 32, routine


def test_only_a_watchdog_makes_nvidias_cards_cut_large_products():
    device = h100()
    for dtype, launches in ("float16", 2), ("float64", 1):  # the second is a last wave's tail
        assert count_products(plan(device, dtype, 16384, 16384, 16384, math="ieee")) == launches
    watched = device._twin(has_nvidia_watchdog=True)
    assert count_products(plan(watched, "float64", 16384, 16384, 16384, math="ieee")) > 4


@pytest.mark.parametrize("dtype", ["float16", slow_if(True, "float32")])
def test_a_product_in_several_launches_is_right(slow, dtype):
    assert count_products(plan(slow, dtype, 520, 530, 540)) > 1
    check_gemm(520, 530, 540, dtype, alpha=2, beta=-1, device=slow)


def test_other_routines_in_several_launches_are_right(slow):
    a, b = np.triu(random((100, 100))) + 30 * np.eye(100, dtype="float32"), random((100, 25000))
    assert count_products(clblast.explain("trsm", a, b, device=slow)) > 1
    x = clblast.trsm(a, b.copy(), device=slow)
    assert_product(b, a, x)

    images, filters = random((1, 64, 66, 66)), random((64, 64, 3, 3), seed=1)
    columns = clblast.im2col(images, kernel_size=3)[0]
    assert count_products(clblast.explain("convgemm", images, filters, device=slow)) > 1
    out = clblast.convgemm(images, filters, device=slow)
    assert_product(out.reshape(64, -1), filters.reshape(64, -1), columns)
