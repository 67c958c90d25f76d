"""Each OpenCL call, allocation and file operation fails in turn.

The call must raise or be right, nothing may leak, and the next call must work.
"""

import contextlib
import ctypes
import os
import re
import shutil
from functools import partial

import numpy as np
import pyopencl as cl
import pytest
from c_calls import Call, default_queue
from c_library import LIB, ours
from checkout import ROOT
from failing import LASTING, NO_MEMORY, NO_RESOURCES, Layer, empty_the_pool, fail_in_turn
from interop import late_write, new_queue, to_device
from nvidia import parameters_of, stand_in
from processes import run_python
from reference import assert_product, random, same_bits
from table import all_rows, calls, check_call

import clblast
from clblast import pyclblast
from clblast._saved_rows import save_row

LAYER = Layer.of(clblast._core.__file__)
pytestmark = [
    pytest.mark.skipif(LAYER is None, reason="needs the build that `make sanitize` tests"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]
ROWS = all_rows()
# One size with several launches or a workspace, for a routine of each kind.
SIZES = dict(
    **dict(axpy=(4097,), rotm=(144, 0), dot=(300007,), rotg=(1, 9), gemv=(3, 9001), ger=(15, 17)),
    **dict(symv=(257,), trmv=(65,), trsv=(300,), gemm=(33, 31, 2000), symm=(31, 65)),
    **dict(syrk=(161, 33), trmm=(129, 33), trsm=(129, 33), omatcopy=(31, 33)),
    **dict(col2im=ROWS["col2im"].sizes[7], convgemm=ROWS["convgemm"].sizes[8]),
)


def test_the_layer_has_every_function_that_the_core_calls():
    def functions(*paths):
        names = r"\b(cl[A-Z]\w+|\w*alloc|\w*memalign|strn?dup)\("
        return {name for path in paths for name in re.findall(names, path.read_text())}

    called = functions(*ROOT.glob("csrc/**/*.c"))
    others = {name for name in called if name.startswith(("Py", "_aligned"))}
    assert called - others <= functions(ROOT / "tests" / "checks" / "failing.h")


@pytest.fixture
def apart(device):
    """A device with memory of its own."""
    return device._twin(shares_host_memory=False)


def routine_work(name, device=None, **changes):
    call = next(calls(ROWS[name], "float32"))
    vars(call).update(size=SIZES[name], layouts=["C"] * 4, host=False, is_other_form=False)
    vars(call).update(changes)
    return partial(check_call, ROWS[name], "float32", call, device)


WAYS = {"no memory": NO_MEMORY, "no resources": NO_RESOURCES, "lasting": LASTING}
QUICK = {
    **dict.fromkeys(["rotm", "gemm", "symm", "col2im", "convgemm"], "no memory"),
    **{"axpy": "lasting", "trmv": "no resources"},
}


@pytest.mark.parametrize(
    ("name", "way"),
    [
        pytest.param(name, way, marks=[] if QUICK.get(name) == way else pytest.mark.thorough)
        for name in SIZES
        for way in WAYS
    ],
)
def test_a_routine(name, way):
    assert "clEnqueueNDRangeKernel" in fail_in_turn(LAYER, routine_work(name), WAYS[way])


def test_a_solve_in_place_that_has_other_parameters_to_give_way_to():
    clblast.override_parameters("Xtrsv", {"TRSV_BLOCK_SIZE": 32})
    work = routine_work("trsv", size=(40,))
    assert "clEnqueueNDRangeKernel" in fail_in_turn(LAYER, work, NO_RESOURCES)


def test_numpy_operands_in_place_or_uploaded(device, apart):
    for each in (device, apart):
        work = routine_work("gemm", each, host=True, size=(33, 31, 17))
        assert "clCreateBuffer" in fail_in_turn(LAYER, work, reset=partial(empty_the_pool, each))


@pytest.mark.parametrize("shape", [(3, 200), (1100, 1001)], ids=["direct", "through pinned slots"])
def test_transfers_of_rows(apart, shape):
    source = random(shape)[:, 3:]

    def work(during):
        target = np.zeros(shape, "float32")[:, 3:]
        with during():
            clblast.copy(source, target, device=apart)
        assert same_bits(target, source)

    failed = fail_in_turn(LAYER, work, reset=partial(empty_the_pool, apart))
    assert any(name.startswith("clEnqueueReadBuffer") for name in failed)


@pytest.mark.thorough
def test_a_product_in_blocks(apart):
    a = random((100, 100))

    def work(during):
        clblast.set_memory_limit(a.nbytes * 5 // 2, apart)
        with during():
            c = clblast.gemm(a, a, device=apart)
        assert_product(c, a, a)

    failed = fail_in_turn(LAYER, work, reset=partial(empty_the_pool, apart))
    assert "clEnqueueMarkerWithWaitList" in failed


def test_arrays_under_a_profile():
    def work(during):
        with during(), clblast.profile():
            a = clblast.zeros((5, 7), "float32") + 1
            a[1:] += a[:-1]
            result = a.T.copy().numpy()
        assert (result == [1, 2, 2, 2, 2]).all()

    assert "clGetEventProfilingInfo" in fail_in_turn(LAYER, work)


def test_explain():
    a = np.ones((40, 40), "float32")
    expected = clblast.explain("gemm", a, a)

    def work(during):
        with during():
            plan = clblast.explain("gemm", a, a)
        assert plan == expected

    assert "realloc" in fail_in_turn(LAYER, work)


@pytest.mark.parametrize("is_on_disk", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_first_call_and_a_full_disk(is_on_disk, tmp_path, monkeypatch):
    cache, kept = tmp_path / "cache", tmp_path / "kept"
    monkeypatch.setenv("CLBLAST_CACHE", str(cache))
    work = routine_work("rotg")
    clblast.clear_cache()
    work(contextlib.nullcontext)
    shutil.copytree(cache, kept)

    def reset():
        assert all(path.suffix == ".clblast" for path in cache.iterdir()), "a draft is left"
        clblast.clear_cache()
        if is_on_disk:
            shutil.copytree(kept, cache, dirs_exist_ok=True)

    failed = fail_in_turn(LAYER, work, NO_RESOURCES, reset)
    assert {"clCreateProgramWithBinary"} <= failed if is_on_disk else {"write", "rename"} <= failed


def test_no_binary_is_asked_for_where_none_can_be_kept(monkeypatch):
    monkeypatch.setenv("CLBLAST_CACHE", os.devnull)
    monkeypatch.setattr(LAYER, "within", b"compiler.c")
    failed = fail_in_turn(LAYER, routine_work("rotg"), NO_RESOURCES, clblast.clear_cache)
    assert "clBuildProgram" in failed and "clGetProgramInfo" not in failed


@pytest.mark.thorough
@pytest.mark.parametrize("file", ["self_test.c", "pool.c", "transfer.c"])
def test_the_self_test_of_a_vendors_family(file, tmp_path, monkeypatch):
    monkeypatch.setattr(LAYER, "within", file.encode())  # each trial takes a second
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path))
    device, a = stand_in(90), random((64, 64), "float64")
    clblast.override_parameters(
        "GemmMma", parameters_of("GemmMma", 16, 16, 16, 1, 1, 2, 1), dtype="float64", device=device
    )

    def work(during):
        with during():
            c = clblast.gemm(a, a, device=device)
        assert_product(c, a, a)

    def reset():
        assert clblast.explain("gemm", a, a, device=device).kernel == "GemmMma"
        programs = {x: x.read_bytes() for x in tmp_path.iterdir() if b"#define" in x.read_bytes()}
        clblast.clear_cache()
        for path, entry in programs.items():
            path.write_bytes(entry)
            path.chmod(0o600)

    assert fail_in_turn(LAYER, work, reset=reset)


@pytest.mark.thorough
def test_a_search(monkeypatch):
    monkeypatch.setattr(LAYER, "within", b"csrc/tuner")

    def work(during):
        with during():
            result = clblast.tune("Xaxpy", n=1000, fraction=1e-9, save=False)
        assert result.keys() == {"WGS", "WPT", "VW"}

    assert {"realloc", "calloc"} <= fail_in_turn(LAYER, work)


def test_a_first_override(device):
    parameters = {"WGS": 32, "WPT": 1, "VW": 1}

    def work(during):
        fresh = device._twin()
        LAYER.blocks -= 1  # a device lives as long as the process
        with during():
            clblast.override_parameters("Xaxpy", parameters, device=fresh)
        assert clblast.retrieve_parameters("Xaxpy", device=fresh) == parameters

    assert "realloc" in fail_in_turn(LAYER, work)


def test_saving_rows_loses_none(database, device):
    first, second = (f"Xaxpy {dtype} | WGS=32 WPT=1 VW=1" for dtype in ("float32", "complex64"))
    save_row(device, first)
    (path,) = database.iterdir()
    before = path.read_text()

    def work(during):
        path.write_text(before)
        try:
            with during():
                save_row(device, second)
            assert second in path.read_text()
        finally:
            assert first in path.read_text() and list(database.iterdir()) == [path]

    assert {"open", "malloc", "realloc"} <= fail_in_turn(LAYER, work)


def test_finding_and_opening_the_device():
    run_python("""
        import itertools, clblast, reference
        from failing import OUT_OF_HOST_MEMORY, Layer, Trial

        layer = Layer.of(clblast._core.__file__)

        def until_it_works(call):
            def work(during):
                with during():
                    results.append(call())

            results = []
            for number in itertools.count():
                held = layer.held()
                Trial(layer, number, OUT_OF_HOST_MEMORY, 1 << 30).run(work)
                if results:
                    return number
                assert layer.held() == held

        assert until_it_works(clblast.default_device) > 15
        facts = clblast.default_device()._facts()
        assert all(facts[name] for name in ("vendor", "local_bytes", "global_bytes", "driver"))
        assert until_it_works(clblast.memory_usage) > 5
        reference.check_axpy(100)
    """)


@pytest.mark.parametrize("is_in_order", [True, False])
def test_pyopencl_arrays(is_in_order):
    queue = new_queue(is_in_order)

    def work(during):
        x, index = to_device(queue, [0, 0, 0]), to_device(queue, [7], "uint32")
        with late_write(x, [1, 5, 3]), during():
            pyclblast.amax(queue, 3, x, index)
        LAYER.references -= 1  # the event is pyopencl's
        assert index.get()[0] == 1

    def reset():
        queue.finish()
        clblast._core._forget_choices()

    assert "clEnqueueCopyBuffer" in fail_in_turn(LAYER, work, reset=reset)


@pytest.mark.parametrize(
    "function", [pytest.param("SgemmBatched", marks=pytest.mark.thorough), "SgemmWithTempBuffer"]
)
def test_the_c_library_on_a_new_queue(function):
    layer, context = Layer.of(LIB / "libclblast.so.1"), default_queue().context
    call = Call(function, **({} if "Batched" in function else dict(m=8, n=8, k=20000, tight=True)))
    call.arguments["temp_buffer"] = cl.Buffer(context, 0, 16 << 20)
    call.check(ours())

    def work(during):
        order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        queue = cl.CommandQueue(context, properties=order)
        buffers, event = call.upload(context), ctypes.pointer(ctypes.c_void_p())
        with during():
            status = call.enqueue(ours(), queue, buffers, event=event)
        queue.finish()
        assert bool(event[0]) == (status == "Success")
        if status != "Success":
            raise clblast.Error(ours().last_error())
        layer.references -= 1  # the event is the caller's
        cl.Event.from_int_ptr(event[0], retain=False).wait()
        assert call.mistakes(call.download(queue, buffers)) == []

    assert "clCreateCommandQueue" in fail_in_turn(layer, work, reset=partial(ours(), "ClearCache"))
