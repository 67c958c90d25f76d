"""Bad input raises an error that names its cause, and changes nothing."""

import contextlib
import itertools
import math
import sys

import numpy as np
import pytest
from lacking import require
from numpy.lib.stride_tricks import as_strided

import clblast
from clblast import asarray, axpy, empty, explain, gemm, gemv, zeros


def ones(*shape, dtype="float32"):
    return np.ones(shape, dtype)


REFUSALS = [
    (
        gemm,
        [ones(2, 3), ones(4, 5), ones(2, 5)],
        {},
        ValueError,
        r"a has shape \(2, 3\) and b has shape \(4, 5\)",
    ),
    (
        gemm,
        [ones(2, 3), ones(3, 5), ones(2, 5)],
        {"trans_a": True},
        ValueError,
        r"\(2, 3\), transposed",
    ),
    (gemm, [ones(2, 3), ones(3, 5), ones(5, 2)], {}, ValueError, r"c has shape \(5, 2\).*\(2, 5\)"),
    (gemm, [ones(2, 3), ones(3, 5), ones(10)], {}, ValueError, r"c has shape \(10,\)"),
    (gemm, [ones(3), ones(3, 5), ones(5)], {}, ValueError, r"a has shape \(3,\).*matrix"),
    (gemm, [ones(2, 2), ones(), ones(2, 2)], {"trans_b": True}, ValueError, r"b has shape \(\)"),
    (gemm, [ones(2, 1, 1), ones(3, 1, 1), ones(3, 1, 1)], {}, ValueError, "must broadcast"),
    (gemm, [ones(3, 2, 2), ones(2, 2), ones(2, 2)], {}, ValueError, r"c has shape.*\(3, 2, 2\)"),
    (gemm, [ones(3, 2, 2), ones(2, 2), ones(1, 2, 2)], {}, ValueError, r"c has shape.*\(3, 2, 2\)"),
    (
        gemm,
        [ones(2, 2, dtype=float), ones(2, 2), ones(2, 2)],
        {},
        TypeError,
        "c has dtype float32.*narrower than a.*float64",
    ),
    (
        gemm,
        [ones(2, 2), ones(2, 2, dtype="F"), ones(2, 2, dtype=float)],
        {},
        TypeError,
        "narrower than b",
    ),
    (
        gemm,
        [ones(2, 2, dtype="e"), ones(2, 2, dtype="e"), ones(2, 2, dtype="bfloat16")],
        {},
        TypeError,
        "narrower",
    ),
    (gemm, [ones(2, 2), ones(2, 2), ones(2, 2, dtype=int)], {}, TypeError, "c holds integers"),
    (gemm, [ones(2, 2)] * 3, {"alpha": 1j}, TypeError, "alpha is complex.*float32"),
    (gemm, [ones(2, 2)] * 3, {"beta": "1"}, TypeError, "beta must be a number, not str"),
    (gemm, [ones(2, 2)] * 3, {"alpha": None}, TypeError, "alpha must be a number"),
    (gemm, [ones(2, 2)] * 3, {"alpha": ones(2)}, TypeError, "alpha must be a number"),
    (gemm, [ones(2, 2)] * 3, {"alpha": 10**400}, ValueError, "alpha is too large"),
    (gemm, [ones(2, 2)] * 3, {"trans_a": "X"}, ValueError, "trans_a must be.*'X'"),
    (gemm, [ones(2, 2)] * 3, {"trans_b": 1.0}, TypeError, "trans_b must be"),
    (gemm, [ones(2, 2)] * 3, {"math": "sloppy"}, ValueError, "sloppy"),
    (gemm, [ones(2, 2)] * 3, {"math": 1}, TypeError, "math must be a str"),
    (gemm, [ones(2, 2)] * 3, {"device": "no such device"}, ValueError, "no such device"),
    (gemm, [ones(2, 2)] * 3, {"gamma": 1}, TypeError, "unexpected keyword argument 'gamma'"),
    (gemm, [ones(2, 2)] * 3, {"a": 1}, TypeError, "multiple values for 'a'"),
    (gemm, [ones(2, 2)] * 4, {}, TypeError, "at most 3 positional"),
    (gemv, [ones(2, 3), ones(2), ones(2)], {}, ValueError, r"x has shape \(2,\)"),
    (gemv, [ones(2, 3), ones(3), ones(3)], {}, ValueError, r"y has shape \(3,\).*\(2,\)"),
    (gemv, [ones(2, 3), ones(3, 1), ones(2)], {}, ValueError, "x has shape.*a vector"),
    (gemv, [ones(1, 2, 3), ones(3), ones(2)], {}, ValueError, "a has shape.*a matrix"),
    (gemv, [ones(2, 3), ones(3), ones(2)], {"trans": "H"}, ValueError, "trans must be"),
    (axpy, [ones(3), ones(4)], {}, ValueError, r"x has shape \(3,\) and y has shape \(4,\)"),
    (axpy, [ones(1), ones(4)], {}, ValueError, "must be equal"),
    (axpy, [ones(3), ones(3, dtype="e")], {}, TypeError, "y has dtype float16"),
    (axpy, [ones(3), ones(3)], {"beta": 1}, TypeError, "unexpected keyword"),
    (axpy, [ones(3)], {}, TypeError, "missing the argument 'y'"),
]


