"""Level 3 beyond test_routines.py: stability, special values, overlap, memory and errors."""

import itertools

import numpy as np
import pytest
import scipy.linalg
from lacking import keeps_subnormals
from processes import run_python
from reference import DTYPES, assert_solves, conjugated, epsilon, random, same_bits, widen
from sizes import FLAGS, SIDES
from slow import slow
from table import Call, all_rows, check_call
from triangles import triangle

import clblast
from clblast import asarray, explain, hemm, her2k, herk, symm, syr2k, syrk, trmm, trsm

ROW = all_rows()
MIB = 1 << 20
MATHS = ["accurate", "fast", "ieee"]
INPUT_COUNTS = dict(symm=2, hemm=2, syrk=1, herk=1, syr2k=2, her2k=2, trmm=1, trsm=1)


def as_gpu(device, **facts):
    """It runs the kernels that a GPU does, on any machine."""
    limits = dict(max_group_size=256, local_bytes=32 << 10) | facts
    return device._twin(type="gpu", name="plain", vendor="", architecture="", nvidia_sm=0, **limits)


@pytest.mark.parametrize(
    ("dtype", "facts"),
    [
        ("float32", {}),
        ("complex64", dict(max_group_size=16, local_bytes=16 << 10)),
        ("float32", dict(max_group_size=1, local_bytes=1 << 10)),
    ],
    ids=["256 work-items", "16 work-items", "1 work-item"],
)
def test_the_kernels_for_gpus(device, dtype, facts):
    """The calls are chosen to share their gemm programs."""
    twin = as_gpu(device, **facts)

    def check(name, size, layouts, **options):
        call = Call(size, dict(alpha=2, **options), layouts, host=False, is_other_form=True)
        check_call(ROW[name], dtype, call, twin)

    for lower, layout in itertools.product(FLAGS, ["C", "F", "strided"]):
        triangular = dict(side="left", lower=lower, trans=False, unit_diagonal=layout == "F")
        for size in [(1, 1), (17, 33), (128, 31)]:
            check("trsm", size, [layout, "C", "C"], **triangular | dict(trans="C"))
        check("hemm", (132, 132), [layout, "C", "C"], beta=0.5, side="left", lower=lower)
        check("her2k", (132, 132), ["C", "F", "C"], beta=0.5, lower=True, trans=False)
        check("trmm", (132, 132), ["C", "C", "C"], **triangular)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("symm", "float16"),
        ("hemm", "complex64"),
        ("syrk", "float16"),
        ("herk", "complex64"),
        ("syr2k", "complex64"),
        ("her2k", "complex64"),
        ("trmm", "complex64"),
    ],
)
def test_a_small_call_takes_a_gpu_one_launch(device, name, dtype):
    twin = as_gpu(device, compute_units=64)
    for lower, layout, flag in itertools.product(FLAGS, ["C", "F", "strided"], FLAGS):
        options = dict(alpha=2 - 1j * (dtype != "float16" and name != "herk"), lower=lower)
        options |= dict(trans=flag) if "k" in name else dict(side=SIDES[flag])
        options |= (
            dict(trans="C", unit_diagonal=layout == "F") if name == "trmm" else dict(beta=0.5)
        )
        call = Call((61, 37), options, [layout, "C", "F"], host=False, is_other_form=flag)
        check_call(ROW[name], dtype, call, twin)
    squares = np.empty((1 if name.endswith("rk") else 2, 64, 64), dtype)
    [launch] = explain(name, *squares, device=twin).launches
    assert launch.entry == "multiply_small"


@pytest.mark.parametrize("name", ["symm", "syr2k"])
def test_a_small_calls_operands_may_share_a_buffer(device, name):
    values = np.round(4 * random((3, 20, 20)))
    expected = getattr(clblast, name)(*values.copy(), beta=2)
    a, b, c = asarray(values, device=as_gpu(device, compute_units=64))
    assert np.array_equal(getattr(clblast, name)(a, b, c, beta=2).numpy(), expected)


