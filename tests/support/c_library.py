"""A library with CLBlast's C interface, called through ctypes as its header declares it."""

import ctypes
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from processes import succeed

from clblast._commands.config import INCLUDE, LIB, LINK_FLAGS


def system_library(name):
    """Its path, or None. The bare name would stand for our library, once that is loaded."""
    path = subprocess.check_output(["cc", f"-print-file-name={name}"], text=True).strip()
    return path if os.path.isabs(path) else None


ORIGINAL = os.environ.get("CLBLAST_ORIGINAL", system_library("libclblast.so.1"))
ORIGINAL_INCLUDE = Path("/usr/include")
needs_original = pytest.mark.skipif(
    not (ORIGINAL and (ORIGINAL_INCLUDE / "clblast_c.h").exists()),
    reason="needs Debian's libclblast-dev, which `make test` installs",
)

SCALARS = dict(float="f", double="d", cl_float2="F", cl_double2="D", cl_half="e")
ARRAYS = SCALARS | {"size_t": np.uintp}
DTYPES = dict(S="f", D="d", C="F", Z="D", H="e", Sc="F", Dz="D")
NAME = re.compile(r"CLBlast(i?)(Sc(?=nrm2|asum|sum)|Dz|[SDCZH])(?!etMath|learCache)([a-z]\w*)")
OPENCL_VERSION = "-DCL_TARGET_OPENCL_VERSION=120"


@cache
def preprocessed(folder):
    command = ["cc", "-E", "-P", OPENCL_VERSION, folder / "clblast_c.h"]
    return subprocess.check_output(command, text=True)


@cache
def declarations(folder=INCLUDE):
    """Each function's arguments, as pairs of a type without `const` and a name."""
    found = re.findall(r"CLBlastStatusCode\s+(\w+)\((.*?)\);", preprocessed(folder), re.DOTALL)
    argument = re.compile(r"(\w+)\s*(\**)\s*\b(\w+)\s*(?:,|$)")
    return {
        name: [(kind + stars, word) for kind, stars, word in argument.findall(arguments)]
        for name, arguments in found
    }


@cache
def constants(folder=INCLUDE):
    found = re.findall(r"CLBlast(\w+)\s*=\s*(-?\d+)", preprocessed(folder))
    return {name: int(value) for name, value in found}


def routine_and_dtype(function):
    match = NAME.fullmatch(f"CLBlast{function}")
    return (match[1] + match[3], np.dtype(DTYPES[match[2]])) if match else (None, None)


# The routines, without the prefix.
FUNCTIONS = [
    function
    for function in (name.removeprefix("CLBlast") for name in declarations())
    if routine_and_dtype(function)[0]
]


def status_name(status):
    return next((name for name, value in constants().items() if value == status), status)


@cache
def pair_of(real):
    return type("Pair", (ctypes.Structure,), {"_fields_": [("re", real), ("im", real)]})


def by_value(dtype, value):
    if dtype == "e":
        return ctypes.c_uint16(np.float16(value).view(np.uint16))
    real = ctypes.c_float if dtype in "fF" else ctypes.c_double
    return pair_of(real)(value.real, value.imag) if dtype.isupper() else real(value)


def to_c(kind, value):
    if value is None or isinstance(value, ctypes.Array | ctypes._Pointer):
        return value
    if kind == "cl_command_queue*":
        return ctypes.pointer(ctypes.c_void_p(value.int_ptr))
    if kind.startswith("cl_") and hasattr(value, "int_ptr"):
        return ctypes.c_void_p(value.int_ptr)
    if kind == "char*":
        return value.encode()
    if kind == "char**":
        return (ctypes.c_char_p * len(value))(*map(str.encode, value))
    if kind.endswith("*"):
        return ctypes.create_string_buffer(np.array(value).astype(ARRAYS[kind[:-1]]).tobytes())
    if kind in SCALARS:
        return by_value(SCALARS[kind], value)
    if kind == "size_t":
        return ctypes.c_size_t(value)
    return constants()[kind.removeprefix("CLBlast") + value] if isinstance(value, str) else value


class Library:
    def __init__(self, path, prefix="CLBlast"):
        self.handle, self.prefix = ctypes.CDLL(path), prefix

    def __call__(self, function, **arguments):
        """Calls CLBlast<function>, and returns its status by name. Options may be given by name."""
        signature = declarations()[f"CLBlast{function}"]
        values = [to_c(kind, arguments[name]) for kind, name in signature]
        return status_name(getattr(self.handle, self.prefix + function)(*values))

    def last_error(self):
        self.handle.CLBlastGetLastError.restype = ctypes.c_char_p
        return self.handle.CLBlastGetLastError().decode()


@cache
def ours():
    return Library(LIB / "libclblast.so.1")


def new_library(folder):
    """A copy of ours, with settings and caches of its own."""
    return Library(shutil.copy(LIB / "libclblast.so.1", folder))


def compile_program(source, output, *flags, include=INCLUDE, link=LINK_FLAGS):
    compiler = ["c++", "-std=c++11"] if source.suffix == ".cpp" else ["cc", "-std=gnu11"]
    strict = ["-Wall", "-Wextra", "-Werror", "-pthread", OPENCL_VERSION, f"-I{include}"]
    succeed(*compiler, *strict, *flags, source, *link, "-o", output)
    return output


def exported(library):
    listing = succeed("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
    return set(listing.split())
