"""A repeated call that takes one launch is replayed, and nothing shows that but its speed."""

import operator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from nvidia import parameters_of, stand_in
from reference import Operand, assert_product, random, same_bits

import clblast
from clblast import asarray, axpy, dot, gemm, scal, symm, trmm, zeros

replay_count = clblast._core._testing.replay_count
SIDE = 6


@contextmanager
def replaying(calls):
    before = replay_count()
    yield
    assert replay_count() - before == calls


def capture(routine, *operands, **options):
    """The first call may change a choice, the second is noted, and the third is captured."""
    for _ in range(3):
        routine(*operands, **options)


def squares(count, dtype="float32", seed=0):
    return [random((SIDE, SIDE), dtype, seed + i) for i in range(count)]


@pytest.mark.parametrize("layout", ["C", "F", "strided"])
def test_a_replay_works_on_its_own_operands(layout):
    first, second = ([Operand(x, layout) for x in squares(3, seed=seed)] for seed in (0, 3))
    capture(gemm, *(x.view for x in first), beta=0.5)
    left = first[2].result()
    with replaying(1):
        gemm(*(x.view for x in second), beta=0.5)
    assert_product(second[2].result(), *squares(3, seed=3), beta=0.5)
    assert same_bits(first[2].result(), left)


@pytest.mark.parametrize(
    "change",
    [
        dict(alpha=2),
        dict(alpha=1 + 1j),
        dict(beta=1),
        dict(trans_a=True),
        dict(trans_b="T"),
        dict(trans_b="C"),
    ],
    ids=str,
)
def test_a_call_with_another_option_is_not_taken_for_the_captured_one(change):
    a, b, c = squares(3, "complex64")
    capture(gemm, *map(asarray, (a, b, c)))
    result = gemm(*map(asarray, (a, b, c)), **change).numpy()
    a = a.T if "trans_a" in change else a
    b = {"T": b.T, "C": b.conj().T}.get(change.get("trans_b"), b)
    assert_product(result, a, b, c, change.get("alpha", 1), change.get("beta", 0))


def test_nor_is_one_that_only_conjugates():
    a, b = squares(2, "complex64")
    capture(gemm, asarray(a), asarray(b), trans_b="T")
    assert_product(gemm(asarray(a), asarray(b), trans_b="C").numpy(), a, b.conj().T)


def test_nor_is_one_that_differs_only_in_the_last_of_many_axes():
    x = random((1,) * 28 + (2, 2))
    array = asarray(x)
    capture(operator.add, array, array)
    assert same_bits((array + array.mT).numpy(), x + x.mT)


def test_nor_is_one_whose_host_memory_overlaps(device):
    if device.type != "cpu":
        pytest.skip("only a CPU shares the host's memory")
    x, y = (np.arange(100, dtype="float32") for _ in range(2))
    capture(axpy, asarray(x[:-1], copy=False), asarray(y[1:], copy=False))
    expected = x[:-1] + x[1:]
    result = axpy(asarray(x[:-1], copy=False), asarray(x[1:], copy=False))
    assert same_bits(result.numpy(), expected)


@pytest.mark.parametrize(
    "cut",
    [np.s_[1:7, :6], np.s_[:6, 2:8], np.s_[::2, :6], np.s_[5::-1, :6], np.s_[:5, :6]],
    ids=str,
)
def test_nor_is_one_on_another_view_of_the_same_buffer(cut):
    whole, b = random((12, 12)), random((SIDE, SIDE))
    arrays = asarray(whole), asarray(b)
    capture(gemm, arrays[0][:6, :6], arrays[1])
    assert_product(gemm(arrays[0][cut], arrays[1]).numpy(), whole[cut], b)


def test_operands_that_shared_a_buffer_may_come_apart():
    a, b = squares(2)
    capture(gemm, *[asarray(a)] * 2)
    assert_product(gemm(asarray(a), asarray(b)).numpy(), a, b)


def test_an_output_may_come_to_be_an_input():
    a, b, c = squares(3)
    capture(gemm, *map(asarray, (a, b, c)))
    shared = asarray(a)
    assert_product(gemm(shared, asarray(b), shared).numpy(), a, b)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("trans", [False, True])
def test_a_triangle_keeps_its_side(device, lower, trans):
    """A transposed view and `trans` make the same tensor, but name opposite triangles."""
    gpu = device._twin(type="gpu")
    a, b = squares(2)
    given, other = asarray(a, device=gpu), asarray(b, device=gpu)
    given = given if trans else given.T
    options = dict(lower=lower, out=zeros(b.shape, "float32", device=gpu))
    capture(trmm, given.T, other, trans=not trans, **options)
    capture(trmm, given, other, trans=trans, **options)
    with replaying(1):
        result = trmm(given, other, trans=trans, **options).numpy()
    triangle = (np.tril if lower else np.triu)(a if trans else a.T)
    assert_product(result, triangle.T if trans else triangle, b)


def test_an_alpha_on_the_device_is_an_operand_like_the_others():
    x = asarray([1.0, 2.0], "float32")
    capture(axpy, x, zeros(2, "float32"), alpha=asarray([3.0], "float32"))
    with replaying(1):
        y = axpy(x, zeros(2, "float32"), alpha=asarray([5.0], "float32"))
    assert y.numpy().tolist() == [5, 10]
    assert axpy(x, zeros(2, "float32"), alpha=1).numpy().tolist() == [1, 2]
    factors = asarray([1.0, 7.0], "float32")
    capture(scal, x, alpha=factors[:1])
    assert scal(x, alpha=factors[1:]).numpy().tolist() == [7, 14]


