"""The search. No test here depends on which candidate is the fastest."""

import contextlib
import itertools
import math

import numpy as np
import pytest
import table
from reference import DTYPES, check_axpy, check_gemm, check_gemv, random, run_python, same_bits

import clblast
from clblast import empty, explain, override_parameters, retrieve_parameters, tune
from clblast._parameters import Question, families

FAMILIES = {family.name: family for family in families()}
# An operation is named after one of its routines.
ROWS = {row.name: row for row in table.all_rows()}
ONE_TRIAL = 1e-9

pytestmark = [
    pytest.mark.usefixtures("database"),
    pytest.mark.filterwarnings("ignore:the override pins"),
]


def tried(result):
    return [{name: trial[name] for name in result} for trial in result.trials]


def plan_axpy(n=1000):
    x = empty(n, "float32")
    return explain("axpy", x, x)


def check_calls(operation, dtype):
    if operation == "gemm":
        check_gemm(128, 128, 128, dtype, beta=1)
    elif operation == "gemv":
        check_gemv(128, 128, dtype, beta=1)
        check_gemv(128, 128, dtype, beta=1, trans=True)
    elif operation == "axpy":
        check_axpy(1001, dtype)
    elif operation != "copy":
        table.check_row(ROWS[operation], dtype)
    else:
        x = random((67, 131), dtype)
        assert same_bits(clblast.asarray(x).copy().numpy(), x)
        assert same_bits(clblast.asarray(x).T.copy().numpy(), x.T)


def serves(kernel, dtype, **shape):
    try:
        retrieve_parameters(kernel, dtype=dtype, **shape)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    ("family", "turn"), [pytest.param(each, i, id=each.name) for i, each in enumerate(families())]
)
def test_tune_override_call(family, turn):
    """The families take turns with the dtypes. One that is for other devices is refused."""
    dtypes = itertools.islice(itertools.cycle(DTYPES), turn, turn + len(DTYPES))
    dtype = next((each for each in dtypes if serves(family.name, each, m=128, n=128, k=128)), None)
    if dtype is None:
        with pytest.raises(ValueError, match=f"{family.name} does not serve"):
            tune(family.name, 128, 128, 128)
        return
    result = tune(family.name, 128, 128, 128, ONE_TRIAL, dtype=dtype)
    assert list(result) == [parameter.name for parameter in family.parameters]
    assert [trial["error"] for trial in result.trials] == [None]
    with override_parameters(result):
        assert retrieve_parameters(family.name, dtype=dtype) == result
        check_calls(family.operation, dtype)


@pytest.fixture(scope="module")
def result():
    return tune("xaxpy", 1000, fraction=0.04)


def test_a_result_describes_the_search(result, device):
    assert (result.kernel, result.dtype, result.device) == ("Xaxpy", np.float32, device)
    assert (result.unit, result.interrupted) == ("GB/s", False)
    assert result.rate == pytest.approx(3 * 4 * 1000 / result.call_time / 1e9)
    assert result.speedup >= 1
    assert result.elapsed > result.call_time > 0
    assert all(trial["call_time"] > 0 for trial in result.trials)
    assert all(text in repr(result) for text in ("n=1000", "default:", f"WGS={result['WGS']}"))


def test_the_fraction_is_a_share_of_the_valid_sets(result, device):
    sizes, steps, widths = (parameter.searched for parameter in FAMILIES["Xaxpy"].parameters)
    sizes = [size for size in sizes if size <= device._facts()["max_group_size"]]
    assert result.space_size == len(sizes) * len(steps) * len(widths)
    distinct = {tuple(parameters.values()) for parameters in tried(result)}
    assert len(distinct) == len(result.trials) == math.ceil(0.04 * result.space_size)


@pytest.mark.parametrize(("fraction", "trials"), [(1, 12), (0.25, 3), (0.26, 4), (5e-324, 1)])
def test_a_fraction_rounds_up(fraction, trials):
    assert len(tune("GemmRoutine", 16, 16, 16, fraction).trials) == trials


