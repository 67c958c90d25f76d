"""Compiled programs. A twin of a device starts with none in memory."""

import pytest
from reference import check_axpy, check_gemm, check_gemv, run_python

import clblast


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLBLAST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def entries(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def test_a_new_size_compiles_nothing(device):
    def work(size):
        check_gemm(size, size + 2, size + 4, math="ieee")
        check_gemv(size, size + 2)
        check_axpy(100 * size + 1)

    work(301)
    before = device._programs()
    for size in (303, 317, 331):
        work(size)
    assert device._programs() == before


def test_a_new_process_loads_from_the_disk(cache):
    code = """
        import clblast, reference
        reference.check_axpy(100)
        print(*clblast.default_device()._programs().values())
    """
    assert run_python(code).stdout.split() == ["1", "0"]
    assert run_python(code).stdout.split() == ["0", "1"]


@pytest.mark.parametrize(
    "damage",
    [lambda x: b"", lambda x: x[: len(x) // 2], lambda x: x[:-99] + bytes(b ^ 1 for b in x[-99:])],
    ids=["empty", "cut short", "altered"],
)
def test_a_damaged_entry_is_rebuilt(cache, device, damage):
    check_axpy(100, device=device._twin())
    (entry,) = entries(cache)
    entry.write_bytes(damage(entry.read_bytes()))
    for expected in ({"compiled": 1, "loaded": 0}, {"compiled": 0, "loaded": 1}):
        fresh = device._twin()
        check_axpy(100, device=fresh)
        assert fresh._programs() == expected


def test_an_unusable_folder_costs_only_the_caching(cache, device):
    cache.write_text("a file")
    check_axpy(100, device=device._twin())
    assert cache.read_text() == "a file"


def test_clear_cache_forgets_programs_and_idle_memory_and_nothing_else(cache):
    run_python("""
        import os, pathlib, clblast, reference
        device, cache = clblast.default_device(), pathlib.Path(os.environ["CLBLAST_CACHE"])
        reference.check_axpy(100)
        (cache / "notes.txt").write_text("the user's")
        kept = clblast.asarray([1.0, 2.0], "float32")
        clblast.clear_cache()
        assert [path.name for path in cache.rglob("*") if path.is_file()] == ["notes.txt"]
        assert device._memory()["idle_bytes"] == 0
        assert clblast.axpy(kept, kept).numpy().tolist() == [2, 4]
        assert device._programs() == {"compiled": 2, "loaded": 0}
    """)


def test_fill_cache_compiles_ahead(device):
    fresh = device._twin(has_float64=False)
    clblast.fill_cache(fresh)
    before = fresh._programs()
    for dtype in ("float32", "complex64"):
        check_gemm(256, 256, 256, dtype, device=fresh)
        check_gemv(1024, 1024, dtype, device=fresh)
        check_axpy(4096, dtype, device=fresh)
    assert fresh._programs() == before
