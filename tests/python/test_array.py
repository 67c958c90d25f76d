import copy
import itertools
import pickle
import tracemalloc
import weakref

import numpy as np
import pytest
from lacking import widest
from processes import run_python
from reference import GEMM_DTYPES, LAYOUTS, Operand, conjugated, random, same_bits

import clblast
from clblast import Array, asarray, empty, zeros

ALL_DTYPES = [*GEMM_DTYPES, "int64"]
BLOCK = np.arange(120, dtype="float32").reshape(4, 5, 6)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (7,), (3, 0, 2), (3, 4, 5)], ids=str)
def test_data_and_attributes_survive_the_trip(dtype, shape, device):
    x = np.asarray(100 * random(shape, "float64")).astype(dtype)
    a = asarray(x)
    assert (a.shape, a.ndim, a.size, a.dtype, a.nbytes) == (
        x.shape,
        x.ndim,
        x.size,
        x.dtype,
        x.nbytes,
    )
    assert a.strides == x.strides or x.size == 0
    assert a.device is device
    assert same_bits(a.numpy(), x)
    assert same_bits(np.asarray(a), x)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_uploads_from_any_layout_are_snapshots(layout):
    view = Operand(BLOCK, layout, host=True).view
    a = asarray(view)
    view[...] = 0
    assert same_bits(a.numpy(), BLOCK)


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))), ids=str)
def test_dense_data_keeps_its_order_and_is_not_copied_on_the_host(axes):
    x = random((50, 60, 70)).transpose(axes)
    y = np.zeros_like(x)
    tracemalloc.start()
    a = asarray(x)
    clblast.axpy(x, y)
    upload = tracemalloc.get_traced_memory()[1]
    back = a.numpy()
    download = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert upload < x.nbytes / 4
    assert download < x.nbytes * 1.25
    assert a.strides == back.strides == x.strides
    assert same_bits(back, x)
    assert same_bits(y, x)


@pytest.mark.parametrize("size", [2**21 - 1, 2**21, 5_000_003])
def test_large_transfers_with_and_without_staging(size, device):
    x = np.arange(size + 1, dtype="float32")
    for target in (device, device._twin(shares_host_memory=False)):
        a = zeros(size + 1, "float32", device=target)
        a[1:] = x[1:]
        assert same_bits(a[1:].numpy(), x[1:])


def test_asarray_chooses_dtypes(device):
    assert asarray([1.5]).dtype == widest("float64")
    assert asarray([1.5], device=device._twin(has_float64=False)).dtype == "float32"
    assert [asarray(x).dtype for x in (np.ones(2, "uint8"), [1], [True])] == [
        "uint8",
        "int64",
        bool,
    ]
    assert same_bits(asarray([1, 2], "float16").numpy(), np.array([1, 2], "float16"))
    assert asarray(np.ones(2, ">f4")).numpy().tolist() == [1, 1]


@pytest.mark.skipif(not hasattr(np, "float128"), reason="NumPy has no float128 here")
def test_asarray_refuses_float128():
    with pytest.raises(TypeError, match=r"float128.*dtype="):
        asarray(np.ones(2, "float128"))
    with pytest.raises(TypeError, match=r"dtype must be.*not float128"):
        asarray([1], "float128")


def test_asarray_of_an_array_copies_only_if_it_must(device):
    a, other = asarray(BLOCK), device._twin()
    assert asarray(a) is asarray(a, "float32", device=device, copy=False) is a
    copies = asarray(a, copy=True), asarray(a, "float16"), asarray(a, device=other)
    a[...] = 0
    assert all((x.numpy() == BLOCK).all() for x in copies)
    assert asarray(copies[2]).device is other
    for options in ({"dtype": "float16"}, {"device": other}):
        with pytest.raises(ValueError, match="copy is False"):
            asarray(a, copy=False, **options)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_zeros_clears_a_used_buffer(dtype):
    asarray(np.ones(35, dtype))
    assert same_bits(zeros((5, 7), dtype).numpy(), np.zeros((5, 7), dtype))


def test_shapes():
    assert empty(3, "float32").shape == empty(np.array([3]), "float32").shape == (3,)
    assert zeros(()).numpy() == 0
    with pytest.raises(ValueError, match="negative"):
        empty((2, -1), "float32")
    with pytest.raises(TypeError, match="shape must hold integers, not float"):
        empty((2.0,), "float32")
    with pytest.raises(ValueError, match="33 axes"):
        empty((1,) * 33, "float32")


