"""Every row of GemmCooperative's table of instructions.

On a CPU, plain code from the vendors' documents stands in for each instruction. On an NVIDIA card,
its own two rows run in earnest.
"""

import numpy as np
import pytest
from awkward import operands
from lacking import require
from layers import check_layer
from nvidia import plan
from reference import LAYOUTS, assert_product, check_gemm, random, same_bits
from slow import slow, slow_if
from vendors import DIRECT, GPUS, ROWS, SPLIT, card, math_for, pin, runner

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

# Whole tiles and steps; an edge on every side; less than one instruction.
SIDES = [(128, 64, 128), (70, 134, 200), (3, 5, 67)]
EPILOGUE = dict(bias="row", scales="ab", activation="gelu", alpha=0.5, beta=-2)


def pinned(gpu, kernel, dtype, slices=1, stages=2, scaled=1):
    """Each warp has several instructions along both sides and along k."""
    device, real = runner(gpu), np.dtype(dtype).type(0).real.dtype
    if real == np.float64:
        require("float64")
    is_bytes = dtype == "int8" or (kernel == SPLIT and real == np.float64)
    step = (
        64 if is_bytes else 16 if real == np.float64 or (gpu, kernel) == ("acm-g10", SPLIT) else 32
    )
    more = dict(SCALED=scaled) if kernel == SPLIT else {}
    warps = (4, 4) if gpu in ("acm-g10", "pvc") and (gpu != "pvc" or kernel == SPLIT) else (2, 2)
    pin(device, kernel, dtype, 64, 64, step, *warps, stages, slices, **more)
    return device


def check(gpu, kernel, dtype, m, n, k, *, device, output=None, **options):
    output = output or ("int32" if dtype == "int8" else dtype)
    options |= dict(device=device, kernel=kernel, math=math_for(gpu, dtype))
    return check_layer(m, n, k, [dtype, dtype, output], **options)


