"""python -m clblast run: where a program's calls go, and that it notices nothing."""

import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from c_library import LIB, compile_program
from processes import environment, run_process

RUN = [sys.executable, "-m", "clblast", "run"]


def routes(process):
    """By function, the counts of its calls in the report's columns."""
    rows = re.findall(r"^(\w+)((?: +\d+){4})$", process.stderr, re.M)
    return {name: [int(x) for x in counts.split()] for name, counts in rows}


@pytest.fixture
def run_script(tmp_path):
    def run(code, *options, **variables):
        script = tmp_path / "a script.py"
        script.write_text(textwrap.dedent(code))
        process = run_process([*RUN, "--report", *options, script], **variables)
        assert process.returncode == 0, process.stderr
        return process

    return run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = Path(__file__).parent / "programs" / "unchanged.c"
    output = tmp_path_factory.mktemp("unchanged") / "program"
    return compile_program(source, output, link=["-l:libblas.so.3"])


def test_numpy_and_scipy_reach_the_device(run_script):
    code = """
        import numpy as np, scipy.linalg.blas as blas
        a, b = np.random.default_rng(0).integers(-3, 4, (2, 70, 70))
        x, y = np.float32([a, b])
        assert np.array_equal(x @ y, a @ b) and np.array_equal(x @ x.T, a @ a.T)
        assert np.array_equal(blas.sgemm(2, x, y, 1, x, trans_a=True), 2 * a.T @ b + a)
        assert np.array_equal(blas.strmm(1, x, y), np.triu(a) @ b)
    """
    taken = routes(run_script(code, "--always", PYTHONWARNINGS="error"))
    for name in ["scipy_cblas_sgemm64_", "scipy_cblas_ssyrk64_", "scipy_sgemm_", "scipy_strmm_"]:
        assert taken[name] == [1, 0, 0, 0]


def test_little_work_never_loads_a_driver(run_script):
    code = """
        import numpy as np
        for n in (8, 8, 400):
            assert (np.ones((n, n), "f") @ np.ones((n, n), "f") == n).all()
    """
    process = run_script(code, CLBLAST_DEVICE="nonesuch")
    assert routes(process) == {"scipy_cblas_sgemm64_": [0, 2, 1, 0]}
    assert "failed" not in process.stderr


def test_a_forked_pool_uses_its_own_blas(run_script):
    code = """
        import multiprocessing, numpy as np

        def product(n):
            return float((np.ones((n, n), "f") @ np.ones((n, n), "f"))[0, 0])

        assert product(70) == 70
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(product, [70, 71, 72]) == [70, 71, 72]
    """
    assert routes(run_script(code, "--always")) == {"scipy_cblas_sgemm64_": [1, 0, 0, 0]}


def test_the_driver_leaves_the_programs_signals_alone(run_script):
    code = """
        import os, re, signal, numpy as np

        def handlers():
            masks = re.findall("Sig(?:Cgt|Ign):(.*)", open("/proc/self/status").read())
            return [int(x, 16) % 2**31 for x in masks]  # the C library's own lie above

        seen = []
        signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))
        before = handlers()
        for n in (70, 70, 3, 200):
            np.ones((n, n), "f") @ np.ones((n, n), "f")
        assert handlers() == before
        os.kill(os.getpid(), signal.SIGUSR1)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        os.kill(os.getpid(), signal.SIGALRM)
        assert signal.sigwait([signal.SIGALRM]) and seen
    """
    process = run_script(code, "--always", OPENBLAS_NUM_THREADS=1, PYTHONWARNINGS="ignore")
    assert routes(process)["scipy_cblas_sgemm64_"] == [4, 0, 0, 0]


def test_each_private_library_keeps_its_own_blas(tmp_path):
    for answer in (1, 2):
        blas, user = tmp_path / f"blas{answer}.c", tmp_path / f"user{answer}.c"
        blas.write_text(f"double ddot_(void) {{ return {answer}; }}")
        user.write_text("double ddot_(void); int ask(void) { return (int)ddot_(); }")
        library = compile_program(blas, blas.with_suffix(".so"), "-shared", "-fPIC", link=[])
        compile_program(user, user.with_suffix(".so"), "-shared", "-fPIC", link=[library])
    code = "import ctypes, sys; print([x.ask() for x in [*map(ctypes.CDLL, sys.argv[1:])]])"
    users = sorted(tmp_path.glob("user*.so"))
    assert run_process([*RUN, "--", sys.executable, "-c", code, *users]).stdout == "[1, 2]\n"


def test_a_program_on_the_systems_blas(program):
    process = run_process([*RUN, "--report", "--always", "--", program, 70, 2])
    assert process.stdout == "140 4\nSGEMM  refused 8\n", process.stderr
    assert routes(process)["sgemm_"] == [2, 0, 0, 1]
    assert routes(process)["cblas_sdot"] == [0, 1, 0, 0]


def test_without_a_device_the_program_goes_on(program):
    command = [*RUN, "--report", "--always", "--", program, 70, 2]
    process = run_process(command, CLBLAST_DEVICE="nonesuch")
    assert process.stdout.startswith("140 4\n") and routes(process)["sgemm_"] == [0, 0, 0, 3]
    assert "The device failed: CLBLAST_DEVICE: no device matches" in process.stderr


def test_preloading_alone_passes_calls_on_silently(program):
    variables = dict(LD_PRELOAD=LIB / "libclblast_cblas.so", CLBLAST_DEVICE="nonesuch")
    process = run_process([program, 70, 2], **variables)
    assert (process.stdout, process.stderr) == ("140 4\nSGEMM  refused 8\n", "")


@pytest.mark.parametrize("script", [["echo.py"], ["-m", "echo"]])
def test_arguments_streams_and_the_status_pass_through(script, tmp_path):
    arguments = ["--report", "a b", "", "--", "-h"]
    (tmp_path / "echo.py").write_text("import sys; print(sys.argv[1:], input()); sys.exit(7)")
    options = dict(input="typed", capture_output=True, text=True, env=environment(), cwd=tmp_path)
    process = subprocess.run([*RUN, *script, *arguments], **options)
    assert (process.returncode, process.stdout, process.stderr) == (7, f"{arguments} typed\n", "")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGPIPE])
def test_signals_pass_through(number):
    assert run_process([*RUN, "--", "sh", "-c", f"kill -{number} $$"]).returncode == -number


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ([], 2, "give a Python script"),
        (["--device", "nonesuch", "script.py"], 2, "no device matches"),
        (["--", "nonesuch"], 127, "nonesuch: No such file"),
        (["--report", "--", sys.executable, "-c", ""], 0, "saw no BLAS calls"),
    ],
)
def test_what_cannot_be_done_is_said(arguments, status, complaint):
    process = run_process([*RUN, *arguments])
    assert process.returncode == status and complaint in process.stderr
