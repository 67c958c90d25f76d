"""clblast.pyclblast against NumPy, with each operand amid guards in a slice of a buffer."""

import inspect
import itertools
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from lending import late_write, lend, new_queue
from reference import DTYPES, assert_close, is_complex, random, same_bits, widen

import clblast
from clblast import pyclblast

SIGNATURES = Path(__file__).with_name("pyclblast_signatures.txt").read_text().splitlines()[1:]
NAMES = [line.partition("(")[0] for line in SIGNATURES]
ROUTINES = [name for name in NAMES if "_" not in name]
FLAGS = ["a_transp", "b_transp", "ab_transp", "lower_triangle", "unit_diagonal", "right_side"]
SIZES = dict(m=5, n=7, k=3, kl=1, ku=2)
START, OFFSET, BATCH = 3, 2, 3  # where an array starts in its buffer, and an operand in its array


@pytest.fixture(scope="module")
def queue():
    return new_queue()


def test_the_functions_and_signatures_are_pyclblasts():
    def spell(name):
        parameters = inspect.signature(getattr(pyclblast, name)).parameters.values()
        return f"{name}({', '.join(str(p.replace(annotation=p.empty)) for p in parameters)})"

    public = [name for name, x in vars(pyclblast).items() if inspect.isfunction(x)]
    assert [spell(name) for name in sorted(public)] == SIGNATURES


class Call:
    """Lays out operands as a formula asks for them, and notes the arguments that say so."""

    def __init__(self, name, dtype, flags):
        self.name, self.dtype = name, dtype
        self.arguments = SIZES | dict.fromkeys(FLAGS, False) | flags
        self.buffers, self.places, self.expected = {}, {}, {}
        is_real = not is_complex(dtype)
        alpha = 0.75 if is_real or name in ("her", "hpr", "herk") else 0.75 - 0.5j
        beta = -0.5 if is_real or name in ("herk", "her2k") else 0.25j
        self.arguments |= dict(alpha=alpha, beta=beta, batch_count=BATCH)
        self.arguments |= dict(alphas=[alpha, 2, -1], betas=np.array([beta, 0, 1]))

    def __getattr__(self, name):
        return self.arguments[name]

    def place(self, name, places, stored=True, dtype=None, add=0):
        """The elements at `places` beyond the operand's offset, with zeros where none is stored."""
        stride = int(np.max(places)) + 4
        offsets = [stride * 2 + 1, 0, stride] if "Strided" not in self.name else None
        self.arguments |= {f"{name}_offset": OFFSET, f"{name}_stride": stride}
        self.arguments[f"{name}_offsets"] = [OFFSET + each for each in offsets or []]
        if "Batched" in self.name:
            places = np.add.outer(offsets or stride * np.arange(BATCH), places)
        places, stored = np.broadcast_arrays(START + OFFSET + places, stored)
        values = random(places.shape, self.dtype, len(self.buffers)) + add
        buffer = self.buffers[name] = np.full(4 * stride + START + OFFSET, 77, dtype or self.dtype)
        if not dtype:
            buffer[places[stored]] = values[stored]
        self.places[name] = places, stored
        return np.where(stored, widen(buffer[places * stored].astype(self.dtype)), 0)

    def vector(self, name, length):
        step = self.arguments[f"{name}_inc"] = 2 if name == "x" else 3
        return self.place(name, step * np.arange(length))

    def matrix(self, name, rows, cols, is_transposed=False, **more):
        if is_transposed:
            return np.swapaxes(self.matrix(name, cols, rows), -1, -2)
        i, j = np.indices((rows, cols))
        self.arguments[f"{name}_ld"] = cols + 2
        return self.place(name, i * (cols + 2) + j, **more)

    def band(self, rows, cols, below, above, stored=True, **more):
        i, j = np.indices((rows, cols))
        inside = (i - j <= below) & (j - i <= above)
        ld = self.arguments["a_ld"] = below + above + 2
        return self.place("a", i * ld + (below + j - i) * inside, stored & inside, **more)

    def triangle(self, name, n, **more):
        mask = np.tri(n, dtype=bool) if self.lower_triangle else np.tri(n, dtype=bool).T
        if self.name[1] == "p":
            self.arguments["ap_ld"] = n
            return self.place("ap", mask.cumsum().reshape(n, n) - 1, mask, **more)
        if self.name[1] == "b":
            return self.band(n, n, *[(0, self.k), (self.k, 0)][self.lower_triangle], **more)
        return self.matrix(name, n, n, stored=mask, **more)

    def turn(self, matrix):
        return matrix.conj().T if self.name[0] == "h" else matrix.T

    def special(self, n):
        """The whole of a symmetric, Hermitian or triangular matrix, the last after a_transp."""
        a = self.triangle("a", n, add=4 * np.eye(n))
        diagonal = np.diag(a.diagonal())
        if self.name[0] != "t":
            return a - diagonal + self.turn(a - diagonal) + (diagonal + self.turn(diagonal)) / 2
        a = a - diagonal + np.eye(n) if self.unit_diagonal else a
        return np.linalg.inv(a.astype(complex)) if self.name[2] == "s" else a

    def expect(self, **outputs):
        self.expected = outputs

    def update_triangle(self, name, update, beta=1):
        total = update + beta * self.triangle(name, self.n)
        if self.name[0] == "h":
            np.fill_diagonal(total, total.diagonal().real)
        self.expect(**{"ap" if self.name[1] == "p" else name: total})


