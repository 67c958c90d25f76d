"""libclblast_cblas.so under Netlib's testers for C and for Fortran, and in what they leave out."""

import ctypes
import mmap
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_double, c_float, c_size_t
from pathlib import Path

import numpy as np
import pytest
from c_library import INCLUDE, LIB, exported
from checkout import ROOT
from lacking import is_llvmpipe, require
from processes import library_path, run_process
from reference import assert_close, assert_product, random, same_bits, widen
from slow import slow, slow_if

LIBRARY, HEADER = LIB / "libclblast_cblas.so", INCLUDE / "clblast_cblas.h"
NETLIB_HEADER = INCLUDE / "clblast_netlib_c.h"
DTYPES = dict(s="float32", d="float64", c="complex64", z="complex128")
TESTERS = [f"x{precision}cblat{level}" for level in "123" for precision in DTYPES]
ROW_MAJOR, COLUMN_MAJOR, NO_TRANS, UPPER, LOWER = 101, 102, 111, 121, 122


@pytest.fixture(scope="module")
def netlib():
    """The folder of Debian's libblas-test, unless NETLIB_TESTERS names another."""
    found = [path.parent for path in Path("/usr/lib").glob("*/blas/xscblat1")]
    folder = os.environ.get("NETLIB_TESTERS") or next(iter(found), None)
    assert folder, "Netlib's testers were not found: install libblas-test"
    return Path(folder)


def with_fewer_sizes(settings, folder):
    copy = folder / settings.name
    copy.write_text(
        re.sub(r"\d+( +NUMBER OF VALUES OF N\n)[\d ]+", r"3\g<1>0 2 9 ", settings.read_text())
    )
    return copy


