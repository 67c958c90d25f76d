"""Pairs of operands that an emulated product must get right, by whichever method."""

import numpy as np


class Source:
    """Random matrices of a dtype, for a product of m x k by k x n."""

    def __init__(self, dtype, m, n, k, seed=0):
        self.dtype, self.m, self.n, self.k = np.dtype(dtype), m, n, k
        self.limits = np.finfo(dtype)
        self.rng = np.random.default_rng(seed)

    def both(self, draw, change=lambda x: x):
        def matrix(shape):
            real = change(draw(size=shape))
            return real + 1j * change(draw(size=shape)) if self.dtype.kind == "c" else real

        return matrix((self.m, self.k)), matrix((self.k, self.n))

    def normal(self, change=lambda x: x):
        return self.both(self.rng.standard_normal, change)

    def powers(self, bound, shape):
        return 2.0 ** self.rng.integers(-bound, bound + 1, shape)

    def with_a(self, a):
        return a, self.normal()[1]


def relu(x):
    return np.maximum(x, 0)


def rbf(s):
    x, y = s.rng.standard_normal((2, max(s.m, s.k), 16))
    x, y = x[: s.m], y[: s.k]
    return s.with_a(np.exp(2 * (2 * x @ y.T - (x * x).sum(1)[:, None] - (y * y).sum(1))))


def softmax(s):
    weights = np.exp(20 * s.rng.standard_normal((s.m, s.k)))
    return s.with_a(weights / weights.sum(1, keepdims=True))


def scaled_lines(s):
    a, b = s.normal()
    bound = min(s.limits.maxexp // 3, 200)
    return a * s.powers(bound, (s.m, 1)), b * s.powers(bound, s.n)


def disjoint(s):
    """a's zeros lie where b has none."""
    a, b = s.normal()
    is_a = s.rng.random(s.k) < 0.5
    return a * is_a, b * ~is_a[:, None]


def nearly_disjoint(s):
    """Every term has a large factor and a tiny one."""
    a, b = s.normal()
    is_a, tiny = s.rng.random(s.k) < 0.5, 2.0**-36
    return a * np.where(is_a, 1, tiny), b * np.where(is_a, tiny, 1)[:, None]


def graded(share):
    """(a D)(D^-1 b), with powers of two in D over this share of the exponents."""

    def make(s):
        (a, b), d = s.normal(), s.powers(int(share * (s.limits.maxexp - 8)), s.k)
        return a * d, b / d[:, None]

    return make


def rotations(s):
    """Rows rotate x D and columns x / D, so that only the diagonal's terms are alike."""
    x, d = 1 + s.rng.random(s.k), s.powers(s.limits.maxexp // 6, s.k)
    turned = (np.arange(s.k) + np.arange(max(s.m, s.n))[:, None]) % s.k
    return (x * d)[turned[: s.m]], (x / d)[turned[: s.n]].T


def permutation(s):
    return s.with_a(np.eye(s.k)[s.rng.permutation(max(s.m, s.k))[: s.m] % s.k])


def huge_column(s):
    a, b = s.normal()
    a[:, s.k // 3] *= 2.0**45
    b[s.k // 3, ::2] = 0
    return a, b


def zero_lines(s):
    a, b = s.normal()
    a[::3], b[:, ::5] = 0, 0
    return a, b


def one_odd_row(s):
    a, b = s.normal()
    a[-1, s.k // 2] = 2.0**30
    return a, b


def cancelling(s):
    """Each sum is small beside its terms."""
    a, b = s.normal()
    half = s.k // 2
    a[:, half : 2 * half], b[half : 2 * half] = a[:, :half], -b[:half] * (1 + 2.0**-12)
    return a, b


def complex_step(s):
    """Imaginary parts that lie far below the real ones, and must keep their digits."""
    return tuple(x.real + 2.0**-60 * (x - x.real) for x in s.normal())


TAME = {
    "normal": Source.normal,
    "uniform": lambda s: s.both(s.rng.random),
    "ReLU": lambda s: s.normal(relu),
    "ReLU by normal": lambda s: s.with_a(s.normal(relu)[0]),
    "scale 1e18": lambda s: s.with_a(1e18 * s.normal()[0]),
    "scaled lines": scaled_lines,
    "zero lines": zero_lines,
    "cancelling": cancelling,
}

WILD = {
    "RBF": rbf,
    "softmax": softmax,
    "disjoint": disjoint,
    "nearly disjoint": nearly_disjoint,
    "graded": graded(0.4),
    "graded to the limits": graded(1),
    "rotations": rotations,
    "identity": lambda s: s.with_a(np.eye(s.m, s.k)),
    "permutation": permutation,
    "diagonal": lambda s: s.with_a(np.eye(s.m, s.k) * s.normal()[0]),
    "triangle": lambda s: s.with_a(np.tril(s.normal()[0])),
    "sparse": lambda s: s.with_a(s.normal()[0] * (s.rng.random((s.m, s.k)) < 0.03)),
    "huge column": huge_column,
    "lognormal 2": lambda s: s.normal(lambda x: np.exp(2 * x)),
    "lognormal 4": lambda s: s.normal(lambda x: np.exp(4 * x)),
    "one odd row": one_odd_row,
    "tiny": lambda s: s.with_a(s.normal()[0] * 4 * float(s.limits.smallest_normal)),
    "complex step": complex_step,
    "near overflow": lambda s: s.normal(lambda x: x * 2.0 ** (s.limits.maxexp // 2 - 6)),
}


def a_few_special_values(s):
    a, b = s.normal()
    for x in (a, b):
        x.flat[s.rng.integers(x.size, size=6)] = [np.nan, np.inf, -np.inf] * 2
    return a, b


KINDS = TAME | WILD | {"a few NaN and Inf": a_few_special_values}


def operands(kind, dtype, m, n, k):
    pair = KINDS[kind](Source(dtype, m, n, k))
    return tuple(np.ascontiguousarray(x, dtype) for x in pair)
