"""The portable kernel families: every parameter matters, and every valid set is right."""

import functools
import itertools
import math
import subprocess

import numpy as np
import pytest
from layers import check_convolution
from reference import (
    DTYPES,
    Operand,
    check_axpy,
    check_gemm,
    check_gemv,
    random,
    same_bits,
)
from slow import slow_if

import clblast
from clblast import empty, explain, override_parameters
from clblast._parameters import Question, families

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")


def parse(text):
    return {name: int(value) for name, value in (pair.split("=") for pair in text.split())}


XGEMM = parse(
    "GEMMK=0 KREG=1 KWG=16 KWI=2 MDIMA=8 MDIMC=8 MWG=32 NDIMB=8 NDIMC=8 NWG=32 "
    "SA=1 SB=1 STRM=0 STRN=0 VWM=2 VWN=2"
)
IN_REGISTERS = XGEMM | parse("GEMMK=1 KREG=2 KWG=1 KWI=1 SA=0 SB=0")
# Only a group of one work-item is valid with either GEMMK.
LONE_ITEM = IN_REGISTERS | parse("KREG=1 VWN=1 MWG=4 NWG=4 MDIMA=1 MDIMC=1 NDIMB=1 NDIMC=1")
DIRECT = parse("KWID=2 MDIMAD=8 MDIMCD=8 NDIMBD=8 NDIMCD=8 PADA=1 PADB=1 VWMD=1 VWND=1 WGD=16")

# A valid set, and values that keep it valid when taken one at a time.
VARIATIONS = [
    ("Xgemm", XGEMM, "KWG=32 KWI=4 MDIMA=16 MDIMC=16 MWG=64 NDIMB=16 NDIMC=16 NWG=64"),
    ("Xgemm", XGEMM, "SA=0 SB=0 STRM=1 STRN=1 VWM=1 VWN=1"),
    ("Xgemm", IN_REGISTERS, "KREG=4 MWG=64 NWG=64 STRM=1 STRN=1 VWM=1 VWN=1"),
    ("Xgemm", LONE_ITEM, "GEMMK=0"),
    (
        "XgemmDirect",
        DIRECT,
        "KWID=4 MDIMAD=16 MDIMCD=16 NDIMBD=16 NDIMCD=16 PADA=0 PADB=0 VWMD=2 VWND=2 WGD=32",
    ),
    ("GemmRoutine", parse("XGEMM_MIN_INDIRECT_SIZE=0"), "XGEMM_MIN_INDIRECT_SIZE=4096"),
    (
        "GemmTiled",
        parse("TILE_M=64 TILE_N=64 TILE_K=8 ITEMS_M=8 ITEMS_N=8 GROUPS_PER_UNIT=0"),
        "TILE_M=32 TILE_N=32 TILE_K=16 ITEMS_M=16 ITEMS_N=16 GROUPS_PER_UNIT=64",
    ),
    (
        "GemmTiny",
        parse("GROUP_SIZE=32 OWN_M=1 OWN_N=1 UNROLL_K=1 LANES=1"),
        "GROUP_SIZE=64 OWN_M=2 OWN_N=2 UNROLL_K=2 LANES=32",
    ),
    (
        "ConvgemmDirect",
        parse("GROUP_SIZE=32 OWN_PLACES=1 OWN_FILTERS=4 UNROLL_K=1"),
        "GROUP_SIZE=64 OWN_PLACES=2 OWN_FILTERS=8 UNROLL_K=2",
    ),
    (
        "Copy",
        parse("COPY_DIMX=8 COPY_DIMY=8 COPY_VW=1 COPY_WPT=1"),
        "COPY_DIMX=16 COPY_DIMY=16 COPY_VW=2 COPY_WPT=2",
    ),
    (
        "Pad",
        parse("PAD_DIMX=8 PAD_DIMY=8 PAD_WPTX=1 PAD_WPTY=1"),
        "PAD_DIMX=16 PAD_DIMY=16 PAD_WPTX=2 PAD_WPTY=2",
    ),
    (
        "Transpose",
        parse("TRA_DIM=4 TRA_WPT=1 TRA_PAD=0 TRA_SHUFFLE=0"),
        "TRA_DIM=8 TRA_WPT=2 TRA_PAD=1 TRA_SHUFFLE=1",
    ),
    (
        "Padtranspose",
        parse("PADTRA_TILE=4 PADTRA_WPT=1 PADTRA_PAD=0"),
        "PADTRA_TILE=8 PADTRA_WPT=2 PADTRA_PAD=1",
    ),
    ("Xgemv", parse("WGS1=32 WPT1=1 UNROLL1=1"), "WGS1=64 WPT1=2 UNROLL1=4"),
    ("XgemvFast", parse("WGS2=32 WPT2=2 VW2=1"), "WGS2=64 WPT2=4 VW2=2"),
    ("XgemvFastRot", parse("WGS3=32 WPT3=2 VW3=1"), "WGS3=64 WPT3=4 VW3=2"),
    ("Xaxpy", parse("WGS=32 WPT=1 VW=1"), "WGS=64 WPT=2 VW=2"),
]
PORTABLE = {kernel for kernel, _, _ in VARIATIONS}
FAMILIES = {family.name: family for family in families() if family.name in PORTABLE}