@pytest.mark.parametrize("kernel", ["XgemvFastRot", "Transpose", "XgemmDirect"])
def test_the_space_holds_each_valid_set_once(kernel, gpu):
    family = FAMILIES[kernel]
    names = [parameter.name for parameter in family.parameters]
    valid = set()
    for values in itertools.product(*(parameter.searched for parameter in family.parameters)):
        with contextlib.suppress(ValueError):
            clblast._core._override(
                Question(kernel, gpu), dict(zip(names, values, strict=True)), False
            )
            valid.add(values)
    walked = clblast._core._random_sets(Question(kernel, gpu), 10**6, 1)
    assert sorted(tuple(parameters.values()) for parameters in walked) == sorted(valid)
    assert clblast._core._space_size(Question(kernel, gpu)) == len(valid)


def test_a_seed_decides_the_random_choices():
    def order(seed):
        return clblast._core._random_sets(Question("Xgemm"), 5, seed)

    assert order(1) == order(1) != order(2)


def test_the_search_starts_from_the_parameters_in_force_and_changes_nothing(database):
    parameters = {"WGS": 32, "WPT": 4, "VW": 1}
    with override_parameters("Xaxpy", parameters):
        before = plan_axpy()
        assert tried(tune("Xaxpy", 1000, fraction=0.02))[0] == parameters
        assert plan_axpy() == before
    assert not list(database.iterdir())


def test_seconds_cap_the_search_but_allow_one_trial():
    assert len(tune("Xaxpy", 1000, fraction=1, seconds=1e-6).trials) == 1


def test_a_routine_compares_its_kernels():
    size = clblast._core._space_size(Question("gemv", m=128, n=128))
    result = tune("GEMV", 128, 128, fraction=3.5 / size)
    assert {"Xgemv", "XgemvFastRot"} <= {trial["kernel"] for trial in result.trials}
    assert result.space_size == size
    a = empty((128, 128), "float32")
    with override_parameters("GEMV", result):
        plan = explain("gemv", a, a[0])
        assert (plan.kernel, plan.parameters) == (result.kernel, result)


def test_a_result_knows_its_kernel_dtype_and_device(result, gpu):
    for conflict in ({"dtype": "float16"}, {"device": gpu}):
        with pytest.raises(ValueError, match="conflict"):
            override_parameters(result, **conflict)
    with pytest.raises(ValueError, match="conflict"):
        override_parameters("Xgemv", result)


def test_a_saved_result_serves_its_class_in_later_programs(database):
    other_class = plan_axpy(1 << 20)
    result = tune("Xaxpy", 1000, fraction=ONE_TRIAL, save=True)
    assert (plan_axpy().source, plan_axpy().parameters) == ("saved", result)
    assert plan_axpy(1 << 20) == other_class
    code = "import clblast; x = clblast.empty(900, 'f4'); print(clblast.explain('axpy', x, x))"
    assert "source: saved" in run_python(code).stdout


def test_saving_never_displaces_a_faster_family():
    """Xgemv gives so few rows one work-item each, and so loses by far."""
    a = empty((2, 1 << 20), "float32")
    before = explain("gemv", a, a[0])
    result = tune("Xgemv", *a.shape, fraction=ONE_TRIAL, save=True)
    assert explain("gemv", a, a[0]) == before
    assert f'{before.kernel} is faster here: tune "gemv"' in repr(result)


def test_a_saved_row_chooses_its_family_only_after_a_comparison():
    def chooses(kernel):
        return "chooses=yes" in tune(kernel, 1000, fraction=ONE_TRIAL).save().read_text()

    assert [chooses(name) for name in ("Xaxpy", "Xaxpy", "axpy", "Xaxpy")] == [0, 0, 1, 1]


def test_a_result_that_cannot_be_saved_is_in_the_error(database, result):
    database.rmdir()
    database.write_text("a file")
    with pytest.raises(OSError, match=f"(?s)could not write.*WGS={result['WGS']}"):
        result.save()


