"""clblast.h and clblast_half.h."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from c_calls import Call
from c_library import (
    FUNCTIONS,
    ORIGINAL,
    ORIGINAL_INCLUDE,
    Library,
    compile_program,
    constants,
    declarations,
    exported,
    needs_original,
    routine_and_dtype,
)
from lacking import has
from processes import succeed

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
    template = f"clblast::{name[0].upper()}{name[1:]}<{types}>"
    call = f"{template}({', '.join(arguments)})"
    if arguments[-1] == "event":
        call = f"event ? {call} : {template}({', '.join(arguments[:-1])})"
    signature = f"clblast::StatusCode Forward{function}({', '.join(parameters)})"
    return f'extern "C" {signature} {{ return {call}; }}\n'


def mentions():
    """Names each function that is no routine, so that the compiler emits it."""
    names = ["FillCache", "ClearCache", "OverrideParameters", "RetrieveParameters"]
    for name in ["GemmTempBufferSize", *(f"Tune{kernel}" for kernel in TUNERS.split())]:
        names += [f"{name}<{each}>" for each in TYPES.values()]
    return [f"auto mention{i} = &clblast::{name};\n" for i, name in enumerate(names)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    checks = [
        f'static_assert(int(clblast::{kind or "StatusCode"}::k{word}) == {value}, "");\n'
        for name, value in constants().items()
        if not name.startswith("Math")
        for kind, word in re.findall(
            r"^(Layout|Transpose|Triangle|Diagonal|Side|KernelMode|Precision)?(.+)", name
        )
    ]
    # The original that these are also compiled with may be older than the statuses of z.
    checks = [f"#if CLBLAST_VERSION_MINOR >= 7\n{c}#endif\n" if "Z)" in c else c for c in checks]
    path = tmp_path_factory.mktemp("cpp") / "forwarders.cpp"
    header = "#include <clblast.h>\n#include <complex>\n"
    path.write_text("".join([header, *checks, *mentions(), *map(forwarder, FUNCTIONS)]))
    return path


@pytest.fixture(scope="module")
def forwarders(source):
    return compile_program(source, source.with_suffix(".so"), "-shared", "-fPIC")


def test_every_template_does_what_its_c_function_does(forwarders):
    library = Library(forwarders, prefix="Forward")
    for function in FUNCTIONS:
        call, event = Call(function), ctypes.pointer(ctypes.c_void_p())
        call.check(library)
        call.check(library, event=event)
        if has(call.dtype):
            cl.Event.from_int_ptr(event[0], retain=False).wait()


@needs_original
def test_every_function_of_clblasts_header_is_here_with_its_exact_signature(forwarders):
    declared = re.findall(
        r"^StatusCode .*?(\w+)\(", (ORIGINAL_INCLUDE / "clblast.h").read_text(), re.M
    )
    pattern = re.compile(rf"_ZN7clblast\d+({'|'.join(declared)})[IE]")
    theirs = set(filter(pattern.match, exported(ORIGINAL)))
    assert len(theirs) == 286 and theirs <= exported(forwarders)


@needs_original
def test_the_tested_sources_also_suit_clblasts_own_header(source, tmp_path):
    for each in (source, PROGRAMS / "tuners.cpp"):
        compile_program(each, tmp_path / "no", "-fsyntax-only", include=ORIGINAL_INCLUDE, link=[])


def test_each_tuners_result_is_taken_as_an_override(tmp_path):
    program = compile_program(PROGRAMS / "tuners.cpp", tmp_path / "tuners")
    lines = succeed(program, *TUNERS.split()).splitlines()
    found = [(kernel, status, set(names)) for kernel, status, *names in map(str.split, lines)]
    assert found == [(each, "0", set(clblast.retrieve_parameters(each))) for each in TUNERS.split()]


@pytest.mark.parametrize("standard", ["-std=c++11", "-std=c++20"])
def test_the_headers_go_together_and_leave_a_program_its_names(tmp_path, standard):
    compile_program(PROGRAMS / "names.cpp", tmp_path / "names", standard, "-pedantic")
    assert (
        succeed(tmp_path / "names", CLBLAST_MATH="fast")
        == "2 0 math is none of its enum's values\n"
    )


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
