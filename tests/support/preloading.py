"""Drivers with faults or liberties of their own."""

import sys

import pytest
from checkout import ROOT
from processes import succeed


def compile_driver(name, folder):
    """A library for LD_PRELOAD, which stands between the core and the real driver."""
    if sys.platform == "win32":
        pytest.skip("Windows preloads no library")
    flags = ["-shared", "-fPIC", f"-I{ROOT / 'csrc'}", ROOT / "tests" / "drivers" / name]
    links = ["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"]
    succeed("cc", *flags, *links, "-o", folder / "driver.so")
    return str(folder / "driver.so")