@pytest.mark.parametrize(
    ("name", "dtype"), [("syrk", "float32"), ("syr2k", "float32"), ("her2k", "complex64")]
)
def test_a_small_update_scales_whole_sums(device, name, dtype):
    """Scaled one by one, terms would not cancel, and could overflow."""
    a = 1000 * scipy.linalg.hadamard(32, dtype)
    count, twin = INPUT_COUNTS[name], as_gpu(device, compute_units=64)
    for alpha in (0.1, 1e33):
        result = getattr(clblast, name)(*[a] * count, alpha=alpha, device=twin)
        assert not np.triu(result, 1).any()


def test_a_tiny_triangle_of_many_columns_takes_no_work_group_for_each(device):
    a, b = np.empty((3, 3), "float32"), np.empty((3, 100_000), "float32")
    plan = explain("trmm", a, b, device=as_gpu(device, compute_units=64))
    assert max(launch.groups for launch in plan.launches) < 100_000


def test_a_lone_work_item_solves_a_complex_triangle(device):
    a, b = operands_of("trsm", 37, "complex64")
    assert_solves(np.triu(a), trsm(a, b.copy(), device=as_gpu(device, max_group_size=1)), b)


@pytest.mark.parametrize(
    ("name", "dtype"), [("syrk", "complex64"), slow("herk", "float16"), ("herk", "complex64")]
)
def test_a_gpu_writes_a_triangle_in_one_product(device, name, dtype):
    twin = as_gpu(device, compute_units=1)
    for lower, n in itertools.product(FLAGS, [37, 132]):
        options = dict(alpha=2, beta=0.5, lower=lower, trans=False)
        call = Call((n, 20), options, ["C", "C"], host=False, is_other_form=True)
        check_call(ROW[name], dtype, call, twin)
        launches = explain(name, np.empty((n, 20), dtype), lower=lower, device=twin).launches
        assert sum(launch.entry == "gemm" for launch in launches) == 1
        assert not any(launch.entry == "update_band" for launch in launches)


@pytest.mark.parametrize(("side", "lower"), list(itertools.product(SIDES, FLAGS)))
@pytest.mark.parametrize(
    ("name", "dtype", "layout"),
    [
        ("hemm", "complex64", "C"),
        slow("symm", "complex64", "F"),
        slow("symm", "float64", "strided"),
    ],
)
def test_a_gpu_mirrors_a_for_a_few_columns_as_it_reads(device, name, dtype, layout, side, lower):
    twin = as_gpu(device, compute_units=64)
    options = dict(alpha=2, beta=0.5, side=side, lower=lower)
    for n in (141, 603):  # the second is cut into slices
        size = (n, 21) if side == "left" else (21, n)
        call = Call(size, options, [layout, "C", "C"], host=False, is_other_form=True)
        check_call(ROW[name], dtype, call, twin)
        a, b = np.empty((n, n), dtype), np.empty(size, dtype)
        assert explain(name, a, b, side=side, lower=lower, device=twin).launches[0].entry == "gemm"
    a, b = np.empty((2048, 2048), dtype), np.empty((2048, 1), dtype)  # which gemv would take
    assert explain(name, a, b, lower=lower, device=twin).launches[0].entry == "gemm"


@pytest.mark.parametrize(("name", "dtype"), [("symm", "float64"), ("hemm", "complex128")])
def test_a_large_matrix_is_not_written_out_for_a_few_columns(device, name, dtype):
    n = 803 if device.type == "cpu" else 2903 if name == "hemm" else 4203
    for lower, side, count in itertools.product(FLAGS, SIDES, [5, 37]):
        options = dict(alpha=2, beta=0.5 * lower, side=side, lower=lower)
        size = (n, count) if side == "left" else (count, n)
        call = Call(size, options, ["C", "C", "C"], host=False, is_other_form=True)
        check_call(ROW[name], dtype, call, device)
    a = np.empty((n, n), dtype)
    assert explain(name, a, a[:, :5]).workspace < a.nbytes / 2