@functools.cache
def preprocessed(source):
    """A definition that the kernel never uses leaves no trace in this."""
    command = ["cc", "-E", "-P", "-w", "-x", "c", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def launches(kernel, parameters):
    """The code and the geometry of all that a call with these parameters would launch."""
    operation = FAMILIES[kernel].operation
    a, x, y = empty((64, 1024), "float32"), empty(1024, "float32"), empty(1024, "float32")
    with override_parameters(kernel, parameters):
        if operation == "axpy":
            plan = explain("axpy", x, y)
        elif operation == "gemv":
            plan = explain("gemv", *((a.T, x[:64]) if kernel == "XgemvFast" else (a, x)))
        elif operation == "gemm":
            plan = explain("gemm", a[:32] if kernel == "GemmTiny" else a, a.T)
        elif operation == "convgemm":
            plan = explain("convgemm", a.reshape(4, 4, 64, 64), x[:288].reshape(8, 4, 3, 3))
        else:  # Xgemm transposes a, and copies b to align it
            with override_parameters("Xgemm", XGEMM):
                plan = explain("gemm", a, empty((1024, 65), "float32")[:, 1:])
    return [(preprocessed(each.source), each.groups, each.group_size) for each in plan.launches]


@pytest.mark.parametrize(
    ("kernel", "base", "name", "value"),
    [
        pytest.param(kernel, base, name, value, id=f"{kernel}-{name}")
        for kernel, base, changes in VARIATIONS
        for name, value in parse(changes).items()
    ],
)
@pytest.mark.posix
def test_each_parameter_changes_the_code_or_the_launch(kernel, base, name, value):
    assert launches(kernel, base) != launches(kernel, base | {name: value})


@pytest.mark.parametrize("kernel", FAMILIES)
def test_no_parameter_is_left_out_above(kernel):
    varied = [parse(changes) for name, _, changes in VARIATIONS if name == kernel]
    assert set().union(*varied) == {parameter.name for parameter in FAMILIES[kernel].parameters}


def check_gemms(dtype):
    """Ragged, with gaps, transposed and batched; and then of whole tiles, which need no packing."""
    options = dict(alpha=0.5, beta=-2, trans_a=True, trans_b="C", layouts="padded", batch=(2,))
    check_gemm(131, 67, 37, dtype, **options)
    check_gemm(128, 128, 416, dtype, trans_a=True)


def check_tiny_gemms(dtype):
    options = dict(alpha=0.5, beta=-2, trans_a=True, trans_b="C", layouts="padded")
    for m, n, k in [(1, 1, 70), (3, 3, 3), (7, 5, 9), (11, 1, 2)]:
        check_gemm(m, n, k, dtype, batch=(131,), **options)
        check_gemm(m, n, k, dtype, batch=(131,), layouts="reversed")
    check_gemm(1031, 3, 3, dtype)
    check_gemm(3, 1031, 3, dtype, beta=1)


def check_convolutions(dtype):
    """With sums of less than one stage and of several, and filters that fill no whole group."""
    check_convolution((3, 2, 6, 7), (5, 2, 3, 2), dtype, padding=1, flip=True)
    check_convolution((2, 9, 20, 21), (37, 9, 3, 3), dtype, "last", stride=(1, 2))


def check_gemvs(dtype, trans):
    check_gemv(259, 1031, dtype, alpha=0.5, beta=-2, trans=trans, layouts="padded")
    check_gemv(512, 1024, dtype, trans=trans)
    check_gemv(3, 9001, dtype, trans=trans)


def check_axpys(dtype):
    for length, layout in itertools.product([1, 144, 70001], ["C", "padded", "reversed"]):
        check_axpy(length, dtype, alpha=0.5, layouts=layout)


def check_copies(dtype, order):
    gapped = {"C": "padded", "F": "padded F"}[order]
    for shape, source, target in [((256, 512), order, "C"), ((131, 259), gapped, "padded")]:
        data = random(shape, dtype)
        output = Operand(np.zeros_like(data), target, filler=-77)
        output.view[...] = Operand(data, source).view
        assert same_bits(output.result(), data)


def check_padding(dtype, order):
    check_copies(dtype, order)
    with override_parameters("Xgemm", LONE_ITEM, dtype=dtype):
        check_gemm(33, 35, 17, dtype, trans_a="C", trans_b="C", layouts="strided")
        check_gemm(33, 35, 17, dtype, layouts="reversed")


CHECKS = {
    "Xgemm": check_gemms,
    "XgemmDirect": check_gemms,
    "GemmTiled": check_gemms,
    "GemmTiny": check_tiny_gemms,
    "ConvgemmDirect": check_convolutions,
    "Copy": lambda dtype: check_copies(dtype, "C"),
    "Pad": lambda dtype: check_padding(dtype, "C"),
    "Transpose": lambda dtype: check_copies(dtype, "F"),
    "Padtranspose": lambda dtype: check_padding(dtype, "F"),
    "Xgemv": lambda dtype: (check_gemvs(dtype, "N"), check_gemvs(dtype, "C")),
    "XgemvFast": lambda dtype: check_gemvs(dtype, "C"),
    "XgemvFastRot": lambda dtype: check_gemvs(dtype, "N"),
    "Xaxpy": check_axpys,
}


def check(kernel, parameters, dtype):
    """A set that gave way to another would warn, and so fail."""
    print(kernel, dtype, parameters)
    with override_parameters(kernel, parameters, dtype=dtype):
        CHECKS[kernel](dtype)


def compiles_quickly(parameters):
    """Whether a gemm's unrolled loop has few products."""

    def product(names):
        return math.prod(parameters.get(name, 1) for name in names.split())

    results = product("MWG NWG WGD WGD TILE_M TILE_N")
    items = product("MDIMC NDIMC MDIMCD NDIMCD ITEMS_M ITEMS_N")
    return results // items * product("KREG KWI KWID TILE_K") <= 64


@pytest.mark.parametrize(
    ("kernel", "dtype"),
    [
        slow_if((j - i) % len(DTYPES) not in (0, 3), kernel, dtype)
        for i, kernel in enumerate(CHECKS)
        for j, dtype in enumerate(DTYPES)
    ],
)
def test_random_valid_sets_are_right(kernel, dtype):
    """In CI, the families take turns with the dtypes."""
    sets = clblast._core._testing.random_sets(
        Question(kernel, dtype=dtype), 100, DTYPES.index(dtype)
    )
    check(kernel, next(filter(compiles_quickly, sets)), dtype)


@pytest.mark.parametrize(
    ("kernel", "parameters"),
    [
        ("Xgemm", XGEMM | parse("MWG=48 MDIMC=6 MDIMA=12 NWG=24 NDIMC=4 NDIMB=6 KWG=12 KWI=3")),
        ("Xgemm", IN_REGISTERS | parse("MWG=12 MDIMC=3 MDIMA=3 KREG=6 STRN=1")),
        ("XgemmDirect", DIRECT | parse("WGD=24 KWID=3 MDIMCD=6 NDIMCD=4")),
        ("GemmTiny", parse("GROUP_SIZE=7 OWN_M=5 OWN_N=3 UNROLL_K=3")),
        ("GemmTiny", parse("GROUP_SIZE=6 OWN_M=2 OWN_N=3 UNROLL_K=3 LANES=3")),
        ("Copy", parse("COPY_DIMX=5 COPY_DIMY=3 COPY_VW=16 COPY_WPT=3")),
        ("Transpose", parse("TRA_DIM=3 TRA_WPT=4 TRA_PAD=1 TRA_SHUFFLE=1")),
        ("Padtranspose", parse("PADTRA_TILE=5 PADTRA_WPT=3 PADTRA_PAD=0")),
        ("Xgemv", parse("WGS1=7 WPT1=3 UNROLL1=5")),
        ("XgemvFast", parse("WGS2=7 WPT2=6 VW2=2")),
        ("Xaxpy", parse("WGS=7 WPT=3 VW=16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sizes_need_not_be_powers_of_two(kernel, parameters):
    check(kernel, parameters, "float32")


@pytest.mark.parametrize(
    ("kernel", "n"), [("Xgemm", 35), ("XgemmDirect", 35), ("GemmTiled", 35), ("GemmTiny", 31)]
)
def test_16_bit_inputs_with_a_float32_output(kernel, n):
    parameters = clblast.retrieve_parameters(kernel, dtype="bfloat16")
    with override_parameters(kernel, parameters, dtype="bfloat16"):
        check_gemm(67, n, 131, "bfloat16", beta=1, output_dtype="float32", layouts="padded")


@pytest.mark.parametrize(
    ("a", "b", "kernel"),
    [
        ((9999, 4, 4), (9999, 4, 4), "GemmTiny"),
        ((9999, 1, 200), (9999, 200, 1), "GemmTiny"),
        ((99999, 3), (3, 3), "GemmTiny"),
        ((3, 3), (3, 99999), "GemmTiny"),
        ((9999, 16, 16), (9999, 16, 16), "GemmTiled"),
        ((99999, 64), (64, 4), "GemmTiled"),
        ((4, 4), (4, 4), "GemmTiled"),
    ],
)
def test_many_tiny_products_share_a_work_group(gpu, a, b, kernel):
    assert explain("gemm", np.empty(a, "f"), np.empty(b, "f"), device=gpu).kernel == kernel


@pytest.mark.parametrize(
    ("source", "target"),
    [("float32", "float32"), ("float32", "float16"), ("float16", "float32"), ("complex64",) * 2],
)
def test_a_scaled_or_converted_transposition_is_right_at_any_alignment(device, source, target):
    gpu = device._twin(type="gpu")
    data = random((80, 136), source)
    whole = clblast.asarray(data, device=gpu)
    for cut in np.s_[:72, :132], np.s_[:70, :130], np.s_[:72, 1:133], np.s_[71::-1, :132]:
        turned = data[cut].T
        expected = np.full((140, 76), -77, target)
        output = clblast.asarray(expected, device=gpu)
        inside = np.s_[4 : 4 + len(turned), : turned.shape[1]]
        if source == target:
            clblast.omatcopy(whole[cut], output[inside], alpha=2, trans="C")
            turned = 2 * turned.conj()
        else:
            output[inside] = whole[cut].T
        expected[inside] = turned
        assert same_bits(output.numpy(), expected)


def test_gemm_routine_switches_at_the_cube_of_its_size():
    override_parameters("Xgemm", XGEMM, pin=False)
    override_parameters("GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE": 40})
    for (m, n, k), kernel in [((20, 80, 39), "XgemmDirect"), ((20, 80, 40), "Xgemm")]:
        assert explain("gemm", empty((m, k), "float32"), empty((k, n), "float32")).kernel == kernel
        check_gemm(m, n, k, beta=1)


def test_a_split_sum_gives_the_same_bits_every_time():
    parameters = clblast.retrieve_parameters("GemmTiled", m=16, n=16, k=9001)
    override_parameters("GemmTiled", parameters | {"GROUPS_PER_UNIT": 8})
    a = empty((16, 9001), "float32")
    assert explain("gemm", a, a.T).launches[0].groups > 1
    first, *others = (check_gemm(16, 16, 9001, beta=1, trans_b=True) for _ in range(3))
    assert all(same_bits(first, other) for other in others)


def test_the_search_of_xgemm_covers_clblasts_ranges():
    wanted = {"KWG": {16, 32}, "KWI": {1, 2, 8}, "KREG": {1, 2, 4, 8, 16}}
    wanted |= dict.fromkeys(["MWG", "NWG"], frozenset({8, 16, 32, 64, 128}))
    wanted |= dict.fromkeys(["MDIMC", "NDIMC", "MDIMA", "NDIMB"], frozenset({2, 4, 8, 16, 32}))
    wanted |= dict.fromkeys(["VWM", "VWN"], frozenset({1, 2, 4, 8}))
    wanted |= dict.fromkeys(["GEMMK", "SA", "SB", "STRM", "STRN"], frozenset({0, 1}))
    sets = clblast._core._testing.random_sets(Question("Xgemm"), 1000, 0)
    for name, values in wanted.items():
        assert values <= {parameters[name] for parameters in sets}, name