def level1(c):
    x = c.vector("x", c.n)
    sizes = abs(x.real) + abs(x.imag)
    if c.name in ("amax", "amin", "max", "min"):
        keys, result = sizes if c.name[0] == "a" else x.real, "i" + c.name[-3:]
        c.place(result, np.array(0), dtype="uint32")
        c.expect(**{result: keys.argmax() if result == "imax" else keys.argmin()})
    elif c.name in ("nrm2", "asum", "sum"):
        kept = c.place(c.name, np.array(0))
        kept = kept - kept.real
        results = dict(nrm2=np.sqrt(x @ x.conj()) + kept, asum=sizes.sum() + kept, sum=x.sum())
        c.expect(**{c.name: results[c.name]})
    elif c.name == "scal":
        c.expect(x=c.alpha * x)
    elif c.name.startswith("dot"):
        c.place("dot", np.array(0))
        c.expect(dot=(x.conj() if c.name == "dotc" else x) @ c.vector("y", c.n))
    else:
        y, alpha = c.vector("y", c.n), np.c_[c.alphas] if "Batched" in c.name else c.alpha
        c.expect(**dict(swap=dict(x=y, y=x), copy=dict(y=x)).get(c.name, dict(y=alpha * x + y)))


def matrix_vector(c):
    if c.name[0] == "g":
        a = c.matrix("a", c.m, c.n) if c.name == "gemv" else c.band(c.m, c.n, c.kl, c.ku)
    else:
        a = c.special(c.n)
    a = a.T if c.a_transp else a
    product = a @ c.vector("x", a.shape[1])
    if c.name[0] == "t":
        c.expect(x=product)
    else:
        c.expect(y=c.alpha * product + c.beta * c.vector("y", len(a)))


def rank_update(c):
    if c.name[0] == "g":
        x, y = c.vector("x", c.m), c.vector("y", c.n)
        outer = np.outer(x, y.conj() if c.name == "gerc" else y)
        return c.expect(a=c.matrix("a", c.m, c.n) + c.alpha * outer)

    def factor(vector, matrix):
        if c.name[-1] != "k":
            return c.vector(vector, c.n)[:, None]
        if c.a_transp or c.ab_transp:
            return c.turn(c.matrix(matrix, c.k, c.n))
        return c.matrix(matrix, c.n, c.k)

    x = factor("x", "a")
    p = c.alpha * x @ c.turn(factor("y", "b") if "2" in c.name else x)
    target = ("c", c.beta) if c.name[-1] == "k" else ("a", 1)
    c.update_triangle(target[0], p + c.turn(p) if "2" in c.name else p, target[1])


def matrix_matrix(c):
    if c.name[0] == "g":
        product = c.matrix("a", c.m, c.k, c.a_transp) @ c.matrix("b", c.k, c.n, c.b_transp)
    else:
        a, b = c.special(c.n if c.right_side else c.m), c.matrix("b", c.m, c.n)
        a = a.T if c.a_transp else a
        product = b @ a if c.right_side else a @ b
    alpha, beta = c.alpha, c.beta
    if c.name == "gemmBatched":
        alpha, beta = np.reshape([c.alphas, c.betas], (2, -1, 1, 1))
    if c.name[0] == "t":
        c.expect(b=alpha * product)
    else:
        c.expect(c=alpha * product + beta * c.matrix("c", c.m, c.n))


def formula_of(name):
    if name[2:4] in ("mm", "sm"):
        return matrix_matrix
    if name.endswith("v"):
        return matrix_vector
    return rank_update if name[0] in "ghs" and name[2] == "r" else level1


