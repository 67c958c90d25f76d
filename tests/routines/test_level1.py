"""What test_routines.py leaves out of level 1: extreme values, overlap, errors and the families."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg.blas
from lacking import require_range
from reference import DTYPES, conjugated, epsilon, random, same_bits, widen
from table import all_rows, check_row

import clblast
from clblast import asarray, empty, explain, override_parameters, zeros

ROW = all_rows()
NAN, INF = np.nan, np.inf
LONG = 300_007  # takes two passes on every device
SEARCHES = [clblast.iamax, clblast.iamin, clblast.imax, clblast.imin]
XDOT = {"WGS1": 32, "WGS2": 32}

pytestmark = pytest.mark.filterwarnings("ignore:the override pins")


@pytest.fixture(params=["default", "Xdot"])
def either_family(request):
    """In float32, so that a CPU runs a GPU's kernel too."""
    if request.param == "Xdot":
        override_parameters("Xdot", XDOT)


def amid(filler, places, dtype="float32"):
    x = np.full(LONG, filler, dtype)
    x[list(places)] = list(places.values())
    return x


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [
        *(("float32", 2.0**e) for e in (-149, -100, -64, -42, -41, 0, 37, 38, 64, 125)),
        *(("float64", 2.0**e) for e in (-1074, -700, -302, -301, 297, 298, 600, 1021)),
        *(("float16", 2.0**e) for e in (-24, 13)),
    ],
)
def test_nrm2_neither_overflows_nor_underflows(either_family, dtype, scale):
    require_range(scale, dtype)
    assert clblast.nrm2(np.array([3 * scale, 4 * scale], dtype)) == 5 * scale
    assert clblast.nrm2(amid(0, {5: 3 * scale, LONG - 9: -4 * scale}, dtype)) == 5 * scale


@pytest.mark.parametrize("x", [[3e20, 4e20], [3e-30, 4e-30], [1e30, 1, 1e-30], [3e20 + 4e20j]])
def test_nrm2_of_decimal_extremes(x):
    x = np.array(x, "complex64" if np.iscomplexobj(x) else "float32")
    assert clblast.nrm2(x) == pytest.approx(np.linalg.norm(widen(x)), rel=2e-7, abs=0)


@pytest.mark.parametrize("exponent", [-46, -41, 34, 39])
def test_nrm2_joins_sums_of_different_scales(either_family, exponent):
    x = np.ldexp(random(LONG) * np.geomspace(1 / 16, 16, LONG, dtype="float32"), exponent)
    assert clblast.nrm2(x) == pytest.approx(np.linalg.norm(widen(x)), rel=1e-6, abs=0)


@pytest.mark.parametrize("filler", [0, 1e-30, 1, 1e30])
def test_nrm2_passes_on_inf_and_nan(either_family, filler):
    assert clblast.nrm2(amid(filler, {70_000: -INF})) == INF
    assert np.isnan(clblast.nrm2(amid(filler, {70_000: NAN})))
    assert np.isnan(clblast.nrm2(amid(filler, {5: INF, 70_000: NAN})))


def test_searches_of_short_vectors(either_family):
    def single(x):
        return asarray(x, "complex64" if np.iscomplexobj(x) else "float32")

    assert clblast.iamax(single([1, 5, -5, 5, 2])) == 1
    assert clblast.iamax(single([1, 0, 5])[::2]) == 1
    assert clblast.iamax(single([3, 2 + 2j])) == 1
    assert clblast.iamax(single([5, 1, 5, 2])[::-1]) == 1
    assert clblast.imax(single([-3, -1, -2])) == 1
    assert clblast.imax(single([1 + 9j, 2])) == 1
    assert clblast.imax(single([-0.0, 0.0])) == clblast.imin(single([0.0, -0.0])) == 0


@pytest.mark.parametrize("search", SEARCHES)
def test_the_first_of_equals_wins(either_family, search):
    best = 9 if "max" in search.__name__ else 1
    for first, *others in [(3, 4), (511, 512, 640), (2047, 2048), (4100, 150_000, LONG - 1)]:
        assert search(amid(5, dict.fromkeys([first, *others], best))) == first
    assert search(amid(5, {LONG - 1: best})) == LONG - 1
    for value in (0, INF, -INF, NAN):
        assert search(amid(value, {0: value})) == 0


