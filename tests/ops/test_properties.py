"""Properties that hold for any routine, view, overlap and valid parameters.

The examples are seeded. With EXAMPLES_FACTOR=20, there are twenty times as many, and new ones.
"""

import contextlib
import math
import operator
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings, strategies as st
from hypothesis.extra import numpy as numpy_st
from lacking import has
from reference import DTYPES, conjugated, random, same_bits
from table import Call, all_rows, case_of, check_call
from test_families import compiles_quickly

import clblast
from clblast._parameters import Question, families

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")
ROWS = all_rows()
FAMILIES = {x.name: x for x in families() if x.operation != "factorise"}  # no routine of BLAS
ANY_DTYPE = st.sampled_from(DTYPES).filter(has)
NOT_SIZES = {"rotg", "rotmg", "rotm"}  # their rows' numbers mean something else


def examples(count):
    factor = int(os.environ.get("EXAMPLES_FACTOR", 1))
    patient = dict(deadline=None, suppress_health_check=list(HealthCheck))  # for the compiler
    return settings(max_examples=count * factor, derandomize=factor == 1, database=None, **patient)


@st.composite
def images(draw):
    """A batch's shape, and a window that fits it."""

    def pair(least, most):
        return np.array(draw(st.tuples(st.integers(least, most), st.integers(least, most))))

    window = dict(
        kernel_size=pair(1, 4), stride=pair(1, 3), padding=pair(0, 3), dilation=pair(1, 3)
    )
    least = (window["kernel_size"] - 1) * window["dilation"] + 1 - 2 * window["padding"]
    shape = (*pair(1, 3), *(np.maximum(least, 1) + pair(0, 12)))
    return tuple(map(int, shape)), {name: tuple(map(int, x)) for name, x in window.items()}


def sizes(row, side):
    if row.name in ("im2col", "col2im"):
        return images()
    if row.name == "convgemm":
        return st.builds(lambda count, rest: (count, *rest), side, images())
    listed = st.sampled_from([x if isinstance(x, tuple) else (x,) for x in row.sizes])
    return (
        listed if row.name in NOT_SIZES else listed.flatmap(lambda x: st.tuples(*[side] * len(x)))
    )


@st.composite
def calls(draw, row, side):
    options = {name: draw(st.sampled_from(values)) for name, values in row.options.items()}
    layouts = [draw(st.sampled_from(row.layouts)) for _ in range(4)]
    return Call(draw(sizes(row, side)), options, layouts, draw(st.booleans()), draw(st.booleans()))


@examples(120)
@given(st.sampled_from(list(ROWS)), st.data())
def test_any_call_agrees_with_the_reference(name, data):
    row = ROWS[name]
    dtype = data.draw(st.sampled_from(row.dtypes).filter(has))
    check_call(row, dtype, data.draw(calls(row, st.integers(0, 140))))


def cuts(shape, length):
    """Functions that cut a view of this shape from a vector."""

    def make(step, is_turned, share):
        sides = shape[::-1] if is_turned else shape
        span = math.prod(sides) * abs(step)
        start = int(share * min(length - span, 40))

        def cut(vector):
            view = vector[start : start + span][::step].reshape(sides)
            return view.T if is_turned else view

        return cut

    return st.builds(make, st.sampled_from([1, 2, -1]), st.booleans(), st.floats(0, 1))


ONE_OUTPUT = [name for name, row in ROWS.items() if row.output in ("given", "optional", "in place")]


@examples(80)
@given(st.sampled_from(ONE_OUTPUT), st.sampled_from(["float32", "complex64"]), st.data())
def test_overlap_gives_what_separate_operands_would(name, dtype, data):
    """The elements are small integers, so that no order of the sums rounds."""
    row = ROWS[name]
    call = data.draw(calls(row, st.integers(1, 6)))
    case = case_of(row, dtype, call)
    options = case.options
    if "unit_diagonal" in options:
        options["unit_diagonal"] = True
    has_out = row.output == "in place" and call.is_other_form
    shapes = [x.data.shape for x in case.operands.values()]
    shapes += shapes[-1:] * has_out
    memory = np.round(2 * random(2 * max(map(math.prod, shapes)) + 40, dtype))
    cutters = [data.draw(cuts(shape, len(memory))) for shape in shapes]

    def result(is_shared):
        place = np.array if call.host else clblast.asarray
        whole = place(memory)
        inputs = [cut(whole if is_shared else place(memory)) for cut in cutters[:-1]]
        output = cutters[-1](whole)
        routine = getattr(clblast, name)
        routine(*inputs, out=output, **options) if has_out else routine(*inputs, output, **options)
        return np.asarray(whole)

    np.testing.assert_array_equal(result(is_shared=True), result(is_shared=False))


