"""The promises of math="accurate", where the guard chooses among the emulated products.

Without a card, GemmMmaSplit runs on a stand-in, with the same conversions, guard and fallbacks.
"""

import itertools

import numpy as np
import pytest
from awkward import TAME, WILD, operands
from hypothesis import HealthCheck, given, settings, strategies as st
from lacking import require, require_wider
from nvidia import parameters_of, plan, stand_in
from preloading import compile_driver
from processes import run_python
from reference import LAYOUTS, assert_product, check_gemm, epsilon, is_complex, same_bits, widen
from slow import slow

import clblast

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

SM = clblast.default_device()._facts()["nvidia_sm"]
IS_REAL = SM >= 80
DEVICE = clblast.default_device() if IS_REAL else stand_in(80)
KERNELS = ["GemmMmaSplit", "GemmWgmmaSplit"][: 1 + (SM == 90)]
DTYPES = ["float32", "complex64", "float64", "complex128"]
# More than one cell, whose sides are 128 and 256.
M, N, K = (264, 280, 1100) if IS_REAL else (132, 12, 1000)
SMALL_TILE = (32, 64, 64, 2, 1, 2)


def is_double(dtype):
    return epsilon(dtype) < 1e-10


def pin(kernel, dtype, slices=1, scaled=None, tile=SMALL_TILE):
    """`tile` is for GemmMmaSplit in double precision. Single precision balances by default."""
    if scaled is None:
        scaled = 1 if is_double(dtype) else 2
    if is_double(dtype):
        require("float64")
    if "Wgmma" in kernel:
        values = (128, 256, 4, 1) if is_double(dtype) else (128, 256 if scaled else 128, 2, 2)
    else:
        values = tile if is_double(dtype) else (32, 32, 16, 2, 1, 3)
    parameters = parameters_of(kernel, *values, slices) | {"SCALED": scaled}
    clblast.override_parameters(kernel, parameters, dtype=dtype, device=DEVICE)


@pytest.fixture(params=KERNELS)
def kernel(request):
    return request.param


@pytest.fixture(params=[*DTYPES[:3], slow(DTYPES[3])])
def dtype(request, kernel):
    pin(kernel, request.param)
    assert plan(DEVICE, request.param, M, N, K).kernel == kernel
    return request.param


def gemm(a, b, **options):
    return clblast.gemm(a, b, device=DEVICE, **options)


def parts(x):
    return x.view(x.real.dtype)


def as_real_product(a, b):
    """Its result is the parts of a complex one."""
    if not is_complex(a.dtype):
        return a, b
    return parts(a), np.stack([parts(b), parts(1j * b)], axis=1).reshape(2 * len(b), -1)


def assert_within_bound(result, a, b):
    """Holds each part of a complex element to the bound of its own sum."""
    x, y = as_real_product(a, b)
    # Each product that underflows may lose half of the smallest number.
    slack = len(y) * float(np.finfo(x.dtype).smallest_subnormal)
    exact = widen(x) @ widen(y)
    assert_product(
        np.where(abs(parts(result) - exact) <= slack, exact, parts(result)).astype(x.dtype), x, y
    )


def fallback_of(kernel, a, b):
    """The bits that the guard's next method gives."""
    if is_double(a.dtype):
        chosen = plan(DEVICE, a.dtype, len(a), b.shape[1], len(b)).launches[-1].defines
        parameters = {name: chosen.get(name, 1) for name in parameters_of("GemmMma", *range(7))}
        with clblast.override_parameters("GemmMma", parameters, dtype=a.dtype, device=DEVICE):
            return gemm(a, b)
    pin(kernel, a.dtype, scaled=0)
    return gemm(a, b)


def assert_within_its_methods_bound(kernel, a, b):
    """The usual bound counts on errors that cancel. The units' own float64 is a plain loop, which
    can lose every small term, and so is held to BLAS's worst case."""
    result = gemm(a, b)
    if not (is_double(a.dtype) and same_bits(result, fallback_of(kernel, a, b))):
        return assert_within_bound(result, a, b)
    x, y = (widen(each) for each in as_real_product(a, b))
    assert (abs(parts(result) - x @ y) <= len(y) * 2.0**-53 * (abs(x) @ abs(y))).all()


@pytest.mark.parametrize("kind", TAME | WILD)
def test_every_element_is_within_its_bound(dtype, kind):
    a, b = operands(kind, dtype, M, N, K)
    assert_within_bound(gemm(a, b), a, b)


