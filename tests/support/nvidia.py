"""Imitations of NVIDIA's cards, and the names of the families for their matrix units."""

import functools
import shutil
import subprocess

import numpy as np
import pytest

import clblast

WGMMA = ["TILE_M", "TILE_N", "STAGES", "STORE_BOXES", "SLICES"]
MMA = ["TILE_M", "TILE_N", "TILE_K", "WARPS_M", "WARPS_N", "STAGES", "SLICES"]


def parameters_of(kernel, *values):
    return dict(zip(MMA if "Mma" in kernel else WGMMA, values, strict=True))


def card(sm):
    """A card of this architecture that no row names, for planning only."""
    names = dict(name=f"Card {sm}", vendor="NVIDIA", architecture=f"sm_{sm}", type="gpu")
    memory = dict(local_bytes=48 << 10, global_bytes=80 << 30, max_buffer_bytes=20 << 30)
    facts = dict(nvidia_sm=sm, compute_units=132, max_group_size=1024, has_float64=True)
    return clblast.default_device()._twin(**names, **memory, **facts)


def h100():
    """With that card's speed and no watchdog, so that large products are planned whole."""
    return card(90)._twin(clock_mhz=1980, has_nvidia_watchdog=False, shares_host_memory=False)


def stand_in(sm):
    """A device that runs GemmMma with plain code in place of PTX, and cannot build the others."""
    return clblast.default_device()._twin(type="cpu", nvidia_sm=sm, name=f"Stand-in {sm}")


def plan(device, dtype, m, n, k, layout="NN", batch=(), **options):
    """What a gemm would do. Its operands are never touched, and so take no memory."""

    def operand(rows, cols, trans):
        if trans == "N":
            return np.empty((*batch, rows, cols), dtype)
        return np.empty((*batch, cols, rows), dtype).mT

    a, b = operand(m, k, layout[0]), operand(k, n, layout[1])
    return clblast.explain("gemm", a, b, device=device, **options)


needs_clang = pytest.mark.skipif(
    not shutil.which("clang"), reason="needs clang, which `make lint` installs"
)


@functools.cache  # many plans share their packing and their guard
def compile_for_nvidia(source):
    target = ["-target", "nvptx64-nvidia-nvcl", "-march=sm_80", "-nocudalib"]
    command = ["clang", *target, "-x", "cl", "-cl-no-stdinc", "-include", "opencl-c.h", "-w"]
    # Kernels are OpenCL C 1.2. But NVIDIA's driver has 2.0's generic pointers, which do not
    # convert to array parameters.
    for flags in ["-cl-std=CL1.2", "-fsyntax-only"], ["-cl-std=CL2.0", "-O2", "-S", "-o", "-"]:
        process = subprocess.run(
            [*command, *flags, "-"], input=source, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stderr
    return process.stdout
