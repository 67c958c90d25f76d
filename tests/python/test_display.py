"""What a user sees: in Jupyter, from python -m clblast, and where a package is missing."""

import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from processes import run_process, run_python

import clblast
from clblast import asarray

HOSTILE = '<script>alert("&")</script>'


def text_of(html):
    """Fails unless the page is well formed, and has no script."""
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert page.find(".//script") is None
    return list(page.itertext())


def command(*arguments, **environment):
    return run_process([sys.executable, "-m", "clblast", *arguments], **environment)


def test_names_stay_text(device):
    hostile = device._twin(name=HOSTILE, vendor=HOSTILE, driver=HOSTILE)
    arrays = [clblast.zeros(shape, device=hostile) for shape in [(), 3, (2, 2), (1, 1, 1), (0, 2)]]
    for shown in [hostile, *arrays]:
        assert HOSTILE in "".join(text_of(shown._repr_html_()))


def test_a_large_array_shows_and_downloads_only_its_corners():
    x = asarray(np.arange(300 * 200, dtype="float32").reshape(300, 200))
    with clblast.profile() as calls:
        cells = text_of(x._repr_html_())
    assert cells[0].startswith("Array (300, 200), float32, 234KiB, on ")
    assert cells[1:10] == ["0", "1", "2", "3", "…", "196", "197", "198", "199"]
    assert cells[-10:] == [
        "299",
        "59800",
        "59801",
        "59802",
        "59803",
        "…",
        *map(str, range(59996, 60000)),
    ]
    assert sum(call.downloaded for call in calls) < 1000
    assert text_of(asarray([1.5j])._repr_html_())[-1] == "0+1.5j"


def test_the_list_of_devices(database):
    output = command().stdout
    assert output.startswith(f"clblast {clblast.__version__}\n") and output.count("(default)") == 1
    for index, device in enumerate(clblast.devices()):
        assert f"Device {index}: {device.name}" in output and device.driver in output
    fast = clblast.default_device()._twin(clock_mhz=100_000)  # a slow one would cut the product
    kernel = clblast.explain("gemm", *np.ones((2, 1024, 1024), "float32"), device=fast).kernel
    assert re.search(rf"gemm float32 +{kernel} +(shipped|derived)", output)
    assert "complex64" in output and "largest buffer" in output


def test_bench_prints_a_table_and_saves_a_chart(tmp_path):
    chart = tmp_path / "speed chart.SVG"
    process = command("bench", "--sizes", 64, 32, "--chart", chart)
    assert (process.returncode, process.stderr) == (0, "")
    rows = [line.split() for line in process.stdout.splitlines()[3:5]]
    assert [row[0] for row in rows] == ["32", "64"] and all(
        0 < float(row[-1]) < 1e-5 for row in rows
    )
    assert ElementTree.parse(chart).getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["frobnicate"], "invalid choice"),
        (["devices", "--device", "no such device"], "no device matches"),
        (["bench", "--sizes", "0"], "no integer from 1"),
        (["bench", "--math", "sloppy"], "math must be"),
        (["bench", "--chart", "speed.doc"], "must end in"),
        (["bench", "--chart", "missing/speed.png"], "does not exist"),
    ],
)
def test_bad_commands_get_one_line(arguments, complaint):
    process = command(*arguments)
    assert (process.returncode, process.stdout) == (2, "")
    assert complaint in process.stderr and process.stderr.count("\n") == 1


def test_optional_packages_are_not_imported_and_their_extras_are_named():
    run_python("""
        import sys
        import clblast

        optional = {"dask", "distributed", "matplotlib", "pyopencl", "scipy", "tqdm"}
        assert not optional & sys.modules.keys()
        sys.modules.update(dict.fromkeys(optional - {"tqdm"}))

        import pytest
        with pytest.raises(ImportError, match=r"pip install 'clblast\\[dask\\]'"):
            clblast.dask.matmul
        with pytest.raises(ImportError, match=r"pip install 'clblast\\[scipy\\]'"):
            clblast.aslinearoperator([[1]])

        import contextlib, io
        from clblast.__main__ import main
        sys.argv[1:] = ["bench", "--chart", "speed.png"]
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            assert main() == 1
        assert "clblast[plot]" in errors.getvalue()
    """)
