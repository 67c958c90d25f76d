"""Products on NVIDIA's matrix units.

On a card that has them, every family runs in full. Elsewhere GemmMma runs on a stand-in, with all
of its packing, splitting, edges and storing; each program is slow to build there, so fewer are.
"""

import itertools

import numpy as np
import pyopencl as cl
import pytest
from interop import closed_gate
from nvidia import parameters_of, plan, stand_in
from reference import LAYOUTS, assert_product, check_gemm, is_complex, random, same_bits, widen
from slow import slow, slow_if
from table import all_rows, check_row

import clblast
from clblast._parameters import Question

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

SM = clblast.default_device()._facts()["nvidia_sm"]
IS_REAL = SM >= 80
DEVICE = clblast.default_device() if IS_REAL else stand_in(80)

NARROW, SINGLE, DOUBLE = (
    ["float16", "bfloat16"],
    ["float32", "complex64"],
    ["float64", "complex128"],
)
SERVED = {"GemmMma": NARROW + DOUBLE, "GemmMmaSplit": SINGLE}
if SM == 90:
    SERVED |= {"GemmWgmma": NARROW, "GemmWgmmaSplit": SINGLE}
CASES = [(kernel, dtype) for kernel, dtypes in SERVED.items() for dtype in dtypes]
SPLITS = [(kernel, dtype) for kernel, dtype in CASES if "Split" in kernel]
UNSPLIT = [kernel for kernel in ("GemmMma", "GemmWgmma") if kernel in SERVED]


def pin(kernel, dtype, slices=1):
    if "Mma" not in kernel:
        values = (128, 128, 2, 2)
    else:
        values = (64, 64, 32, 2, 2, 2) if IS_REAL and dtype in NARROW else (32, 32, 16, 2, 1, 3)
    parameters = parameters_of(kernel, *values, slices)
    clblast.override_parameters(kernel, parameters, dtype=dtype, device=DEVICE)


def check(kernel, dtype, m, n, k, **options):
    assert plan(DEVICE, dtype, m, n, k, math=options.get("math")).kernel == kernel
    return check_gemm(m, n, k, dtype, device=DEVICE, **options)


def gemm(a, b, **options):
    return clblast.gemm(a, b, device=DEVICE, **options)


@pytest.mark.parametrize(("kernel", "dtype"), [slow_if(x[1] == "complex128", *x) for x in CASES])
def test_transpositions_with_and_without_edges(kernel, dtype):
    pin(kernel, dtype)
    pairs = (
        itertools.product("NC", repeat=2) if IS_REAL else ["NN", "CC"][: 1 + (dtype != "bfloat16")]
    )
    for trans_a, trans_b in pairs:
        for sides in [(256, 128, 192), (136, 72, 88), (8, 8, 64)]:
            check(kernel, dtype, *sides, trans_a=trans_a, trans_b=trans_b)


@pytest.mark.parametrize(
    ("kernel", "dtype"), [slow_if(x[1] == "complex128", *x) for x in CASES if x[1] != "bfloat16"]
)
def test_any_layout_batch_alpha_and_beta(kernel, dtype):
    pin(kernel, dtype)
    alpha, beta = (0.5 - 2j, 1.5j) if is_complex(dtype) else (0.5, -2)
    for layout in LAYOUTS if IS_REAL else ["strided"]:
        check(kernel, dtype, 131, 67, 77, alpha=alpha, beta=beta, layouts=layout, batch=(2,))
    if IS_REAL:
        check(kernel, dtype, 256, 256, 64, alpha=alpha, beta=beta, batch=(3,))
        for m, n in [(1, 1), (1, 200), (200, 1)]:
            check(kernel, dtype, m, n, 65, beta=1)


@pytest.mark.skipif(SM != 90, reason="needs wgmma")
@pytest.mark.parametrize("layout", ["NT", "TN"])
@pytest.mark.parametrize(
    "tile",
    [(64, 80), (64, 96), (64, 224), (128, 160), (128, 176), (192, 96), (192, 112), (192, 192)],
    ids=str,
)
def test_tiles_that_are_no_power_of_two(tile, layout):
    """The last box of such a tile overlaps the one before, and some lie wholly past the edge."""
    options = dict(trans_a=layout[0], trans_b=layout[1])
    for slices, output in [(1, "float16"), (1, "float32"), (3, "float16")]:
        parameters = parameters_of("GemmWgmma", *tile, 3, 1, slices)
        clblast.override_parameters("GemmWgmma", parameters, dtype="float16")
        for sides in [(2504, 2600, 200), (392, 488, 520), (200, 491, 72), (8, 24, 192)]:
            for beta in (0, 2):
                check("GemmWgmma", "float16", *sides, beta=beta, output_dtype=output, **options)


