"""Drives checks/failing.h, which makes the core's calls of the driver and the system fail."""

import contextlib
import ctypes
import errno
import gc
import itertools

import clblast

OUT_OF_RESOURCES, OUT_OF_HOST_MEMORY = -5, -6
# The driver's error, and how many later calls fail too. The second forces a fallback.
NO_MEMORY, NO_RESOURCES = (OUT_OF_HOST_MEMORY, 0), (OUT_OF_RESOURCES, 0)
LASTING = OUT_OF_RESOURCES, 1 << 30


class Layer(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_long) for name in ["calls", "first", "last", "blocks", "references"]),
        *((name, ctypes.c_long) for name in ["code", "error_number"]),
        *((name, ctypes.c_char_p) for name in ["within", "function", "file"]),
        ("line", ctypes.c_long),
    ]

    @classmethod
    def of(cls, library):
        """None where the library was built without one."""
        handle = ctypes.CDLL(library)
        return cls.in_dll(handle, "failing") if hasattr(handle, "failing") else None

    def held(self):
        return {"blocks of memory": self.blocks, "references to OpenCL objects": self.references}


class Trial:
    """Fails the call of this number. `during()` is the context in which calls are counted."""

    def __init__(self, layer, number, code, later):
        self.layer, self.number, self.code, self.later = layer, number, code, later
        self.failed = None  # the function

    @contextlib.contextmanager
    def during(self):
        layer = self.layer
        layer.calls, layer.code, layer.error_number = 0, self.code, errno.ENOSPC
        layer.first, layer.last = self.number, self.number + self.later
        try:
            yield
        finally:
            layer.last = -1
            if layer.calls > self.number:
                self.failed = layer.function.decode()
                print(
                    f"{self.failed} fails at {layer.file.decode()}:{layer.line}",
                    self.code,
                    self.later,
                )

    def run(self, work):
        """The work checks its own result, so a failure must be either reported or overcome."""
        try:
            work(self.during)
        except (clblast.Error, MemoryError, OSError) as error:
            assert self.failed and str(error)


def empty_the_pool(device=None):
    clblast.synchronize(device)
    clblast.set_memory_limit(1, device)
    clblast.set_memory_limit(None, device)
    clblast._core._forget_choices()


def fail_in_turn(layer, work, way=NO_MEMORY, reset=empty_the_pool):
    """Runs `work(during)` with each call in turn failing. Returns the functions that failed."""

    def held_after(trial):
        trial.run(work)
        work(contextlib.nullcontext)  # the next call works
        gc.collect(0)
        reset()
        return layer.held()

    work(contextlib.nullcontext)
    reset()
    held, failed = layer.held(), set()
    for number in itertools.count():
        trial = Trial(layer, number, *way)
        before, held = held, held_after(trial)
        if held != before:  # a cache fills once, but a leak recurs
            assert held_after(trial) == held
        if not trial.failed:
            return failed
        failed.add(trial.failed)
