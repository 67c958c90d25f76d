"""A search outlives its candidates, stops when told to, and resumes."""

import json
import math
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import types
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from preloading import compile_driver
from processes import environment, press_ctrl_c, run_process, start_in_terminal, wait_until

import clblast
from clblast import tune
from clblast._parameters import Question
from clblast._saved_rows import save_row
from clblast.tune._progress import Forecast, showing
from clblast.tune._worker import Server, Setting

LONG_SEARCH = dict(kernel="Xaxpy", n=1000, fraction=1)
LONG_COMMAND = ["-m", "clblast.tune", "xaxpy", "-n", "1000", "--fraction", "1", "--json"]

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "searches"


def journal_lines(journals):
    return [line for path in journals.glob("*") for line in path.read_bytes().split(b"\n")[1:-1]]


def children(parent):
    return psutil.Process(parent).children(recursive=True)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def are_gone(processes):
    return all(map(is_gone, processes))


@contextmanager
def search_under_way(arguments, journals):
    """A process that has made two trials."""
    with start_in_terminal([sys.executable, *arguments]) as process:
        try:
            wait_until(lambda: len(journal_lines(journals)) >= 2 or process.poll() is not None)
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def faulty_driver(tmp_path_factory):
    return compile_driver("faulty_driver.c", tmp_path_factory.mktemp("driver"))


def test_no_fault_of_a_candidate_ends_the_search(faulty_driver, monkeypatch, device):
    monkeypatch.setenv("LD_PRELOAD", faulty_driver)
    small = device._twin(max_group_size=128)  # which leaves one sound set to compile
    result = tune("Xtrsv", 1000, fraction=1, device=small, workers=2)
    errors = {trial["TRSV_BLOCK_SIZE"]: trial["error"] for trial in result.trials}
    assert len(errors) == len(result.trials) == result.space_size
    assert "crashed (Abort" in errors[8]
    assert "could not build" in errors[16] and "no such luck" in errors[16]
    assert errors[24] == "the result is wrong"
    assert errors[32].startswith("timed out after")
    assert "CL_OUT_OF_RESOURCES" in errors[64]
    assert errors[result["TRSV_BLOCK_SIZE"]] is None
    assert all(math.isnan(trial["rate"]) == bool(trial["error"]) for trial in result.trials)


