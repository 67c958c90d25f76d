"""The C library on its caller's queues, contexts and buffers."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest
from c_calls import Call, default_device, default_queue, enqueue, new_queue
from c_library import ours
from processes import run_python

OUT_OF_ORDER = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
COMPLETE = cl.command_execution_status.COMPLETE
in_both_orders = pytest.mark.parametrize("order", [0, OUT_OF_ORDER], ids=["in", "out of"])

# These take several launches, and temporaries.
LONG_CALLS = {
    "Sgemm": dict(m=40, n=40, k=20000, tight=True),
    "Sdot": dict(n=1 << 20, tight=True),
    "Strsm": dict(m=200, n=70),
    "SgemmBatched": {},
}


@in_both_orders
@pytest.mark.parametrize("function", LONG_CALLS)
def test_the_event_covers_the_whole_routine(function, order):
    call, queue = Call(function, **LONG_CALLS[function]), new_queue(order)
    for _ in range(3):
        buffers = call.upload(queue.context)
        event = enqueue(call, queue, buffers)
        assert event.command_queue == queue
        event.wait()
        assert call.mistakes(call.download(default_queue(), buffers)) == []


@in_both_orders
@pytest.mark.parametrize("n", [0, 9], ids=["nothing to do", "one launch"])
def test_a_call_follows_earlier_commands_without_waiting_for_them(order, n):
    call, queue = Call("Saxpy", n=n), new_queue(order)
    call.check(ours())
    buffers = call.upload(queue.context)
    source, buffers["x"] = buffers["x"], cl.Buffer(queue.context, 0, buffers["x"].size)
    gate = cl.UserEvent(queue.context)
    cl.enqueue_copy(queue, buffers["x"], source, wait_for=[gate])
    try:
        event = enqueue(call, queue, buffers)
        time.sleep(0.05)
        assert event.command_execution_status != COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert call.mistakes(call.download(queue, buffers)) == []
    event.wait()


@pytest.mark.parametrize("function", ["Saxpy", "Sdot", "Sgemv", "Sgemm"])
def test_a_replayed_call_keeps_to_its_own_context_queue_and_buffers(function):
    call = Call(function)
    for order in 0, OUT_OF_ORDER:
        context = cl.Context([default_device()])
        queue = cl.CommandQueue(context, properties=order)
        for buffers in [call.upload(context) for _ in range(4)]:
            event = enqueue(call, queue, buffers)
            assert event.command_queue == queue
            event.wait()
            assert call.mistakes(call.download(queue, buffers)) == []


def test_a_replayed_sum_gets_the_counters_of_a_new_queue():
    call, queue = Call("Sdot", **LONG_CALLS["Sdot"]), new_queue(0)
    for _ in range(3):
        call.check(ours(), on=queue)
    call.check(ours(), on=new_queue(0))


@pytest.mark.parametrize(
    "change", [dict(a_offset=2), dict(a_ld=60), dict(x_inc=7), dict(y_offset=0)], ids=str
)
def test_a_replayed_call_is_not_taken_for_one_elsewhere_in_equal_buffers(change):
    queue = default_queue()
    for call in [Call("Sgemv")] * 3 + [Call("Sgemv", **change)]:
        results = {name: each.data.copy() for name, each in call.operands.items()}
        buffers = {name: cl.Buffer(queue.context, 0, 1 << 16) for name in results}
        for name, data in results.items():
            cl.enqueue_copy(queue, buffers[name], data)
        assert call.enqueue(ours(), queue, buffers, **buffers) == "Success"
        cl.enqueue_copy(queue, results["y"], buffers["y"])
        assert call.mistakes(results) == []


def test_the_event_can_be_profiled():
    call, queue = Call("Sgemm"), new_queue(cl.command_queue_properties.PROFILING_ENABLE)
    event = enqueue(call, queue, call.upload(queue.context))
    event.wait()
    assert event.command_type == cl.command_type.NDRANGE_KERNEL
    assert event.profile.end > event.profile.start


@in_both_orders
@pytest.mark.parametrize("queue_count", [1, 40])
def test_threads(order, queue_count):
    queues = [new_queue(order) for _ in range(queue_count)]
    calls = [Call(function, **sizes) for function, sizes in LONG_CALLS.items()]

    def work(turn):
        calls[turn % len(calls)].check(ours(), on=queues[turn % queue_count])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(48)))


def test_a_buffer_of_another_context_is_refused():
    other = cl.Context([default_device()])
    status, _ = Call("Saxpy").run(ours(), x=cl.Buffer(other, 0, 1024))
    assert status == "InvalidVectorX"
    assert "another context" in ours().last_error()


def test_the_callers_own_memory_may_have_any_alignment():
    queue, n = default_queue(), 4096
    x, y = (np.arange(n + 1, dtype="f")[1:] for _ in range(2))
    buffers = [cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=each) for each in (x, y)]
    call = Call("Saxpy", n=n, alpha=2, tight=True)
    assert call.run(ours(), x=buffers[0], y=buffers[1])[0] == "Success"
    result = np.empty_like(y)
    cl.enqueue_copy(queue, result, buffers[1])
    assert np.array_equal(result, 3 * x)


def test_contexts_come_and_go_in_bounded_memory():
    run_python(
        """
        import resource
        import pyopencl as cl
        from c_calls import Call, default_device
        from c_library import ours

        call = Call("Sgemm", m=300, n=300, k=300, tight=True)
        is_cpu = default_device().type & cl.device_type.CPU

        def peak_after(count):
            for turn in range(count):
                context = cl.Context([default_device()])
                queue = cl.CommandQueue(context, properties=turn % 2)
                call.check(ours(), on=queue)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

        before, after = peak_after(6), peak_after(60 if is_cpu else 12)
        assert after - before < (10 if is_cpu else 100), (before, after)
        """
    )


def test_an_abandoned_context_is_let_go():
    context, call = cl.Context([default_device()]), Call("Saxpy")
    untouched = context.reference_count
    queue, buffers = cl.CommandQueue(context), call.upload(context)
    # Whole buffers: PoCL 7 leaks a reference to the queue in a call on sub-buffers.
    assert ours()("Saxpy", **call.arguments | buffers | dict(queue=queue, event=None)) == "Success"
    queue.finish()
    del queue, buffers
    assert context.reference_count > untouched
    # Rusticl's own thread may hold the queue a moment longer. These are too few to crowd it out.
    for pause in [0, 0.01, 0.1, 1, 5]:
        if context.reference_count > untouched:
            time.sleep(pause)
            call.check(ours(), on=new_queue())
    assert context.reference_count == untouched


def test_a_new_queue_reuses_its_contexts_programs(tmp_path, monkeypatch):
    context, call = cl.Context([default_device()]), Call("Saxpy")
    call.check(ours(), on=cl.CommandQueue(context))
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path))  # where a build would leave its binary
    for _ in range(3):
        call.check(ours(), on=cl.CommandQueue(context))
    assert list(tmp_path.iterdir()) == []


def test_a_context_of_several_devices(tmp_path):
    """PoCL shows the CPU twice. Elsewhere, the platform may have just one device."""
    run_python(
        """
        import os
        import pyopencl as cl
        from c_calls import Call, default_device
        from c_library import ours

        devices = default_device().platform.get_devices()
        for context in [cl.Context(devices), cl.Context(devices)]:
            for device in devices[::-1]:
                Call("Saxpy").check(ours(), on=cl.CommandQueue(context, device))
                assert any(files for _, _, files in os.walk(os.environ["CLBLAST_CACHE"]))
        """,
        POCL_DEVICES="pthread pthread",
        CLBLAST_CACHE=tmp_path,
    )


def test_a_part_of_a_device():
    """Only CPUs can be divided. Any other device stands for itself."""
    device = default_device()
    if cl.device_partition_property.EQUALLY in device.partition_properties:
        device = device.create_sub_devices([cl.device_partition_property.EQUALLY, 1])[0]
    context = cl.Context([device])
    Call("Saxpy").check(ours(), on=cl.CommandQueue(context))