@pytest.mark.parametrize("progress", [True, False, None])
def test_progress_is_shown_if_asked_for_and_not_in_a_pipe(progress, capsys):
    tune("Xaxpy", 1000, fraction=ONE_TRIAL, progress=progress)
    output, shown = capsys.readouterr()
    assert output == ""
    assert all(part in shown for part in ("100%", "GB/s", "default:")) if progress else not shown


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        *[({"fraction": x}, ValueError, "fraction") for x in (0, -1, math.nan, 2)],
        *[({"seconds": x}, ValueError, "seconds") for x in (0, -1, math.nan)],
        *[({"m": x}, ValueError, "m is") for x in (0, -1, 2**70)],
        ({"fraction": "half"}, TypeError, "fraction"),
        ({"k": 1.5}, TypeError, "k must be an integer"),
        ({"m": 2**30, "n": 2**30}, MemoryError, "fits no device"),
        ({"m": 2**22, "n": 2**22, "k": 1}, MemoryError, "bytes"),
        ({"kernel": "Xgem"}, ValueError, "'Xgem'.*Xgemm.*gemm, gemv and axpy"),
        ({"kernel": None}, TypeError, "kernel"),
        ({"kernel": "gemv", "batch": 2}, ValueError, "no batches"),
        ({"kernel": "Copy", "trans_a": True}, ValueError, "does not serve"),
        ({"dtype": "int64"}, TypeError, "int64"),
        ({"trans_a": "X"}, ValueError, "trans_a"),
        ({"math": "sloppy"}, ValueError, "math"),
        ({"seed": 0.5}, TypeError, "seed"),
    ],
    ids=str,
)
def test_bad_arguments_are_refused(arguments, error, message, database):
    with pytest.raises(error, match=message):
        tune(**{"kernel": "Xgemm", "save": True} | arguments)
    assert not list(database.iterdir())


def test_a_candidate_that_fails_is_recorded_and_the_search_goes_on():
    run_python(
        """
        import math, clblast
        boastful = clblast.default_device()._twin(max_group_size=2048)
        clblast.override_parameters("Xaxpy", {"WGS": 2048, "WPT": 1, "VW": 1}, device=boastful)
        result = clblast.tune("Xaxpy", 1000, fraction=0.05, device=boastful)
        first, *others = result.trials
        assert first["error"] and math.isnan(first["call_time"]) and others
        assert result["WGS"] < 2048 and " failed" in repr(result)
        """,
        POCL_MAX_WORK_GROUP_SIZE=1024,
    )


def cached_program(parameters, device, folder):
    """The file of Xaxpy's program, and its three parts: a checksum, the key and the binary."""
    with override_parameters("Xaxpy", parameters, device=device):
        x = clblast.zeros(1000, "float32", device=device)
        source = explain("axpy", x, x).launches[0].source.encode() + b"\n"
        clblast.axpy(x, x)
    (path,) = (path for path in folder.iterdir() if source in path.read_bytes())
    checksum, rest = path.read_bytes().split(b"\n", 1)
    key, binary = rest.split(source, 1)
    return path, checksum + b"\n", key + source, binary


def test_a_wrong_result_never_wins(tmp_path, monkeypatch, device):
    """One set gets the binary of another, and so does only a quarter of its work."""
    cache, sound = tmp_path / "cache", {"WGS": 32, "WPT": 1, "VW": 1}
    broken = sound | {"WPT": 4}
    monkeypatch.setenv("CLBLAST_CACHE", str(cache))
    _, checksum, _, binary = cached_program(sound, device._twin(), cache)
    path, _, key, _ = cached_program(broken, device._twin(), cache)
    path.write_bytes(checksum + key + binary)

    fresh = device._twin()
    override_parameters("Xaxpy", broken, device=fresh)
    result = tune("Xaxpy", 1000, fraction=0.02, device=fresh)
    assert (tried(result)[0], result.trials[0]["error"]) == (broken, "the result is wrong")
    assert result != broken


def test_ctrl_c_returns_the_best_so_far():
    run_python("""
        import _thread, threading, time, clblast

        def interrupt():
            while sum(clblast.default_device()._programs().values()) < 2:
                time.sleep(0.001)
            _thread.interrupt_main()

        threading.Thread(target=interrupt, daemon=True).start()
        result = clblast.tune("Xaxpy", 1000, fraction=1)
        assert result.interrupted and len(result.trials) < result.space_size
        clblast.override_parameters(result)
    """)


def test_tune_stays_a_function():
    run_python("import clblast.tune; assert callable(clblast.tune)")
