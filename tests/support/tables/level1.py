"""Level 1, but for axpy."""

from functools import partial

import numpy as np
from reference import epsilon, is_complex, same_bits, widen
from table import ALPHAS, REAL_DTYPES, Case, Row

# Around a work-group's tile and a CPU's block in each dtype, and where AxpyCpu takes over.
MAP_SIZES = [0, 1, 144, 511, 1024, 2047, 2048, 4095, 4097, 8193, 70001]
# And around the change to two passes.
REDUCE_SIZES = [0, 1, 7, 63, 64, 1025, 2047, 2048, 4097, 8193, 16384, 16385, 32769, 300007]


def scal(draw, n, *, alpha):
    x = draw(n)
    return Case([], x, exact=alpha * widen(x), magnitude=abs(alpha * widen(x)))


def exactly(expected):
    def check(result):
        assert same_bits(result, expected)

    return check


def copy(draw, *shape):
    x = draw(*shape)
    return Case([x], np.full_like(x, np.nan), check=exactly(x))


def swap(draw, n):
    pair = draw(2, n)
    return Case([], pair, check=exactly(pair[::-1]))


def transformed(pair, h, inputs=(), **options):
    h, wide = np.array(h), widen(pair)
    return Case(list(inputs), pair, h @ wide, abs(h) @ abs(wide), terms=2, options=options)


def rot(draw, n, *, c, s):
    pair = draw(2, n)
    s = s if is_complex(pair.dtype) else s.real
    return transformed(pair, [[c, s], [-np.conj(s), c]], s=s)


def matrix_of(param):
    flag, h11, h21, h12, h22 = param
    return {
        -2: [[1, 0], [0, 1]],
        -1: [[h11, h12], [h21, h22]],
        0: [[1, h12], [h21, 1]],
        1: [[h11, 1], [-1, h22]],
    }[flag]


def rotm(draw, n, flag):
    param = np.where(
        [1, flag in (-1, 1), flag in (-1, 0), flag in (-1, 0), flag in (-1, 1)],
        draw(5).real,
        np.nan,
    )
    param[0] = flag
    return transformed(draw(2, n), matrix_of(widen(param)), [param])


def summed(inputs, terms, dtype):
    """Sums are kept in blocks, so their errors hardly grow with the length."""
    return Case(inputs, np.full((), np.nan, dtype), terms.sum(), abs(terms).sum(), terms=100)


def small(x):
    """Keeps a long sum within float16's range."""
    return x / x.dtype.type(8)


def dot(conjugate, draw, n):
    x, y = draw(n), draw(n)
    return summed([x, y], conjugate(widen(x)) * widen(y), x.dtype)


def total(draw, n):
    x = draw(n)
    return summed([x], widen(x), x.dtype)


def absolute(x):
    return abs(x.real) + abs(x.imag)


def asum(draw, n):
    x = small(draw(n))
    return summed([x], absolute(widen(x)), x.real.dtype)


def nrm2(draw, n):
    x = draw(n)
    return summed([x], np.sqrt((abs(widen(x)) ** 2).sum(keepdims=True)), x.real.dtype)


def search(key, draw, n):
    x = draw(n)
    keys = key(x.astype(np.promote_types(x.dtype, "float32")))
    return Case([x], np.array(-1), check=exactly(np.array(keys.argmax() if n else 0)))


def rotg(draw, a, b):
    numbers = draw(2)
    numbers *= np.array([a, b], numbers.dtype)
    f, g = widen(numbers)
    r = np.hypot(abs(f), abs(g))
    if is_complex(numbers.dtype):
        r = f if g == 0 else r * (f / abs(f) if f else 1)
    else:
        r *= np.sign(f if abs(f) > abs(g) else g)
    c, s = (f / r, np.conj(g / r)) if r else (1, 0)
    z = g if is_complex(numbers.dtype) else s if abs(f) > abs(g) or g == 0 else 1 / c if c else 1
    exact = np.array([r, z, c, s])
    return Case(list(numbers), np.zeros(4, numbers.dtype), exact, abs(exact))


def rotmg(draw, *scales):
    numbers = abs(draw(4))
    numbers *= np.array(scales, numbers.dtype)
    d1, d2, x1, y1 = widen(numbers)

    def check(result):
        tolerance = 8 * epsilon(result.dtype)
        new_d1, new_d2, new_x1, *param = widen(result)
        h, new = np.array(matrix_of(param)), np.diag([new_d1, new_d2])
        errors = abs(h @ [x1, y1] - [new_x1, 0])
        assert (new @ errors <= tolerance * (new @ abs(h) @ [abs(x1), abs(y1)])).all()
        errors = abs(h.T @ new @ h - np.diag([d1, d2]))
        assert (errors <= tolerance * (abs(h).T @ new @ abs(h))).all()

    return Case(list(numbers), np.zeros(8, numbers.dtype), check=check)


ROWS = [
    Row("scal", scal, MAP_SIZES, dict(alpha=[*ALPHAS, 2.5])),
    Row("copy", copy, [*MAP_SIZES, (33, 65)], output="optional"),
    Row("swap", swap, MAP_SIZES, output="both"),
    Row("rot", rot, MAP_SIZES, dict(c=[0.75, 0], s=[-0.5, 0.25 + 0.5j]), output="both"),
    Row("rotm", rotm, [(n, i % 4 - 2) for i, n in enumerate(MAP_SIZES)], output="both"),
    Row("dot", partial(dot, np.asarray), REDUCE_SIZES, output="scalar"),
    Row("dotu", partial(dot, np.asarray), REDUCE_SIZES, output="scalar"),
    Row("dotc", partial(dot, np.conj), REDUCE_SIZES, output="scalar"),
    Row("sum", total, REDUCE_SIZES, output="scalar"),
    Row("asum", asum, REDUCE_SIZES, output="scalar"),
    Row("nrm2", nrm2, REDUCE_SIZES, output="scalar"),
    Row("iamax", partial(search, absolute), REDUCE_SIZES, output="scalar"),
    Row("iamin", partial(search, lambda x: -absolute(x)), REDUCE_SIZES, output="scalar"),
    Row("imax", partial(search, np.real), REDUCE_SIZES, output="scalar"),
    Row("imin", partial(search, lambda x: -x.real), REDUCE_SIZES, output="scalar"),
    Row(
        "rotg",
        rotg,
        [(0, 0), (0, 1), (0, -1), (1, 0), (1, 9), (9, -1), (-9, 1), (1, -9)],
        output="numbers",
    ),
    Row(
        "rotmg",
        rotmg,
        [(1, 1, 9, 1), (1, 1, -1, 9), (1, 0, 1, 1), (1, 1, 1, 0), (1, 1, 0, 1), (900, 2e-3, 1, -1)],
        output="numbers",
        dtypes=REAL_DTYPES,
    ),
]
