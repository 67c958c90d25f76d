import pytest
from slow import slow

import clblast


@pytest.fixture(params=["float32", slow("float64"), slow("complex64"), slow("complex128")])
def dtype(request):
    return request.param


@pytest.fixture(scope="session", params=["own", slow("gpu")])
def place(request):
    """The device, or its twin with the kernels that a GPU gets."""
    device = clblast.default_device()
    if request.param == "own":
        return device
    return device._twin(type="gpu") if device.type == "cpu" else pytest.skip("this is a GPU itself")
