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


def as_written(*macros):
    """The flags that find uninitialised values too, and make a run several times as slow.

    Oclgrind misreads optimised code in that search: it does not know LLVM's `freeze`, and takes the
    store of a vector for that of an undefined one. And without the optimiser, inlining leaves a
    marker that it cannot load.
    """
    options = ["-cl-opt-disable", *(f"-D{macro}" for macro in ["always_inline=", *macros])]
    return ["--uninitialized", "--build-options", " ".join(options)]


def simulate(code, *flags):
    """Oclgrind's reports. It exits with 0 even after one, so they must be read."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        checks = ["--data-races", "--check-api", "--max-errors", "3", "--log", log]
        python = [sys.executable, "-u", "-W", "error", "-c", PROGRAM.format(code)]
        command = ["oclgrind", "--num-threads", "1", *checks, *flags, *python]
        process = run_process(command, CLBLAST_CACHE=folder, CLBLAST_DEVICE=None)
        reports = log.read_text()
    print(process.stdout)
    assert process.returncode == 0, reports + process.stderr
    return reports


def assert_clean(code, *flags):
    reports = simulate(code, *flags)
    assert not reports, reports


def check_family(family, dtype, seed):
    flags = [flag for flag in as_written() if flag != "--uninitialized" or family not in MASKING]
    assert_clean(f"run_family({family!r}, {dtype!r}, {seed})", *flags)


def check_routines(names, dtype, kind):
    assert_clean(f"run_routines({names!r}, {dtype!r}, 9, {kind})", *as_written())


def check_small_device(names, dtype, group_size, local_bytes):
    limits = ["--max-wgsize", group_size, "--local-mem-size", local_bytes]
    assert_clean(f"run_routines({names!r}, {dtype!r}, 19, GPU)", *limits)


def check_small_buffers(names, dtype):
    code = f"run_at_the_largest_buffer({names!r}, {dtype!r})"
    assert_clean(code, "--global-mem-size", 8 << 10)