@pytest.mark.parametrize("search", SEARCHES)
def test_the_first_nan_beats_all(either_family, search):
    places = {1: INF, 2: -INF, 3: 0, 70_001: -NAN, 70_002: INF, 70_100: NAN, 200_000: NAN}
    assert search(amid(5, places)) == 70_001


def test_float16_is_summed_in_float32():
    ones = np.ones(4096, "float16")
    assert clblast.dot(ones, ones) == clblast.sum(ones) == clblast.asum(ones) == 4096
    many = np.ones(70_001, "float16")
    assert clblast.sum(many, out=zeros((), "float32")).item() == 70_001


def test_a_long_sum_keeps_its_digits(either_family):
    x = empty(1 << 23, "float32")
    x[...] = 0.1
    assert clblast.sum(x) == pytest.approx(x.size * float(np.float32(0.1)), rel=2e-5)


def test_alignment_does_not_change_the_bits(either_family):
    x, shifted = asarray(random(LONG)), empty(LONG + 1, "float32")[1:]
    shifted[...] = x
    assert clblast.dot(x, x) == clblast.dot(shifted, shifted)


@pytest.mark.parametrize("n", [100, 20_001])
def test_conjugate_views(n):
    x, y = random(n, "complex64"), random(n, "complex64", seed=1)

    def viewed(values):
        return conjugated(asarray(values.conj()))

    for name in ("dot", "dotc"):
        routine = getattr(clblast, name)
        for pair in [(viewed(x), y), (x, viewed(y)), (viewed(x), viewed(y))]:
            assert routine(*pair) == pytest.approx(routine(x, y))
        assert routine(x, y, out=conjugated(empty((), x.dtype))).item() == pytest.approx(
            routine(x, y)
        )
    assert clblast.sum(viewed(x)) == pytest.approx(clblast.sum(x))
    assert clblast.asum(viewed(x)) == clblast.asum(x)
    assert np.allclose(clblast.scal(viewed(x), alpha=2j), 2j * x)
    assert np.array_equal(clblast.copy(x, viewed(y)), x)
    assert np.array_equal(clblast.swap(viewed(x), asarray(y)), [y, x])
    assert np.allclose(clblast.rot(asarray(x), viewed(y), c=0, s=1j), [1j * y, 1j * x])


@pytest.mark.parametrize("n", [3, 20_001])
def test_scal_always_multiplies(n):
    assert np.isnan(clblast.scal(np.full(n, INF, "float32"), alpha=0)).all()
    assert (clblast.scal(np.full(n, complex(INF, 1), "complex64"), alpha=2).imag == 2).all()


def test_scal_takes_any_axes():
    x = random((4, 5, 6))
    on_device = asarray(x)
    clblast.scal(on_device[1:, ::2, 2:], alpha=2)
    x[1:, ::2, 2:] *= 2
    assert same_bits(on_device.numpy(), x)


def test_moves_keep_every_bit_of_float16():
    x = np.arange(1 << 16, dtype="uint16").view("float16")
    assert same_bits(clblast.copy(x), x)
    assert same_bits(clblast.swap(asarray(x)[::-1], zeros(x.size, x.dtype))[1].numpy(), x[::-1])


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_a_copy_that_goes_past_a_cpus_caches(dtype):
    n = (32 << 20) // np.dtype(dtype).itemsize + 5
    x = np.resize(random(1009, dtype), n + 2)
    expected = np.full(n + 40, 7, dtype)
    y = asarray(expected)
    clblast.copy(conjugated(asarray(x)[2:]), y[3 : n + 3])
    expected[3 : n + 3] = x[2:].conj()
    np.testing.assert_array_equal(y.numpy(), expected)


def test_rotm_with_no_rotation_reads_nothing():
    x, y = np.array([INF, 1], "float32"), np.array([2, NAN], "float32")
    assert same_bits(np.array(clblast.rotm(x.copy(), y.copy(), [-2, 0, 0, 0, 0])), np.array([x, y]))


