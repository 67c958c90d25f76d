"""What waits for the device and what does not, and what the user hears and can do meanwhile."""

import io
import sys
import time

import numpy as np
import pytest
from processes import run_python
from slow import slow

import clblast
from clblast import _notice


@pytest.mark.posix
def test_small_transfers_and_copies_do_not_wait_for_queued_work():
    """The queue is held up until all is queued, so a wait would never end."""
    run_python("""
        import signal, numpy as np, pyopencl as cl, clblast

        def work(a, theirs):
            a[0, 0] = 1.0
            a[1] = [2, 3, 4]
            a[:, 2] = 5
            a[2, :2] = np.float64([[6, 0], [7, 0]])[:, 0]
            a[0, 1] = a[1, 1]
            a += clblast.asarray(np.ones(3, "float32")) * [1, 1, 1]
            clblast.axpy([1, 1, 1], a[0])
            a[1] = theirs
            return a + clblast.asarray(theirs)

        theirs = clblast.asarray(np.float32([10, 20, 30])).to_pyopencl()
        arrays = [clblast.zeros((3, 3), "float32") for _ in range(2)]
        work(arrays[0], theirs).numpy()
        gate = cl.UserEvent(theirs.context)
        cl.enqueue_barrier(theirs.queue, wait_for=[gate])
        signal.alarm(60)
        result = work(arrays[1], theirs)
        gate.set_status(cl.command_execution_status.COMPLETE)
        assert result.numpy().tolist() == [[13, 25, 37], [20, 40, 60], [17, 28, 36]]
    """)


@pytest.mark.posix
def test_a_batch_by_lists_does_not_wait_for_its_callers_queue():
    run_python("""
        import signal, pyopencl as cl
        from c_calls import Call, enqueue, new_queue
        from c_library import ours

        call, queue = Call("SaxpyBatched"), new_queue()
        call.check(ours())
        buffers, gate = call.upload(queue.context), cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, wait_for=[gate])
        signal.alarm(60)
        enqueue(call, queue, buffers)
        gate.set_status(cl.command_execution_status.COMPLETE)
        assert call.mistakes(call.download(queue, buffers)) == []
    """)


@pytest.mark.skipif(clblast.default_device().type != "cpu", reason="a GPU would finish too soon")
@pytest.mark.parametrize(
    "call",
    [
        "clblast.gemm(host, host, c)",
        "clblast.trsm(host, c)",
        "c[...] = (a @ a).numpy()",
        slow("clblast.gemm(theirs, host, c)"),
        slow("with clblast.profile(): clblast.gemm(host, host, c)"),
    ],
)
@pytest.mark.posix
def test_ctrl_c_ends_a_long_call_long_before_its_work_would(call):
    run_python(f"""
        import signal, numpy as np, clblast, pytest, pyopencl.array

        n = 512 * round(8 * clblast.default_device()._facts()["compute_units"] ** (1 / 3))
        host = np.eye(n, dtype="float32") + 1
        a, c = clblast.asarray(host), np.full((n, n), 7, "float32")
        theirs = pyopencl.array.to_device(pyopencl.CommandQueue(a.to_pyopencl().context), host)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            {call}
        assert c[-1, -1] == 7 or c[0, 0] == 7, "the work was done"
        assert clblast.dot(a[0], host[0]) == n + 3
    """)


def test_the_interpreter_exits_while_a_daemon_thread_multiplies():
    run_python("""
        import threading, time, numpy as np, clblast

        a, has_begun = np.ones((3000, 3000), "float32"), threading.Event()

        def work():
            while True:
                clblast.gemm(a, a)
                has_begun.set()

        threading.Thread(target=work, daemon=True).start()
        has_begun.wait()
        time.sleep(0.05)
    """)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def slow_build(device, monkeypatch):
    """A call that builds a kernel, and whose notice is due before it is closed."""
    close = _notice.Notice.close
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(_notice, "_SECONDS", 0)
    monkeypatch.setattr(_notice.Notice, "close", lambda self: (time.sleep(0.2), close(self)))
    x = clblast.asarray(np.float32([1, 2]), device=device._twin())
    return lambda: clblast.scal(x, alpha=2)


def test_a_terminal_shows_one_passing_line_while_a_call_compiles(slow_build, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    slow_build()
    slow_build()
    line, blank, rest = sys.stderr.getvalue().split("\r")
    assert "compiling" in line and (blank, rest) == (" " * len(line), "")


def test_a_pipe_gets_no_such_line(slow_build, capsys):
    slow_build()
    assert capsys.readouterr().err == ""


def test_asarray_keeps_a_pyopencl_array_of_our_queue_on_the_device():
    pytest.importorskip("pyopencl")
    theirs = clblast.asarray(np.float32([1, 2, 3])).to_pyopencl()
    with clblast.profile() as calls:
        ours = clblast.asarray(theirs[::-1], "float16")
        ours[1:] = theirs[1:]
    assert not any(call.transfers for call in calls.calls)
    ours *= 2
    assert ours.numpy().tolist() == [6, 4, 6] and theirs.get().tolist() == [1, 2, 3]
