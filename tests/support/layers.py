"""Products and convolutions with epilogues and narrow dtypes, against a wider reference."""

import math

import numpy as np
import scipy.special
from reference import Operand, assert_close, exact_product, random, widen

import clblast

E4M3, E5M2 = "float8_e4m3fn", "float8_e5m2"
ACTIVATIONS = {
    None: lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * scipy.special.ndtr(x.astype(float)),
    "gelu_tanh": lambda x: x * scipy.special.expit(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "silu": lambda x: x * scipy.special.expit(x),
}
STEEPEST = 1.13  # slope of any of them


def values(shape, dtype, seed=0):
    if np.dtype(dtype).kind != "i":
        return random(shape, dtype, seed)
    return np.random.default_rng(seed).integers(-128, 128, shape).astype(dtype)


def guarded(data, layout, device, host=False):
    filler = -77 if data.dtype.kind == "i" else np.nan
    return Operand(data, layout, filler=filler, device=device, host=host)


def as_floats(x):
    return x if x.dtype.kind in "fc" and x.itemsize > 1 else x.astype(np.float32)


def assert_layer(result, sums, sizes, terms, c=0, *, bias=None, activation=None, **factors):
    """`factors` are alpha, beta and the scales."""
    beta, bias = factors.pop("beta", 0), 0 if bias is None else widen(as_floats(bias))
    factor = math.prod(np.asarray(each) * np.longdouble(1) for each in factors.values())
    old = beta * widen(as_floats(c)) if beta else 0
    exact = ACTIVATIONS[activation](factor * sums + old + bias)
    if result.dtype == np.int32:
        assert np.array_equal(result, exact)
    else:
        magnitude = STEEPEST * (abs(factor) * sizes + abs(old) + abs(bias))
        assert_close(result, exact, magnitude, terms + 4)


def check_layer(
    m,
    n,
    k,
    dtypes="float32",
    *,
    bias=None,
    scales="",
    layouts="C",
    batch=(),
    device=None,
    host=False,
    kernel=None,
    math=None,
    **options,
):
    """`dtypes` and `layouts` are those of a, b and c, or one for all. `bias` is "row", "column" or
    "full", and `scales` has "a", "b" or both. `options` are alpha, beta and the activation."""
    dtypes, layouts = ([x] * 3 if isinstance(x, str) else x for x in (dtypes, layouts))
    shapes = [(*batch, m, k), (*batch, k, n), (*batch, m, n)]
    a, b, c = (values(*each, seed) for seed, each in enumerate(zip(shapes, dtypes, strict=True)))
    terms = {}
    if bias:
        terms["bias"] = values({"row": (n,), "column": (m, 1), "full": c.shape}[bias], c.dtype, 3)
    for name in scales:
        shape, size = ((*batch, m, 1), a.dtype) if name == "a" else ((n,), b.dtype)
        terms[f"scale_{name}"] = random(shape, "float32", 4) / (64 if size == np.int8 else 1)

    old = c if options.get("beta") or c.dtype == np.int32 else np.full_like(c, np.nan)
    inputs = [guarded(x, layout, device, host) for x, layout in zip((a, b), layouts, strict=False)]
    output = Operand(old, layouts[2], filler=-77, device=device, host=host)
    views = [each.view for each in (*inputs, output)]
    given = {name: guarded(x, "C", device, host).view for name, x in terms.items()}
    given |= dict(math=math, device=device, **options)
    assert kernel in (None, clblast.explain("gemm", *views, **given).kernel)
    clblast.gemm(*views, **given)
    result = output.result()
    assert_layer(result, *exact_product(as_floats(a), as_floats(b)), k, c, **terms, **options)
    return result


def channels_last(x):
    """The same values, in the other memory order."""
    return np.moveaxis(np.moveaxis(x, -3, -1).copy(), -1, -3)


def columns_of(images, taps, stride=1, padding=0, dilation=1, flip=False):
    """The patches, as (image, channel and tap, row, column)."""
    stride, padding, dilation = (np.broadcast_to(x, 2) for x in (stride, padding, dilation))
    padded = np.pad(images, [(0, 0), (0, 0), *((each, each) for each in padding)])
    extent = (np.array(taps) - 1) * dilation + 1
    patches = np.lib.stride_tricks.sliding_window_view(padded, extent, axis=(2, 3))
    step = dilation * (-1 if flip else 1)
    patches = patches[:, :, :: stride[0], :: stride[1], :: step[0], :: step[1]]
    return patches.transpose(0, 1, 4, 5, 2, 3).reshape(len(images), -1, *patches.shape[2:4])


def check_convolution(
    images, filters, dtype, order="first", *, device=None, kernel=None, math=None, scale=1, **window
):
    """Of these shapes, with a bias and an activation. `order` says where the channels are."""
    x, w = (scale * random(shape, dtype, seed) for seed, shape in enumerate([images, filters]))
    x, w, bias = x.astype(dtype), w.astype(dtype), random(filters[0], dtype, 2)
    columns = columns_of(as_floats(x), filters[2:], **window)
    count, depth, *places = columns.shape
    epilogue = dict(bias=bias, activation=None if bias.dtype.kind == "c" else "relu")
    arrange = channels_last if order == "last" else np.asarray
    inputs = [clblast.asarray(arrange(each), device=device) for each in (x, w)]
    shape = (count, *places, len(w)) if order == "last" else (count, len(w), *places)
    output = Operand(np.full(shape, np.nan, dtype), filler=-77, device=device)
    out = output.view.reshape(count, -1, len(w)).mT if order == "last" else output.view
    arguments = [*inputs, out.reshape(count, len(w), *places)]
    options = dict(math=math, **epilogue, **window)
    assert kernel in (None, clblast.explain("convgemm", *arguments, **options).kernel)
    clblast.convgemm(*arguments, **options)
    result = np.moveaxis(output.result(), -1, 1) if order == "last" else output.result()
    sums = exact_product(as_floats(w).reshape(len(w), -1), columns.reshape(count, depth, -1))
    epilogue["bias"] = bias[:, None]
    assert_layer(result.reshape(count, len(w), -1), *sums, depth, **epilogue)
