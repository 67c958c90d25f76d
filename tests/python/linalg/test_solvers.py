"""Solves, inverses, determinants and least squares, and what bad input gets."""

import numpy as np
import pytest
from lacking import widest
from lapack import KINDS, adjoint, assert_solves, general, hermitian, normal, wide
from numpy.linalg import LinAlgError
from slow import slow

import clblast
from clblast import Array, linalg


def definite(shape, dtype="float32"):
    return hermitian("normal", shape, dtype, definite=True)


def assert_near(result, expected):
    assert np.shape(result) == np.shape(expected)
    slack = 1000 * np.finfo(result.dtype).eps * np.max(np.abs(expected), initial=0)
    np.testing.assert_allclose(result, expected, rtol=0, atol=slack)


@pytest.mark.parametrize("shape", [(70, 70), (3, 37, 37)])
def test_solves_of_each_kind(shape, dtype, place):
    for kind in (each for each in KINDS if each != "deficient"):
        a = general(kind, shape, dtype)
        b = a @ normal((*shape[:-1], 3), dtype)
        assert_solves(a, linalg.solve(a, b, device=place), b)
        assert_solves(a, linalg.inv(a, device=place), np.eye(shape[-1]))


@pytest.mark.parametrize("trans", [0, 1, 2])
@pytest.mark.parametrize("batch", [(), (2,)])
def test_solves_from_factors(batch, trans, dtype):
    def turned(x):
        return [x, x.mT, adjoint(x)][trans]

    a, b = normal((*batch, 21, 21), dtype), normal((21, 2), dtype, 1)
    assert_solves(turned(a), linalg.lu_solve(linalg.lu_factor(a), b, trans), b)
    for lower, triangle in enumerate([np.triu(a), np.tril(a)]):
        assert_solves(turned(triangle), linalg.solve_triangular(a, b, trans, lower), b)
        unit = np.where(np.eye(21), 1, triangle)
        assert_solves(turned(unit), linalg.solve_triangular(a, b, trans, lower, True), b)
        hermitians = definite(a.shape, dtype)
        assert_solves(hermitians, linalg.cho_solve(linalg.cho_factor(hermitians, lower), b), b)


@pytest.mark.parametrize(
    ("batch", "sides"),
    [((), (4,)), ((3,), (4,)), ((), (3, 4, 2)), ((2, 1), (3, 4, 0)), ((0,), (4,))],
)
def test_right_sides_broadcast(batch, sides):
    a, b = definite((*batch, 4, 4)), normal(sides, "float32")
    assert_near(linalg.solve(a, b), np.linalg.solve(wide(a), b))


def test_determinants(dtype):
    for a in (normal((5, 6, 6), dtype), np.zeros((0, 0), dtype)):
        assert_near(linalg.det(a), np.linalg.det(wide(a)))
        for ours, exact in zip(linalg.slogdet(a), np.linalg.slogdet(wide(a)), strict=True):
            assert_near(ours, exact)
    assert linalg.slogdet(np.ones((3, 3), dtype)) == (0, -np.inf)
    assert linalg.det(np.ones((3, 3), dtype)) == 0
    assert_near(linalg.det(np.diag([1e30, 1e30, 1e-30, -1e-30]).astype(dtype)), -1)


@pytest.mark.parametrize("kind", ["normal", "deficient"])
@pytest.mark.parametrize("shape", [(30, 8), (8, 30), (8, 8), (5000, 6)])
def test_least_squares(shape, kind, dtype):
    a, b = general(kind, shape, dtype), normal((shape[0], 2), dtype, 1)
    for side in (b, b[:, 0]):
        x, residuals, rank, values = linalg.lstsq(a, side)
        exact = np.linalg.lstsq(wide(a), wide(side), rcond=1e-4)
        assert rank == exact[2] == linalg.matrix_rank(a)
        for ours, each in [(x, exact[0]), (residuals, exact[1]), (values, exact[3])]:
            assert_near(ours, each)
    assert_near(linalg.pinv(a), np.linalg.pinv(wide(a), 1e-4))


