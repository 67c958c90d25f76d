"""bias, activation, scale_a, scale_b and dtype, in every family's store path."""

import numpy as np
import pytest
from lacking import require_wider
from layers import ACTIVATIONS, assert_layer, check_layer, guarded
from reference import assert_close, conjugated, exact_product, random, same_bits, widen

import clblast
from clblast import asarray, explain, gemm

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

# Each set of options is a program, so most tests share one.
ALL = dict(bias="row", scales="ab", activation="gelu", alpha=0.5, beta=-2)
IS_CPU = clblast.default_device().type == "cpu"


def pin(kernel, dtype="float32", **changes):
    parameters = clblast.retrieve_parameters(kernel, dtype=dtype) | changes
    clblast.override_parameters(kernel, parameters, dtype=dtype)


@pytest.mark.parametrize(
    ("kernel", "changes", "sides"),
    [
        ("Xgemm", {}, (70, 45, 33)),
        ("XgemmDirect", {}, (70, 45, 33)),
        ("GemmTiled", dict(GROUPS_PER_UNIT=64), (70, 45, 2000)),
        ("GemmTiny", {}, (7, 5, 33)),
        ("GemmTiny", dict(LANES=4), (7, 5, 33)),
        *[
            ("GemmCpu", dict(BLOCK_DEPTH=16, BLOCK_COLS=32, BLOCK_ROWS=32), (70, 95, 130)),
            ("GemmCpuSmall", {}, (70, 45, 33)),
            ("GemmCpuThin", {}, (3, 70, 33)),
        ]
        * IS_CPU,
    ],
)
def test_every_family_applies_it(kernel, changes, sides):
    pin(kernel, **changes)
    check_layer(*sides, batch=(2,), layouts=["C", "C", "padded"], kernel=kernel, **ALL)


def test_a_single_row_has_it_from_gemv():
    pin("GemmVector")
    check_layer(1, 70, 300, kernel="GemmVector", **ALL)


