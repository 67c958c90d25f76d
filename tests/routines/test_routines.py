"""Every routine against its formula and its docstring, and what is generated from its statement."""

import doctest
import pickle
import runpy

import pytest
from checkout import ROOT
from table import all_rows, check_row

import clblast

ROWS = all_rows()


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name, row in ROWS.items() for dtype in row.dtypes]
)
def test_against_the_reference(name, dtype):
    check_row(ROWS[name], dtype)


@pytest.mark.parametrize("name", ROWS)
def test_the_docstrings_example(name):
    text, names = getattr(clblast, name).__doc__, {n: getattr(clblast, n) for n in clblast.__all__}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 0 and results.failed == 0


def test_the_stubs_and_the_reference_page_are_current():
    script = runpy.run_path(ROOT / "csrc" / "python" / "routines" / "generate.py")
    for path, text in script["generated"]().items():
        assert path.read_text("utf-8") == text, "run `make generated`"


def test_a_routine_is_a_plain_function():
    assert repr(clblast.gemm) == "<built-in function gemm>"
    assert pickle.loads(pickle.dumps(clblast.gemm)) is clblast.gemm
