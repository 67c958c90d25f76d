"""Epilogues, 8-bit operands, nested batches and convolutions on NVIDIA's matrix units.

A card runs every family. Elsewhere those on mma.sync run a few cases, on a stand-in.
"""

import numpy as np
import pytest
from layers import (
    E4M3,
    E5M2,
    as_floats,
    assert_layer,
    channels_last,
    check_convolution,
    check_layer,
    values,
)
from nvidia import parameters_of, plan, stand_in
from reference import exact_product, random
from slow import slow

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

SM = clblast.default_device()._facts()["nvidia_sm"]
IS_REAL = SM >= 80
DEVICE = clblast.default_device() if IS_REAL else stand_in(80)
UNITS = ["Mma", "Wgmma"][: 1 + (SM == 90)]

ALL = dict(bias="row", scales="ab", activation="gelu", alpha=0.5, beta=-2)
# Whole tiles; edges; lines aligned to 8, 4 and 2 bytes.
SIDES = [(256, 256, 192), (136, 72, 336), (132, 140, 100), (70, 134, 90), (131, 67, 77)]


def cases(always, on_a_card):
    return [*always, *on_a_card * IS_REAL]


def pin(kernel, dtype, slices=1, **more):
    if "Wgmma" in kernel:
        tile = (128, 128, 2, 1)
    else:
        tile = (64, 128, 64 if "8" in dtype else 32, 2, 2, 2) if IS_REAL else (32, 32, 32, 2, 1, 2)
    parameters = parameters_of(kernel, *tile, slices) | more
    clblast.override_parameters(kernel, parameters, dtype=dtype, device=DEVICE)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("dtype", "kind", "more", "options"),
    cases(
        [("float16", "", dict(REALIGN=1), ALL)],
        [
            ("bfloat16", "", {}, dict(bias="full", activation="silu")),
            ("float16", "", {}, ALL | dict(layouts=["C", "F", "F"])),
            ("float16", "", dict(REALIGN=1), dict(bias="row", layouts=["F", "C", "C"])),
            ("float32", "Split", {}, ALL),
            ("complex64", "Split", {}, dict(bias="row", scales="ab", beta=1j)),
        ],
    ),
)
def test_epilogues(unit, dtype, kind, more, options):
    kernel = f"Gemm{unit}{kind}"
    for slices in (1, 3):
        pin(kernel, dtype, slices, **more)
        for sides in SIDES if IS_REAL else SIDES[2:3]:
            check_layer(*sides, dtype, batch=(2,), device=DEVICE, kernel=kernel, **options)


@pytest.mark.skipif(not IS_REAL, reason="needs matrix units")
@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("dtype", "k"), [("float32", 1000), ("float64", 1000), ("float64", 33_000)]
)
def test_epilogues_of_scaled_products(unit, dtype, k):
    pin(f"Gemm{unit}Split", dtype, SCALED=1)
    check_layer(130, 70, k, dtype, device=DEVICE, kernel=f"Gemm{unit}Split", **ALL)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("output", "options"),
    cases([("int32", {})], [("bfloat16", ALL), ("float32", {}), ("float64", dict(beta=1))]),
)
def test_int8(unit, output, options):
    pin(f"Gemm{unit}", "int8", REALIGN=1)
    for sides in SIDES if IS_REAL else SIDES[2:3]:
        dtypes = ["int8", "int8", output]
        check_layer(*sides, dtypes, device=DEVICE, kernel=f"Gemm{unit}", **options)


@pytest.mark.parametrize(
    ("dtypes", "layouts"),
    cases(
        [slow(["float16", "int8", "float16"], "CCC"), slow([E5M2, E4M3, "float32"], "CFC")],
        [
            (["float16", "int8", "float32"], "CFC"),
            (["bfloat16", "int8", "bfloat16"], "CCC"),
            (["bfloat16", E4M3, "bfloat16"], "CFC"),
            (["float16", E4M3, "float16"], "CCF"),
            (["bfloat16", E5M2, "float32"], "FFF"),
            (["int8", "float16", "float16"], "FCC"),
            ([E5M2, E4M3, "bfloat16"], "FCC"),
        ],
    ),
    ids=str,
)
def test_widened_operands(dtypes, layouts):
    for dtype in dtypes[:2]:
        pin("GemmMma", dtype, REALIGN=1)
    for sides in SIDES if IS_REAL else SIDES[2:3]:
        check_layer(*sides, dtypes, layouts=list(layouts), device=DEVICE, kernel="GemmMma")


