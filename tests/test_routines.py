"""Every routine against the references in tables/, and against its docstring and stub."""

import ast
import doctest
import inspect
import pickle
import re
from pathlib import Path

import pytest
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
    ("row", "dtype"),
    [pytest.param(row, dtype, id=f"{row.name}-{dtype}") for row in ROWS for dtype in row.dtypes],
)
def test_against_the_reference(row, dtype):
    check_row(row, dtype)


def test_every_routine_has_a_row():
    assert set(ROUTINES) == {row.name for row in ROWS}


@pytest.mark.parametrize("name", ROUTINES)
def test_the_docstrings_example(name):
    text, names = getattr(clblast, name).__doc__, {n: getattr(clblast, n) for n in clblast.__all__}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 0 and results.failed == 0


@pytest.mark.parametrize("name", ROUTINES)
def test_the_stub_has_the_docstrings_arguments(name):
    stubs = [
        [argument.arg for argument in node.args.args + node.args.kwonlyargs]
        for path in Path(clblast.__file__).parent.glob("*.pyi")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.FunctionDef) and node.name == name
    ]
    arguments = list(inspect.signature(getattr(clblast, name)).parameters)
    assert stubs and all(stub == arguments for stub in stubs)


@pytest.mark.parametrize("name", ROUTINES)
def test_the_reference_page_has_the_signature(name):
    def bare(text):
        return re.sub(r"(, \*)?(, math=None)?(, device=None)?\)", ")", text).replace("'", '"')

    page = (Path(__file__).parents[1] / "docs" / "routines.md").read_text()
    assert bare(f"`{name}{inspect.signature(getattr(clblast, name))}`") in bare(page)


def test_a_routine_is_a_plain_function():
    assert repr(clblast.gemm) == "<built-in function gemm>"
    assert pickle.loads(pickle.dumps(clblast.gemm)) is clblast.gemm
