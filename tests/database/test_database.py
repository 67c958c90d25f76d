"""Which row serves a call, and the files that hold the rows."""

import re
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import ROOT
from processes import run_process, run_python

import clblast
from clblast import _core, empty, explain, retrieve_parameters
from clblast._parameters import Question, families
from clblast._saved_rows import read_table, save_row, save_rows

SHIPPED = sorted((ROOT / "database").glob("*.txt"))
HEADING = "format: 1\ndevice: Rocket 9\nvendor: Acme\narchitecture: r9\ntype: gpu\n\n"
FILE_NAME = "acme-r9-rocket-9.txt"
DIRECT = "KWID=2 MDIMAD=8 MDIMCD=8 NDIMBD=8 NDIMCD=8 PADA=1 PADB=1 VWMD=1 VWND=1 WGD=16"

pytestmark = pytest.mark.usefixtures("database")


def axpy_row(n=1000, size=32):
    return (
        f"Xaxpy float32 n={n} layout=NN math=ieee | WGS={size} WPT=1 VW=1 | us=2.500 chooses=yes\n"
    )


def gemm_row(chooses="yes"):
    problem = "XgemmDirect float32 m=256 n=256 k=256 layout=NN math=ieee"
    return f"{problem} | {DIRECT} | us=9.000 chooses={chooses}\n"


@pytest.fixture
def write(database):
    def write(text):
        (database / FILE_NAME).write_bytes(text if isinstance(text, bytes) else text.encode())
        _core._forget_choices()
        return database / FILE_NAME

    return write


def plan_axpy(device, n=1000, dtype="float32"):
    x = empty(n, dtype, device=device)
    return explain("axpy", x, x)


def plan_gemm(device, m=256, n=256, k=256, batch=(), trans_b=False):
    a = empty((*batch, m, k), "float32", device=device)
    b = empty((*batch, n, k) if trans_b else (*batch, k, n), "float32", device=device)
    return explain("gemm", a, b, trans_b=trans_b)


def xgemm_in_force(device, dtype="float32"):
    _, parameters, source = _core._in_force(Question("Xgemm", device, dtype))
    return source, parameters["MWG"], parameters["NWG"]


def test_the_order_of_the_sources(gpu, write):
    iris = gpu._twin(name="Iris", vendor="Intel")
    assert xgemm_in_force(gpu, "float16")[0] == "default"
    assert xgemm_in_force(gpu) == ("type", 64, 64)
    assert xgemm_in_force(gpu._twin(vendor="Intel")) == ("vendor", 128, 64)
    assert xgemm_in_force(iris) == ("device", 128, 64)
    assert xgemm_in_force(iris, "float64") == ("type", 64, 128)

    parameters = retrieve_parameters("Xgemm", device=iris)
    listed = " ".join(f"{name}={value}" for name, value in (parameters | {"MWG": 64}).items())
    write(f"format: 1\ndevice: Iris\nXgemm float32 | {listed}\n")
    assert xgemm_in_force(iris) == ("saved", 64, 64)
    clblast.override_parameters("Xgemm", parameters | {"NWG": 32}, device=iris)
    assert xgemm_in_force(iris) == ("override", 128, 32)


def test_a_row_that_exceeds_the_device_gives_way(gpu, write):
    assert xgemm_in_force(gpu._twin(vendor="Intel", max_group_size=16))[0] == "default"
    write(HEADING + axpy_row(size=512))
    assert plan_axpy(gpu).source == "default"


def test_published_rows_never_choose_the_family(gpu):
    assert plan_gemm(gpu._twin(name="Iris", vendor="Intel")).kernel == plan_gemm(gpu).kernel


def read_shipped(path):
    """A file's heading, and the words of each row's problem."""
    text = re.sub("#.*", "", path.read_text())
    heading = dict(re.findall(r"^(device|vendor|architecture|type): (.*)", text, re.MULTILINE))
    return heading, [line.partition("|")[0].split() for line in text.splitlines() if "|" in line]


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_shipped_row_is_valid_on_the_devices_that_it_names(path, gpu):
    heading, problems = read_shipped(path)
    facts = {"name" if key == "device" else key: value for key, value in heading.items()}
    sm = re.fullmatch(r"sm_?(\d+)", heading.get("architecture", ""))
    facts |= dict(nvidia_sm=int(sm[1]) if sm else 0, max_group_size=1024, local_bytes=48 << 10)
    if heading.get("type") == "cpu":
        facts |= dict(max_group_size=4096, local_bytes=512 << 10, vector_bytes=64)
    closest = next((key for key in ("device", "architecture", "vendor") if key in heading), "type")
    devices = {closest: gpu._twin(**facts)}
    if "architecture" in heading:
        devices["architecture"] = gpu._twin(**facts | {"name": "another"})

    assert problems
    for kernel, dtype, *fields in problems:
        fields = dict(field.split("=") for field in fields)
        layout, math = fields.pop("layout", "NN"), fields.pop("math", None)
        window = [int(side) for side in fields.pop("kernel_size", "").split("x") if side] or None
        shape = {name: int(size) for name, size in fields.items()} | dict(kernel_size=window)
        shape |= dict(trans_a=layout[0], trans_b=layout[1], math=math)
        for source, device in devices.items():
            assert _core._in_force(Question(kernel, device, dtype, **shape))[2] == source, kernel