@pytest.mark.parametrize(
    ("dtypes", "layouts", "options"),
    [
        ("float32", ["C", "C", "F"], ALL),
        ("float32", "reversed", dict(bias="full", activation="silu")),
        ("float16", "C", dict(bias="row", activation="gelu_tanh")),
        (["bfloat16", "bfloat16", "float32"], "C", dict(bias="column", activation="relu", beta=1)),
        ("float64", "C", ALL),
        ("complex64", "C", dict(bias="row", scales="ab", alpha=1j, beta=2 - 1j)),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_dtypes_and_layouts(dtypes, layouts, options):
    check_layer(70, 45, 300, dtypes, layouts=layouts, **options)


def test_numpy_operands_and_batches_that_stack():
    check_layer(70, 45, 33, host=True, **ALL)
    a, b, bias = random((3, 20, 33)), random((33, 45), seed=1), random((3, 1, 45), seed=2)
    for each in (bias[0, 0], bias):
        assert_layer(gemm(a, b, bias=each), *exact_product(a, b), 33, bias=each)


@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_activations_over_their_whole_range(dtype, activation):
    """With no terms to add up, the bias is all that the activation gets."""
    require_wider(dtype)
    top = np.finfo(dtype).max
    x = np.concatenate([np.linspace(-12, 12, 2401), [-1e4, 1e4, -1e30, 1e30, top]]).astype(dtype)
    special = np.array([np.nan, np.inf, -np.inf], dtype)
    bias = np.concatenate([x, special])
    a, b = np.empty((1, 0), dtype), np.empty((0, len(bias)), dtype)
    (result,) = gemm(a, b, bias=bias, activation=activation)
    assert_close(result[:-3], ACTIVATIONS[activation](widen(x)), abs(widen(x)), 1)
    assert np.array_equal(result[-3:], [np.nan, np.inf, 0], equal_nan=True)


def test_an_alpha_of_zero_reads_neither_the_inputs_nor_their_scales():
    nans, c, bias = np.full((4, 4), np.nan, "float32"), random((4, 4)), random(4, seed=1)
    options = dict(beta=2, bias=bias, activation="relu")
    result = gemm(nans, nans, c.copy(), alpha=0, scale_b=nans[0], **options)
    assert_layer(result, 0, 0, 0, c, **options)


def test_a_scale_of_zero_keeps_nan():
    a = np.array([[np.nan], [1]], "float32")
    assert np.array_equal(gemm(a, a[1:], scale_a=0.0), [[np.nan], [0]], equal_nan=True)


def test_one_scale_may_lie_anywhere_and_on_the_host_costs_no_program():
    a, b = random((20, 33)), random((33, 45), seed=1)
    for scale in (0.25, np.float32(0.25), [0.25], asarray(np.float32(0.25))):
        result = np.asarray(gemm(a, b, scale_a=scale))
        assert_layer(result, *exact_product(a, b), 33, scale_a=0.25)
    assert explain(gemm, a, b, scale_a=0.25).launches == explain(gemm, a, b).launches


def test_terms_may_overlap_the_output():
    a, b, old = random((70, 33)), random((33, 45), seed=1), random((70, 45), seed=2)
    for part in (lambda x: x[3], lambda x: x, lambda x: x[:, 7:8]):
        c = asarray(old)
        gemm(a, b, c, bias=part(c))
        assert_layer(c.numpy(), *exact_product(a, b), 33, bias=part(old))


def test_conjugated_views_of_the_bias_and_the_output():
    a, b, bias = (random(shape, "complex64", len(shape)) for shape in [(9, 5), (5, 7), (7,)])
    c = clblast.empty((9, 7), "complex64")
    gemm(a, b, conjugated(c), bias=bias)
    assert_layer(c.numpy().conj(), *exact_product(a, b), 5, bias=bias)
    gemm(a, b, c, bias=conjugated(asarray(bias)))
    assert_layer(c.numpy(), *exact_product(a, b), 5, bias=bias.conj())


def test_it_takes_no_launch_of_its_own():
    a, b = np.empty((2, 512, 512), "float16")
    fused = explain(gemm, a, b, bias=b[0], activation="gelu", scale_a=np.ones((512, 1), "float32"))
    assert [x.entry for x in fused.launches] == [x.entry for x in explain(gemm, a, b).launches]


@pytest.mark.parametrize("sides", [(300, 280, 40), (20, 20, 20_000)])
def test_a_product_that_is_cut_for_room_or_goes_in_blocks(device, sides):
    small = device._twin(global_bytes=1 << 20, max_buffer_bytes=1 << 18)
    check_layer(*sides, host=True, device=small, **ALL)


def test_dtype_is_that_of_a_new_output():
    halves = random((5, 5), "float16")
    assert gemm(halves, halves, bias=np.ones(5, "float32")).dtype == np.float16
    assert gemm([[1]], [[2]], dtype="float32").dtype == np.float32
    wide = gemm(halves, halves, dtype=np.float32)
    assert same_bits(wide, gemm(halves, halves, np.empty((5, 5), "float32"), dtype="float32"))
    assert isinstance(gemm(halves, halves, bias=asarray(halves[0])), clblast.Array)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (dict(bias=np.ones(4)), ValueError, r"bias has shape \(4,\).*\(4, 6\)"),
        (dict(bias=np.ones((2, 4, 6))), ValueError, "bias has shape"),
        (dict(bias=np.ones(6) * 1j), TypeError, "bias is complex"),
        (dict(bias=[1e300] * 6), ValueError, "bias is too large"),
        (dict(bias="none"), TypeError, "bias"),
        (dict(scale_a=np.ones(4)), ValueError, "scale_a .* one for each row of a"),
        (dict(scale_a=np.ones((6, 1))), ValueError, "scale_a has shape"),
        (dict(scale_b=np.ones((4, 1))), ValueError, "scale_b .* one for each column of b"),
        (dict(scale_b=1j), TypeError, "scale_b is complex"),
        (dict(activation="tanh"), ValueError, "activation must be .*'tanh'"),
        (dict(activation=np.tanh), TypeError, "activation must be"),
        (dict(dtype="float16"), ValueError, "dtype is float16, but c has another"),
        (dict(dtype="float128"), TypeError, "dtype must be"),
    ],
)
def test_a_bad_option_is_named_and_changes_nothing(device, options, error, message):
    c = guarded(random((4, 6)), "C", device)
    with pytest.raises(error, match=message):
        gemm(random((4, 5)), random((5, 6)), c.view, **options)
    assert c.is_unchanged()


def test_what_the_dtypes_rule_out():
    z, x = np.ones((2, 2), "complex64"), np.ones((2, 2), "float32")
    with pytest.raises(TypeError, match="'relu' needs real numbers"):
        gemm(z, z, activation="relu")
    with pytest.raises(TypeError, match="'relu' needs real numbers"):
        gemm(z[:0], z, activation="relu")
    with pytest.raises(TypeError, match="output has dtype float16, which is narrower than a"):
        gemm(x, x, dtype="float16")