@pytest.mark.parametrize("depth", [slow(16), slow(32)])
def test_a_large_group_of_float64_spreads_its_copies(depth):
    parameters = parameters_of("GemmMma", 64, 32, depth, 4, 2, 2, 1)
    clblast.override_parameters("GemmMma", parameters, dtype="float64", device=DEVICE)
    check("GemmMma", "float64", 72, 40, 200)


@pytest.mark.parametrize(("kernel", "dtype"), CASES if IS_REAL else SPLITS)
def test_aligned_lines_that_end_inside_a_vector(kernel, dtype):
    def corner_of(filler, data):
        whole = clblast.asarray(np.full((80, 80), filler, dtype), device=DEVICE)
        corner = whole[: data.shape[0], : data.shape[1]]
        corner[...] = data
        return whole, corner

    pin(kernel, dtype)
    a, b = random((45, 71), dtype), random((71, 67), dtype, 1)
    for turn in (lambda x: x, lambda x: x.T):
        whole, c = corner_of(-77, np.zeros((45, 67), dtype))
        gemm(*(turn(corner_of(np.nan, turn(x))[1]) for x in (a, b)), c=c)
        assert_product(c.numpy(), a, b)
        c[...] = -77
        assert (whole.numpy() == -77).all()


@pytest.mark.parametrize(("kernel", "dtype"), CASES if IS_REAL else SPLITS)
def test_an_operand_shared_by_a_batch(kernel, dtype):
    pin(kernel, dtype)
    one, many = random((72, 72), dtype), random((3, 72, 72), dtype, 1)
    assert_product(gemm(one, many), one, many)
    backwards = clblast.asarray(many, device=DEVICE)[::-1]
    assert_product(gemm(backwards, one).numpy(), many[::-1], one)


@pytest.mark.parametrize(("slices", "k"), [(5, 1000), (300, 40_000)][: 1 + IS_REAL])
@pytest.mark.parametrize(("kernel", "dtype"), CASES if IS_REAL else SPLITS)
def test_slices_of_k_give_the_same_bits_every_time(kernel, dtype, slices, k):
    """A card merges few slices within the launch, and leaves many to a second."""
    pin(kernel, dtype, slices)
    assert plan(DEVICE, dtype, 40, 24, k).workspace > 0
    first, second = (check(kernel, dtype, 40, 24, k, beta=1, batch=(2,)) for _ in range(2))
    assert same_bits(first, second)


@pytest.mark.parametrize(
    ("dtype", "depth"), [("float16", 128), slow("float64", 32), slow("complex128", 32)]
)
def test_warps_share_a_step(dtype, depth):
    for slices, layout in [(1, "NN"), (3, "TT")][: 1 + IS_REAL]:
        parameters = parameters_of("GemmMma", 16, 32, depth, 1, 2, 3, slices) | {"WARPS_K": 2}
        clblast.override_parameters("GemmMma", parameters, dtype=dtype, device=DEVICE)
        for k in (8, 200, 1000):
            check("GemmMma", dtype, 24, 40, k, beta=1, trans_a=layout[0], trans_b=layout[1])


@pytest.mark.parametrize("dtype", ["float16", "complex64", "float64"])
def test_plain_slices_merge_within_the_launch(dtype):
    parameters = dict(TILE_M=32, TILE_N=32, TILE_K=16, ITEMS_M=8, ITEMS_N=8, GROUPS_PER_UNIT=64)
    clblast.override_parameters("GemmTiled", parameters, dtype=dtype, device=DEVICE)
    (launch,) = plan(DEVICE, dtype, 50, 70, 2000, batch=(2,)).launches
    assert launch.groups > 2 * 6
    options = dict(alpha=2, beta=-1, batch=(2,), layouts="padded")
    first, *others = (check("GemmTiled", dtype, 50, 70, 2000, **options) for _ in range(3))
    assert all(same_bits(first, other) for other in others)


def test_a_solve_takes_one_launch_for_each_block():
    clblast.override_parameters("Xtrsv", dict(TRSV_BLOCK_SIZE=24), device=DEVICE)
    a, x = np.empty((100, 100), "float32"), np.empty(100, "float32")
    assert len(clblast.explain("trsv", a, x, device=DEVICE).launches) == 5
    for name in ("trsv", "tbsv", "tpsv"):
        check_row(all_rows()[name], "float32", DEVICE)


