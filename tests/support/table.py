"""The harness of test_routines.py. Each file of tables/ has a list of `Row`s, named ROWS."""

import contextlib
import importlib
import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from reference import (
    DTYPES,
    LAYOUTS,
    Operand,
    assert_close,
    exact_product,
    is_complex,
    random,
    same_bits,
    unread,
    widen,
)

import clblast

REAL_DTYPES = [dtype for dtype in DTYPES if not is_complex(dtype)]
# A real dtype gets the real part of a row's alpha and beta.
ALPHAS = [1, -0.75 + 0.5j, 0]
BETAS = [0, 1, 0.5 - 0.25j]
FLAGS = [False, True]
TRANSES = [False, True, "C"]
LEAST_CALLS = 12


@dataclass
class Row:
    """`build(draw, *size, **options)` returns a Case. `draw(*shape)` is new random data.

    `output` says how the routine takes its output:
      "given"     the last operand
      "optional"  the last operand, which the call can make where beta is zero
      "in place"  the last operand, or `out=`, which leaves that operand alone
      "scalar"    `out=`, or it returns a NumPy scalar
      "both"      the first two operands, which it returns; the Case has them stacked
      "numbers"   it takes numbers, and returns what the Case has joined into one vector
    """

    name: str
    build: Callable
    sizes: list
    options: dict = field(default_factory=dict)  # name -> the values to try
    output: str = "given"
    dtypes: list = field(default_factory=lambda: DTYPES)
    layouts: list = field(default_factory=lambda: LAYOUTS)


@dataclass
class Case:
    """The operands hold NaN wherever they must not be read."""

    inputs: list
    output: np.ndarray  # before the call
    exact: np.ndarray | None = None  # after it, in a higher precision
    magnitude: np.ndarray | float = 0  # this and `terms` are as in assert_close
    terms: int = 1
    written: np.ndarray | bool = True  # a mask; the rest keeps its bits, or is zero if new
    check: Callable | None = None  # judges the result, in place of `exact`
    options: dict = field(default_factory=dict)  # passed too, and over those of the row


def product(a, b, c, inputs, alpha, beta, **options):
    """c = alpha a @ b + beta c, by a routine that is given `inputs` for a and b."""
    exact, magnitude = exact_product(a, b)
    return Case(
        [unread(x, alpha) for x in inputs],
        unread(c, beta),
        exact=alpha * exact + beta * widen(c),
        magnitude=abs(alpha) * magnitude + abs(beta * widen(c)),
        terms=a.shape[1],
        options=options,
    )


@dataclass
class Call:
    size: tuple
    options: dict
    layouts: list  # for each operand, and more
    host: bool
    is_other_form: bool  # with the output left out, or with `out=`


def all_rows():
    """By their names."""
    names = sorted(path.stem for path in Path(__file__).with_name("tables").glob("*.py"))
    tables = (importlib.import_module(f"tables.{name}") for name in names)
    return {row.name: row for table in tables for row in table.ROWS}


def calls(row, dtype):
    """Meets every size, layout and combination of options. The pairings differ between dtypes."""
    rng = np.random.default_rng(zlib.crc32(f"{row.name} {dtype}".encode()))
    scalars = {name: row.options[name] for name in ("alpha", "beta") if name in row.options}
    others = {name: values for name, values in row.options.items() if name not in scalars}
    combinations = list(itertools.product(*others.values()))
    count = max(LEAST_CALLS, len(combinations), 2 * len(row.sizes))

    def deal(values):
        return [values[i % len(values)] for i in rng.permutation(count)]

    sizes, choices = deal(row.sizes), deal(combinations)
    # A zero alpha skips the work, so it gets calls of its own.
    factors = {
        name: deal([x for x in values if name == "beta" or x != 0])
        for name, values in scalars.items()
    }
    layouts = [deal(row.layouts) for _ in range(4)]
    hosts, forms = deal([False, False, False, True]), deal([False, False, True])
    for i in range(count):
        options = dict(zip(others, choices[i], strict=True))
        options |= {name: v[i] if is_complex(dtype) else v[i].real for name, v in factors.items()}
        size = sizes[i] if isinstance(sizes[i], tuple) else (sizes[i],)
        mix = [column[i] for column in layouts] if i % 2 else [layouts[0][i]] * 4
        yield Call(size, options, mix, hosts[i], forms[i])
        if i < 4 and 0 in scalars.get("alpha", []):
            yield Call(size, options | {"alpha": 0}, mix, hosts[i], forms[i])


def judge(case, result, before):
    written = np.broadcast_to(case.written, result.shape)
    assert result.dtype == case.output.dtype and result.shape == case.output.shape
    assert same_bits(result[~written], before[~written]), "an element to leave alone was written"
    if case.check:
        case.check(result)
    else:
        zero = np.zeros((), result.dtype)
        exact, magnitude = np.where(written, case.exact, 0), np.where(written, case.magnitude, 0)
        assert_close(np.where(written, result, zero), exact, magnitude, case.terms)


def check_call(row, dtype, call, device=None, during=contextlib.nullcontext):
    """`during()` is a context for the routine's call alone."""
    seeds = itertools.count()
    case = row.build(lambda *shape: random(shape, dtype, next(seeds)), *call.size, **call.options)
    routine, options = getattr(clblast, row.name), call.options | case.options | {"device": device}
    layouts = iter(call.layouts)

    def place(data, filler=np.nan):
        data, layout = np.asarray(data), next(layouts)
        if data.ndim == 0:
            data = data[None]
        return Operand(data, layout, filler=filler, host=call.host, device=device)

    def run(*outputs, **out):
        order = (*outputs, *inputs) if row.output == "both" else (*inputs, *outputs)
        operands = [x.view.reshape(()) if row.output == "numbers" else x.view for x in order]
        clblast.explain(routine, *operands, **options, **out)
        with during():
            returned = routine(*operands, **options, **out)
        assert all(x.is_unchanged() for x in inputs), "an input was written"
        return returned

    inputs, before = [place(x) for x in case.inputs], case.output
    if row.output == "both":
        pair = [place(x, -77) for x in before]
        assert all(got is x.view for got, x in zip(run(*pair), pair, strict=True))
        result = np.stack([x.result() for x in pair])
    elif row.output == "numbers":
        result = np.hstack([np.asarray(x) for x in run()])
    elif row.output == "scalar" and not call.is_other_form:
        result = run()
        assert isinstance(result, np.generic)
    elif row.output == "scalar":
        output = place(before, -77)
        out = output.view.reshape(())
        assert run(out=out) is out
        result = output.result()[0]
    elif row.output == "optional" and call.is_other_form and options.get("beta", 0) == 0:
        made = run()
        assert isinstance(made, np.ndarray if call.host else clblast.Array)
        result, before = np.asarray(made), np.zeros_like(before)
    elif row.output == "in place" and call.is_other_form:
        inputs.append(place(before))
        output = place(np.full_like(before, np.nan), -77)
        assert run(out=output.view) is output.view
        result = output.result()
    else:
        output = place(before, -77)
        assert run(output) is output.view
        result = output.result()
    judge(case, np.asarray(result), np.asarray(before))


def check_row(row, dtype, device=None):
    for call in calls(row, dtype):
        try:
            check_call(row, dtype, call, device)
        except Exception as error:
            error.add_note(f"{row.name} in {dtype}: {call}")
            raise
