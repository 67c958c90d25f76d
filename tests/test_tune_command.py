"""`python -m clblast.tune`."""

import json
import sys

import pytest
from reference import run_process

import clblast
from clblast._parameters import families

QUICK = "xaxpy -n 1000 --fraction 1e-9"

pytestmark = pytest.mark.usefixtures("database")


def command(line, status=0):
    process = run_process([sys.executable, "-W", "error", "-m", "clblast.tune", *line.split()])
    assert process.returncode == status, process.stderr
    return process


def test_it_saves_by_default_and_says_where(database):
    process = command(QUICK)
    (path,) = database.iterdir()
    assert process.stderr == ""
    assert all(part in process.stdout for part in ("before:", "tuned:", "WGS=", f"saved in {path}"))
    assert "Xaxpy float32 n=1000 (source: saved)" in command("--show axpy -n 1000").stdout


def test_json_is_all_of_the_output_and_overrides(database):
    report = json.loads(command(f"{QUICK} --json --no-save --precision 3232").stdout)
    assert (report["kernel"], report["dtype"], report["n"]) == ("Xaxpy", "complex64", 1000)
    assert report["trials"] == 1
    clblast.override_parameters(report["kernel"], report["parameters"], dtype=report["dtype"])
    assert not list(database.iterdir())


def test_several_kernels_share_the_options(database):
    line = "xgemv -m 100 -n 200 --trans-a xgemv_fast --dtype FLOAT16 --seconds 1e-6 --json"
    reports = [json.loads(report) for report in command(line).stdout.splitlines()]
    assert [report["kernel"] for report in reports] == ["Xgemv", "XgemvFast"]
    (path,) = database.iterdir()
    assert path.read_text().count("float16 m=100 n=200 layout=TN") == 2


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
        (f"{QUICK} xgem", "unknown kernel 'xgem'; the kernels are"),
        ("xgemm --fraction 2", "fraction is 2"),
        ("xgemm -m 0", "m is 0"),
        ("xgemm -m many", "invalid int value"),
        ("xgemm --dtype int8", "int8"),
        ("xgemm --dtype float16 --precision 32", "--precision 32 is float32"),
        ("--show --device abacus", "abacus"),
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
