"""clblast.h and clblast_half.h."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pytest
from c_calls import Call
from c_library import (
    FUNCTIONS,
    INCLUDE,
    ORIGINAL_INCLUDE,
    Library,
    compile_program,
    constants,
    declarations,
    needs_original,
    routine_and_dtype,
    succeed,
)

import clblast

PROGRAMS = Path(__file__).parent / "programs"
TYPES = dict(f="float", d="double", F="std::complex<float>", D="std::complex<double>", e="cl_half")
TUNERS = "Xaxpy Xdot Xgemv Xger Xgemm XgemmDirect Copy Pad Transpose Padtranspose Invert"


def forwarder(function):
    """A C function with this one's arguments, which calls the C++ template in its place."""
    routine, dtype = routine_and_dtype(function)
    name = re.sub(r"^i(?=a?m[ai][xn])|WithTempBuffer", "", routine)
    whole, real = TYPES[dtype.char], TYPES[dtype.char.lower()]
    types = dict(her=real, hpr=real, herk=real, her2k=f"{whole}, {real}").get(routine, whole)
    parameters, arguments = [], []
    for kind, word in declarations()[f"CLBlast{function}"]:
        kind = re.sub(r"cl_(\w+)2", r"std::complex<\1>", kind).replace("CLBlast", "clblast::")
        is_list = word.endswith(("alphas", "betas", "offsets"))
        parameters.append(f"{'const ' * is_list}{kind} {word}")
        arguments.append(word)
    return (
        f'extern "C" clblast::StatusCode Forward{function}({", ".join(parameters)}) {{\n'
        f"  return clblast::{name[0].upper()}{name[1:]}<{types}>({', '.join(arguments)});\n}}\n"
    )


@pytest.fixture
def forwarders(tmp_path):
    checks = [
        f'static_assert(int(clblast::{kind or "StatusCode"}::k{word}) == {value}, "");\n'
        for name, value in constants().items()
        if not name.startswith("Math")
        for kind, word in re.findall(
            r"^(Layout|Transpose|Triangle|Diagonal|Side|KernelMode|Precision)?(.+)", name
        )
    ]
    source = tmp_path / "forwarders.cpp"
    header = "#include <clblast.h>\n#include <complex>\n"
    source.write_text("".join([header, *checks, *map(forwarder, FUNCTIONS)]))
    return source


def test_every_template_does_what_its_c_function_does(forwarders, tmp_path):
    built = compile_program(forwarders, tmp_path / "forwarders.so", "-shared", "-fPIC")
    library = Library(built, prefix="Forward")
    for function in FUNCTIONS:
        Call(function).check(library)


@needs_original
def test_the_tested_sources_also_suit_clblasts_own_header(forwarders, tmp_path):
    for source in (forwarders, PROGRAMS / "tuners.cpp"):
        compile_program(source, tmp_path / "no", "-fsyntax-only", include=ORIGINAL_INCLUDE, link=[])


def test_each_tuners_result_is_taken_as_an_override(tmp_path):
    program = compile_program(PROGRAMS / "tuners.cpp", tmp_path / "tuners")
    lines = succeed(program, *TUNERS.split()).splitlines()
    found = [(kernel, status, set(names)) for kernel, status, *names in map(str.split, lines)]
    assert found == [(each, "0", set(clblast.retrieve_parameters(each))) for each in TUNERS.split()]


def test_the_headers_go_together_in_any_standard(tmp_path):
    source = tmp_path / "all.cpp"
    source.write_text("".join(f"#include <{path.name}>\n" for path in INCLUDE.glob("*.h")))
    for standard in ("-std=c++11", "-std=c++20"):
        compile_program(source, tmp_path / "no", standard, "-pedantic", "-fsyntax-only", link=[])


def test_halves_convert_as_in_numpy(tmp_path):
    built = compile_program(PROGRAMS / "halves.c", tmp_path / "h.so", "-shared", "-fPIC", link=[])

    def convert(function, values, dtype):
        result = np.empty(len(values), dtype)
        getattr(ctypes.CDLL(built), function)(
            ctypes.c_size_t(len(values)), values.ctypes, result.ctypes
        )
        with np.errstate(over="ignore", invalid="ignore"):
            expected = values.astype(dtype)
        assert np.array_equal(result, expected, equal_nan=True)
        assert np.array_equal(np.signbit(result), np.signbit(expected))

    convert("widen", np.arange(2**16, dtype=np.uint16).view(np.float16), np.float32)
    # Every half, every tie between two, and the floats on both sides of each.
    floats = np.add.outer(np.arange(2**20) << 12, [-1, 0, 1]).astype(np.uint32)
    convert("narrow", floats.ravel().view(np.float32), np.float16)
