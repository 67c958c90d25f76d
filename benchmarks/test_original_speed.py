"""Every routine that the original CLBlast has too, against it, at a small and a large size.

The original builds its kernels slowly, so select rows with -k: "level1", "extras", "trsm", "small"
or "float32". Our result is checked against the original's.
"""

import math
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pytest
from operands import DEVICE, ON_CPU, tolerance
from original import ONE, PREFIXES, ZERO, check, original, scalar
from report import Row
from timing import Contender, medians

import clblast
from clblast._core import _listed

TARGET = 0.95
ROUNDS, FEW_ROUNDS = 15 if ON_CPU else 9, 3
SECONDS = 0.01 if ON_CPU else 0.004  # of a round
CLEAR_LEAD = 2 if ON_CPU else 1.25  # which a few rounds are enough to show
SHIFTS = 2**16
BANDS, MEMBERS = 32, 64
CHANNELS, FILTERS, IMAGES = 16, 32, 8

# The small n and the large.
VECTORS = (1024, 2**24)
MATRICES = (64, 4096)
PRODUCTS = (64, 1024 if ON_CPU else 2048)
PIXELS = (16, 256)
LISTED_VECTORS = (64, 2**16 if ON_CPU else 2**18)
LISTED_PRODUCTS = (16, 128 if ON_CPU else 512)

# Repeated calls in place keep their values' size with these.
SCALARS = {"alpha": -1, "real_alpha": -1, "beta": 0.5, "real_beta": 0.5}
CONSTANTS = {
    **dict(row=101, col=102, N=111, T=112, upper=121, nonunit=131, left=141, correlate=151),
    **dict(bands=BANDS, members=MEMBERS, channels=CHANNELS, filters=FILTERS, images=IMAGES),
}


@cache
def normal_values(real):
    return np.random.default_rng(0).standard_normal(2 * VECTORS[1] + SHIFTS, real)


def normal(random, dtype, *shape):
    """Cut from one supply, since drawing a large operand takes longer than timing it."""
    real = np.finfo(dtype).dtype
    parts = np.dtype(dtype).itemsize // real.itemsize
    values = normal_values(real)[random.integers(SHIFTS) :][: math.prod(shape) * parts]
    return values.copy().view(dtype).reshape(shape)


def with_ones(x, diagonal):
    """Close enough to the identity that a thousand products or solves change little."""
    x *= 1e-2 / math.sqrt(x.shape[-1])
    x[diagonal] = 1
    return x


def with_real_diagonal(x):
    np.fill_diagonal(x, x.diagonal().real)
    return x


