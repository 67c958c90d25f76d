"""NumPy's own spelling: each expression stays on the device, and gives NumPy's result."""

import numpy as np
import pytest
import scipy.special
from jobs import converted
from slow import slow, slow_if
from standard import assert_same

import clblast

# a and b are matrices, t has three axes, v is a vector, m is a mask, n has NaNs, i holds indices,
# and u bytes.
STAYING = """
a.sum() ; a.sum(0) ; a.mean(axis=1, keepdims=True) ; a.max(1) ; a.argmax() ; a.std(ddof=1)
a[a > 0].size ; a[i] ; a[:, i] ; np.where(a > b, a, 0) ; np.concatenate([a, b], 1) ; a.clip(0, 1)
t.transpose(2, 0, 1) ; t.swapaxes(0, 2) ; t[:1].squeeze() ; np.einsum("ij,kj->ik", a, b)
---
a**2 ; 2**a ; abs(a) ; a // 0.3 ; a % 0.3 ; divmod(a, 0.3) ; ~(a > 0) ; (a > 0) & (b < 0) ; i << 2
np.float32(2) ** a ; np.ones((5, 6), "float32") < a ; i + np.arange(4) ; i / 2 ; -i ; i @ i
np.exp(a) ; np.tanh(a) ; np.log1p(abs(a)) ; np.sqrt(abs(a)) ; np.arctan2(a, b) ; np.hypot(a, 1)
np.maximum(a, 0) ; np.fmin(n, a) ; np.sign(a) ; np.isnan(n) ; np.radians(a) ; np.cbrt(a)
scipy.special.erf(a) ; scipy.special.expit(a) ; np.add(a, b, dtype="float16")
np.round(a, 1) ; np.around(100 * a, -1) ; a.round() ; np.clip(a, b, None) ; np.clip(a, min=0)
np.nan_to_num(n) ; np.isclose(a, b, atol=1) ; np.isclose(n, n, equal_nan=True) ; np.isclose(i, 1)
np.real(a + 1j * b) ; (a + 1j * b).imag ; np.angle(a + 1j * b) ; (a + 1j * b).conjugate()
np.add.reduce(a) ; np.maximum.reduce(a, axis=1) ; np.add.accumulate(a) ; np.subtract.outer(v, v)
np.logical_or.reduce(a > 1) ; np.multiply.reduce(t, axis=(0, 1), keepdims=True)
np.sum(t, (0, 2)) ; np.prod(a, 1) ; np.amin(a) ; a.var(0) ; np.var(a, correction=1) ; np.ptp(a, 0)
(a > 0).any(0) ; np.all(a > -9) ; (a > 0).sum() ; np.count_nonzero(a > 0, axis=1) ; a.argmin(0)
np.average(a, 1, v * v) ; np.average(a) ; np.mean(a, dtype="float16") ; np.cumsum(a) ; a.cumprod(1)
np.nansum(n, 0) ; np.nanmean(n, axis=1) ; np.nanmax(n) ; np.nanmin(n, 1) ; np.diff(a, 2, 0)
np.median(a) ; np.median(t, (0, 2), keepdims=True) ; np.percentile(a, 30, axis=1)
np.quantile(a, [0, 0.3, 1], 0) ; np.median(n, 0) ; np.cov(a) ; np.cov(v, v * v) ; np.corrcoef(a.T)
np.sort(a) ; np.sort(a, None) ; a.argsort(0, kind="stable") ; np.searchsorted(np.sort(v), a)
np.partition(v, 2)[2] ; np.argpartition(v, 2)[2] ; np.isin(i, [1, 4]) ; np.bincount(i, minlength=7)
np.unique(i, return_counts=True) ; np.unique(n) ; np.unique(i, True, True) ; np.bincount(i)
np.bincount(i, v[:4]) ; np.nonzero(a > 0) ; np.where(v > 0) ; np.argwhere(a > 0) ; np.flatnonzero(i)
np.take(a, i) ; a.take(i, 1) ; np.take_along_axis(a, a.argsort(1), 1) ; a[i, i] ; a[v[:5] > 0, 1:]
np.reshape(a, (3, -1)) ; a.T.ravel() ; a.flatten("F") ; np.transpose(t) ; np.moveaxis(t, 0, -1)
np.expand_dims(a, axis=1) ; np.squeeze(a[None], 0) ; np.atleast_2d(v) ; np.atleast_1d(a, v[0])
np.broadcast_to(v, shape=(2, 6)) ; np.broadcast_arrays(a, v) ; np.meshgrid(v, v[:2]) ; np.copy(a)
np.stack([a, b], -1) ; np.vstack([a, v]) ; np.hstack([v, v]) ; np.column_stack([v, a.T])
np.append(a, v) ; np.split(a, 2, 1) ; np.array_split(a, 3) ; np.hsplit(a, [1, 4]) ; np.vsplit(a, 5)
np.flip(t) ; np.fliplr(a) ; np.flipud(a) ; np.roll(a, 2) ; np.tile(v, (2, 2)) ; a.repeat(2, 0)
np.repeat(v[:4], i) ; np.pad(a, 1) ; np.pad(a, [(0, 1), (2, 0)], constant_values=3)
np.diag(v, 1) ; np.diag(a) ; t.diagonal(1) ; a.trace() ; np.tril(a) ; np.triu(a, 1)
np.zeros_like(a) ; np.ones_like(i, "float32") ; np.full_like(a, 2) ; np.astype(a, "int32")
a.dot(v) ; np.inner(a, b) ; np.outer(a, v) ; np.kron(a, b) ; np.tensordot(t, t, 3) ; np.vecdot(a, v)
np.cross(a[:, :3], b[:, :3]) ; np.einsum("ii", a[:, :5])
np.einsum("ij,kj,kl", a, b, a, optimize=True)
np.linalg.multi_dot([a, b.T, a]) ; np.linalg.matrix_power(a[:, :5], 3) ; np.linalg.norm(a, axis=0)
np.diff(u, prepend=0) ; np.append(u, 300) ; np.dot(u, 2) ; np.outer(u, 2) ; np.multiply.outer(u, 2)
np.append(v.astype("float16"), 100000) ; np.isin(i + 2**62, np.uint64([2**62])) ; a[[i[0], i[1]]]
v.argpartition(2)[2] ; a / 10**20 ; a < -(2**70) ; np.clip(a, 0, 2**64) ; np.full_like(a, 10**20)
np.linalg.norm(a, "f") ; np.linalg.norm(a[:0], 1) ; np.linalg.norm(v[:0], np.inf)
np.linalg.norm(v, np.inf) ; np.linalg.norm(a, 1) ; np.linalg.norm(t, 3, -1, True)
"""
WRITING = """
a[a < 0] = 0 ; a[i] += 1 ; a *= b > 0
---
a[i, i] = v[:4] ; a[:, v > 0] = 1 ; a **= 2 ; i //= 2 ; i ^= 5 ; a.fill(2) ; a.sort(0)
np.exp(a, out=b) ; np.add(a, 1, out=b, where=a > 0) ; np.sum(a, 0, out=v) ; np.clip(a, 0, 1, out=a)
np.copyto(a, v) ; np.copyto(a, 0, where=b > 0) ; np.fill_diagonal(a, 9) ; np.add.at(v, i, 1)
np.subtract.at(a, i, b[:4]) ; np.put_along_axis(a, a.argmax(1)[:, None], 0, 1) ; a.T[::2] = 0
np.copyto(m, b > 0) ; m |= a > 1 ; np.copyto(u, 3) ; np.add(u, 1, out=u, dtype="uint8")
np.subtract.at(i, [0, 1], u) ; np.subtract.at(u, [0], 1) ; a.clip(0, 1, a) ; np.sum(a, 0, None, v)
np.cumsum(np.full_like(v, 6e4, "float16"), out=v) ; np.fill_diagonal(a, 0, wrap=False)
np.einsum("ni->i", a[:1])[...] = 0 ; np.einsum("ij->ji", a)[0] = 0 ; a.real += 1
a[0] = 10**20 ; a.fill(-(2**70)) ; np.nansum(np.full_like(a, 6e4, "float16"), 0, out=v)
"""
# What NumPy widens to float64, and we keep in the precision of the data.
KEEPS_PRECISION = ("np.cov", "np.corrcoef", "np.quantile")
WIDENS = ("i / 2", "np.append(v", "np.isclose(i, 1)", "np.bincount(i, v")


