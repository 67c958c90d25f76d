"""What runs inside Oclgrind; see oclgrind.py.

Oclgrind knows only a buffer's bounds, so here every operand touches one end of its buffer.
"""

import math
import warnings
from functools import partial

import lapack
import numpy as np

import clblast
from clblast._check.cases import LAYERS, NAMES, Call, Trial, applies, call_of
from clblast._check.factorisations import FACTORISATIONS
from clblast._check.trial import verify
from clblast._parameters import Question
from clblast._reference import Case
from clblast._reference.expectations import close_to

CPU = dict(type="cpu", architecture="avx2", vector_bytes=32, compute_units=3)
GPU = dict(type="gpu", compute_units=2)


def changed(routine, trial, **changes):
    return call_of(Case(routine, trial.dtype), trial, **changes)


def gemv(m, n, by_columns, trial):
    trans = by_columns != trial.is_turned  # which puts a matrix in Fortran order
    return changed("gemv", trial, rows=m or trial.n, cols=n or trial.n, trans=trans)


def arithmetic(trial):
    def function(x, y, z):
        z[...] = (x - 1) * x / y[0]

    case, shape = Case("arithmetic", trial.dtype), (trial.n, 5)
    x, y = case.take("x", *shape), case.take("y", *shape, values=case.random(*shape) + 2)
    case.take("z", *shape, is_read=False)
    exact = (x - 1) * x / y[0]
    steps = max(1, np.finfo(trial.dtype).eps / np.finfo("float32").eps)  # each rounds to the dtype
    case.expect("z", close_to(exact, 3 * steps * abs(exact)))
    return Call(case, function, {})


def layer(trial):
    """A product with every term of the epilogue."""
    case, m, n = Case("layer", trial.dtype), trial.n, trial.n + 8
    activation = None if case.is_complex else "relu"

    def function(a, b, c, bias, scale_a, scale_b):
        terms = dict(bias=bias, scale_a=scale_a, scale_b=scale_b)
        clblast.gemm(a, b, c, beta=1, activation=activation, **terms)

    a, b, c, bias = (
        case.take(*each) for each in [("a", m, 7), ("b", 7, n), ("c", m, n), ("bias", n)]
    )
    scale = case.take("scale_a", m, 1, is_real=True) * case.take("scale_b", n, is_real=True)
    exact, size = scale * (a @ b) + c + bias, abs(scale) * (abs(a) @ abs(b)) + abs(c) + abs(bias)
    case.expect("c", close_to(np.maximum(exact, 0) if activation else exact, 3 * size))
    return Call(case, function, {})


def narrow_gemm(a_dtype, b_dtype, trial):
    """Of small integers, which every dtype holds."""
    import ml_dtypes  # noqa: F401  (teaches NumPy the names, and is too slow for every process)

    def function(a, b, c, **options):
        clblast.gemm(narrowed(a, a_dtype), narrowed(b, b_dtype), c, **options)

    def narrowed(x, dtype):
        return clblast.asarray(x.numpy().astype(dtype), device=x.device)

    a, b = np.random.default_rng(0).integers(-8, 8, (2, trial.n, trial.n))
    case = Case("gemm", trial.dtype, values=dict(a=a, b=b))
    return call_of(case, trial, m=trial.n, k=trial.n)._replace(function=function)


# These are tried with a float32 output alone. GemmWiden serves the last.
NARROW = {
    "int8-gemm": partial(narrow_gemm, "int8", "int8"),
    "float8-gemm": partial(narrow_gemm, "float8_e4m3fn", "float8_e4m3fn"),
    "mixed-gemm": partial(narrow_gemm, "float16", "int8"),
}
# These have shapes that the routines' own cases lack. The long sums are cut into slices.
EXTRAS = {
    "long-gemm": partial(changed, "gemm", m=3, n=5, k=391, trans_a=False, trans_b=False),
    "row-gemv": partial(gemv, 0, 0, False),
    "column-gemv": partial(gemv, 0, 0, True),
    "long-row-gemv": partial(gemv, 2, 4201, False),
    "long-column-gemv": partial(gemv, 3, 1101, True),
    "row-points": partial(gemv, 10_925, 3, False),
    "column-points": partial(gemv, 3, 10_925, True),
    "row-copy": partial(changed, "omatcopy", alpha=1, trans=False),
    "column-copy": partial(changed, "omatcopy", alpha=1, trans=True),
    "long-dot": partial(changed, "dot", length=16_411),
    "row-gemm": partial(changed, "gemm", m=1),
    "arithmetic": arithmetic,
    "layer": layer,
    **NARROW,
}
MAPS, REDUCTIONS = "axpy swap rotm had", "dotc asum nrm2 iamax long-dot"
GEMVS = "row-gemv column-gemv long-row-gemv long-column-gemv"
# What reaches each family, and a size that takes it over its edges.
FAMILIES = {
    "Xgemm": ("gemm", 9),
    "XgemmDirect": ("gemm", 17),
    "GemmTiled": ("gemm long-gemm", 11),
    "GemmTiny": ("gemm layer", 11),
    "GemmVector": ("row-gemm", 11),
    "Invert": ("trsm", 19),
    "Xconvgemm": ("convgemm", 4),
    "ConvgemmPanels": ("convgemm", 4),
    "ConvgemmDirect": ("convgemm", 4),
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
    "Panel": ("cholesky lu_factor", 11),
    "PanelRows": ("cholesky lu_factor", 11),
    "PanelStrips": ("lu_factor", 9),
    "PanelTall": ("lu_factor", 9),
    "GemmCpu": ("gemm layer", 21),
    "GemmCpuSmall": ("gemm layer", 21),
    "GemmCpuThin": ("long-gemm", 21),
    "GemvCpu": (f"{GEMVS} row-points column-points", 37),
    "SymvCpu": ("hemv tpmv gbmv hbmv", 75),
    "GerCpu": ("gerc her2 spr", 19),
    "TrsvCpu": ("trsv tbsv tpsv", 75),
    "AxpyCpu": (MAPS, 27),
    "DotCpu": (REDUCTIONS, 37),
    "CopyCpu": ("row-copy column-copy", 37),
}
ROUTINES = " ".join(x for x in NAMES if x not in LAYERS | FACTORISATIONS) + " gemm_bfloat16"
EVERYTHING = f"{ROUTINES} long-gemm column-gemv long-column-gemv long-dot arithmetic layer qr"
# These reach the kernels that belong to no family, but for rotg's and rotmg's, whose buffer is
# zeroed in pieces; see new_device.
OTHERS = "hemm herk her2k trmm trsm im2col col2im axpy_batched gemm_batched arithmetic layer"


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
    call = EXTRAS.get(trial.routine, Trial.call)(trial)
    with clblast.profile() as calls:
        verify(trial, call, device, partial(margins, at_end))
    return {call.kernel for call in calls}


