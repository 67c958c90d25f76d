import threading

import numpy as np
import pytest
from reference import assert_product, random

import clblast
from clblast import asarray, gemm, profile


def test_a_profile_lists_kernels_times_rates_and_transfers(device):
    apart = device._twin(shares_host_memory=False)
    a, b = random((200, 300)), random((300, 100))
    with profile() as calls:
        x = asarray(a, device=apart)
        c = gemm(x, b)
        c += 1
        result = c.numpy()
    gemm(x, b)
    assert_product(result, a, b, np.ones_like(result), beta=1)
    upload, product, addition, download = calls
    assert [call.name for call in calls] == ["upload", "gemm", "add", "download"]
    assert [call.uploaded for call in calls] == [a.nbytes, b.nbytes, 0, 0]
    assert [call.downloaded for call in calls] == [0, 0, 0, c.nbytes]
    assert upload.launches == download.launches == () and upload.rate > 0

    plan = clblast.explain(gemm, x, b)
    assert (product.kernel, product.device, product.dtype) == (plan.kernel, apart, "float32")
    assert product.shapes == (a.shape, b.shape, c.shape)
    entries = [launch.entry for launch in plan.launches]
    assert [launch.entry for launch in product.launches][-len(entries) :] == entries
    assert 0 < product.device_time < product.wall_time
    assert (product.unit, addition.unit) == ("GFLOP/s", "GB/s")
    assert product.rate * product.device_time == pytest.approx(2 * 200 * 300 * 100 / 1e9)
    assert addition.rate * addition.device_time == pytest.approx(2 * c.nbytes / 1e9)
    assert calls.device_time == pytest.approx(product.device_time + addition.device_time)
    for text in repr(calls), calls._repr_html_():
        assert all(
            word in text for word in ["4 calls", plan.kernel, "GFLOP/s", "234KiB", "(200, 300)"]
        )


@pytest.mark.parametrize(
    ("name", "shapes", "options", "flops"),
    [
        ("syrk", [(20, 30)], dict(trans=True), 30 * 30 * 20),
        ("symm", [(20, 20), (30, 20)], dict(side="right"), 2 * 30 * 20 * 20),
        ("gemm", [(3, 20, 30), (30, 10)], {}, 2 * 3 * 20 * 30 * 10),
    ],
)
def test_rates_count_a_routines_own_work(name, shapes, options, flops):
    with profile() as calls:
        getattr(clblast, name)(*map(random, shapes), **options)
    assert calls[0].rate * calls[0].device_time == pytest.approx(flops / 1e9)


def test_profiles_nest_hear_threads_and_survive_errors():
    x = asarray(random(10))
    with profile() as outer:
        with pytest.raises(ValueError), profile() as inner:
            thread = threading.Thread(target=x.copy)
            thread.start()
            thread.join()
            clblast.explain("axpy", x, x)
            x + x[1:]
        clblast.rotg(3.0, 4.0)
        with pytest.raises(RuntimeError, match="already open"), outer:
            pass
    x.copy()
    assert [call.name for call in inner] == ["copy"]
    assert [call.name for call in outer] == ["copy", "rotg"]


def test_a_long_profile_prints_its_ends():
    x = asarray(random(10))
    with profile() as calls:
        for _ in range(100):
            x += 1
    assert len(calls) == 100 and len(repr(calls).splitlines()) < 50
    assert "60 more" in repr(calls)
    assert repr(profile()).startswith("0 calls")
