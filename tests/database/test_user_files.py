"""Saving, exporting and resetting leave the user's files, links and permissions as they are."""

import errno
import os
import re
import shutil
import stat
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest
from processes import environment, run_process

import clblast
from clblast import _core
from clblast._parameters import families
from clblast._saved_rows import save_row
from clblast.tune._moving import export_file, import_files, reset

OTHER_ROW = "Xdot float32 | WGS1=64 WGS2=32\n"


def axpy_row(size):
    problem = "Xaxpy float32 n=1000 layout=NN math=ieee"
    return f"{problem} | WGS={size} WPT=1 VW=1 | us=2.500 chooses=yes\n"


def size_in_force(device):
    return clblast.retrieve_parameters("Xaxpy", n=1000, device=device)["WGS"]


def limit_files(most_bytes):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))


def run_module(*arguments, most_bytes=None, stdout=subprocess.PIPE):
    """A process whose files cannot grow beyond a size, as on a full disk."""
    limit = None if most_bytes is None else partial(limit_files, most_bytes)
    command = [sys.executable, "-B", "-m", *map(str, arguments)]
    streams = dict(stdout=stdout, stderr=subprocess.PIPE, text=True)
    return subprocess.run(command, env=environment(), preexec_fn=limit, **streams)


@pytest.fixture
def own(database, device):
    return save_row(device, axpy_row(8))


@pytest.mark.parametrize("name", ["0.txt", "zzz.txt", "{}-backup.txt", "{}_old.txt"])
def test_a_backup_displaces_nothing_and_outlives_a_reset(name, own, device, tmp_path):
    save_row(device, OTHER_ROW)
    backup = Path(shutil.copy(own, own.with_name(name.format(own.stem))))
    text = backup.read_text()
    save_row(device, axpy_row(16))
    assert size_in_force(device) == 16
    export_file(tmp_path / "export", device)
    assert (tmp_path / "export").read_text() == own.read_text()

    _, left = reset(device, families(), None)
    assert f"left {backup}, which still serves with 2 rows" in left
    assert backup.read_text() == text and not own.exists()
    assert size_in_force(device) == 8
    assert len(reset(device, families(), "float64")) == 1


@pytest.mark.parametrize("text", ["# a note\n", "format: 2\n", "format: 1\ndevice: Another\n"])
def test_a_reset_leaves_a_file_that_serves_nothing(text, own):
    own.write_text(text)
    process = run_module("clblast.tune", "--reset", "all")
    assert process.returncode == 0 and "forgot 0 rows" in process.stdout, process.stderr
    assert own.read_text() == text


def test_a_replaced_row_no_longer_chooses_the_family(database, gpu):
    a = clblast.empty((64, 64), "float32", device=gpu)
    usual = clblast.explain("gemv", a, a[0]).kernel
    row = "Xgemv float32 m=64 n=64 layout=NN math=ieee | WGS1=32 WPT1=1 | us=2.5 chooses="
    save_row(gpu, row + "yes")
    export_file(database / "0.txt", gpu)
    save_row(gpu, row + "no")
    assert clblast.explain("gemv", a, a[0]).kernel == usual != "Xgemv"


def test_a_users_file_serves_where_nothing_was_saved_and_can_be_imported(own, device):
    theirs = own.with_name("zzz.txt")
    theirs.write_text(text := own.read_text().replace("WGS=8", "WGS=4") + OTHER_ROW)
    _core._forget_choices()
    assert clblast.retrieve_parameters("Xdot") == {"WGS1": 64, "WGS2": 32}
    assert size_in_force(device) == 8
    import_files([theirs], None)
    assert size_in_force(device) == 4 and theirs.read_text() == text


@pytest.mark.posix
def test_an_export_onto_the_devices_own_file_is_refused(own, device, tmp_path):
    own.write_text(text := own.read_text() + "# a note\n")
    (tmp_path / "link").symlink_to(own)
    for path in (own, tmp_path / "link"):
        with pytest.raises(ValueError, match="the file that results are saved in"):
            export_file(path, device)
    assert own.read_text() == text


