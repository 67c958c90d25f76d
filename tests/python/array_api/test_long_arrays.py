"""Sizes at which the kernels take several passes, on the device and on its twin as a GPU."""

import numpy as np
import pytest
from slow import slow
from standard import assert_same

import clblast
import clblast.array_api as xp

EPSILON = np.finfo("float32").eps


@pytest.fixture(params=["as it is", slow("as a GPU")])
def place(request, device):
    return device._twin(type="gpu") if request.param == "as a GPU" else device


def uniform(*shape):
    return np.random.default_rng(0).random(shape, "float32")


@pytest.mark.parametrize(("shape", "axis"), [((3 << 20,), 0), ((1 << 20, 3), 0), ((3, 70001), 1)])
@pytest.mark.parametrize("name", ["sum", "cumulative_sum"])
def test_sums_keep_their_digits_and_repeat(name, shape, axis, place):
    host = uniform(*shape)
    x = xp.asarray(host, device=place)
    first, second = (getattr(xp, name)(x, axis=axis).numpy() for _ in range(2))
    np.testing.assert_array_equal(first, second)
    exact = getattr(np, name)(host, axis=axis, dtype=float)
    np.testing.assert_allclose(first, exact, rtol=16 * EPSILON)


@pytest.mark.parametrize(
    "dtype", ["float32", slow("float64"), slow("complex64"), slow("complex128")]
)
@pytest.mark.parametrize("shape", [(300_000,), slow((5000, 3))])
def test_a_product_leaves_the_range_only_if_its_value_does(shape, dtype, place):
    limits = np.finfo(dtype)
    half = np.random.default_rng(0).integers(
        limits.minexp, -limits.minexp, (shape[0] // 2, *shape[1:])
    )
    for exponents in np.concatenate([half, -half]), np.stack([half, -half], 1).reshape(shape):
        x = xp.asarray(-(2.0**exponents), dtype=dtype, device=place)
        assert (xp.prod(x, axis=0).numpy() == 1).all()
        with np.errstate(over="ignore"):
            sizes = np.ldexp(limits.dtype.type(1), exponents.cumsum(0))
        running = abs(xp.cumulative_prod(x, axis=0).numpy())
        np.testing.assert_allclose(running, sizes, rtol=0, atol=limits.tiny)
    counts = xp.arange(shape[0], dtype=limits.dtype, device=place).astype(dtype)
    assert xp.prod(counts) == 0 and not xp.any(xp.cumulative_prod(counts))
    assert abs(xp.prod(counts[1:]).item()) == np.inf and xp.prod(1 / counts[1:]) == 0


def test_sorting_and_selecting(place):
    host = np.round(1000 * uniform(100_003))
    x = xp.asarray(host, device=place)
    assert_same(xp.argsort(x), np.argsort(host, stable=True))
    assert_same(xp.top_k(x, 700, mode="smallest").indices, np.argsort(host, stable=True)[:700])
    assert_same(x[x > 500], host[host > 500])
    assert_same(xp.unique_counts(x), np.unique_counts(host))


def test_a_new_size_or_number_of_axes_compiles_nothing(place):
    def work(shape):
        x = xp.asarray(uniform(*shape), device=place)
        for axis in 0, -1:
            xp.take_along_axis(x, xp.argsort(x, axis=axis), axis=axis)
            xp.cumulative_sum(x, axis=axis) - xp.sum(x, axis=axis, keepdims=True)

    for shape in [(1,), (5,), (300,), (40, 50)]:  # copies have a family for each of these
        work(shape)
    programs = place._programs()
    for shape in [(2,), (30_000,), (700, 3), (2, 9000), (2, 3, 4, 5, 6)]:
        work(shape)
    assert place._programs() == programs


def test_arrays_move_between_devices_and_libraries(device):
    x, other = xp.asarray([1, 2], dtype=xp.uint8), device._twin()
    assert x.to_device(other).device is other and x.to_device(device) is x
    assert np.from_dlpack(x, device="cpu").tolist() == [1, 2]
    assert_same(xp.from_dlpack(np.uint8([1, 2])), np.uint8([1, 2]))
    assert isinstance(xp.from_dlpack(x, copy=False), clblast.Array)
    with pytest.raises(BufferError, match="only as a copy on the CPU"):
        np.from_dlpack(x)
    with pytest.raises(ValueError, match="different devices"):
        xp.concat([x, x.to_device(other)])
