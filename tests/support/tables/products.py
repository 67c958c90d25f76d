"""gemm, gemv and axpy. Their own test files go further."""

from reference import stored, unread, widen
from table import ALPHAS, BETAS, TRANSES, Case, Row, product


def gemm(draw, m, n, k, *, alpha, beta, trans_a, trans_b):
    a, b = draw(m, k), draw(k, n)
    return product(a, b, draw(m, n), [stored(a, trans_a), stored(b, trans_b)], alpha, beta)


def gemv(draw, m, n, *, alpha, beta, trans):
    a, x = draw(m, n), draw(n)
    return product(a, x, draw(m), [stored(a, trans), x], alpha, beta)


def axpy(draw, n, *, alpha):
    x, y = draw(n), draw(n)
    added = alpha * widen(x)
    return Case([unread(x, alpha)], y, exact=added + y, magnitude=abs(added) + abs(y))


SCALARS = dict(alpha=ALPHAS, beta=BETAS)
ROWS = [
    Row(
        "gemm",
        gemm,
        [(0, 3, 2), (3, 2, 0), (33, 31, 17)],
        dict(SCALARS, trans_a=TRANSES, trans_b=TRANSES),
        output="optional",
    ),
    Row("gemv", gemv, [(0, 3), (3, 0), (65, 63)], dict(SCALARS, trans=TRANSES), output="optional"),
    Row("axpy", axpy, [0, 1, 144, 4097], dict(alpha=ALPHAS)),
]