@pytest.mark.parametrize(("name", "most_bytes"), [("old", 0), ("old", 20), ("new", 20)])
@pytest.mark.posix
def test_a_failed_export_changes_nothing(name, most_bytes, own, tmp_path):
    (tmp_path / "old").write_text("earlier")
    process = run_module("clblast.tune", "--export", tmp_path / name, most_bytes=most_bytes)
    assert process.returncode == 1 and f"{name}: File too large" in process.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"old", "database"}
    assert (tmp_path / "old").read_text() == "earlier"


@pytest.mark.parametrize(
    "step", ["os.open", "os.path.realpath", "tempfile.mkstemp", "os.fsync", "os.replace"]
)
def test_a_failed_step_of_saving_loses_no_row(step, own, device, monkeypatch):
    before = own.read_text()
    with (
        monkeypatch.context() as patch,
        pytest.raises(OSError, match=re.escape(f"{own}: No space")),
    ):
        patch.setattr(step, Mock(side_effect=OSError(errno.ENOSPC, "No space")))
        save_row(device, OTHER_ROW)
    assert own.read_text() == before and list(own.parent.iterdir()) == [own]
    assert save_row(device, OTHER_ROW).read_text() == before + OTHER_ROW


@pytest.mark.posix
def test_a_failed_write_loses_no_row(own, tmp_path):
    before = own.read_text()
    (tmp_path / "rows").write_text(before + OTHER_ROW)
    process = run_module("clblast.tune", "--import", tmp_path / "rows", most_bytes=20)
    assert f"{own}: File too large" in process.stderr
    assert own.read_text() == before and list(own.parent.iterdir()) == [own]


@pytest.mark.posix
def test_a_failed_chart_changes_nothing(tmp_path):
    (chart := tmp_path / "chart.png").write_text("earlier")
    code = "import sys; from clblast._commands import bench; from pathlib import Path"
    code += "; path = Path(sys.argv[1]); figure = bench._prepare_chart(path); import resource"
    code += "; resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)); bench._save(figure, path)"
    process = run_process([sys.executable, "-c", code, chart])
    assert "chart.png: File too large" in process.stderr
    assert list(tmp_path.iterdir()) == [chart] and chart.read_text() == "earlier"


@pytest.mark.posix
def test_permissions_stay_and_a_new_export_has_the_usual_ones(own, device, tmp_path):
    export, plain = tmp_path / "export", tmp_path / "plain"
    plain.touch()
    export_file(export, device)
    assert export.stat().st_mode == plain.stat().st_mode
    for path in (own, export):
        path.chmod(0o660)
    save_row(device, OTHER_ROW)
    export_file(export, device)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (own, export)] == [0o660, 0o660]


@pytest.mark.posix
def test_an_export_to_standard_output_is_all_of_it(own, tmp_path):
    assert run_module("clblast.tune", "--export", "/dev/stdout").stdout == own.read_text()
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as file:
        run_module("clblast.tune", "--export", "/dev/stdout", stdout=file)
    assert log.read_text() == "earlier\n" + own.read_text()


@pytest.mark.posix
def test_an_export_to_a_pipe(own, device):
    reader, writer = os.pipe()
    with open(reader) as pipe:
        export_file(Path(f"/dev/fd/{writer}"), device)
        os.close(writer)
        assert pipe.read() == own.read_text()


@pytest.mark.parametrize("dangles", [False, True])
@pytest.mark.posix
def test_links_stay_and_their_targets_change(dangles, own, device, tmp_path):
    target, middle = own.rename(tmp_path / "target"), tmp_path / "middle"
    if dangles:
        target.unlink()
    middle.symlink_to("target")
    own.symlink_to("../middle")
    save_row(device, axpy_row(16))
    assert target.read_text().endswith("\n\n" + axpy_row(16))

    (link := tmp_path / "link").symlink_to("export")
    export_file(link, device)
    assert (tmp_path / "export").read_text() == target.read_text()
    reset(device, families(), None)
    assert "Xaxpy" not in target.read_text() and size_in_force(device) != 16
    import_files([link], None)
    assert axpy_row(16) in target.read_text()
    assert all(path.is_symlink() for path in (own, middle, link))