def is_quick(parameters):
    """Whether a step of a gemm's tile has few products."""
    names = ["MWG", "NWG", "KWG", "KREG", "WGD", "WGD", "WGD", "TILE_M", "TILE_N", "TILE_K"]
    return math.prod(parameters.get(name, 1) for name in names) <= 1 << 13


def choose_parameters(family, dtype, seed, facts):
    if seed is None:
        return clblast.retrieve_parameters(family, dtype=dtype, device=new_device(facts))
    size = 128 if family in ("PanelRows", "PanelStrips") else 64  # idle work-items take time too
    device = new_device(facts | dict(max_group_size=size))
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


def array_work(x):
    order = np.argsort(x, axis=1, kind="stable")
    picked = np.take_along_axis(x, order, 1)
    x[x.real > 3] = x[0, 0]
    x[:, order[0]] = picked[::-1]
    found = np.searchsorted(picked[1], x)
    return [picked, x, found, np.cumsum(x, 1), x.sum(0), x.real.max(1)]


def run_array_work(dtype, facts):
    """Gather, scatter, sort, search and scan, with ragged ends and several passes."""
    host = np.random.default_rng(0).integers(0, 5, (3, 83)).astype(dtype)
    results = array_work(clblast.asarray(host, device=new_device(facts)))
    for result, expected in zip(results, array_work(host), strict=True):
        np.testing.assert_array_equal(result.numpy(), expected, strict=True)
    # A wider product's total has padding, whose copy would count as an uninitialised value.
    bits = (host != 0).astype("float32" if dtype == "complex128" else dtype)
    for function in (np.prod, np.cumprod):
        result = function(clblast.asarray(bits, device=new_device(facts)), 1)
        np.testing.assert_array_equal(result.numpy(), function(bits, 1), strict=True)


def run_transpositions(facts):
    """Strides allow vectors, but the offset of either side may not."""
    device, host = new_device(facts), np.arange(68 * 68, dtype="float32").reshape(68, 68)
    whole = clblast.asarray(host, device=device)
    for a_start, c_start in (0, 0), (1, 0), (0, 1):
        a_cut, c_cut = (np.s_[:64, start : start + 64] for start in (a_start, c_start))
        c = clblast.asarray(host, device=device)[c_cut]
        clblast.omatcopy(whole[a_cut], c, alpha=2, trans=True)
        np.testing.assert_array_equal(c.numpy(), 2 * host[a_cut].T)


def run_batched_solve(dtype, facts):
    """Swaps of rows, and substitution."""
    a, b = lapack.normal((2, 2, 19, 19), dtype)
    lapack.assert_solves(a, clblast.linalg.solve(a, b, device=new_device(facts)), b)


def run_qr_and_jacobi(dtype, facts):
    """The kernels alone. Oclgrind loses track of the buffers that whole decompositions reuse."""
    a = lapack.hermitian("normal", (2, 7, 7), dtype)
    r = clblast.linalg.qr(a, "r", device=new_device(facts))
    lapack.assert_reproduces(lapack.adjoint(a) @ a, lapack.adjoint(r), r)
    vectors = clblast.asarray(a, device=new_device(facts))
    z = clblast._core._jacobi(20, vectors).numpy()
    lapack.assert_reproduces(a, z, lapack.adjoint(z) @ a @ z * np.eye(7), lapack.adjoint(z))


def run_qr_in_strips(dtype, facts):
    warnings.filterwarnings("ignore", "the override pins")
    a, device = lapack.normal((2, 13, 10), dtype), new_device(facts | dict(max_group_size=128))
    values = dict(GROUP_SIZE=128, STRIP_BYTES=256)
    with clblast.override_parameters("PanelStrips", values, dtype=dtype, device=device):
        r = clblast.linalg.qr(a, "r", device=device)
    lapack.assert_reproduces(lapack.adjoint(a) @ a, lapack.adjoint(r), r)


def run_at_the_largest_buffer(names, dtype):
    """With operands that just fit one, so that any larger workspace must be cut up."""
    device = new_device(GPU | dict(global_bytes=1 << 30))

    def fits(trial):
        largest = max(x.data.size for x in trial.call().case.operands.values())
        return largest * np.dtype(dtype).itemsize <= device._facts()["max_buffer_bytes"]

    for name in filter(partial(applies, dtype=dtype), names.split()):
        trials = (Trial(name, dtype, n, False) for n in range(64, 0, -1))
        run_trial(next(filter(fits, trials)), device)
