"""Running a function of simulation.py under Oclgrind, which checks every access of a kernel."""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from processes import run_process

needs_oclgrind = pytest.mark.skipif(
    not shutil.which("oclgrind"), reason="needs Oclgrind, which `make device-tools` installs"
)

# At exit the library waits for a CPU's queue, and by then Oclgrind has freed its own state.
PROGRAM = "import os\nfrom simulation import *\n{}\nos._exit(0)"
# These compute whole vectors over the unwritten ends of their workspace, and then drop those lanes.
MASKING = {"SymvCpu", "TrsvCpu"}


def unoptimised(*macros):
    """Flags that make a run several times as slow. Inlining would leave a marker that Oclgrind
    cannot load."""
    options = ["-cl-opt-disable", *(f"-D{macro}" for macro in ["always_inline=", *macros])]
    return ["--build-options", " ".join(options)]


def as_written(*macros):
    """The flags that find uninitialised values too.

    Oclgrind misreads optimised code in that search: it does not know LLVM's `freeze`, and takes the
    store of a vector for that of an undefined one.
    """
    return ["--uninitialized", *unoptimised(*macros)]


def simulate(code, *flags):
    """Oclgrind's reports. It exits with 0 even after one, so they must be read."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        log.touch()  # a run that fails early writes none
        checks = ["--data-races", "--check-api", "--max-errors", "3", "--log", log]
        python = [sys.executable, "-u", "-W", "error", "-c", PROGRAM.format(code)]
        command = ["oclgrind", "--num-threads", "1", *checks, *flags, *python]
        process = run_process(command, timeout=1200, CLBLAST_CACHE=folder, CLBLAST_DEVICE=None)
        reports = log.read_text()
    print(process.stdout)
    assert process.returncode == 0, reports + process.stderr
    return reports


def assert_clean(code, *flags):
    reports = simulate(code, *flags)
    assert not reports, reports


def check_family(family, dtype, seed):
    flags = unoptimised() if family in MASKING else as_written()
    assert_clean(f"run_family({family!r}, {dtype!r}, {seed})", *flags)


def check_routines(names, dtype, kind):
    assert_clean(f"run_routines({names!r}, {dtype!r}, 9, {kind})", *as_written())


def check_small_device(names, dtype, group_size, local_bytes):
    limits = ["--max-wgsize", group_size, "--local-mem-size", local_bytes]
    assert_clean(f"run_routines({names!r}, {dtype!r}, 19, GPU)", *limits)


def check_small_buffers(names, dtype, *flags):
    code = f"run_at_the_largest_buffer({names!r}, {dtype!r})"
    kib = 16 if dtype == "complex128" else 8  # im2col's smallest trial must fit
    assert_clean(code, "--global-mem-size", kib << 10, *flags)


def row_code(*row):
    return f"from simulated_rows import run_row\nrun_row{row!r}"
