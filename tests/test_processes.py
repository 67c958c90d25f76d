"""Threads, the GIL, and the start and end of a process."""

import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from reference import check_axpy, check_gemm, check_gemv, run_python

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
    output = run_python(
        "import runpy; runpy.run_module('clblast.demo', run_name='__main__')"
    ).stdout
    assert all(part in output for part in (device.name, "correct", "x NumPy"))
