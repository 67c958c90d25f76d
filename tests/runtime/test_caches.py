"""Compiled programs. A twin of a device starts with none in memory."""

import errno
import os
import stat
import time

import pytest
from processes import run_python
from reference import check_axpy, check_gemm, check_gemv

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
    for size in (303, 309, 331):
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


def rewrite(change):
    return lambda entry: entry.write_bytes(change(entry.read_bytes()))


def replace_by_another_drivers(entry):
    check_axpy(100, device=clblast.default_device()._twin(driver="Another 1.0"))
    (other,) = set(entries(entry.parent)) - {entry}
    other.replace(entry)


def replace_by_a_pipe(entry):
    entry.unlink()
    os.mkfifo(entry)


def give_away(entry):
    try:
        os.chown(entry, 12345, -1)
    except OSError as error:
        assert error.errno in (errno.EPERM, errno.EINVAL)
        pytest.skip("only root can give a file away, and only to a user whom its namespace knows")


SPOILERS = {
    "empty": rewrite(lambda x: b""),
    "cut short": rewrite(lambda x: x[: len(x) // 2]),
    "altered": rewrite(lambda x: x[:-99] + bytes(b ^ 1 for b in x[-99:])),
    "a newer format": rewrite(lambda x: x.replace(b"cache 1", b"cache 2", 1)),
    "another driver's": replace_by_another_drivers,
}
POSIX_SPOILERS = {
    "another user's": give_away,
    "writable by others": lambda entry: entry.chmod(0o666),
    "a pipe": replace_by_a_pipe,
    "too large to read": lambda entry: os.truncate(entry, 32 << 30),  # sparse
}


@pytest.mark.parametrize(
    "damage", [*SPOILERS, *(pytest.param(x, marks=pytest.mark.posix) for x in POSIX_SPOILERS)]
)
def test_a_damaged_or_foreign_entry_is_rebuilt(cache, device, damage):
    check_axpy(100, device=device._twin())
    (entry,) = entries(cache)
    (SPOILERS | POSIX_SPOILERS)[damage](entry)
    for expected in ({"compiled": 1, "loaded": 0}, {"compiled": 0, "loaded": 1}):
        fresh = device._twin()
        check_axpy(100, device=fresh)
        assert fresh._programs() == expected


def test_an_unusable_folder_costs_only_the_caching(cache, device):
    cache.write_text("a file")
    check_axpy(100, device=device._twin())
    assert cache.read_text() == "a file"


@pytest.mark.parametrize("home", [None, "", "/proc"], ids=["none", "empty", "read-only"])
@pytest.mark.posix
def test_a_bad_home_costs_only_the_caching(home, device, tmp_path, monkeypatch):
    for name in ("CLBLAST_CACHE", "CLBLAST_DATABASE", "XDG_CACHE_HOME", "XDG_DATA_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    if home is not None:
        monkeypatch.setenv("HOME", home)
    monkeypatch.chdir(tmp_path)
    clblast._core._forget_choices()
    for fresh in (device._twin(), device._twin()):
        check_axpy(100, device=fresh)
        assert fresh._programs() == {"compiled": 1, "loaded": 0}
    assert not any(tmp_path.iterdir())


@pytest.mark.posix
def test_the_cache_is_private_whatever_the_umask(cache, device):
    umask = os.umask(0)
    try:
        check_axpy(100, device=device._twin())
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(x.stat().st_mode) for x in (cache, *entries(cache))] == [0o700, 0o600]


def test_a_full_cache_gives_up_what_has_long_gone_unused(cache, device):
    def make(name, days_old):
        path = cache / name
        path.touch()
        os.truncate(path, 60 << 20)  # sparse
        os.utime(path, (time.time() - days_old * 86400,) * 2)
        return path

    check_axpy(100, device=device._twin())
    (in_use,) = entries(cache)
    os.utime(in_use, (0, 0))
    check_axpy(100, device=device._twin())
    by_age = [make(f"{days:016x}.clblast", days) for days in range(1, 21)]
    draft, users = make(f"{0:016x}.clblast.a1B2c3", 30), make("notes.clblast", 40)

    check_axpy(100, "complex64", device=device._twin())
    assert sum(x.stat().st_size for x in entries(cache) if x != users) <= 512 << 20
    kept = [path for path in by_age if path.exists()]
    assert kept and kept == by_age[: len(kept)]
    assert in_use.exists() and users.exists() and not draft.exists()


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
