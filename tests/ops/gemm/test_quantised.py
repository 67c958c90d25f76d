"""Products of int8 and float8, and the arrays that hold them."""

import pickle

import ml_dtypes
import numpy as np
import pytest
from lacking import require
from layers import E4M3, E5M2, as_floats, check_layer, values
from reference import assert_product, same_bits

import clblast
from clblast import asarray, explain, gemm

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")

EXACT = ["int8", "int8", "int32"]


@pytest.mark.parametrize("layouts", ["C", "F", ["C", "F", "C"], "strided", "reversed"], ids=str)
def test_int8_is_exact_in_any_layout(layouts):
    for sides in [(70, 45, 33), (13, 130, 1203), (1, 1, 1)]:
        check_layer(*sides, EXACT, layouts=layouts, alpha=3, beta=-2)


@pytest.mark.parametrize(
    ("dtypes", "options"),
    [
        (EXACT, dict(bias="row", activation="relu")),
        (["int8", "int8", "float16"], dict(scales="ab", bias="row", activation="silu", beta=1)),
        (["int8", "int8", "float64"], dict(alpha=0.1)),
        ([E4M3, E4M3, "float32"], dict(scales="ab")),
        ([E5M2, E4M3, "bfloat16"], dict(math="ieee")),
        (["float16", "int8", "float16"], dict(scales="b")),
        (["bfloat16", E5M2, "float32"], dict(layouts="F")),
    ],
    ids=lambda x: "-".join(x) if isinstance(x, list) else "",
)
def test_dtypes(dtypes, options):
    check_layer(70, 45, 600, dtypes, **options)


@pytest.mark.parametrize("layout", ["C", "F"])
def test_a_few_rows_by_quantised_weights(layout):
    check_layer(3, 300, 200, ["float16", "int8", "float16"], layouts=["C", layout, "C"], scales="b")


@pytest.mark.parametrize("layout", ["C", "F"])
def test_a_cpu_takes_more_rows_in_passes(layout, device):
    kernel = "GemmCpuThin" if device.type == "cpu" else None
    options = dict(layouts=["C", layout, "C"], scales="ab", bias="full", beta=2, kernel=kernel)
    check_layer(23, 300, 200, ["float16", "int8", "float16"], batch=(2,), **options)


@pytest.mark.parametrize("dtypes", [EXACT, [E4M3, E4M3, "float32"]], ids=lambda x: x[0])
def test_the_portable_kernel_takes_them(dtypes):
    parameters = clblast.retrieve_parameters("GemmTiled", dtype=dtypes[0])
    clblast.override_parameters("GemmTiled", parameters, dtype=dtypes[0])
    check_layer(70, 45, 600, dtypes, kernel="GemmTiled")


@pytest.mark.parametrize("k", [1 << 17, 300_001])
def test_a_sum_past_int32_is_right_in_floats_and_wraps_in_int32(k):
    a = np.full((2, k), -128, np.int8)
    exact = np.full((2, 2), k << 14)
    assert np.array_equal(gemm(a, a.T, dtype="float32"), exact.astype(np.float32))
    assert np.array_equal(gemm(a, a.T, dtype="int32"), exact.astype(np.int32))


def test_float8_sums_keep_small_terms_beside_large_ones():
    a = np.full((256, 4096), 2.0**-4, E4M3)
    a[:, 0] = 64
    assert np.array_equal(gemm(a, a.T), np.full((256, 256), 64**2 + 4095 / 256, np.float32))


def test_float8_nan_and_inf_reach_the_sums():
    a = np.array([[np.inf, 1], [np.nan, 1], [2, 1]], E5M2)
    b = np.array([[-1, np.nan], [1, 1]], E4M3)
    with np.errstate(invalid="ignore"):
        expected = as_floats(a) @ as_floats(b)
    assert np.array_equal(gemm(a, b), expected, equal_nan=True)


@pytest.mark.parametrize(
    ("a", "b", "output"),
    [(E4M3, E5M2, "float32"), ("bfloat16", "int8", "bfloat16"), ("float16", E4M3, "float16")],
)
def test_the_default_output(a, b, output):
    x, y = asarray(np.zeros((0, 3), a)), asarray(np.zeros((3, 2), b))
    assert gemm(x, y).dtype == (x @ y).dtype == output


def test_int8_with_no_output_dtype_gives_exact_floats():
    require("float64")
    a, b = values((70, 600), "int8"), values((600, 45), "int8", 1)
    assert same_bits(gemm(a, b), a.astype(float) @ b)


def test_the_operator_takes_a_vector_by_quantised_weights():
    x, weights = values(200, "float16"), values((200, 30), "int8")
    result = (asarray(x) @ asarray(weights)).numpy()
    assert_product(result[None], as_floats(x)[None], as_floats(weights))


@pytest.mark.parametrize(
    ("dtypes", "options", "error", "message"),
    [
        (EXACT, dict(alpha=0.5), ValueError, "alpha must be an integer"),
        (EXACT, dict(scale_a=2.0), TypeError, "scale_a needs an output of floats"),
        (EXACT, dict(activation="gelu"), TypeError, "gelu needs an output of floats"),
        (EXACT, dict(bias=[0.5, 1]), TypeError, "bias must hold integers"),
        (EXACT, dict(bias=[1 << 40, 1]), OverflowError, "out of range for int32"),
        (["int8", "int16", "int32"], {}, TypeError, "int32 if a and b are int8"),
        (["int8", "int8", "int8"], {}, TypeError, "holds integers"),
        ([E4M3] * 3, {}, TypeError, "16 bits or more"),
    ],
)
def test_refusals(dtypes, options, error, message):
    a, b, c = (np.ones((2, 2), dtype) for dtype in dtypes)
    with pytest.raises(error, match=message):
        gemm(a, b, c, **options)
    assert (c == 1).all()


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_float8_converts_as_ml_dtypes_does(dtype):
    every = np.arange(256, dtype=np.uint8).view(dtype)
    floats = every.astype(np.float32)
    assert np.array_equal(asarray(every).astype("float32").numpy(), floats, equal_nan=True)
    steps = np.unique(floats[np.isfinite(floats)])
    top = float(ml_dtypes.finfo(dtype).max)
    ties = np.append((steps[1:] + steps[:-1]) / 2, np.float32([464, 61440, 2 * top, np.inf]))
    x = np.concatenate([floats, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    rounded = asarray(x).astype(dtype).numpy().astype(np.float32)
    assert np.array_equal(rounded, x.astype(dtype).astype(np.float32), equal_nan=True)


@pytest.mark.parametrize("dtype", ["int8", "int32", E5M2])
def test_arrays_keep_these_dtypes_and_other_routines_widen_them(dtype):
    x = values((4, 6), dtype)
    array = asarray(x)
    assert same_bits(pickle.loads(pickle.dumps(array)).numpy(), x)
    assert np.array_equal((array * np.float32(2)).numpy(), 2 * as_floats(x))


def test_a_value_that_int8_cannot_hold_is_refused():
    array = clblast.zeros(2, "int8")
    for value in (128, asarray([1, 300])):
        with pytest.raises(OverflowError, match="out of range for int8"):
            array[...] = value
    assert not array.numpy().any()


def test_int8_is_tuned_and_saved_like_any_dtype(database):
    # llvmpipe compiles at the first launch, for longer than a timing may usually take.
    result = clblast.tune("gemm", dtype="int8", m=64, n=64, k=64, seconds=0.01, trial_seconds=120)
    result.save()
    a = np.empty((64, 64), "int8")
    assert explain(gemm, a, a, dtype="int32").source == "saved"