@pytest.mark.parametrize(
    ("name", "dtype", "alpha"),
    [("syr2k", "float16", 2), ("syr2k", "complex64", 1 - 2j), ("her2k", "complex64", 1 - 2j)],
)
def test_a_short_update_of_rank_2k_is_one_sum(device, name, dtype, alpha):
    n = 531 if device.type == "cpu" else 2051
    for lower, layouts in [(True, ["C", "F", "C"]), (False, ["F", "strided", "C"])]:
        options = dict(alpha=alpha, beta=0.5 * lower, lower=lower, trans=False)
        check_call(ROW[name], dtype, Call((n, 7), options, layouts, False, True), device)
    a = np.empty((n, 7), dtype)
    assert explain(name, a, a).workspace < n * n * max(4, a.itemsize) / 2


@pytest.mark.parametrize("size", [2.0**70, 2.0**-80])
def test_her2k_does_not_scale_an_input_out_of_range(device, size):
    a = np.full((512 if device.type == "cpu" else 2048, 1), size, "complex64")
    assert (her2k(a, 1j / a, alpha=size * 1j)[0] == 2 * size).all()


@pytest.mark.parametrize("dtype", ["float16", "complex128"])
@pytest.mark.parametrize("name", ["symm", "syrk", "syr2k"])
def test_thin_operands_keep_to_the_workspace(device, name, dtype):
    for n, mebibytes in itertools.product([200, 640, 700, 2100], [1, 2, 16, 20, 48]):
        small = device._twin(global_bytes=mebibytes << 20)
        shapes = dict(symm=[(n, n), (n, 4)], syrk=[(n, 8)], syr2k=[(n, 8), (n, 8)])[name]
        inputs = [unallocated(shape, dtype) for shape in shapes]
        if n * n * inputs[0].itemsize < mebibytes << 20:
            assert explain(name, *inputs, device=small).workspace <= mebibytes * MIB / 8


def ill_conditioned(n, first, count, condition, dtype):
    """An upper triangle that is benign but for one diagonal block."""
    rng = np.random.default_rng(first)
    u, v = (np.linalg.qr(widen(random((count, count), dtype, i)).astype(dtype))[0] for i in (1, 2))
    t = np.triu(random((n, n), dtype) / n + np.eye(n, dtype=dtype))
    singular_values = rng.permutation(np.geomspace(1, 1 / condition, count))
    block = slice(first, first + count)
    t[block, block] = np.linalg.qr(u * singular_values @ v, mode="r")
    return t


def residual(t, x, b):
    return np.linalg.norm(widen(t) @ widen(x) - b) / np.linalg.norm(t) / np.linalg.norm(widen(x))


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize(("first", "count"), [(0, 12), (130, 60), (128, 128)])
def test_trsm_is_backward_stable(dtype, first, count):
    for power, lower, side in itertools.product([0.5, 1], FLAGS, SIDES):
        t = ill_conditioned(300, first, count, epsilon(dtype) ** -power, dtype)
        t = t.T if lower else t
        b = t @ random((300, 9), dtype)
        lapack = scipy.linalg.solve_triangular(t, b, lower=lower)
        x = b.copy()
        trsm(t, x if side == "left" else x.T, side=side, lower=lower, trans=side == "right")
        assert residual(t, x, b) <= 10 * residual(t, lapack, b)


@pytest.fixture(params=["own kernels", "a GPU's kernels"])
def solver(request, device):
    return device if request.param == "own kernels" else as_gpu(device)


@pytest.mark.parametrize("dtype", DTYPES)
def test_trsm_divides_exactly_and_without_overflow(solver, dtype):
    unit = 1j if "complex" in dtype else 1
    limits = np.finfo(dtype)
    # A quotient is corrected by its remainder, which must not be flushed to zero.
    least = limits.tiny if keeps_subnormals(dtype) else limits.tiny / limits.eps
    for size in (1, limits.max / 2**11, least):
        size = 2.0 ** np.floor(np.log2(float(size)))
        diagonal = np.arange(1, 42) * size * unit
        b = np.outer(diagonal, np.arange(1, 42)).astype(dtype)
        assert (trsm(np.diag(diagonal).astype(dtype), b, device=solver) == np.arange(1, 42)).all()


