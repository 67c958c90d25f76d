"""Long sums are sliced. In one float32 accumulator, ten million tenths come out 9% high."""

import numpy as np
import pytest
from reference import random

import clblast

LENGTH = 3_000_001
pytestmark = pytest.mark.filterwarnings("ignore:the override pins")


@pytest.fixture(scope="module")
def tenths():
    return np.full((LENGTH, 8), 0.1, "float32"), np.ones((LENGTH, 8), "float32")


@pytest.fixture(params=["own", "small GPU"])
def on(request, device, gpu):
    return device if request.param == "own" else gpu._twin(compute_units=1)


def assert_tenth_of(length, sums):
    np.testing.assert_allclose(sums, length * float(np.float32(0.1)), rtol=1e-4)


LAYOUTS = {
    "columns": lambda a: a.T,
    "points": lambda a: a.reshape(-1)[: 3 * LENGTH].reshape(-1, 3).T,
    "rows": lambda a: a.reshape(8, -1),
    "strided rows": lambda a: a.reshape(4, -1)[:, ::2],
    "strided columns": lambda a: a[:, ::2].T,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gemv(tenths, on, layout):
    a, x = (clblast.asarray(each, device=on) for each in tenths)
    assert_tenth_of(LENGTH, clblast.gemv(LAYOUTS[layout](a), x[:, 0]).numpy())


@pytest.mark.parametrize("order", "CF")
def test_gbmv(tenths, on, order):
    a, x = tenths
    band = np.asarray(a[:, :4], order=order)
    sums = clblast.gbmv(band, x[:, 0], kl=LENGTH - 1, ku=0, m=LENGTH, trans=True, device=on)
    assert_tenth_of(LENGTH - np.arange(4), sums)


def test_a_wide_band_of_random_numbers(on):
    m, n = 40_000, 150
    band, x = random((m - n + 1, n)), random((m,))
    expected = [band[:, j].astype(float) @ x[j : j + len(band)] for j in range(n)]
    for order in "CF":
        a = np.asarray(band, order=order)
        sums = clblast.gbmv(a, x, kl=m - n, ku=0, m=m, trans=True, device=on)
        np.testing.assert_allclose(sums, expected, atol=m * np.finfo("float32").eps)


@pytest.mark.parametrize("kernel", ["GemmCpu", "GemmCpuThin", "GemmTiled", "XgemmDirect", "Xgemm"])
def test_each_gemm_family(tenths, device, kernel):
    if "Cpu" in kernel and device.type != "cpu":
        pytest.skip("for CPUs")
    on = device._twin(compute_units=1)
    length = LENGTH if "Cpu" in kernel else 100_001  # the others multiply mostly padding
    a, b = (each[:length] for each in tenths)
    parameters = clblast.retrieve_parameters(kernel, device=on, m=8, n=8, k=length, trans_a=True)
    clblast.override_parameters(kernel, parameters, device=on)
    assert clblast.explain("gemm", a.T, b, device=on).kernel == kernel
    assert_tenth_of(length, clblast.gemm(a.T, b, device=on))


def test_other_routines(tenths, on):
    a, b = (clblast.asarray(each, device=on) for each in tenths)
    assert_tenth_of(8 * LENGTH, clblast.sum(a.reshape(-1)))
    assert_tenth_of(LENGTH, clblast.dot(a[:, 0], b[:, 0]))
    length = 200_000
    assert_tenth_of(2 * length, clblast.syr2k(a[:length], b[:length], trans=True).numpy()[0])
    images, filters = (each.reshape(-1)[:length] for each in (a, b))
    out = clblast.convgemm(images.reshape(-1, 2, 2), filters.reshape(1, -1, 2, 2))
    assert_tenth_of(length, out.numpy())


@pytest.mark.parametrize("kernel", ["GemmMmaSplit", "GemmWgmmaSplit"])
def test_matrix_units(tenths, device, kernel):
    if device._facts()["nvidia_sm"] != 90:
        pytest.skip("needs Hopper's matrix units")
    on = device._twin(compute_units=1)
    a, b = (np.repeat(each[:1_000_000], 8, axis=1) for each in tenths)
    parameters = clblast.retrieve_parameters(kernel, device=on) | {"SLICES": 1}
    clblast.override_parameters(kernel, parameters, device=on)
    assert clblast.explain("gemm", a.T, b, device=on).kernel == kernel
    assert_tenth_of(len(a), clblast.gemm(a.T, b, device=on))
