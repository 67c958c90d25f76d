"""What the vendors' own compilers make of GemmCooperative, which needs none of their cards.

Run as a script, it prints the table of docs/cooperative.md.
"""

import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import namedtuple
from pathlib import Path

import amd
import numpy as np
import pytest
from checkout import ROOT
from vendors import GPUS, ROWS, SPLIT, plan_at_defaults

OCLOC = ROOT / "build/ocloc/usr"
needs_ocloc = pytest.mark.skipif(
    sys.platform != "linux" or not OCLOC.exists(),
    reason="needs Linux's ocloc, which `make device-tools` installs",
)

# `loop` lists the main loop's instructions, and the next three count some of them.
Compiled = namedtuple("Compiled", "loop products local_loads global_loads registers warps spilled")


def innermost_loop(assembly, product, load, store, jump):
    """The shortest loop that multiplies and loads, but stores no c."""
    lines = [line.strip() for line in assembly.splitlines()]
    labels = {line.split(":")[0]: at for at, line in enumerate(lines) if re.match(r"\S+:", line)}
    jumps = [(re.search(jump, line), at) for at, line in enumerate(lines)]
    loops = [lines[labels[to[1]] : at + 1] for to, at in jumps if to]
    loops = [each for each in loops if not count(store, each)]
    loop = min((each for each in loops if count(product, each) and count(load, each)), key=len)
    return [line for line in loop if line and not re.match(r"\S+:|;|//", line)]


def count(pattern, lines):
    return sum(bool(re.search(pattern, line)) for line in lines)


def number(pattern, text):
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def is_plain(source):
    return "#define MULTIPLY fma(" in source


def for_amd(source, gpu):
    assembly = amd.assemble(source, gpu, ["cl_khr_fp16", "cl_khr_fp64"])
    product = r"v_fma_f64" if is_plain(source) else r"v_wmma|v_mfma"
    has_product = re.search(product, assembly)
    loop = (
        innermost_loop(assembly, product, "global_load", "global_store", r"s_c?branch\w* (\S+)")
        if has_product
        else []
    )
    counts = (count(each, loop) for each in (product, "ds_(read|load)", "global_load"))
    registers = number(r"\.vgpr_count: +(\d+)", assembly)
    warps = number(r"Occupancy: (\d+)", assembly)
    return Compiled(loop, *counts, registers, warps, amd.bytes_in_memory(assembly))


def for_intel(source, gpu):
    """Where its first try spills, the compiler tries again with its arrays in memory."""
    options = "-w" + " -cl-intel-256-GRF-per-thread" * ("MAX_REGISTERS 256" in source)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gemm.cl").write_text(source)
        settings = dict(IGC_ShaderDumpEnable="1", IGC_DumpToCustomDir=folder)
        settings["LD_LIBRARY_PATH"] = str(next(OCLOC.glob("lib/*")))
        command = [
            OCLOC / "bin/ocloc",
            "compile",
            "-file",
            "gemm.cl",
            "-device",
            gpu,
            "-options",
            options,
        ]
        process = subprocess.run(
            command, cwd=folder, env=os.environ | settings, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stdout + process.stderr
        assembly = min(Path(folder).glob("*.asm"), key=lambda path: len(path.name)).read_text()
    product = r"mad .*:df" if is_plain(source) else r"dpas"
    has_product = re.search(product, assembly)
    jump = r"(?:jmpi|goto\.b|while).* (_?\w+) *(?:\{.*\} *)?//"
    loop = (
        innermost_loop(assembly, product, r"load\.ugm", r"store\.ugm", jump) if has_product else []
    )
    counts = (count(each, loop) for each in (product, r"load\.slm", r"load\.ugm"))
    spilled = number(r"\.spill size (\d+)", assembly) + number(
        r"private memory size (\d+)", assembly
    )
    registers = number(r"numGRF=(\d+)", assembly)
    return Compiled(loop, *counts, registers, 1024 // registers, spilled)


def compiled(source, gpu):
    return (for_amd if gpu.startswith("gfx") else for_intel)(source, gpu)


def table_row(gpu, kernel, dtype):
    method = {"float32": 2, "float64": 4}[dtype] if kernel == SPLIT else 0
    launches = plan_at_defaults(gpu, kernel, dtype).launches
    launch = next(x for x in launches if x.entry == "gemm" and x.defines["METHOD"] == method)
    code, of = compiled(launch.source, gpu), launch.defines
    planes, size = (2, 2) if method == 2 else (1, 1 if method else np.dtype(dtype).itemsize)
    local_bytes = of["STAGES"] * planes * size * of["TILE_K"] * (of["TILE_M"] + of["TILE_N"])
    shapes = "{TILE_M} x {TILE_N} x {TILE_K} | {WARPS_M} x {WARPS_N} | {STAGES}".format(**of)
    shares = [code.local_loads, code.global_loads, len(code.loop) - code.products]
    figures = [code.registers, local_bytes >> 10, code.warps, code.products]
    figures += [f"{each / code.products:.2f}" for each in shares]
    name = dtype + ", emulated" * (kernel == SPLIT)
    return f"| {gpu} | {name} | {shapes} | {' | '.join(map(str, figures))} |"


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "the override pins")
    for row in sorted(ROWS, key=lambda row: list(GPUS).index(row[0])):
        if not row[0].startswith("sm") and row[2] != "bfloat16":
            print(table_row(*row))
