"""Every routine of the C interface against NumPy, and the statuses of wrong arguments."""

import numpy as np
import pytest
from c_calls import Call, assert_refused, invalid_calls, variants
from c_library import FUNCTIONS, ours, routine_and_dtype

# A routine's functions differ only in their dtype, so its first one is tried in every way.
FIRST = list({routine_and_dtype(function)[0]: function for function in FUNCTIONS[::-1]}.values())
IMAGES = ["Sim2col", "Scol2im", "Sconvgemm"]
LETTERS = {"ap": "A", "from": "A", "to": "B", "im": "A", "kernel": "B"}


def expected_status(call, fault, name):
    if fault == "empty batch":
        return "InvalidBatchCount"
    letter = (
        "C" if (call.routine, name) == ("convgemm", "result") else LETTERS.get(name, name.upper())
    )
    if len(letter) > 1 or call.routine == "rotg":
        letter = "Scalar"
    return {
        "short buffer": f"InsufficientMemory{letter}",
        "no buffer": f"Invalid{'Matrix' if letter in 'ABC' else 'Vector'}{letter}",
        "zero increment": f"InvalidIncrement{letter}",
        "short leading dimension": f"InvalidLeadDim{letter}",
    }[fault]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_result(function):
    Call(function).check(ours())


@pytest.mark.parametrize("function", [*FIRST, "Cgemv", "Cgemm", "Csyrk", "Ctrsv", "Comatcopy"])
def test_every_option(function):
    for options in variants(function):
        Call(function, **options).check(ours())


@pytest.mark.parametrize("function", FUNCTIONS)
def test_statuses_to_the_exact_element(function):
    for options in variants(function) if function in FIRST else [{}]:
        call = Call(function, **options)
        for fault, name, changes in invalid_calls(call):
            assert_refused(call, expected_status(call, fault, name), **changes)


@pytest.mark.parametrize("function", FIRST)
def test_values_out_of_range(function):
    call = Call(function)
    assert_refused(call, "InvalidCommandQueue", queue=None)
    for name in variants(function)[0]:
        assert_refused(call, "InvalidValue", **{name: 0})
    for name in call.signature.keys() & {"m", "n", "k", "kl", "ku", "channels", "pad_h"}:
        assert_refused(call, "InvalidDimension", **{name: -1})
    for name in call.operands:
        too_small = expected_status(call, "short buffer", name)
        for word in call.signature.keys() & {
            f"{name}_{w}" for w in ("offset", "inc", "ld", "stride")
        }:
            for huge in (2**62, 2**63 - 1):  # these wrap around when multiplied
                assert_refused(call, too_small, **{word: huge})
        if f"{name}_offsets" in call.signature:
            assert_refused(call, too_small, **{f"{name}_offsets": [0, -1, 0]})
            assert_refused(call, "InvalidValue", **{f"{name}_offsets": None})


@pytest.mark.parametrize("function", sorted(set(FIRST) - set(IMAGES)))
def test_empty_sizes_and_negative_increments(function):
    signature = Call(function).signature
    for size in signature.keys() & set("mnk"):
        Call(function, tight=True, **{size: 0}).check(ours())
    if "x_inc" in signature:
        Call(function, x_inc=-2).check(ours())


@pytest.mark.parametrize("function", IMAGES)
def test_windows(function):
    Call(function, kernel_h=11).check(ours())  # taller than the padded image
    for name in ["channels", "height", "width", "kernel_w", "stride_h", "dilation_w"]:
        assert_refused(Call(function), "InvalidDimension", **{name: 0})
    assert_refused(Call(function), "InvalidDimension", height=2**20, width=2**20)


@pytest.mark.parametrize("function", ["Sgemv", "Sgemm", "Ssyrk", "Shad"])
def test_a_zero_scalar_reads_nothing(function):
    first, *_, output = Call(function).operands
    Call(function, alpha=0, fill={first: np.nan}).check(ours())
    Call(function, beta=0, fill={output: np.nan}).check(ours())


def test_the_first_of_equals_is_found():
    Call("iSamax", n=5, fill={"x": [1, 5, -5, 5, 2]}).check(ours())


def test_an_input_may_repeat_in_a_batch_but_not_the_output():
    Call("SgemmStridedBatched", a_stride=0).check(ours())
    assert_refused(Call("SgemmStridedBatched"), "InvalidValue", c_stride=0)
    assert_refused(Call("SgemmBatched"), "InvalidValue", c_offsets=[0, 3, 100])
    assert "overlap" in ours().last_error()


def test_a_refusal_is_explained():
    assert_refused(Call("Saxpy", tight=True), "InsufficientMemoryY", n=9, y_offset=1)
    assert ours().last_error() == "y spans 9 elements from offset 1, but its buffer has 9"


def test_the_outputs_of_a_batch_may_interleave():
    Call("SgemmStridedBatched", c_stride=9, c_ld=27).check(ours())
    Call("SgemmBatched", c_offsets=[9, 0, 18], c_ld=27).check(ours())
    Call("SaxpyBatched", y_offsets=[2, 0, 1], y_inc=3).check(ours())
