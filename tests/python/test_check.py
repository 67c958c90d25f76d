"""python -m clblast check: its cases are right, and it reports each kind of fault."""

import re
import sys
import textwrap
from argparse import Namespace
from fractions import Fraction

import numpy as np
import pytest
from lacking import has
from processes import press_ctrl_c, run_process, start_in_terminal
from reference import DTYPES, random, widen
from slow import slow_if

import clblast
from clblast._check.cases import NAMES, Trial, applies
from clblast._check.factorisations import FACTORISATIONS
from clblast._check.trial import results_of, run, verify
from clblast._commands.check import _shares
from clblast._reference import WrongResult
from clblast._reference.matrices import matmul
from clblast._routines import ROUTINES

COMMAND = [sys.executable, "-m", "clblast", "check"]
BLAS_NAMES = [name for name in NAMES if name not in FACTORISATIONS]


@pytest.mark.parametrize("dtype", [slow_if(x in ("float16", "float64"), x) for x in DTYPES])
def test_every_case_passes(device, dtype):
    for name in NAMES if dtype == "float32" else BLAS_NAMES:
        for n, is_turned in [(37, True), (40, False)] * applies(name, dtype):
            outcome = run(Trial(name, dtype, n, is_turned), device)
            assert not outcome.fault and not outcome.warnings, outcome


@pytest.mark.parametrize("name", NAMES)
def test_no_case_accepts_a_result_that_has_lost_digits(device, name):
    is_double = has("float64") and applies(name, "float64") and name in BLAS_NAMES
    dtype = "float64" if is_double else "float32"
    error = 2.0**-20 if dtype == "float64" else 2.0**-11
    for n, is_turned in [(37, True), (40, False)]:
        trial = Trial(name, dtype, n, is_turned)
        call = trial.call()
        right = results_of(trial, call, device)
        wrong = [x + 1 if x.dtype.kind == "i" else x * (1 + error) for x in right]
        assert call.case.judge(right, slack=2) <= 1
        with pytest.raises(WrongResult, match="are wrong"):
            call.case.judge(wrong, slack=2)


def test_the_reference_product_has_more_digits_than_a_double():
    a, b = widen(random((2, 300), "float64"))
    exact = sum(Fraction(float(x)) * Fraction(float(y)) for x, y in zip(a, b, strict=True))
    error = Fraction(*matmul(a, b)[()].as_integer_ratio()) - exact
    assert abs(error) < 4 * np.finfo(np.longdouble).eps * abs(exact)


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_written_input_is_a_fault(device, is_turned):
    def axpy(x, y, alpha):
        clblast.axpy(x, y, alpha=alpha)
        clblast.scal(x, alpha=2)

    trial = Trial("axpy", "float32", 5, is_turned)
    with pytest.raises(WrongResult, match="memory outside the output was written"):
        verify(trial, trial.call()._replace(function=axpy), device)


def test_a_write_to_the_other_triangle_is_a_fault(device):
    trial = Trial("syr", "float32", 5, False)
    call = trial.call()._replace(function=lambda x, a, **_: clblast.ger(x, x, a))
    with pytest.raises(WrongResult, match="memory outside the output was written"):
        verify(trial, call, device)


def test_the_report_of_a_sound_device(device):
    process = run_process([*COMMAND, "AXPY", "nrm2", "--dtype", "Float32"], CLBLAST_MATH="fast")
    assert (process.returncode, process.stderr) == (0, "")
    for fact in [clblast.__version__, np.__version__, device.name, device.driver]:
        assert fact in process.stdout
    assert re.search(r"\nfloat32 +4 +0 +\d+% of its bound", process.stdout)
    assert re.search(r"\n4 of 4 calls passed in \d+ s\.\n$", process.stdout)


def test_without_float64_every_routine_says_so(device):
    single = device._twin(has_float64=False)
    for name in ROUTINES:
        case = Trial(name, "float64", 3, False).call().case
        with pytest.raises(TypeError, match="does not support float64"):
            getattr(clblast, name)(*case.poisoned().values(), **case.options, device=single)


def test_without_float64_the_other_dtypes_are_checked(device):
    single = device._twin(has_float64=False)
    options = Namespace(routines=["axpy"], dtype=None, small=True)
    dtypes = [trial.dtype for (trial,) in _shares(single, options)]
    assert dtypes == ["float16", "float32", "complex64"]
    options.dtype = ["complex128"]
    with pytest.raises(TypeError, match="does not support complex128"):
        _shares(single, options)


def script_with_faults(folder, arguments):
    """The workers import it too, and so get routines that fail in each way."""
    script = folder / "faulty.py"
    code = f"""
        import os, sys, time, warnings
        import clblast
        from clblast.__main__ import main
        from clblast._check import workers

        def refuse(*operands):
            raise clblast.Error("the driver is out of resources")

        def hang(*operands):
            print("hanging", file=sys.stderr, flush=True)
            time.sleep(1000)

        def warn(x, y, copy=clblast.copy):
            warnings.warn("a family fell back")
            copy(x, y)

        clblast.axpy = lambda x, y, alpha: None
        clblast.dot = lambda x, y: os.kill(os.getpid(), 9)
        clblast.sum, clblast.asum, clblast.copy = refuse, hang, warn
        if __name__ == "__main__":
            workers.TRIAL_SECONDS = float(os.environ.get("PATIENCE", 300))
            sys.argv[1:] = ["check", "--small", "--dtype", "float32", *{arguments.split()}]
            sys.exit(main())
    """
    script.write_text(textwrap.dedent(code))
    return [sys.executable, script]


def test_each_fault_is_reported_and_the_rest_goes_on(tmp_path):
    process = run_process(script_with_faults(tmp_path, "axpy dot sum copy"))
    assert process.returncode == 1, process.stderr
    for expected in [
        r"FAILED: axpy in float32\n  1,369 of 1,369 elements are wrong; \[0\] is \S+, not \S+\n"
        r"  axpy\(1369, 1369, alpha=-0.75\) with gaps\n  \w+ \(\w+\): \w+=\d+.*\n  launches map",
        r"FAILED: dot in float32\n  the process died: (Killed|exit status 9)\n",
        r"FAILED: sum in float32\n  the driver is out of resources\n",
        r"Warning: a family fell back\n",
        r"1 of 4 calls passed",
    ]:
        assert re.search(expected, process.stdout), process.stdout


def test_a_hang_is_reported(tmp_path):
    process = run_process(script_with_faults(tmp_path, "asum"), PATIENCE=0.5)
    assert process.returncode == 1 and "no result came in 0.5 s" in process.stdout


def test_ctrl_c_prints_what_is_known(tmp_path):
    with start_in_terminal(script_with_faults(tmp_path, "copy asum"), text=True) as process:
        assert process.stderr.readline() == "hanging\n"
        press_ctrl_c(process)
        report, errors = process.communicate(timeout=60)  # the worker holds the pipes too
    assert (process.returncode, errors) == (130, "")
    assert re.search(r"calls passed in \d+ s\. It was interrupted with [12] to go", report)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("gemx", "'gemx' is none of axpy, "),
        ("--dtype int8", "invalid choice"),
        ("--device nonesuch", "no device matches"),
        ("rotmg --dtype complex64", "rotmg cannot be checked in complex64"),
    ],
)
def test_bad_arguments_get_one_line(arguments, complaint):
    process = run_process([*COMMAND, *arguments.split()])
    assert (process.returncode, process.stdout) == (2, "")
    assert complaint in process.stderr and process.stderr.count("\n") == 1