def amid_nans(values, device):
    """Its rows are aligned to 16 bytes."""
    rows, cols = values.shape
    whole = np.full((rows + 2, cols // 8 * 8 + 16), np.nan, values.dtype)
    whole[1:-1, :cols] = values
    return clblast.asarray(whole, device=device)[1:-1, :cols]


def is_repeated(gpu, kernel, dtype):
    """Whether CI can do without a row, since others have its layout and its way of calling."""
    if kernel == SPLIT:
        return (gpu, dtype) not in [("gfx942", "float32"), ("gfx1100", "float64")]
    return dtype == "bfloat16" or (gpu, dtype) in [("gfx942", "float16"), ("gfx942", "float64")]


@pytest.mark.parametrize(("gpu", "kernel", "dtype"), [slow_if(is_repeated(*x), *x) for x in ROWS])
def test_every_row_in_every_layout_with_edges(gpu, kernel, dtype):
    device = pinned(gpu, kernel, dtype)
    for sides in SIDES:
        check(gpu, kernel, dtype, *sides, device=device, layouts=["C", "F", "C"])
    # A kernel for doubles reads them in place, so each layout is another program.
    for layout in ["strided"] if (kernel, dtype) == (DIRECT, "float64") else LAYOUTS:
        check(gpu, kernel, dtype, 67, 35, 77, device=device, layouts=layout, batch=(2,), beta=-2)


@pytest.mark.parametrize(
    ("gpu", "kernel", "dtype"),
    [
        ("gfx90a", DIRECT, "complex128"),
        slow("sm_86", DIRECT, "complex128"),
        slow("pvc", SPLIT, "complex64"),
        slow("sm_86", SPLIT, "complex64"),
        slow("sm_75", SPLIT, "complex128"),
    ],
)
def test_complex_products(gpu, kernel, dtype):
    device = pinned(gpu, kernel, dtype)
    for trans in "NC":
        options = dict(trans_a=trans, trans_b=trans, alpha=0.5 - 2j, beta=1.5j, device=device)
        check_gemm(70, 45, 99, dtype, **options)
    assert clblast.explain("gemm", *np.ones((2, 99, 99), dtype), device=device).kernel == kernel


@pytest.mark.parametrize(
    ("gpu", "kernel", "dtype", "output", "slices"),
    [
        ("gfx1200", DIRECT, "float16", "float16", 1),
        ("sm_75", DIRECT, "float16", "float32", 3),
        slow("acm-g10", DIRECT, "int8", "bfloat16", 1),
        slow("gfx942", DIRECT, "int8", "float64", 1),
        slow("sm_86", DIRECT, "float64", "float64", 2),
        slow("gfx1200", SPLIT, "float32", "float32", 1),
        slow("sm_86", SPLIT, "float32", "float32", 3),
    ],
)
def test_epilogues_slices_and_a_single_stage(gpu, kernel, dtype, output, slices):
    if output == "float64":
        require("float64")
    device = pinned(gpu, kernel, dtype, slices, stages=1)
    for sides in SIDES:
        check(gpu, kernel, dtype, *sides, device=device, output=output, batch=(2,), **EPILOGUE)


@pytest.mark.parametrize("gpu", [slow("sm_75"), "sm_86"])
@pytest.mark.parametrize(
    "tile", [(16, 32, 16, 1, 4), slow((16, 16, 128, 1, 1)), slow((128, 16, 64, 2, 1))], ids=str
)
def test_pairs_of_rows_in_tiles_of_few_and_of_many_chunks(gpu, tile):
    device = runner(gpu)
    pin(device, DIRECT, "float16", *tile, 2, 1)
    check(gpu, DIRECT, "float16", 141, 35, 300, device=device)


@pytest.mark.parametrize("gpu", [slow("sm_75"), "sm_86"])
@pytest.mark.parametrize(
    "tile",
    [
        (64, 64, 64, 2, 2),
        slow((16, 32, 64, 1, 1)),
        slow((32, 32, 128, 1, 1)),
        slow((128, 64, 32, 2, 1)),
    ],
    ids=str,
)
def test_aligned_operands_across_k_are_transposed_on_their_way(gpu, tile):
    device = runner(gpu)
    pin(device, DIRECT, "float16", *tile, 2, 1)
    for m, n, k in [(264, 72, 131), (8, 40, 5)]:
        a, b = random((m, k), "float16"), random((k, n), "float16", 1)
        x, y = amid_nans(a.T, device).T, amid_nans(b, device)
        assert len(clblast.explain("gemm", x, y).launches) == 1
        assert_product(clblast.gemm(x, y).numpy(), a, b)


@pytest.mark.parametrize("gpu", [slow("sm_75"), slow("sm_86")])
@pytest.mark.parametrize("layout", ["NN", "TT"])
def test_one_operand_is_transposed_and_the_other_is_not(gpu, layout):
    device = runner(gpu)
    pin(device, DIRECT, "float16", 64, 64, 64, 2, 2, 2, 1)
    a, b = random((72, 104), "float16"), random((104, 88), "float16", 1)
    x, y = (amid_nans(z.T, device).T if layout == "TT" else amid_nans(z, device) for z in (a, b))
    assert len(clblast.explain("gemm", x, y).launches) == 1
    assert_product(clblast.gemm(x, y).numpy(), a, b)


@pytest.mark.parametrize(
    ("gpu", "tile"), [("gfx942", (64, 64, 16, 1, 1)), ("sm_86", (64, 64, 32, 2, 2))]
)
def test_operands_are_packed_where_transposing_is_unmeasured_or_wasteful(gpu, tile):
    device = card(gpu)
    pin(device, DIRECT, "float16", *tile, 1, 1)
    assert plan(device, "float16", 256, 256, 256, "TN").launches[0].entry == "pack"


def test_a_single_stage_with_fewer_chunks_than_work_items():
    device = runner("sm_86")
    pin(device, SPLIT, "float32", 32, 32, 16, 2, 2, 1, 1, SCALED=0)
    check("sm_86", SPLIT, "float32", 70, 45, 99, device=device)


@pytest.mark.parametrize("gpu", ["gfx1100", slow("sm_86")])
def test_aligned_lines_that_end_inside_a_chunk(gpu):
    device = runner(gpu)
    pin(device, DIRECT, "float16", 64, 64, 64, 2, 2, 1, 1)
    a, b = random((2, 40, 71), "float16")
    x, y = amid_nans(a, device), amid_nans(b, device)
    assert_product(clblast.gemm(x, y.T).numpy(), a, b.T)
    assert_product(clblast.gemm(x.T, y).numpy(), a.T, b)


@pytest.mark.parametrize("gpu", [slow("sm_86")])
def test_rows_that_lie_far_apart(gpu):
    device = pinned(gpu, DIRECT, "float16")
    a = random((3, 64), "float16")
    x = clblast.empty((3, 1 << 24), "float16", device=device)[:, :64]
    x[...] = a
    assert not clblast.explain("gemm", x, x.T).launches[0].defines["ARE_NEAR"]
    assert_product(clblast.gemm(x, x.T).numpy(), a, a.T)


@pytest.mark.parametrize("gpu", [slow("gfx942"), slow("sm_86")])
def test_shared_reversed_and_nested_batches(gpu):
    device = pinned(gpu, DIRECT, "float16")
    a, b = random((2, 3, 40, 72), "float16"), random((3, 4, 72, 24), "float16", 1)
    x, y = (clblast.asarray(each, device=device) for each in (a, b))
    for view in [
        lambda p, q: (p[0, 0], q[0]),
        lambda p, q: (p[0, ::-1], q[::-1, 1]),
        lambda p, q: (p, q[:2, :1]),
    ]:
        assert_product(clblast.gemm(*view(x, y)).numpy(), *view(a, b))


@pytest.mark.parametrize("gpu", [slow("gfx1200"), slow("sm_86")])
@pytest.mark.parametrize("lower", [True, False])
def test_trmm_skips_the_zeros_of_its_triangle(gpu, lower):
    device = pinned(gpu, DIRECT, "float16")
    a, b = random((1030, 1030), "float16"), random((1030, 40), "float16", 1)
    launches = clblast.explain("trmm", a, b, lower=lower, device=device).launches
    assert any(launch.defines.get("TRIANGLE") for launch in launches)
    triangle = np.tril(a) if lower else np.triu(a)
    assert_product(clblast.trmm(a, b.copy(), lower=lower, device=device), triangle, b)


@pytest.mark.parametrize("gpu", ["pvc", slow("sm_75")])
@pytest.mark.parametrize("lower", [True, slow(False)])
def test_syrk_writes_one_triangle_in_one_product(gpu, lower):
    device = pinned(gpu, DIRECT, "float16")
    a, c = random((200, 96), "float16"), np.full((200, 200), -77, "float16")
    (launch,) = clblast.explain("syrk", a, c, lower=lower, device=device).launches
    assert launch.defines["TRIANGLE"]
    clblast.syrk(a, c, lower=lower, device=device)
    is_written = np.tri(200, dtype=bool) if lower else np.tri(200, dtype=bool).T
    assert (c[~is_written] == -77).all()
    assert_product(np.where(is_written, c, c.T), a, a.T)


@pytest.mark.parametrize(
    ("gpu", "dtype"),
    [
        ("gfx942", "float32"),
        ("gfx1100", "float64"),
        slow("sm_86", "float32"),
        slow("sm_75", "float64"),
    ],
)
def test_emulation_keeps_its_bound_whatever_the_guard_decides(gpu, dtype):
    device = pinned(gpu, SPLIT, dtype)
    for kind in ["normal", "one odd row", "softmax", "disjoint"]:
        a, b = operands(kind, dtype, 132, 12, 1000)
        assert_product(clblast.gemm(a, b, device=device), a, b)
    a, b = operands("normal", dtype, 132, 12, 132)
    assert same_bits(clblast.gemm(a, np.eye(132, dtype=dtype), device=device), a)
    a[0], b[:, 1] = np.finfo(dtype).max / 4, 1e-30
    a[5, 5] = np.inf
    with np.errstate(all="ignore"):
        expected = a @ b
    assert np.array_equal(
        *(np.isfinite(x)[1:] for x in (clblast.gemm(a, b, device=device), expected))
    )


@pytest.mark.parametrize("gpu", [slow("gfx1100"), slow("sm_75")])
def test_strassens_method_changes_no_bit(gpu):
    a, b = operands("one odd row", "float64", 133, 13, 1001)
    results = [clblast.gemm(a, b, device=pinned(gpu, SPLIT, "float64", scaled=x)) for x in (2, 1)]
    assert same_bits(*results)
    assert_product(results[0], a, b)


@pytest.mark.large
@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("seed", range(3))
def test_random_valid_sets_are_right(gpu, seed):
    device, rng = runner(gpu), np.random.default_rng(seed)
    dtype = str(
        rng.choice([each for name, kernel, each in ROWS if (name, kernel) == (gpu, DIRECT)])
    )
    if dtype == "float64":
        require(dtype)
    for _ in range(1000):
        values = 2 ** rng.integers([4, 4, 3, 0, 0, 0, 0], [9, 9, 8, 3, 3, 2, 2])
        try:
            pin(device, DIRECT, dtype, *values)
        except ValueError:
            continue
        check(gpu, DIRECT, dtype, 300, 270, 290, device=device, beta=1)
        return
    pytest.fail("no set was valid")
