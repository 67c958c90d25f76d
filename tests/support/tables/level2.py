"""Level 2, but for gemv. A case starts from a dense matrix, and stores it as the routine asks."""

from functools import partial

import numpy as np
from reference import epsilon, exact_product, stored, unread, widen
from table import ALPHAS, BETAS, FLAGS, TRANSES, Case, Row, product
from triangles import (
    band,
    mirrored,
    spoil_imaginary_diagonal,
    store,
    symmetric,
    triangle,
    triangular,
    within,
)


def gbmv(draw, m, n, kl, ku, *, alpha, beta, trans):
    a = draw(m, n) * within((m, n), kl, ku)
    used = stored(a, trans)
    x, y = draw(used.shape[1]), draw(used.shape[0])
    options = dict(kl=kl, ku=ku, m=None if m == n else m)
    return product(used, x, y, [band(a, kl, ku), x], alpha, beta, **options)


def symv(storage, hermitian, draw, n, k=None, *, alpha, beta, lower):
    (a, given), x = symmetric(draw(n, n), hermitian, lower, storage, k), draw(n)
    return product(a, x, draw(n), [given, x], alpha, beta, **({"k": k} if k and lower else {}))


def trmv(storage, draw, n, k=None, **options):
    (a, given), x = triangular(draw(n, n), **options, storage=storage, k=k), draw(n)
    return Case([given], x, *exact_product(a, x), terms=n)


def assert_solves(a, b, x):
    """Substitution's bound on each row's residual. float16 adds one rounding of x."""
    assert np.isfinite(x).all()
    error = (np.sqrt(len(b)) + 6) * min(epsilon(x.dtype), epsilon("float32")) + epsilon(x.dtype)
    tiny = float(np.finfo(x.dtype).smallest_subnormal)
    a, b, x = widen(a), widen(b), widen(x)
    assert (abs(b - a @ x) <= abs(a) @ (error * abs(x) + tiny)).all()


def trsv(storage, draw, n, k=None, **options):
    a = draw(n, n) / (2 + (n if k is None else k) ** 0.5)
    np.fill_diagonal(a, 2 + draw(n))
    a, given = triangular(a, **options, storage=storage, k=k)
    b = draw(n)
    return Case([given], b, check=partial(assert_solves, a, b))


def ger(conjugate, draw, m, n, *, alpha):
    x, y, a = draw(m), draw(n), draw(m, n)
    added = alpha * np.outer(widen(x), widen(y.conj() if conjugate else y))
    inputs = [unread(x, alpha), unread(y, alpha)]
    return Case(inputs, a, exact=a + added, magnitude=abs(a) + abs(added))


def syr(storage, hermitian, rank, draw, n, *, alpha, lower):
    vectors = [draw(n) for _ in range(rank)]
    x, y, a = widen(vectors[0]), widen(vectors[-1]), mirrored(draw(n, n), hermitian)
    terms = [alpha * np.outer(x, y.conj() if hermitian else y)]
    terms += [stored(terms[0], "C" if hermitian else True)] * (rank - 1)
    given = spoil_imaginary_diagonal(a) if hermitian and alpha != 0 else a
    half = partial(store, storage=storage, k=None, lower=lower)
    return Case(
        [unread(vector, alpha) for vector in vectors],
        half(given),
        exact=half(a + sum(terms)),
        magnitude=half(abs(a) + sum(map(abs, terms))),
        terms=rank,
        written=storage == "packed" or triangle(n, lower),
    )


# On both sides of a vector, a panel, a tile, a block, and the change of family on a GPU.
SIDES = [0, 1, 3, 15, 16, 17, 63, 65, 128, 255, 257, 384, 385, 520]
BANDS = [(0, 2), (1, 0), (5, 9), (40, 0), (33, 1), (70, 17), (257, 20), (300, 130), (600, 270)]
SIZES = {"full": SIDES, "band": BANDS, "packed": SIDES}
GENERAL_BANDS = [
    *[(0, 3, 1, 1), (3, 0, 1, 0), (1, 1, 0, 0), (1, 40, 2, 50), (40, 1, 50, 2), (33, 33, 1, 1)],
    *[(90, 31, 0, 5), (31, 90, 7, 0), (130, 257, 20, 41), (700, 600, 150, 131), (1100, 1100, 2, 3)],
]
RECTANGLES = [(0, 3), (3, 0), (1, 1), (1, 70), (70, 1), (15, 17), (64, 512), (257, 515), (3, 4101)]

SCALARS = dict(alpha=ALPHAS, beta=BETAS)
TRIANGLES = dict(lower=FLAGS, trans=TRANSES, unit_diagonal=FLAGS)
LETTERS = {"full": "yer", "band": "bbb", "packed": "ppp"}  # of s_mv, h_mv and t_mv

ROWS = [Row("gbmv", gbmv, GENERAL_BANDS, dict(SCALARS, trans=TRANSES), output="optional")]
for storage, (s, h, t) in LETTERS.items():
    sizes, options = SIZES[storage], dict(SCALARS, lower=FLAGS)
    ROWS += [
        Row(f"s{s}mv", partial(symv, storage, False), sizes, options, output="optional"),
        Row(f"h{h}mv", partial(symv, storage, True), sizes, options, output="optional"),
        Row(f"t{t}mv", partial(trmv, storage), sizes, TRIANGLES, output="in place"),
        Row(f"t{t}sv", partial(trsv, storage), sizes, TRIANGLES, output="in place"),
    ]
for name in ("ger", "geru", "gerc"):
    ROWS.append(Row(name, partial(ger, name == "gerc"), RECTANGLES, dict(alpha=ALPHAS)))
for name in ("syr", "spr", "her", "hpr", "syr2", "spr2", "her2", "hpr2"):
    build = partial(syr, "packed" if "p" in name else "full", name[0] == "h", len(name) - 2)
    alphas = [alpha.real for alpha in ALPHAS] if name in ("her", "hpr") else ALPHAS
    ROWS.append(Row(name, build, [0, 1, 3, 16, 17, 65, 257, 520], dict(alpha=alphas, lower=FLAGS)))
