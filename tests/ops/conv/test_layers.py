"""convgemm as a network's layer: its epilogue, either memory order, and the choice of family."""

import numpy as np
import pytest
from layers import channels_last, check_convolution
from nvidia import card
from reference import random

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")


@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.parametrize("kernel", ["ConvgemmDirect", "Xconvgemm", "ConvgemmPanels"])
def test_every_portable_family_takes_both_orders(kernel, order):
    parameters = clblast.retrieve_parameters(kernel, dtype="float32")
    parameters |= dict(PANEL_KIB=16) if kernel == "ConvgemmPanels" else {}
    clblast.override_parameters(kernel, parameters, dtype="float32")
    for images, filters, window in [
        ((3, 5, 6, 7), (12, 5, 3, 2), dict(padding=1, flip=True)),
        ((2, 3, 30, 41), (37, 3, 3, 5), dict(stride=(1, 2), dilation=(2, 1), padding=(2, 0))),
    ]:
        check_convolution(images, filters, "float32", order, kernel=kernel, **window)


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_the_direct_family_in_other_dtypes(dtype):
    parameters = dict(GROUP_SIZE=8, OWN_PLACES=3, OWN_FILTERS=8, UNROLL_K=1)
    clblast.override_parameters("ConvgemmDirect", parameters, dtype=dtype)
    check_convolution((3, 5, 6, 7), (16, 5, 3, 3), dtype, "last", kernel="ConvgemmDirect")


@pytest.mark.parametrize("order", ["first", "last"])
def test_a_pointwise_layer(order):
    check_convolution((3, 9, 5, 7), (12, 9, 1, 1), "float32", order)


def test_with_no_channels_only_the_bias_is_left():
    x, w, bias = np.ones((2, 0, 4, 4), "f"), np.ones((3, 0, 3, 3), "f"), np.float32([1, -2, 3])
    result = clblast.convgemm(x, w, bias=bias, activation="relu")
    assert np.array_equal(result, np.broadcast_to(np.float32([[[1]], [[0]], [[3]]]), (2, 3, 2, 2)))


def test_a_new_output_keeps_the_images_order():
    x, w = random((2, 3, 6, 6)), random((4, 3, 3, 3))
    assert clblast.convgemm(x, w).flags.c_contiguous
    assert clblast.convgemm(channels_last(x), w).transpose(0, 2, 3, 1).flags.c_contiguous


@pytest.mark.parametrize("bias", [np.ones(3), np.ones((4, 1, 1)), 1.0])
def test_a_bias_has_one_value_for_each_filter(bias):
    out = np.zeros((2, 4, 4, 4), "float32")
    with pytest.raises(ValueError, match=r"bias has shape .* one value for each filter"):
        clblast.convgemm(random((2, 3, 6, 6)), random((4, 3, 3, 3)), out, bias=bias)
    assert not out.any()


@pytest.mark.parametrize(("sm", "kernel"), [(80, "ConvgemmMma"), (90, "ConvgemmWgmma")])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_matrix_units_unfold_nothing(sm, kernel, dtype):
    x, w = np.empty((32, 256, 28, 28), dtype), np.empty((256, 256, 3, 3), dtype)
    first, last = (
        clblast.explain("convgemm", arrange(x), arrange(w), padding=1, device=card(sm))
        for arrange in (np.asarray, channels_last)
    )
    assert first.kernel == last.kernel == kernel
    assert first.workspace < 2 * (x.nbytes + w.nbytes)
    assert len(last.launches) == (1 if dtype == "float16" else 2)


@pytest.mark.parametrize(("side", "shifts"), [(1, False), (2, True)])
def test_tiles_are_shifted_only_where_all_pixels_lie_evenly(side, shifts):
    x, w = (channels_last(np.empty((512, 512, n, n), "float16")) for n in (side, 3))
    plan = clblast.explain("convgemm", x, w, padding=1, device=card(90))
    assert plan.kernel == "ConvgemmWgmma" and ("SHIFTS" in plan.launches[-1].defines) == shifts


def test_a_repeated_image_is_packed_within_the_bound_on_workspace():
    device = card(90)
    image, w = (
        clblast.empty(x, "float16", device=device) for x in [(512, 224, 224), (128, 512, 2, 2)]
    )
    plan = clblast.explain("convgemm", np.broadcast_to(image, (12, *image.shape)), w, stride=8)
    assert plan.workspace <= 308 << 20
