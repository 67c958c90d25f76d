import numpy as np
import pytest
import scipy.sparse.linalg as solvers
from lacking import require
from reference import assert_product, random

import clblast
from clblast import asarray, aslinearoperator


@pytest.mark.parametrize(
    ("solver", "dtype"), [("cg", "float64"), ("gmres", "complex64"), ("bicg", "float32")]
)
def test_iterative_solvers(solver, dtype):
    root = random((80, 80), dtype)
    a, b = (root @ root.conj().T / 80 + np.eye(80)).astype(dtype), random(80, dtype)
    x, failure = getattr(solvers, solver)(aslinearoperator(a), b, rtol=1e-5)
    assert not failure
    np.testing.assert_allclose(x, np.linalg.solve(a.astype(complex), b), atol=1e-4)


def test_rectangular_problems():
    require("float64")
    a, b = random((60, 25), "float64"), random(60, "float64")
    operator = aslinearoperator(asarray(a))
    x = solvers.lsqr(operator, b, atol=1e-12, btol=1e-12)[0]
    np.testing.assert_allclose(x, np.linalg.lstsq(a, b, rcond=None)[0], atol=1e-9)
    values = solvers.svds(operator, 3, return_singular_vectors=False)
    np.testing.assert_allclose(sorted(values), np.linalg.svd(a, compute_uv=False)[2::-1])


def test_products_and_adjoints():
    a, x, y = (random(shape, "complex64") for shape in [(7, 5), (5, 3), (7, 3)])
    operator = aslinearoperator(a)
    assert (operator.shape, operator.dtype) == (a.shape, a.dtype)
    assert_product(operator @ x, a, x)
    assert_product(operator.matvec(x[:, 0]), a, x[:, 0])
    assert_product(operator.H @ y, a.conj().T, y)
    assert_product(operator.T @ y[:, 0], a.T, y[:, 0])


@pytest.mark.parametrize(
    ("solver", "narrow", "wide"),
    [
        ("cg", "float32", "float64"),
        ("bicg", "complex64", "float64"),
        ("cg", "float32", "complex128"),
    ],
)
def test_a_wider_solver_reaches_its_tolerance(solver, narrow, wide):
    require(wide)
    root = random((80, 80), narrow)
    a, b = (root @ root.conj().T / 80 + np.eye(80)).astype(narrow), random(80, wide)
    x, failure = getattr(solvers, solver)(aslinearoperator(a), b, rtol=1e-12)
    assert not failure and np.linalg.norm(a @ x - b) < 2e-12 * np.linalg.norm(b)


def test_the_matrix_is_widened_again_only_after_a_write():
    require("float64")
    a, x = asarray(random((50, 40))), random(40, "float64")
    operator = aslinearoperator(a)

    def count_calls():
        with clblast.profile() as calls:
            y = operator @ x
        assert_product(y, a.numpy().astype("float64"), x)
        return len(calls)

    widening, steady = count_calls(), count_calls()
    a[3, 4] += 1
    assert widening >= count_calls() > steady == count_calls()


def test_a_device_without_float64_refuses_wider_vectors(device):
    operator = aslinearoperator(random((5, 5)), device=device._twin(has_float64=False))
    assert (operator @ random(5)).dtype == (operator @ np.arange(5)).dtype == "float32"
    with pytest.raises(TypeError, match=r"needs float64.*float32 vectors"):
        operator @ random(5, "float64")


def test_other_matrices():
    assert (aslinearoperator([[1, 2], [3, 4]]) @ np.int8([1, 1])).tolist() == [3, 7]
    assert aslinearoperator(random((2, 2), "float16")).dtype == "float32"
    with pytest.raises(ValueError, match="must be a matrix"):
        aslinearoperator(random(3))
