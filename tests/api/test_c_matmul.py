"""CLBlastMatmul: a product with a type for each matrix, and an epilogue."""

import ctypes
import itertools
from ctypes import c_double, c_int, c_size_t, c_ssize_t, c_void_p

import numpy as np
import pyopencl as cl
import pytest
from c_calls import default_device, default_queue, new_queue
from c_library import compile_program, ours, status_name, to_c
from checkout import ROOT
from lacking import has
from layers import ACTIVATIONS, E4M3, E5M2, as_floats, assert_layer, values
from processes import succeed
from reference import LAYOUTS, Operand, exact_product

# In the order of their enums, from 1 and from 0.
TYPES = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int32", "int8"]
TYPES += [E4M3, E5M2]
ACTIVATION_NAMES = list(ACTIVATIONS)
TERMS = ["bias", "scale_a", "scale_b"]

# Each set of options is a program. These are shared with the tests of gemm's epilogue.
ALL = dict(bias="n", scale_a="bm", scale_b="n", activation="gelu", alpha=0.5, beta=-2)
EXACT = ["int8", "int8", "int32"]


class Matrix(ctypes.Structure):
    _fields_ = (
        ("buffer", c_void_p),
        ("type", c_int),
        ("offset", c_size_t),
        *((f"{axis}_stride", c_ssize_t) for axis in ("row", "col", "batch")),
    )


class Epilogue(ctypes.Structure):
    _fields_ = (*((name, Matrix) for name in TERMS), ("activation", c_int))


