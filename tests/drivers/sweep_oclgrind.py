"""Every portable kernel and every routine under Oclgrind. `make oclgrind` runs this."""

import pytest
from oclgrind import (
    as_written,
    assert_clean,
    check_family,
    check_routines,
    check_small_buffers,
    check_small_device,
    row_code,
    unoptimised,
)
from reference import DTYPES
from simulation import EVERYTHING, FAMILIES, NARROW, OTHERS, ROUTINES
from vendors import ROWS

each_dtype = pytest.mark.parametrize("dtype", DTYPES)


@each_dtype
@pytest.mark.parametrize("parameters", ["default", "random"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_is_clean(family, dtype, parameters):
    if family.startswith("Panel") and dtype == "float16":
        pytest.skip("factorisations widen it")
    check_family(family, dtype, DTYPES.index(dtype) if parameters == "random" else None)


@each_dtype
@pytest.mark.parametrize("kind", ["GPU", "CPU"])
@pytest.mark.parametrize("name", OTHERS.split())
def test_the_kernels_of_no_family_are_clean(name, dtype, kind):
    check_routines(name, dtype, kind)


@pytest.mark.parametrize("kind", ["GPU", "CPU"])
@pytest.mark.parametrize("name", NARROW)
def test_products_of_8_bit_inputs_are_clean(name, kind):
    check_routines(name, "float32", kind)


@pytest.mark.parametrize("kind", ["GPU", "CPU"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "complex128"])
def test_the_array_apis_kernels_are_clean(dtype, kind):
    assert_clean(f"run_array_work({dtype!r}, {kind})", *as_written())


@pytest.mark.parametrize("kind", ["GPU", "CPU"])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("work", ["batched_solve", "qr_and_jacobi"])
def test_solves_and_rotations_are_clean(work, dtype, kind):
    assert_clean(f"run_{work}({dtype!r}, {kind})", *as_written())


@each_dtype
@pytest.mark.parametrize(("group_size", "local_kib"), [(64, 16), (16, 1), (1, 1)])
def test_every_routine_on_a_small_device(dtype, group_size, local_kib):
    check_small_device(EVERYTHING, dtype, group_size, local_kib << 10)


@each_dtype
def test_every_routine_with_a_small_largest_buffer(dtype):
    check_small_buffers(ROUTINES.replace("convgemm", ""), dtype)
    # The optimiser compares Xconvgemm's taps as a vector, and Oclgrind widens a true lane to 255.
    check_small_buffers("convgemm", dtype, *unoptimised())


@pytest.mark.parametrize(("gpu", "kernel", "dtype"), ROWS)
def test_a_matrix_instructions_row_is_clean(gpu, kernel, dtype):
    stages = 1 + ROWS.index((gpu, kernel, dtype)) % 2
    # Oclgrind cannot load the wide integers and reversals of bits that its optimiser makes.
    assert_clean(row_code(gpu, kernel, dtype, stages), *unoptimised())


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_qr_in_strips_is_clean(dtype):
    """Oclgrind loses track of what is written in the buffers that it reuses."""
    assert_clean(f"run_qr_in_strips({dtype!r}, GPU)", *unoptimised())
