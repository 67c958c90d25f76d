"""Compiling the portable kernels for AMD's GPUs with clang, which needs no card."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from checkout import ROOT

import clblast

# Version 15 knows gfx1100 too, but leaves arrays in memory when it unrolls their loops late.
CLANG = shutil.which("clang-19")
LIBRARY = next(Path("/usr/lib").glob("*/amdgcn/bitcode"), None)
needs_amd_tools = pytest.mark.skipif(
    not (CLANG and LIBRARY),
    reason="needs clang-19 and rocm-device-libs, which `make device-tools` installs",
)

CARDS = {"gfx90a": 104, "gfx1100": 48}  # their compute units
# The library's parts for each architecture. It knows none of the later ones, but the few built-in
# functions that the kernels call are the same as on their forerunners.
CDNA = ["oclc_isa_version_90a", "oclc_wavefrontsize64_on"]
RDNA = ["oclc_isa_version_1030", "oclc_wavefrontsize64_off"]
PARTS = ["opencl", "ocml", "ockl", "oclc_abi_version_400", "oclc_correctly_rounded_sqrt_off"]
PARTS += ["oclc_daz_opt_off", "oclc_finite_only_off", "oclc_unsafe_math_off"]
STRICT = ["-cl-std=CL1.2", "-pedantic-errors", "-Wall", "-Werror"]
STRICT += ["-Wno-unused", "-Wno-constant-logical-operand"]  # both follow from the parameters
STRICT += ["-Wno-pass-failed"]  # a hint of occupancy that local memory does not allow


def card(architecture):
    """For planning only."""
    names = dict(
        name=architecture, vendor="AMD", architecture=architecture, type="gpu", nvidia_sm=0
    )
    memory = dict(local_bytes=64 << 10, global_bytes=24 << 30, max_buffer_bytes=20 << 30)
    facts = dict(compute_units=CARDS[architecture], max_group_size=256, has_float64=True)
    return clblast.default_device()._twin(**names, **memory, **facts, shares_host_memory=False)


def source_of(file, **defines):
    """For a kernel that `explain` cannot reach."""
    folder, seen = ROOT / "kernels", set()

    def text_of(name):
        if name in seen:
            return ""
        seen.add(name)
        return re.sub('#include "(.*)"', lambda m: text_of(m[1]), (folder / name).read_text())

    lines = [f"#define {name} {value}\n" for name, value in (defines | {"NVIDIA_SM": 0}).items()]
    return "".join(lines) + text_of(file)


def assemble(source, architecture, extensions):
    """The assembly, from strict OpenCL C 1.2 with only these extensions."""
    extensions = "-cl-ext=-all" + "".join(f",+{name}" for name in extensions)
    flags = ["-Xclang", extensions, "-target", "amdgcn-amd-amdhsa", f"-mcpu={architecture}"]
    for part in PARTS + (CDNA if architecture.startswith("gfx9") else RDNA):
        flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBRARY / f"{part}.bc"]
    command = [
        CLANG,
        "-x",
        "cl",
        *STRICT,
        "-nogpulib",
        "-mcode-object-version=4",
        *flags,
        "-O3",
        "-S",
        "-o",
        "-",
        "-",
    ]
    process = subprocess.run(command, input=source, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert "s_swappc" not in process.stdout, "a call was left, whose registers are not counted"
    return process.stdout


def bytes_in_memory(assembly):
    """Of a work-item's values, which should all lie in registers."""
    return int(re.search(r"\.private_segment_fixed_size: (\d+)", assembly)[1])


def spills(source, architecture, dtype):
    """No extension but float64's is allowed, and that only where the dtype needs it."""
    extensions = ["cl_khr_fp64"] * (dtype in ("float64", "complex128"))
    return bytes_in_memory(assemble(source, architecture, extensions))


N, LONG = 4096, 1 << 24
SQUARE, IMAGES = (N, N), (32, 64, 56, 56)
# A call for each kernel and each of its usual forms. Those that CI compiles come first.
MAIN_CALLS = [
    ("gemm", [SQUARE, SQUARE], {}),
    ("gemm", [(1000, 1000), (1000, 1000)], {}),
    ("gemv", [SQUARE, N], {}),
    ("symv", [SQUARE, N], {}),
    ("trsv", [SQUARE, N], {}),
    ("trsm", [(128, 128), (128, N)], {}),
    ("nrm2", [LONG], {}),
    ("convgemm", [IMAGES, (32, 64, 1, 3)], {}),
]
OTHER_CALLS = [
    ("gemm", [(4095, 4095), (4095, 4095)], dict(trans_b=True)),
    ("gemm", [(16, 1 << 16), (1 << 16, 16)], {}),
    ("gemm", [(64, 64), (64, 64)], dict(trans_a=True)),
    ("gemm", [(4096, 4, 1024), (4096, 1024, 4)], {}),
    ("gemm", [SQUARE, SQUARE], dict(bias=np.ones(N), scale_a=np.ones((N, 1)))),
    ("gemm", [(1, N), SQUARE], dict(bias=np.ones(N))),
    ("gemv", [SQUARE, N], dict(trans=True)),
    ("gbmv", [(9, N), N], dict(kl=4, ku=4)),
    ("tpmv", [N * (N + 1) // 2, N], {}),
    ("tbsv", [(9, N), N], {}),
    ("ger", [N, N, SQUARE], {}),
    ("her2", [N, N, SQUARE], {}),
    ("hemm", [SQUARE, SQUARE], {}),
    ("syrk", [SQUARE], {}),
    ("trmm", [SQUARE, SQUARE], {}),
    ("axpy", [LONG, LONG], {}),
    ("rot", [LONG, LONG], dict(c=0.6, s=0.8)),
    ("had", [LONG, LONG], {}),
    ("dot", [LONG, LONG], {}),
    ("asum", [LONG], {}),
    ("iamax", [LONG], {}),
    ("rotg", [(), ()], {}),
    ("rotmg", [(), (), (), ()], {}),
    ("omatcopy", [SQUARE], {}),
    ("omatcopy", [SQUARE], dict(trans=True)),
    ("im2col", [IMAGES], dict(kernel_size=3)),
    ("col2im", [(32, 576, 54 * 54), IMAGES], dict(kernel_size=3)),
    ("convgemm", [(1, 3, 32, 32), (8, 3, 3, 3)], {}),
    ("convgemm", [(32, 3, 224, 224), (64, 3, 3, 3)], dict(bias=np.ones(64))),
]


def check_source(source, architecture, dtype):
    defines = re.match(r"(#define .*\n)*", source)[0].replace("#define", "").split()
    assert spills(source, architecture, dtype) == 0, " ".join(defines)


def check_call(architecture, dtype, routine, shapes, options):
    """`dtype` may be a list, with one for each operand."""
    dtypes = [dtype] * len(shapes) if isinstance(dtype, str) else dtype
    operands = map(np.empty, shapes, dtypes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLBLAST_VENDOR_KERNELS", "0")  # the matrix units' kernel has its own tests
        plan = clblast.explain(routine, *operands, **options, device=card(architecture))
    assert plan.launches
    for source in {launch.source for launch in plan.launches}:
        check_source(source, architecture, dtype)