KEYS = [
    1, -1, np.int8(2), (1, 2, 3), (), ..., None, np.s_[1:3], np.s_[::-1], np.s_[3:1], np.s_[9:],
    np.s_[..., ::2], np.s_[:, -2], np.s_[::-2, None, 1:, ::-3], np.s_[1, ..., None],
    np.s_[:: 2**62], np.s_[-99:99, 4:0:-3, 5],
]  # fmt: skip


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indexing_reads_and_writes_as_numpy(key):
    operand, expected = Operand(BLOCK, filler=-1), BLOCK.copy()
    view = operand.view[key]
    assert same_bits(view.numpy(), np.asarray(BLOCK[key]))
    for place in (np.asarray, asarray):
        expected[key] = -expected[key] - 1
        operand.view[key] = place(expected[key])
        assert same_bits(operand.result(), expected)
        is_copy = np.isscalar(BLOCK[key])
        assert same_bits(view.numpy(), np.asarray((BLOCK if is_copy else expected)[key]))


@pytest.mark.parametrize("key", [4, -5, 2**70, (0, 0, 0, 0), (..., ...), (None,) * 30])
def test_indices_out_of_range(key):
    with pytest.raises(IndexError):
        asarray(BLOCK)[key]


@pytest.mark.parametrize("key", [1.0, "a"])
def test_what_is_no_index(key):
    with pytest.raises(IndexError, match="indexed by integers, slices"):
        asarray(BLOCK)[key]


@pytest.mark.parametrize(
    "value", [7, [1, 2, 3, 4, 5, 6], np.ones((5, 1)), np.ones((1, 1, 4, 1, 6), int)]
)
def test_assignment_broadcasts_and_casts(value):
    expected, a = BLOCK.copy(), asarray(BLOCK)
    expected[...] = a[...] = value
    assert same_bits(a.numpy(), expected)


def test_a_refused_assignment_changes_nothing():
    a = asarray(BLOCK)
    with pytest.raises(ValueError, match=r"\(5,\).*\(4, 5, 6\)"):
        a[...] = np.ones(5)
    with pytest.raises(TypeError, match="value must be an array of numbers"):
        a[0] = "1"
    with pytest.raises(TypeError, match="deleted"):
        del a[0]
    assert same_bits(a.numpy(), BLOCK)


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: (x[1:], x[:-1]),
        lambda x: (x, x.T),
        lambda x: (x, x[::-1, :, ::-1]),
        lambda x: (x, x[2, 1, ::-1]),
    ],
)
def test_assignment_between_overlapping_views(cut):
    expected = random((6,) * 5)
    a = asarray(expected)
    for target, value in (cut(a), cut(expected)):
        target[...] = value.copy() if isinstance(value, np.ndarray) else value
    assert same_bits(a.numpy(), expected)


def test_transposes_and_conjugates_are_views():
    x = random((3, 4, 5), "complex64")
    a = empty(x.shape, x.dtype)
    views = a.T, a.mT, a.mH.mT, a.mH.mH, a[1].mH
    a[...] = x
    for view, expected in zip(
        views, (x.T, x.swapaxes(1, 2), x.conj(), x, x[1].conj().T), strict=True
    ):
        assert view.strides == expected.strides
        assert same_bits(view.numpy(), expected)
    conjugated(a)[...] = x
    assert same_bits(a.numpy(), x.conj())
    with pytest.raises(ValueError, match="two axes"):
        _ = a[0, 0].mT


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: x,
        lambda x: x.T,
        lambda x: x[::-1],
        lambda x: x[..., ::2],
        lambda x: x[:, None, 1:],
        lambda x: x[::-1, ::-1, ::-1],
        lambda x: x[:, 2:3],
    ],
)
def test_reshape_copies_only_where_numpy_does(cut):
    size = cut(BLOCK).size
    divisors = [d for d in range(1, size + 1) if size % d == 0]
    for shape in [(i, j, -1) for i in divisors for j in divisors if size % (i * j) == 0]:
        a, expected = asarray(BLOCK), cut(BLOCK).reshape(shape)
        reshaped = cut(a).reshape(*shape)
        assert same_bits(reshaped.numpy(), expected)
        a[...] = np.zeros_like(BLOCK)
        assert reshaped.numpy().any() != np.shares_memory(expected, BLOCK)


