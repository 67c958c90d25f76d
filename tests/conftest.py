"""Keeps the tests away from the user's caches and settings, and from each other."""

import os
import re
import signal
import sys

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import pytest
from lacking import require

import clblast

pytest.register_assert_rewrite("reference", "table", "failing", "processes", "lapack")

# A shell's background jobs ignore Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These need Linux's tools, fork, or pyopencl, whose own loader does not find Wine's driver.
if sys.platform == "win32":
    collect_ignore = ["api", "drivers", "ops/gemm/test_matrix_units.py"]
    collect_ignore += [
        f"python/test_{name}.py"
        for name in ("dask", "notebooks", "packaging", "pyclblast", "pyopencl")
    ]
    collect_ignore += [f"runtime/test_{name}.py" for name in ("faults", "fork", "scale")]


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Skips a case that is named after a dtype of double precision, if the device refuses that.

    Any other test fails on such a refusal, as the library may have chosen the dtype by itself.
    """
    try:
        return (yield)
    except TypeError as error:
        if "no double precision" in str(error) and re.search("float64|complex128", item.name):
            require("float64")
        raise


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() & {"CLBLAST_MATH", "CLBLAST_VENDOR_KERNELS"}:
            patch.delenv(name)
        # Storing a program makes PoCL compile it twice, so only the tests of the cache have one.
        patch.setenv("CLBLAST_CACHE", os.devnull)
        patch.setenv("CLBLAST_DATABASE", str(tmp_path_factory.mktemp("database")))
        yield


@pytest.fixture(autouse=True)
def default_settings():
    yield
    clblast.clear_overrides()
    clblast.set_default_device(None)


@pytest.fixture
def device():
    return clblast.default_device()


@pytest.fixture
def gpu(device):
    """A GPU that no row was measured on, the same on every machine. It is for planning only."""
    facts = dict(name="Rocket 9", vendor="Acme", architecture="r9", nvidia_sm=0, has_float64=True)
    limits = dict(max_group_size=256, local_bytes=32 << 10, compute_units=16)
    return device._twin(type="gpu", **facts, **limits)


@pytest.fixture
def database(tmp_path):
    """An empty folder of saved results, which is read at the next call."""
    folder = tmp_path / "database"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLBLAST_DATABASE", str(folder))
        clblast._core._forget_choices()
        yield folder
    clblast._core._forget_choices()
