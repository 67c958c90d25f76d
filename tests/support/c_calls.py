"""Calls of the C routines: their arguments, their buffers, and what NumPy expects of them.

An operand is a table of places in its buffer. The buffer ends with the operand, and holds guard
values wherever the operand is not.
"""

import ctypes
import itertools
import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyopencl as cl
from c_formulas import FORMULAS
from c_library import SCALARS, declarations, ours, routine_and_dtype
from lacking import has
from reference import GUARD, epsilon, random, same_bits, widen

import clblast

OPTIONS = {
    "CLBlastLayout": ["RowMajor", "ColMajor"],
    "CLBlastTranspose": ["No", "Yes", "Conjugate"],
    "CLBlastTriangle": ["Upper", "Lower"],
    "CLBlastDiagonal": ["NonUnit", "Unit"],
    "CLBlastSide": ["Left", "Right"],
    "CLBlastKernelMode": ["CrossCorrelation", "Convolution"],
}
DEFAULTS = dict(
    **dict(m=7, n=9, k=5, kl=2, ku=3, batch_count=3, num_kernels=4, channels=2, height=8, width=11),
    **dict(kernel_h=3, kernel_w=2, pad_h=1, pad_w=2, stride_h=2, stride_w=1),
    **dict(dilation_h=1, dilation_w=3, cos=0.75, sin=-0.5, alpha=1.5 - 0.5j, beta=-0.75 + 0.25j),
    **dict(alphas=[1.5 - 0.5j, -1, 0.25 + 1j], betas=[0.5, -0.75 + 0.25j, 2], temp_buffer=None),
)


@cache
def default_device():
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    return next(device for device in devices if clblast.default_device().name in device.name)


@cache
def default_context():
    """Kept, because Intel's driver disowns a context that only a queue still holds."""
    return cl.Context([default_device()])


@cache
def default_queue():
    return cl.CommandQueue(default_context())


def variants(function):
    """Every combination of a function's options."""
    signature = declarations()[f"CLBlast{function}"]
    choices = {name: OPTIONS[kind] for kind, name in signature if kind in OPTIONS}
    return [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]


@dataclass
class Operand:
    data: np.ndarray  # the whole buffer
    places: np.ndarray  # of each element, or -1 where it is not stored
    least_step: int | None = None  # of its leading dimension
    expected: np.ndarray | None = None  # the whole buffer, if the call writes to it
    written: np.ndarray | None = None  # the places that it writes


