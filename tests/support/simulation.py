"""What runs inside Oclgrind; see oclgrind.py.

Oclgrind knows only a buffer's bounds, so here every operand touches one end of its buffer.
"""

import math
import warnings
from functools import partial

import numpy as np

import clblast
from clblast._check import BUILDERS, applies
from clblast._check.case import Case, Draw, product
from clblast._check.trial import Trial, verify
from clblast._parameters import Question

CPU = dict(type="cpu", architecture="avx2", vector_bytes=32, compute_units=3)
GPU = dict(type="gpu", compute_units=2)


def gemv(m, n, by_columns, draw):
    a, x = draw(m or draw.n, n or draw.n), draw(n or draw.n)
    trans = by_columns != draw.is_turned  # which puts a matrix in Fortran order
    return product(draw, a, x, [a.T if trans else a, x], trans=trans, call=clblast.gemv)


def gemm(m, n, k, draw):
    a, b = draw(m, k), draw(k, n)
    return product(draw, a, b, [a, b], call=clblast.gemm)


def copy(trans, draw):
    a = draw(draw.n, draw.n + 8)
    operands = [a.T if trans else a, a * np.nan]
    return Case(operands, dict(trans=trans), a, np.zeros(()), call=clblast.omatcopy)


def long_dot(draw):
    x, y = draw(2, 16_411, scale=0.25)
    exact, magnitude = np.atleast_1d(x @ y, abs(x) @ abs(y))
    return Case([x, y], {}, exact, magnitude, 100, outputs=0, call=clblast.dot)


def arithmetic(draw):
    def call(x, y, z):
        z[...] = (x - 1) * x / y[0]

    x, y = draw(draw.n, 5), draw.rounded(draw(draw.n, 5) + 2)
    exact = (x - 1) * x / y[0]
    return Case([x, y, x * np.nan], {}, exact, 3 * abs(exact), rounds_steps=True, call=call)


# These have shapes that the routines' own cases lack. The long sums are cut into slices.
EXTRAS = {
    "long-gemm": partial(gemm, 3, 5, 391),
    "row-gemv": partial(gemv, 0, 0, False),
    "column-gemv": partial(gemv, 0, 0, True),
    "long-row-gemv": partial(gemv, 2, 4201, False),
    "long-column-gemv": partial(gemv, 3, 1101, True),
    "row-points": partial(gemv, 10_925, 3, False),
    "column-points": partial(gemv, 3, 10_925, True),
    "row-copy": partial(copy, False),
    "column-copy": partial(copy, True),
    "long-dot": long_dot,
    "arithmetic": arithmetic,
}
MAPS, REDUCTIONS = "axpy swap rotm had", "dotc asum nrm2 iamax long-dot"
GEMVS = "row-gemv column-gemv long-row-gemv long-column-gemv"
# What reaches each family, and a size that takes it over its edges.
FAMILIES = {
    "Xgemm": ("gemm", 9),
    "XgemmDirect": ("gemm", 17),
    "GemmTiled": ("gemm long-gemm", 11),
    "GemmTiny": ("gemm", 11),
    "Invert": ("trsm", 19),
    "Xconvgemm": ("convgemm", 4),
    "ConvgemmPanels": ("convgemm", 4),
    "Xgemv": ("gemv gbmv hemv tpmv", 37),
    "XgemvFast": ("column-gemv long-column-gemv", 37),
    "XgemvFastRot": ("row-gemv long-row-gemv", 37),
    "SymvTiled": ("hemv tpmv", 41),
    "Xger": ("gerc her2 spr", 19),
    "Xtrsv": ("trsv tbsv tpsv", 75),
    "Xaxpy": (MAPS, 27),
    "Xdot": (REDUCTIONS, 37),
    "Copy": ("row-copy", 37),
    "Pad": ("row-copy", 37),
    "Transpose": ("column-copy", 37),
    "Padtranspose": ("column-copy omatcopy", 37),
    "GemmCpu": ("gemm", 21),
    "GemmCpuSmall": ("gemm", 21),
    "GemmCpuThin": ("long-gemm", 21),
    "GemvCpu": (f"{GEMVS} row-points column-points", 37),
    "SymvCpu": ("hemv tpmv gbmv hbmv", 75),
    "GerCpu": ("gerc her2 spr", 19),
    "TrsvCpu": ("trsv tbsv tpsv", 75),
    "AxpyCpu": (MAPS, 27),
    "DotCpu": (REDUCTIONS, 37),
    "CopyCpu": ("row-copy column-copy", 37),
}
ROUTINES = " ".join(BUILDERS)
EVERYTHING = f"{ROUTINES} long-gemm column-gemv long-column-gemv long-dot arithmetic"
# These reach the kernels that belong to no family, but for rotg's and rotmg's, whose buffer is
# zeroed in pieces; see new_device.
OTHERS = "hemm herk her2k trmm trsm im2col col2im axpy_batched gemm_batched arithmetic"


