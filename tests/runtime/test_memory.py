import contextlib
import gc
import itertools
import pickle
import sys

import numpy as np
import nvidia
import pytest
import vendors
from lacking import require_buffer
from processes import run_python
from reference import assert_product, random, same_bits

from clblast import asarray, axpy, empty, explain, gemm, gemv, memory_usage

MIB = 1 << 20


def test_freed_buffers_are_taken_again(device):
    fresh = device._twin()
    for size in (100_000, 100_001, 99_999):
        empty(size, "float32", device=fresh)
    usage = fresh._memory()
    assert usage["used_bytes"] == 0
    assert 400_000 <= usage["idle_bytes"] == usage["peak_bytes"] < 500_000


def test_no_more_stays_idle_than_was_in_use_at_once(device):
    twin = device._twin()
    for mebibytes in range(1, 20):
        empty(mebibytes << 18, "float32", device=twin)
    usage = memory_usage(twin)
    assert 0 < usage["idle"] <= usage["peak"] <= 20 << 20


def test_workspace_takes_an_idle_buffer_of_a_near_size(device):
    """The overlap needs a copy."""
    twin = device._twin()
    x = empty(MIB, "float32", device=twin)
    x[...] = 0
    x[1:] = x[:-1]
    idle = memory_usage(twin)["idle"]
    x[1 : MIB * 3 // 4] = x[: MIB * 3 // 4 - 1]
    assert memory_usage(twin)["idle"] == idle >= 4 * MIB


def test_an_array_takes_an_idle_buffer_that_wastes_at_most_an_eighth(device):
    """Otherwise a job whose arrays have near sizes, such as lstsq, allocates anew in each call."""
    twin = device._twin()
    empty(65 * MIB, "uint8", device=twin)
    kept = memory_usage(twin)["idle"]
    near = empty(60 * MIB, "uint8", device=twin)
    assert (memory_usage(twin)["used"], memory_usage(twin)["idle"]) == (kept, 0)
    del near
    far = empty(56 * MIB, "uint8", device=twin)
    assert (memory_usage(twin)["used"], memory_usage(twin)["idle"]) == (far.nbytes, kept)


def test_calls_leak_no_python_objects():
    host = random((4, 4))
    a, key = asarray(host), slice(None, None, -1)

    def work():
        gemm(host, host.tolist(), host.copy()[key], alpha=0.5, math="ieee", device=a.device)
        explain(gemm, a, host)
        a[key] = host
        return a @ host, a.T.reshape(-1), repr(a), a.shape, a.dtype, float(a[0, 0]), pickle.dumps(a)

    def refusals():
        for arguments in (
            (a, host[1:]),
            (host, "text"),
            (host, [[1], []]),
            (a, a, host.astype(int)),
        ):
            with contextlib.suppress(TypeError, ValueError):
                gemm(*arguments)

    def counts_after(rounds):
        for _ in range(rounds):
            work()
            refusals()
        gc.collect()
        # Python keeps up to 4,096 names of attributes alive.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return [
            sys.getrefcount(x) for x in (host, a, key, host.dtype, a.device)
        ], sys.getallocatedblocks()

    references, blocks = counts_after(50)
    references_later, blocks_later = counts_after(500)
    assert references_later == references
    assert blocks_later - blocks < 100


def test_each_of_pythons_allocations_may_fail():
    pytest.importorskip("_testcapi", reason="this Python lacks its own test module")
    run_python("""
        import sys, _testcapi, numpy as np, clblast
        host = np.ones((4, 4), "float32")
        a, narrow = clblast.asarray(host), host.astype("float16")

        def work():
            product = clblast.gemm(a.T[::-1], narrow, alpha=2) + 1
            product[0] = clblast.dot(a[0], host[0])
            clblast._core._plan("gemm", a, host)
            return product.numpy().tolist(), a.shape, a.__reduce__(), clblast.devices()

        def held():
            return [*map(sys.getrefcount, (host, a, host.dtype)), clblast.memory_usage()["used"]]

        expected, before, failures = work()[0], held(), []
        for number in range(1000):
            _testcapi.set_nomemory(number, number + 1)
            try:
                result = work()[0]
            except MemoryError:
                failures.append(number)
            finally:
                _testcapi.remove_mem_hooks()
            assert number in failures or result == expected
        assert 30 < len(failures) and max(failures) < 500 and held() == before
    """)


@pytest.mark.parametrize("shape", [2**45, (2**40, 2**40), 2**70, (0, 2**62, 2**62)], ids=str)
def test_impossible_sizes_are_refused(shape):
    with pytest.raises(MemoryError):
        empty(shape, "float32")


