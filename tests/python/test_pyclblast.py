"""clblast.pyclblast against NumPy, by the formulas of the C interface."""

import inspect
import itertools
import re
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from c_calls import Call
from c_library import FUNCTIONS, routine_and_dtype
from interop import late_write, new_queue, to_device
from lacking import require
from reference import DTYPES

import clblast
from clblast import pyclblast

SIGNATURES = Path(__file__).with_name("pyclblast_signatures.txt").read_text().splitlines()[1:]
NAMES = [line.partition("(")[0] for line in SIGNATURES]
ROUTINES = [name for name in NAMES if "_" not in name]
# Each flag's option in C, and its values for False and True.
FLAGS = {
    "a_transp": ("a_transpose", "No", "Yes"),
    "b_transp": ("b_transpose", "No", "Yes"),
    "ab_transp": ("ab_transpose", "No", "Yes"),
    "lower_triangle": ("triangle", "Upper", "Lower"),
    "unit_diagonal": ("diagonal", "NonUnit", "Unit"),
    "right_side": ("side", "Left", "Right"),
}
RESULTS = re.compile("dot|nrm2|a?sum|imax|imin")  # which C calls `result`
START = 3


@pytest.fixture(scope="module")
def queue():
    return new_queue()


def test_the_functions_and_signatures_are_pyclblasts():
    def spell(name):
        parameters = inspect.signature(getattr(pyclblast, name)).parameters.values()
        return f"{name}({', '.join(str(p.replace(annotation=p.empty)) for p in parameters)})"

    public = [name for name, x in vars(pyclblast).items() if inspect.isfunction(x)]
    assert [spell(name) for name in sorted(public)] == SIGNATURES


def c_function(name, dtype):
    """The C function that does the same, or None if there is none for the dtype."""
    routine = f"i{name}" if name.endswith(("max", "min")) else name
    return next((each for each in FUNCTIONS if routine_and_dtype(each) == (routine, dtype)), None)


def check(queue, name, dtype, flags):
    """Each array starts some way into its buffer."""
    options = {FLAGS[flag][0]: FLAGS[flag][1 + is_set] for flag, is_set in flags.items()}
    call, function = Call(c_function(name, dtype), **options), getattr(pyclblast, name)
    wholes = {
        key: to_device(queue, np.pad(operand.data, (START, 0)), operand.data.dtype)
        for key, operand in call.operands.items()
    }
    arguments = call.arguments | flags | {key: whole[START:] for key, whole in wholes.items()}
    arguments["ap_ld"] = call.n
    wanted = inspect.signature(function).parameters.keys() - {"queue"} - (FLAGS.keys() - flags)
    given = {key: arguments[RESULTS.sub("result", key)] for key in wanted}
    event = function(queue, **given)
    assert isinstance(event, cl.Event)
    assert not any(whole.get()[:START].any() for whole in wholes.values())
    assert call.mistakes({key: whole.get()[START:] for key, whole in wholes.items()}) == []


