"""Running commands that find this clblast and these tests."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from checkout import ROOT

import clblast


def library_path(first):
    """The driver under test may need what is on the path already."""
    return os.pathsep.join(filter(None, [str(first), os.environ.get("LD_LIBRARY_PATH")]))


def environment(**changes):
    """A variable that is set to None is removed."""
    tests = [folder for folder in sys.path if Path(folder).is_relative_to(ROOT / "tests")]
    paths = [str(Path(clblast.__file__).parents[1]), *tests]
    merged = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | changes
    return {name: str(value) for name, value in merged.items() if value is not None}


def run_process(command, timeout=300, **changes):
    command, env = list(map(str, command)), environment(**changes)
    return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=timeout)


def succeed(*command, **changes):
    """Runs a command that must succeed, and returns what it printed."""
    process = run_process(command, **changes)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def run_python(code, **changes):
    """Runs code in a new process, which must succeed."""
    process = run_process([sys.executable, "-c", textwrap.dedent(code)], **changes)
    assert process.returncode == 0, process.stderr
    return process


def start_in_terminal(command, **options):
    """A process that has a process group to itself, or on Windows a hidden console."""
    flags = subprocess.CREATE_NO_WINDOW if sys.platform == "win32" else 0
    apart = dict(start_new_session=True, creationflags=flags)
    streams = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return subprocess.Popen(command, env=environment(), **apart, **streams, **options)


def press_ctrl_c(process):
    """In that terminal. On Windows only a process that has joined a console can do so."""
    if sys.platform != "win32":
        return os.killpg(process.pid, signal.SIGINT)
    run_python(f"""
        from ctypes import windll
        windll.kernel32.FreeConsole()
        assert windll.kernel32.AttachConsole({process.pid})
        windll.kernel32.SetConsoleCtrlHandler(None, True)
        assert windll.kernel32.GenerateConsoleCtrlEvent({signal.CTRL_C_EVENT:d}, 0)
    """)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
