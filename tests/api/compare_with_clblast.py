"""`make compare`: every function that the original CLBlast implements, on it and on our library.

Where the two differ, ours must be right and docs/moving-from-clblast.md must list the difference.
CLBLAST_ORIGINAL names the original, which by default is the system's.
"""

import ctypes
import re
from functools import cache

import numpy as np
import pytest
from c_calls import Call, default_device, default_queue, invalid_calls, variants
from c_library import FUNCTIONS, ORIGINAL, Library, ours
from checkout import ROOT

ABSENT = ("NotImplemented", "NoHalfPrecision")
# The original checks nothing here, and the driver would crash.
UNCHECKED = ("im2col", "col2im", "convgemm")
SEARCHES = ("iamax", "iamin", "imax", "imin")


@cache
def original():
    assert ORIGINAL, "install Debian's libclblast1, or name a library with CLBLAST_ORIGINAL"
    library = Library(ORIGINAL)
    assert not hasattr(library.handle, "CLBlastGetLastError"), f"{ORIGINAL} is our own library"
    return library


@cache
def listed_differences():
    """Pairs of a case and a routine, or "all", from the first two columns of the docs' table."""
    page = (ROOT / "docs" / "moving-from-clblast.md").read_text()
    section = page.split("## Differences\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (.+?) \| (.+?) \|", section, re.MULTILINE)
    return {(case.lower(), name) for case, names in rows for name in names.split(", ")}


def is_listed(case, routine):
    return bool({(case, routine), (case, "all")} & listed_differences())


def valid_calls(function):
    call = Call(function, tight=True)
    drawn = "ties" if call.c_routine in SEARCHES else "ordinary values"  # a search's data has one
    for options in variants(function):
        yield drawn, Call(function, tight=True, **options)
        yield "offsets and gaps", Call(function, **options)
    sizes = call.signature.keys() & set("mnk")
    yield drawn, Call(function, tight=True, **dict.fromkeys(sizes, 150))
    for size in sorted(sizes):
        yield "a size of 0", Call(function, tight=True, **{size: 0})
    first, output = next(iter(call.operands)), list(call.operands)[-1]
    if "alpha" in call.signature and call.c_routine != "scal":
        yield "alpha = 0, nan in an input", Call(function, alpha=0, fill={first: np.nan})
    if "beta" in call.signature:
        yield "beta = 0, nan in the output", Call(function, beta=0, fill={output: np.nan})
    if call.c_routine == "nrm2":
        huge = np.finfo(call.dtype).max ** 0.55
        yield "squares overflow", Call(function, n=2, fill={"x": huge})
    if call.c_routine in SEARCHES:
        distinct = np.random.default_rng(0).permutation(150) - 70.25
        yield "ordinary values", Call(function, n=150, tight=True, fill={"x": distinct})
        for equal in ([1, 5, -5, 5, 1], [3, 2, 1, 1, 3] * 1000):
            yield "ties", Call(function, n=len(equal), tight=True, fill={"x": equal})
    if call.c_routine == "gemmStridedBatched":
        yield "ordinary values", Call(function, a_stride=0)


def differences(function):
    """Yields each case in which the libraries differ, and how."""
    for case, call in valid_calls(function):
        call.check(ours())
        status, results = call.run(original())
        if wrong := call.mistakes(results):
            yield case, f"{status}, and wrong values in {wrong}, with {call.arguments}"
        elif status != "Success":
            yield case, f"{status} with {call.arguments}"
    for options in variants(function):
        call = Call(function, **options)
        for case, name, changes in invalid_calls(call):
            if call.c_routine in UNCHECKED and case == "no buffer":
                continue
            mine, theirs = (call.run(library, **changes)[0] for library in (ours(), original()))
            if mine != theirs:
                yield case, f"{name}: {theirs}, against our {mine}, with {options}"


@pytest.mark.parametrize("function", FUNCTIONS)
def test_routine(function):
    call = Call(function)
    if (status := call.run(original())[0]) in ABSENT:
        pytest.skip(f"the original gives {status}")
    found = differences(function)
    assert not {case: how for case, how in found if not is_listed(case, call.c_routine)}


@pytest.mark.parametrize("letter", "SDCZ")
def test_temp_buffer_size(letter):
    sizes, arguments = [], Call(f"{letter}gemm", m=1000, n=1000, k=3).arguments
    for library in (ours(), original()):
        size = (ctypes.c_size_t * 1)()
        asked = dict(queue=default_queue(), temp_buffer_size=size)
        assert library(f"{letter}GemmTempBufferSize", **arguments, **asked) == "Success"
        sizes.append(size[0])
    assert sizes[0] == sizes[1] or is_listed("the temp buffer's size", "GemmTempBufferSize")


@pytest.mark.parametrize(
    ("case", "kernel", "parameters"),
    [
        ("ordinary values", "Xaxpy", dict(WGS=64, WPT=1, VW=1)),
        ("an extra name", "Xaxpy", dict(WGS=64, WPT=1, VW=1, PRECISION=32)),
        ("a missing name", "Xaxpy", dict(WGS=64, WPT=1)),
        ("a misspelt name", "Xaxpy", dict(WGS=64, WPT=1, WV=1)),
        ("an unknown kernel", "Xnothing", dict(WGS=64)),
        ("an invalid value", "Xaxpy", dict(WGS=0, WPT=1, VW=1)),
    ],
)
def test_override(case, kernel, parameters):
    # Overrides last, so these are for a precision that no call of the original's uses here.
    arguments = dict(device=default_device(), kernel_name=kernel, precision="Half")
    arguments |= dict(num_parameters=len(parameters), parameters_names=list(parameters))
    arguments |= dict(parameters_values=list(parameters.values()))
    mine, theirs = (each("OverrideParameters", **arguments) for each in (ours(), original()))
    assert mine == theirs or is_listed(case, "OverrideParameters")


def test_clear_cache():
    assert ours()("ClearCache") == original()("ClearCache") == "Success"