class Call:
    """Arguments that are not given get values that are small, odd and different from each other."""

    def __init__(self, function, *, tight=False, fill=None, **given):
        self.function, self.tight, self.fill = function, tight, fill or {}
        self.routine, self.dtype = routine_and_dtype(function)
        self.signature = {name: kind for kind, name in declarations()[f"CLBlast{function}"]}
        self.arguments, self.operands = {}, {}
        for name in self.signature.keys() & DEFAULTS:
            is_real = SCALARS.get(self.signature[name].rstrip("*"), "").islower()
            self.arguments[name] = np.real(DEFAULTS[name]) if is_real else DEFAULTS[name]
        self.arguments |= variants(function)[0] | given
        FORMULAS[self.routine](self)

    def __getattr__(self, name):
        return self.arguments[name]

    def choose(self, name, tight, loose):
        return self.arguments.setdefault(name, tight if self.tight else loose)

    def starts(self, name, span):
        """The offset of each member of a batch, on a leading axis, or else the one offset."""
        if f"{name}_offsets" in self.signature:
            members = np.roll(range(self.batch_count), 1)
            return np.array(self.arguments.setdefault(f"{name}_offsets", members * (span + 2) + 1))
        offset = self.choose(f"{name}_offset", 0, 2 * len(self.operands) + 1)
        if f"{name}_stride" not in self.signature:
            return np.array(offset)
        return offset + self.choose(f"{name}_stride", span, span + 3) * np.arange(self.batch_count)

    def place(self, name, places, span, stored=True, values=None, dtype=None, least_step=None):
        """Makes an operand, and returns its elements in higher precision."""
        starts = self.starts(name, span)
        places = np.where(stored, np.add.outer(starts, places), -1)
        size = starts.max(initial=0) + span
        data = random(max(size, 1), dtype or self.dtype, seed=len(self.operands))
        if (values := self.fill.get(name, values)) is not None:
            data[places[places >= 0]] = np.broadcast_to(values, places.shape)[places >= 0]
        self.operands[name] = Operand(data, places, least_step)
        return np.where(places >= 0, widen(data)[places], 0)

    def dense(self, name, *shape, **more):
        size = math.prod(shape)
        return self.place(name, np.arange(size).reshape(shape), size, **more)

    def vector(self, name, length):
        step = self.choose(f"{name}_inc", 1, "xyz".index(name) + 2)
        places = np.arange(length) * abs(step)
        return self.place(name, places[:: 1 if step > 0 else -1], places.max(initial=-1) + 1)

    def lines(self, name, line, within, count, length, **more):
        """A matrix in `count` lines of `length` elements, a leading dimension apart."""
        step = self.choose(f"{name}_ld", length, length + len(self.operands) + 1)
        span = (count - 1) * step + length if count and length else 0
        return self.place(name, line * step + within, span, least_step=length, **more)

    def axes(self, rows, cols):
        """Each element's line and place within it, then the count and length of the lines."""
        i, j = np.indices((rows, cols))
        return (i, j, rows, cols) if self.layout == "RowMajor" else (j, i, cols, rows)

    def matrix(self, name, rows, cols, **more):
        return self.lines(name, *self.axes(rows, cols), **more)

    def band(self, name, rows, cols, below, above, stored=True, **more):
        line, within, count, _ = self.axes(rows, cols)
        before, length = below if self.layout == "RowMajor" else above, below + above + 1
        within = within - line + before
        stored = stored & (within >= 0) & (within < length)
        return self.lines(name, line, within, count, length, stored=stored, **more)

    def packed(self, name, triangle, stored, **more):
        order = "C" if self.layout == "RowMajor" else "F"
        places = (triangle.ravel(order).cumsum() - 1).reshape(triangle.shape, order=order)
        return self.place(name, places, triangle.sum(), stored, **more)

    def expect(self, name, values):
        operand = self.operands[name]
        is_stored = operand.places >= 0
        operand.written, operand.expected = operand.places[is_stored], widen(operand.data)
        operand.expected[operand.written] = np.broadcast_to(values, is_stored.shape)[is_stored]

    def upload(self, context):
        """Each buffer is the start of a longer one, which shows what is written beyond its end."""
        buffers = {}
        for name, operand in self.operands.items():
            padded = np.append(operand.data.view(np.uint8), np.zeros(GUARD, np.uint8))
            buffers[name] = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=padded)
        return buffers

    def enqueue(self, library, queue, buffers, short=None, **changes):
        """`short` names a buffer that is to lack its last element."""
        parts = {
            name: buffers[name][: operand.data[: -1 if name == short else None].nbytes]
            for name, operand in self.operands.items()
        }
        arguments = self.arguments | parts | dict(queue=queue, event=None) | changes
        return library(self.function, **arguments)

    def download(self, queue, buffers):
        results = {}
        for name, buffer in buffers.items():
            padded = np.empty(buffer.size, np.uint8)
            cl.enqueue_copy(queue, padded, buffer)
            assert not padded[-GUARD:].any(), f"{self.function} wrote beyond {name}"
            results[name] = padded[:-GUARD].view(self.operands[name].data.dtype)
        return results

    def run(self, library, on=None, **changes):
        """Returns the status, and all the buffers."""
        queue = on or default_queue()
        buffers = self.upload(queue.context)
        changes.setdefault("queue", queue)
        status = self.enqueue(library, buffers=buffers, **changes)
        queue.finish()
        return status, self.download(queue, buffers)

    def mistakes(self, results, has_run=True):
        """The names of the buffers that are wrong."""
        return [
            name
            for name, operand in self.operands.items()
            if not self.is_right(operand, results[name], has_run)
        ]

    def is_right(self, operand, result, has_run):
        if operand.written is None or not has_run:
            return same_bits(result, operand.data)
        guards = (np.delete(each, operand.written) for each in (result, operand.data))
        exact = operand.expected[operand.written]
        terms = max(self.arguments.get(size, 1) for size in "mnk")
        bound = 4 * math.sqrt(terms + 9) * epsilon(self.dtype) * abs(exact).max(initial=1)
        return same_bits(*guards) and (abs(result[operand.written] - exact) <= bound).all()

    def check(self, library, on=None, **changes):
        """A device that lacks the dtype must refuse the call, and change nothing."""
        status, results = self.run(library, on, **changes)
        expected = "Success" if has(self.dtype) else "NoDoublePrecision"
        mistakes = self.mistakes(results, has_run=expected == "Success")
        assert (status, mistakes) == (expected, []), (self.function, self.arguments)


def invalid_calls(call):
    """Yields what is wrong, the argument at fault, and the changes that make it so."""
    for name, operand in call.operands.items():
        yield "short buffer", name, dict(short=name)
        yield "no buffer", name, {name: None}
        if f"{name}_inc" in call.signature:
            yield "zero increment", name, {f"{name}_inc": 0}
        if f"{name}_ld" in call.signature:
            yield "short leading dimension", name, {f"{name}_ld": operand.least_step - 1}
    if "batch_count" in call.signature:
        yield "empty batch", "batch_count", dict(batch_count=0)


def assert_refused(call, expected, **changes):
    event = ctypes.pointer(ctypes.c_void_p())
    status, results = call.run(ours(), event=event, **changes)
    assert (status, call.mistakes(results, has_run=False)) == (expected, []), changes
    assert not event[0]


class Parameters(ctypes.Structure):
    _fields_ = (
        ("count", ctypes.c_size_t),
        ("names", ctypes.c_char_p * 64),
        ("values", ctypes.c_size_t * 64),
    )


def override(library, kernel, parameters, precision="Single"):
    return library(
        "OverrideParameters",
        device=default_device(),
        kernel_name=kernel,
        precision=precision,
        num_parameters=len(parameters),
        parameters_names=list(parameters),
        parameters_values=list(parameters.values()),
    )


def ask(library, function, kernel, precision="Single", **arguments):
    """The parameters that a function gives, or its status if it fails."""
    found = Parameters()
    arguments |= dict(device=default_device(), queue=default_queue(), precision=precision)
    status = library(function, kernel_name=kernel, parameters=ctypes.pointer(found), **arguments)
    parameters = {found.names[i].decode(): found.values[i] for i in range(found.count)}
    return parameters if status == "Success" else status


def retrieve(library, kernel, precision="Single"):
    return ask(library, "RetrieveParameters", kernel, precision)


def new_queue(order=0):
    return cl.CommandQueue(default_queue().context, properties=order)


def enqueue(call, queue, buffers, **changes):
    """Returns the call's event."""
    event = ctypes.pointer(ctypes.c_void_p())
    assert call.enqueue(ours(), queue, buffers, event=event, **changes) == "Success"
    queue.flush()
    return cl.Event.from_int_ptr(event[0], retain=False)
