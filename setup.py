"""Compiles the core once, and links it into the extension and into each C library."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, ExecError, SetupError

CORE = ["runtime", "problem", "database", "dispatch", "ops", "routines", "tuner", "api/classic"]

STANDARDS = {".c": "-std=c11", ".cpp": "-std=c++11"}
COMPILE_FLAGS = ["-D_DEFAULT_SOURCE", "-fvisibility=hidden", "-pthread"]
COMPILE_FLAGS += ["-Icsrc", "-Iclblast/include", "-isystem", numpy.get_include()]
if "-O" not in os.environ.get("CFLAGS", ""):
    COMPILE_FLAGS.append("-O2")  # CFLAGS replaces Python's own flags, its optimisation included
IS_MACOS = sys.platform == "darwin"
IS_FOR_WINDOWS = sysconfig.get_platform().startswith("win")  # _PYTHON_HOST_PLATFORM can say so
# A DLL holds MinGW's runtime, and so needs only what comes with Windows.
LINK_FLAGS = ["-pthread", "-static", "-s"] if IS_FOR_WINDOWS else ["-pthread", "-lm", "-ldl"]

NO_OPENCL = """the OpenCL headers were not found. Install them:
  Debian, Ubuntu:  apt install ocl-icd-opencl-dev
  Fedora:          dnf install opencl-headers OpenCL-ICD-Loader-devel
  Windows:         set CPATH to the folder that holds Khronos's CL/cl.h. The compiler must be
                   MinGW-w64's gcc"""


def find(folder: str, pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path(folder).rglob(pattern))


def sources(folders: list[str]) -> list[str]:
    return [x for name in folders for kind in STANDARDS for x in find(f"csrc/{name}", f"*{kind}")]


def embedded_source() -> str:
    files = [*find("kernels", "*.cl"), *find("database", "*.txt")]
    command = ["awk", "-f", "csrc/embed.awk", *files]
    return subprocess.check_output(command, env={**os.environ, "LC_ALL": "C"}, encoding="utf-8")


def describe_libraries(folder: Path) -> None:
    """Adds the files for CMake and pkg-config, which find the package from their own place."""
    cmake, pkg_config = folder / "cmake" / "CLBlast", folder / "pkgconfig"
    cmake.mkdir(parents=True, exist_ok=True)
    for source in find("csrc/packaging", "*.cmake"):
        shutil.copy(source, cmake)
    pkg_config.mkdir(exist_ok=True)
    for source in map(Path, find("csrc/packaging", "*.pc")):
        text = source.read_bytes().replace(b" -ldl", b"" if IS_FOR_WINDOWS else b" -ldl")
        (pkg_config / source.name).write_bytes(b"prefix=${pcfiledir}/../..\n" + text)