def margins(at_end, count, is_turned):
    spare = max(256, 1 << (count - 1).bit_length()) - count  # the pool does not round this size up
    return (spare, 0) if at_end else (0, spare)


def new_device(facts):
    """Each trial has one, with an empty pool: what an earlier one left would count as written.

    Oclgrind follows only as many of a buffer's bytes as the host last wrote. The pool writes one
    byte of each new buffer, unless the device shares the host's memory.
    """
    return clblast.default_device()._twin(shares_host_memory=True, **facts)


def run_trial(trial, device, at_end=True):
    """Returns the families that served."""
    print(trial)
    case = (BUILDERS | EXTRAS)[trial.routine](Draw(*trial[1:]))
    with clblast.profile() as calls:
        verify(trial, case, device, partial(margins, at_end))
    return {call.kernel for call in calls}


def is_quick(parameters):
    """Whether a step of a gemm's tile has few products."""
    names = ["MWG", "NWG", "KWG", "KREG", "WGD", "WGD", "WGD", "TILE_M", "TILE_N", "TILE_K"]
    return math.prod(parameters.get(name, 1) for name in names) <= 1 << 13


def choose_parameters(family, dtype, seed, facts):
    if seed is None:
        return clblast.retrieve_parameters(family, dtype=dtype, device=new_device(facts))
    device = new_device(facts | dict(max_group_size=64))  # idle work-items take time too
    sets = clblast._core._testing.random_sets(Question(family, device, dtype), 300, seed)
    # Oclgrind takes `x.even += x.odd` for uninitialised if x has 16 lanes.
    widest = 8 if "complex" in dtype else 16
    return next(each for each in sets if is_quick(each) and each.get("VECTOR_WIDTH", 0) <= widest)


def run_family(family, dtype, seed):
    """Pins the family with seeded random parameters, or for None its defaults."""
    facts = CPU if "Cpu" in family else GPU
    parameters = choose_parameters(family, dtype, seed, facts)
    print(family, parameters)
    warnings.filterwarnings("ignore", "the override pins")

    def run_pinned(trial, at_end):
        device = new_device(facts)
        with clblast.override_parameters(family, parameters, dtype=dtype, device=device):
            return run_trial(trial, device, at_end)

    names, n = FAMILIES[family]
    for name in names.split():
        served = run_pinned(Trial(name, dtype, n, True), at_end=True)
        served |= run_pinned(Trial(name, dtype, n - n % 8 or n, False), at_end=seed is None)
        assert family in served, served


def run_routines(names, dtype, n, facts):
    """On the kernels that the library chooses for such a device."""
    for name in names.split():
        for is_turned in [True, False] * applies(name, dtype):
            run_trial(Trial(name, dtype, n, is_turned), new_device(facts))


def run_at_the_largest_buffer(names, dtype):
    """With operands that just fit one, so that any larger workspace must be cut up."""
    device = new_device(GPU | dict(global_bytes=1 << 30))

    def fits(trial):
        largest = max(x.size for x in trial.case().operands)
        return largest * np.dtype(dtype).itemsize <= device._facts()["max_buffer_bytes"]

    for name in filter(partial(applies, dtype=dtype), names.split()):
        trials = (Trial(name, dtype, n, False) for n in range(64, 0, -1))
        run_trial(next(filter(fits, trials)), device)