def cases(table):
    """CI has those above the rule."""
    return [
        slow_if(is_slow, text.strip())
        for is_slow, part in enumerate(table.split("---"))
        for line in part.strip().splitlines()
        for text in line.split(" ; ")
    ]


def operands():
    random = np.random.default_rng(0)
    shapes = {"a": (5, 6), "b": (5, 6), "t": (2, 3, 4), "v": 6}
    named = {name: random.standard_normal(shape, "float32") for name, shape in shapes.items()}
    mask = named["a"] > 1
    return {
        **named,
        "m": mask,
        "u": np.uint8([200, 3]),
        "n": np.where(mask, np.nan, named["b"]),
        "i": np.array([4, 1, 0, 1]),
    }


def run(how, text, named):
    with clblast.profile() as calls:
        result = how(text, {"np": np, "scipy": scipy}, named)
    assert all(call.downloaded <= 16 for call in calls), "more was read than a count or two bounds"
    return result


@pytest.mark.parametrize("text", cases(STAYING))
def test_expression(text, device):
    if text.startswith(WIDENS) and not device.supports("float64"):
        pytest.skip("NumPy gives float64")
    expected = run(eval, text, operands())
    result = run(eval, text, converted(operands(), clblast.asarray))
    if type(expected) is int:
        assert result == expected
    else:
        assert_same(
            result, expected.astype("float32") if text.startswith(KEEPS_PRECISION) else expected, 16
        )