def test_rotms_factors_follow_the_vectors():
    for param in (np.array([0, 0, 0.5, 2, 0]), asarray([0, 0, 0.5, 2, 0])):
        x, y = clblast.rotm(np.ones(1, "float32"), np.ones(1, "float32"), param)
        assert (x[0], y[0]) == (3, 1.5)


@pytest.mark.parametrize("place", [np.array, asarray])
@pytest.mark.parametrize(
    ("left", "right"),
    [np.s_[:-1, 1:], np.s_[:, ::-1], np.s_[:, :], np.s_[::2, 1::2], np.s_[:10_000:4, 1:5000:2]],
)
def test_overlap_gives_what_separate_outputs_would(place, left, right):
    x = random(40_000)
    for routine, new in [
        (clblast.swap, lambda x, y: (y, x)),
        (lambda x, y: clblast.rot(x, y, c=0, s=2), lambda x, y: (2 * y, -2 * x)),
        (clblast.copy, lambda x, y: (x, x)),
    ]:
        ours, expected = place(x), x.copy()
        routine(ours[left], ours[right])
        expected[left], expected[right] = new(x[left], x[right])
        assert np.array_equal(ours, expected)


def test_a_result_may_lie_in_its_input():
    x = asarray(np.ones(LONG, "float32"))
    clblast.sum(x, out=x[:1])
    assert x[:2].numpy().tolist() == [LONG, 1]


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_results_dtypes(dtype):
    x = np.ones(2, dtype)
    assert clblast.dot(x, [1, 2]).dtype == clblast.sum(x).dtype == dtype
    assert clblast.nrm2(x).dtype == clblast.asum(x).dtype == x.real.dtype
    assert type(clblast.iamax(x)) is np.int64
    assert [each.dtype for each in clblast.rotg(x[0], 2)] == [dtype, dtype, x.real.dtype, dtype]


@pytest.mark.parametrize("scale", [2.0**-140, 2.0**-126, 2.0**125])
def test_rotg_neither_overflows_nor_underflows(scale):
    require_range(scale, "float32")
    r, _, c, s = clblast.rotg(np.float32(3 * scale), np.float32(-4 * scale))
    assert (r, c, s) == (-5 * scale, np.float32(-0.6), np.float32(0.8))


@pytest.mark.parametrize("size", [3e38, 1e-42, 1e-45])
@pytest.mark.parametrize("unit", [np.float32(1), np.complex64(1 + 1j)])
def test_rotg_gives_a_rotation_where_r_is_out_of_range(unit, size):
    require_range(size, "float32")
    *_, c, s = clblast.rotg(unit * size, unit * size)
    assert [c, s] == pytest.approx([0.5**0.5] * 2, rel=4 * epsilon("float32"))


@pytest.mark.parametrize(
    "numbers",
    [(1, 2, 3, 1), (1, 2, 1, 3), (-1, 1, 1, 1), (1, -4, 1, 1), (4, -1, 1, 1), (2, 3, 5, 0)],
)
def test_rotmg_is_blass(numbers):
    expected = scipy.linalg.blas.srotmg(*numbers)
    assert clblast.rotmg(*np.float32(numbers))[3] == pytest.approx(expected)


@pytest.mark.parametrize("weights", [(1e20, 1e-20), (1e-20, 1e20), (4e10, 1e9), (1e-9, 1e-9)])
def test_rotmg_keeps_its_weights_in_range(weights):
    d1, d2, x1, param = clblast.rotmg(*asarray([*weights, 3, 2], "float32"))
    assert isinstance(param, clblast.Array) and param[0] == -1
    assert all(4096**-2 < d < 4096**2 for d in (d1, d2))
    length = weights[0] * 9 + weights[1] * 4
    assert float(d1) * float(x1) ** 2 == pytest.approx(length, rel=8 * epsilon("float32"))
    x, y = clblast.rotm(np.float32([3]), np.float32([2]), param)
    assert x[0] == pytest.approx(x1) and float(d2) * float(y[0]) ** 2 < 1e-12 * length


