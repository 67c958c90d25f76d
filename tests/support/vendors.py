"""Imitations of the GPUs whose matrix instructions GemmCooperative issues."""

import numpy as np
import pytest

import clblast

PARAMETERS = ["TILE_M", "TILE_N", "TILE_K", "WARPS_M", "WARPS_N", "STAGES", "SLICES"]


def amd(architecture, units):
    names = dict(name=architecture, vendor="AMD", architecture=architecture)
    return dict(**names, compute_units=units, max_group_size=256, local_bytes=64 << 10)


def intel(name, units, lanes, has_float64):
    names = dict(name=f"Intel(R) {name}", vendor="Intel", architecture="")
    limits = dict(compute_units=units, max_group_size=1024, local_bytes=64 << 10)
    return dict(**names, **limits, xmx_lanes=lanes, has_float64=has_float64)


def nvidia(name, sm, units):
    names = dict(name=name, vendor="NVIDIA", architecture=f"sm_{sm}", nvidia_sm=sm)
    return dict(**names, compute_units=units, max_group_size=1024, local_bytes=48 << 10)


# By the name that its compiler knows each under.
GPUS = {
    "gfx1100": amd("gfx1100", 48),
    "gfx1200": amd("gfx1200", 16),
    "gfx90a": amd("gfx90a", 104),
    "gfx942": amd("gfx942", 304),
    "acm-g10": intel("Arc(TM) A770 Graphics", 512, 8, has_float64=False),
    "pvc": intel("Data Center GPU Max 1100", 448, 16, has_float64=True),
    "sm_75": nvidia("Tesla T4", 75, 40),
    "sm_86": nvidia("RTX A5000", 86, 64),
}
# The dtypes that each has an instruction for, and those that it can emulate.
NARROW, WIDE = ("float16", "bfloat16", "int8"), ("float32", "float64")
SERVED = {
    "gfx1100": (NARROW, ["float64"]),
    "gfx1200": (NARROW, WIDE),
    "gfx90a": ([*NARROW, "float64"], []),
    "gfx942": ([*NARROW, "float64"], ["float32"]),
    "acm-g10": (NARROW, ["float32"]),
    "pvc": (NARROW, WIDE),
    "sm_75": (["float16", "int8"], ["float64"]),
    "sm_86": ([*NARROW, "float64"], WIDE),
}
DIRECT, SPLIT = "GemmCooperative", "GemmCooperativeSplit"
ROWS = [(gpu, DIRECT, dtype) for gpu in GPUS for dtype in SERVED[gpu][0]]
ROWS += [(gpu, SPLIT, dtype) for gpu in GPUS for dtype in SERVED[gpu][1]]


def twin(gpu, **facts):
    return clblast.default_device()._twin(**{"nvidia_sm": 0, "xmx_lanes": 0} | GPUS[gpu] | facts)


def card(gpu, **facts):
    """For planning. A launch meets a driver that lacks the instruction."""
    memory = dict(global_bytes=16 << 30, max_buffer_bytes=4 << 30, shares_host_memory=False)
    arithmetic = dict(clock_mhz=2000, has_fma=True, has_float64=True)
    return twin(gpu, **dict(type="gpu", **arithmetic, **memory) | facts)


def stand_in(gpu, **facts):
    """It runs the family with plain code in place of the instruction."""
    return twin(gpu, type="cpu", **facts)


def math_for(gpu, dtype):
    return "fast" if (gpu, dtype) == ("gfx90a", "float16") else None


def pin(device, kernel, dtype, *values, **more):
    parameters = dict(zip(PARAMETERS, values, strict=True), **more)
    return clblast.override_parameters(kernel, parameters, dtype=dtype, device=device)


def plan_at_defaults(gpu, kernel, dtype, side=4096, is_across=False, **options):
    """Of the family for a large product, whether or not it would be chosen."""
    device, math = card(gpu), math_for(gpu, dtype)
    a = np.empty((side, side), dtype)
    c = np.empty_like(a, "int32" if dtype == "int8" else dtype)
    operands = (a.T, a) if is_across else (a, a.T)
    shape = dict(m=side, n=side, k=side, math=math)
    values = clblast.retrieve_parameters(kernel, dtype=dtype, device=device, **shape)
    with clblast.override_parameters(kernel, values, dtype=dtype, device=device):
        return clblast.explain("gemm", *operands, c, math=math, device=device, **options)


def distinct(launches):
    return list({launch.source: launch for launch in launches}.values())


def runner(gpu):
    """A device that runs this GPU's rows. An NVIDIA card runs its own, and a CPU all."""
    device = clblast.default_device()
    sm = GPUS[gpu].get("nvidia_sm")
    if sm and device._facts()["nvidia_sm"] >= min(sm, 80):
        return device._twin(nvidia_sm=sm)
    return stand_in(gpu) if device.type == "cpu" else pytest.skip("the stand-in runs on a CPU")