@pytest.fixture(scope="module")
def run_tester(netlib, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_in")
    (folder / "libblas.so.3").symlink_to(LIBRARY)
    path = library_path(folder)

    def run(tester, **environment):
        """Fortran's testers have names such as xblat3s, and write a file in the folder."""
        is_fortran = tester.startswith("xblat")
        letter, level = (tester[-1], tester[-2]) if is_fortran else (tester[1], tester[-1])
        name = f"{letter}blat{level}.in" if is_fortran else f"{letter}in{level}"
        settings = os.devnull if level == "1" else netlib / name
        if level == "3" and is_llvmpipe():
            settings = with_fewer_sizes(settings, folder)
        command = ["sh", "-c", 'cd "$2"; exec "$0" < "$1"', netlib / tester, settings, folder]
        process = run_process(command, LD_LIBRARY_PATH=path, LD_BIND_NOW=1, **environment)
        if is_fortran and level != "1":
            process.stdout += (folder / f"{letter}blat{level}.out").read_text()
        return process

    return run


@pytest.mark.parametrize("tester", [slow_if(x[1] in "dc", x) for x in TESTERS])
def test_netlibs_tester_passes(netlib, run_tester, tester):
    """A tester exits with 0 even if it fails, so each routine must be seen to pass."""
    require(DTYPES[tester[1]])
    process = run_tester(tester)
    report, errors = process.stdout, process.stderr
    if is_llvmpipe():  # its compiler raises this flag, and Fortran says so at the end
        errors = re.sub("Note: .* signalling: IEEE_INVALID_FLAG\n", "", errors)
    assert process.returncode == 0 and not errors, report + errors
    assert not re.search(r"FAIL|FATAL|SUSPECT|\*\*\*", report), report
    if tester.endswith("1"):
        assert report.count("----- PASS -----") == report.count("Test of subprogram") == 10
        return
    routines = re.findall(r"^cblas_\w+", (netlib / f"{tester[1]}in{tester[-1]}").read_text(), re.M)
    assert len(routines) >= 6 and "END OF TESTS" in report
    assert report.count("PASSED THE TESTS OF ERROR-EXITS") == len(routines), report
    for routine in routines:  # once for each layout
        assert len(re.findall(rf"{routine} +PASSED THE .*COMPUTATIONAL", report)) == 2, report


@pytest.mark.parametrize("level", "123")
@pytest.mark.parametrize("letter", ["s", *map(slow, "dcz")])
def test_netlibs_fortran_tester_passes(netlib, run_tester, letter, level):
    require("float64" if letter + level == "s1" else DTYPES[letter])  # for sdsdot
    process = run_tester(f"xblat{level}{letter}")
    report = process.stdout
    assert process.returncode == 0, report + process.stderr
    assert not re.search(r"FAIL|FATAL|SUSPECT|\*\*\*", report), report
    if level == "1":
        assert report.count("----- PASS -----") == report.count("Test of subprogram") >= 10
        return
    count = (netlib / f"{letter}blat{level}.in").read_text().count(" T PUT F FOR NO TEST")
    passes = [report.count(f"PASSED THE {what}") for what in ("TESTS OF ERROR", "COMPUTATIONAL")]
    assert passes == [count, count] and count >= 6, report


@pytest.mark.parametrize("tester", TESTERS)
def test_a_tester_has_no_blas_but_ours_and_ours_none_but_the_device(run_tester, tester):
    process = run_tester(tester, CLBLAST_DEVICE="no such device", LD_DEBUG="bindings")
    bindings = re.findall(r" to (\S+) \[\d+\]: normal symbol `(cblas_\w+)", process.stderr)
    providers = {Path(file).name for file, symbol in bindings if symbol != "cblas_xerbla"}
    assert providers == {"libblas.so.3"}  # the link to ours
    # The testers of levels 2 and 3 have an error handler of their own, which returns.
    if tester.endswith("1"):
        assert process.returncode == 1 and "no device matches" in process.stderr
    else:
        assert "FAIL" in process.stdout and "COMPUTATIONAL TESTS (" not in process.stdout


def test_the_library_and_its_headers_have_netlibs_functions(netlib):
    theirs, ours = exported(netlib / "libblas.so.3"), exported(LIBRARY)
    in_c = {name for name in theirs if name.startswith("cblas_")}
    in_fortran = {x for x in theirs - in_c if x.endswith("_") and not re.search("sub_|xerbla", x)}
    extras = set(re.findall(r"(cblas_\w+)\(", NETLIB_HEADER.read_text()))
    assert (len(in_c) > 140, len(in_fortran) > 140, len(extras)) == (True, True, 32)
    assert set(re.findall(r"(cblas_\w+)\(", HEADER.read_text())) == in_c
    expected = in_c | extras | in_fortran | {f"{name}64_" for name in in_fortran} | {"RowMajorStrg"}
    assert {x for x in ours if not re.fullmatch(r"scipy_\w+|cblas_\w+64_", x)} == expected


@pytest.mark.parametrize("language", [["c", "-std=c89"], ["c++"]], ids=["C", "C++"])
def test_the_header_stands_alone(language):
    options = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    subprocess.run(["cc", *options, "-x", *language, HEADER, NETLIB_HEADER], check=True)


def call(name, *arguments, returns=None):
    """Arrays go as pointers to their first elements."""
    require(DTYPES.get(name[0], "float32"))  # or the refusal would end the process
    function = ctypes.CDLL(LIBRARY)[f"cblas_{name}"]
    function.restype = returns
    return function(*(x.ctypes if isinstance(x, np.ndarray) else x for x in arguments))


def test_a_wrong_argument_is_named_and_ends_the_program():
    """On gerc, in whose turn Netlib's testers try the error exits of geru."""
    code = (
        f"import ctypes; ctypes.CDLL({str(LIBRARY)!r})"
        ".cblas_cgerc(101, 2, 3, bytes(8), None, 1, None, 1, None, 2); print('went on')"
    )
    process = run_process([sys.executable, "-c", code])
    assert (process.returncode, process.stdout) == (1, "")
    assert process.stderr.startswith("Parameter 10 to routine cblas_cgerc was incorrect\nlda is ")


def fortran(name, *arguments, returns=None):
    """With 64-bit integers."""
    function = ctypes.CDLL(LIBRARY)[f"{name}_64_"]
    function.restype = returns
    arrays = [x if isinstance(x, bytes) else np.asarray(x) for x in arguments]
    return function(*(x if isinstance(x, bytes) else x.ctypes for x in arrays))


def test_fortrans_names_with_64_bit_sizes():
    a, c = random((3, 3)), np.zeros((3, 3), "float32")
    one, zero = np.float32([1, 0])
    fortran("sgemm", b"Transpose", b"n", 3, 3, 3, one, a, 3, a, 3, zero, c, 3)
    assert_product(c, a, a.T)
    x = np.float32([1, -5, 2])
    assert fortran("isamax", 3, x, 1, returns=ctypes.c_int64) == 2
    assert fortran("sdot", 3, x, -1, x, 1, returns=c_float) == 29
    assert fortran("sasum", -(1 << 32) + 3, x, 1, returns=c_float) == 0


def test_without_a_handler_fortrans_wrong_argument_ends_the_program():
    code = f"import ctypes; ctypes.CDLL({str(LIBRARY)!r}).strsv_(b'U', b'X', *[bytes(4)] * 6)"
    process = run_process([sys.executable, "-c", code])
    assert process.returncode == 1
    assert process.stderr.startswith("Parameter 2 to routine strsv_ was incorrect\ntrans is none")


def test_clblasts_further_routines():
    x, z = np.float32([3, -1, 4, -5]), np.ones(8, "float32")
    assert call("ssum", 4, x, 1, returns=c_float) == 1
    found = [call(name, 4, x, 1, returns=ctypes.c_int) for name in ("isamin", "ismax", "ismin")]
    assert found == [1, 2, 3]
    call("shad", 4, c_float(2), x, 1, x, 1, c_float(1), z, 2)
    assert z.tolist() == [19, 1, 3, 1, 33, 1, 51, 1]
    call("somatcopy", ROW_MAJOR, NO_TRANS + 1, 2, 2, c_float(2), x, 2, z, 3)
    assert z[:5].tolist() == [6, 8, 3, -2, -10]
    window = (151, 1, 1, 4, 1, 2, 0, 0, 1, 1, 1, 1)
    call("sim2col", *window, x, z)
    assert z[:7].tolist() == [3, -1, 4, -1, 4, -5, 51]
    call("scol2im", *window, z, x)
    assert x.tolist() == [6, -3, 12, -10]


def test_the_mixed_dots_sum_in_double_precision():
    require("float64")
    x, y = np.float32([1 << 24, 9, 1, 9, -(1 << 24)]), np.float32([1, 1 + 2**-20, 1])
    assert call("dsdot", 3, x, 2, y, -1, returns=c_double) == 1 + 2**-20
    assert call("sdsdot", 2, c_float(-(1 << 24)), x, 2, y, 1, returns=c_float) == 1 + 2**-20
    assert call("sdsdot", 0, c_float(5), None, 1, None, 1, returns=c_float) == 5


@pytest.mark.parametrize(("letter", "real"), [("s", c_float), ("d", c_double)])
def test_a_modified_rotation_zeroes_its_second_element(letter, real):
    d1, d2, x1, param = (np.array(values, real) for values in ([1], [1], [2], [9] * 5))
    call(f"{letter}rotmg", d1, d2, x1, real(1), param)
    assert (x1[0], param.tolist()) == (2.5, [0, 9, -0.5, 0.5, 9])
    x, y = np.array([2, 7, 4], real), np.array([0, 1], real)
    call(f"{letter}rotm", 2, x, 2, y, -1, param)
    assert (x.tolist(), y.tolist()) == ([2.5, 7, 4], [-2, 0])


@pytest.mark.parametrize(("dtype", "real"), [("complex64", c_float), ("complex128", c_double)])
def test_complex_rotations_and_magnitudes(dtype, real):
    letter, part = "cs" if real is c_float else "zd"
    a, b, s = (np.array([value], dtype) for value in (3j, 4, 0))
    c = np.zeros(1, real)
    call(f"{letter}rotg", a, b, c, s)
    assert_close(np.hstack([a, b, c, s]), np.array([5j, 4, 0.6, 0.8j]), 5, 1)
    x, y = np.array([1 + 2j], dtype), np.array([4j], dtype)
    call(f"{letter}{part}rot", 1, x, 1, y, 1, real(0.5), real(0.25))
    assert (x[0], y[0]) == (0.5 + 2j, -0.25 + 1.5j)
    assert call(f"{part}cabs1", y, returns=real) == 1.75


def test_level_1_with_increments_of_zero():
    x, y = np.float32([1, 2, 4]), np.float32([10, 20, 30])
    call("saxpy", 3, c_float(2), x, 0, y, 1)
    assert y.tolist() == [12, 22, 32]
    call("saxpy", 3, c_float(2), x, 1, y, 0)
    assert y.tolist() == [26, 22, 32]
    call("scopy", 3, x, 1, y, 0)
    assert y.tolist() == [4, 22, 32]
    call("sswap", 3, x, 0, y, 1)
    assert (x.tolist(), y.tolist()) == ([32, 2, 4], [1, 4, 22])
    assert call("sdot", 3, x, 0, y, 1, returns=c_float) == 32 * 27


@pytest.mark.parametrize(("n", "step"), [(-1, 1), (0, 1), (2, 0), (2, -1)])
def test_level_1_does_nothing_where_reference_blas_does_nothing(n, step):
    x = np.float32([3, 4])
    call("sscal", n, c_float(2), x, step)
    assert x.tolist() == [3, 4]
    assert call("sasum", n, x, step, returns=c_float) == 0
    assert call("isamax", n, x, step, returns=c_size_t) == 0


def test_an_empty_complex_dot_is_zero():
    dot = np.complex64([np.nan])
    call("cdotc_sub", 0, None, 1, None, 1, dot)
    assert dot[0] == 0


def test_what_a_zero_factor_leaves_unread_may_be_null_or_nan():
    a, c = np.float32([[2]]), np.float32([[np.nan]])
    shape = (ROW_MAJOR, NO_TRANS, NO_TRANS, 1, 1, 1)
    call("sgemm", *shape, c_float(1), a, 1, a, 1, c_float(0), c, 1)
    call("sgemm", *shape, c_float(0), None, 1, None, 1, c_float(2), c, 1)
    assert c[0, 0] == 8


def fenced(data, shift):
    """A copy, `shift` bytes into pages of its own, with a page that faults after every row."""
    page = mmap.PAGESIZE
    memory = mmap.mmap(-1, 2 * page * len(data))
    copy = np.ndarray(data.shape, data.dtype, memory, shift, (2 * page, data.itemsize))
    copy[...] = data
    for row in range(len(data)):
        fence = ctypes.c_void_p(copy[row].ctypes.data - shift + page)
        assert ctypes.CDLL(None).mprotect(fence, c_size_t(page), 0) == 0
    return copy


# Complex numbers that are aligned only as their parts are go through a copy, even on a CPU.
@pytest.mark.parametrize("shift", [0, 8], ids=["aligned", "half aligned"])
class TestGapsAreNotTouched:
    LD = 2 * mmap.PAGESIZE // 16
    ALPHA, BETA = np.array([0.5 - 1j]), np.array([2 + 1j])

    @pytest.mark.parametrize("n", [3, 40], ids=["short rows", "long rows"])
    def test_gemm(self, shift, n):
        given = [random(shape, "complex128", 1) for shape in [(5, 7), (7, n), (5, n)]]
        a, b, c = (fenced(x, shift) for x in given)
        operands = (self.ALPHA, a, self.LD, b, self.LD, self.BETA, c, self.LD)
        call("zgemm", ROW_MAJOR, NO_TRANS, NO_TRANS, 5, n, 7, *operands)
        assert_product(c.copy(), *given, self.ALPHA[0], self.BETA[0])

    def test_vectors_that_run_backwards(self, shift):
        given = [random((6, 1), "complex128", seed) for seed in (1, 2)]
        x, y = (fenced(each, shift) for each in given)
        call("zaxpy", 6, self.ALPHA, x, self.LD, y, -self.LD)
        term = self.ALPHA * widen(given[0][::-1])
        assert_close(y.copy(), term + given[1], abs(term) + abs(given[1]), 1)

    @pytest.mark.parametrize("layout", [ROW_MAJOR, COLUMN_MAJOR])
    @pytest.mark.parametrize("triangle", [UPPER, LOWER])
    def test_the_other_triangle(self, shift, layout, triangle):
        before, a = random((4, 4), "complex128"), random((4, 1), "complex128")
        c = fenced(before, shift)
        lda = 1 if layout == ROW_MAJOR else 4
        operands = (self.ALPHA, a, lda, np.array([0j]), c, self.LD)
        call("zsyrk", layout, triangle, NO_TRANS, 4, 1, *operands)
        below = np.tri(4, dtype=bool)
        written = below if (triangle == LOWER) == (layout == ROW_MAJOR) else below.T
        exact = self.ALPHA * widen(a) * a.T
        assert_close(c[written], exact[written], abs(exact[written]), 2)
        assert same_bits(c[~written], before[~written])


def test_threads_fill_interleaved_blocks_of_one_matrix():
    m, n, k, width = 150, 8 * 37, 90, 37
    a, b, c = random((m, k)), random((k, n), seed=1), np.full((m, n), np.nan, "float32")

    def fill(first):
        operands = (c_float(1), a, k, b[:, first:], n, c_float(0), c[:, first:], n)
        call("sgemm", ROW_MAJOR, NO_TRANS, NO_TRANS, m, width, k, *operands)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(fill, range(0, n, width)))
    assert_product(c, a, b)


def test_the_pages_example(tmp_path):
    page = (ROOT / "docs" / "cblas.md").read_text()
    source, commands = re.findall(r"```(?:c|sh)\n(.*?)```", page, re.DOTALL)
    (tmp_path / "product.c").write_text(source)
    build = "\n".join(commands.splitlines()[:2]).replace("python", sys.executable)
    process = run_process(["sh", "-ec", f'cd "$0"\n{build}\n./a.out', tmp_path])
    assert process.stdout == "19 22 43 50\n", process.stderr
