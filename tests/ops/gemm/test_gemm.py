import itertools

import numpy as np
import pytest
from reference import (
    DTYPES,
    GEMM_DTYPES,
    LAYOUTS,
    Operand,
    assert_product,
    check_gemm,
    conjugated,
    is_complex,
    random,
    same_bits,
)

import clblast
from clblast import asarray, gemm

TRANSPOSITIONS = list(itertools.product("NT", repeat=2))


@pytest.mark.parametrize("dtype", GEMM_DTYPES)
@pytest.mark.parametrize("shape", [(5, 7, 3), (131, 197, 150)], ids=str)
def test_every_dtype(dtype, shape):
    check_gemm(*shape, dtype)
    check_gemm(*shape, dtype, alpha=-1.5, beta=0.75, trans_a=True, layouts="padded")


@pytest.mark.parametrize(("trans_a", "trans_b"), TRANSPOSITIONS)
@pytest.mark.parametrize("shape", [(9, 11, 13), (150, 133, 141)], ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_transpositions(trans_a, trans_b, shape, layout):
    check_gemm(*shape, alpha=2, beta=-1, trans_a=trans_a, trans_b=trans_b, layouts=layout)


@pytest.mark.parametrize("host", [False, True])
def test_every_mix_of_layouts(host):
    for layouts in itertools.product(LAYOUTS, repeat=3):
        check_gemm(19, 35, 21, beta=0.5, layouts=layouts, host=host)


@pytest.mark.parametrize(("trans_a", "trans_b"), list(itertools.product("NTC", repeat=2)))
@pytest.mark.parametrize("shape", [(6, 10, 7), (130, 129, 131)], ids=str)
def test_conjugate_transpositions(trans_a, trans_b, shape):
    check_gemm(*shape, "complex64", alpha=1 - 2j, beta=0.5j, trans_a=trans_a, trans_b=trans_b)


@pytest.mark.parametrize("flags", list(itertools.product([False, True], repeat=3)), ids=str)
def test_conjugated_views(flags):
    data = [random(shape, "complex64", i) for i, shape in enumerate([(6, 7), (7, 10), (6, 10)])]
    views = [
        conjugated(asarray(x.conj())) if f else asarray(x) for x, f in zip(data, flags, strict=True)
    ]
    assert_product(gemm(*views, alpha=1j, beta=2 - 1j).numpy(), *data, 1j, 2 - 1j)


@pytest.mark.parametrize(
    ("spelling", "meaning"),
    [(np.True_, "T"), ("t", "T"), ("C", "T"), (1, "T"), (0, "N"), ("n", "N")],
)
def test_spellings_of_trans(spelling, meaning):
    a = random((5, 5))
    assert same_bits(gemm(a, a, trans_a=spelling), gemm(a, a, trans_a=meaning))


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("others", [3, 140])
def test_sizes_around_tile_edges(axis, others):
    for edge in [1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 384, 512]:
        for size in (edge - 1, edge, edge + 1):
            shape = [others] * 3
            shape[axis] = size
            check_gemm(*shape, beta=1)


def test_random_shapes():
    rng = np.random.default_rng(1)
    for seed in range(60):
        m, n, k = (int(size) for size in np.exp(rng.uniform(0, np.log(400), 3)))
        layouts = [str(layout) for layout in rng.choice(LAYOUTS, 3)]
        check_gemm(m, n, k, alpha=0.5, beta=seed % 3, layouts=layouts, seed=seed)


@pytest.mark.parametrize(
    "shape", [(3, 5, 70_001), (70_001, 3, 5), (3, 70_001, 5), (700, 650, 1100)], ids=str
)
def test_long_and_large_shapes(shape):
    check_gemm(*shape, beta=1)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("host", [False, True])
@pytest.mark.parametrize("size", [6, 130])
def test_scalars_and_what_they_forbid_reading(dtype, host, size):
    scalars = [0, 1, -0.5, *([2j] if is_complex(dtype) else [])]
    for alpha, beta in itertools.product(scalars, repeat=2):
        check_gemm(size, size + 1, size + 2, dtype, alpha=alpha, beta=beta, host=host)


def test_zero_alpha_without_an_output_gives_zeros():
    assert gemm([[np.nan]], [[np.inf]], alpha=0).tolist() == [[0]]


@pytest.mark.parametrize("shape", [(0, 3, 4), (3, 0, 4), (3, 4, 0), (0, 0, 0)], ids=str)
@pytest.mark.parametrize("host", [False, True])
def test_empty_sizes(shape, host):
    m, n, k = shape
    check_gemm(m, n, k, beta=2, host=host)
    check_gemm(m, n, k, beta=0, host=host)
    check_gemm(2, 3, 4, batch=(2, 0), host=host)
    assert same_bits(gemm(random((m, k)), random((k, n))), np.zeros((m, n), "float32"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_summed_in_float32(dtype):
    ones = np.ones((1, 4096), dtype)
    assert gemm(ones, ones.T, alpha=0.5).astype(float).tolist() == [[2048]]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("shape", [(5, 7, 3), (131, 197, 150), (9, 1, 40), (3, 4, 0)], ids=str)
def test_mixed_precision(dtype, shape):
    check_gemm(*shape, dtype, output_dtype="float32", beta=0.5)


def test_mixed_precision_does_not_widen_its_inputs():
    a = random((64, 64), "float16")
    launches = clblast.explain(gemm, a, a, random((64, 64))).launches
    assert any(x.defines["INPUT"] != x.defines["OUTPUT"] for x in launches)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("math", ["ieee", "accurate"])
def test_exact_cases_are_exact(dtype, math):
    a = random((130, 130), dtype)
    np.testing.assert_array_equal(gemm(a, np.eye(130, dtype=dtype), math=math), a)
    integers = np.random.default_rng(0).integers(-300, 300, (130, 130))
    np.testing.assert_array_equal(
        gemm(integers.astype(dtype), integers, math=math), integers @ integers
    )


def test_fast_math_keeps_three_digits():
    a = random((130, 130))
    assert (abs(gemm(a, a, math="fast") - a.astype(float) @ a) <= 2e-3 * (abs(a) @ abs(a))).all()


@pytest.mark.parametrize("size", [7, 131])
def test_infinities_and_nans_stay_in_their_rows_and_columns(size):
    a, b = np.ones((2, size, size), "float32")
    a[1, -1], b[0, 2] = np.inf, np.nan
    expected = np.full((size, size), size, "float32")
    expected[1], expected[:, 2] = np.inf, np.nan
    np.testing.assert_array_equal(gemm(a, b), expected)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_call_repeats_its_bits(dtype):
    a, b = asarray(random((131, 150), dtype)), asarray(random((150, 197), dtype))
    first = gemm(a, b).numpy()
    assert all(same_bits(gemm(a, b).numpy(), first) for _ in range(3))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("batch", [(1,), (5,), (2, 3), (2, 1, 3, 2)], ids=str)
def test_batches(layout, batch):
    check_gemm(7, 9, 5, batch=batch, beta=2, layouts=layout)
    check_gemm(7, 9, 5, batch=batch, trans_b=True, layouts=layout, host=True)


def test_batches_of_large_and_of_very_many_matrices():
    check_gemm(130, 140, 150, batch=(3,), beta=1)
    check_gemm(2, 3, 2, batch=(70_000,), beta=1)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((), (4,)),
        ((4,), ()),
        ((1,), (4,)),
        ((3, 1), (4,)),
        ((2, 1, 3), (5, 1)),
        ((2, 1, 3, 1), (2, 1, 2)),
        ((0,), (1,)),
    ],
    ids=str,
)
@pytest.mark.parametrize("place", [np.asarray, asarray])
def test_broadcasting(left, right, place):
    a, b = random((*left, 6, 5)), random((*right, 5, 7), seed=1)
    result = np.asarray(gemm(place(a), place(b)))
    assert result.shape == (a @ b).shape
    assert_product(result, a, b)


def test_inputs_repeat_to_fill_a_batched_output():
    a, b, c = random((4, 5)), random((5, 6)), random((3, 4, 6))
    assert_product(gemm(a, b, c.copy(), beta=1), a, b, c, beta=1)


def test_leading_axes_merge_into_one_launch():
    def launches(*batch):
        a = clblast.empty((*batch, 8, 8), "float32")
        return [(x.entry, x.groups) for x in clblast.explain(gemm, a, a).launches]

    assert launches(2, 3, 4) == launches(24)


def test_inputs_with_zero_strides():
    a, b = np.broadcast_to(random(5), (3, 4, 5)), np.broadcast_to(random((5, 1)), (5, 6))
    assert_product(gemm(a, b), a, b)


@pytest.mark.parametrize("host", [False, True])
@pytest.mark.parametrize("size", [8, 140])
@pytest.mark.parametrize(
    "cut",
    [
        lambda x, n: (x[0, 0, :n], x[0, 0, :n], x[0, 0, :n]),
        lambda x, n: (x[0, 0, :n], x[1, 0, :n], x[0, 0, :n].T),
        lambda x, n: (x[0, 0, 1:], x[0, 0, 1:], x[0, 0, :n]),
        lambda x, n: (x[0, ::-1, :n], x[1, :, :n], x[0, :, :n]),
        lambda x, n: (x[::-1, :, :n], x[0, 0, :n], x[:, :, :n]),
    ],
    ids=["same", "transposed", "shifted", "batch", "looped batch"],
)
def test_an_output_may_overlap_the_inputs(host, size, cut):
    data = random((2, 3, size + 1, size))
    operand = Operand(data, host=host)
    gemm(*cut(operand.view, size), beta=2)
    assert_product(cut(operand.result(), size)[2], *cut(data, size), beta=2)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4, 5), (5, 6)),
        ((4, 5), (5,)),
        ((5,), (5, 6)),
        ((5,), (5,)),
        ((3, 4, 5), (5,)),
        ((5,), (2, 3, 5, 6)),
        ((2, 1, 4, 5), (3, 5, 6)),
        ((1, 5), (5, 6)),
        ((0,), (0,)),
    ],
    ids=str,
)
def test_the_operator_follows_numpy(left, right):
    a, b = random(left), random(right, seed=1)
    for result in (asarray(a) @ asarray(b), asarray(a) @ b, a @ asarray(b)):
        assert isinstance(result, clblast.Array)
        assert result.shape == np.shape(a @ b)
        assert_product(result.numpy(), a, b)


def test_the_operator_in_place():
    a, b = random((4, 5)), random((5, 5), seed=1)
    original = target = asarray(a)
    target @= b
    assert target is original
    assert_product(target.numpy(), a, b)
