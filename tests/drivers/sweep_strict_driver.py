"""Every routine in every dtype, on a GPU whose built kernels allow only small work-groups."""

import sys

import pytest
from processes import run_process
from test_strict_driver import strict  # noqa: F401  (a fixture)


@pytest.mark.parametrize("limit", [256, 64, 1])
def test_the_whole_check(strict, limit):  # noqa: F811
    command = [sys.executable, "-m", "clblast", "check"]
    process = run_process(command, 3600, **strict, STRICT_GPU=1, STRICT_KERNEL_LIMIT=limit)
    print(process.stdout)
    assert (process.returncode, process.stderr) == (0, "")
