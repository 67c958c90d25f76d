"""pyopencl's side of the tests: its queues, and operands amid guards."""

import functools
import threading
import time
from contextlib import contextmanager

import numpy as np
import pyopencl as cl
import pyopencl.array
from reference import Operand, same_bits

import clblast


@functools.cache
def context():
    """A context that is not clblast's, on the default device."""
    return cl.Context([clblast.zeros(1).to_pyopencl().queue.device])


def new_queue(is_in_order=True):
    out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    return cl.CommandQueue(context(), properties=0 if is_in_order else out_of_order)


def to_device(queue, data, dtype="float32"):
    return cl.array.to_device(queue, np.array(data, dtype))


class PyopenclOperand(Operand):
    """As Operand, in a buffer of pyopencl's."""

    def __init__(self, queue, data, layout="C", *, filler=np.nan, **_):
        super().__init__(data, layout, filler=filler, host=True)
        self.whole = cl.array.to_device(queue, self.buffer)
        view = self.view
        offset = view.ctypes.data - self.buffer.ctypes.data if view.size else 0
        place = dict(data=self.whole.base_data, offset=offset, strides=view.strides)
        self.view = cl.array.Array(queue, view.shape, view.dtype, **place)

    def result(self):
        self.view.finish()
        self.buffer = self.whole.get()
        return super().result()

    def is_unchanged(self):
        return same_bits(self.whole.get(), self.before)


@contextmanager
def closed_gate(context):
    """An event that completes after the block, in which the host must not wait for it."""
    gate = cl.UserEvent(context)

    def release():
        gate.set_status(cl.command_execution_status.COMPLETE)

    watchdog = threading.Timer(60, release)
    watchdog.start()
    try:
        yield gate
        time.sleep(0.05)  # in which work that does not wait would run
        assert watchdog.is_alive(), "the call waited for the events on the host"
    finally:
        if watchdog.is_alive():
            watchdog.cancel()
            release()


@contextmanager
def late_write(array, data):
    """Another queue writes the array after the block, and only the array's events say so."""
    queue = cl.CommandQueue(array.context)
    source = to_device(queue, data, array.dtype)
    with closed_gate(array.context) as gate:
        array.add_event(cl.enqueue_copy(queue, array.data, source.data, wait_for=[gate]))
        yield