class BuildCore(build_ext):
    def build_extension(self, extension: Extension) -> None:
        self.require_opencl_headers()
        self.core = self.compile([self.generate("embedded.c", embedded_source()), *sources(CORE)])
        self.link_extension(extension, self.objects_with_core("python"))

    def run(self) -> None:
        super().run()
        folder = Path(self.get_ext_fullpath("clblast._core")).with_name("lib")
        folder.mkdir(exist_ok=True)
        objects = self.objects_with_core("api/clblast")
        self.link_libraries(folder, objects, self.objects_with_core("api/cblas"))
        archive = folder / "libclblast.a"
        archive.unlink(missing_ok=True)
        self.spawn([os.environ.get("AR", "ar"), "qcs", str(archive), *self.listed(objects)])
        describe_libraries(folder)

    def objects_with_core(self, folder: str) -> list[str]:
        return [*self.compile(sources([folder])), *self.core]

    def compile(self, files: list[str]) -> list[str]:
        """Compiles, on all cores, each source whose object is older than it or than any header."""
        headers = [*find("csrc", "*.h"), *find("clblast/include", "*.h"), "setup.py"]
        changed = max(map(os.path.getmtime, headers))

        def object_of(source: str) -> str:
            [path] = self.compiler.object_filenames([source], output_dir=self.build_temp)
            age = os.path.getmtime(path) if os.path.exists(path) and not self.force else -1
            if age < max(changed, os.path.getmtime(source)):
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                self.compile_file(source, path, [STANDARDS[Path(source).suffix], *COMPILE_FLAGS])
            return path

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(object_of, files))

    def compile_file(self, source: str, path: str, flags: list[str]) -> None:
        self.compiler.compile([source], self.build_temp, extra_postargs=flags)

    def link_extension(self, extension: Extension, objects: list[str]) -> None:
        extension.extra_objects = extension.depends = objects
        super().build_extension(extension)

    def link_libraries(self, folder: Path, clblast: list[str], cblas: list[str]) -> None:
        self.link_library("CXX", clblast, folder / "libclblast.so.1")
        self.link_library("CC", cblas, folder / "libclblast_cblas.so")
        (folder / "libclblast.so").unlink(missing_ok=True)
        (folder / "libclblast.so").symlink_to("libclblast.so.1")  # the name that -lclblast seeks

    def link_library(self, driver: str, objects: list[str], path: Path) -> None:
        """Links without Python's own flags, which would tie the library to this installation."""
        compiler = os.environ.get(driver) or sysconfig.get_config_var(driver)
        linker = shlex.split(f"{compiler} -shared {os.environ.get('LDFLAGS', '')}")
        name = f"-install_name,@rpath/{path.name}" if IS_MACOS else f"-soname,{path.name}"
        self.spawn([*linker, f"-Wl,{name}", *objects, *LINK_FLAGS, "-o", str(path)])

    def listed(self, objects: list[str]) -> list[str]:
        """The arguments that name these objects."""
        return objects

    def generate(self, name: str, text: str) -> str:
        """Writes a file only if it would change, so that its age decides on a rebuild."""
        path = Path(self.build_temp, name)
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return str(path)

    def require_opencl_headers(self) -> None:
        try:
            self.compile([self.generate("probe.c", '#include "runtime/system/opencl.h"\n')])
        except (CompileError, ExecError) as error:
            raise SetupError(f"{error}\nEither there is no C compiler, or {NO_OPENCL}") from None


class BuildForWindows(BuildCore):
    """Runs MinGW-w64 itself, so that the commands are the same on Windows and from Linux."""

    def run_gcc(self, driver: str, variable: str, *arguments: str) -> None:
        compiler = os.environ.get(driver, {"CC": "gcc", "CXX": "g++"}[driver])
        self.spawn([compiler, *shlex.split(os.environ.get(variable, "")), *arguments])

    def compile_file(self, source: str, path: str, flags: list[str]) -> None:
        python = [f"-isystem{folder}" for folder in self.compiler.include_dirs]
        flags = [*flags, *python, "-DNDEBUG", "-DMS_WIN64=", "-c", source, "-o", path]
        self.run_gcc("CXX" if source.endswith(".cpp") else "CC", "CFLAGS", *flags)

    def link_extension(self, extension: Extension, objects: list[str]) -> None:
        python = [f"-L{folder}" for folder in self.compiler.library_dirs]
        path = Path(self.get_ext_fullpath(extension.name))
        self.link_dll("CC", objects, path, *python, "-lpython3")

    def link_libraries(self, folder: Path, clblast: list[str], cblas: list[str]) -> None:
        for driver, objects, name in (("CXX", clblast, "clblast"), ("CC", cblas, "clblast_cblas")):
            exports = ["-Wl,--export-all-symbols,--version-script,csrc/packaging/exports.map"]
            exports += ["-Xlinker", f"--out-implib={folder / f'lib{name}.dll.a'}"]
            self.link_dll(driver, objects, folder / f"{name}.dll", *exports)

    def link_dll(self, driver: str, objects: list[str], path: Path, *flags: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        arguments = ["-shared", *self.listed(objects), *flags, *LINK_FLAGS, "-o", str(path)]
        self.run_gcc(driver, "LDFLAGS", *arguments)

    def listed(self, objects: list[str]) -> list[str]:
        """In a file, as they would outgrow a command line."""
        names = "".join(f'"{Path(name).as_posix()}"\n' for name in objects)
        return ["@" + self.generate("objects.txt", names)]


setup(
    ext_modules=[Extension("clblast._core", sources=[], extra_link_args=LINK_FLAGS)],
    cmdclass={"build_ext": BuildForWindows if IS_FOR_WINDOWS else BuildCore},
)