class Uploaded(Operand):
    """An operand amid guards in an OpenCL buffer, and the Matrix that repeats it to `shape`."""

    def __init__(self, data, layout, shape, is_output):
        filler = -77 if is_output or data.dtype.kind == "i" else np.nan
        super().__init__(data, layout, filler=filler, host=True)
        flags, host = cl.mem_flags.COPY_HOST_PTR, self.buffer.view(np.uint8)
        self.memory = cl.Buffer(default_queue().context, flags, hostbuf=host)
        start = self.view.ctypes.data - self.buffer.ctypes.data
        steps = (start, *np.broadcast_to(self.view, shape).strides)
        offset, batch, row, col = (step // data.itemsize for step in steps)
        code = TYPES.index(data.dtype.name) + 1
        self.matrix = Matrix(self.memory.int_ptr, code, offset, row, col, batch)

    def download(self):
        cl.enqueue_copy(default_queue(), self.buffer.view(np.uint8), self.memory)
        return self


class Matmul:
    """`dtypes` and `layouts` are those of a, b and c, or one for all. `axes` names, for an operand
    or a term, those of "bmnk" along which it varies, and may add its dtype: "n float16"."""

    def __init__(
        self,
        dtypes="float32",
        sizes=(2, 70, 45, 33),
        layouts="C",
        *,
        alpha=1,
        beta=0,
        activation=None,
        **axes,
    ):
        dtypes, layouts = ([x] * 3 if isinstance(x, str) else x for x in (dtypes, layouts))
        self.sizes = dict(zip("bmnk", sizes, strict=True))
        self.options = dict(alpha=alpha, beta=beta, activation=activation)
        self.data, self.operands = {}, {}
        for each in zip("abc", ["bmk", "bkn", "bmn"], dtypes, layouts, strict=True):
            self.add(*each, varying=axes.pop(each[0], "bmnk"))
        for name, text in axes.items():
            usual = dtypes[2] if name == "bias" else "float32"
            varying, dtype, *_ = *text.split(" "), usual
            self.add(name, "bmn", dtype, "C", varying)

    def add(self, name, axes, dtype, layout, varying):
        shape = [self.sizes[axis] if axis in varying else 1 for axis in axes]
        data = self.data[name] = values(shape, dtype, seed=len(self.data))
        if name.startswith("scale") and self.data[name[-1]].dtype == np.int8:
            data /= 64
        if name == "c" and not self.options["beta"] and data.dtype != np.int32:
            data[...] = np.nan
        whole = [self.sizes[axis] for axis in axes]
        self.operands[name] = Uploaded(data, layout, whole, name == "c")

    def __getitem__(self, name):
        return self.operands[name].matrix

    def epilogue(self):
        activation = self.options["activation"]
        terms = {name: self[name] for name in TERMS if name in self.operands}
        code = activation if isinstance(activation, int) else ACTIVATION_NAMES.index(activation)
        return ctypes.pointer(Epilogue(**terms, activation=code)) if terms or code else None

    def enqueue(self, **changes):
        """Returns the status. `changes` replace the function's arguments."""
        arguments = {
            **{name: c_size_t(self.sizes[name[0]]) for name in ("m", "n", "k", "batch_count")},
            "alpha": c_double(self.options["alpha"]),
            **{name: ctypes.pointer(self[name]) for name in "ab"},
            "beta": c_double(self.options["beta"]),
            "c": ctypes.pointer(self["c"]),
            "epilogue": self.epilogue(),
            "queue": to_c("cl_command_queue*", default_queue()),
            "event": None,
        }
        return status_name(ours().handle.CLBlastMatmul(*(arguments | changes).values()))

    def assert_right(self):
        a, b, c = (self.data[name] for name in "abc")
        terms = {name: x for name, x in self.data.items() if name in TERMS}
        sums = [np.broadcast_to(x, c.shape) for x in exact_product(as_floats(a), as_floats(b))]
        result = self.operands["c"].download().result()
        assert_layer(result, *sums, self.sizes["k"], c, **terms, **self.options)
        assert self.changed() <= {"c"}

    def changed(self):
        return {name for name, x in self.operands.items() if not x.download().is_unchanged()}

    def assert_refused(self, status, message, **changes):
        event = ctypes.pointer(c_void_p())
        assert self.enqueue(event=event, **changes) == status
        assert message in ours().last_error()
        assert not event[0] and not self.changed()

    def check(self, **changes):
        """A device that lacks c's dtype must refuse the call."""
        if self.data["c"].dtype in ("float64", "complex128") and not has("float64"):
            return self.assert_refused("NoDoublePrecision", "double precision")
        assert self.enqueue(**changes) == "Success", ours().last_error()
        self.assert_right()


def test_a_program_uses_the_header(tmp_path):
    program = compile_program(ROOT / "tests/api/programs/layer.c", tmp_path / "layer")
    assert succeed(program) == "0 65\n39 155\n"


@pytest.mark.parametrize(
    ("dtypes", "options"),
    [
        ("float16", dict(bias="n", activation="gelu_tanh")),
        (["bfloat16", "bfloat16", "float32"], dict(bias="m", activation="relu", beta=1)),
        ("float32", dict(bias="bmn", activation="silu")),
        ("float32", dict(bias="n bfloat16", scale_a="bmn", scale_b="b")),
        ("float64", ALL | dict(scale_a="bm float64", scale_b="n float64")),
        ("complex64", dict(bias="n", scale_a="m", scale_b="n", alpha=2, beta=-1)),
        ("complex128", dict(alpha=0.1)),
        (EXACT, dict(alpha=3, beta=-2)),
        (EXACT, dict(bias="n", activation="relu")),
        (["int8", "int8", "float16"], ALL | dict(activation="silu")),
        ([E4M3, E4M3, "float32"], dict(scale_a="m", scale_b="n")),
        ([E5M2, E4M3, "bfloat16"], {}),
        (["float16", "int8", "float16"], dict(scale_b="n")),
        ([E5M2, "bfloat16", "float32"], {}),
    ],
    ids=lambda x: x if isinstance(x, str) else "-".join(x) if isinstance(x, list) else "",
)
def test_types_and_epilogues(dtypes, options):
    Matmul(dtypes, **options).check()


def multiplies(a, b, c):
    """The header's table."""
    inputs, halves = {a, b}, {"float16", "bfloat16"}
    if inputs == {"int8"}:
        return c in {"int32", "float32", "float64", *halves}
    if inputs <= {E4M3, E5M2}:
        return c in {"float32", *halves}
    wide = inputs - {"int8", E4M3, E5M2}
    if len(wide) == 1 and wide <= halves:
        return c in {"float32", *wide}
    return a == b == c != "int32"


def test_just_the_headers_types_are_taken():
    call = Matmul(sizes=(1, 0, 2, 2), layouts="padded")
    call["b"].offset = 0
    for types in itertools.product(TYPES, repeat=3):
        for name, dtype in zip("abc", types, strict=True):
            call[name].type = TYPES.index(dtype) + 1
        expected = "Success" if multiplies(*types) else "InvalidValue"
        is_lacking = {"float64", "complex128"} & {*types} and not has("float64")
        assert call.enqueue() == ("NoDoublePrecision" if is_lacking else expected), types


@pytest.mark.parametrize("turn", range(len(LAYOUTS)), ids=LAYOUTS)
def test_each_matrix_has_its_own_strides(turn):
    layouts = (LAYOUTS * 2)[turn : turn + 3]
    Matmul(EXACT, layouts=layouts, alpha=3, beta=-2).check()


@pytest.mark.parametrize("layout", ["padded", "F"])
def test_the_terms_follow_the_outputs_layout(layout):
    Matmul(layouts=["C", "C", layout], **ALL).check()


@pytest.mark.parametrize("axes", [dict(a="mk"), dict(b="kn"), dict(a="bk", b="nk")], ids=str)
def test_a_stride_of_zero_repeats_an_input(axes):
    Matmul(**ALL, **axes).check()


def test_a_replayed_call_is_not_taken_for_one_with_other_numbers():
    for changes in [{}] * 4 + [dict(alpha=2), dict(beta=1), dict(activation="relu")]:
        Matmul(sizes=(2, 5, 6, 7), **ALL | changes).check()


def test_the_stride_of_an_axis_of_one_is_ignored():
    call = Matmul(sizes=(1, 70, 45, 1), **ALL)
    call["a"].col_stride = call["b"].row_stride = -(1 << 63)
    for name in call.operands:
        call[name].batch_stride = (1 << 63) - 1
    call.check()


def test_an_empty_epilogue_is_none():
    Matmul().check(epilogue=ctypes.pointer(Epilogue()))


@pytest.mark.parametrize(
    ("dtypes", "options"), [("float32", ALL), (EXACT, dict(beta=-3))], ids=["fused", "int32"]
)
def test_with_no_terms_to_sum_the_inputs_need_no_buffers(dtypes, options):
    call = Matmul(dtypes, (2, 7, 5, 0), **options)
    call["a"].buffer = call["b"].buffer = None
    call.check()


@pytest.mark.parametrize("side", "mn")
def test_an_empty_output_changes_nothing_and_has_an_event(side):
    call, event = Matmul(**ALL), ctypes.pointer(c_void_p())
    assert call.enqueue(event=event, **{side: c_size_t(0)}) == "Success"
    cl.Event.from_int_ptr(event[0], retain=False).wait()
    assert not call.changed()


def test_the_output_may_be_an_input_and_the_bias():
    call = Matmul(sizes=(2, 70, 45, 45), bias="bmn", activation="silu", beta=1)
    for name in ("a", "bias"):
        call.data[name] = call.data["c"]
        call.operands[name].matrix = call["c"]
    call.check()


@pytest.mark.parametrize("order", [0, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE])
def test_the_event_covers_the_product(order):
    call, queue, event = Matmul(**ALL), new_queue(order), ctypes.pointer(c_void_p())
    assert call.enqueue(queue=to_c("cl_command_queue*", queue), event=event) == "Success"
    queue.flush()
    cl.Event.from_int_ptr(event[0], retain=False).wait()
    call.assert_right()


ROLES = {name: (f"InvalidMatrix{name.upper()}", name.upper()) for name in "abc"}
ROLES |= dict.fromkeys(TERMS, ("InvalidVectorX", "X"))


@pytest.mark.parametrize("name", ROLES)
def test_a_matrix_must_lie_within_its_buffer(name):
    call = Matmul(**ALL)
    size, count = call.operands[name].buffer.size, call.data[name].size
    refusal = f"InsufficientMemory{ROLES[name][1]}", f"{name} reaches outside its buffer"
    for field, value in [
        ("offset", size - count + 1),
        ("offset", (1 << 64) - 1),
        ("row_stride", -size),
        ("col_stride", 1 << 62),
        ("batch_stride", -(1 << 63)),
    ]:
        right = getattr(call[name], field)
        setattr(call[name], field, value)
        call.assert_refused(*refusal)
        setattr(call[name], field, right)
    call[name].offset = size - count
    assert call.enqueue() == "Success"


@pytest.mark.parametrize("name", ROLES)
def test_a_matrix_needs_a_type_and_a_buffer_of_the_queues_context(name):
    call, foreign = Matmul(**ALL), cl.Buffer(cl.Context([default_device()]), 0, 1 << 20)
    call[name].buffer = foreign.int_ptr
    call.assert_refused(ROLES[name][0], f"{name}: a buffer belongs to another context")
    for code in (0, len(TYPES) + 1, -1):
        call[name].type = code
        call.assert_refused("InvalidValue", f"the type of {name} is none")


@pytest.mark.parametrize("name", "abc")
def test_an_operand_cannot_be_left_out(name):
    call = Matmul()
    call.assert_refused(ROLES[name][0], f"{name} is NULL", **{name: None})
    call[name].buffer = None
    call.assert_refused(ROLES[name][0], f"{name}: ")


@pytest.mark.parametrize("stride", ["row_stride", "col_stride", "batch_stride"])
def test_the_output_cannot_repeat(stride):
    call = Matmul()
    setattr(call["c"], stride, 0)
    call.assert_refused("InvalidValue", "the elements of c overlap")


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        (dict(queue=None), "InvalidCommandQueue", "the queue is NULL"),
        (dict(batch_count=c_size_t(0)), "InvalidBatchCount", "at least 1"),
        (dict(batch_count=c_size_t(-1)), "InvalidBatchCount", "at least 1"),
        *(({side: c_size_t(-1)}, "InvalidDimension", "negative") for side in "mnk"),
        (dict(m=c_size_t(0), k=c_size_t(-1)), "InvalidDimension", "negative"),
    ],
)
def test_bad_sizes_and_queues(changes, status, message):
    Matmul(**ALL).assert_refused(status, message, **changes)


@pytest.mark.parametrize(
    ("dtypes", "options", "message"),
    [
        (["float32", "float32", "float16"], {}, "float32 times float32 cannot give float16"),
        ("float32", dict(activation=len(ACTIVATIONS)), "activation is none"),
        ("float32", dict(activation=-1), "activation is none"),
        ("float32", dict(bias="n int32"), "bias is int32, but must be float32"),
        ("float16", dict(scale_a="m float16"), "scale_a is float16, but must be float32"),
        ("complex64", dict(bias="n float32"), "bias is float32, but must be complex64"),
        ("complex64", dict(scale_b="n complex64"), "scale_b is complex64, but must be float32"),
        ("complex64", dict(activation="relu"), "'relu' needs real numbers"),
        (EXACT, dict(alpha=0.5), "alpha must be an integer"),
        (EXACT, dict(beta=np.nan), "beta must be an integer"),
        (EXACT, dict(activation="gelu"), "gelu needs an output of floats"),
        (EXACT, dict(scale_b="n"), "scale_b needs an output of floats"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_what_the_types_rule_out(dtypes, options, message):
    Matmul(dtypes, **options).assert_refused("InvalidValue", message)