@pytest.mark.skipif(SM != 90, reason="needs wgmma")
@pytest.mark.parametrize("layouts", ["CCC", "CFC", "FFF", "FCF"])
@pytest.mark.parametrize(
    ("dtypes", "tile", "options"),
    [
        (["float16", "int8", "float16"], (128, 256, 4), ALL),
        (["bfloat16", "int8", "float32"], (64, 192, 2), {}),
        (["bfloat16", E4M3, "bfloat16"], (64, 64, 5), dict(batch=(3,))),
        ([E4M3, "float16", "float16"], (128, 128, 3), dict(scales="a")),
        ([E5M2, "bfloat16", "float32"], (128, 64, 6), {}),
    ],
    ids=str,
)
def test_tiles_widened_in_local_memory(dtypes, tile, options, layouts):
    for slices in (1, 3):
        parameters = parameters_of("GemmWgmma", *tile, 1, slices)
        for dtype in dtypes[:2]:
            clblast.override_parameters("GemmWgmma", parameters, dtype=dtype)
        for sides in [*SIDES, (16, 16, 16), (2064, 2320, 144)]:
            check_layer(*sides, dtypes, layouts=list(layouts), kernel="GemmWgmma", **options)


@pytest.mark.skipif(SM != 90, reason="needs wgmma")
@pytest.mark.parametrize("tile", [(128, 224), (128, 240), (192, 160)], ids=str)
@pytest.mark.parametrize(
    ("dtypes", "options"),
    [(["bfloat16"] * 3, ALL), (["int8", "int8", "int32"], {}), (["int8", "int8", "float16"], ALL)],
    ids=["bfloat16", "int32", "scaled int8"],
)
def test_tiles_that_are_no_power_of_two(tile, dtypes, options):
    parameters = parameters_of("GemmWgmma", *tile, 3, 1, 1)
    clblast.override_parameters("GemmWgmma", parameters, dtype=dtypes[0])
    for sides in [(400, 464, 336), (400, 461, 336)]:
        check_layer(*sides, dtypes, layouts=list("CFC"), kernel="GemmWgmma", **options)


@pytest.mark.skipif(SM != 90, reason="needs Hopper")
@pytest.mark.parametrize(("a", "b"), [(E4M3, E4M3), (E4M3, E5M2), (E5M2, E5M2)])
def test_hoppers_float8_units_lose_no_more_over_a_long_sum(a, b):
    pin("GemmWgmma", a)
    x, y = abs(values((136, 16384), a)), abs(values((16384, 264), b, 1))
    assert clblast.explain("gemm", x, y).kernel != "GemmWgmma"
    assert clblast.explain("gemm", x, y, math="fast").kernel == "GemmWgmma"
    exact = as_floats(x).astype(float) @ as_floats(y).astype(float)
    assert np.allclose(clblast.gemm(x, y, math="fast"), exact, rtol=2**-9, atol=0)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(("dtype", "kind"), cases([slow("float16", "")], [("float32", "Split")]))
def test_nested_batches(unit, dtype, kind):
    pin(f"Gemm{unit}{kind}", dtype)
    a, b = random((2, 4, 3, 40, 72), dtype), random((2, 1, 3, 72, 48), dtype, 1)
    bias = random((3, 1, 48), dtype, 2)
    c = clblast.zeros((2, 4, 4, 40, 48), dtype, device=DEVICE)
    arguments = clblast.asarray(a, device=DEVICE)[:, :3], b, c[:, :3, :3]
    launches = clblast.explain("gemm", *arguments, bias=bias).launches
    assert [each.entry for each in launches].count("gemm") == 1
    result = clblast.gemm(*arguments, bias=bias).numpy()
    assert_layer(result, *exact_product(a[:, :3], b), 72, bias=bias)
    assert not c[:, 3].numpy().any()
    assert not c[:, :, 3].numpy().any()