@pytest.mark.parametrize("has_float64", [True, slow(False)])
def test_the_noise_of_long_sums_is_no_rank(device, has_float64):
    place = device if has_float64 else device._twin(has_float64=False)
    for shape in [(300, 30), (3000, 20), (20, 300)]:
        inverse = linalg.pinv(np.ones(shape, "float32"), device=place)
        np.testing.assert_allclose(inverse, 1 / np.prod(shape), rtol=1e-3)
    a, b = normal((1000, 20), "float32"), normal((1000,), "float32", 1)
    a[:, 0], a[:, -2], a[:, -1] = 1, a[:, -1] > 0, a[:, -1] <= 0
    x, _, rank, _ = linalg.lstsq(a, b, device=place)
    assert rank == 19
    assert_near(x, np.linalg.lstsq(wide(a), b)[0])


def test_a_short_column_counts():
    a = np.vander(np.linspace(0, 1000, 200, dtype="float32"), 3).astype("float32")
    exact = np.float32([1e-6, 1e-3, 5])
    np.testing.assert_allclose(linalg.lstsq(a, a @ exact)[0], exact, rtol=1e-4)
    np.testing.assert_allclose(linalg.pinv(a.T).T @ (a @ exact), exact, rtol=1e-3)


def test_least_squares_at_the_edges(dtype):
    limits = np.finfo(dtype)
    for size in (limits.max / 2, limits.tiny):
        assert_near(linalg.lstsq(np.full((8, 1), size, dtype), np.full(8, 2 * size, dtype))[0], [2])
    assert_near(linalg.lstsq(np.ones((3, 2), dtype), np.arange(3), rcond=0)[0], [0.5, 0.5])
    for rows, cols, sides in [(0, 2, 1), (2, 0, 1), (3, 2, 0)]:
        a, b = normal((rows, cols), dtype), normal((rows, sides), dtype)
        for ours, exact in zip(linalg.lstsq(a, b), np.linalg.lstsq(a, b), strict=True):
            np.testing.assert_allclose(ours, exact, rtol=1e-5)


@pytest.mark.parametrize("a", [[[3, 3], [1, 1]], [[7, 1, 7], [3, 5, 3], [1, 2, 1]]])
def test_a_repeated_column_is_singular(a, dtype, place):
    for side in (len(a), 20, 70):
        whole = np.eye(side, dtype=dtype)
        whole[: len(a), : len(a)] = a
        with pytest.raises(LinAlgError, match="is singular"):
            linalg.inv(whole, device=place)


def test_operands_by_name_and_in_lists():
    a = 4 * np.eye(2, dtype="float32")
    assert_near(linalg.solve(b=a, a=a), np.eye(2))
    assert isinstance(linalg.cho_solve([clblast.asarray(a), True], a), Array)


@pytest.mark.parametrize(
    "expression",
    [
        "np.linalg.solve(a, a[0, 0])",
        "np.linalg.cholesky(a)",
        "np.linalg.matrix_power(a, n=-2)",
        "np.linalg.eigh(a).eigenvalues",
        "np.linalg.svd(a, compute_uv=False)",
        "np.linalg.lstsq(a[0], a[1], rcond=None)[0]",
        "np.linalg.norm(a[0], 2)",
        "np.linalg.matrix_norm(a, ord='nuc', keepdims=True)",
        "np.linalg.matrix_norm(a, ord=-2)",
        "np.linalg.cond(a)",
        "np.linalg.cond(a, 1)",
    ],
)
def test_numpys_functions_stay_on_the_device(expression):
    a = definite((2, 5, 5))
    result = eval(expression, dict(np=np, a=clblast.asarray(a)))
    assert isinstance(result, Array)
    assert_near(result.numpy(), eval(expression, dict(np=np, a=wide(a))))


def test_other_dtypes_are_widened():
    assert linalg.inv(np.eye(2, dtype="float16")).dtype == "float32"
    assert linalg.qr([[2, 0], [0, 4]], "r").dtype == widest("float64")