@pytest.mark.parametrize("dtype", DTYPES[3:])
def test_a_complex_number_over_itself_is_one(solver, dtype):
    d = np.array([4 + 3j, 5 - 10j, -7 + 7j, 3 + 24j], dtype)
    assert (trsm(np.diag(d), d[:, None].copy(), device=solver) == 1).all()
    assert (clblast.trsv(np.diag(d), d.copy(), device=solver) == 1).all()


@pytest.mark.parametrize("dtype", DTYPES[3:])
def test_complex_quotients_near_overflow(solver, dtype):
    top = 2.0 ** (np.finfo(dtype).maxexp - 1)
    for d, b, x in [(2, top, top / 2), (top, top / 2, 0.5)]:
        a, side = np.array([[d + d * 1j]], dtype), np.array([[b + b * 1j]], dtype)
        assert clblast.trsv(a, side[0].copy(), device=solver) == x
        assert trsm(a, side.copy(), device=solver) == x
        assert (clblast.asarray(side, device=solver) / a).item() == x


def test_a_huge_diagonal_where_subnormal_numbers_are_flushed():
    code = """
        import numpy as np, clblast
        from test_level3 import as_gpu

        a, b = np.float32([[2.0**127]]), np.float32([[1.5 * 2.0**127]])
        gpu = as_gpu(min(clblast.devices(), key=lambda each: each.type != "cpu"))
        assert clblast.trsm(a, b.copy(), device=gpu) == clblast.trsv(a, b[0], device=gpu) == 1.5
    """
    run_python(code, POCL_EXTRA_BUILD_FLAGS="-cl-denorms-are-zero")


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_zero_on_the_diagonal_spoils_only_the_rows_that_follow(solver, dtype):
    a = np.eye(200, dtype=dtype)
    a[150, 150] = 0
    x = trsm(a, np.ones((200, 3), dtype), lower=True, device=solver)
    assert (x[:150] == 1).all() and not np.isfinite(x[150:]).any()


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
@pytest.mark.parametrize("routine", [trmm, trsm])
def test_a_special_value_stays_out_of_rows_that_do_not_need_it(routine, dtype):
    n, row = 300, 170
    a = (abs(random((n, n), dtype)) / n + np.eye(n) + 1 / n).astype(dtype)
    for lower, side, special in itertools.product(FLAGS, SIDES, [np.inf, np.nan]):
        plain = random((n, 3), dtype)
        spoilt = plain.copy()
        spoilt[row, 1] = special
        for b in (plain, spoilt):
            options = dict(side=side, lower=lower, trans=side == "right", unit_diagonal=True)
            routine(a, b if side == "left" else b.T, **options)
        needs_it = triangle(n, lower)[:, row, None] & (np.arange(3) == 1)
        assert (np.isfinite(spoilt) == ~needs_it).all()
        assert abs(spoilt - plain)[~needs_it].max() <= 8 * epsilon(dtype)
        if routine is trmm and special == np.inf:
            assert (spoilt[needs_it].real == np.inf).all()


