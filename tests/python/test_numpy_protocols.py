"""NumPy's functions on Arrays, and other libraries' tensors as operands."""

import array

import numpy as np
import pytest
from reference import assert_product, random, same_bits

import clblast
from clblast import Array, asarray, axpy, gemm

CALLS = {
    "matmul": lambda a, b: np.matmul(a, b.T),
    "dot": lambda a, b: np.dot(a, b.T),
    "dot of vectors": lambda a, b: np.dot(a[0], b[1]),
    "dot with a vector": lambda a, b: np.dot(a, b[1]),
    "dot with a number": lambda a, b: np.dot(a[0, 0], b),
    "dot of batches": lambda a, b: np.dot(a.reshape(2, 2, 6), b.reshape(2, 6, 2)),
    "vdot": lambda a, b: np.vdot(a, b[::-1]),
    "norm": lambda a, b: np.linalg.norm(a.T),
    "norm of a vector": lambda a, b: np.linalg.norm(a[:, 1], 2, axis=-1),
    "Frobenius norm": lambda a, b: np.linalg.norm(a[1:, 1:], "fro", (0, 1), keepdims=True),
    "ufuncs": lambda a, b: np.divide(
        np.subtract(np.add(np.negative(a), b), 3), np.multiply(b, b) + 4
    ),
}


@pytest.mark.filterwarnings("ignore:.*dot:DeprecationWarning")  # of batches, from NumPy 2.6 on
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("name", CALLS)
def test_functions_stay_on_the_device(name, dtype):
    a, b = random((4, 6), dtype), random((4, 6), dtype, 1)
    x, y = asarray(a), asarray(b)
    with clblast.profile() as calls:
        result = CALLS[name](x, y)
    assert isinstance(result, Array) and not any(call.transfers for call in calls)
    expected = CALLS[name](a, b)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    exact = CALLS[name](a.astype(complex), b.astype(complex))
    np.testing.assert_allclose(result.numpy(), exact, atol=2e-6)
    np.testing.assert_allclose(CALLS[name](x, b).numpy(), exact, atol=2e-6)


def test_out_and_mixed_operands():
    a = random((4, 4))
    x, out = asarray(a), clblast.empty((4, 4), "float32")
    assert np.matmul(a, x, out=out) is out
    assert_product(out.numpy(), a, a)
    assert np.add(a, x, out=out) is out and same_bits(out.numpy(), a + a)
    assert float(np.linalg.norm(asarray(np.float32([3, -4])), 1)) == 7
    assert float(np.linalg.norm(asarray([3, -4]))) == 5
    with pytest.warns(clblast.DownloadWarning), pytest.raises(TypeError, match="Cannot cast"):
        np.multiply(x, 1j, out=out)


def test_questions_need_no_data():
    x = asarray(random((2, 3), "complex64"))
    with clblast.profile() as calls:
        answers = np.shape(x), np.ndim(x), np.size(x), np.result_type(x, 1.0), np.iscomplexobj(x)
    assert answers == ((2, 3), 2, 6, np.complex64, True) and len(calls) == 0


def add_to_numpy(x):
    total = np.ones((2, 2))
    total += x
    return total


@pytest.mark.parametrize(
    "call",
    [
        np.sinc,
        np.linalg.eigvals,
        np.fft.fft,
        np.subtract.reduce,
        np.spacing,
        add_to_numpy,
        lambda x: np.ravel(np.broadcast_to(x, (2, 2, 2)), "K"),
        lambda x: np.sum(x, initial=1),
        lambda x: x.sum(where=np.eye(2, dtype=bool)),
        lambda x: np.add(x, x, dtype="longdouble"),
        lambda x: np.dot(x, x, out=np.empty((2, 2), "float32")),
        lambda x: x + np.ones(2, "longdouble"),
        lambda x: np.ones(2, "longdouble") * x,
    ],
)
def test_the_rest_runs_on_the_host_and_says_so(call):
    a = random((2, 2))
    with pytest.warns(clblast.DownloadWarning, match=r"np\..*not supported.*numpy\(\)") as caught:
        result = call(asarray(a))
    assert [each.filename for each in caught] == [__file__]
    assert type(result) is type(call(a))
    np.testing.assert_array_equal(result, call(a), strict=True)
    with clblast.profile() as calls, pytest.raises(clblast.DownloadWarning):  # an error in tests
        call(asarray(a))
    assert not any(each.downloaded for each in calls)