def check(queue, name, dtype, flags):
    call, function = Call(name, dtype, flags), getattr(pyclblast, name)
    formula_of(name)(call)
    wholes = {key: lend(queue, buffer, buffer.dtype) for key, buffer in call.buffers.items()}
    arguments = call.arguments | {key: whole[START:] for key, whole in wholes.items()}
    wanted = list(inspect.signature(function).parameters)[1:]
    event = function(queue, **{key: arguments[key] for key in wanted})
    assert isinstance(event, cl.Event)
    for key, before in call.buffers.items():
        after = wholes[key].get()
        if key in call.expected:
            places, stored = call.places[key]
            exact = np.broadcast_to(call.expected[key], places.shape)[stored]
            result = after[places[stored]].astype(dtype)
            assert_close(result, exact, 4 * (1 + abs(exact).max()), call.n)
            after[places[stored]] = before[places[stored]]
        assert same_bits(after, before), f"{key} was written where it must not be"


@pytest.mark.parametrize("name", ROUTINES)
def test_against_numpy(queue, name):
    dtype = "complex64" if name[0] == "h" or name[:4] in ("dotu", "dotc", "geru", "gerc") else "f4"
    flags = [
        flag for flag in FLAGS if flag in inspect.signature(getattr(pyclblast, name)).parameters
    ]
    for values in itertools.product([False, True], repeat=len(flags)):
        check(queue, name, dtype, dict(zip(flags, values, strict=True)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["axpy", "nrm2", "amax", "gemm"])
def test_every_dtype(queue, name, dtype):
    check(queue, name, dtype, {})


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64", "int32"])
def test_an_index_takes_one_element_of_its_own_width(queue, dtype):
    index = lend(queue, [[7, 7, 7]], dtype)
    pyclblast.amax(queue, 3, lend(queue, [1, 2, -5]), index, imax_offset=1).wait()
    assert index.get(queue=new_queue()).tolist() == [[7, 2, 7]]


def test_a_complex_norm_may_go_to_a_real_array(queue):
    total = lend(queue, [7, 7, 7])
    pyclblast.asum(queue, 1, lend(queue, [1 - 4j], "complex64"), total[1:], asum_offset=1)
    assert total.get().tolist() == [7, 7, 5]


@pytest.mark.parametrize("is_in_order", [True, False])
def test_the_event_follows_the_operands_and_joins_the_output(is_in_order):
    queue = new_queue(is_in_order)
    x, y = lend(queue, [0, 0]), lend(queue, [10, 20])
    pyclblast.axpy(queue, 2, x, y)
    with late_write(x, [1, 2]):
        event = pyclblast.axpy(queue, 2, x, y, y_inc=-1)
    assert y.events[-1] == event
    assert y.get(queue=new_queue()).tolist() == [12, 21]


def test_empty_sizes_and_batches_do_nothing(queue):
    x = lend(queue, [1, 2])
    pyclblast.scal(queue, 0, x, alpha=5).wait()
    pyclblast.gemm(queue, 1, 1, 0, x, x, x, a_ld=0, b_ld=1, c_ld=1, beta=1).wait()
    pyclblast.axpyBatched(queue, 1, x, x, [], [], []).wait()
    pyclblast.gemmStridedBatched(queue, 1, 1, 1, 0, x, x, x, 1, 1, 1, 1, 1, 1).wait()
    assert x.get().tolist() == [1, 2]


def test_whole_floats_count_as_in_pyclblast(queue):
    x = lend(queue, [1, 2, 3, 4])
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
    arrays = {key: lend(queue, [1, 2, 3, 4]) for key in names}
    other = {key: lend(queue, [1], x) for key, x in arguments.items() if isinstance(x, str)}
    with pytest.raises(kind, match=message):
        function(**{"queue": queue} | arrays | arguments | other)
    assert all(array.get().tolist() == [1, 2, 3, 4] for array in arrays.values())


def test_an_override_reaches_the_queues_device(queue):
    parameters = clblast.retrieve_parameters("Xaxpy", dtype="float64") | {"WGS": 8}
    pyclblast.override_parameters(queue.device, "Xaxpy", 64, parameters | {"EXTRA": 1})
    x = lend(queue, [1], "float64")
    plan = clblast.explain(clblast.axpy, x, x)
    assert (plan.kernel, plan.parameters) == ("Xaxpy", parameters)
    for kernel, precision, given, message in [
        ("Xaxpy", 64, {"VW": 1}, "WGS"),
        ("Xaxpy", 33, parameters, "precision is 33"),
        ("Xnothing", 64, parameters, "Xnothing"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            pyclblast.override_parameters(queue.device, kernel, precision, given)


def test_float32_to_float16_gives_the_bits():
    bits = [pyclblast.float32_to_float16(x) for x in (1.5, -2, 0.1, 1e6)]
    assert bits == [0x3E00, 0xC000, 0x2E66, 0x7C00]
