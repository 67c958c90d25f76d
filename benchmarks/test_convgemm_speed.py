"""convgemm on typical layers, beside the peer's gemm on columns that were unfolded beforehand."""

import math
from functools import partial

import numpy as np
import pytest
from operands import ON_CPU, PEER, error, normal, tolerance
from products import Measurement, summarise
from timing import time_both

import clblast

IMAGES = 4 if ON_CPU else 32
# Channels, the images' side, filters, their side and the stride.
LAYERS = [
    (3, 224, 64, 7, 2),
    (16, 112, 16, 3, 1),
    (64, 56, 64, 3, 1),
    (256, 14, 256, 3, 1),
    (512, 7, 512, 3, 1),
]


def unfolded(images, taps, stride):
    padded = np.pad(images, [(0, 0), (0, 0), *[(taps // 2, taps // 2)] * 2])
    patches = np.lib.stride_tricks.sliding_window_view(padded, (taps, taps), axis=(2, 3))
    columns = patches[:, :, ::stride, ::stride].transpose(1, 4, 5, 0, 2, 3)
    return columns.reshape(images.shape[1] * taps * taps, -1)


@pytest.mark.parametrize(("channels", "side", "count", "taps", "stride"), LAYERS)
@pytest.mark.parametrize("dtype", ["float32"] if ON_CPU else ["float32", "float16"])
def test_convgemm(table, dtype, channels, side, count, taps, stride):
    shapes = {"a": (IMAGES, channels, side, side), "b": (count, channels, taps, taps)}
    images, filters = (normal(x, math.prod(s), dtype).shaped(s, "N") for x, s in shapes.items())
    window = dict(stride=stride, padding=taps // 2)
    out = clblast.convgemm(images.ours, filters.ours, **window)
    out[...] = math.nan
    a, b = filters.peer.reshape(count, -1), PEER.from_host(unfolded(images.host, taps, stride))
    c = PEER.empty((count, b.shape[1]), dtype)
    ours = partial(clblast.convgemm, images.ours, filters.ours, out, **window)
    seconds = time_both(ours, PEER.matmul(a, b, c))

    result = PEER.from_host(out.numpy().swapaxes(0, 1).reshape(count, -1))
    errors = [error(x, PEER.widen(a) @ PEER.widen(b)) for x in (result, c)]
    assert errors[0] <= tolerance(dtype, len(b)), "the result is wrong"
    kernel = clblast.explain("convgemm", images.ours, filters.ours, out, **window).kernel
    work = f"convgemm {dtype} {IMAGES}x{channels}x{side}x{side} by {count} of {taps}x{taps}"
    measured = {"": Measurement(*seconds, *errors, kernel)}
    table.add(summarise(work, "GFLOP/s", lambda time: 2e-9 * out.size * len(b) / time, measured))
