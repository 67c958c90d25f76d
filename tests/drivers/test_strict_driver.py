"""The library on a driver that does no more than OpenCL promises: see strict_driver.c."""

import sys
import textwrap

import pytest
from preloading import compile_driver
from processes import run_process, run_python, succeed
from slow import slow

import clblast

PRELUDE = """
import ctypes, os, warnings
import numpy as np, clblast, pytest
from reference import assert_product, check_gemm, random, same_bits

warnings.simplefilter("error")

def driver(name, kind=ctypes.c_int):
    return kind.in_dll(ctypes.CDLL(os.environ["STRICT_DRIVER"]), name)
"""


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """The environment for it."""
    driver = compile_driver("strict_driver.c", tmp_path_factory.mktemp("driver"))
    return {"LD_PRELOAD": driver, "STRICT_DRIVER": driver}


@pytest.fixture
def run(strict):
    return lambda code, **more: run_python(PRELUDE + textwrap.dedent(code), **strict, **more)


needs_portable_driver = pytest.mark.skipif(
    bool(clblast.default_device()._facts()["nvidia_sm"]), reason="NVIDIA's driver is not asked this"
)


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
        driver("most_work_items", ctypes.c_size_t).value = 1 << 15
        refused = driver("refused_launches")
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


@needs_portable_driver
def test_a_family_that_needs_larger_groups_is_passed_over(run):
    """PanelRows needs a work-item for each of a panel's first rows, and more for the others."""
    code = """
        import lapack

        gpu = clblast.default_device()._twin(type="gpu")
        a = np.eye(70, dtype="float32") + 1
        lower = clblast.linalg.cholesky(a, device=gpu)
        lapack.assert_reproduces(a, lower, lower.T)
    """
    run(code, STRICT_KERNEL_LIMIT="32")


def test_a_set_that_the_driver_refuses_gives_way_with_one_warning(run):
    run("""
        import reference

        warnings.filterwarnings("ignore", "the override pins")
        boastful = clblast.default_device()._twin(max_group_size=8192)
        with pytest.warns(RuntimeWarning, match="Xaxpy failed.*other parameters") as caught:
            for length, size in [(100, 8192), (200, 8192), (200, 4096)]:
                parameters = {"WGS": size, "WPT": 1, "VW": 1}
                clblast.override_parameters("Xaxpy", parameters, device=boastful)
                reference.check_axpy(length, device=boastful)
        assert sum("failed" in str(warning.message) for warning in caught) == 1
    """)


def test_a_candidate_that_the_driver_refuses_is_recorded_and_the_search_goes_on(run):
    """As a CPU, since most GPUs build the set in force before the search, and drop it there."""
    run("""
        boastful = clblast.default_device()._twin(type="cpu", max_group_size=2048)
        clblast.override_parameters("Xaxpy", {"WGS": 2048, "WPT": 1, "VW": 1}, device=boastful)
        result = clblast.tune("Xaxpy", 1000, fraction=0.05, device=boastful)
        first, *others = result.trials
        assert first["error"] and np.isnan(first["call_time"]) and others
        assert result["WGS"] < 2048 and " failed" in repr(result)
    """)


@needs_portable_driver
@pytest.mark.parametrize("limit", [64, slow(1)])
def test_routines_keep_to_each_kernels_limit_on_its_groups(strict, limit):
    """These reach each kernel that no parameter shapes. `make strict` checks every routine."""
    routines = ["gemm", "gemv", "trsv", "trmm", "trsm", "im2col", "dot"]
    command = [sys.executable, "-m", "clblast", "check", *routines, "--small", "--dtype", "float32"]
    report = succeed(*command, **strict, STRICT_GPU=1, STRICT_KERNEL_LIMIT=limit)
    assert "gpu, Acme" in report


@needs_portable_driver
def test_layers_keep_to_each_kernels_limit_on_its_groups(run):
    """ConvgemmDirect, GemmTiny's teams, GemmVector and GemmWiden, which `check` does not reach."""
    run(
        """
        from layers import check_convolution, check_layer

        gpu = clblast.default_device()._twin(compute_units=2)
        check_convolution((2, 3, 40, 40), (8, 3, 3, 3), "f4", device=gpu, kernel="ConvgemmDirect")
        check_layer(4, 4, 200, batch=(9,), device=gpu, kernel="GemmTiny")
        check_layer(1, 1024, 1024, bias="row", device=gpu, kernel="GemmVector")
        check_layer(9, 20, 30, ["float16", "int8", "float16"], device=gpu, kernel="GemmWiden")
        """,
        STRICT_GPU=1,
        STRICT_KERNEL_LIMIT=16,
    )