@pytest.mark.parametrize("layout", [slow("padded"), slow("padded F")])
def test_unaligned_16_bit_lines_can_be_read_in_place(layout):
    parameters = parameters_of("GemmMma", 32, 32, 32, 2, 1, 2, 1) | {"REALIGN": 1}
    clblast.override_parameters("GemmMma", parameters, dtype="float16", device=DEVICE)
    assert len(plan(DEVICE, "float16", 70, 66, 98).launches) == 1
    for m, n, k in [(70, 66, 98), (33, 37, 41), (4, 2, 6)]:
        check("GemmMma", "float16", m, n, k, layouts=[layout, layout, "C"], beta=1)


@pytest.mark.parametrize("kernel", UNSPLIT)
def test_16_bit_inputs_with_a_float32_output(kernel):
    for dtype in NARROW if IS_REAL else ["bfloat16"]:
        pin(kernel, dtype)
        check(kernel, dtype, 136, 72, 88, beta=1, output_dtype="float32")


@pytest.mark.parametrize("dtype", SINGLE if IS_REAL else ["complex64"])
@pytest.mark.parametrize("kernel", UNSPLIT)
def test_fast_math_keeps_three_digits(kernel, dtype):
    pin(kernel, dtype)
    a, b = random((136, 200), dtype), random((200, 72), dtype, 1)
    assert plan(DEVICE, dtype, 136, 72, 200, math="fast").kernel == kernel
    assert plan(DEVICE, dtype, 136, 72, 200).kernel != kernel
    for x, y in itertools.product([a, np.asfortranarray(a)], [b, np.asfortranarray(b)]):
        assert 1e-5 < relative_error(gemm(x, y, math="fast"), a, b) < 5e-4


@pytest.mark.parametrize(("kernel", "dtype"), CASES if IS_REAL else [("GemmMma", "float16")])
def test_random_valid_sets_are_right(kernel, dtype):
    question = Question(kernel, dtype=dtype, device=DEVICE)
    sets = clblast._core._testing.random_sets(
        question, 3 if IS_REAL else 1, CASES.index((kernel, dtype))
    )
    for parameters, (trans_a, trans_b) in zip(sets, ["TN", "NT", "TT"], strict=False):
        print(parameters)
        with clblast.override_parameters(kernel, parameters, dtype=dtype, device=DEVICE):
            check(kernel, dtype, 264, 520, 328, beta=0.5, trans_a=trans_a, trans_b=trans_b)


def relative_error(result, a, b):
    exact = widen(a) @ widen(b)
    return np.linalg.norm(result - exact) / np.linalg.norm(exact)