WINDOWS = {
    "3x3": ((3, 24, 9, 11), (40, 24, 3, 3), dict(padding=1)),
    "strided 1x1": ((3, 72, 9, 10), (40, 72, 1, 1), dict(stride=2, padding=(0, 1))),
    "3 channels": ((2, 3, 20, 23), (24, 3, 7, 5), dict(stride=(2, 1), padding=3, flip=True)),
    "1 channel": ((2, 1, 30, 41), (33, 1, 5, 20), dict(stride=2)),
    "stem": ((2, 3, 21, 24), (24, 3, 7, 7), dict(stride=2, padding=3)),
    "2 channels": ((3, 2, 9, 31), (24, 2, 4, 9), dict(stride=(1, 12), padding=(1, 5))),
    "dilated": ((5, 13, 12, 12), (136, 13, 3, 2), dict(dilation=(2, 3), padding=(2, 1))),
    "aligned": ((4, 64, 16, 16), (128, 64, 3, 3), dict(padding=1)),
    "shifted": ((9, 128, 5, 7), (72, 128, 5, 3), dict(dilation=(1, 2), padding=2, flip=True)),
    "one pixel": ((70, 64, 1, 1), (72, 64, 3, 3), dict(padding=1)),
    "1x1": ((5, 136, 7, 7), (72, 136, 1, 1), dict(stride=1, padding=(1, 0))),
    "one image": ((1, 16, 1, 300), (16, 16, 1, 9), {}),
}


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("window", "dtype", "order"),
    [
        (w, dtype, order)
        for w in WINDOWS
        for dtype in ("float16", "float32")
        for order in ("first", "last")
    ]
    if IS_REAL
    else [
        ("3x3", "float16", "last"),
        slow("3 channels", "float32", "first"),
        slow("strided 1x1", "float16", "first"),
        slow("1 channel", "float16", "first"),
        slow("2 channels", "float16", "first"),
        slow("stem", "float16", "last"),
    ],
)
def test_convolutions(unit, window, dtype, order):
    images, filters, options = WINDOWS[window]
    for slices in (1, 3):
        pin(kernel := f"Convgemm{unit}", dtype, slices)
        check_convolution(images, filters, dtype, order, device=DEVICE, kernel=kernel, **options)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(("channels", "stride"), [(3, 2), slow(1, 1), slow(1, 2), slow(1, 4)])
def test_joined_pixels_stay_out_of_windows_that_end_among_them(unit, channels, stride):
    pin(f"Convgemm{unit}", "float16")
    x, w = random((2, channels, 3, 29), "float16"), random((8, channels, 3, 5), "float16", 1)
    x[..., 15] = np.nan
    options = dict(stride=(1, stride), padding=(0, 2), device=DEVICE)
    assert clblast.explain("convgemm", x, w, **options).launches[-1].defines["JOINS"]
    result = clblast.convgemm(x, w, **options)
    assert (np.isnan(result) == (abs(np.arange(0, 29, stride) - 15) <= 2)).all()


@pytest.mark.skipif(SM != 90, reason="needs wgmma")
@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.parametrize("tile", [(64, 256, 2), (128, 96, 4), (192, 160, 3)], ids=str)
def test_shifted_tiles_leave_out_a_neighbours_pixels(tile, order):
    """What a bulk copy brings in place of padding must be cleared, as zero times NaN is NaN."""
    parameters = parameters_of("ConvgemmWgmma", *tile, 1, 1)
    clblast.override_parameters("ConvgemmWgmma", parameters, dtype="float16")
    shapes = (300, 64, 9, 13), (40, 64, 3, 3)
    for padding in (1, 2):  # the second is gathered
        check_convolution(*shapes, "float16", order, kernel="ConvgemmWgmma", padding=padding)
    x, w = (random(shape, "float16") for shape in shapes)
    x[::2] = x[:, :, :, 0] = np.nan
    x = channels_last(x) if order == "last" else x
    assert clblast.explain("convgemm", x, w, padding=1).launches[-1].defines["SHIFTS"]
    expected = np.ones((300, 40, 9, 13), bool)
    expected[1::2, :, :, 2:] = False
    assert np.array_equal(np.isnan(clblast.convgemm(x, w, padding=1)), expected)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("window", cases([slow("3 channels")], ["strided 1x1"]))
def test_a_convolution_too_large_for_a_split_takes_multiply_adds(unit, window):
    images, filters, options = WINDOWS[window]
    pin(kernel := f"Convgemm{unit}", "float32")
    check_convolution(
        images, filters, "float32", device=DEVICE, kernel=kernel, scale=1e17, **options
    )


@pytest.mark.skipif(not IS_REAL, reason="needs matrix units")
@pytest.mark.parametrize("unit", UNITS)
def test_a_fast_convolution_is_that_of_its_inputs_rounded_to_tf32(unit):
    pin(f"Convgemm{unit}", "float32")
    x, w = random((2, 24, 9, 9)), random((16, 24, 3, 3), seed=1)
    rounded = [each.astype("float16").astype("float32") for each in (x, w)]
    expected = clblast.convgemm(*rounded, math="ieee")
    assert np.allclose(clblast.convgemm(x, w, math="fast"), expected, rtol=0, atol=1e-4)


@pytest.mark.skipif(SM != 90, reason="needs wgmma")
@pytest.mark.parametrize("sides", [(2056, 2048, 2048), (2048, 2120, 2048)])
def test_the_epilogue_follows_a_tail(sides):
    parameters = parameters_of("GemmWgmma", 128, 256, 4, 2, 0)
    clblast.override_parameters("GemmWgmma", parameters, dtype="float16")
    assert len(plan(DEVICE, "float16", *sides).launches) > 1
    check_layer(*sides, "float16", **ALL | dict(bias="full"))
