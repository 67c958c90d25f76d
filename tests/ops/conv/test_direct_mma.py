"""ConvgemmDirectMma. Without a card, a few cases run on a stand-in."""

import numpy as np
import pytest
from layers import channels_last, check_convolution
from nvidia import card, compile_for_nvidia, needs_clang, stand_in
from reference import random
from slow import slow

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

KERNEL = "ConvgemmDirectMma"
IS_REAL = clblast.default_device()._facts()["nvidia_sm"] >= 80
DEVICE = clblast.default_device() if IS_REAL else stand_in(80)

# Between them, their filters and their places can be stored in runs of every length.
WINDOWS = {
    "stem": ((2, 3, 21, 24), (72, 3, 7, 7), dict(stride=2, padding=3)),
    "flipped": ((2, 3, 20, 23), (20, 3, 7, 5), dict(stride=(2, 1), padding=3, flip=True)),
    "wide": ((3, 1, 29, 40), (33, 1, 5, 26), dict(stride=2, padding=(0, 30))),
    "dilated": ((5, 13, 12, 12), (6, 13, 3, 2), dict(dilation=(2, 3), padding=(2, 1))),
    "unpadded": ((3, 2, 9, 31), (24, 2, 4, 9), dict(stride=(1, 12))),
    "whole steps": ((2, 16, 9, 10), (16, 16, 4, 4), {}),
    "one pixel": ((70, 1, 1, 1), (1, 1, 3, 3), dict(padding=1)),
    "many tiles": ((9, 1, 200, 100) if IS_REAL else (3, 1, 30, 30), (40, 1, 2, 2), {}),
}
CASES = [
    ("stem", "float16", "last"),
    ("many tiles", "bfloat16", "first"),
    slow("flipped", "float16", "first"),
    slow("wide", "float16", "first"),
    slow("dilated", "bfloat16", "last"),
    slow("unpadded", "float16", "first"),
    slow("whole steps", "float16", "last"),
    slow("one pixel", "float16", "first"),
]
if IS_REAL:
    ORDERS = ("first", "last")
    CASES = [(w, dtype, x) for w in WINDOWS for dtype in ("float16", "bfloat16") for x in ORDERS]


def pin(dtype, warps=4, filters=32):
    parameters = dict(WARPS=warps, TILE_FILTERS=filters)
    clblast.override_parameters(KERNEL, parameters, dtype=dtype, device=DEVICE)


def plan(images, filters, dtype="float16", sm=90, **window):
    x, w = (np.empty(shape, dtype) for shape in (images, filters))
    return clblast.explain("convgemm", x, w, device=card(sm), **window)


@pytest.mark.parametrize(("window", "dtype", "order"), CASES)
def test_windows(window, dtype, order):
    images, filters, options = WINDOWS[window]
    for tile in [(4, 32), *[(8, 16), (16, 64)] * IS_REAL]:
        pin(dtype, *tile)
        check_convolution(images, filters, dtype, order, device=DEVICE, kernel=KERNEL, **options)


@pytest.mark.parametrize("padding", [0, slow(1)])
def test_a_nan_reaches_only_the_windows_that_hold_it(padding):
    """The terms that fill a step must read nothing, as zero times NaN is NaN."""
    pin("float16")
    x, w = random((2, 3, 8, 9), "float16"), random((8, 3, 3, 3), "float16", 1)
    x[1, 0, 0, 8] = np.nan
    options = dict(padding=padding, dilation=(1, 2), flip=True, device=DEVICE)
    result = clblast.convgemm(channels_last(x), w, **options)
    expected = np.zeros(result.shape, bool)
    expected[1, :, : 1 + padding, 4 + padding] = True
    assert np.array_equal(np.isnan(result), expected)


def test_views_of_any_strides():
    pin("float16")
    x, w = np.round(4 * random((3, 6, 7, 9))), np.round(4 * random((16, 3, 3, 3), seed=1))
    bias = np.arange(16.0)
    expected = clblast.convgemm(x[::-1, ::-2], w[::-2], padding=1, bias=bias[::2].astype("f"))
    x, w, bias = (clblast.asarray(each, "float16", device=DEVICE) for each in (x, w, bias))
    out = clblast.zeros((3, 17, 7, 9), "float16", device=DEVICE)
    clblast.convgemm(x[::-1, ::-2], w[::-2], out[:, 1::2], padding=1, bias=bias[::2])
    assert np.array_equal(out.numpy()[:, 1::2], expected) and not out.numpy()[:, ::2].any()


@pytest.mark.parametrize("sm", [80, 90])
def test_it_serves_first_layers_in_one_launch_with_no_workspace(sm):
    stem = plan((16, 3, 224, 224), (64, 3, 7, 7), sm=sm, stride=2, padding=3)
    assert (stem.kernel, len(stem.launches), stem.workspace) == (KERNEL, 1, 0)
    assert plan((16, 32, 56, 56), (32, 32, 3, 3), sm=sm).kernel != KERNEL
    assert plan((16, 3, 224, 224), (64, 3, 7, 7), "float32", sm).kernel != KERNEL


def test_it_leaves_windows_that_its_masks_and_offsets_cannot_hold():
    assert plan((64, 1, 9, 999), (16, 1, 1, 30)).kernel == KERNEL
    assert plan((64, 1, 9, 999), (16, 1, 1, 31)).kernel != KERNEL
    assert plan((1, 4, 1 << 15, 1 << 15), (16, 4, 2, 2), stride=64).kernel != KERNEL


@needs_clang
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_it_compiles_for_a_card(dtype):
    [launch] = plan((16, 3, 64, 64), (64, 3, 3, 3), dtype, padding=1).launches
    assert "mma.sync" in compile_for_nvidia(launch.source)
