"""Every routine against the references in tables/, and against its docstring and stub."""

import ast
import collections
import doctest
import functools
import inspect
import pickle
import re
from pathlib import Path

import pytest
from checkout import ROOT
from table import all_rows, check_row

import clblast

ROWS = all_rows()
# A routine's function belongs to a holder of its own, not to the module.
ROUTINES = [
    name
    for name, value in vars(clblast).items()
    if inspect.isbuiltin(value) and value.__self__ is not clblast._core
]


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name, row in ROWS.items() for dtype in row.dtypes]
)
def test_against_the_reference(name, dtype):
    check_row(ROWS[name], dtype)


def test_every_routine_has_a_row():
    assert set(ROUTINES) == set(ROWS)


@pytest.mark.parametrize("name", ROUTINES)
def test_the_docstrings_example(name):
    text, names = getattr(clblast, name).__doc__, {n: getattr(clblast, n) for n in clblast.__all__}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 0 and results.failed == 0


@functools.cache
def stubs():
    """Each function's arguments, once for each overload. A name may stand for an earlier one."""
    found = collections.defaultdict(list)
    for path in Path(clblast.__file__).parent.glob("*.pyi"):
        for node in ast.parse(path.read_text()).body:
            match node:
                case ast.FunctionDef(name, args):
                    found[name].append([each.arg for each in args.args + args.kwonlyargs])
                case ast.Assign([ast.Name(name)], ast.Name(earlier)):
                    found[name] = found[earlier]
    return found


@pytest.mark.parametrize("name", ROUTINES)
def test_the_stub_has_the_docstrings_arguments(name):
    arguments = list(inspect.signature(getattr(clblast, name)).parameters)
    assert stubs()[name] and all(stub == arguments for stub in stubs()[name])


@pytest.mark.parametrize("name", ROUTINES)
def test_the_reference_page_has_the_signature(name):
    def bare(text):
        return re.sub(r"(, \*)?(, math=None)?(, device=None)?\)", ")", text).replace("'", '"')

    page = (ROOT / "docs" / "routines.md").read_text()
    assert bare(f"`{name}{inspect.signature(getattr(clblast, name))}`") in bare(page)


def test_a_routine_is_a_plain_function():
    assert repr(clblast.gemm) == "<built-in function gemm>"
    assert pickle.loads(pickle.dumps(clblast.gemm)) is clblast.gemm