@pytest.mark.parametrize("n", [3, 70])
@pytest.mark.parametrize(
    ("function", "value", "fault"),
    [
        (linalg.cholesky, -1, "is not positive definite"),
        (linalg.cholesky, np.nan, "is not positive definite"),
        (linalg.inv, 0, "is singular"),
        (linalg.eigvalsh, np.nan, "is not finite"),
        (linalg.svdvals, np.inf, "is not finite"),
    ],
)
def test_a_failure_names_its_matrix(function, value, fault, n):
    a = definite((2, 3, n, n))
    expected = function(a)
    a[1, 1, -1] = value
    with pytest.raises(LinAlgError, match=rf"matrix \[1, 1\] of the batch {fault}"):
        function(a)
    with pytest.raises(LinAlgError, match=f"the matrix {fault}"):
        function(a[1, 1])
    result = function(a, check=False)
    assert np.isnan(result[1, 1]).all()
    result[1, 1] = expected[1, 1]
    assert_near(result, expected)


def test_a_nan_spreads():
    a = normal((40, 40), "float32")
    a[3, 0] = np.nan
    assert np.isnan(linalg.inv(a)).any() and np.isnan(linalg.det(a))
    assert np.isnan(linalg.qr(a, "r")[0]).all()


def test_singular_factors_warn():
    with pytest.warns(RuntimeWarning, match="the matrix is singular"):
        linalg.lu_factor(np.ones((2, 2), "float32"))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda a: linalg.cholesky(a[1:]), LinAlgError, r"square, but the shape is \(2, 3\)"),
        (lambda a: linalg.eigh(a[1:]), LinAlgError, "must be square"),
        (lambda a: linalg.det(a[1:]), LinAlgError, "must be square"),
        (lambda a: linalg.svd(a[0]), LinAlgError, "is no matrix"),
        (lambda a: linalg.lstsq(a, a[1:]), LinAlgError, "needs the rows"),
        (lambda a: linalg.solve(a, a[1:]), ValueError, "needs the rows"),
        (lambda a: linalg.solve_triangular(0 * a, a), LinAlgError, "is singular"),
        (lambda a: linalg.solve_triangular(a, a, "H"), ValueError, "trans must be"),
        (lambda a: linalg.lu_solve((a, [0, 1, 3]), a), IndexError, "3"),
        (lambda a: linalg.lu_solve((a, [0, 1]), a), ValueError, "pivots must be"),
        (lambda a: linalg.cond(a[:0]), LinAlgError, "empty"),
        (lambda a: linalg.matrix_power(a, 2.0), TypeError, "integer"),
        (lambda a: linalg.qr(a, "full"), ValueError, "mode must be"),
        (lambda a: linalg.eigh(a, "X"), ValueError, "UPLO must be"),
    ],
)
def test_bad_arguments(call, error, text):
    with pytest.raises(error, match=text):
        call(np.eye(3, dtype="float32"))


def test_factors_that_would_overflow(dtype):
    unit = np.array([[[1, 1], [-1, 1]], [[2, 1], [1, 3]]], dtype)
    unit *= 1 + 1j if unit.dtype.kind == "c" else 1
    scales = np.array([0.9 * np.finfo(dtype).max, 1])
    a = (unit * scales[:, None, None]).astype(dtype)
    assert_near(linalg.solve(a, a / 4), np.broadcast_to(np.eye(2) / 4, a.shape))
    assert np.isnan(linalg.solve(a, a / 4, check=False)).all((1, 2)).tolist() == [True, False]
    signs, logarithms = np.linalg.slogdet(wide(unit))
    assert_near(linalg.slogdet(a).sign, signs)
    assert_near(linalg.slogdet(a).logabsdet, logarithms + 2 * np.log(scales))


@pytest.mark.parametrize("p", [1, slow(2), slow("fro")])
@pytest.mark.parametrize("scale", [2.0**-125, 2.0**126])
def test_a_condition_number_ignores_the_scale(scale, p):
    a = np.float32([[3, 3], [3, 2.96875]])
    assert_near(linalg.cond(a * scale, p), np.linalg.cond(wide(a), p))


@pytest.mark.parametrize("sides", [3, 40])
@pytest.mark.parametrize("rows", [30, slow(5000)])
def test_a_right_side_that_is_not_finite_spoils_no_other(rows, sides, dtype):
    a, b = normal((rows, 4), dtype), normal((rows, sides), dtype, 1)
    expected = np.linalg.lstsq(wide(a), wide(b[:, 2:]))
    b[5, :2] = np.nan, np.inf
    for result, right in zip(linalg.lstsq(a, b, rcond=1)[:2], expected, strict=False):
        assert np.isnan(result[..., :2]).all()
        assert_near(result[..., 2:], right)
