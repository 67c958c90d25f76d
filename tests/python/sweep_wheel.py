"""The manylinux wheel, in a clean environment. `make test-wheel` builds it and runs this."""

import re
import sys
import venv

from checkout import ROOT
from no_loader import run_without_loader
from processes import run_process, succeed


def test_pip_alone_runs_the_first_example(tmp_path):
    wheel = max((ROOT / "dist").glob("*abi3-manylinux*.whl"), key=lambda path: path.stat().st_mtime)
    venv.create(tmp_path / "clean", symlinks=True)
    python = tmp_path / "clean" / "bin" / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--only-binary", ":all:"]
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    command = [python, "-I", "-c", f"{example}\nprint(c[0, 0], int(best), A.device.driver)"]
    no_drivers = dict(OCL_ICD_VENDORS=tmp_path / "none", CLBLAST_DEVICE=None)

    succeed(*install, wheel, PYTHONPATH=None)
    libraries = [*(tmp_path / "clean").glob("lib/*/site-packages/clblast/**/*.so")]
    assert len(libraries) == 3 and "PATH" not in succeed("readelf", "--dynamic", *libraries)
    assert "clblast[cpu]" in run_without_loader(command, tmp_path, **no_drivers).stderr

    succeed(*install, f"{wheel}[cpu]", PYTHONPATH=None)
    for process in (
        run_without_loader(command, tmp_path, **no_drivers),
        run_process(command, **no_drivers),
    ):
        assert process.stdout.startswith("1024.0 0 Intel"), process.stderr
