"""Array's operators, and Arrays as scalars."""

import operator

import numpy as np
import pytest
from lacking import has, widest
from reference import DTYPES, LAYOUTS, Operand, conjugated, epsilon, random, same_bits, widen
from slow import slow_if

import clblast
from clblast import asarray, axpy, scal

OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]
IN_PLACE = dict(
    zip(OPERATORS, [operator.iadd, operator.isub, operator.imul, operator.itruediv], strict=True)
)


def assert_rounded(result, exact, dtype):
    """Within a few roundings of each element, as a complex quotient needs."""
    assert (result.dtype, result.shape) == (dtype, exact.shape)
    slack = 3 if np.dtype(dtype).kind == "c" else 0.51
    tiny = np.finfo(dtype).smallest_subnormal
    assert (abs(widen(result) - exact) <= slack * epsilon(dtype) * abs(exact) + tiny).all()


def moderate(shape, dtype, seed=0):
    """Numbers whose quotients float16 holds."""
    x = random(shape, dtype, seed)
    return np.asarray(x + np.sign(x.real) / 4).astype(dtype)


@pytest.fixture(params=["native", "in work-groups"])
def place(request, device):
    return device if request.param == "native" else device._twin(type="gpu")


@pytest.mark.parametrize("dtype", [slow_if(x == "complex128", x) for x in DTYPES])
def test_operators_in_every_dtype(dtype):
    a, b = moderate((3, 1100), dtype), moderate((3, 1100), dtype, 1)
    x, y = asarray(a), asarray(b)
    for apply in OPERATORS:
        assert_rounded(apply(x, y).numpy(), apply(widen(a), widen(b)), dtype)
        assert_rounded(apply(x, 0.75).numpy(), apply(widen(a), 0.75), dtype)
        assert_rounded(apply(3, x).numpy(), apply(3, widen(a)), dtype)
        exact = apply(widen(a).conj(), widen(b)[0, 0].conj())
        assert_rounded(apply(conjugated(x), conjugated(y)[0, 0]).numpy(), exact, dtype)
    assert same_bits((-x).numpy(), -a)
    assert same_bits((+x).numpy(), a)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(40_001,), (37, 5), (3, 2, 4, 19)], ids=str)
def test_in_place_forms_write_only_their_elements(place, layout, shape):
    a, b = moderate(shape, "float32"), moderate(shape, "float32", 1)
    other = Operand(b, LAYOUTS[LAYOUTS.index(layout) - 1], device=place)
    for apply, update in IN_PLACE.items():
        target = Operand(a, layout, filler=-77, device=place)
        assert update(target.view, other.view) is target.view
        assert_rounded(target.result(), apply(widen(a), widen(b)), "float32")
    assert other.is_unchanged()


@pytest.mark.parametrize(
    "shapes",
    [((), ()), ((), (5,)), ((4, 1), (3,)), ((2, 1, 3, 1), (4, 1, 5)), ((0, 3), (3,)), ((1,), (0,))],
    ids=str,
)
def test_broadcasting_with_arrays_numpy_and_lists(place, shapes):
    a, b = (moderate(shape, "float32", seed) for seed, shape in enumerate(shapes))
    x, y = asarray(a, device=place), asarray(b, device=place)
    for left, right in [(x, y), (x, b), (a, y), (x, b.tolist()), (a[()], y)]:
        result = left - right
        assert isinstance(result, clblast.Array) and result.device is place
        assert same_bits(result.numpy(), np.asarray(a - b))


def test_promotion_is_numpys():
    a = np.ones(3, "float32")
    x = asarray(a)
    doubles = [np.float64(2), np.ones(3), np.ones((), "complex128")] if has("float64") else []
    for other in [2, 2.0, True, 1j, np.float16(2), *doubles]:
        expected = np.result_type("float32", getattr(other, "dtype", other))
        assert (x * other).dtype == (other * x).dtype == expected, other
    if has("float64"):
        assert (x + asarray(np.float64(1))).dtype == "float64"
    assert (x + np.arange(3)).dtype == "float32"  # as in the routines
    assert (asarray([1, 2]) / 2).numpy().tolist() == [0.5, 1]
    x += np.full(3, 0.1, widest("float64"))
    assert same_bits(x.numpy(), np.full(3, 1.1, "float32"))


def test_results_keep_fortran_order():
    x = asarray(random((4, 6)))
    assert (x.T * 2).strides == (2 - x.T).strides == x.T.strides


def test_special_values():
    values = np.array([0, -0.0, 1, -3, np.inf, -np.inf, np.nan, 3e38, 2e-38], "float32")
    a, b = values[:, None], values
    for apply in OPERATORS:
        with np.errstate(all="ignore"):
            expected = apply(a, b)
        result = apply(asarray(a), asarray(b)).numpy()
        np.testing.assert_allclose(result, expected, rtol=epsilon("float32"), atol=2e-38)
        assert (np.signbit(result) == np.signbit(expected))[~np.isnan(expected)].all()
    z = asarray(np.array([complex(np.inf, 1)], "complex64"))
    assert (2 * z).item() == complex(np.inf, 2) and (-z).item() == complex(-np.inf, -1)