@pytest.mark.filterwarnings("ignore::clblast.DownloadWarning")
def test_the_host_keeps_masks(device):
    x = asarray(np.ones((2, 2), "float32"))
    masked = np.ma.array([1, 2], mask=[True, False])
    assert (x + masked).tolist() == (masked + x).tolist() == [[None, 3]] * 2
    assert np.add(x, asarray(x, device=device._twin())).tolist() == [[2, 2]] * 2


@pytest.mark.parametrize(
    "write",
    [
        lambda x: np.spacing(x, out=x),
        lambda x: np.multiply.at(x, 0, 3),
        lambda x: np.multiply(x, np.int8(3), out=x, casting="unsafe"),
        lambda x: np.divmod(x[0], 2, out=(x[0], x[1]))[0],
        lambda x: np.putmask(x, np.eye(2), 0),
        lambda x: np.nancumsum(x, 0, None, x),
        lambda x: x.sum(0, None, x[0], initial=1),
        lambda x: np.copyto(x[0], x[1:]),
        lambda x: np.nan_to_num(x, copy=False),
        lambda x: np.nan_to_num(x, False),
        lambda x: np.put(a=x, ind=[0], v=7),
        lambda x: np.place(arr=x, mask=np.eye(2), vals=[8, 9]),
        lambda x: np.fill_diagonal(a=x, val=[8, 9], wrap=True),
        lambda x: np.put_along_axis(x, np.array([3]), 0, None),
    ],
)
def test_what_the_host_writes_goes_back(write):
    a = np.float32([[1, 2], [5, np.inf]])
    x = asarray(a)
    with pytest.warns(clblast.DownloadWarning):
        result = write(x)
    assert isinstance(result, Array) == (write(a) is not None)
    np.testing.assert_array_equal(x.numpy(), a)


def test_results_can_be_checked_and_saved(tmp_path):
    a = random(5)
    x = asarray(a)
    assert np.allclose(x, a) is True and np.array_equal(a, x) is True
    np.testing.assert_allclose(x, a)
    np.savez(tmp_path / "x.npz", x=x)
    with np.load(tmp_path / "x.npz") as saved:
        assert same_bits(saved["x"], a)


class Tensor:
    """Offers DLPack and nothing else."""

    def __init__(self, data):
        self.__dlpack__, self.__dlpack_device__ = data.__dlpack__, data.__dlpack_device__


@pytest.mark.parametrize("wrap", [Tensor, memoryview])
def test_host_tensors_are_operands(wrap):
    a, b, c = random((5, 7)), random((6, 7)), np.zeros((5, 6), "float32")
    assert same_bits(asarray(wrap(a[::-1, ::2])).numpy(), a[::-1, ::2])
    assert_product(gemm(wrap(a), wrap(b.T)), a, b.T)
    assert_product((wrap(a) @ asarray(b.T)).numpy(), a, b.T)
    assert same_bits((asarray(a) + wrap(a)).numpy(), a + a)
    output = wrap(c)
    assert gemm(a, b.T, output) is output
    assert_product(c, a, b.T)


def test_buffers_of_the_standard_library():
    y = array.array("f", [1, 2])
    assert axpy(array.array("f", [10, 20]), y).tolist() == [11, 22]
    with pytest.raises(ValueError, match="y is read-only"):
        axpy(y, memoryview(y).toreadonly())


def test_a_tensor_that_dlpack_refuses_is_no_output():
    class Remote:
        def __dlpack__(self, **options):
            raise BufferError("it is on another device")

    class Downloadable(Remote):
        def __array__(self, dtype=None, copy=None):
            return np.ones(2, "float32")

    with pytest.raises(BufferError, match="another device"):
        asarray(Remote())
    assert asarray(Downloadable()).numpy().tolist() == [1, 1]
    with pytest.raises(ValueError, match="y is read-only"):
        axpy([1, 2], Downloadable())
