"""Calls of the C routines: their arguments, their buffers, and what the reference expects of them.

An operand is a table of places in its buffer. The buffer ends with the operand, and holds guard
values wherever the operand is not.
"""

import collections
import ctypes
import itertools
import math
import re
from functools import cache

import numpy as np
import pyopencl as cl
from c_library import SCALARS, declarations, ours, routine_and_dtype
from lacking import has
from reference import GUARD, same_bits

import clblast
from clblast._reference import FORMULAS, Case, WrongResult
from clblast._reference.case import Operand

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
NUMBERS = dict(rotg=dict(a=3, b=4), rotmg=dict(d1=4, d2=2, x1=2, y1=1))
# Of the operands that Python names otherwise.
C_NAMES = {
    "im2col": dict(images="from", columns="to"),
    "col2im": dict(columns="from", images="to"),
    "convgemm": dict(images="im", filters="kernel", out="result"),
}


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


def in_pythons_terms(routine, arguments):
    """The sizes and options of a routine's formula, among others that it does not take."""
    c = collections.defaultdict(lambda: None, arguments)
    letters, is_left = {"No": "N", "Yes": "T", "Conjugate": "C", None: "N"}, c["side"] == "Left"
    trans = letters[c["a_transpose"] or c["ab_transpose"]]
    values = {
        **arguments,
        **dict(length=c["n"], diagonals=c["k"], c=c["cos"], s=c["sin"], flag=-1),
        **dict.fromkeys(NUMBERS.get(routine, []), 1),
        **dict(trans=trans, trans_a=trans, trans_b=letters[c["b_transpose"]]),
        **dict(lower=c["triangle"] == "Lower", unit_diagonal=c["diagonal"] == "Unit"),
    }
    values["rows"], values["cols"] = (c["m"], c["n"]) if trans == "N" else (c["n"], c["m"])
    if c["side"]:
        values["side"] = c["side"].lower()
        values["n"], values["count"] = (c["m"], c["n"]) if is_left else (c["n"], c["m"])
    for name in arguments.keys() & {"alphas", "betas"}:
        values[name[:-1]] = np.reshape(c[name], (-1, 1, 1) if routine == "gemm" else (-1, 1))
    if c["kernel_mode"]:
        words = dict(kernel_size="kernel", stride="stride", padding="pad", dilation="dilation")
        values["window"] = {name: (c[f"{x}_h"], c[f"{x}_w"]) for name, x in words.items()}
        values["images"] = (c["batch_count"] or 1, c["channels"], c["height"], c["width"])
        values |= dict(filters=c["num_kernels"], flip=c["kernel_mode"] == "Convolution")
    return values


