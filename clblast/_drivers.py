"""Drivers that were installed with Python packages, where the system's loader does not look."""

import importlib.util
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path


def _folders() -> Iterator[Path]:
    if pyopencl := importlib.util.find_spec("pyopencl"):
        yield from (Path(home, ".libs") for home in pyopencl.submodule_search_locations or [])
    yield Path(sys.prefix, "etc/OpenCL/vendors")  # conda's


def advise_on_absence() -> str | None:
    """What to say in place of "no device", if there is such a driver that was not tried."""
    for folder in _folders():
        for registration in sorted(folder.glob("*.icd")):
            library = folder / os.fsdecode(registration.read_bytes()).strip()
            if library.is_file() and str(library) != os.environ.get("OCL_ICD_VENDORS"):
                return (
                    "no OpenCL device was found. This Python environment has a driver, but clblast "
                    "uses the system's OpenCL loader, which does not look there. To use that "
                    f"driver, start Python with OCL_ICD_VENDORS={shlex.quote(str(library))} "
                    "(OCL_ICD_FILENAMES with Khronos's loader). Or install one for the system: "
                    "your GPU's, or `sudo apt install pocl-opencl-icd` for the CPU"
                )
    return None
