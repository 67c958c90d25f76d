"""gemm in C with a temp buffer of the caller's."""

import ctypes

import numpy as np
import pyopencl as cl
import pytest
from c_calls import Call, assert_refused, default_queue, override, retrieve
from c_library import new_library, ours
from lacking import require


def temp_buffer_size(call, library=None):
    size = (ctypes.c_size_t * 1)()
    arguments = call.arguments | dict(queue=default_queue(), temp_buffer_size=size)
    assert (library or ours())(f"{call.function[0]}GemmTempBufferSize", **arguments) == "Success"
    return size[0]


@pytest.mark.parametrize("letter", "SDCZH")
def test_a_temp_buffer_of_the_stated_size_is_enough(letter):
    call = Call(f"{letter}gemmWithTempBuffer")
    require(call.dtype)
    size = max(temp_buffer_size(call), 1)
    call.check(ours(), temp_buffer=cl.Buffer(default_queue().context, 0, size))


@pytest.mark.parametrize("origin", [0, 4096])
def test_the_workspace_lies_in_the_temp_buffer(origin):
    call, queue = Call("SgemmWithTempBuffer", m=40, n=40, k=20000, tight=True), default_queue()
    size = temp_buffer_size(call)
    memory = np.zeros(origin + size, np.uint8)
    whole = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=memory)
    assert_refused(call, "InsufficientMemoryTemp", temp_buffer=whole[: size - 1])
    call.check(ours(), temp_buffer=whole[origin:] if origin else whole)
    cl.enqueue_copy(queue, memory, whole)
    assert memory[origin:].any() and not memory[:origin].any()


def test_a_temp_buffer_serves_one_of_two_equal_temporaries(tmp_path):
    """Xgemm pads both inputs."""
    library = new_library(tmp_path)
    assert override(library, "Xgemm", retrieve(library, "Xgemm")) == "Success"
    call = Call("SgemmWithTempBuffer", m=255, n=255, k=255, tight=True)
    memory = np.zeros(temp_buffer_size(call, library), np.uint8)
    temp = cl.Buffer(default_queue().context, cl.mem_flags.COPY_HOST_PTR, hostbuf=memory)
    call.check(library, temp_buffer=temp)
    cl.enqueue_copy(default_queue(), memory, temp)
    assert memory.any()


def test_a_temp_buffer_in_the_callers_memory_may_have_any_alignment():
    call = Call("SgemmWithTempBuffer", m=40, n=40, k=20000, tight=True)
    memory = np.zeros(temp_buffer_size(call) + 4, np.uint8)[4:]
    temp = cl.Buffer(default_queue().context, cl.mem_flags.USE_HOST_PTR, hostbuf=memory)
    call.check(ours(), temp_buffer=temp)