@needs_portable_driver
def test_a_small_triangle_keeps_to_its_kernels_limit_or_gives_way(run):
    run(
        """
        for n in [16, 17]:
            a, b = random((n, n)), random((n, 3))
            assert_product(clblast.trmm(a, b.copy()), np.triu(a), b)
        """,
        STRICT_GPU=1,
        STRICT_KERNEL_LIMIT=16,
    )


@needs_portable_driver
@pytest.mark.parametrize("hides", [None, 1], ids=["when asked", "at the launch"])
def test_a_kernels_limit_is_remembered_and_binds_no_other_family(run, hides):
    run(
        """
        a = clblast.asarray(random((20, 2000)))
        results = []
        for _ in range(2):
            driver("builds").value = driver("refused_launches").value = 0
            results.append((a @ a.T + 1).numpy())
            assert driver("refused_launches").value == 0 or "STRICT_HIDES_LIMIT" in os.environ
        assert driver("builds").value == driver("refused_launches").value == 0
        assert same_bits(*results)
        assert_product(results[0], a.numpy(), a.numpy().T, np.ones((20, 20), "f4"), beta=1)
        assert clblast.explain("gemm", a, a.T).launches[0].group_size <= 32
        assert clblast.explain("dot", a[0], a[0]).launches[0].group_size == 256
        """,
        STRICT_GPU=1,
        STRICT_KERNEL_LIMIT=32,
        STRICT_HIDES_LIMIT=hides,
    )


@needs_portable_driver
def test_a_search_starts_from_defaults_within_the_limit(run):
    run(
        """
        result = clblast.tune("Xaxpy", 1000, fraction=0.03, workers=0)
        assert result["WGS"] <= 64 and np.isfinite(result.speedup)
        """,
        STRICT_GPU=1,
        STRICT_KERNEL_LIMIT=64,
    )


def test_fma_is_not_called_where_it_is_slow(run):
    run(
        """
        import pytest, reference

        for device in (None, clblast.default_device()._twin(type="cpu")):
            check_gemm(9, 10, 11, "complex64", device=device)
            reference.check_gemv(30, 40, device=device)
            reference.check_axpy(200, alpha=2, device=device)

        x = clblast.asarray(random(200))
        with pytest.raises((clblast.Error, RuntimeWarning), match="could not build"):
            x / x  # needs the single rounding
        """,
        STRICT_GPU=1,
        STRICT_PREFIX="void missing(void);\n#undef fma\n#define fma(a, b, c) (missing(), (c))\n",
        CLBLAST_VENDOR_KERNELS=0,
    )


def test_a_family_whose_kernel_cannot_be_made_gives_way(run):
    run(
        """
        a = random((30, 40))
        assert clblast.explain("gemv", a, a[0]).kernel == "XgemvFastRot"
        with pytest.warns(RuntimeWarning, match="XgemvFastRot failed.*error -48.*gives no log"):
            assert_product(clblast.gemv(a, a[0]), a, a[0])
        assert clblast.explain("gemv", a, a[0]).kernel == "Xgemv"
        """,
        STRICT_GPU=1,
        STRICT_LATE_FAILURE=1,
        STRICT_ONLY="#define WGS3",
    )


def test_a_device_that_cannot_build_our_kernels_is_listed_and_never_the_default(run, strict):
    run(
        """
        old, without_compiler, working = clblast.devices()[:3]
        assert "OpenCL 1.1" in old.why_unusable and "no compiler" in repr(without_compiler)
        assert working.why_unusable is clblast.default_device().why_unusable is None
        assert not old.supports("float32") and "OpenCL 1.1" in old._repr_html_()
        for call in (clblast.set_default_device, lambda device: clblast.zeros(1, device=device)):
            with pytest.raises(clblast.Error, match="'Rocket 1' cannot be used.*OpenCL 1.1"):
                call(old)
        assert clblast.sum([1, 2]) == 3
        """,
        STRICT_UNUSABLE=1,
    )
    command = [sys.executable, "-m", "clblast"]
    listing = succeed(*command, **strict, STRICT_UNUSABLE=1)
    assert "Device 0: Rocket 1\n" in listing and "its driver has no compiler" in listing
    process = run_process(
        [*command, "check"], **strict, STRICT_UNUSABLE=1, CLBLAST_DEVICE="Rocket 2"
    )
    assert process.returncode == 1 and "no compiler" in process.stderr