@pytest.mark.parametrize("text", cases(WRITING))
def test_statement(text):
    expected, named = operands(), converted(operands(), clblast.asarray)
    run(exec, text, expected)
    run(exec, text, named)
    assert_same([*named.values()], [*expected.values()], 16)


@pytest.mark.large
@pytest.mark.parametrize(
    "text", ["i @ i", "np.vdot(1j * v, v).imag", "v[0].real", "v.sum().squeeze()"]
)
def test_a_scalar_is_a_value(text):
    first = second = run(eval, text, converted(operands(), clblast.asarray))
    second += 1
    assert_same(first, run(eval, text, operands()), 16)


@pytest.mark.parametrize("order", [*"CFAKf", None])
@pytest.mark.parametrize("view", ["t", "t.T", "t.swapaxes(0, 1)", "t.T[::-1, :, ::2]", "t[:1].T"])
def test_orders(view, order):
    host = run(eval, view, operands())
    x = run(eval, view, converted(operands(), clblast.asarray))
    calls = [lambda a: a.ravel(order), lambda a: a.flatten(order), lambda a: a.copy(order=order)]
    calls += [lambda a: a.reshape(2, -1, order=order)] * (order != "K")
    for call in calls:
        assert_same(call(x), call(host))
    assert (
        np.argsort(x.copy(order).strides).tolist() == np.argsort(host.copy(order).strides).tolist()
    )


def test_a_reshape_in_fortran_order_is_a_view_where_it_can_be():
    x = clblast.zeros((3, 4), "float32").T
    x.reshape(12, order="F")[1] = 1
    assert x[1, 0] == 1
    with pytest.raises(ValueError, match="allow no view"):
        x.reshape(12, copy=False)
    with pytest.raises(ValueError, match=r"order must be one of .* not 'K'"):
        x.reshape(12, order="K")


@pytest.mark.parametrize("size", [5, slow(500)])
def test_any_byte_but_zero_is_true(size):
    mask = np.resize(np.uint8([255, 0, 2, 0, 1]), size).view(bool)
    x = clblast.asarray(mask)
    results = x.sum(), ~x, x * np.float32(3), np.flatnonzero(x)
    assert_same(results, (mask.sum(), ~mask, mask * np.float32(3), np.flatnonzero(mask)))


def test_a_float64_number_needs_no_float64_on_the_device(device):
    x = clblast.asarray(np.float32([3, 6]), device=device._twin(has_float64=False))
    assert_same(x / np.sqrt(9), np.float32([1, 2]))


def test_quantiles_rise_with_their_fraction():
    x = clblast.asarray(np.float32([0.1, 0.1000001, 3e38, -3e38]))
    values = np.quantile(x[:2], np.linspace(0, 1, 999)).numpy()
    assert (np.diff(values) >= 0).all() and values[[0, -1]].tolist() == x.numpy()[:2].tolist()
    assert np.quantile(x[2:], 0.75).item() == pytest.approx(1.5e38)


def test_no_quantiles_at_all_are_left_to_numpy():
    with pytest.warns(clblast.DownloadWarning):
        assert np.quantile(clblast.zeros((2, 3)), [], axis=0).shape == (0, 3)


@pytest.mark.parametrize("scales", [(1e17, 1e17), (1e-22, 1e-15), (1e-30, 1e18)])
def test_covariances_of_any_scale(scales):
    rows = np.random.default_rng(0).normal(size=(2, 9999)).cumsum(0) * np.c_[list(scales)]
    x = clblast.asarray(rows, "float32")
    np.testing.assert_allclose(np.cov(x).numpy(), np.cov(rows), 1e-4, np.finfo("float32").tiny)
    np.testing.assert_allclose(np.corrcoef(x).numpy(), np.corrcoef(rows), 1e-4)


def test_weights_must_not_sum_to_zero():
    with pytest.raises(ZeroDivisionError, match="weights"):
        np.average(clblast.asarray([1.0, 2.0]), weights=[1, -1])


@pytest.mark.parametrize("decimals", [20, slow(400)])
def test_rounding_beyond_the_last_digit_changes_nothing(decimals):
    x = np.float32([3e38, -(2.0**70), np.inf, 0])
    assert_same(np.round(clblast.asarray(x), decimals), x)