@pytest.mark.parametrize(
    ("routine", "data", "options", "error", "message"), REFUSALS, ids=[row[-1] for row in REFUSALS]
)
@pytest.mark.parametrize("place", [np.array, asarray])
def test_refusals_change_nothing(routine, data, options, error, message, place, device):
    for x in data if place is asarray else []:
        require(x.dtype)
    operands = [place(x) for x in data]
    used = device._memory()["used_bytes"]
    with pytest.raises(error, match=message):
        routine(*operands, **options)
    with pytest.raises(error, match=message):
        explain(routine, *operands, **options)
    assert device._memory()["used_bytes"] <= used
    assert all((np.asarray(x) == 1).all() for x in operands)


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (None, TypeError, "x must be an array of numbers, not NoneType"),
        (["1", "2"], TypeError, "x must be an array of numbers"),
        (np.array([1, 2], object), TypeError, "dtype object"),
        (np.array([1, 2], "timedelta64[s]"), TypeError, "dtype timedelta64"),
        (np.ones(2, np.longdouble), TypeError, "x has dtype"),
        ([[1], [1, 2]], ValueError, "x cannot be read as an array"),
        ([1j, 2], TypeError, "y has dtype float32"),
    ],
)
def test_inputs_that_are_no_numbers(x, error, message):
    with pytest.raises(error, match=message):
        axpy(x, ones(2))


def test_outputs_that_cannot_be_written():
    with pytest.raises(TypeError, match=r"y is updated in place.*not list"):
        axpy([1.0], [1.0])
    with pytest.raises(ValueError, match="y is read-only"):
        axpy([1.0], np.frombuffer(bytes(8)))
    with pytest.raises(ValueError, match="c cannot be written: its elements overlap"):
        gemm(ones(2, 2), ones(2, 2), as_strided(ones(2, 2), (3, 2, 2), (0, 8, 4)))
    with pytest.raises(ValueError, match="its elements overlap"):
        axpy(ones(2), as_strided(ones(2), (2,), (2,)))


def test_beta_needs_an_output():
    with pytest.raises(ValueError, match=r"beta.*no c"):
        gemm(ones(2, 2), ones(2, 2), beta=1)
    with pytest.raises(ValueError, match=r"beta.*no y"):
        gemv(ones(2, 2), ones(2), beta=math.nan)


def test_operands_on_two_devices(device):
    here, there = asarray(ones(2)), asarray(ones(2), device=device._twin(name="other"))
    with pytest.raises(ValueError, match=r"y is on the device 'other'.* x "):
        axpy(here, there)
    with pytest.raises(ValueError, match="x is on the device 'other'"):
        axpy(there, there, device=device)


def test_a_device_without_float64(device):
    single = device._twin(has_float64=False)
    for call in (
        lambda: gemm(np.ones((2, 2)), ones(2, 2), device=single),
        lambda: asarray(np.ones(2), device=single),
        lambda: zeros(2, "complex128", device=single),
        lambda: zeros(2, device=single).astype(float),
    ):
        with pytest.raises(TypeError, match=r"does not support (float64|complex128)"):
            call()