def test_a_lack_of_memory_changes_nothing(device):
    small = device._twin(global_bytes=4 * MIB, max_buffer_bytes=2 * MIB, shares_host_memory=False)
    with pytest.raises(MemoryError, match="largest buffer"):
        empty(MIB, "float32", device=small)
    x, y = np.ones((2, MIB // 2), "float32")
    held = empty(MIB // 4, "float32", device=small)
    with pytest.raises(MemoryError, match="no room"):
        axpy(x, y, device=small)
    assert (y == 1).all()
    assert small._memory()["used_bytes"] == held.nbytes
    del held
    assert (axpy(x, y, device=small) == 2).all()


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
@pytest.mark.parametrize(
    "shape",
    [
        (4097, 4097, 4097),
        (30_000, 30_000, 30_000),
        (1, 5000, 10**6),
        (10**6, 3, 1000),
        (65, 65, 10**7),
    ],
    ids=str,
)
def test_workspace_is_bounded(dtype, shape, device):
    m, n, k = shape
    a, b = (np.broadcast_to(np.ones((), dtype), sides) for sides in ((m, k), (k, n)))
    operands = a.nbytes + b.nbytes + m * n * a.itemsize
    for math in ("ieee", "accurate"):
        plan = explain(gemm, a, b, math=math)
        factor = 4 if any(launch.entry == "residues" for launch in plan.launches) else 1
        bound = min(factor * operands + 256 * MIB, device._facts()["global_bytes"] // 8)
        assert plan.workspace <= bound


@pytest.mark.parametrize("gpu", ["sm_90", "sm_86", "gfx1100", "gfx942", "pvc"])
def test_products_that_are_not_planned_need_little_workspace(gpu):
    """The dispatcher takes that for granted, up to 64 MiB of padded operands."""
    device = nvidia.card(90) if gpu == "sm_90" else vendors.card(gpu)
    random = np.random.default_rng(0)
    for dtype in ["float16", "float32", "complex64", "float64", "complex128"] * 16:
        sides = np.exp(random.uniform(5, 12, 3))
        while (sides + 128) @ np.roll(sides + 128, 1) * np.dtype(dtype).itemsize > 64 * MIB:
            sides *= 0.9
        assert nvidia.plan(device, dtype, *np.ceil(sides).astype(int), "TN").workspace <= 256 * MIB


def test_operands_that_fill_most_of_the_memory_go_in_panels(device):
    total = 16 * MIB
    small = device._twin(global_bytes=total, max_buffer_bytes=total // 4)
    data = [random((989, 989), seed=seed) for seed in range(3)]
    a, b, c = (asarray(x, device=small) for x in data)
    held = small._memory()["used_bytes"]
    assert held >= 0.7 * total
    for trans_a, trans_b in itertools.product([False, True], repeat=2):
        c[...] = data[2]
        gemm(a, b, c, beta=2, trans_a=trans_a, trans_b=trans_b)
        left, right = data[0].T if trans_a else data[0], data[1].T if trans_b else data[1]
        assert_product(c.numpy(), left, right, data[2], beta=2)
    assert small._memory()["peak_bytes"] - held <= total / 8


def test_unsynchronised_calls_share_their_workspace(device):
    fresh = device._twin()
    a = asarray(random((200, 200)), device=fresh)
    c = gemm(a, a)
    first, usage = c.numpy(), fresh._memory()
    for _ in range(1000):
        gemm(a, a, c)
    assert fresh._memory() == usage
    assert same_bits(c.numpy(), first)


def test_more_than_two_to_the_32_products():
    a = np.random.default_rng(0).integers(-3, 4, (1700, 1700)).astype("float32")
    np.testing.assert_array_equal(gemm(a, a.T), a.astype(float) @ a.T)


def test_offsets_and_strides_above_two_to_the_31(device):
    # PoCL reports a small share of the host's memory, and pages that stay untouched cost nothing.
    roomy = device._twin(global_bytes=1 << 36, max_buffer_bytes=1 << 34)
    size = 2**31 + 2**20
    require_buffer(2 * size)
    if device.type == "cpu":
        roomy = device
    whole = empty(size, "float16", device=roomy)
    rows = whole.reshape(2049, 2**20)
    data = [random((5, 5), "float16", seed) for seed in range(3)]
    a, b, c = rows[::512, :5], rows[-1, 101:126].reshape(5, 5), rows[::-512, 7:12]
    a[...], b[...], c[...] = data
    assert_product(gemm(a, b, c, beta=1).numpy(), *data, beta=1)
    assert_product(gemv(a, b[0], c[:, 0]).numpy(), data[0], data[1][0])
    assert same_bits(axpy(a[:, 0], a[:, 1]).numpy(), data[0][:, 0] + data[0][:, 1])
