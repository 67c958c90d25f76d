"""The cases of level 1."""

from collections.abc import Callable
from functools import partial

import numpy as np

import clblast
from clblast._check.case import Builder, Case, Data, Draw

_SUMS_ROUNDINGS = 100  # a long sum is kept in blocks, so its error hardly grows with its length


def _vectors(draw: Draw, count: int) -> Data:
    return draw(count, draw.n**2)


def _axpy(draw: Draw) -> Case:
    x, y = _vectors(draw, 2)
    return Case([x, y], dict(alpha=draw.alpha), draw.alpha * x + y, abs(x) + abs(y))


def _scal(draw: Draw) -> Case:
    (x,), alpha = _vectors(draw, 1), 1.5 * draw.alpha
    return Case([x], dict(alpha=alpha), alpha * x, abs(alpha * x))


def _copy(draw: Draw) -> Case:
    x, y = _vectors(draw, 2)
    return Case([x, y], {}, x, np.zeros(()))


def _swap(draw: Draw) -> Case:
    pair = _vectors(draw, 2)
    return Case(list(pair), {}, pair[::-1], np.zeros(()), outputs=2)


def _rot(draw: Draw) -> Case:
    pair, c, s = _vectors(draw, 2), 0.75, draw.scalar(-0.5 + 0.25j)
    h = np.array([[c, s], [-np.conj(s), c]])
    return Case(list(pair), dict(c=c, s=s), h @ pair, abs(h) @ abs(pair), outputs=2)


def _rotm(draw: Draw) -> Case:
    pair, h = _vectors(draw, 2), np.array([[0.5, 0.25], [-0.75, 1.5]])
    param = np.array([-1, *h.T.flat], np.finfo(draw.dtype).dtype)

    def call(x: clblast.Array, y: clblast.Array) -> None:
        clblast.rotm(x, y, clblast.asarray(param, device=x.device))

    return Case(list(pair), {}, h @ pair, abs(h) @ abs(pair), outputs=2, call=call)


def _returned(operands: list[Data], exact: object, magnitude: object) -> Case:
    exact, magnitude = np.atleast_1d(np.asarray(exact), np.asarray(magnitude))
    return Case(operands, {}, exact, magnitude, _SUMS_ROUNDINGS, outputs=0)


def _total(count: int, term: Callable[..., Data], draw: Draw) -> Case:
    vectors = draw.rounded(_vectors(draw, count) / 8)  # so that float16 holds their sum
    terms = term(*vectors)
    return _returned(list(vectors), terms.sum(), abs(terms).sum())


def _nrm2(draw: Draw) -> Case:
    (x,) = _vectors(draw, 1)
    norm = np.sqrt((abs(x) ** 2).sum())
    return _returned([x], norm, norm)


def _absolute(x: Data) -> Data:
    return np.asarray(abs(x.real) + abs(x.imag))


def _search(key: Callable[[Data], Data], draw: Draw) -> Case:
    x = np.round(_vectors(draw, 1)[0] * 512) / 512  # with ties, and keys that need no rounding
    return _returned([x], key(x).argmax(), 0)


def _rotg(draw: Draw) -> Case:
    a, b = draw.rounded(draw(2) + np.array([3, 0]))
    r = np.hypot(abs(a), abs(b)) * a / abs(a)
    c, s = a / r, np.conj(b / r)
    exact = np.array([r, b if draw.is_complex else s, c, s])
    return _returned([np.array(a), np.array(b)], exact, abs(exact))


def _rotmg(draw: Draw) -> Case:
    d1, d2, x1, y1 = numbers = draw.rounded(draw(4) + np.array([3, 2, 9, 2]))
    h21, h12 = -y1 / x1, d2 * y1 / (d1 * x1)
    growth = 1 - h12 * h21
    exact = np.array([d1 / growth, d2 / growth, x1 * growth, 0, 0, h21, h12, 0])
    return _returned(list(map(np.array, numbers)), exact, abs(exact))


BUILDERS: dict[str, Builder] = {
    "axpy": _axpy,
    "scal": _scal,
    "copy": _copy,
    "swap": _swap,
    "rot": _rot,
    "rotm": _rotm,
    "rotg": _rotg,
    "rotmg": _rotmg,
    "dot": partial(_total, 2, np.multiply),
    "dotu": partial(_total, 2, np.multiply),
    "dotc": partial(_total, 2, lambda x, y: x.conj() * y),
    "sum": partial(_total, 1, np.asarray),
    "asum": partial(_total, 1, _absolute),
    "nrm2": _nrm2,
    "iamax": partial(_search, _absolute),
    "iamin": partial(_search, lambda x: -_absolute(x)),
    "imax": partial(_search, np.real),
    "imin": partial(_search, lambda x: -x.real),
}
