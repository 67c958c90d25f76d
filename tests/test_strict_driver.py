"""The library on a driver that does no more than OpenCL promises: see strict_driver.c."""

import textwrap

import pytest
from c_library import compile_driver
from processes import run_python

PRELUDE = """
import ctypes, os
import numpy as np, clblast
from reference import assert_product, random, same_bits
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    driver = compile_driver("strict_driver.c", tmp_path_factory.mktemp("driver"))
    return lambda code: run_python(PRELUDE + textwrap.dedent(code), LD_PRELOAD=driver)


def test_numpy_operands_that_overlap(run):
    run("""
        a = random((9, 4))
        expected = a[:, [2, 1, 0, 3]]
        clblast.swap(a[:, 0], a[:, 2])
        assert same_bits(a, expected)

        # Each overlaps the next, and the last comes first in memory.
        x = np.arange(12, dtype="float32")
        clblast.had(x[6:10], x[3:7], x[:4])
        assert x.tolist() == [18, 28, 40, 54, *range(4, 12)]

        # The input starts between two of the output's elements.
        index = np.zeros(3, "int64")
        y = index.view("float32")[1:]
        y[:] = [1, 2, 3, 9, 4]
        assert clblast.iamax(y, out=index[1:2]) == 3
        assert y[[0, 3, 4]].tolist() == [1, 9, 4]
    """)


def test_cblas_brings_its_results_home(run):
    run("""
        from clblast._commands.config import LIB

        cblas = ctypes.CDLL(LIB / "libclblast_cblas.so")
        a = random((9, 4))
        expected = np.stack([a[::-1, 2], a[:, 1], a[::-1, 0], a[:, 3]], axis=1)
        cblas.cblas_sswap(9, a.ctypes, 4, a[:, 2:].ctypes, -4)
        assert same_bits(a, expected)
        assert cblas.cblas_isamax(9, a.ctypes, 4) == abs(a[:, 0]).argmax()
    """)


def test_work_is_cut_where_a_launch_is_too_large(run):
    run("""
        driver = ctypes.CDLL(os.environ["LD_PRELOAD"])
        ctypes.c_size_t.in_dll(driver, "most_work_items").value = 1 << 15
        refused = ctypes.c_int.in_dll(driver, "refused_launches")
        gpu = clblast.default_device()._twin(
            type="gpu", name="Rocket 9", vendor="Acme", architecture="r9", nvidia_sm=0,
            max_group_size=256, local_bytes=32 << 10, compute_units=16,
        )

        def cut(routine, *operands, **options):
            refused.value = 0
            result = routine(*operands, **options, device=gpu)
            assert refused.value > 0
            return result

        for kernel, shape in [("GemmTiled", (1001, 19, 19)), ("GemmTiny", (9001, 3, 3))]:
            a, b, c = (random(shape, seed=seed) for seed in range(3))
            assert clblast.explain("gemm", a, b, c, beta=2, device=gpu).kernel == kernel
            assert_product(cut(clblast.gemm, a, b, c.copy(), beta=2), a, b, c, beta=2)
        assert same_bits(cut(clblast.omatcopy, a, trans=True), a.mT)
    """)


def test_a_set_that_the_driver_refuses_gives_way_with_one_warning(run):
    run("""
        import pytest, reference

        boastful = clblast.default_device()._twin(max_group_size=8192)
        clblast.override_parameters("Xaxpy", {"WGS": 8192, "WPT": 1, "VW": 1}, device=boastful)
        with pytest.warns(RuntimeWarning, match="Xaxpy failed.*other parameters") as caught:
            for length in (100, 200):
                reference.check_axpy(length, device=boastful)
        assert len(caught) == 1
    """)


def test_a_candidate_that_the_driver_refuses_is_recorded_and_the_search_goes_on(run):
    run("""
        boastful = clblast.default_device()._twin(max_group_size=2048)
        clblast.override_parameters("Xaxpy", {"WGS": 2048, "WPT": 1, "VW": 1}, device=boastful)
        result = clblast.tune("Xaxpy", 1000, fraction=0.05, device=boastful)
        first, *others = result.trials
        assert first["error"] and np.isnan(first["call_time"]) and others
        assert result["WGS"] < 2048 and " failed" in repr(result)
    """)
