"""Threads, the GIL, and the start and end of a process."""

import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from lacking import require_a_gpus_speed
from processes import run_python
from reference import check_axpy, check_gemm, check_gemv

import clblast


def test_eight_threads_race_into_the_first_gemm(tmp_path):
    run_python(
        """
        from concurrent.futures import ThreadPoolExecutor
        from threading import Barrier
        from reference import check_gemm

        def work(seed, barrier=Barrier(8)):
            barrier.wait()
            check_gemm(150, 140, 130, host=True, seed=seed)

        list(ThreadPoolExecutor(8).map(work, range(8)))
        """,
        CLBLAST_CACHE=tmp_path,
    )


def test_threads_share_kernels_and_the_pool():
    def work(seed):
        check_gemm(130 + seed, 140, 150, beta=1, seed=seed)
        check_gemv(67, 131 + seed, beta=1, seed=seed)
        check_axpy(1000 + seed, host=True, seed=seed)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(64)))


def test_eight_threads_mix_calls_overrides_and_clear_cache():
    run_python("""
        import warnings
        from concurrent.futures import ThreadPoolExecutor
        import clblast
        from reference import check_axpy, check_gemm, check_gemv

        warnings.filterwarnings("error")
        warnings.filterwarnings("ignore", "the override pins")

        def work(turn):
            with clblast.override_parameters("Xaxpy", dict(WGS=32, WPT=1, VW=1 + turn % 2)):
                check_axpy(1000 + turn, host=turn % 3 == 0, seed=turn)
            check_gemm(130 + turn % 8, 140, 150, beta=1, seed=turn)
            check_gemv(67, 131 + turn, beta=1, host=turn % 3 == 1, seed=turn)
            if turn % 7 == 0:
                clblast.clear_overrides()
            if turn % 24 == 12:
                clblast.clear_cache()

        list(ThreadPoolExecutor(8).map(work, range(72)))
    """)


def test_arrays_outlive_all_that_names_their_device():
    process = run_python("""
        import atexit, builtins, gc, sys, numpy as np, clblast

        device = clblast.default_device()._twin()
        a = clblast.asarray(np.ones((300, 300), "float32"), device=device)
        copy = False if device.type == "cpu" else None
        shared = clblast.asarray(np.ones((300, 300), "float32"), device=device, copy=copy)
        row = (a @ shared)[0]
        clblast.clear_cache()
        del device, clblast
        for name in [name for name in sys.modules if name.startswith("clblast")]:
            del sys.modules[name]
        gc.collect()
        atexit.register(lambda: print(row.numpy()[0], (a @ a).numpy()[0, 0]))
        builtins.freed_last = cycle = [a, shared, shared @ a]
        cycle.append(cycle)
    """)
    assert (process.stdout, process.stderr) == ("300.0 300.0\n", "")


@pytest.mark.parametrize("copy", [None, False])
def test_exit_with_work_queued(copy, tmp_path):
    """With empty caches, the driver may still be compiling as the process ends."""
    process = run_python(
        f"""
        import numpy as np, clblast
        copy = {copy} if clblast.default_device().type == "cpu" else None
        a = clblast.asarray(np.ones((700, 700), "float32"), copy=copy)
        c = clblast.gemm(a, a)
        """,
        **(
            {"CLBLAST_CACHE": tmp_path, "POCL_CACHE_DIR": tmp_path / "pocl"} if copy is None else {}
        ),
    )
    assert process.stderr == ""


@pytest.mark.parametrize("thread", ["main", "other"])
def test_exit_while_the_driver_compiles_after_a_cached_kernel(thread, tmp_path):
    """The compiler then first starts after our first build, and adds its own exit handlers."""
    for n in (50, 300):
        run_python(
            f"""
            import threading, numpy as np

            def work():
                import clblast
                global b
                a = clblast.asarray(np.eye({n}, dtype="float32"))
                b = clblast.trsm(a, clblast.asarray(np.ones(({n}, {n}), "float32")))

            other = threading.Thread(target=work)
            other.run() if "{thread}" == "main" else (other.start(), other.join())
            """,
            CLBLAST_CACHE=tmp_path,
            POCL_CACHE_DIR=tmp_path / "pocl",
        )


def test_exit_while_a_daemon_thread_calls():
    run_python("""
        import threading, clblast
        a, is_busy = clblast.zeros((200, 200), "float32"), threading.Event()

        def work():
            while True:
                clblast.gemm(a, a).numpy()
                is_busy.set()

        threading.Thread(target=work, daemon=True).start()
        is_busy.wait()
    """)


def lets_other_threads_run(call):
    """With forced switches put off, the other thread runs only if the call releases the GIL."""
    gate, has_run = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: gate.acquire() and has_run.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        for _ in range(1000):
            if not has_run:
                call()
        return bool(has_run)
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_gil_is_released_while_the_core_works():
    host = np.ones((300, 300), "float32")
    a, c = clblast.asarray(host), clblast.asarray(host)
    assert not lets_other_threads_run(lambda: a.T)
    assert lets_other_threads_run(lambda: clblast.gemm(a, a, c))
    assert lets_other_threads_run(c.numpy)


def test_a_source_folder_finds_the_installed_extension(tmp_path):
    unbuilt = shutil.ignore_patterns("_core.*")
    shutil.copytree(Path(clblast.__file__).parent, tmp_path / "clblast", ignore=unbuilt)
    run_python(f"""
        import sys
        sys.path.insert(0, {str(tmp_path)!r})
        import clblast
        assert clblast.__file__.startswith(sys.path[0]) and clblast.devices()
    """)


def test_the_demo_multiplies_and_checks(device):
    require_a_gpus_speed()
    output = run_python(
        "import runpy; runpy.run_module('clblast.demo', run_name='__main__')"
    ).stdout
    assert all(part in output for part in (device.name, "correct", "x NumPy"))
