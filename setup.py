"""Builds the extension, with kernels/ and database/ embedded in it."""

import os
import re
import sys
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, SetupError

KERNELS = Path("kernels")
DATABASE = Path("database")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"]+)".*\n?', re.MULTILINE)

NO_OPENCL = """the OpenCL headers were not found. Install them and the loader:
  Debian, Ubuntu:  apt install ocl-icd-opencl-dev
  Fedora:          dnf install opencl-headers OpenCL-ICD-Loader-devel"""


def expand_includes(path: Path, seen: set[Path]) -> str:
    """A kernel's text, with each file that it includes in place of its first #include."""
    if path in seen:
        return ""
    seen.add(path)
    text = path.read_text(encoding="utf-8-sig")
    return INCLUDE.sub(lambda match: expand_includes(KERNELS / match[1], seen), text)


def c_string(text: str) -> str:
    # A question mark is escaped because two of them may start a trigraph.
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda match: b"\\%03o" % match[0][0], text.encode())
    return f'"{escaped.decode()}"'


def c_file_list(name: str, texts: dict[str, str]) -> str:
    rows = "".join(f"  {{{c_string(file)}, {c_string(texts[file])}}},\n" for file in sorted(texts))
    return f"const clb_embedded_file {name}[] = {{\n{rows}  {{0, 0}},\n}};\n"


def embedded_source() -> str:
    kernels = {
        path.relative_to(KERNELS).as_posix(): expand_includes(path, set())
        for path in KERNELS.rglob("*.cl")
    }
    rows = {path.name: path.read_text(encoding="utf-8-sig") for path in DATABASE.glob("*.txt")}
    return (
        '#include "runtime/embedded.h"\n'
        + c_file_list("clb_kernel_files", kernels)
        + c_file_list("clb_database_files", rows)
    )


class BuildCore(build_ext):
    def build_extension(self, extension: Extension) -> None:
        self.require_opencl_headers()
        embedded = self.generate("embedded.c", embedded_source())
        extension.sources = [*find("*.c"), embedded]
        super().build_extension(extension)

    def generate(self, name: str, text: str) -> str:
        """Writes a file only if it would change, so that its age decides on a rebuild."""
        path = Path(self.build_temp, name)
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return str(path)

    def require_opencl_headers(self) -> None:
        probe = self.generate("probe.c", '#include "runtime/opencl.h"\n')
        try:
            self.compiler.compile([probe], output_dir=self.build_temp, include_dirs=["csrc"])
        except CompileError as error:
            raise SetupError(f"{error}\nEither there is no C compiler, or {NO_OPENCL}") from None


def find(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


compile_flags = ["-std=c11", "-fvisibility=hidden", "-pthread", "-isystem", numpy.get_include()]
if "-O" not in os.environ.get("CFLAGS", ""):
    compile_flags.append("-O2")  # CFLAGS replaces Python's own flags, its optimisation included
opencl_flags = ["-framework", "OpenCL"] if sys.platform == "darwin" else ["-lOpenCL"]

setup(
    ext_modules=[
        Extension(
            "clblast._core",
            sources=find("*.c"),
            depends=[*find("*.h"), "setup.py"],
            include_dirs=["csrc"],
            define_macros=[("_DEFAULT_SOURCE", "1")],
            libraries=["m"],
            extra_compile_args=compile_flags,
            extra_link_args=["-pthread", *opencl_flags],
        )
    ],
    cmdclass={"build_ext": BuildCore},
)
