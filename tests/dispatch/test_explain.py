import tracemalloc

import numpy as np
import pytest
from lacking import widest
from reference import random

import clblast
from clblast import empty, explain, gemm

SOURCES = {"override", "saved", "device", "architecture", "vendor", "type", "default"}


@pytest.mark.parametrize(
    ("routine", "shapes"),
    [("gemm", [(300, 300)] * 2), ("gemv", [(300, 300), 300]), ("axpy", [300, 300])],
)
def test_an_explanation_names_the_kernel_and_its_launches(routine, shapes):
    operands = [random(shape) for shape in shapes]
    plan = explain(getattr(clblast, routine), *operands)
    assert plan == explain(routine.upper(), *map(clblast.asarray, operands))
    assert plan.source in SOURCES
    assert plan.parameters
    assert plan.launches
    for launch in plan.launches:
        assert min(launch.groups, launch.group_size) > 0
        assert launch.entry in launch.source
        assert "#include" not in launch.source
        assert all(
            f"#define {name} {value}" in launch.source for name, value in launch.defines.items()
        )
        assert launch.entry in repr(plan)
    assert plan.kernel in repr(plan)
    assert all(f"{name}={value}" in repr(plan) for name, value in plan.parameters.items())


def test_explaining_compiles_allocates_and_runs_nothing(device):
    fresh = device._twin()
    a, c = np.ones((2000, 2000), "float16")[::2, ::2], np.ones((1000, 1000), widest("float64"))
    tracemalloc.start()
    assert explain(gemm, a, a, c, device=fresh).launches
    assert tracemalloc.get_traced_memory()[1] < a.nbytes / 2
    tracemalloc.stop()
    assert fresh._memory()["peak_bytes"] == 0
    assert fresh._programs() == {"compiled": 0, "loaded": 0}
    assert (c == 1).all()


def test_a_promotion_shows_as_a_launch_but_not_as_the_kernel():
    narrow, wide = empty((64, 64), "float16"), empty((64, 64), widest("float64"))
    promoted, plain = explain(gemm, narrow, wide), explain(gemm, wide, wide)
    assert promoted.kernel == plain.kernel
    assert promoted.launches[1:] == plain.launches


def test_overlap_shows_as_workspace():
    a, c = empty((64, 64), "float32"), empty((64, 64), "float32")
    assert explain(gemm, a, a, a).workspace >= explain(gemm, a, a, c).workspace + a.nbytes


def test_a_call_with_nothing_to_do():
    plan = explain(gemm, random((0, 3)), random((3, 4)))
    assert (plan.kernel, plan.parameters, plan.source, plan.launches) == (None, {}, None, ())
    assert repr(plan) == "Nothing to run"


def test_only_routines_can_be_explained():
    with pytest.raises(ValueError, match=r"'qr'.*axpy, .*gemv, .*gemm, "):
        explain("qr")
    with pytest.raises(TypeError, match="routine must be"):
        explain(np.matmul)


def test_launches_of_one_program_share_its_source(gpu):
    a, x = np.empty((2048, 2048), "float32"), np.empty(2048, "float32")
    sources = [launch.source for launch in explain("trsv", a, x, device=gpu).launches]
    assert len(sources) > len(set(map(id, sources))) == len(set(sources))
