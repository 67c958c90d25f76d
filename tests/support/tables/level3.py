"""symm, hemm, syrk, herk, syr2k, her2k, trmm and trsm. test_level3.py goes further."""

from functools import partial

import numpy as np
from reference import assert_close, epsilon, exact_product, is_complex, stored, unread, widen
from table import ALPHAS, BETAS, FLAGS, TRANSES, Case, Row, product
from triangles import mirrored, spoil_imaginary_diagonal, store, symmetric, triangle, triangular


def ordered(a, b, side):
    return (a, b) if side == "left" else (b, a)


def right_hand(draw, n, count, side):
    return draw(n, count) if side == "left" else draw(count, n)


def symm(is_hermitian, draw, n, count, *, alpha, beta, side, lower):
    a, given = symmetric(draw(n, n), is_hermitian, lower)
    b, c = right_hand(draw, n, count, side), right_hand(draw, n, count, side)
    return product(*ordered(a, b, side), c, [given, b], alpha, beta)


def update(is_hermitian, input_count, draw, n, k, *, alpha, beta, lower, trans):
    inputs, c = [draw(n, k) for _ in range(input_count)], mirrored(draw(n, n), is_hermitian)
    turn = (lambda x: x.conj().T) if is_hermitian else np.transpose
    exact, magnitude = exact_product(inputs[0], turn(inputs[-1]))
    exact, magnitude = alpha * exact, abs(alpha) * magnitude
    if input_count == 2:
        exact, magnitude = exact + turn(exact), magnitude + magnitude.T
    exact, magnitude = exact + beta * widen(c), magnitude + abs(beta * widen(c))
    written, is_idle = triangle(n, lower), beta == 1 and (alpha == 0 or k == 0)

    def check(result):
        assert_close(result[written], exact[written], magnitude[written], input_count * k)
        assert not (is_hermitian and result.diagonal().imag.any())

    before = store(unread(c, beta), "full", None, lower)
    if is_hermitian and not is_idle:
        before = spoil_imaginary_diagonal(before)
    before[~written & (np.arange(n) % 2 == 0)] = 5  # an update of a NaN would not show
    trans = "C" if trans and is_hermitian else trans
    given = [unread(stored(x, trans), alpha) for x in inputs]
    return Case(given, before, written=written, check=check)


def trmm(draw, n, count, *, alpha, side, **structure):
    a, given = triangular(draw(n, n), **structure)
    b = right_hand(draw, n, count, side)
    exact, magnitude = exact_product(*ordered(a, b, side))
    return Case([unread(given, alpha)], unread(b, alpha), alpha * exact, abs(alpha) * magnitude, n)


def assert_solves(a, x, b, alpha=1, side="left"):
    """Substitution's element-wise bound on the residual. A 16-bit x is rounded once more."""
    exact, magnitude = exact_product(*ordered(a, x, side))
    summing = min(epsilon(x.dtype), epsilon("float32")) * (2 if is_complex(x.dtype) else 1)
    bound = ((len(a) ** 0.5 + 4) * summing + epsilon(x.dtype) / 2) * magnitude
    wrong = ~(abs(exact - alpha * widen(b)) <= bound + np.finfo(x.dtype).smallest_subnormal)
    assert not wrong.any(), f"the residual is too large at {np.argwhere(wrong)[0]}"


def trsm(draw, n, count, *, alpha, side, **structure):
    matrix = draw(n, n) / max(1, n) ** 0.5
    np.fill_diagonal(matrix, draw(n) / 2 + np.resize([1, -1], n))
    a, given = triangular(matrix, **structure)
    b = right_hand(draw, n, count, side)
    check = partial(assert_solves, a, b=b, alpha=alpha, side=side)
    return Case([unread(given, alpha)], unread(b, alpha), check=check)


# Tiles have sides of 32 and 64, and diagonal blocks of 128 or 256. syrk cuts above 160 or 320.
SIZES = [(0, 3), (3, 0), (1, 1), (31, 65), (64, 64), (127, 1), (129, 33), (257, 17), (385, 5)]
UPDATE_SIZES = [
    (0, 3),
    (3, 0),
    (1, 1),
    (31, 65),
    (128, 64),
    (160, 1),
    (161, 33),
    (321, 9),
    (641, 2),
]
SIDES = ["left", "right"]
REAL_ALPHAS, REAL_BETAS = [x.real for x in ALPHAS], [x.real for x in BETAS]
PRODUCT = dict(alpha=ALPHAS, beta=BETAS, side=SIDES, lower=FLAGS)
TRIANGLE = dict(alpha=ALPHAS, side=SIDES, lower=FLAGS, trans=TRANSES, unit_diagonal=FLAGS)


def update_row(name, is_hermitian, input_count, alphas, betas):
    options = dict(alpha=alphas, beta=betas, lower=FLAGS, trans=FLAGS)
    build = partial(update, is_hermitian, input_count)
    return Row(name, build, UPDATE_SIZES, options, output="optional")


ROWS = [
    Row("symm", partial(symm, False), SIZES, PRODUCT, output="optional"),
    Row("hemm", partial(symm, True), SIZES, PRODUCT, output="optional"),
    update_row("syrk", False, 1, ALPHAS, BETAS),
    update_row("herk", True, 1, REAL_ALPHAS, REAL_BETAS),
    update_row("syr2k", False, 2, ALPHAS, BETAS),
    update_row("her2k", True, 2, ALPHAS, REAL_BETAS),
    Row("trmm", trmm, SIZES, TRIANGLE, output="in place"),
    Row("trsm", trsm, SIZES, TRIANGLE, output="in place"),
]