@pytest.mark.parametrize("kind", TAME)
def test_tame_data_takes_the_fast_method_and_beats_a_plain_loop(kernel, dtype, kind):
    require_wider(dtype)
    a, b = operands(kind, dtype, M, N, K)
    result = gemm(a, b)
    differs = result != fallback_of(kernel, a, b)
    assert differs[:128].any() and differs[128:].any()
    rows, cols = a[-24:], b[:, -24:]
    exact = widen(rows) @ widen(cols)
    looped = np.cumsum(rows[:, None, :] * cols.T, axis=2)[..., -1]
    scale = abs(widen(rows)) @ abs(widen(cols))
    scale[scale == 0] = 1
    errors = [np.linalg.norm((x - exact) / scale) for x in (result[-24:, -24:], looped)]
    assert errors[0] <= errors[1]


def test_an_odd_row_takes_only_its_own_cells_back(kernel, dtype):
    a, b = operands("one odd row", dtype, M, N, K)
    differs = gemm(a, b) != fallback_of(kernel, a, b)
    last_cell = (M - 1) // 128 * 128
    assert differs[:last_cell].any(axis=1).all() and not differs[last_cell:].any()


def among(x, filler):
    """A view on the device, with `filler` all around it."""
    whole = np.pad(x, [(side, 2 * side) for side in x.shape], constant_values=filler)
    return clblast.asarray(whole, device=DEVICE)[tuple(slice(side, 2 * side) for side in x.shape)]


VIEWS = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "among zeros": lambda x: among(x, 0),
    "among huge values": lambda x: among(x, 2.0**120),
    "reversed": lambda x: clblast.asarray(np.flip(x).copy(), device=DEVICE)[::-1, ::-1, ::-1],
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", DTYPES[:2], indirect=True)
def test_balancing_gives_graded_data_the_bits_of_its_tame_twin(kernel, dtype, view):
    pairs = [operands(kind, dtype, M, N, K - 3) for kind in ("normal", "uniform")]
    a, b = (np.stack(each) for each in zip(*pairs, strict=True))
    d = np.exp2(np.random.default_rng(0).integers(-124, 125, (2, 1, K - 3))).astype("float32")
    a, b = a * d, b / d.mT
    result = np.asarray(gemm(VIEWS[view](a), VIEWS[view](b)))
    # Scaling back leaves out the bits that underflow took.
    assert same_bits(result, fallback_of(kernel, a / d, b * d.mT))


@pytest.mark.parametrize("kind", ["graded to the limits", "near overflow", "softmax"])
def test_the_guard_reads_a_view_and_not_its_surroundings(dtype, kind):
    a, b = operands(kind, dtype, 40, 20, 203)
    assert same_bits(gemm(among(a, 0), among(b, 0)).numpy(), gemm(a, b))


@pytest.mark.parametrize("dtype", DTYPES[:2], indirect=True)
@pytest.mark.parametrize("odd", [2.0**120, 2.0**60, np.inf, np.nan])
def test_one_place_that_could_overflow_forbids_balancing(kernel, dtype, odd):
    a, b = operands("graded to the limits", dtype, M, N, K)
    a[:, -1], b[-1] = 0, 0
    a[-1, -1], b[-1, -1] = 2.0**112, odd
    result = gemm(a, b)
    pin(kernel, dtype, scaled=1)
    assert same_bits(result, gemm(a, b))


@pytest.mark.parametrize(
    "kind", ["normal", "scaled lines", "softmax", "graded to the limits", "tiny"]
)
def test_the_identity_changes_nothing(dtype, kind):
    a, _ = operands(kind, dtype, M, N, M)
    assert np.array_equal(gemm(a, np.eye(M, dtype=dtype)), a)
    assert np.array_equal(gemm(np.eye(M, dtype=dtype), a), a)


@pytest.mark.parametrize("share", [0, 0.3, 0.5, 1])
def test_dense_integers_are_exact(dtype, share):
    bits = np.finfo(dtype).nmant + 1 - int(np.ceil(np.log2(2 * K)))
    a_bits = round(share * bits)
    a, b = operands("uniform", dtype, M, N, K)
    a, b = (np.round((2 * x - 1) * 2**each) for x, each in [(a, a_bits), (b, bits - a_bits)])
    assert np.array_equal(gemm(a, b), widen(a) @ widen(b))