@pytest.mark.parametrize(("kernel", "dtype"), SPLITS)
class TestSplit:
    """The promises of math="accurate"."""

    @pytest.fixture(autouse=True)
    def pinned(self, kernel, dtype):
        pin(kernel, dtype)
        assert plan(DEVICE, dtype, 96, 96, 96).kernel == kernel

    @staticmethod
    def wide_range(shape, dtype, exponents, seed=0):
        scales = 2.0 ** np.random.default_rng(seed).integers(*exponents, shape)
        return ((1.5 + random(shape, dtype, seed) / 2) * scales).astype(dtype)

    @pytest.mark.parametrize("exponents", [(-80, 40), (-149, -90), (100, 127)])
    def test_the_identity_changes_nothing(self, dtype, exponents):
        a = self.wide_range((96, 96), dtype, exponents)
        a[0, :2] = np.nextafter(np.float32(1), np.float32([0, 2]))
        assert np.array_equal(gemm(a, np.eye(96, dtype=dtype)), a)
        assert np.array_equal(gemm(np.eye(96, dtype=dtype), a), a)

    @pytest.mark.parametrize(("a_bits", "b_bits"), [(17, 1), (9, 9), (1, 17)])
    def test_integers_are_exact(self, dtype, a_bits, b_bits):
        rng = np.random.default_rng(0)
        a, b = (rng.integers(2**bits // 2, 2**bits, (64, 64)) for bits in (a_bits, b_bits))
        assert np.array_equal(gemm(a.astype(dtype), b.astype(dtype)), a @ b)

    @pytest.mark.parametrize("k", [64, 100, 512, 1000])
    @pytest.mark.parametrize("kind", ["signed", "positive", "wide-range"])
    def test_the_error_is_no_larger_than_a_plain_loops(self, dtype, kind, k):
        a, b = random((64, k), dtype), random((k, 64), dtype, 1)
        if kind == "positive":
            a, b = (abs(x.real).astype(dtype) for x in (a, b))
        elif kind == "wide-range":
            a, b = (x * self.wide_range(x.shape, "float32", (-20, 20)) for x in (a, b))
        looped = np.cumsum(a[:, None, :] * b.T, axis=2)[..., -1]
        assert relative_error(gemm(a, b), a, b) <= relative_error(looped, a, b)

    @pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan, 3e38])
    @pytest.mark.parametrize("slices", [1, 2])
    def test_inf_and_nan_appear_where_ieee_puts_them(self, kernel, dtype, value, slices):
        pin(kernel, dtype, slices)
        a, b, c = (random((150, 150), dtype, seed) for seed in range(3))
        a[3, 140], b[140, :5], b[7, 149] = value, [0, 1, -1, 2, 1e-3], value
        options = dict(alpha=0.5, beta=2)
        split, ieee = (gemm(a, b, c=c.copy(), math=math, **options) for math in (None, "ieee"))
        split, ieee = split.view("float32"), ieee.view("float32")
        assert np.array_equal(np.isnan(split), np.isnan(ieee))
        np.testing.assert_allclose(split, ieee, rtol=1e-5, atol=1e-4)

    def test_special_values_do_not_make_the_host_wait(self, dtype):
        a = random((96, 96), dtype)
        a[3, 5] = np.nan
        on_device = clblast.asarray(a, device=DEVICE)
        gemm(on_device, on_device).numpy()  # builds the programs
        queue = on_device.to_pyopencl().queue
        with closed_gate(queue.context) as gate:
            cl.enqueue_barrier(queue, wait_for=[gate])
            product = gemm(on_device, on_device)
            end = cl.enqueue_marker(queue)
            assert end.command_execution_status != cl.command_execution_status.COMPLETE
        assert np.array_equal(np.isnan(product.numpy()), np.isnan(a @ a))

    @pytest.mark.parametrize("exponent", range(56, 64))
    def test_a_sum_overflows_only_where_ieee_does(self, dtype, exponent):
        a = np.full((8, 128), 0.999 * 2.0**exponent, dtype)
        b = (a * np.repeat([1, -1], 64)).T.astype(dtype)
        assert np.array_equal(*(np.isfinite(gemm(a, b, math=math)) for math in (None, "ieee")))

    def test_tiny_values_keep_their_digits_and_leave_no_trace(self, dtype):
        a, b = random((70, 90), dtype), random((80, 90), dtype, 1)
        before = gemm(a, b, trans_b="C")
        tiny, large = a * np.float32(2**-115), b * np.float32(2**40)
        assert_product(gemm(tiny, large, trans_b="C"), tiny, large.conj().T)
        assert same_bits(gemm(a, b, trans_b="C"), before)

    def test_a_short_sum_is_not_split(self, kernel, dtype):
        assert plan(DEVICE, dtype, 4096, 4096, 63).kernel != kernel
        assert plan(DEVICE, dtype, 4096, 4096, 64, math="ieee").kernel != kernel


@pytest.mark.parametrize(("kernel", "dtype"), SPLITS)
def test_operands_that_fill_most_of_the_device_go_in_panels(kernel, dtype):
    side = 320
    memory = int(3 * side**2 * np.dtype(dtype).itemsize / 0.7)
    device = DEVICE._twin(global_bytes=memory, max_buffer_bytes=memory // 4)
    pin(kernel, dtype)
    check(kernel, dtype, 8, 8, 64)  # tests the family, for which so small a twin has no room
    parameters = clblast.retrieve_parameters(kernel, dtype=dtype, device=DEVICE)
    clblast.override_parameters(kernel, parameters, dtype=dtype, device=device)
    planned = plan(device, dtype, side, side, side)
    packs = (kernel, dtype) != ("GemmWgmmaSplit", "float32")
    assert 0 < planned.workspace <= memory // 8 and (len(planned.launches) > 2) == packs
    a, b = random((side, side), dtype), random((side, side), dtype, 1)
    assert_product(clblast.gemm(a, b, device=device), a, b)


def test_a_family_with_no_room_for_its_self_test_gives_way_for_that_call(tmp_path, monkeypatch):
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path))
    device = DEVICE._twin(shares_host_memory=False)
    pin("GemmMma", "float16")
    parameters = clblast.retrieve_parameters("GemmMma", dtype="float16", device=DEVICE)
    clblast.override_parameters("GemmMma", parameters, dtype="float16", device=device)
    a = random((64, 64), "float16")
    for limit in (100 << 10, None):
        clblast.set_memory_limit(limit, device)
        with clblast.profile() as calls:
            assert_product(clblast.gemm(a, a, device=device), a, a)
        assert (calls[0].kernel == "GemmMma") == (limit is None)