def test_a_target_may_overlap_its_operand():
    a = moderate((6, 6, 6, 6), "float32")
    for cut in [
        lambda x: x.T,
        lambda x: x[::-1],
        lambda x: x[0, 0, 0, 0],
        lambda x: x[1],
        lambda x: x,
    ]:
        x = asarray(a)
        x -= cut(x)
        assert same_bits(x.numpy(), a - cut(a))
    x = asarray(a)
    with clblast.profile() as calls:
        x[1:, 2] *= 2
    assert [call.name for call in calls] == ["multiply"]
    a[1:, 2] *= 2
    assert same_bits(x.numpy(), a)


def test_refusals_change_nothing(device):
    x = asarray(np.ones((2, 3), "float32"))
    elsewhere = asarray(np.ones(3, "float32"), device=device._twin())
    for other, error, message in [
        (np.ones(4), ValueError, r"shapes \(2, 3\) and \(4,\)"),
        (np.ones((5, 2, 3)), ValueError, "the target has shape"),
        (1j, TypeError, "cannot hold a result of complex64"),
        ("text", TypeError, "unsupported operand"),
        (None, TypeError, "unsupported operand"),
        (["text"], TypeError, "must be an array of numbers"),
        (elsewhere, ValueError, "is on another"),
    ]:
        with pytest.raises(error, match=message):
            x += other
    assert (x.numpy() == 1).all()


def test_another_type_gets_its_turn():
    class Other:
        def __radd__(self, array):
            return "mine"

    assert asarray([1.0]) + Other() == "mine"


def test_one_number_formats_and_compares():
    x = asarray([1.5, 2.0])
    assert f"{x[0]:.2f}" == "1.50" and f"{x}" == repr(x)
    assert x[0] < x[1] and np.float64(1) < x[0] and not np.float64(2) <= x[0]


@pytest.mark.parametrize(
    ("dtype", "alpha_dtype", "size"),
    [
        ("float32", "float32", 100),
        ("float32", "float32", 50_001),
        ("float32", "float64", 100),
        ("float16", "float16", 100),
        ("complex64", "complex64", 100),
        ("complex64", "float32", 100),
    ],
)
def test_the_device_reads_alpha(dtype, alpha_dtype, size):
    x, y = asarray(random(size, dtype)), asarray(random(size, dtype, 1))
    alpha = conjugated(asarray(random(3, alpha_dtype, 2)))[1]
    with clblast.profile() as calls:
        results = [axpy(x, +y, alpha=alpha), scal(conjugated(+y), alpha=alpha).conj()]
    assert not any(call.transfers for call in calls)
    expected = [axpy(x, +y, alpha=alpha.item()), scal(conjugated(+y), alpha=alpha.item()).conj()]
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result.numpy(), wanted.numpy(), atol=2 * epsilon(dtype), rtol=0)


def test_alpha_on_the_device_keeps_blas_rules():
    zero, nan = asarray(np.float32(0)), np.full(9, np.nan, "float32")
    assert (axpy(nan, np.ones(9, "float32"), alpha=zero) == 1).all()
    assert np.isnan(scal(nan, alpha=zero)).all()
    for shape in [(300,), (3, 100)]:
        x = asarray(np.full((*shape[:-1], shape[-1] + 1), 2, "float32"))[..., :-1]
        assert (scal(x, alpha=x[(0,) * x.ndim]).numpy() == 4).all()
    with pytest.raises(TypeError, match="alpha is complex"):
        scal(x, alpha=asarray(np.complex64(1j)))
    with pytest.raises(TypeError, match="alpha must be a number"):
        scal(x, alpha=x)


def test_an_iteration_never_leaves_the_device():
    n = 100
    root = random((n, n)).astype(float)
    a, b = root @ root.T / n + np.eye(n), random(n)
    matrix, r = asarray(a, "float32"), asarray(b)
    x, p = 0 * r, r.copy()
    with clblast.profile() as calls:
        square = r @ r
        for _ in range(12):
            product = matrix @ p
            step = square / (p @ product)
            x += step * p
            axpy(product, r, alpha=-step)
            square, earlier = np.vdot(r, r), square
            p = r + square / earlier * p
    assert not any(call.transfers for call in calls)
    np.testing.assert_allclose(x.numpy(), np.linalg.solve(a, b), atol=1e-5)


def test_every_float16_has_its_quotients_and_its_tanh():
    every = np.arange(1 << 16, dtype="uint16").view("float16")
    divisors = np.concatenate([every[::251], np.float16([-0.0, np.inf, -np.inf, 3])])[:, None]
    x = clblast.asarray(every)
    with np.errstate(all="ignore"):
        quotients, exact = (
            (every.astype(float) / divisors).astype("float16"),
            np.tanh(every.astype(float)),
        )
        ours, is_number = (x / divisors).numpy(), ~np.isnan(quotients)
        np.testing.assert_array_equal(ours, quotients)
        assert np.array_equal(np.signbit(ours[is_number]), np.signbit(quotients[is_number]))
        np.testing.assert_allclose(np.tanh(x).numpy().astype(float), exact, rtol=1.15 * 2**-11)