def test_integers_are_exact_in_one_wide_term(dtype):
    """Dense lines meet in one term, which is sampled. Each factor takes two float16 numbers."""
    side = 2 ** (np.finfo(dtype).nmant // 2)
    a, b = (np.round(x * side / 4) for x in operands("disjoint", dtype, M, N, K))
    a[:, 0] = b[0] = (side + 1) * (1 + 1j if is_complex(dtype) else 1)
    assert np.array_equal(gemm(a, b), widen(a) @ widen(b))


@pytest.mark.parametrize("kind", ["normal", "ReLU", "lognormal 4"])
def test_inf_and_nan_appear_where_ieee_puts_them(dtype, kind):
    a, b = operands(kind, dtype, M, N, K)
    a[3, 140], a[4, 140], a[5, 7], a[6, [9, 10]] = np.inf, -np.inf, np.nan, np.inf
    b[140, :6] = 0, 1, -1, np.inf, np.finfo(dtype).smallest_subnormal, -1e-30
    b[500, 7], b[600, 8] = -np.inf, np.nan
    emulated, ieee = (parts(gemm(a, b, math=math)) for math in (None, "ieee"))
    is_finite = np.isfinite(ieee)
    assert np.array_equal(emulated[~is_finite], ieee[~is_finite], equal_nan=True)
    assert np.isfinite(emulated[is_finite]).all()
    assert_within_bound(emulated.view(dtype)[7:, 9:].copy(), a[7:], b[:, 9:].copy())


def test_inf_meets_the_smallest_element_of_a_wide_column(dtype):
    """That column would do for the fast method, but its neighbour takes the cell back."""
    a, b = operands("normal", dtype, 4, 3, K)
    b[:, 0] *= 1e30
    a[0, 5], b[5, 0], b[:, 2] = np.inf, 1e-30, np.eye(K)[5]
    emulated, ieee = (parts(gemm(a, b, math=math))[0] for math in (None, "ieee"))
    assert np.array_equal(emulated, ieee, equal_nan=True)


@pytest.mark.parametrize("below", range(9))
def test_a_sum_overflows_only_where_ieee_does(dtype, below):
    a = np.full((8, 1024), 0.999 * 2.0 ** (np.finfo(dtype).maxexp // 2 - below), dtype)
    # Overflow in a sum that cancels depends on its order, unless two terms overflow or none can.
    for signs in [[1, 1], [1, -1]][: 1 + (below not in range(1, 5))]:
        b = np.ascontiguousarray((a * np.repeat(signs, 512)).T, dtype)
        assert np.array_equal(*(np.isfinite(gemm(a, b, math=math)) for math in (None, "ieee")))


@pytest.mark.parametrize("dtype", [*DTYPES[:2], *map(slow, DTYPES[2:])], indirect=True)
def test_any_layout_batch_alpha_and_beta(dtype):
    alpha, beta = (0.5 - 2j, 1.5j) if is_complex(dtype) else (0.5, -2)
    options = dict(alpha=alpha, beta=beta, device=DEVICE)
    for layout in LAYOUTS if IS_REAL else ["C"]:
        check_gemm(131, 67, 333, dtype, layouts=layout, batch=(2,), **options)
    for trans_a, trans_b in itertools.product("NC", repeat=2) if IS_REAL else ["CC"]:
        check_gemm(40, 260, 300, dtype, trans_a=trans_a, trans_b=trans_b, **options)
    for m, n in [(1, 1), (1, 300), (300, 1)] if IS_REAL else []:
        check_gemm(m, n, 301, dtype, **options)


def test_each_matrix_of_a_batch_gets_its_own_verdicts(dtype):
    kinds = ["normal", "nearly disjoint", "ReLU", "graded to the limits"]
    a, b = map(np.stack, zip(*(operands(kind, dtype, 20, 12, K) for kind in kinds), strict=True))
    for x, y in [(a, b), (a[0], b[:3])]:
        for result, *pair in zip(gemm(x, y), np.broadcast_to(x, (len(y), 20, K)), y, strict=True):
            assert_within_bound(result, *pair)


@pytest.mark.parametrize("slices", [3, 40][: 1 + IS_REAL])
def test_all_three_methods_fill_the_same_slices(kernel, slices):
    pin(kernel, "float32", slices)
    a, b = operands("normal", "float32", 300, N, 4000)
    a[130, 5], a[290, 5:7] = 1e6, (2.0**100, 2.0**-120)
    first, second = (gemm(a, b, c=np.ones((300, N), "float32"), beta=1) for _ in range(2))
    assert same_bits(first, second)
    assert_product(first, a, b, np.ones_like(first), beta=1)


def test_a_sum_too_long_for_int32_is_cut(kernel):
    require_wider("float64")
    pin(kernel, "float64")
    a, b = operands("uniform", "float64", 3, 2, 140_000)
    result = gemm(a, b)
    assert abs(result / (widen(a) @ widen(b)) - 1).max() < 2 * epsilon("float64")


@pytest.mark.parametrize("lower", [True, False] if IS_REAL else [True])
@pytest.mark.parametrize(
    "dtype", DTYPES if IS_REAL else ["float32", slow("float64")], indirect=True
)
def test_triangles(kernel, dtype, lower):
    keep = np.tril if lower else np.triu
    side = 700 if IS_REAL else 150
    a, _ = operands("ReLU", dtype, side, 1, K)
    a[side // 2] = operands("one odd row", dtype, 1, 1, K)[0]
    c = np.full((side, side), -77, dtype)
    assert clblast.explain("syrk", a, c, lower=lower, device=DEVICE).kernel == kernel
    clblast.syrk(a, c, lower=lower, device=DEVICE)
    is_written = keep(np.ones_like(c, bool))
    assert (c[~is_written] == -77).all()
    assert_product(np.where(is_written, c, c.T), a, a.T)

    a, b = operands("normal", dtype, side, N, side)
    assert_product(clblast.trmm(a, b.copy(), lower=lower, device=DEVICE), keep(a), b)


def with_and_without_strassen(kernel, a, b, c, tile=SMALL_TILE, **options):
    for scaled in (2, 1):
        pin(kernel, "float64", scaled=scaled, tile=tile)
        assert clblast.explain("gemm", a, b, c, device=DEVICE).parameters["SCALED"] == scaled
        yield gemm(a, b, c=c.copy(), **options)


@pytest.mark.parametrize("kind", TAME | WILD if IS_REAL else ["normal", "ReLU", "scaled lines"])
def test_strassens_method_changes_no_bit(kernel, kind):
    a, b = operands(kind, "float64", M + 1, N + 1, K + 1)
    results = list(with_and_without_strassen(kernel, a, b, np.empty((M + 1, N + 1))))
    assert same_bits(*results)
    assert_within_bound(results[0], a, b)


@pytest.mark.parametrize("refused", [0, 1, 2, 3] if IS_REAL else [0])
@pytest.mark.parametrize("tile", [(128, 64, 64, 4, 1, 2), slow((32, 256, 64, 1, 4, 2))], ids=str)
def test_strassens_tiles_span_cells_of_both_methods(kernel, tile, refused):
    """Three of four cells fall back, so a tile must not go by one corner."""
    a, b = operands("normal", "float64", 140, 270, 130)
    a[refused // 2 * 128, 3], b[5, refused % 2 * 256] = np.inf, np.nan
    assert same_bits(*with_and_without_strassen(kernel, a, b, np.empty((140, 270)), tile))


LARGE_TILES = [("GemmMmaSplit", (256, 64, 64, 4, 1, 2))] + [
    ("GemmWgmmaSplit", (*tile, 4, 1)) for tile in [(256, 192), (192, 192), (256, 64)] if SM == 90
]


@pytest.mark.parametrize("scaled", [1, slow(2)])
@pytest.mark.parametrize(("kernel", "tile"), LARGE_TILES, ids=str)
def test_residues_may_take_tiles_that_cross_cells(kernel, tile, scaled):
    """One cell alone is emulated, after its magnitudes, and tiles reach past the last cell."""
    m, n = (390, 770) if IS_REAL else (260, 12)
    a, b = operands("ReLU", "float64", m, n, 1000)
    a[[0, -1], 3] = np.inf
    if IS_REAL:
        a[256, 3], b[5, [0, 512, -1]] = np.inf, np.nan
    pin(kernel, "float64")
    expected = gemm(a, b)
    assert (expected != fallback_of(kernel, a, b))[128:256, n // 3 : n // 2].any()
    parameters = parameters_of(kernel, *tile, 1) | {"SCALED": scaled}
    clblast.override_parameters(kernel, parameters, dtype="float64", device=DEVICE)
    assert same_bits(gemm(a, b), expected)


def test_strassens_panels_have_their_own_scales_verdicts_and_biases(kernel):
    m, n = 4096 + 131, 301 if IS_REAL else 5
    a, b = operands("scaled lines", "float64", m, n, 200)
    a[-1, 0] = np.inf
    rng = np.random.default_rng(0)
    options = dict(alpha=0.5, beta=-2, bias=rng.standard_normal((m, 1)))
    assert same_bits(*with_and_without_strassen(kernel, a, b, rng.random((m, n)), **options))


def test_strassens_method_in_any_layout_and_batch(kernel):
    pin(kernel, "float64", scaled=2)
    options = dict(alpha=0.5, beta=-2, device=DEVICE)
    for layout in LAYOUTS if IS_REAL else ["F"]:
        check_gemm(35, 67, 333, "float64", layouts=layout, batch=(2,), **options)
    for m, n in [(1, 1), (1, 300), (300, 1)]:
        check_gemm(m, n, 301, "float64", **options)


def test_a_triangle_is_right_under_an_override_for_strassens_method(kernel):
    pin(kernel, "float64", scaled=2)
    a, _ = operands("normal", "float64", 70, 1, 200)
    c = clblast.syrk(a, np.zeros((70, 70)), lower=True, device=DEVICE)
    assert_product(np.tril(c) + np.tril(c, -1).T, a, a.T)
    assert not np.triu(c, 1).any()


def test_strassens_method_is_refused_for_complex_numbers(kernel):
    with pytest.raises(ValueError, match="SCALED may be 2 only for float64"):
        pin(kernel, "complex128", scaled=2)


def test_ieee_math_keeps_the_native_units(dtype):
    assert "Split" not in plan(DEVICE, dtype, M, N, K, math="ieee").kernel


@st.composite
def operand(draw, shape, dtype):
    """Lines whose scale, spread and sparsity vary about the guard's limits."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    limit = np.finfo(dtype).maxexp // 4
    x = rng.standard_normal((*shape, 2)) + draw(st.sampled_from([0, 0, 1, 5]))
    x *= np.exp(draw(st.sampled_from([0, 0, 0.5, 1, 1.5, 3])) * rng.standard_normal(x.shape))
    pattern = np.random.default_rng(draw(st.integers(0, 1))).random(shape[1])[:, None]
    is_small = abs(pattern - draw(st.sampled_from([0, 1]))) < draw(st.floats(0, 0.9))
    x *= np.where(is_small, draw(st.sampled_from([0, 2.0**-8, 2.0**-20, 2.0**-33])), 1)
    x *= 2.0 ** rng.integers(-limit, draw(st.integers(1 - limit, limit)), (shape[0], 1, 1))
    return (x[..., 0] + 1j * x[..., 1] if is_complex(dtype) else x[..., 0]).astype(dtype)


@pytest.mark.parametrize("dtype", [*DTYPES[:2], *map(slow, DTYPES[2:])], indirect=True)
@settings(
    max_examples=150 if IS_REAL else 12,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data())
def test_the_bound_holds_on_any_data(kernel, dtype, data):
    m, n, k = (data.draw(st.integers(*sides)) for sides in [(1, 20), (1, 20), (64, 2000)])
    a, b = data.draw(operand((m, k), dtype)), data.draw(operand((n, k), dtype)).T.copy()
    assert_within_its_methods_bound(kernel, a, b)


def test_terms_that_a_loop_loses_stay_within_blass_bound(kernel):
    """Each small term is under half of the sum's last place, so a loop's error grows with k."""
    pin(kernel, "float64")
    a = np.full((3, 1000), 2.0**-27)
    a[:, 0] = 1
    assert_within_its_methods_bound(kernel, a, a.T.copy())


@pytest.mark.large
@pytest.mark.skipif(IS_REAL, reason="the driver's cache would keep the spoilt program")
def test_without_the_guard_these_tests_fail(tmp_path):
    """No column gets to lower its cell's verdict."""
    require("float64")
    code = """
        import pytest
        from test_emulation import *

        for dtype in ("float32", "float64"):
            pin("GemmMmaSplit", dtype)
            test_every_element_is_within_its_bound(dtype, "normal")
            for test, *kind in [
                (test_every_element_is_within_its_bound, "nearly disjoint"),
                (test_every_element_is_within_its_bound, "graded"),
                (test_every_element_is_within_its_bound, "rotations"),
                (test_the_identity_changes_nothing, "normal"),
            ]:
                pytest.raises(AssertionError, test, dtype, *kind)
        with pytest.raises(AssertionError):
            test_integers_are_exact_in_one_wide_term("float32")
    """
    run_python(
        code,
        LD_PRELOAD=compile_driver("strict_driver.c", tmp_path),
        STRICT_ONLY="judge(const int m",
        STRICT_PREFIX="#undef atomic_min\n#define atomic_min(place, value) 0\n",
    )
