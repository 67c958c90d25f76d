"""What only Windows has. `make test-windows` runs this, in a folder with many kinds of letters."""

import ctypes
import os
import subprocess
import sys
import threading
from multiprocessing import Pipe

import numpy as np
import psutil
import pytest
from checkout import ROOT
from processes import (
    environment,
    press_ctrl_c,
    run_process,
    run_python,
    start_in_terminal,
    succeed,
    wait_until,
)

from clblast import _system
from clblast._commands.config import LIB
from clblast._saved_rows import save_row

COMMAND = [sys.executable, "-m", "clblast"]
TUNER = [sys.executable, "-m", "clblast.tune"]
ROW = "Xdot float32 | WGS1=64 WGS2=32\n"


@pytest.fixture
def profile(tmp_path):
    """The variables of a user whose name fits no code page, and who has chosen no folders."""
    unset = ["CLBLAST_CACHE", "CLBLAST_DATABASE", "XDG_CACHE_HOME", "XDG_DATA_HOME"]
    return dict.fromkeys(unset) | {"USERPROFILE": tmp_path / "Zoë и 日本"}


def test_a_tuning_run_saves_in_the_profile(profile):
    output = succeed(*TUNER, "xaxpy", "-n", 1000, "--seconds", 10, "--workers", 2, **profile)
    (saved,) = profile["USERPROFILE"].glob(".local/share/clblast/*")
    assert f"saved in {saved}" in output
    assert "source: saved" in succeed(*TUNER, "--show", "xaxpy", "-n", 1000, **profile)


def test_programs_are_cached_in_the_profile(profile):
    code = """
        import clblast
        clblast.sum([1.0])
        print(clblast.default_device()._programs()["loaded"] > 0)
    """
    assert [run_python(code, **profile).stdout for _ in range(2)] == ["False\n", "True\n"]
    cache = profile["USERPROFILE"] / ".cache/clblast"
    assert any(cache.iterdir())
    run_python("import clblast; clblast.clear_cache()", **profile)
    assert not any(cache.iterdir())


def test_saving_waits_for_a_reader_to_close_the_file(database, device):
    reader = save_row(device, ROW).open()
    threading.Timer(0.3, reader.close).start()
    path = save_row(device, ROW.replace("64", "32"))
    assert "WGS1=32" in path.read_text() and list(database.iterdir()) == [path]


def test_ctrl_c_ends_a_loop_of_products():
    code = """if True:
        import numpy as np, clblast
        a = clblast.asarray(np.eye(2000, dtype="float32"))
        (a @ a).numpy()
        print(flush=True)
        while True:
            (a @ a).numpy()
    """
    with start_in_terminal([sys.executable, "-c", code]) as process:
        process.stdout.readline()
        press_ctrl_c(process)
        assert process.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\r\n")


def test_a_group_pauses_resumes_and_ends_with_what_it_started():
    code = """if True:
        import subprocess, sys, time
        from clblast._system import join_parent
        parent = join_parent()
        parent.send(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]).pid)
        while True:
            parent.send(parent.recv())
    """
    ours, theirs = Pipe()
    group = _system.Group([sys.executable, "-P", "-c", code], theirs.fileno())
    linker = psutil.Process(ours.recv())
    group.pause()
    ours.send("echo")
    assert not ours.poll(0.5)
    group.resume()
    assert ours.recv() == "echo"
    group.kill()
    group.leader.wait(10)
    wait_until(lambda: not linker.is_running(), seconds=10)


def test_a_crash_is_named():
    code = "import faulthandler; faulthandler._read_null()"
    with Pipe()[0] as pipe:
        group = _system.Group([sys.executable, "-c", code], pipe.fileno())
    assert _system.describe_exit(group.leader.wait(60)) == "exception 0xC0000005"
    group.kill()


def test_a_reader_that_has_left_gets_no_complaint():
    streams = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen([*TUNER, "--list"], env=environment(), **streams) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_unchanged_programs_are_refused():
    process = run_process([*COMMAND, "run", "script.py"])
    assert process.returncode == 1 and "only Linux can" in process.stderr


def test_config_names_the_libraries_folder():
    assert succeed(*COMMAND, "config", "--libdir") == f"{LIB}\n"


@pytest.mark.parametrize(
    ("name", "output"), [("sgemm", "139 154"), ("sgemm-static", "139 154"), ("tune_axpy", "1 = 7")]
)
def test_the_examples(name, output):
    path = os.pathsep.join([str(LIB), os.environ["PATH"]])
    assert output in succeed(ROOT / "build" / "windows" / f"{name}.exe", PATH=path)


def test_cblas():
    dot = ctypes.CDLL(str(LIB / "clblast_cblas.dll")).cblas_sdot
    dot.restype = ctypes.c_float
    x = np.float32([1, 2, 3])
    assert dot(3, x.ctypes, 1, x.ctypes, 1) == 14