def test_a_bias_is_too():
    a, b = squares(2)
    first, second = random(SIDE, seed=2), random(SIDE, seed=3)
    capture(gemm, asarray(a), asarray(b), bias=asarray(first))
    with replaying(1):
        result = gemm(asarray(a), asarray(b), bias=asarray(second)).numpy()
    assert_product(result, a, b, np.broadcast_to(second, a.shape), beta=1)
    as_scale = gemm(asarray(a), asarray(b), scale_b=asarray(second)).numpy()
    assert_product(as_scale, a, b * second.astype("float64"))


def test_an_operator_keeps_its_function_its_numbers_and_their_places():
    x, y = asarray([1.0, 2.0], "float32"), asarray([4.0, 8.0], "float32")
    capture(operator.sub, x, 3)
    with replaying(1):
        assert (y - 3).numpy().tolist() == [1, 5]
    results = 3 - x, x - 4, x + 3, x - y
    assert [each.numpy().tolist() for each in results] == [[2, 1], [-3, -2], [4, 5], [-3, -6]]


def served(routine, *operands):
    with clblast.profile() as profile:
        routine(*operands)
    return profile.calls[0].kernel


@pytest.mark.filterwarnings("ignore:the override pins")
def test_an_override_serves_from_its_start_to_its_end():
    operands = [asarray(x) for x in squares(3)]
    capture(gemm, *operands)
    with replaying(1):
        usual = served(gemm, *operands)
    with clblast.override_parameters("XgemmDirect", clblast.retrieve_parameters("XgemmDirect")):
        assert [served(gemm, *operands) for _ in range(4)] == ["XgemmDirect"] * 4
    assert served(gemm, *operands) == usual != "XgemmDirect"


def test_each_device_has_its_own_launch(device):
    a, b = squares(2)
    for each in device._twin(type="gpu"), device._twin(type="gpu", max_group_size=8):
        operands = asarray(a, device=each), asarray(b, device=each)
        with replaying(0):
            symm(*operands)
        capture(symm, *operands)
        assert_product(symm(*operands).numpy(), np.triu(a) + np.triu(a, 1).T, b)


def test_a_replay_takes_workspace_and_counters_and_gives_them_back():
    ones, out = asarray(np.ones(1 << 20, "float32")), zeros((), "float32")
    plan = clblast.explain(dot, ones, ones, out=out)
    if len(plan.launches) > 1 or not plan.workspace:
        pytest.skip("this device adds up the partial sums in a second launch")
    capture(dot, ones, ones, out=out)
    used = clblast.memory_usage()["used"]
    for count in 1, 2, 3:
        ones[:count] = 0
        with replaying(1):
            dot(ones, ones, out=out)
        assert out == (1 << 20) - count
    assert clblast.memory_usage()["used"] == used


def test_a_replay_without_room_for_its_workspace_raises_and_changes_nothing(device):
    twin = device._twin()
    x, out = asarray(np.ones(1 << 20, "float32"), device=twin), zeros((), "float32", device=twin)
    clblast.set_memory_limit(clblast.memory_usage(twin)["used"] + (64 << 10), twin)
    capture(dot, x, x, out=out)
    x[0] = 0
    filler = zeros(64 << 10, "uint8", device=twin)
    with pytest.raises(MemoryError):
        dot(x, x, out=out)
    del filler
    assert out == 1 << 20
    assert dot(x, x, out=out) == (1 << 20) - 1


@pytest.mark.filterwarnings("ignore:the override pins")
def test_a_fallback_for_lack_of_memory_is_not_replayed():
    device = stand_in(80)
    pinned = parameters_of("GemmMma", 32, 32, 32, 1, 1, 2, 1)
    clblast.override_parameters("GemmMma", pinned, dtype="float16", device=device)
    operands = [zeros(shape, "float16", device=device) for shape in [(5, 5), (5, 1001), (5, 1001)]]
    assert served(gemm, *operands) == "GemmMma"  # which packs odd lines
    clblast.set_memory_limit(clblast.memory_usage(device)["used"] + (4 << 20) + (32 << 10), device)
    filler = zeros(4 << 20, "uint8", device=device)
    assert "GemmMma" not in [served(gemm, *operands) for _ in range(3)]
    del filler
    assert served(gemm, *operands) == "GemmMma"


def test_a_call_of_several_launches_is_done_whole():
    a, b = random((300, 300)), random((300, 300), seed=1)
    shared = asarray(b)
    assert len(clblast.explain(gemm, asarray(a), shared, shared).launches) > 1
    with replaying(0):
        for _ in range(4):
            shared = asarray(b)
            assert_product(gemm(asarray(a), shared, shared).numpy(), a, b)


def test_threads_that_make_equal_calls_get_their_own_results():
    def add_up(step):
        x, y = asarray([step] * 8, "float32"), zeros(8, "float32")
        for _ in range(500):
            axpy(x, y)
        return y.numpy().tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_up, range(4))) == [[500 * step] * 8 for step in range(4)]