class Call(Case):
    """Arguments that are not given get values that are small, odd and different from each other.

    `fill` gives the values of the named operands.
    """

    def __init__(self, function, *, tight=False, fill=None, **given):
        self.function, self.tight = function, tight
        self.signature = {name: kind for kind, name in declarations()[f"CLBlast{function}"]}
        self.arguments, self.least_steps = {}, {}
        for name in self.signature.keys() & DEFAULTS:
            is_real = SCALARS.get(self.signature[name].rstrip("*"), "").islower()
            self.arguments[name] = np.real(DEFAULTS[name]) if is_real else DEFAULTS[name]
        self.arguments |= variants(function)[0] | given
        self.c_routine, dtype = routine_and_dtype(function)
        routine, kind = re.fullmatch("([a-z0-9]+)(.*)", self.c_routine).groups()
        batch = (self.batch_count,) if kind.endswith("Batched") else ()
        super().__init__(routine, dtype, batch, NUMBERS.get(routine, {}) | (fill or {}))
        formula, values = FORMULAS[routine], in_pythons_terms(routine, self.arguments)
        self.apply(*(values[x] for x in formula.sizes), **{x: values[x] for x in formula.options})
        self.operands = {self.c_name(name): x for name, x in self.operands.items()}
        self.outputs = list(map(self.c_name, self.outputs)) or self.take_results()
        if routine in ("gemv", "gbmv") and self.m * self.n == 0:
            self.outputs = []  # as in BLAS, y is not even scaled

    def __getattr__(self, name):
        return self.arguments[name]

    def c_name(self, name):
        return C_NAMES.get(self.routine, {}).get(name, name)

    def take_results(self):
        """The buffers for what the Python routine returns."""
        if self.routine == "rotg":
            self.take("c"), self.take("s")
            return ["a", "b", "c", "s"]
        if self.routine == "rotmg":
            self.take("param", 5)
            self.operands["param"].places[[1, 4]] = -1  # the flag for NUMBERS implies these
            return ["d1", "d2", "x1", "param"]
        self.take("result")
        if self.result_dtype == "int64":
            result = self.operands["result"]
            result.data = np.full(result.data.shape, 2**32 - 1, np.uint32)
        return ["result"]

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

    def lay_out(self, name, shape, structure):
        name, shape = self.c_name(name), shape[len(self.batch) :]
        if f"{name}_inc" in self.signature:
            places, span = self.vector(name, *shape)
        elif f"{name}_ld" in self.signature:
            places, span = self.matrix(name, *shape, structure)
        elif structure:
            places, span = self.packed(structure.mask(shape))
        else:
            places, span = np.arange(math.prod(shape)).reshape(shape), math.prod(shape)
        starts = self.starts(name, span)
        return (max(starts.max(initial=0) + span, 1),), np.asarray(np.add.outer(starts, places))

    # These give each element's place, and the span of them all.

    def vector(self, name, length):
        step = self.choose(f"{name}_inc", 1, "xyz".index(name) + 2)
        places = np.arange(length) * abs(step)
        return places[:: 1 if step > 0 else -1], places.max(initial=-1) + 1

    def matrix(self, name, rows, cols, structure):
        """In `count` lines of `length` elements, a leading dimension apart."""
        (i, j), by_rows = np.indices((rows, cols)), self.layout == "RowMajor"
        line, within, count, length = (i, j, rows, cols) if by_rows else (j, i, cols, rows)
        if structure and structure.storage == "band":
            within = within - line + (structure.below if by_rows else structure.above)
            length = structure.below + 1 + structure.above
        self.least_steps[name] = length
        step = self.choose(f"{name}_ld", length, length + len(self.operands) + 1)
        return line * step + within, (count - 1) * step + length if count and length else 0

    def packed(self, triangle):
        order = "C" if self.layout == "RowMajor" else "F"
        places = (triangle.ravel(order).cumsum() - 1).reshape(triangle.shape, order=order)
        return places, triangle.sum()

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
        outputs = self.outputs if has_run else []
        others = [name for name in self.operands if name not in outputs]
        wrong = [name for name in others if not same_bits(results[name], self.operands[name].data)]
        try:
            if outputs:
                self.judge([self.written(name, results[name]) for name in outputs])
        except WrongResult:
            wrong += outputs
        return wrong

    def written(self, name, after):
        operand = self.operands[name]
        if self.result_dtype == self.real_dtype != self.dtype:  # it goes to a real part
            operand = Operand(operand.data.view(self.real_dtype), 2 * operand.places)
        return operand.written(operand.data, after.view(operand.data.dtype))

    def check(self, library, on=None, **changes):
        """A device that lacks the dtype must refuse the call, and change nothing."""
        status, results = self.run(library, on, **changes)
        expected = "Success" if has(self.dtype) else "NoDoublePrecision"
        mistakes = self.mistakes(results, has_run=expected == "Success")
        assert (status, mistakes) == (expected, []), (self.function, self.arguments)


def invalid_calls(call):
    """Yields what is wrong, the argument at fault, and the changes that make it so."""
    for name in call.operands:
        yield "short buffer", name, dict(short=name)
        yield "no buffer", name, {name: None}
        if f"{name}_inc" in call.signature:
            yield "zero increment", name, {f"{name}_inc": 0}
        if f"{name}_ld" in call.signature:
            yield "short leading dimension", name, {f"{name}_ld": call.least_steps[name] - 1}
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