def test_the_shipped_files_read_without_a_warning():
    run_python("import clblast; clblast.retrieve_parameters('Xaxpy')", PYTHONWARNINGS="error")


@pytest.mark.parametrize("limits", [(1, 1 << 10), (16, 1 << 10), (64, 16 << 10)], ids=str)
def test_every_default_fits_a_small_device(limits, gpu):
    small = gpu._twin(max_group_size=limits[0], local_bytes=limits[1])
    served = 0
    for family in families():
        for dtype in ("float16", "float32", "complex128"):
            try:
                parameters = retrieve_parameters(family.name, dtype=dtype, device=small)
            except ValueError:
                continue
            clblast.override_parameters(family.name, parameters, dtype=dtype, device=small)
            served += 1
    assert served >= 36


def test_a_saved_row_serves_its_own_class_and_layout(gpu, write):
    others = [
        dict(m=48),
        dict(n=385),
        dict(k=2048),
        dict(m=1024, n=1024, k=1024),
        dict(batch=(2,)),
        dict(trans_b=True),
    ]
    before = [plan_gemm(gpu, **shape) for shape in others]
    write(HEADING + gemm_row())
    for shape in [{}, dict(m=200, n=300, k=250)]:
        plan = plan_gemm(gpu, **shape)
        assert (plan.kernel, plan.source, plan.parameters["WGD"]) == ("XgemmDirect", "saved", 16)
    assert [plan_gemm(gpu, **shape) for shape in others] == before


def test_a_saved_row_displaces_no_family_far_from_its_shape(gpu, write):
    far = [dict(m=49, n=49, k=49), dict(m=384, n=384, k=384), dict(m=64, n=384)]
    before = [plan_gemm(gpu, **shape) for shape in far]
    write(HEADING + gemm_row())
    assert [plan_gemm(gpu, **shape) for shape in far] == before
    assert all(retrieve_parameters("XgemmDirect", device=gpu, **each)["WGD"] == 16 for each in far)


def test_a_saved_row_displaces_only_the_family_that_it_beat(gpu, write):
    """Between these two neighbours, the default changes."""
    before = {m: plan_gemm(gpu, m, 1024, 1024).kernel for m in (1000, 1024)}
    assert before[1000] != before[1024]
    write(HEADING + gemm_row().replace("m=256 n=256 k=256", "m=1000 n=1024 k=1024"))
    after = {m: plan_gemm(gpu, m, 1024, 1024).kernel for m in (990, 1000, 1024)}
    assert after == {990: "XgemmDirect", 1000: "XgemmDirect", 1024: before[1024]}


def test_a_saved_row_does_not_choose_for_inputs_of_two_dtypes(gpu, write):
    hopper = gpu._twin(nvidia_sm=90, compute_units=132)
    tile = "TILE_M=128 TILE_N=256 STAGES=4 STORE_BOXES=2 SLICES=1"
    problem = "GemmWgmma float16 m=4096 n=4096 k=4096 layout=NN math=ieee"
    write(f"{HEADING}{problem} | {tile} | us=9.000 chooses=yes\n")
    a, b = (np.empty((4096, 4096), dtype) for dtype in ("float16", "int8"))
    assert explain("gemm", a, a, device=hopper).source == "saved"
    assert explain("gemm", a, b, device=hopper).kernel == "GemmWiden"


def test_two_savers_at_once_lose_nothing(database):
    code = f"""
        import sys
        from clblast._saved_rows import save_row
        for n in range(int(sys.argv[1]), 302, 3):
            save_row(None, {axpy_row("%d")!r} % n)
    """
    with ThreadPoolExecutor(3) as pool:
        commands = [[sys.executable, "-c", textwrap.dedent(code), first] for first in "234"]
        assert [process.stderr for process in pool.map(run_process, commands)] == [""] * 3
    (path,) = database.iterdir()
    assert sorted(map(int, re.findall(r" n=(\d+)", path.read_text()))) == [*range(2, 302)]


def test_a_row_that_does_not_choose_only_supplies_parameters(gpu, write):
    before = plan_gemm(gpu)
    write(HEADING + gemm_row(chooses="no"))
    assert plan_gemm(gpu) == before
    assert retrieve_parameters("XgemmDirect", device=gpu)["WGD"] == 16


def test_the_nearest_row_wins_and_of_equals_the_last(gpu, write):
    write(HEADING + axpy_row(100, 8) + axpy_row(10000, 16) + axpy_row(10000, 32))
    assert [plan_axpy(gpu, n).parameters["WGS"] for n in (900, 1100)] == [8, 32]


def test_a_saved_row_serves_one_device_and_dtype(gpu, write):
    write(HEADING + axpy_row())
    assert plan_axpy(gpu).source == plan_axpy(gpu._twin(driver="newer")).source == "saved"
    assert plan_axpy(gpu, dtype="float64").source == "default"
    assert plan_axpy(gpu._twin(name="Rocket 10")).source == "default"


EDITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\t\n\n"),
    "spaces": lambda text: re.sub("[ =:\n]", r" \t\g<0>  ", text),
    "no spaces": lambda text: text.replace(" | ", "|").replace(": ", ":"),
    "upper case": str.upper,
    "lower case": str.lower,
    "comments": lambda text: "# naïve | notes: x\n" + text.replace("\n", "  # a=b\n"),
    "another order": lambda text: text.replace("WGS=32 WPT=1 VW=1", "VW=1 WPT=1 WGS=32"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_file_as_users_save_it_is_read_and_added_to(edit, gpu, write):
    write(edit(HEADING + axpy_row()))
    assert plan_axpy(gpu).parameters == {"WGS": 32, "WPT": 1, "VW": 1}
    save_row(gpu, gemm_row())
    assert plan_axpy(gpu).source == plan_gemm(gpu).source == "saved"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Xaxpy", "Xaxpi", "unknown kernel 'Xaxpi'"),
        ("float32", "float", "'float' is not a dtype"),
        ("WGS=64", "WGS=many", "WGS is 'many'"),
        ("WGS=64", "WGS=" + "9" * 30, "WGS is '999"),
        ("WGS=64", "WGS=0", "WGS is 0"),
        ("WGS=64", "", "missing WGS"),
        ("n=1000", "n=0", "n must be at least 1"),
        ("NN", "XY", "layout is 'XY'"),
        ("2.500", "2,5", "us is '2,5'"),
        ("2.500", "1" * 29, "us is '1111.*years"),
        ("| us=2.500 chooses=yes", "", "both a shape and a time"),
        ("|", "", r"no '\|'"),
    ],
)
def test_a_damaged_row_is_skipped_with_a_warning_and_kept(old, new, message, gpu, write):
    damaged = axpy_row(size=64).replace(old, new)
    path = write(HEADING + axpy_row() + damaged)
    with pytest.warns(RuntimeWarning, match=f"{FILE_NAME}, line 8: .*{message}"):
        assert plan_axpy(gpu).parameters["WGS"] == 32
    save_row(gpu, axpy_row(size=16))
    assert path.read_text() == HEADING + damaged + axpy_row(size=16)


def test_a_stray_fact_does_not_join_the_heading_when_the_row_above_it_goes(gpu, write):
    path = write(HEADING + axpy_row() + "note: measured on Monday\n")
    save_row(gpu, axpy_row(size=16))
    assert path.read_text() == HEADING + "# note: measured on Monday\n" + axpy_row(size=16)
    assert plan_axpy(gpu).parameters["WGS"] == 16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADING.replace("format: 1", "format: 2").encode(), "format 2, from a newer version"),
        (HEADING.replace("format: 1\n", "").encode(), "does not begin with 'format: 1'"),
        (HEADING.replace("vendor", "maker").encode(), "line 3: 'maker' is not one of"),
        (HEADING.encode("utf-16"), "not UTF-8"),
        (HEADING.encode() + b"\n" * (5 << 20), "larger than the limit"),
    ],
    ids=["newer", "no format", "unknown heading", "UTF-16", "huge"],
)
def test_a_file_that_cannot_be_read_is_left_alone(text, message, gpu, write):
    path = write(text + axpy_row().encode())
    with pytest.warns(RuntimeWarning, match=f"{FILE_NAME}.*{message}.*ignored"):
        assert plan_axpy(gpu).source == "default"
    with pytest.raises(OSError, match=message):
        save_row(gpu, axpy_row())
    assert path.read_bytes() == text + axpy_row().encode()


def test_saving_writes_a_heading_and_replaces_only_the_same_problem(gpu, database):
    for row in (axpy_row(), gemm_row(), axpy_row(2000), axpy_row(size=64)):
        path = save_row(gpu._twin(driver="1.0 #2"), row)
    assert list(database.iterdir()) == [path] == [database / FILE_NAME]
    heading = HEADING.replace("\n\n", "\ndriver: 1.0  2\n\n")
    assert path.read_text() == heading + gemm_row() + axpy_row(2000) + axpy_row(size=64)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_saving_a_files_own_rows_in_it_leaves_as_many(path, gpu):
    rows = read_table(path, gpu).rows
    for _ in range(2):
        again = read_table(save_rows(gpu, rows), gpu).rows
        assert again == [row._replace(seconds=pytest.approx(row.seconds)) for row in rows]


def test_the_folder_defaults_to_xdgs(gpu, tmp_path, monkeypatch, database):
    with monkeypatch.context() as patch:
        patch.delenv("CLBLAST_DATABASE")
        patch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
        patch.setenv("USERPROFILE" if sys.platform == "win32" else "HOME", str(tmp_path))
        assert save_row(gpu, axpy_row()).parent == tmp_path / "xdg/clblast"
        patch.delenv("XDG_DATA_HOME")
        assert save_row(gpu, axpy_row()).parent == tmp_path / ".local/share/clblast"