@pytest.mark.parametrize("name", ROUTINES)
def test_against_numpy(queue, name):
    dtype = "float32" if c_function(name, "float32") else "complex64"
    flags = sorted(FLAGS.keys() & inspect.signature(getattr(pyclblast, name)).parameters)
    for values in itertools.product([False, True], repeat=len(flags)):
        check(queue, name, dtype, dict(zip(flags, values, strict=True)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["axpy", "nrm2", "amax", "gemm"])
def test_every_dtype(queue, name, dtype):
    check(queue, name, dtype, {})


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64", "int32"])
def test_an_index_takes_one_element_of_its_own_width(queue, dtype):
    index = to_device(queue, [[7, 7, 7]], dtype)
    pyclblast.amax(queue, 3, to_device(queue, [1, 2, -5]), index, imax_offset=1).wait()
    assert index.get(queue=new_queue()).tolist() == [[7, 2, 7]]


def test_a_complex_norm_may_go_to_a_real_array(queue):
    total = to_device(queue, [7, 7, 7])
    pyclblast.asum(queue, 1, to_device(queue, [1 - 4j], "complex64"), total[1:], asum_offset=1)
    assert total.get().tolist() == [7, 7, 5]


@pytest.mark.parametrize("is_in_order", [True, False])
def test_the_event_follows_the_operands_and_joins_the_output(is_in_order):
    queue = new_queue(is_in_order)
    x, y = to_device(queue, [0, 0]), to_device(queue, [10, 20])
    pyclblast.axpy(queue, 2, x, y)
    with late_write(x, [1, 2]):
        event = pyclblast.axpy(queue, 2, x, y, y_inc=-1)
    assert y.events[-1] == event
    assert y.get(queue=new_queue()).tolist() == [12, 21]


def test_empty_sizes_and_batches_do_nothing(queue):
    x = to_device(queue, [1, 2])
    pyclblast.scal(queue, 0, x, alpha=5).wait()
    pyclblast.gemm(queue, 1, 1, 0, x, x, x, a_ld=0, b_ld=1, c_ld=1, beta=1).wait()
    pyclblast.axpyBatched(queue, 1, x, x, [], [], []).wait()
    pyclblast.gemmStridedBatched(queue, 1, 1, 1, 0, x, x, x, 1, 1, 1, 1, 1, 1).wait()
    assert x.get().tolist() == [1, 2]


def test_whole_floats_count_as_in_pyclblast(queue):
    x = to_device(queue, [1, 2, 3, 4])
    pyclblast.scal(queue, 4 / 2, x, x_inc=2.0, alpha=10)
    pyclblast.axpyBatched(queue, 1, x, x, (1, 1), range(0, 4, 2), np.linspace(1, 3, 2))
    assert x.get().tolist() == [10, 12, 30, 34]


GEMV = dict(m=2, n=2, a_ld=2)
LISTS = dict(n=2, alphas=[1, 2], x_offsets=[0, 0], y_offsets=[0, 2])
STRIDED = dict(m=1, n=1, k=1, batch_count=2, a_ld=1, b_ld=1, c_ld=1, a_stride=0, b_stride=3)


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "message"),
    [
        ("axpy", dict(n=5), RuntimeError, "outside x, whose buffer has 4 elements"),
        ("axpy", dict(n=4, y_offset=1), RuntimeError, "outside y"),
        ("axpy", dict(n=1, y_offset=-1), RuntimeError, "outside y"),
        ("axpy", dict(n=3, x_inc=2**62), RuntimeError, "outside x"),
        ("axpy", dict(n=2, x_inc=0), RuntimeError, "x_inc is 0"),
        ("axpy", dict(n=-1), RuntimeError, "n is negative"),
        ("axpy", dict(n=np.nan), TypeError, "n must be an integer"),
        ("axpy", dict(n=1.5), TypeError, "n must be an integer"),
        ("axpy", dict(n=1, alpha=1j), TypeError, "alpha is complex"),
        ("axpy", dict(n=1, queue=None), TypeError, "pyopencl.CommandQueue"),
        ("axpy", dict(n=1, x=np.ones(4, "f4")), ValueError, "x must be a pyopencl array"),
        (
            "axpy",
            dict(n=1, x="float64"),
            ValueError,
            "y has dtype float32, but x has dtype float64",
        ),
        ("axpy", dict(n=1, x="int64"), ValueError, "x has dtype int64"),
        ("amax", dict(n=1), ValueError, "imax has dtype float32"),
        ("gemv", GEMV | dict(a_ld=1), RuntimeError, "a_ld is 1"),
        ("gemv", GEMV | dict(a_ld=3), RuntimeError, "outside a"),
        ("axpyBatched", LISTS | dict(y_offsets=[0]), RuntimeError, "2 alphas, but 1 y_offsets"),
        (
            "axpyBatched",
            LISTS | dict(y_offsets=[0, 2.5]),
            TypeError,
            "each offset must be an integer",
        ),
        ("axpyBatched", LISTS | dict(alphas=[1, None]), TypeError, "each alpha and beta must be"),
        ("axpyBatched", LISTS | dict(alphas=2), TypeError, "has no len"),
        ("axpyBatched", LISTS | dict(y_offsets=[3, 0]), RuntimeError, "outside y"),
        ("axpyBatched", LISTS | dict(y_offsets=[-1, 2]), RuntimeError, "outside y"),
        ("axpyBatched", LISTS | dict(y_offsets=[0, 1]), ValueError, "overlap"),
        ("gemmStridedBatched", STRIDED | dict(c_stride=4), RuntimeError, "outside c"),
        ("gemmStridedBatched", STRIDED | dict(c_stride=0), ValueError, "overlap"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(queue, name, arguments, kind, message):
    function = getattr(pyclblast, name)
    names = inspect.signature(function).parameters.keys() & {*"abcxy", "imax"}
    arrays = {key: to_device(queue, [1, 2, 3, 4]) for key in names}
    other = {key: to_device(queue, [1], x) for key, x in arguments.items() if isinstance(x, str)}
    with pytest.raises(kind, match=message):
        function(**{"queue": queue} | arrays | arguments | other)
    assert all(array.get().tolist() == [1, 2, 3, 4] for array in arrays.values())


def test_an_override_reaches_the_queues_device(queue):
    require("float64")  # so that the precision is not the default one
    parameters = clblast.retrieve_parameters("Xaxpy", dtype="float64") | {"WGS": 8}
    pyclblast.override_parameters(queue.device, "Xaxpy", 64, parameters | {"EXTRA": 1})
    x = to_device(queue, [1], "float64")
    plan = clblast.explain(clblast.axpy, x, x)
    assert (plan.kernel, plan.parameters) == ("Xaxpy", parameters)
    for kernel, precision, given, message in [
        ("Xaxpy", 64, {"VW": 1}, "WGS"),
        ("Xaxpy", 64, {"WSG": 8, "WPT": 1, "VW": 1}, "Did you mean 'WGS' for 'WSG'"),
        ("Xaxpy", 33, parameters, "precision is 33"),
        ("Xnothing", 64, parameters, "Xnothing"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            pyclblast.override_parameters(queue.device, kernel, precision, given)


def test_the_warning_of_a_pin_names_no_option_that_pyclblast_lacks(queue):
    parameters = clblast.retrieve_parameters("XgemmDirect")
    pyclblast.override_parameters(queue.device, "XgemmDirect", 32, parameters)
    a = to_device(queue, np.ones((1024, 1024)), "float32")
    with pytest.warns(RuntimeWarning, match="pins XgemmDirect.*leave out the override$"):
        clblast.explain("gemm", a, a)


def test_float32_to_float16_gives_the_bits():
    bits = [pyclblast.float32_to_float16(x) for x in (1.5, -2, 0.1, 1e6)]
    assert bits == [0x3E00, 0xC000, 0x2E66, 0x7C00]
