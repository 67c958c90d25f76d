"""How the C libraries reach programs: their symbols, the package, `make install`, the examples."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from c_library import (
    INCLUDE,
    LIB,
    ORIGINAL,
    ORIGINAL_INCLUDE,
    compile_program,
    constants,
    declarations,
    exported,
    needs_original,
)
from checkout import ROOT
from processes import library_path, run_process, run_python, succeed

EXAMPLE, PRODUCT = ROOT / "examples" / "sgemm.c", "58 64\n139 154\n"
FAST_BUILD = ["CFLAGS=-O0", "CXXFLAGS=-O0"]
LIBRARY = LIB / "libclblast.so.1"


def config(*flags):
    return succeed(sys.executable, "-m", "clblast", "config", *flags).strip()


def loaded_clblast(program, **environment):
    found = re.search(r"libclblast.so.1 => (.*) \(", succeed("ldd", program, **environment))
    return Path(found[1]).resolve()


def test_the_library_exports_its_interface_alone_and_has_no_python():
    in_c = {name for name in exported(LIBRARY) if not name.startswith("_Z")}
    assert in_c == {*declarations(), "CLBlastGetLastError", "CLBlastMatmul"}
    assert not re.search(r"\b_?Py", succeed("nm", "--dynamic", LIBRARY))
    dynamic = succeed("readelf", "--dynamic", LIBRARY)
    assert "soname: [libclblast.so.1]" in dynamic
    assert "python" not in dynamic


@needs_original
def test_the_header_has_all_of_clblasts_functions_and_values():
    def types(folder):
        return {name: [kind for kind, _ in each] for name, each in declarations(folder).items()}

    assert len(types(ORIGINAL_INCLUDE)) == 235
    assert types(ORIGINAL_INCLUDE).items() <= types(INCLUDE).items()
    assert constants(ORIGINAL_INCLUDE).items() <= constants().items()


@needs_original
def test_the_library_exports_clblasts_templates():
    header = (ORIGINAL_INCLUDE / "clblast.h").read_text()
    names = set(re.findall(r"StatusCode (?:PUBLIC_API )?(\w+)\(", header))
    mangled = "|".join(f"_ZN7clblast{len(name)}{name}[IE]" for name in names)
    theirs = {symbol for symbol in exported(ORIGINAL) if re.match(mangled, symbol)}
    assert len(theirs) > 280 and theirs <= exported(LIBRARY)


@needs_original
def test_a_cpp_binary_that_was_built_for_clblast_runs_unchanged(tmp_path):
    source, link = ROOT / "examples" / "tune_axpy.cpp", [ORIGINAL, "-lOpenCL"]
    program = compile_program(source, tmp_path / "tune", include=ORIGINAL_INCLUDE, link=link)
    output = succeed(program, LD_LIBRARY_PATH=library_path(LIB), LD_BIND_NOW=1)
    assert output.endswith("3 * 2 + 1 = 7\n")


@needs_original
def test_a_binary_that_was_built_for_clblast_runs_unchanged(tmp_path):
    link = [ORIGINAL, f"-Wl,--enable-new-dtags,-rpath,{Path(ORIGINAL).parent}", "-lOpenCL"]
    program = compile_program(EXAMPLE, tmp_path / "sgemm", include=ORIGINAL_INCLUDE, link=link)
    assert loaded_clblast(program, LD_LIBRARY_PATH=None) != LIBRARY
    assert loaded_clblast(program, LD_LIBRARY_PATH=config("--libdir")) == LIBRARY
    assert succeed(program, LD_LIBRARY_PATH=library_path(LIB)) == PRODUCT


@pytest.mark.parametrize(
    ("compiler", "example", "ending"),
    [("cc", "sgemm.c", PRODUCT), ("c++", "tune_axpy.cpp", "3 * 2 + 1 = 7\n")],
)
def test_the_examples_build_with_the_packages_flags(tmp_path, compiler, example, ending):
    program, flags = tmp_path / "example", shlex.split(config("--cflags", "--libs"))
    succeed(
        compiler, "-Wall", "-Wextra", "-Werror", ROOT / "examples" / example, *flags, "-o", program
    )
    assert loaded_clblast(program) == LIBRARY
    assert succeed(program).endswith(ending)


def test_config_names_its_folders():
    assert Path(config("--includedir"), "clblast_c.h").exists()
    assert Path(config("--libdir"), "libclblast.so").exists()
    assert [line.split()[0] for line in config().splitlines()] == [
        "--cflags",
        "--libs",
        "--includedir",
        "--libdir",
        "--cmakedir",
        "--pkgconfigdir",
    ]
    assert Path(config("--cmakedir"), "CLBlastConfig.cmake").exists()
    assert Path(config("--pkgconfigdir"), "clblast.pc").exists()


def test_the_header_and_pkg_config_are_those_of_clblast_1_7(tmp_path):
    (source := tmp_path / "version.c").write_text(
        """#include <clblast_c.h>
        _Static_assert(CLBLAST_VERSION_MINOR == 7 && CLBLAST_VERSION_PATCH == 0, "");
        _Static_assert(CL_TARGET_OPENCL_VERSION == 110, "");
        void *old_call(void) { return clCreateCommandQueue(0, 0, 0, 0); }
        """
    )
    process = run_process(["cc", "-fsyntax-only", "-Wall", f"-I{INCLUDE}", source])
    assert (process.returncode, process.stderr) == (0, "")
    codes = ["InvalidVectorZ", "InvalidIncrementZ", "InsufficientMemoryZ"]
    assert [constants()[name] for name in codes] == [-2038, -2037, -2036]
    assert "Version: 1.7.0" in (LIB / "pkgconfig" / "clblast.pc").read_text()


def test_threads_race_into_the_first_call_and_work_is_left_queued(tmp_path):
    program = compile_program(ROOT / "tests/api/programs/first_calls.c", tmp_path / "first")
    # The second time, only PoCL's cache is empty, so it is still compiling at the exit.
    for pocl in [{}, dict(POCL_CACHE_DIR=tmp_path / "pocl")]:
        printed = succeed(program, CLBLAST_CACHE=tmp_path / "cache", **pocl)
        assert list(map(float, printed.split())) == [100 * i * i for i in range(8)]


@needs_original
@pytest.mark.parametrize("first", ["the original", "the package"])
def test_the_package_and_clblast_share_a_process(first):
    loads = [f"ctypes.CDLL({ORIGINAL!r}, ctypes.RTLD_GLOBAL)", "import clblast"]
    run_python(
        f"""
        import ctypes
        {"; ".join(loads if first == "the original" else loads[::-1])}
        from c_calls import Call
        from c_library import Library, ORIGINAL, ours
        from reference import check_axpy

        original = Library(ORIGINAL)
        for library in [original, ours(), original]:
            check_axpy(1000)
            Call("Saxpy").check(library)
        assert Call("Saxpy", n=0).run(original)[0] == "InvalidDimension"
        assert Call("Saxpy", n=0).run(ours())[0] == "Success"
        """
    )


def make(*arguments):
    """Runs make, where any use of Python would fail."""
    command = ["make", "-C", ROOT, f"-j{os.cpu_count()}", "PYTHON=false", "VENV=/nowhere"]
    return run_process([*command, *arguments], PREFIX=None, MAKEFLAGS=None)


def test_install_has_no_default_prefix():
    process = make("install")
    assert process.returncode != 0
    assert "PREFIX=" in process.stderr


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="`make test` installs pkg-config")
@pytest.mark.large
def test_an_installation_serves_pkg_config_and_cmake(tmp_path):
    prefix = tmp_path / "my prefix"
    process = make("install", f"PREFIX={prefix}", f"BUILD={tmp_path / 'build'}", *FAST_BUILD)
    assert process.returncode == 0, process.stderr
    for folder, installed in [(INCLUDE, prefix / "include"), (LIB, prefix / "lib")]:
        assert {path.name for path in folder.iterdir()} <= {
            path.name for path in installed.iterdir()
        }

    assert_build_tools_find(prefix, tmp_path)


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="`make test` installs pkg-config")
def test_the_package_serves_pkg_config_and_cmake(tmp_path):
    assert_build_tools_find(LIB.parent, tmp_path)


def assert_build_tools_find(prefix, folder):
    for package, name in [("clblast", "by_pkg_config"), ("clblast-static", "static_by_pkg_config")]:
        query = ["pkg-config", "--cflags", "--libs", f"{package} >= 1.6"]
        flags = shlex.split(succeed(*query, PKG_CONFIG_PATH=prefix / "lib" / "pkgconfig"))
        succeed("cc", EXAMPLE, *flags, "-o", folder / name)

    (folder / "CMakeLists.txt").write_text(
        f"""
        cmake_minimum_required(VERSION 3.19)
        project(example C)
        foreach(version "" 1.5 "1.7.0;EXACT" 1.5...<2)
          find_package(CLBlast ${{version}} REQUIRED)
        endforeach()
        add_executable(by_cmake "{EXAMPLE}")
        target_link_libraries(by_cmake clblast)
        add_executable(static_by_cmake "{EXAMPLE}")
        target_link_libraries(static_by_cmake clblast_static)
        install(TARGETS by_cmake)
        foreach(version 1.8 1.5...<1.7)
          find_package(CLBlast ${{version}} QUIET)
          if(CLBlast_FOUND)
            message(FATAL_ERROR "found ${{version}}")
          endif()
        endforeach()
        """
    )
    succeed("cmake", "-S", folder, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", folder)
    succeed("cmake", "--install", folder, "--prefix", folder)

    for name in ("by_pkg_config", "by_cmake", "bin/by_cmake"):
        assert loaded_clblast(folder / name) == prefix / "lib" / "libclblast.so.1"
        assert succeed(folder / name) == PRODUCT
    for name in ("static_by_pkg_config", "static_by_cmake"):
        assert "libclblast" not in succeed("ldd", folder / name)
        assert succeed(folder / name) == PRODUCT