def test_reshape_of_empty_arrays_and_to_wrong_sizes():
    assert empty((0, 4), "float32").reshape(2, -1, 3).shape == (2, 0, 3)
    for shape in [(7, -1), (-1, -1), (-2, -60), (0, -1), (2**61 + 15, 8)]:
        with pytest.raises(ValueError, match="cannot take the shape"):
            asarray(BLOCK).reshape(shape)


@pytest.mark.parametrize("duplicate", [Array.copy, copy.copy, copy.deepcopy])
def test_copies_are_independent(duplicate):
    a = asarray(BLOCK)
    b = duplicate(a.T[::2])
    a[...] = 0
    assert same_bits(b.numpy(), BLOCK.T[::2])
    assert b.strides == BLOCK.T[::2].copy().strides


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_copies_keep_every_value(dtype):
    values = [2**62 + 1, -1, 0] if dtype == "int64" else [np.inf, -0.0, 6e-8, 0.1]
    x = np.array(values).astype(dtype)
    assert same_bits(asarray(x)[::-1].copy().numpy(), x[::-1])


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("float32", "float16"),
        ("float32", "bfloat16"),
        ("float64", "float16"),
        ("float64", "float32"),
        ("float16", "complex64"),
        ("complex128", "complex64"),
        ("float32", "int64"),
        ("int64", "float32"),
    ],
)
def test_astype_rounds_as_numpy(source, target):
    x = (1000 * random(1001, "complex128" if "complex" in source else "float64")).astype(source)
    assert same_bits(asarray(x).astype(target).numpy(), x.astype(target))


def test_dropping_imaginary_parts_warns():
    with pytest.warns(np.exceptions.ComplexWarning):
        assert asarray(np.complex64(1 + 2j)).astype("float32").item() == 1


def test_conversions_to_numpy_and_python():
    a = asarray(BLOCK)
    assert np.asarray(a, "float64").dtype == "float64"
    assert (len(a), [x.shape for x in a]) == (4, [(5, 6)] * 4)
    one = a[0, 0, 1]
    assert (int(one), float(one), complex(one), bool(one), bool(a[0, 0, 0])) == (
        1,
        1,
        1,
        True,
        False,
    )
    assert one == 1 < a[0, 0, 2]
    for refused in lambda: bool(a), lambda: len(one), lambda: list(one):
        with pytest.raises(TypeError):
            refused()
    with pytest.raises(ValueError, match="copy"):
        a.__array__(copy=False)


def test_a_view_keeps_its_buffer_alive():
    a = asarray(BLOCK)
    owner, view = weakref.ref(a), a[1:][1:].T
    del a
    zeros(BLOCK.shape, "float32")
    assert same_bits(view.numpy(), BLOCK[2:].T)
    del view
    assert owner() is None


def test_repr(device):
    details = f"dtype=float32, device={device.name!r})"
    assert (
        repr(asarray(BLOCK[0, :2, :2])).split() == f"Array([[0., 1.], [6., 7.]], {details}".split()
    )
    assert repr(asarray(BLOCK[0, 0, 1])).split() == f"Array(1., {details}".split()
    assert "[], shape=(0, 5, 6)" in " ".join(repr(asarray(BLOCK[:0])).split())


@pytest.mark.parametrize("shape", [(5000,), (7, 400), (2, 8, 300)], ids=str)
def test_repr_of_a_large_array_is_numpys_summary(shape):
    x = random(shape)
    assert np.array2string(x, separator=", ", prefix="Array(") in repr(asarray(x))


@pytest.mark.parametrize("dtype", ["bfloat16", "complex64"])
@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_pickling(dtype, protocol, device):
    a = conjugated(asarray(random((4, 5), dtype)))[::-1]
    restored = pickle.loads(pickle.dumps(a, protocol))
    assert restored.device is device
    assert same_bits(restored.numpy(), a.numpy())


def test_pickles_carry_a_version_and_outlive_their_device(device):
    restore, (version, *state) = asarray(BLOCK, device=device._twin(name="gone")).__reduce__()
    assert restore(version, *state).device is device
    with pytest.raises(ValueError, match=f"version {version + 1}"):
        restore(version + 1, "anything")


def test_bfloat16_needs_no_import_of_ours():
    run_python("""
        import sys, clblast, pytest
        a = clblast.zeros(2, "bfloat16")
        assert "ml_dtypes" not in sys.modules
        with pytest.raises(TypeError, match="import ml_dtypes"):
            a.numpy()
    """)
