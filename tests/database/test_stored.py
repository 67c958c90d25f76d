"""What the release stored still opens. Its files are for a device that no machine has."""

import copy
import io
import pickle
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from lacking import require
from processes import run_python

import clblast
from clblast import retrieve_parameters
from clblast.tune import TuningResult, TuningResults
from clblast.tune._moving import export_file, import_files

STORED = Path(__file__).parent / "stored" / "c49c280"
RESULTS = ["tuning-result", "tuning-results"]

plt.switch_backend("agg")
pytestmark = pytest.mark.usefixtures("database")


def load(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def assert_rows_serve(gpu):
    assert retrieve_parameters("Xaxpy", n=4096, device=gpu) == dict(WGS=256, WPT=2, VW=4)
    assert retrieve_parameters("Xdot", device=gpu) == dict(WGS1=64, WGS2=32)
    a = clblast.empty((64, 48), "float64", device=gpu)
    plan = clblast.explain("gemv", a, a[0])
    assert (plan.kernel, plan.source) == ("Xgemv", "saved")


def test_the_database(database, gpu, tmp_path):
    shutil.copytree(STORED / "database", database, dirs_exist_ok=True)
    assert_rows_serve(gpu)
    export_file(tmp_path / "export", gpu._twin(driver="Acme OpenCL 1.0"))
    assert (tmp_path / "export").read_text() == (STORED / "export.txt").read_text()


def test_the_export(gpu):
    import_files([STORED / "export.txt"], gpu)
    assert_rows_serve(gpu)


def test_the_arrays(device):
    require("float64")
    real = np.arange(6).reshape(2, 3)
    dtypes = ["float16", "bfloat16", "float32", "float64", "int64"]
    expected = {dtype: real.astype(dtype) for dtype in dtypes}
    expected |= {dtype: (real * (1 - 2j)).astype(dtype) for dtype in ("complex64", "complex128")}
    expected |= dict(transposed=expected["float32"].T, conjugated=expected["complex64"].conj())
    arrays = load("arrays")
    assert (arrays.pop("element").item(), arrays.pop("empty").size) == (5, 0)
    assert arrays.keys() == expected.keys()
    for name, array in arrays.items():
        assert (array.device, array.dtype) == (device, expected[name].dtype)
        assert array.numpy().tolist() == expected[name].tolist()


def test_a_device_that_is_absent_has_a_name_and_refuses_work():
    absent = load("device")
    assert absent.name == "Rocket 9" and "not on this machine" in repr(absent)
    assert pickle.dumps(absent, 4) == (STORED / "device.pickle").read_bytes()
    with pytest.raises(ValueError, match=r"Rocket 9.*not on this machine"):
        clblast.zeros(1, device=absent)
    with pytest.raises(AttributeError, match=r"Rocket 9.*not on this machine"):
        absent.synchronize()


def test_a_device_is_not_mistaken_for_one_with_a_longer_name(device):
    restored = pickle.loads(pickle.dumps(device._twin(name=device.name[:-1])))
    assert restored.name == device.name[:-1]
    with pytest.raises(ValueError, match="not on this machine"):
        clblast.set_default_device(restored)


def test_a_result():
    result = load("tuning-result")
    assert isinstance(result, TuningResult) and result == dict(WGS=256, WPT=2, VW=4)
    assert (result.kernel, result.dtype, result.device.name) == ("Xaxpy", "float32", "Rocket 9")
    assert ([trial["WGS"] for trial in result.trials], result.space_size) == ([256, 32, 256], 64)
    assert "Xaxpy float32 n=4096 on Rocket 9: 3 trials" in repr(result)


def test_the_results_of_all():
    results = load("tuning-results")
    assert isinstance(results, TuningResults)
    assert [result.kernel for result in results] == ["GemmTiled", "XgemvFastRot"]
    assert "all float32 on Rocket 9" in repr(results) and "not reached" in repr(results)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_shown_but_not_saved_without_its_device(name, database):
    result = load(name)
    assert "Rocket 9" in result._repr_html_()
    figure = result.plot()
    plt.close(figure)
    assert figure.axes[0].has_data()
    with pytest.raises(ValueError, match="only a machine that has 'Rocket 9'"):
        result.save()
    assert not list(database.iterdir())


def test_a_result_serves_its_own_device_or_one_that_is_named(gpu, database):
    result = load("tuning-result")
    with pytest.raises(ValueError, match=r"'Rocket 9', which this machine lacks.*pass device"):
        clblast.override_parameters(result)
    with clblast.override_parameters(result, device=gpu):
        assert retrieve_parameters("Xaxpy", device=gpu) == result
    clblast.set_default_device(gpu)
    assert pickle.loads(pickle.dumps(result)).save() == database / "acme-r9-rocket-9.txt"


class PublicUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        assert "._" not in f".{module}.{name}"
        return super().find_class(module, name)


@pytest.mark.parametrize("name", RESULTS)
def test_pickling_again_loses_nothing_and_names_nothing_private(name):
    old = load(name)
    for new in (PublicUnpickler(io.BytesIO(pickle.dumps(old))).load(), copy.deepcopy(old)):
        assert (new, repr(new), new._repr_html_()) == (old, repr(old), old._repr_html_())
        assert new.trials == old.trials and vars(new).keys() == vars(old).keys()


@pytest.mark.parametrize("name", RESULTS)
def test_a_newer_format_is_refused(name):
    pickled = pickle.dumps(load(name)).replace(b"format\x94K\x01", b"format\x94K\x02")
    with pytest.raises(ValueError, match=r"format version 2.*upgrade"):
        pickle.loads(pickled)


def test_results_open_with_no_driver(tmp_path):
    code = f"""
        import pickle
        for name in {["device", *RESULTS]}:
            with open(f"{STORED.as_posix()}/{{name}}.pickle", "rb") as file:
                assert "Rocket 9" in repr(pickle.loads(pickle.dumps(pickle.load(file))))
    """
    assert run_python(code, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES=None).returncode == 0
