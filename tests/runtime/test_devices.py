import copy
import os
import pickle
import subprocess

import numpy as np
import pytest
from lacking import pyopencl_device
from processes import library_path, run_python
from reference import GEMM_DTYPES, check_axpy, check_gemm, check_gemv, random, same_bits

import clblast


def test_devices_describe_themselves(device):
    assert device in clblast.devices()
    for each in clblast.devices():
        assert each.type in ("gpu", "cpu", "accelerator")
        assert all([each.name, each.vendor, each.driver, isinstance(each.architecture, str)])
        assert each.name in repr(each)


def test_the_default_is_a_gpu_if_there_is_one():
    run_python(
        """
        import clblast
        has_gpu = any(device.type == "gpu" for device in clblast.devices())
        assert (clblast.default_device().type == "gpu") == has_gpu
        """,
        CLBLAST_DEVICE=None,
    )


def test_ways_to_name_a_device(device):
    index = clblast.devices().index(device)
    for name in (device, index, np.int8(index), str(index)):
        assert clblast.empty(1, device=name).device is device
    for name in (device.name, f" {device.name[1:].upper()} "):
        assert clblast.empty(1, device=name).device.name == device.name
    assert clblast.empty(1, device=device.type.upper()).device.type == device.type


@pytest.mark.parametrize(
    ("name", "error"),
    [
        (99, ValueError),
        (-1, ValueError),
        (2**70, ValueError),
        ("abacus", ValueError),
        ("cpu\0", ValueError),
        (0.0, TypeError),
        (True, TypeError),
    ],
)
def test_a_bad_default_changes_nothing(name, error, device):
    with pytest.raises(error, match="device"):
        clblast.set_default_device(name)
    assert clblast.default_device() is device


def test_the_default_serves_only_where_no_array_says_otherwise(device):
    a, other = clblast.zeros((2, 2), "float32"), device._twin()
    clblast.set_default_device(device=other)
    assert clblast.default_device() is clblast.asarray([1.0]).device is other
    assert clblast.gemm(a, np.ones((2, 2), "float32")).device is device
    clblast.set_default_device(None)
    assert clblast.default_device() is device


def test_the_environment_names_the_default(device, monkeypatch):
    monkeypatch.setenv("CLBLAST_DEVICE", "abacus")
    clblast.set_default_device(None)
    with pytest.raises(ValueError, match="CLBLAST_DEVICE.*abacus") as refusal:  # noqa: RUF043
        clblast.default_device()
    assert device.name in str(refusal.value)
    monkeypatch.setenv("CLBLAST_DEVICE", str(len(clblast.devices()) - 1))
    assert clblast.default_device() is clblast.devices()[-1]


def test_supports(device):
    full = device._twin(has_float64=True)
    assert all(full.supports(dtype) for dtype in [*GEMM_DTYPES, np.int64, float])
    assert device.supports(float) == bool(pyopencl_device().double_fp_config)
    assert device.supports("int8") and not device.supports("float128")
    assert not device._twin(has_float64=False).supports(np.complex128)
    with pytest.raises(TypeError):
        device.supports("no dtype")


def test_a_device_copies_and_pickles_as_itself(device):
    assert copy.deepcopy(device) is device
    assert pickle.loads(pickle.dumps(device)).name == device.name


@pytest.mark.posix
def test_with_no_driver_the_first_use_says_what_to_install(tmp_path):
    run_python(
        """
        import clblast, pytest
        for use in (clblast.devices, lambda: clblast.gemm([[1]], [[1]]), lambda: clblast.zeros(1)):
            with pytest.raises(clblast.Error, match="apt install pocl-opencl-icd") as failure:
                use()
            assert failure.value.status == -1
        """,
        OCL_ICD_VENDORS=tmp_path,
        OCL_ICD_FILENAMES=None,
    )


FIRST_ERROR = """
    import clblast
    try:
        clblast.sum([1.0])
    except clblast.Error as error:
        print(error)
"""


@pytest.mark.posix
def test_a_driver_inside_a_wheel_is_named(tmp_path):
    libraries = tmp_path / "pyopencl" / ".libs"
    libraries.mkdir(parents=True)
    for name, text in [("../__init__.py", ""), ("libpocl-1.so", ""), ("pocl.icd", "libpocl-1.so")]:
        (libraries / name).write_text(text)
    code = f"    import sys; sys.path.insert(0, {str(tmp_path)!r})" + FIRST_ERROR
    error = run_python(code, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES=None).stdout
    assert f"OCL_ICD_VENDORS={libraries / 'libpocl-1.so'} " in error


@pytest.mark.posix
def test_a_home_that_pocl_cannot_write_to_is_named(device):
    if "Portable Computing Language" not in device.driver:
        pytest.skip("needs PoCL")
    unset = dict.fromkeys(["XDG_CACHE_HOME", "POCL_CACHE_DIR"])
    error = run_python(FIRST_ERROR, HOME="/dev/null", **unset).stdout
    assert "/dev/null/.cache/pocl" in error and "Set POCL_CACHE_DIR" in error


@pytest.mark.posix
def test_an_unregistered_nvidia_driver_is_reported_once(tmp_path):
    stand_in = tmp_path / "libnvidia-opencl.so.1"
    subprocess.run(["cc", "-shared", "-x", "c", os.devnull, "-o", stand_in], check=True)
    run_python(
        """
        import contextlib, clblast, pytest
        with pytest.warns(RuntimeWarning, match="not registered.*nvidia.icd") as caught:
            for _ in range(2):
                with contextlib.suppress(clblast.Error):
                    clblast.devices()
        assert len(caught) == 1
        """,
        LD_LIBRARY_PATH=library_path(tmp_path),
        OCL_ICD_VENDORS=tmp_path,
        OCL_ICD_FILENAMES=None,
    )


@pytest.mark.posix
def test_importing_loads_no_driver_and_nothing_heavy():
    run_python("""
        import pathlib, sys
        import numpy

        def libraries():
            lines = pathlib.Path("/proc/self/maps").read_text().splitlines()
            return {line.rpartition("/")[2] for line in lines if ".so" in line}

        before = libraries()
        import clblast
        added = {name for name in libraries() - before if ".cpython-" not in name}
        assert all(name.startswith(("libOpenCL", "libdl", "libpthread")) for name in added), added
        assert not {"ml_dtypes", "tqdm", "scipy", "matplotlib"} & sys.modules.keys()
    """)


@pytest.mark.parametrize(
    "facts",
    [
        {"max_group_size": 16, "local_bytes": 16 << 10},
        {"max_group_size": 1, "local_bytes": 1 << 10},
    ],
    ids=["16 work-items", "1 work-item"],
)
def test_small_devices(facts, device):
    small = device._twin(type="gpu", name="small", vendor="", architecture="", nvidia_sm=0, **facts)
    check_gemm(19, 35, 21, beta=1, device=small)
    check_gemv(67, 131, beta=1, device=small)
    check_gemv(67, 131, trans=True, device=small)
    check_axpy(1001, device=small)
    x = random((67, 131))
    assert same_bits(clblast.asarray(x, device=small).T.copy().numpy(), x.T)

    large = clblast.empty((1000, 1000), "float32", device=small)
    launches = clblast.explain("gemm", large, large).launches
    assert max(launch.group_size for launch in launches) <= facts["max_group_size"]
    assert (
        clblast.gemm(np.ones(large.shape, "float32"), np.ones(large.shape, int), large).numpy()
        == 1000
    ).all()