def test_rotmg_ends_on_inf_and_nan():
    assert clblast.rotmg(*np.float32([INF, 1, 1, 1]))[0] == INF
    assert np.isnan(clblast.rotmg(*np.float32([NAN, 1, 1, 1]))[2])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        ("scal(x)", TypeError, "missing the argument 'alpha'"),
        ("scal([1.0], alpha=2)", TypeError, "x is updated in place"),
        ("scal(x, alpha=1j)", TypeError, "alpha is complex"),
        ("copy(x, y[1:])", ValueError, r"y has shape \(3,\), but must have shape \(4,\)"),
        ("swap(x, y[1:])", ValueError, "x has shape .* y has shape .* lengths must be equal"),
        ("swap([1, 2, 3, 4], y)", TypeError, "x is updated in place"),
        ("swap(x, zeros(4, 'complex64'))", TypeError, "x has dtype float32, which is narrower"),
        ("swap(x[None], y[None])", ValueError, "x has shape .* must be a vector"),
        ("rot(x, y, c=1)", TypeError, "missing the argument 's'"),
        ("rot(x, y, c=1j, s=0)", TypeError, "c is complex"),
        ("rot(x, y, c=0, s=1j)", TypeError, "s is complex"),
        ("rot(x, y, c='0', s=1)", TypeError, "c must be a number"),
        ("rotm(x, y, [0, 1])", ValueError, "param has shape .* five numbers"),
        ("rotm(x, y, [0, 1j, 0, 0, 0])", TypeError, "param is complex"),
        ("dot(x, y[1:])", ValueError, "lengths must be equal"),
        ("dot(x, y, y)", TypeError, "at most 2 positional"),
        ("dot(x, x, out=y)", ValueError, "out has shape .* a single element"),
        ("dot(x, x, out=zeros((), 'float16'))", TypeError, "out has dtype float16"),
        ("nrm2(x[None])", ValueError, "x has shape .* must be a vector"),
        ("nrm2(x, out=zeros((), 'complex64'))", TypeError, "out is complex"),
        ("iamax(x, out=y[0, ...])", TypeError, "out gets an index, so it must be int64"),
        ("rotg(x, 1)", ValueError, "a is an array, but must be one number"),
        ("rotg(1, 'b')", TypeError, "b must be"),
        ("rotmg(1, 1, 1j, 1)", TypeError, "x1 is complex"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(call, error, words):
    x, y = asarray(random(4)), asarray(random(4, seed=1))
    with pytest.raises(error, match=words):
        eval(call, {**vars(clblast), "x": x, "y": y})
    assert same_bits(x.numpy(), random(4)) and same_bits(y.numpy(), random(4, seed=1))


@pytest.mark.parametrize(
    ("name", "dtype", "first", "second"),
    [
        ("dotc", "complex64", 32, 32),
        ("asum", "float16", 1, 1),
        ("nrm2", "float64", 48, 48),
        ("iamin", "complex128", 256, 256),
        ("dot", "float32", 32, 200),
    ],
)
def test_xdot_with_any_work_group(name, dtype, first, second):
    with override_parameters("Xdot", {"WGS1": first, "WGS2": second}, dtype=dtype):
        x = empty(LONG, dtype)
        plan = explain("dot", x, x)
        assert [launch.group_size for launch in plan.launches] == [first, second]
        check_row(ROW[name], dtype)


@pytest.mark.parametrize("name", ["WGS1", "WGS2"])
def test_xdot_refuses_what_the_device_lacks(gpu, name):
    with pytest.raises(ValueError, match=f"{name} exceeds the device's work-group size"):
        override_parameters("Xdot", XDOT | {name: 512}, device=gpu)


@pytest.mark.parametrize(("name", "dtype"), [("rotm", "complex64"), ("swap", "float16")])
def test_xaxpy_serves_every_formula(name, dtype):
    """On a CPU, only short vectors reach it otherwise."""
    with override_parameters("Xaxpy", {"WGS": 24, "WPT": 3, "VW": 2}, dtype=dtype):
        check_row(ROW[name], dtype)


def test_a_small_gpu(device):
    small = device._twin(type="gpu", name="Small", max_group_size=16, local_bytes=1 << 10)
    assert explain("nrm2", empty(9, "float32", device=small)).kernel == "Xdot"
    for name in ("nrm2", "rot"):
        check_row(replace(ROW[name], sizes=[1, 257, 20_001]), "float32", small)