def test_float16_is_rounded_once():
    """Each result is small, but parts of its sum are beyond float16's range or precision."""
    n = 600
    signs = np.repeat([1, -1], n // 2).astype("float16")[:, None]
    large, ones = np.full((n, n), 1000, "float16"), np.ones((n, n), "float16")
    assert (symm(large, signs, ones[:, :1].copy(), beta=1) == 1).all()
    assert trmm(large, signs.copy(), lower=True)[-1] == 0
    upper = triangle(n, lower=False)
    assert (syrk(large[:, :4], alpha=2.0**-8)[upper] == np.float16(15625)).all()
    assert (syrk(256 * ones[:, :1], -32768 * ones, beta=1)[upper] == 32768).all()
    rows = np.repeat(signs, 2, axis=1)
    assert (syr2k(large[:, :2], 100 * rows, ones.copy(), beta=1)[: n // 2, n // 2 :] == 1).all()
    # The unknowns alternate between 2049, which float16 lacks, and 1.
    chain = np.eye(n, dtype="float16") + np.eye(n, k=-1, dtype="float16")
    b = np.full((n, 1), 2050, "float16")
    b[0] = 1
    assert (trsm(chain, b, lower=True)[::2] == 1).all()


def operands_of(name, n, dtype="float32"):
    operands = [random((n, n), dtype, seed) for seed in range(INPUT_COUNTS[name] + 1)]
    operands[0] = operands[0] / n + np.eye(n, dtype=dtype)
    return operands


def assert_near(result, expected):
    assert abs(np.asarray(result) - expected).max() <= 64 * epsilon(expected.dtype)


@pytest.mark.parametrize("name", ["symm", "syrk", "syr2k", "trmm", "trsm"])
def test_an_output_may_overlap_an_input(name):
    routine, n = getattr(clblast, name), 330
    is_triangular = name.startswith("tr")
    for place, shift in itertools.product(range(INPUT_COUNTS[name] + is_triangular), [0, 1]):
        inputs = operands_of(name, n)[: INPUT_COUNTS[name] + is_triangular]
        both = np.vstack([inputs[place], inputs[place][:1]])
        on_device = asarray(both)
        shared = [on_device[:n] if i == place else asarray(x) for i, x in enumerate(inputs)]
        for operands, output in [(inputs, both.copy()), (shared, on_device)]:
            output = output[shift : shift + n]
            result = routine(*operands, out=output) if is_triangular else routine(*operands, output)
            if operands is inputs:
                expected = result
        assert_near(result, expected)


@pytest.mark.parametrize("name", INPUT_COUNTS)
def test_conjugated_views(name):
    routine, operands = getattr(clblast, name), operands_of(name, 170, "complex64")
    options = {"alpha": 2 if name == "herk" else 1 - 0.5j}
    if not name.startswith("tr"):
        options["beta"] = 0.5 if name in ("herk", "her2k") else 0.5j
    expected = routine(*(x.copy() for x in operands), **options)
    for flipped in range(len(operands)):
        views = [
            conjugated(asarray(x.conj())) if i == flipped else x for i, x in enumerate(operands)
        ]
        assert_near(
            routine(*(x.copy() if x is operands[-1] else x for x in views), **options), expected
        )


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", ["symm", "syrk", "syr2k", "trmm", "trsm"])
def test_little_memory_means_panels(device, name, dtype):
    n = 700
    routine, operands = getattr(clblast, name), operands_of(name, n, dtype)
    total = int(sum(x.nbytes for x in operands) / 0.7)
    small = device._twin(global_bytes=total, max_buffer_bytes=total // 2)
    on_device = [asarray(x, device=small) for x in operands]
    assert explain(routine, *on_device).workspace <= total / 8
    result = routine(*on_device).numpy()
    expected = routine(*operands)
    assert abs(result - expected).max() <= (2 if dtype == "float16" else 64) * epsilon(dtype)


@pytest.mark.parametrize("name", ["syrk", "trmm", "trsm"])
def test_many_blocks(name):
    """A sum of ones counts its terms, so that a block which is missed or met twice shows."""
    n = 2700
    ones, counts = np.ones((n, n), "float32"), np.arange(1, n + 1, dtype="float32")[:, None]
    if name == "syrk":
        assert (syrk(ones[:, :2], ones.copy(), beta=1) == 1 + 2 * np.triu(ones)).all()
    elif name == "trmm":
        assert (trmm(ones, np.ones((n, 1024), "float32"), lower=True) == counts).all()
    else:
        assert (trsm(ones, np.tile(counts[::-1], 40)) == 1).all()


def unallocated(shape, dtype):
    return np.lib.stride_tricks.as_strided(np.ones(1, dtype), shape, (0, 0))


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
@pytest.mark.parametrize("name", ["symm", "syrk", "syr2k"])
def test_the_bound_on_workspace(device, name, dtype):
    hopper = device._twin(
        type="gpu",
        nvidia_sm=90,
        compute_units=132,
        global_bytes=80 << 30,
        max_buffer_bytes=20 << 30,
    )
    for n, k in [(20000, 20000), (20000, 16)]:
        shapes = dict(symm=[(n, n), (n, k)], syrk=[(n, k)], syr2k=[(n, k), (n, k)])[name]
        inputs = [unallocated(shape, dtype) for shape in shapes]
        operands = (
            sum(x.nbytes for x in inputs) + n * (k if name == "symm" else n) * inputs[0].itemsize
        )
        assert explain(name, *inputs, device=hopper).workspace <= operands + 256 * MIB


@pytest.mark.parametrize("name", INPUT_COUNTS)
def test_math_chooses_the_gemm_family(device, name):
    facts = dict(type="gpu", nvidia_sm=90, compute_units=132, max_group_size=1024)
    hopper = device._twin(name="Rocket 9", architecture="r9", local_bytes=48 << 10, **facts)
    operands = [np.empty((4096, 4096), "float32") for _ in range(INPUT_COUNTS[name] + 1)]
    chosen = [explain(name, *operands, math=math, device=hopper).kernel for math in MATHS]
    assert chosen[:2] == ["GemmWgmmaSplit", "GemmWgmma"] and "mma" not in chosen[2].lower()


@pytest.mark.parametrize(("dtype", "rows"), [("float32", 16), ("float16", 1), ("complex64", 5)])
def test_an_override_of_invert(device, dtype, rows):
    a, b = operands_of("trsm", 150, dtype)
    usual = explain(trsm, a, b).launches
    reported = {"INTERNAL_BLOCK_SIZE": rows - (rows == 16 and device.type != "cpu"), "LOCALPAD": 0}
    with clblast.override_parameters("Invert", reported, dtype=dtype):
        plan = explain(trsm, a, b)
        assert (plan.kernel, plan.source) == ("Invert", "override") and plan.launches != usual
        assert_solves(np.triu(a), trsm(a, b.copy()), b)


SQUARE, TALL, WIDE = np.ones((3, 3), "complex64"), np.ones((3, 2), "f"), np.ones((2, 3), "f")


@pytest.mark.parametrize(
    ("routine", "inputs", "options", "error", "message"),
    [
        (symm, [TALL, SQUARE], {}, ValueError, r"a has shape \(3, 2\).* square"),
        (symm, [SQUARE[None], SQUARE], {}, ValueError, "a has .* square"),
        (symm, [SQUARE, SQUARE[:2]], {}, ValueError, "b must have as many rows as a"),
        (hemm, [SQUARE, TALL], dict(side="right"), ValueError, "b must have as many columns"),
        (hemm, [SQUARE, SQUARE[:, :2]], {}, ValueError, r"c has shape \(3, 3\)"),
        (hemm, [SQUARE, SQUARE], dict(side="top"), ValueError, "side"),
        (syrk, [SQUARE[:2]], {}, ValueError, r"c has shape \(3, 3\)"),
        (syrk, [SQUARE[0]], {}, ValueError, "a has .* a matrix"),
        (syrk, [SQUARE], dict(trans="C"), ValueError, "trans is 'C'"),
        (herk, [SQUARE], dict(trans="T"), ValueError, "trans is 'T'"),
        (herk, [SQUARE], dict(alpha=1j), TypeError, "alpha"),
        (herk, [SQUARE], dict(beta=1j), TypeError, "beta"),
        (her2k, [SQUARE, SQUARE], dict(beta=1j), TypeError, "beta"),
        (syr2k, [TALL, WIDE], {}, ValueError, "a has .* b has .* must be equal"),
        (syr2k, [SQUARE, SQUARE], dict(math="quick"), ValueError, "math"),
        (trmm, [WIDE], dict(trans=True), ValueError, r"a has shape \(2, 3\).* square"),
        (trmm, [SQUARE], dict(out=np.ones((2, 3), "F")), ValueError, r"out has shape \(2, 3\)"),
        (trsm, [SQUARE[:2, :2]], {}, ValueError, "b must have as many rows as a"),
        (trsm, [SQUARE], dict(lower="yes"), TypeError, "lower"),
    ],
)
def test_a_refused_call_changes_nothing(routine, inputs, options, error, message):
    before = random((3, 3), "complex64")
    output = asarray(before)
    with pytest.raises(error, match=message):
        routine(*inputs, output, **options)
    assert same_bits(output.numpy(), before)
