"""A forked child works, or raises an error that names `spawn`. It never hangs."""

import textwrap

import pytest
from processes import run_python

import clblast

PRELUDE = """
import os, pickle, signal, sys, threading, warnings
import numpy as np, clblast

warnings.filterwarnings("ignore", ".*use of fork")
host = np.ones((40, 40), "float32")

def in_child(work):
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        work()
        sys.exit()  # which frees the arrays, and runs the exit handlers
    assert os.waitpid(child, 0)[1] == 0

def is_refused(call):
    try:
        call()
    except clblast.Error as error:
        assert "spawn" in str(error)
    else:
        raise AssertionError(f"line {call.__code__.co_firstlineno} went through")

def multiply():
    assert (clblast.gemm(host, host) == 40).all()
"""


def run(code):
    process = run_python(PRELUDE + textwrap.dedent(code))
    assert "Error" not in process.stderr


def test_a_child_works_if_it_was_forked_before_the_first_use():
    run("""
        in_child(multiply)
        clblast.devices()
        in_child(lambda: is_refused(multiply))
        multiply()
    """)


def test_a_child_is_refused_whatever_it_calls():
    run("""
        device = clblast.default_device()
        arrays = [clblast.asarray(host, copy=c) for c in (None, device.type != "cpu" and None)]
        a = arrays[0] @ arrays[1]
        override = clblast.override_parameters("Xaxpy", dict(WGS=32, WPT=1, VW=1), pin=False)

        def child():
            for call in [
                multiply,
                lambda: clblast.gemm(a, a, a),
                lambda: clblast.dot(a[0], a[1]),
                lambda: a + 1,
                lambda: a.numpy(),
                lambda: a.copy(),
                lambda: a.__setitem__(0, host[0]),
                lambda: a.to_pyopencl(),
                lambda: pickle.dumps(a),
                lambda: clblast.zeros(3),
                lambda: clblast.asarray(host),
                lambda: clblast.synchronize(),
                lambda: clblast.memory_usage(),
                lambda: clblast.set_memory_limit(1),
                lambda: clblast.fill_cache(),
                lambda: clblast.clear_cache(),
                lambda: clblast.clear_overrides(),
                lambda: clblast.retrieve_parameters("Xaxpy"),
                lambda: clblast.tune("Xaxpy"),
            ]:
                is_refused(call)
            assert clblast.default_device() is device and a.T[0].shape == (40,)
            override.__exit__()
            arrays.clear()

        in_child(child)
        assert (a.numpy() == 40).all()
    """)


def test_a_child_is_refused_while_its_parents_threads_hold_locks():
    run("""
        is_done = threading.Event()

        def work():
            while not is_done.is_set():
                multiply()
                clblast._core._forget_choices()

        def child():
            a.clear()
            is_refused(multiply)
            os._exit(0)

        a = [clblast.asarray(host)]
        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads:
            thread.start()
        try:
            for _ in range(20):
                in_child(child)
        finally:
            is_done.set()
    """)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_the_advice_works(method):
    run(f"""
        import multiprocessing
        multiply()
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            assert (pool.apply(clblast.gemm, (host, host)) == 40).all()
    """)


def test_the_c_library_refuses_a_child():
    run("""
        from c_calls import Call, default_queue
        from c_library import ours

        call = Call("Saxpy")
        call.check(ours())
        buffers = call.upload(default_queue().context)

        def child():
            statuses = [call.enqueue(ours(), default_queue(), buffers), ours()("ClearCache")]
            os._exit("Success" in statuses or "spawn" not in ours().last_error())

        in_child(child)
    """)


def test_a_forked_pool_that_is_sent_an_array_answers():
    run_python(
        PRELUDE
        + textwrap.dedent("""
        import multiprocessing, operator

        def square(a):
            return a @ a

        a = clblast.asarray(host)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            def ask(function):
                return pool.apply_async(function, [a]).get(60)

            for function in (square, clblast.syrk, operator.methodcaller("copy")):
                is_refused(lambda: ask(function))
            assert ask(np.sum) == 1600
            [back] = pool.map_async(tuple, [[a]]).get(60)[0]
            assert isinstance(back, clblast.Array) and (back.numpy() == host).all()
        """)
    )


@pytest.mark.skipif(
    clblast.default_device().type != "cpu", reason="other drivers say so themselves"
)
def test_a_child_of_a_process_where_another_library_loaded_the_driver():
    run_python(
        PRELUDE
        + textwrap.dedent("""
        import pyopencl as cl

        def work():
            is_refused(lambda: clblast.gemm(host, host))
            os._exit(0)

        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        in_child(work)
        """)
    )


@pytest.mark.skipif(clblast.default_device().type != "cpu", reason="only these are probed")
def test_a_child_whose_own_driver_is_busy_works():
    run("""
        import time, pyopencl as cl

        SOURCE = (
            "kernel void spin(global float *x, long turns) {"
            "  while (turns--) x[get_global_id(0)] = sin(x[get_global_id(0)]) + 1;"
            "}"
        )

        def work():
            context = cl.create_some_context(interactive=False)
            queue = cl.CommandQueue(context)
            spin, items = cl.Program(context, SOURCE).build().spin, 4 * os.cpu_count()
            x = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * items)
            for turns in (1, 10**6):
                start = time.monotonic()
                spin(queue, [items], [1], x, np.int64(turns)).wait()
            spin(queue, [items], [1], x, np.int64(5 * turns / (time.monotonic() - start)))
            queue.flush()
            multiply()

        in_child(work)
    """)
