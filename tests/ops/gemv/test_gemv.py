import itertools

import numpy as np
import pytest
from reference import (
    DTYPES,
    LAYOUTS,
    Operand,
    assert_product,
    check_gemv,
    conjugated,
    random,
    same_bits,
)

from clblast import asarray, gemv


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("trans", "NTC")
def test_every_dtype(dtype, trans):
    check_gemv(256, 512, dtype, trans=trans)
    check_gemv(67, 131, dtype, alpha=-1.5, beta=0.75, trans=trans, layouts="padded")


@pytest.mark.parametrize("host", [False, True])
def test_every_mix_of_layouts(host):
    vectors = ["C", "padded", "strided", "reversed"]
    for layouts in itertools.product(LAYOUTS, vectors, vectors):
        check_gemv(72, 136, beta=0.5, layouts=layouts, host=host)


@pytest.mark.parametrize("trans", [False, True])
@pytest.mark.parametrize("other", [1, 5, 128])
def test_sizes_around_tile_edges(trans, other):
    for edge in [1, 4, 8, 16, 32, 64, 128, 256, 1024, 4096]:
        for size in (edge - 1, edge, edge + 1):
            check_gemv(size, other, beta=2, trans=trans)
            check_gemv(other, size, beta=2, trans=trans)


@pytest.mark.parametrize("trans", [False, True])
@pytest.mark.parametrize("shape", [(3, 300_001), (300_001, 3), (1500, 2048)], ids=str)
def test_long_and_large_shapes(trans, shape):
    check_gemv(*shape, beta=1, trans=trans)


@pytest.mark.parametrize("trans", "NC")
@pytest.mark.parametrize("host", [False, True])
def test_scalars_and_what_they_forbid_reading(trans, host):
    for alpha, beta in itertools.product([0, 1, 0.5 - 2j], repeat=2):
        check_gemv(67, 131, "complex64", alpha=alpha, beta=beta, trans=trans, host=host)


@pytest.mark.parametrize("flags", list(itertools.product([False, True], repeat=3)), ids=str)
def test_conjugated_views(flags):
    data = [random(shape, "complex64", i) for i, shape in enumerate([(67, 131), 131, 67])]
    views = [
        conjugated(asarray(x.conj())) if f else asarray(x) for x, f in zip(data, flags, strict=True)
    ]
    assert_product(gemv(*views, alpha=1j, beta=2 - 1j).numpy(), *data, 1j, 2 - 1j)


@pytest.mark.parametrize("trans", [False, True])
def test_half_precision_is_summed_in_float32(trans):
    ones = np.ones((4096, 2) if trans else (2, 4096), "float16")
    assert gemv(ones, np.ones(4096, "float16"), alpha=0.5, trans=trans).tolist() == [2048, 2048]


def test_an_empty_sum_makes_zeros():
    assert gemv(np.ones((3, 0), "float32"), np.ones(0, "float32")).tolist() == [0, 0, 0]


@pytest.mark.parametrize("trans", [False, True])
def test_a_call_repeats_its_bits(trans):
    a, x = asarray(random((1500, 1500))), asarray(random(1500))
    first = gemv(a, x, trans=trans).numpy()
    assert all(same_bits(gemv(a, x, trans=trans).numpy(), first) for _ in range(3))


@pytest.mark.parametrize("host", [False, True])
@pytest.mark.parametrize(
    "cut",
    [
        lambda x: (x[1:], x[0], x[0]),
        lambda x: (x[1:], x[0], x[0, ::-1]),
        lambda x: (x[1:], x[0], x[1:, 3]),
    ],
    ids=["x", "x reversed", "a column"],
)
def test_the_output_may_overlap_the_inputs(host, cut):
    data = random((301, 300))
    operand = Operand(data, host=host)
    gemv(*cut(operand.view), beta=2)
    assert_product(cut(operand.result())[2], *cut(data), beta=2)