def test_the_operator_refuses_as_numpy_does():
    a = asarray(ones(2, 3))
    with pytest.raises(ValueError, match="inner sizes"):
        a @ a
    with pytest.raises(ValueError, match=r"right operand has shape \(\)"):
        a @ 2.0
    with pytest.raises(TypeError, match="unsupported operand"):
        a @ "text"
    with pytest.raises(ValueError, match="target has shape"):
        a @= ones(3, 4)


def test_math_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("CLBLAST_MATH", "sloppy")
    with pytest.raises(ValueError, match="CLBLAST_MATH"):
        gemm(ones(2, 2), ones(2, 2))
    assert gemm(ones(2, 2), ones(2, 2), math="ieee")[0, 0] == 2


class Treacherous:
    """Fails in whichever way it is read."""

    def fail(self, *args, **kwargs):
        raise ZeroDivisionError

    __array__ = __index__ = __float__ = __len__ = __getitem__ = __bool__ = fail


def odd_values():
    endless = []
    endless.append(endless)
    numbers = [0, -1, 2**31, 2**63, -(2**63), 10**400, math.nan, math.inf, 1j, True]
    texts = ["", "\0", "\udc80", "%s%n", "x" * 10_000, b"T"]
    arrays = [
        ones(),
        ones(0),
        ones(2, 2),
        ones(*[1] * 32),
        np.broadcast_to(ones(1), (2**29, 2**29)),
    ]
    on_device = [asarray(ones()), empty((0, 2**40), "float32"), asarray(ones(*[1] * 32))]
    others = [None, ..., (), [[]], {}, slice(2**70, -(2**70), -(2**70)), (None,) * 99, (2**62,) * 3]
    return [
        *numbers,
        *texts,
        *arrays,
        *on_device,
        *others,
        endless,
        Treacherous(),
        object,
        np.dtype,
    ]


def test_no_argument_crashes_the_process_or_leaks():
    a, x = asarray(ones(2, 2)), asarray(ones(2))
    calls = [
        (
            gemm,
            dict(
                a=a,
                b=a,
                c=None,
                alpha=1,
                beta=0,
                trans_a=False,
                trans_b=False,
                math=None,
                device=None,
            ),
        ),
        (gemv, dict(a=a, x=x, y=x, alpha=1, beta=0, trans=False, device=None)),
        (axpy, dict(x=x, y=x, alpha=1, device=None)),
        (asarray, dict(x=[1], dtype=None, device=None, copy=None)),
        (empty, dict(shape=1, dtype=None, device=None)),
        (explain, dict(routine=axpy, x=x, y=x)),
        (clblast.synchronize, dict(device=None)),
        (a.astype, dict(dtype="float32")),
        (lambda key, value: a.__setitem__(key, value), dict(key=..., value=1)),
        (lambda left, right: asarray(left) @ right, dict(left=a, right=a)),
        (lambda shape: a.reshape(shape), dict(shape=4)),
        (lambda dtype: a.device.supports(dtype), dict(dtype=float)),
        (lambda x: (a == x, a._restore(x), a._restore(1, x, x)), dict(x=None)),
    ]
    refusals = (
        TypeError,
        ValueError,
        IndexError,
        OverflowError,
        MemoryError,
        Warning,
        ZeroDivisionError,
    )
    counts = sys.getrefcount(a), sys.getrefcount(x)
    for (function, options), value in itertools.product(calls, odd_values()):
        for name in options:
            with contextlib.suppress(*refusals):
                function(**options | {name: value})
    assert (sys.getrefcount(a), sys.getrefcount(x)) == counts
    assert gemm(ones(2, 2), ones(2, 2))[0, 0] == 2


def test_an_operand_that_changes_while_another_is_read():
    x = ones(2, 2)

    class Meddler:
        def __array__(self, dtype=None, copy=None):
            x.resize(4)
            return ones(2, 2)

    assert gemm(x, Meddler()).tolist() == [[2, 2], [2, 2]]


@pytest.mark.parametrize("kind", [clblast.Array, clblast.Device])
def test_types_cannot_be_made_uninitialised(kind):
    with pytest.raises(TypeError):
        kind()
    with pytest.raises(TypeError):
        object.__new__(kind)