# Each makes an operand from `draw(*shape)` and n. Bands and packed triangles are column-major.
OPERANDS = {
    "vector": lambda draw, n: draw(n),
    "matrix": lambda draw, n: with_real_diagonal(draw(n, n)),
    "triangle": lambda draw, n: with_ones(draw(n, n), np.diag_indices(n)),
    "band": lambda draw, n: draw(n, 2 * BANDS + 1).T,
    "half_band": lambda draw, n: with_ones(draw(n, BANDS + 1).T, -1),
    "packed": lambda draw, n: with_ones(draw(n * (n + 1) // 2), np.arange(1, n + 1).cumsum() - 1),
    "number": lambda draw, n: draw(),
    "index": lambda draw, n: np.zeros((), np.int64),
    "image": lambda draw, n: draw(CHANNELS, n, n),
    "columns": lambda draw, n: draw(9 * CHANNELS, n * n),
    "inputs": lambda draw, n: draw(IMAGES, CHANNELS, n, n),
    "weights": lambda draw, n: draw(FILTERS, CHANNELS, 3, 3),
    "outputs": lambda draw, n: draw(IMAGES, FILTERS, n, n),
    "matrices": lambda draw, n: draw(MEMBERS, n, n),
    "listed_vectors": lambda draw, n: draw(MEMBERS, n, 1),
    "listed_matrices": lambda draw, n: draw(MEMBERS, n, n),
}
ORDER = np.random.default_rng(0).permutation(MEMBERS)
LISTS = {"alphas": np.linspace(-1, 1, MEMBERS), "betas": np.linspace(0.25, 0.5, MEMBERS)}


def by_value(array):
    return (np.ctypeslib.as_ctypes_type(np.uint8) * array.nbytes).from_buffer_copy(array)


def placement(kind, x):
    """What follows an operand's buffer among the original's arguments."""
    if kind.startswith("listed"):
        return [by_value(ORDER * x[0].size), c_size_t(x.shape[-1])]
    if kind == "matrices":
        return [ZERO, c_size_t(x.shape[-1]), c_size_t(x[0].size)]
    if kind in ("matrix", "triangle", "band", "half_band"):
        return [ZERO, c_size_t(len(x))]
    return [ZERO, ONE] if kind == "vector" else [ZERO]


def plain_argument(word, n, dtype):
    if word in SCALARS:
        return scalar(SCALARS[word], np.finfo(dtype).dtype if "real" in word else dtype)
    if word in LISTS:
        return by_value(LISTS[word].astype(dtype))
    return c_size_t(n if word == "n" else CONSTANTS.get(word) or int(word))


def listed(*operands):
    *inputs, output = (x[0] for x in operands)
    offsets = np.array([ORDER * output.size] * len(operands))
    scalars = np.array(list(LISTS.values())[: len(inputs)], complex)
    return partial(_listed, tuple(inputs), output, offsets, scalars)


@dataclass
class Routine:
    """`signature` lists the original's arguments. Ours takes the same operands and scalars."""

    name: str
    signature: str
    sizes: tuple[int, int]
    options: dict | None = None
    original_name: str = ""  # with {} for the precision's letter
    bind: Callable | None = None  # makes our call from the operands

    @property
    def dtypes(self):
        is_complex = self.name in ("dotu", "dotc", "geru", "gerc") or self.name[:2] in HERMITIAN
        return ("complex64", "complex128") if is_complex else ("float32", "float64")

    @property
    def kinds(self):
        return [word for word in self.signature.split() if word in OPERANDS]

    @property
    def output(self):
        return 0 if self.kinds[0] in ("number", "index") else -1

    def ours(self, operands):
        if self.bind:
            return self.bind(*operands)
        words = [word for word in self.signature.split() if word in SCALARS]
        options = {word.removeprefix("real_"): SCALARS[word] for word in words}
        if self.output == 0:
            options["out"], *operands = operands
        function = getattr(clblast, self.name.removesuffix("_strided"))
        return partial(function, *operands, **options, **(self.options or {}))

    def originals(self, library, n, dtype, hosts, buffers):
        operands, arguments = iter(zip(hosts, buffers, strict=True)), []
        for word in self.signature.split():
            if word in OPERANDS:
                host, buffer = next(operands)
                arguments += [buffer, *placement(word, host)]
            else:
                arguments.append(plain_argument(word, n, dtype))
        name = (self.original_name or "{}" + self.name).format(PREFIXES[dtype.name])
        function = getattr(library.library, f"CLBlast{name}")
        arguments += [byref(library.queue), None]
        return lambda: check(function(*arguments))


def routines(names, signature, sizes, **more):
    return [Routine(name, signature, sizes, **more) for name in names.split()]


HERMITIAN = ("he", "hb", "hp")
WINDOW = "correlate channels n n 3 3 1 1 1 1 1 1"
UNFOLDING = dict(kernel_size=3, padding=1)
LEVELS = {
    "level1": [
        *routines("swap copy", "n vector vector", VECTORS),
        Routine("scal", "n alpha vector", VECTORS),
        Routine("axpy", "n alpha vector vector", VECTORS),
        *routines("dot dotu dotc", "n number vector vector", VECTORS),
        *routines("nrm2 asum sum", "n number vector", VECTORS),
        *(
            Routine(f"i{name}", "n index vector", VECTORS, original_name=f"i{{}}{name}")
            for name in ("amax", "amin", "max", "min")
        ),
    ],
    "level2": [
        Routine("gemv", "row N n n alpha matrix vector beta vector", MATRICES),
        Routine(
            "gbmv",
            "col N n n bands bands alpha band vector beta vector",
            MATRICES,
            dict(kl=BANDS, ku=BANDS),
        ),
        *routines("symv hemv", "row upper n alpha matrix vector beta vector", MATRICES),
        *routines("sbmv hbmv", "col upper n bands alpha half_band vector beta vector", MATRICES),
        *routines("spmv hpmv", "col upper n alpha packed vector beta vector", MATRICES),
        *routines("trmv trsv", "row upper N nonunit n triangle vector", MATRICES),
        Routine("tbmv", "col upper N nonunit n bands half_band vector", MATRICES),
        Routine("tpmv", "col upper N nonunit n packed vector", MATRICES),
        *routines("ger geru gerc", "row n n alpha vector vector matrix", MATRICES),
        *routines("syr her", "row upper n real_alpha vector matrix", MATRICES),
        *routines("spr hpr", "col upper n real_alpha vector packed", MATRICES),
        *routines("syr2 her2", "row upper n alpha vector vector matrix", MATRICES),
        *routines("spr2 hpr2", "col upper n alpha vector vector packed", MATRICES),
    ],
    "level3": [
        Routine("gemm", "row N N n n n alpha matrix matrix beta matrix", PRODUCTS),
        *routines("symm hemm", "row left upper n n alpha matrix matrix beta matrix", PRODUCTS),
        *routines("syrk herk", "row upper N n n real_alpha matrix real_beta matrix", PRODUCTS),
        *routines("syr2k her2k", "row upper N n n alpha matrix matrix real_beta matrix", PRODUCTS),
        *routines("trmm trsm", "row left upper N nonunit n n alpha triangle matrix", PRODUCTS),
    ],
    "extras": [
        Routine("had", "n alpha vector vector beta vector", VECTORS),
        Routine("omatcopy", "row N n n alpha matrix matrix", MATRICES),
        Routine(
            "omatcopy_turned",
            "row T n n alpha matrix matrix",
            MATRICES,
            original_name="{}omatcopy",
            bind=lambda a, b: partial(clblast.omatcopy, a, b, alpha=SCALARS["alpha"], trans=True),
        ),
        Routine("im2col", f"{WINDOW} image columns", PIXELS, UNFOLDING),
        Routine("col2im", f"{WINDOW} columns image", PIXELS, UNFOLDING),
        Routine(
            "convgemm", f"{WINDOW} filters images inputs weights outputs", PIXELS, dict(padding=1)
        ),
        Routine(
            "axpy_listed",
            "n alphas listed_vectors listed_vectors members",
            LISTED_VECTORS,
            original_name="{}axpyBatched",
            bind=listed,
        ),
        Routine(
            "gemm_listed",
            "row N N n n n alphas listed_matrices listed_matrices betas listed_matrices members",
            LISTED_PRODUCTS,
            original_name="{}gemmBatched",
            bind=listed,
        ),
        Routine(
            "gemm_strided",
            "row N N n n n alpha matrices matrices beta matrices members",
            LISTED_PRODUCTS,
            original_name="{}gemmStridedBatched",
        ),
    ],
}


def download(library, buffer, like):
    """The original's index is 32 bits, which leave the high half of ours zero."""
    result = np.empty_like(like)
    where = (ZERO, c_size_t(result.nbytes), c_void_p(result.ctypes.data))
    check(library.cl.clEnqueueReadBuffer(library.queue, buffer, True, *where, 0, None, None))
    return result


def check_agreement(ours, theirs, n, searched):
    if ours.dtype.kind == "i":  # of equal values, the original may find any
        assert abs(searched[ours]) == abs(searched[theirs]), "the indices differ"
        return
    # A sum of n random terms may cancel, but its error does not.
    size = max(np.linalg.norm(theirs), math.sqrt(n) if ours.ndim == 0 else 0)
    terms = max(n, 9 * CHANNELS) if ours.ndim != 1 else min(n, MATRICES[1])
    assert np.linalg.norm(ours - theirs) <= tolerance(ours.dtype.name, terms) * size, (
        "the results differ"
    )


@pytest.mark.parametrize(
    ("routine", "dtype", "n"),
    [
        pytest.param(routine, np.dtype(dtype), n, id=f"{level}-{routine.name}-{dtype}-{size}")
        for level, members in LEVELS.items()
        for routine in members
        for dtype in routine.dtypes
        for size, n in zip(["small", "large"], routine.sizes, strict=True)
    ],
)
def test_against_clblast(table, routine, dtype, n):
    library = original()
    if library is None:
        pytest.skip("the original CLBlast is absent")
    draw = partial(normal, np.random.default_rng(0), dtype)
    hosts = [OPERANDS[kind](draw, n) for kind in routine.kinds]
    operands = [clblast.asarray(x) for x in hosts]
    with library.buffers(*hosts) as buffers:
        calls = routine.ours(operands), routine.originals(library, n, dtype, hosts, buffers)
        for call in calls:
            call()
        result = operands[routine.output].numpy()
        originals = download(library, buffers[routine.output], hosts[routine.output])
        check_agreement(result, originals, n, hosts[-1])
        waits = DEVICE.synchronize, lambda: check(library.cl.clFinish(library.queue))
        contenders = list(map(Contender, calls, waits))
        ours, theirs = medians(contenders, FEW_ROUNDS, SECONDS)
        if theirs < CLEAR_LEAD * ours:
            ours, theirs = medians(contenders, ROUNDS, SECONDS)
    work = f"{routine.name} {dtype} {n} against CLBlast"
    row = Row(work, "us", ours * 1e6, ratio=theirs / ours, original=theirs * 1e6)
    table.add(row.aim_at_ratio(TARGET))
