"""LAPACK's test ratios, on its kinds of matrix and on both sides of every block's size."""

import numpy as np
import pytest
import scipy.linalg
from lacking import require_a_gpus_speed, require_range
from lapack import (
    KINDS,
    adjoint,
    assert_lu,
    assert_orthonormal,
    assert_reproduces,
    diagonal_matrix,
    general,
    hermitian,
    normal,
    wide,
)
from reference import LAYOUTS, Operand
from slow import slow

import clblast
from clblast import linalg

SIDES = [0, 1, 2, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
OBLONGS = [(0, 3), (3, 0), (1, 40), (40, 1), (300, 17), (17, 300), (150, 131), (131, 150)]
BATCHES = [(0, 4, 4), (300, 3, 3), (2, 3, 33, 33), (3, 70, 70)]


def check_cholesky(a, **place):
    lower = linalg.cholesky(a, **place)
    assert np.array_equal(lower, np.tril(lower)) and lower.dtype == a.dtype
    assert_reproduces(a, lower, adjoint(lower))


def check_lu(a, **place):
    assert_lu(a, *linalg.lu_factor(a, check=False, **place))


def check_qr(a, mode="reduced", **place):
    q, r = linalg.qr(a, mode, **place)
    assert [q.shape, r.shape] == [x.shape for x in np.linalg.qr(a, mode)]
    assert np.array_equal(r, np.triu(r))
    assert_reproduces(a, q, r)
    assert_orthonormal(q)


def check_eigh(a, **place):
    values, vectors = linalg.eigh(a, **place)
    assert values.dtype == a.real.dtype and np.array_equal(values, np.sort(values))
    assert_reproduces(a, vectors, diagonal_matrix(values), adjoint(vectors))
    assert_orthonormal(vectors)


def check_svd(a, full_matrices=False, **place):
    u, values, vh = result = linalg.svd(a, full_matrices, **place)
    assert [x.shape for x in result] == [x.shape for x in np.linalg.svd(a, full_matrices)]
    assert (np.diff(values, append=0) <= 0).all()
    count = values.shape[-1]
    assert_reproduces(a, u[..., :count], diagonal_matrix(values), vh[..., :count, :])
    assert_orthonormal(u)
    assert_orthonormal(adjoint(vh))


def definite(kind, shape, dtype):
    return hermitian("graded" if kind == "deficient" else kind, shape, dtype, definite=True)


METHODS = {
    "cholesky": (check_cholesky, definite),
    "lu": (check_lu, general),
    "qr": (check_qr, general),
    "eigh": (check_eigh, hermitian),
    "svd": (check_svd, general),
}
each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_each_kind_of_matrix(method, dtype, place):
    check, matrix = METHODS[method]
    for kind in KINDS:
        for shape in [(3, 7, 7), (70, 70), (134, 134)]:
            check(matrix(kind, shape, dtype), device=place)


@pytest.mark.parametrize("method", ["cholesky", "lu", "qr", slow("eigh"), slow("svd")])
def test_each_shape(method, dtype, place):
    check, matrix = METHODS[method]
    sides = SIDES[:15] if method in ("eigh", "svd") else SIDES
    for shape in [(n, n) for n in sides] + BATCHES + OBLONGS * (matrix is general):
        check(matrix("normal", shape, dtype), device=place)


@each_method
def test_zeros_identities_and_repeated_rows(method, dtype):
    check = METHODS[method][0]
    for n in (5, 70, 134):
        check(np.eye(n, dtype=dtype))
        for value in (0, 1) * (method != "cholesky"):
            check(np.full((n, n), value, dtype))


@pytest.mark.parametrize("shape", [(8, 8), (70, 70)])
def test_qr_of_repeated_columns_near_underflow(shape, dtype, place):
    """The first reflection leaves only subnormal rounding errors of the repeats."""
    require_range(np.finfo(dtype).smallest_subnormal, dtype)
    a = normal(shape, dtype)
    a[:, : shape[1] // 2] = 1
    for size in (1, 100):
        check_qr(a * size * np.finfo(dtype).tiny, device=place)


@pytest.mark.parametrize("shape", [(8, 8), (1000, 4)])
def test_qr_of_long_columns_near_overflow(shape, dtype, place):
    """Their lengths are in range, but the sums of their elements are not."""
    size = np.finfo(dtype).max / 2.5 / np.sqrt(shape[0])
    a = (0.9 + 0.01 * normal(shape, dtype)) * float(size)
    q, r = linalg.qr(a, device=place)
    assert_reproduces(a / 1024, q, r / 1024)
    assert_orthonormal(q)


@pytest.mark.parametrize("shape", [(4095, 3), (4099, 20), (2, 5000, 5), slow((600_000, 9))])
def test_tall_qr(shape, dtype):
    check_qr(general("graded", shape, dtype))


@pytest.mark.parametrize("shape", [(9, 4), (4, 9), (0, 2), (2, 0), (2, 5, 3)])
def test_whole_unitary_factors(shape, dtype):
    check_qr(normal(shape, dtype), "complete")
    check_svd(normal(shape, dtype), full_matrices=True)


def assert_near(result, expected):
    assert result.shape == expected.shape
    np.testing.assert_allclose(result, expected, atol=1e4 * np.finfo(result.dtype).eps)


@pytest.mark.parametrize("shape", [(7, 7), (40, 21), (21, 40)])
def test_the_conventions_are_lapacks(shape, dtype):
    a = normal(shape, dtype)
    for ours, exact in zip(linalg.qr(a, "raw"), np.linalg.qr(wide(a), "raw"), strict=True):
        assert_near(ours, exact)
    assert_near(linalg.qr(a, "r"), np.linalg.qr(wide(a), "r"))
    (factors, pivots), exact = linalg.lu_factor(a), scipy.linalg.lu_factor(wide(a))
    assert_near(factors, exact[0])
    np.testing.assert_array_equal(pivots, exact[1], strict=True)


@pytest.mark.parametrize("upper", [False, True])
def test_one_triangle_is_read(upper, dtype):
    a = definite("normal", (70, 70), dtype)
    unread = np.tri(70, k=-1, dtype=bool)
    given = np.where(unread if upper else unread.T, np.nan, a)
    assert_near(linalg.cholesky(given, upper=upper), np.linalg.cholesky(wide(a), upper=upper))
    assert_near(linalg.eigvalsh(given, "LU"[upper]), np.linalg.eigvalsh(wide(a)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_view_gives_what_its_copy_does(layout, dtype):
    a = definite("normal", (2, 19, 19), dtype)
    operand = Operand(a, layout)
    for function in (linalg.cholesky, linalg.inv, linalg.eigvalsh, linalg.svdvals):
        assert_near(function(operand.view).numpy(), function(a))
        assert_near(function(operand.view.mH).numpy(), function(a))
    assert operand.is_unchanged()


@pytest.mark.filterwarnings("ignore:the override pins")
@pytest.mark.parametrize(("group_size", "local_kib"), [slow(3, 0), slow(64, 10), slow(1, 10)])
@each_method
def test_other_parameters(method, group_size, local_kib, place):
    check, matrix = METHODS[method]
    values = dict(GROUP_SIZE=group_size, LOCAL_KIB=local_kib)
    with clblast.override_parameters("Panel", values, device=place):
        check(matrix("normal", (2, 70, 70), "float32"), device=place)


@pytest.mark.filterwarnings("ignore:the override pins")
@pytest.mark.parametrize(
    ("method", "shape", "family", "values"),
    [
        ("cholesky", (2, 8, 8), "PanelRows", dict(GROUP_SIZE=32)),
        ("lu", (70, 5), "PanelStrips", dict(GROUP_SIZE=256, STRIP_BYTES=32)),
        ("qr", (70, 5), "PanelStrips", dict(GROUP_SIZE=256, STRIP_BYTES=32)),
        ("lu", (2, 70, 5), "PanelTall", dict(GROUP_SIZE=8, STEPS=2)),
        slow("cholesky", (300, 300), "PanelRows", dict(GROUP_SIZE=256)),
        slow("lu", (9, 20, 20), "PanelRows", dict(GROUP_SIZE=64)),
        slow("lu", (2, 1100, 6), "PanelStrips", dict(GROUP_SIZE=256, STRIP_BYTES=32)),  # one column
        slow("qr", (2, 1100, 6), "PanelStrips", dict(GROUP_SIZE=256, STRIP_BYTES=32)),
    ],
)
def test_a_gpus_families(method, shape, family, values, device):
    check, matrix = METHODS[method]
    gpu = device._twin(type="gpu")
    with clblast.override_parameters(family, values, device=gpu), clblast.profile() as calls:
        check(matrix("normal", shape, "float32"), device=gpu)
    assert any(f"/{family[5:].lower()}_" in x.file for call in calls for x in call.launches)


@pytest.mark.filterwarnings("ignore:the override pins")
@pytest.mark.parametrize(("group_size", "steps"), [slow(32, 1), slow(64, 2), slow(5, 3)])
def test_rows_shared_among_work_groups(group_size, steps, dtype, device):
    """Small integers tie for the pivot, across groups too. The first row must win."""
    gpu, values = device._twin(type="gpu"), dict(GROUP_SIZE=group_size, STEPS=steps)
    with clblast.override_parameters("PanelTall", values, dtype=dtype, device=gpu):
        for kind in KINDS:
            check_lu(general(kind, (2, 200, 11), dtype), device=gpu)
        for a in (np.zeros((70, 4)), np.ones((70, 4)), np.eye(7)[::-1]):
            check_lu(a.astype(dtype), device=gpu)
        ties = np.random.default_rng(0).integers(-1, 2, (200, 3)).astype(dtype)
        ties[:90] = 0
        pivots = linalg.lu_factor(ties, device=gpu)[1]
        np.testing.assert_array_equal(pivots, scipy.linalg.lu_factor(ties)[1])
        factors, pivots = linalg.lu_factor(np.full((70, 4), np.nan, dtype), check=False, device=gpu)
        assert np.isnan(factors).all() and (pivots < 70).all()


@pytest.mark.parametrize("side", [7, slow(8), slow(33), slow(64), slow(100), slow(128)])
def test_rotations(side, dtype, place):
    """One sweep reverses the order, on which the blocks' order rests, and several diagonalise."""
    a = hermitian("normal", (3, side, side), dtype)
    z = clblast._core._jacobi(20, clblast.asarray(a, device=place)).numpy()
    assert_reproduces(a, z, adjoint(z) @ a @ z * np.eye(side), adjoint(z))
    diagonal = clblast.asarray(a * np.eye(side, dtype=dtype), device=place)
    assert (abs(clblast._core._jacobi(1, diagonal).numpy()) == np.eye(side)[::-1]).all()


@pytest.mark.parametrize(
    "shape", [slow((9000, 140)), slow((5000, 20)), slow((40_000, 20)), slow((64, 300, 40))]
)
def test_tall_panels(shape, dtype, place):
    """A strip narrows as it grows taller, until a column no longer fits."""
    a = normal(shape, dtype)
    check_lu(a, device=place)
    h, _ = linalg.qr(a, "raw", device=place)
    r = np.triu(h.mT[..., : shape[-1], :])
    assert_reproduces((adjoint(wide(a)) @ wide(a)).astype(dtype), adjoint(r), r)


@pytest.mark.parametrize("side", [slow(4100)])
def test_qr_in_wide_blocks(side):
    require_a_gpus_speed()
    a = normal((side, side), "float32")
    check_qr(a)
    tau, exact = linalg.qr(a, "raw")[1], scipy.linalg.qr(wide(a), mode="raw")[0][1]
    assert_near(tau[:1100], exact[:1100])


def test_choleskys_extreme_pivots(dtype, place):
    limits = np.finfo(dtype)
    for pivot in (np.inf, limits.max, limits.smallest_normal, 9):
        a = np.diag([1, pivot, 4]).astype(dtype)
        exact = np.diag([1, np.sqrt(np.float64(pivot)), 2])
        np.testing.assert_allclose(linalg.cholesky(a, device=place), exact, rtol=2 * limits.eps)
    singular = [np.full((2, 2), value) for value in (1, 9, 49, 0.25)]
    overflowing = [[1, limits.max / 2], [limits.max / 2, 1]]
    for a in (*singular, overflowing, [[-np.inf]], [[-0.0]], np.diag([1, -np.inf])):
        with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
            linalg.cholesky(np.array(a, dtype), device=place)


@pytest.mark.parametrize("dtype", [slow("complex64")])
def test_cholesky_ignores_the_diagonals_imaginary_parts(dtype, place):
    a = np.eye(3, dtype=dtype)
    a.imag[1, 1] = np.nan
    np.testing.assert_array_equal(linalg.cholesky(a, device=place), np.eye(3))


@pytest.mark.parametrize("shape", [slow((128, 64, 64)), slow((4096, 64)), slow((20_000, 64))])
def test_panels_keep_to_a_share_of_the_memory(shape, device):
    gpu, a = device._twin(type="gpu"), normal(shape, "float32")
    x = clblast.asarray(a, device=gpu)
    clblast.set_memory_limit(int(2.4 * a.nbytes), gpu)
    assert_lu(a, *(each.numpy() for each in linalg.lu_factor(x)))


@pytest.mark.parametrize("shape", [slow((200_000, 2))])
def test_a_thin_panel_needs_no_more_than_a_copy(shape, device):
    gpu, a = device._twin(type="gpu"), normal(shape, "float32")
    x = clblast.asarray(a, device=gpu)
    clblast.set_memory_limit(int(3.5 * a.nbytes), gpu)
    assert_lu(a, *(each.numpy() for each in linalg.lu_factor(x)))


def test_a_factorisation_does_not_wait():
    a = clblast.asarray(definite("normal", (200, 200), "float32"))
    with clblast.profile() as calls:
        linalg.cholesky(a, check=False), linalg.solve(a, a, check=False), linalg.qr(a)
    assert len(calls) > 0 and not any(call.downloaded for call in calls)


@pytest.mark.parametrize("vector_bytes", [slow(16), slow(32)])
def test_rotations_in_narrower_vectors(vector_bytes, dtype, device):
    narrow = device._twin(vector_bytes=vector_bytes)
    for side in (1, 2, 9, 16, 33):
        check_eigh(hermitian("normal", (2, side, side), dtype), device=narrow)
