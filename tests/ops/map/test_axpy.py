import itertools

import numpy as np
import pytest
from reference import DTYPES, LAYOUTS, Operand, check_axpy, conjugated

from clblast import asarray, axpy

VECTOR_LAYOUTS = ["C", "padded", "strided", "reversed"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", VECTOR_LAYOUTS)
def test_every_dtype(dtype, layout):
    for size in (144, 5001):
        check_axpy(size, dtype, alpha=-1.5, layouts=layout)


@pytest.mark.parametrize("host", [False, True])
def test_every_mix_of_layouts(host):
    for layouts in itertools.product(VECTOR_LAYOUTS, repeat=2):
        check_axpy(1000, alpha=3, layouts=layouts, host=host)


def test_sizes_around_tile_edges():
    for power in range(22):
        for size in (2**power - 1, 2**power, 2**power + 1):
            check_axpy(size)


@pytest.mark.parametrize("alpha", [0, 1, 2j, 0.5 - 1j])
@pytest.mark.parametrize("host", [False, True])
def test_scalars(alpha, host):
    check_axpy(1001, "complex64", alpha=alpha, host=host)


@pytest.mark.parametrize("shape", [(5, 7), (2, 3, 4, 5), (3, 0)], ids=str)
def test_more_axes(shape):
    for layouts in itertools.product(LAYOUTS, repeat=2):
        check_axpy(shape, alpha=2, layouts=layouts)


def test_conjugated_views():
    x, y = np.array([[1 + 2j], [10 + 20j]], "complex64")
    assert axpy(conjugated(asarray(x)), asarray(y), alpha=1j).item() == 12 + 21j
    assert axpy(asarray(x), conjugated(asarray(y)), alpha=1j).item() == 8 - 19j


def test_a_real_alpha_makes_no_nan_of_a_complex_infinity():
    assert axpy([complex(np.inf, 1)], np.zeros(1, "complex64"), alpha=2)[0] == complex(np.inf, 2)


@pytest.mark.parametrize("host", [False, True])
@pytest.mark.parametrize(
    "cut",
    [
        lambda x: (x, x),
        lambda x: (x[:-1], x[1:]),
        lambda x: (x[1:], x[:-1]),
        lambda x: (x[::-1], x),
        lambda x: (x[:45_000], x[::2]),
        lambda x: (x.reshape(300, 300).T, x.reshape(300, 300)),
    ],
    ids=["same", "behind", "ahead", "reversed", "strided", "transposed"],
)
def test_the_output_may_overlap_the_input(host, cut):
    data = np.arange(90_000, dtype="float32")
    operand = Operand(data, host=host)
    axpy(*cut(operand.view), alpha=2)
    x, y = cut(data)
    y += 2 * x
    np.testing.assert_array_equal(operand.result(), data)
