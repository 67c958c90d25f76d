"""`python -m clblast.tune`."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from processes import environment, run_process

import clblast
from clblast import _core
from clblast._parameters import families
from clblast._saved_rows import save_row

QUICK = "xaxpy -n 1000 --fraction 1e-9"

pytestmark = pytest.mark.usefixtures("database")


def command(line, status=0, warnings="error"):
    process = run_process([sys.executable, "-W", warnings, "-m", "clblast.tune", *line.split()])
    assert process.returncode == status, process.stderr
    return process


def test_it_saves_by_default_and_says_where(database):
    process = command(QUICK)
    (path,) = database.iterdir()
    assert process.stderr == ""
    assert all(part in process.stdout for part in ("before:", "tuned:", "WGS=", f"saved in {path}"))
    assert "Xaxpy float32 n=1000 (source: saved)" in command("--show xaxpy -n 1000").stdout


def test_json_is_all_of_the_output_and_overrides(database):
    line = "axpy -n 1000 --fraction 1e-9 --json --no-save --precision 3232"
    report = json.loads(command(line).stdout)
    assert (report["dtype"], report["n"], report["trials"]) == ("complex64", 1000, 1)
    clblast.override_parameters(report["kernel"], report["parameters"], dtype=report["dtype"])
    assert not list(database.iterdir())


def test_several_kernels_share_the_options(database):
    line = "xgemv -m 128 -n 256 --trans-a xgemv_fast --dtype FLOAT32 --seconds 1e-6 --json"
    reports = [json.loads(report) for report in command(line).stdout.splitlines()]
    assert [report["kernel"] for report in reports] == ["Xgemv", "XgemvFast"]
    (path,) = database.iterdir()
    assert path.read_text().count("float32 m=128 n=256 layout=TN") == 2


def test_a_window_is_stated_and_shown():
    problem = "xconvgemm -m 4 -n 36 -k 14 --kernel-size 1x7"
    report = json.loads(command(f"{problem} --fraction 1e-9 --json").stdout)
    assert report["kernel_size"] == [1, 7]
    assert re.search(r"kernel_size=1x7 .*source: saved", command(f"--show {problem}").stdout)


def test_list():
    listing = command("--list").stdout
    for family in families():
        assert f"{family.name} ({family.operation})" in listing
        assert all(parameter.name in listing for parameter in family.parameters)
    chosen = [json.loads(line) for line in command("--list --json axpy pad").stdout.splitlines()]
    assert {each["kernel"] for each in chosen} >= {"Xaxpy", "Pad"}
    assert "Copy" not in {each["kernel"] for each in chosen}


def test_show_agrees_with_retrieve_parameters():
    shown = [json.loads(line) for line in command("--show --json").stdout.splitlines()]
    assert {"Xgemm", "Xaxpy", "Transpose"} <= {each["kernel"] for each in shown}
    assert all(each["parameters"] == clblast.retrieve_parameters(each["kernel"]) for each in shown)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name a kernel"),
        (f"{QUICK} xgem", "unknown kernel 'xgem'. Did you mean 'Xgemm'?"),
        ("--reset gmem", "Did you mean 'gemm'?"),
        ("xgemm --fraction 2", "fraction is 2"),
        ("xgemm -m 0", "m is 0"),
        ("xgemm -m many", "invalid int value"),
        ("convgemm --kernel-size 3x", "invalid kernel_size value"),
        ("--show -m 0", "m is 0"),
        ("xgemm --dtype int16", "int16"),
        ("xaxpy --dtype int8", "int8"),
        ("xgemm --dtype float16 --precision 32", "--precision 32 is float32"),
        ("--show --device abacus", "abacus"),
        ("all --workers -1", "workers is -1"),
        ("--import no-such-file", "could not read no-such-file"),
        ("--import /dev/zero", "larger than the limit"),
        ("--export /no/such/file", "no saved results"),
    ],
)
def test_bad_input_gets_one_line_and_tunes_nothing(line, message, database):
    process = command(line, status=2)
    (complaint,) = process.stderr.splitlines()
    assert message in complaint
    assert process.stdout == ""
    assert not list(database.iterdir())


def test_a_result_that_cannot_be_saved_is_still_printed(database):
    database.rmdir()
    database.write_text("a file")
    process = command(QUICK, status=1)
    assert "WGS=" in process.stdout
    assert "could not write" in process.stderr


@pytest.mark.posix
def test_a_terminal_gets_a_bar_with_the_best_and_the_time_left():
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    line = [sys.executable, "-m", "clblast.tune", *QUICK.split()]
    subprocess.run(line, stderr=terminal, stdout=subprocess.DEVNULL, env=environment(), check=True)
    os.close(terminal)
    shown = b""
    with open(reader, "rb", buffering=0) as screen, suppress(OSError):  # at its end
        while part := screen.read(4096):
            shown += part
    assert re.search(rb"Xaxpy: 100%.*<00:00, 1 trial, best .* GB/s", shown)


def test_all_is_one_json_object():
    report = json.loads(command("all -m 64 -n 64 -k 64 --seconds 1e-6 --json --no-save").stdout)
    (first,) = report["results"]
    assert (report["kernel"], report["parameters"]) == (
        "all",
        {first["kernel"]: first["parameters"]},
    )


AXPY_ROW = "Xaxpy float32 n=1000 layout=NN math=ieee | WGS=32 WPT=2 VW=1 | us=2.500 chooses=yes\n"
GEMV_ROW = "Xgemv complex64 | WGS1=32 WPT1=2 UNROLL1=4\n"


@pytest.fixture
def saved(database):
    """The device's file, with two rows."""
    save_row(None, AXPY_ROW)
    return save_row(None, GEMV_ROW)


