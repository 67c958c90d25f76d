"""Epilogues and 8-bit dtypes beside the other interfaces, and the examples of their page."""

import re

import ml_dtypes
import numpy as np
import pytest
from checkout import ROOT

import clblast

E4M3, E5M2 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
A = np.float32([[3, 4], [-7, 5]])


def test_an_activations_name_is_read_to_its_end():
    with pytest.raises(ValueError, match="activation"):
        clblast.gemm(A, A, activation="relu\0more")


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_the_norm_of_float8_is_float32(dtype):
    norm = np.linalg.norm(clblast.asarray(A[0].astype(dtype)))
    assert (norm.dtype, float(norm)) == (np.float32, 5)


@pytest.mark.parametrize("dtypes", [(E4M3, E4M3), (E5M2, np.int8), (np.float16, E5M2)])
def test_dask_multiplies_float8_into_gemms_dtype(dtypes):
    pytest.importorskip("distributed")
    a, b = (A.astype(dtype) for dtype in dtypes)
    product = clblast.dask.matmul(a, b).compute()
    assert product.dtype == clblast.gemm(a, b).dtype
    assert np.array_equal(product, A @ A)


@pytest.mark.filterwarnings("ignore:Non-empty compiler output")
def test_a_term_may_be_the_only_pyopencl_array():
    pytest.importorskip("pyopencl")
    from interop import new_queue, to_device

    bias, other_queue = to_device(new_queue(), [1, 2]), new_queue()
    c = clblast.gemm(A, A, bias=bias)
    assert c.queue == bias.queue
    assert np.array_equal(c.get(), A @ A + [1, 2])
    assert clblast.gemm(to_device(other_queue, A), A, bias=bias).queue == other_queue


def test_the_pages_examples():
    page = (ROOT / "docs" / "networks.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
