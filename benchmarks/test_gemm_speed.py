"""gemm against its targets: large products, awkward shapes, random shapes, and accuracy."""

import numpy as np
import pytest
from operands import DEVICE, ON_CPU, PEER, Operand, check_product, normal
from products import LAYOUTS, Gemm
from report import Row
from timing import ROUND_SECONDS

import clblast

SM = DEVICE._facts()["nvidia_sm"]


def cube(dtype, side, target, **options):
    return Gemm(dtype, side, side, side, target=target, **options)


def awkward(dtype, target):
    return [
        Gemm(dtype, 16, 4096, 4096, target=target),
        Gemm(dtype, 4096, 16, 4096, target=target),
        Gemm(dtype, 64, 64, 262144, target=target),
        Gemm(dtype, 64, 64, 64, batch=4096, target=target),
    ]


TINY = [
    Gemm("float32", 4, 4, 4, batch=1 << (16 if ON_CPU else 18)),
    Gemm("float32", 1 << 21, 3, 3),
]

CPU_CASES = [
    cube("float32", 1024, 0.9, with_original=True),
    cube("float32", 2048, 0.9, with_original=True),
    cube("float64", 1024, 0.9, with_original=True),
    cube("float64", 2048, 0.9, with_original=True),
    cube("complex64", 1024, 0.8, with_original=True),
    cube("complex128", 1024, 0.8, with_original=True),
    cube("float32", 256, None),
    *awkward("float32", None),
    *TINY,
]

ORDINARY = ["RBF", "softmax", "scale 1e18", "a few NaN and Inf"]
FALLING_BACK = [
    "disjoint",
    "graded",
    "graded to the limits",
    "rotations",
    "identity",
    "triangle",
    "huge column",
    "lognormal 2",
]

GPU_CASES = [
    cube("float32", 512, None),
    cube("float32", 1024, 0.7, math="ieee", with_original=True),
    cube("float32", 1024, 1.0),
    cube("float32", 2048, 2.7),
    cube("float32", 3001, 2.7),
    cube("float32", 4096, 0.85, math="ieee", with_original=True),
    cube("float32", 4096, 3.3),
    cube("float32", 4096, 0.85, math="fast"),
    cube("float32", 4097, 0.8, math="ieee", with_original=True),
    cube("float32", 4097, 2.7),
    cube("float32", 8192, 3.3),
    cube("complex64", 4096, 0.8, math="ieee", with_original=True),
    cube("complex64", 4096, 3.3),
    *(cube("bfloat16", side, 0.95) for side in (4096, 8192)),
    cube("float64", 4096, 0.9, math="ieee"),
    cube("float64", 4096, 1.25),
    cube("float64", 8192, 1.45),
    cube("float64", 16384, 1.65),
    cube("complex128", 2048, 0.9, math="ieee"),
    cube("complex128", 4096, 1.4),
    *(cube("float32", n, 3.3, data=kind) for n in (4096, 8192) for kind in ("uniform", "ReLU")),
    *(cube("float32", 4096, 2.0, data=kind) for kind in [*ORDINARY, *FALLING_BACK]),
    cube("float32", 4096, None, data="near overflow"),
    cube("float64", 4096, 1.25, data="uniform"),
    cube("float64", 8192, 1.45, data="uniform"),
    cube("float64", 16384, 1.65, data="uniform"),
    *(cube("float64", 8192, 1.25, data=kind) for kind in ("ReLU", "scaled lines")),
    *(cube("float64", 4096, 0.85, data=kind) for kind in FALLING_BACK),
    *awkward("float32", 0.85),
    *awkward("float16", 0.85),
    *TINY,
]

RANDOM_SHAPES = 60
RANDOM_SIDES = (64, 2048) if ON_CPU else (16, 8192)
MEAN_TARGETS = {"float32": 0.8} if ON_CPU else {"float32": 1.5, "float64": 1.33, "float16": 0.8}
MINIMUM_TARGET = None if ON_CPU else 0.5

ACCURACY_SIDE = 2048 if ON_CPU else 4096
DATA = {
    "normal": lambda count: PEER.normal(count, "float32"),
    "positive": lambda count: PEER.uniform(count),
    "wide-range": lambda count: (
        PEER.normal(count, "float32") * 2 ** (40 * PEER.uniform(count) - 20)
    ),
}


def name_of(case):
    """As in "float32-4096x4096x4096-ieee", for pytest's -k."""
    batches = f"-batch{case.batch}" if case.batch > 1 else ""
    return f"{case.dtype}-{case.m}x{case.n}x{case.k}{batches}-{case.math or case.data or 'default'}"


@pytest.mark.parametrize("case", CPU_CASES if ON_CPU else GPU_CASES, ids=name_of)
def test_gemm(table, case):
    table.add(case.row())


@pytest.mark.skipif(ON_CPU, reason="a CPU has no matrix units")
@pytest.mark.parametrize(("dtype", "side"), [("float32", 4096), ("float64", 8192)])
def test_emulation_without_wgmma(table, dtype, side):
    """This family serves every card from sm_80 on but Hopper."""
    row = cube(dtype, side, 1.8 if dtype == "float32" else None).row_on("GemmMmaSplit")
    table.add(row.aim_at_rate(35 if dtype == "float64" else None))


@pytest.mark.skipif(SM < 80, reason="needs both rows' instructions")
@pytest.mark.parametrize(("row", "sm", "target"), [("Ampere", SM, 0.45), ("Turing", 75, 0.3)])
def test_the_kernel_for_every_vendor(table, row, sm, target):
    """Its structure is all that can be timed without AMD's or Intel's cards."""
    normal.cache_clear()  # operands belong to one device
    clblast.set_default_device(DEVICE._twin(nvidia_sm=sm))
    try:
        measured = cube("float16", 4096, target).row_on("GemmCooperative")
    finally:
        clblast.set_default_device(None)
        normal.cache_clear()
    measured.work += f", {row}'s row"
    table.add(measured)


@pytest.mark.parametrize("dtype", MEAN_TARGETS)
def test_random_shapes(table, dtype):
    random = np.random.default_rng(0)
    shapes = []
    for _ in range(RANDOM_SHAPES):
        m, n, k = (round(side) for side in np.exp(random.uniform(*np.log(RANDOM_SIDES), 3)))
        layout = LAYOUTS[random.integers(len(LAYOUTS))]
        shapes.append(Gemm(dtype, m, n, k).row([layout], ROUND_SECONDS / 4))
    work = f"{RANDOM_SHAPES} random shapes, {dtype}"
    table.add_shapes(work, shapes, MEAN_TARGETS[dtype], MINIMUM_TARGET)


@pytest.mark.parametrize("kind", DATA)
def test_accuracy(table, kind):
    shape = (ACCURACY_SIDE, ACCURACY_SIDE)
    a, b = (Operand.of(DATA[kind](ACCURACY_SIDE**2)).shaped(shape, "N") for _ in "ab")
    peers = PEER.empty(shape, "float32")
    PEER.matmul(a.peer, b.peer, peers)()
    error, peer_error = check_product(a, b, clblast.gemm(a.ours, b.ours), peers)
    row = Row(
        f"error, float32 {ACCURACY_SIDE}^3, {kind}",
        "",
        ratio=peer_error / error,
        error=error,
        peer_error=peer_error,
        kernel=clblast.explain("gemm", a.ours, b.ours).kernel,
    )
    table.add(row.aim_at_ratio(None if ON_CPU else 1))
