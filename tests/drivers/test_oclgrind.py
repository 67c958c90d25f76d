"""A quick share of sweep_oclgrind.py, and the proof that Oclgrind's checks can fail."""

import re

import pytest
from oclgrind import (
    as_written,
    assert_clean,
    check_family,
    check_routines,
    check_small_buffers,
    check_small_device,
    needs_oclgrind,
    row_code,
    simulate,
)
from simulation import FAMILIES

from clblast._parameters import families

pytestmark = needs_oclgrind


def test_every_portable_family_is_simulated():
    names = {family.name for family in families() if not re.search("(?i)mma|Coop", family.name)}
    # The first only picks another, and the second serves none of BLAS's dtypes: see NARROW.
    assert names - {"GemmRoutine", "GemmWiden"} == set(FAMILIES)


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("barrier(fence)=", "data race at local memory"),
        ("get_local_id(axis)=(get_local_id(axis)+64)", "Invalid write of size 4 at local memory"),
        ("get_local_id(axis)=(get_local_id(axis)|1)", "Uninitialized value"),
    ],
    ids=["no barrier", "a tile is overrun", "half a tile is not written"],
)
def test_a_planted_fault_is_reported(fault, report):
    code = """
import contextlib
with contextlib.suppress(ArithmeticError):  # the result is wrong too
    run_routines("column-copy", "float32", 9, GPU | dict(max_group_size=16))
"""
    assert report in simulate(code, *as_written(fault), "--max-errors", 100)


@pytest.mark.parametrize(
    ("family", "dtype", "seed"),
    [
        ("Xgemm", "float32", 0),
        ("Invert", "complex64", 0),
        ("Xdot", "float32", None),
        ("XgemvFast", "float16", 1),
        ("Transpose", "complex128", 3),
    ],
)
def test_a_family_is_clean(family, dtype, seed):
    check_family(family, dtype, seed)


def test_a_transpositions_vectors_are_aligned():
    assert_clean("run_transpositions(GPU)", *as_written())


def test_a_matrix_instructions_row_is_clean():
    assert_clean(row_code("acm-g10", "GemmCooperative", "float16", 2))


def test_listed_batches_and_widened_inputs_are_clean():
    check_routines("axpy_batched mixed-gemm", "float32", "GPU")


@pytest.mark.parametrize(
    ("names", "dtype", "group_size", "local_bytes"),
    [
        ("convgemm axpy_batched nrm2", "float32", 64, 16 << 10),
        ("gemm trsv hemv", "complex128", 16, 1 << 10),
        ("long-gemm trsv iamax", "float16", 1, 1 << 10),
    ],
)
def test_a_small_device(names, dtype, group_size, local_bytes):
    check_small_device(names, dtype, group_size, local_bytes)


def test_a_small_largest_buffer():
    check_small_buffers("trsm", "float16")