def test_trial_seconds_end_a_hang(faulty_driver, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", faulty_driver)
    # On most GPUs this process builds the set first, and a stored binary would bypass the fault.
    monkeypatch.setenv("CLBLAST_CACHE", os.devnull)
    save_row(None, "Xtrsv float32 | TRSV_BLOCK_SIZE=32")
    with pytest.raises(clblast.Error, match=r"no parameters.*timed out after 0\.5 s"):
        tune("Xtrsv", 1000, fraction=1e-9, trial_seconds=0.5, workers=1)


@pytest.mark.posix
def test_a_worker_that_cannot_start_is_an_error(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(clblast.Error, match=r"could not begin.*exit status 1"):
        tune(**LONG_SEARCH)
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    with pytest.raises(OSError, match="could not start '/no/such/python'"):
        tune(**LONG_SEARCH)


def test_a_worker_gets_the_devices_facts_and_its_overrides(device):
    twin = device._twin(max_group_size=64)
    parameters = dict(WGS=32, WPT=2, VW=1)
    with clblast.override_parameters("Xaxpy", parameters, device=twin, pin=False):
        setting = pickle.loads(pickle.dumps(Setting.of(Question("Xdot", twin, "float32", n=100))))
    server = Server()
    assert server.open(setting).status == 0
    assert server._device._facts() == twin._facts()
    assert clblast.retrieve_parameters("Xaxpy", device=server._device) == parameters


@pytest.fixture
def signalling_worker(tmp_path, monkeypatch):
    """It sends its parent SIGUSR1, and then hangs."""
    worker = tmp_path / "worker"
    worker.write_text("#!/bin/sh\nkill -USR1 $PPID\nsleep 100\n")
    worker.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(worker))
    previous = signal.getsignal(signal.SIGUSR1)
    yield
    signal.signal(signal.SIGUSR1, previous)


@pytest.mark.posix
def test_an_exception_from_a_signal_ends_the_search_and_its_worker(signalling_worker):
    others = children(os.getpid())
    signal.signal(signal.SIGUSR1, lambda *_: sys.exit("ended"))
    with pytest.raises(SystemExit, match="ended"):
        tune(**LONG_SEARCH, workers=1)
    wait_until(lambda: set(children(os.getpid())) <= set(others))


def test_a_frozen_application_is_not_started_as_a_worker(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert len(tune("Xaxpy", 1000, fraction=1e-9).trials) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "clblast.tune", "xaxpy", "xgemm_direct", "--fraction", "1"],
        ["-c", "import clblast; clblast.tune('all', 64, 64, 64, 0.1)"],
    ],
    ids=["command", "all"],
)
def test_a_long_search_first_says_how_long(arguments):
    streams = dict(stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with subprocess.Popen([sys.executable, *arguments], env=environment(), **streams) as process:
        notice = next(line for line in process.stderr if not line.startswith("Xaxpy"))
        process.kill()
    assert re.match(r"\w+: [\d,]+ trials, in roughly \d+ \w+\. Ctrl-C.*seconds", notice)


def test_a_pipe_gets_ever_rarer_lines(capsys, monkeypatch):
    clock = types.SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(sys.modules[showing.__module__], "time", clock)
    now = 0
    with showing("Xgemm", Forecast(3600), None) as show:
        for now in range(3600):
            show(0.5 + now / 7200, "a note")  # half was done before it resumed
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "Xgemm: 50.1% after 5 seconds; a note"
    assert lines[3] == "Xgemm: 50.6% after 40 seconds, about 59 minutes left; a note"
    assert len(lines) == 12


def test_ctrl_c_saves_the_best_so_far_and_the_search_resumes(journals, database):
    with search_under_way(LONG_COMMAND, journals) as process:
        workers = children(process.pid)
        press_ctrl_c(process)
        output, notes = process.communicate(timeout=30)
    assert process.returncode == 130 and b"saved in" in notes and b"Traceback" not in notes
    wait_until(lambda: are_gone(workers))
    first = json.loads(output)
    clblast._core._forget_choices()
    assert clblast.retrieve_parameters("Xaxpy", n=1000) == first["parameters"]

    second = json.loads(run_process([sys.executable, *LONG_COMMAND, "--seconds", "1e-6"]).stdout)
    assert second["resumed"] == first["trials"] >= 2
    assert not list(journals.iterdir())


def test_a_killed_search_leaves_no_worker_and_resumes(journals, tmp_path):
    script = tmp_path / "with no main guard.py"
    script.write_text(f"import clblast\nclblast.tune(**{LONG_SEARCH})\n")
    with search_under_way([script], journals) as process:
        workers = children(process.pid)
    assert workers
    wait_until(lambda: are_gone(workers))
    kept = [json.loads(line)[1] for line in journal_lines(journals)]
    (journal,) = journals.iterdir()
    journal.write_bytes(journal.read_bytes() + b'\n["Xaxpy", {"WGS": 0}, 1, null, 1]\n["Xax')

    assert tune(**LONG_SEARCH, seconds=1e-6, seed=1, workers=0).resumed == 0
    result = tune(**LONG_SEARCH, seconds=2, workers=0)
    tried = [{name: trial[name] for name in result} for trial in result.trials]
    assert result.resumed == len(kept) and tried[: len(kept)] == kept
    assert all(tried.count(each) == 1 for each in tried)
    elapsed = [trial["elapsed"] for trial in result.trials]
    assert elapsed == sorted(elapsed)


def test_reset_forgets_an_unfinished_search(journals):
    with search_under_way(LONG_COMMAND, journals):
        pass
    (journal,) = journals.iterdir()
    backup = Path(shutil.copy(journal, journals / "backup.jsonl"))
    for kernel, left in (("xgemm", {journal, backup}), ("axpy", {backup})):
        run_process([sys.executable, "-m", "clblast.tune", "--reset", kernel])
        assert set(journals.iterdir()) == left


@pytest.mark.parametrize("kernel", ["Xaxpy", "GemmRoutine", "all"])
@pytest.mark.posix
def test_ctrl_c_before_any_timing_saves_nothing(kernel, database, signalling_worker):
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    result = tune(kernel, save=True, workers=1)
    assert result.interrupted and result.trials == [] and "interrupted" in repr(result)
    assert result == ([] if kernel == "all" else clblast.retrieve_parameters(kernel))
    with pytest.raises(ValueError, match="nothing to save"):
        result.save()
    assert not list(database.iterdir())


def test_a_cache_that_cannot_be_written_does_not_stop_a_search(journals):
    journals.parent.write_text("a file")
    assert len(tune("Xaxpy", 1000, fraction=1e-9, workers=0).trials) == 1
