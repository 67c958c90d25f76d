"""Keeps the tests away from the user's caches and settings, and from each other."""

import os

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import pytest

import clblast

pytest.register_assert_rewrite("reference")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() & {"CLBLAST_MATH", "CLBLAST_VENDOR_KERNELS"}:
            patch.delenv(name)
        patch.setenv("CLBLAST_CACHE", str(tmp_path_factory.mktemp("cache")))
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