@needs_portable_driver
def test_a_launch_that_is_killed_never_passes_as_a_result(run):
    run(
        """
        host = random((50, 50))
        a = clblast.asarray(host)
        earlier, kill = a @ a, driver("launches_before_kill")
        killed = lambda: pytest.raises(clblast.Error, match="lost.*ended a kernel with error -5")

        kill.value = 0
        product = a @ a
        derived, updated = product + 1, +a
        with killed():
            clblast.synchronize()
        for use in (product.numpy, derived.T.copy, lambda: a @ product, lambda: updated[0, 0]):
            with killed():
                use()
        assert same_bits(earlier.numpy(), (a @ a).numpy())

        calls = [lambda: clblast.syrk(host), lambda: clblast.nrm2(a[0]), lambda: (-a).numpy()]
        for call in calls:
            kill.value = 0
            with killed():
                call()
            call()

        clblast.set_memory_limit(1 << 20)
        large = random((600, 600))
        kill.value = 2
        with killed():
            clblast.gemm(large, large)
        """,
        STRICT_GPU=1,
    )


@needs_portable_driver
def test_a_launch_that_is_killed_fails_a_call_from_c(run):
    run(
        """
        from c_calls import Call, default_queue, enqueue
        from c_library import ours

        call, queue = Call("Strsm", m=200, n=70), default_queue()
        driver("launches_before_kill").value = 0
        with pytest.raises(AssertionError):
            enqueue(call, queue, call.upload(queue.context))
        assert "-14" in ours().last_error()
        """
    )


@pytest.mark.skipif(clblast.default_device().type != "cpu", reason="the stand-in runs on a CPU")
def test_each_layout_of_a_vendors_family_is_tested_before_its_first_use(run):
    run(
        """
        from nvidia import parameters_of, plan, stand_in

        warnings.filterwarnings("ignore", "the override pins")
        device, parameters = stand_in(90), parameters_of("GemmMma", 16, 16, 16, 1, 1, 2, 1)
        clblast.override_parameters("GemmMma", parameters, dtype="float64", device=device)
        a = random((64, 64), "float64")
        assert_product(clblast.gemm(a, a, device=device), a, a)
        assert plan(device, "float64", 64, 64, 64, "TN").kernel == "GemmMma"
        with pytest.warns(RuntimeWarning, match="GemmMma failed .*known product wrong"):
            assert_product(clblast.gemm(a.T, a, device=device), a.T, a)
        """,
        STRICT_ONLY="#define A_ALONG_K 0",
        STRICT_PREFIX="#undef get_group_id\n#define get_group_id(axis) 0\n",
    )


@needs_portable_driver
def test_a_launch_that_is_killed_fails_a_call_that_waits_on_pyopencls_queue(run):
    run("""
        import pyopencl.array

        host = random((50, 50))
        queue = pyopencl.CommandQueue(clblast.asarray(host).to_pyopencl().context)
        a = pyopencl.array.to_device(queue, host)
        for call in (
            lambda: clblast.nrm2(a[0]),
            lambda: clblast.gemm(a, host, np.zeros_like(host)),
            lambda: clblast.asarray(a[::2, ::3]).numpy(),
        ):
            expected = call()
            driver("launches_before_kill").value = 0
            with pytest.raises(clblast.Error, match="lost"):
                call()
            assert same_bits(np.asarray(call()), np.asarray(expected))
    """)


@needs_portable_driver
def test_a_killed_launch_fails_its_own_call_though_another_thread_finds_it(run):
    run("""
        import contextlib, threading

        a, is_over = np.ones((700, 700), "float32"), threading.Event()

        def keep_waiting():
            while not is_over.wait(1e-4):
                with contextlib.suppress(clblast.Error):
                    clblast.synchronize()

        threading.Thread(target=keep_waiting, daemon=True).start()
        clblast.gemm(a, a)
        for _ in range(20):
            driver("launches_before_kill").value = 0
            with pytest.raises(clblast.Error, match="lost"):
                clblast.gemm(a, a)
        is_over.set()
    """)
