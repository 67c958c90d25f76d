"""had and omatcopy, beyond what test_routines.py tries."""

import numpy as np
import pytest
from reference import random, same_bits

from clblast import asarray, had, omatcopy

# A CPU copies the larger with a family of its own, in two shares.
SIDES = [5, 301]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_omatcopy_keeps_special_values(dtype, side):
    limits = np.finfo(dtype)
    values = np.array([np.nan, -np.inf, -0.0, limits.smallest_subnormal, limits.max], dtype)
    a = np.random.default_rng(0).choice(values, (side, side + 1))
    assert same_bits(omatcopy(a), a)
    assert same_bits(omatcopy(a, trans=True), a.T)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("trans", [False, True])
def test_omatcopy_in_place(trans, side):
    host = random((side, side))
    a = asarray(host)
    assert same_bits(omatcopy(a, a, alpha=2, trans=trans).numpy(), 2 * (host.T if trans else host))


def test_the_output_of_had_may_be_an_input():
    host = random(1001)
    x = asarray(host)
    assert same_bits(had(x, x, x).numpy(), host * host)
    x = asarray(host)
    assert same_bits(had(x[:-1], x[:0:-1], x[1:]).numpy(), host[:-1] * host[:0:-1])


@pytest.mark.parametrize(
    ("routine", "shapes", "options", "error", "words"),
    [
        (had, [(), (), ()], {}, ValueError, "x has shape"),
        (had, [3, 4, 3], {}, ValueError, r"y has shape \(4,\)"),
        (had, [3, 3, 4], {}, ValueError, r"z has shape \(4,\)"),
        (had, [3, 3], dict(beta=1), ValueError, "no z"),
        (omatcopy, [3, 3], {}, ValueError, "a has shape"),
        (omatcopy, [(2, 3), (2, 3)], dict(trans=True), ValueError, r"b .* \(3, 2\)"),
        (omatcopy, [(2, 3), (2, 3)], dict(alpha=1j), TypeError, "alpha"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(routine, shapes, options, error, words):
    operands = [asarray(random(shape)) for shape in shapes]
    with pytest.raises(error, match=words):
        routine(*operands, **options)
    assert same_bits(operands[-1].numpy(), random(shapes[-1]))
