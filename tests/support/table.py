"""Tries a Python routine against its formula, over sizes, options, layouts and forms of output."""

import contextlib
import itertools
import zlib
from dataclasses import dataclass, field

import numpy as np
from reference import DTYPES, LAYOUTS, Operand
from sizes import OPTIONS, SIZES

import clblast
from clblast._reference import FORMULAS, Case
from clblast._routines import ROUTINES

LEAST_CALLS = 12


@dataclass
class Row:
    name: str
    sizes: list  # as the formula takes them, after the sizes of a batch
    options: dict  # the values to try for each
    output: str  # see Routine.form
    dtypes: list
    layouts: list = field(default_factory=lambda: LAYOUTS)


@dataclass
class Call:
    size: tuple
    options: dict
    layouts: list  # for each operand, and more
    host: bool
    is_other_form: bool  # with the output left out, or with `out=`


def row_of(name):
    formula = FORMULAS[name]
    sizes = SIZES.get(name) or SIZES[" ".join(formula.sizes)]
    options = {key: OPTIONS.get((name, key)) or OPTIONS[key] for key in formula.options}
    return Row(name, sizes, options, ROUTINES[name].form, list(filter(formula.takes, DTYPES)))


def all_rows():
    return {name: row_of(name) for name in ROUTINES}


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
        options |= {name: values[i] for name, values in factors.items()}
        size = sizes[i] if isinstance(sizes[i], tuple) else (sizes[i],)
        mix = [column[i] for column in layouts] if i % 2 else [layouts[0][i]] * 4
        yield Call(size, options, mix, hosts[i], forms[i])
        if i < 4 and 0 in scalars.get("alpha", []):
            yield Call(size, options | {"alpha": 0}, mix, hosts[i], forms[i])


def case_of(row, dtype, call):
    count = len(FORMULAS[row.name].sizes)
    batch, sizes = call.size[:-count], call.size[-count:]
    return Case(row.name, dtype, batch).apply(*sizes, **call.options)


def check_call(row, dtype, call, device=None, during=contextlib.nullcontext):
    """`during()` is a context for the routine's call alone."""
    case, layouts = case_of(row, dtype, call), iter(call.layouts)
    routine, options = getattr(clblast, row.name), case.options | {"device": device}
    given = case.poisoned()

    def place(data, filler=np.nan):
        data = np.atleast_1d(data)
        return Operand(data, next(layouts), filler=filler, host=call.host, device=device)

    def run(*outputs, **out):
        order = (*outputs, *inputs) if row.output == "pair" else (*inputs, *outputs)
        operands = [x.view.reshape(()) if row.output == "numbers" else x.view for x in order]
        clblast.explain(routine, *operands, **options, **out)
        with during():
            returned = routine(*operands, **options, **out)
        assert all(x.is_unchanged() for x in inputs), "an input was written"
        return returned

    inputs = [place(data) for name, data in given.items() if name not in case.outputs]
    before = [given[name] for name in case.outputs]
    if row.output == "pair":
        pair = [place(x, -77) for x in before]
        assert all(got is x.view for got, x in zip(run(*pair), pair, strict=True))
        results = [x.result() for x in pair]
    elif row.output == "numbers":
        results = [np.hstack([np.asarray(x) for x in run()])]
    elif row.output == "scalar" and not call.is_other_form:
        results = [run()]
        assert isinstance(results[0], np.generic)
    elif row.output == "scalar":
        output = place(
            np.array(-1 if case.result_dtype == "int64" else np.nan, case.result_dtype), -77
        )
        out = output.view.reshape(())
        assert run(out=out) is out
        results = [output.result()]
    elif row.output == "optional" and call.is_other_form and options.get("beta", 0) == 0:
        made = run()
        assert isinstance(made, np.ndarray if call.host else clblast.Array)
        results, before = [np.asarray(made)], [np.zeros_like(before[0])]
    elif row.output == "in place" and call.is_other_form:
        inputs.append(place(before[0]))
        output = place(np.full_like(before[0], np.nan), -77)
        assert run(out=output.view) is output.view
        results = [output.result()]
    else:
        output = place(before[0], -77)
        assert run(output) is output.view
        results = [output.result()]
    assert all(x.dtype == case.result_dtype for x in results)
    for i, name in enumerate(case.outputs):
        assert results[i].shape == before[i].shape
        results[i] = case.operands[name].written(before[i], results[i])
    case.judge(results)


def check_row(row, dtype, device=None):
    for call in calls(row, dtype):
        try:
            check_call(row, dtype, call, device)
        except Exception as error:
            error.add_note(f"{row.name} in {dtype}: {call}")
            raise