def test_export_and_import_move_the_rows(saved, tmp_path):
    text, file = saved.read_text(), tmp_path / "rows"
    assert "exported 2 rows" in command(f"--export {file}").stdout
    assert file.read_text() == text
    saved.unlink()
    edited = text.upper().replace("\n", " \r\n\r\n") + "Xaxpy damaged"
    file.write_bytes(edited.encode("utf-8-sig"))
    for _ in range(2):
        process = command(f"--import {file}", warnings="default")
        assert saved.read_text() == text
    assert f"warning: {file}, line {2 * text.count(chr(10)) + 1}:" in process.stderr


def test_rows_of_another_device_need_a_device(saved, tmp_path, device):
    file = tmp_path / "rows"
    file.write_text("format: 1\ndevice: Abacus\n" + AXPY_ROW.replace("WPT=2", "WPT=4"))
    assert "'abacus', which this machine lacks" in command(f"--import {file}", status=2).stderr
    assert "WPT=4" not in saved.read_text()
    command(f"--import {file} --device {clblast.devices().index(device)}")
    assert "WPT=4" in saved.read_text() and AXPY_ROW not in saved.read_text()


def clblast_report(folder, family, parameters, milliseconds=1, **fields):
    """With the fields that version 1.5.3 writes."""
    path = folder / f"clblast_{family}.json"
    report = {
        "kernel_family": family,
        "precision": "32",
        "best_time": f"{milliseconds:.2f}",
        "best_parameters": f"PRECISION=32 {parameters}",
        "device": f"pthread-{clblast.default_device().name}",
        "results": [],
    }
    path.write_text(json.dumps(report | fields, indent=2), encoding="utf-8-sig", newline="\r\n")
    return str(path)


def test_import_merges_the_reports_of_clblasts_tuners(tmp_path):
    direct = "KWID=2 MDIMAD=8 MDIMCD=8 NDIMBD=8 NDIMCD=8 PADA=1 PADB=1 VWMD=1 VWND=1"
    reports = [
        ("xdot_1", "WGS1=64", 2),
        ("xdot_2", "WGS2=32", 1),
        ("xgemm_direct_1", f"{direct} WGD=16", 1),
        ("xgemm_direct_2", f"{direct} WGD=32", 2),
        ("invert", "INTERNAL_BLOCK_SIZE=8 LOCALPAD=0 TMMWGSX=4 TMMWGSY=4"),
        ("trsv_routine", "TRSV_BLOCK_SIZE=24"),
        ("gemm_routine", "XGEMM_MIN_INDIRECT_SIZE=448"),
    ]
    command("--import " + " ".join(clblast_report(tmp_path, *report) for report in reports))
    _core._forget_choices()
    in_force = clblast.retrieve_parameters
    assert in_force("Xdot") == {"WGS1": 64, "WGS2": 32}
    assert in_force("XgemmDirect")["WGD"] == in_force("XgemmDirect", m=9, trans_b=True)["WGD"] == 16
    assert [*in_force("Invert").values(), *in_force("Xtrsv").values()] == [8, 24]
    assert in_force("GemmRoutine") == {"XGEMM_MIN_INDIRECT_SIZE": 448}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (dict(best_parameters="WGS=64 WPT=1 VW=3"), "VW"),
        (dict(best_parameters="WGS=64"), "missing WPT"),
        (dict(best_parameters=""), "no best parameters"),
        (dict(kernel_family="xsort"), "unknown kernel 'xsort'"),
        (dict(precision=None), "not a report"),
        (dict(device="Abacus"), "'Abacus', which this machine lacks"),
    ],
    ids=str,
)
def test_a_bad_report_imports_nothing(fields, message, tmp_path, database):
    good = clblast_report(tmp_path, "xdot_1", "WGS1=64")
    bad = clblast_report(tmp_path, "xaxpy", "WGS=64 WPT=1 VW=1", **fields)
    (complaint,) = command(f"--import {good} {bad}", status=2).stderr.splitlines()
    assert bad in complaint and message in complaint
    assert not list(database.iterdir())


def test_reset_forgets_what_is_named_or_all(saved):
    assert "forgot 0 rows" in command("--reset gemv --dtype float32").stdout
    assert "forgot 1 row " in command("--reset gemv").stdout
    assert saved.read_text().endswith(AXPY_ROW)
    command("--reset")
    assert not saved.exists()


def test_reset_leaves_what_it_cannot_read_and_other_devices(saved, database, gpu):
    saved.write_text(saved.read_text() + "Xaxpy damaged\n")
    newer = database / "newer.txt"
    newer.write_text(saved.read_text().replace("format: 1", "format: 2"))
    others = {path: path.read_text() for path in (newer, save_row(gpu, AXPY_ROW))}
    assert "newer version" in command("--reset", warnings="default").stderr
    assert saved.read_text().endswith("\n\nXaxpy damaged\n")
    assert {path: path.read_text() for path in others} == others