@st.composite
def view_pairs(draw, whole):
    """The same chain of views, of a NumPy array and of an Array."""
    pair = whole
    for _ in range(draw(st.integers(1, 3))):
        key = draw(numpy_st.basic_indices(pair[0].shape, allow_newaxis=True, allow_ellipsis=False))
        key = (*(key if isinstance(key, tuple) else (key,)), ...)  # which keeps NumPy from scalars
        is_turned = draw(st.booleans())
        pair = [x[key].T if is_turned else x[key] for x in pair]
        assume(pair[0].ndim <= 6)
    return pair


def array_pair(shape, dtype):
    host = np.round(9 * random(shape, dtype))
    return host, clblast.asarray(host)


SHAPES = numpy_st.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=7)


@examples(100)
@given(SHAPES, ANY_DTYPE, st.data())
def test_views_are_numpys(shape, dtype, data):
    host, ours = data.draw(view_pairs(array_pair(shape, dtype)))
    assert same_bits(ours.numpy(), np.asarray(host))
    assert same_bits(conjugated(ours).copy().numpy(), np.asarray(host.conj()))
    sides = data.draw(st.permutations([*host.shape[2:], math.prod(host.shape[:2])]))
    assert same_bits(ours.reshape(sides).numpy(), host.reshape(sides))


@examples(60)
@given(
    numpy_st.array_shapes(max_dims=4, max_side=6),
    st.sampled_from(["float32", "complex64"]),
    st.sampled_from([lambda x, y: operator.setitem(x, ..., y), operator.isub, operator.imul]),
    st.data(),
)
def test_updates_from_an_overlapping_view_are_numpys(shape, dtype, update, data):
    host, ours = array_pair(shape, dtype)
    keys = []
    for side in shape:
        count, steps = data.draw(st.integers(1, side)), st.sampled_from([1, -1])
        firsts = [data.draw(st.integers(0, side - count)) for _ in range(2)]
        keys.append([(slice(x, x + count), slice(None, None, data.draw(steps))) for x in firsts])
    for whole in (host, ours):
        (target, target_steps), (source, source_steps) = (
            zip(*x, strict=True) for x in zip(*keys, strict=True)
        )
        update(whole[target][target_steps], whole[source][source_steps])
    np.testing.assert_array_equal(ours.numpy(), host)


# The routines that may reach a family of each operation.
SERVED = {"copy": ["omatcopy"], "gemv": ["gemv", "symv", "gbmv"], "axpy": ["axpy", "rot", "had"]}


@examples(8)
@given(st.sampled_from(list(FAMILIES)), ANY_DTYPE, st.integers(0, 999), st.data())
def test_any_valid_parameters_give_right_results(kernel, dtype, seed, data):
    sets = []
    with contextlib.suppress(ValueError):  # the family may not serve this device
        sets = clblast._core._testing.random_sets(Question(kernel, dtype=dtype), 50, seed)
    parameters = next(filter(compiles_quickly, sets), None)
    assume(parameters is not None)
    operation = FAMILIES[kernel].operation
    row = ROWS[data.draw(st.sampled_from(SERVED.get(operation, [operation])))]
    with clblast.override_parameters(kernel, parameters, dtype=dtype):
        check_call(row, dtype, data.draw(calls(row, st.integers(1, 140))))


@examples(200)
@given(st.sampled_from([x for x in FAMILIES if FAMILIES[x].parameters]), ANY_DTYPE, st.data())
def test_any_parameters_are_refused_or_plan_within_the_devices_limits(kernel, dtype, data):
    family = FAMILIES[kernel]
    row = ROWS[family.operation if family.operation != "copy" else "omatcopy"]
    call = data.draw(calls(row, st.integers(1, 40)))
    case = case_of(row, dtype, call)
    try:
        parameters = clblast.retrieve_parameters(kernel, dtype=dtype)
        for each in data.draw(st.lists(st.sampled_from(family.parameters), min_size=1, max_size=3)):
            parameters[each.name] = data.draw(st.integers(each.least - 1, each.most + 1))
        override = clblast.override_parameters(kernel, parameters, dtype=dtype)
    except ValueError:
        return
    with override:
        plan = clblast.explain(row.name, *case.poisoned().values(), **case.options)
    most = clblast.default_device()._facts()["max_group_size"]
    assert all(x.groups >= 1 and 1 <= x.group_size <= most for x in plan.launches)
