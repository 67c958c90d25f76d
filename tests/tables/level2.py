"""Level 2, but for gemv. A case starts from a dense matrix, and stores it as the routine asks."""

from functools import partial

import numpy as np
from reference import epsilon, is_complex, unread, widen
from table import ALPHAS, BETAS, FLAGS, TRANSES, Case, Row


def within(shape, below, above):
    i, j = np.indices(shape)
    return (i - j <= below) & (j - i <= above)


def triangle(n, k, lower):
    return within((n, n), *((k, 0) if lower else (0, k)))


def band(a, below, above):
    stored = np.full((below + 1 + above, a.shape[1]), np.nan, a.dtype)
    i, j = np.nonzero(within(a.shape, below, above))
    stored[above + i - j, j] = a[i, j]
    return stored


def store(a, storage, k, lower):
    """One triangle of a, with NaN in every other place."""
    if storage == "band":
        return band(a, *((k, 0) if lower else (0, k)))
    mask = triangle(len(a), len(a), lower)
    return a.T[mask.T] if storage == "packed" else np.where(mask, a, np.nan).astype(a.dtype)


def apply(trans, a):
    return a if not trans else a.conj().T if trans == "C" else a.T


def spoil_imaginary_diagonal(a):
    a = a.copy()
    if is_complex(a.dtype):
        np.fill_diagonal(a.imag, np.nan)
    return a


def mirrored(a, hermitian):
    """The symmetric or Hermitian matrix that has a's upper triangle."""
    strict, diagonal = np.triu(a, 1), np.diag(np.diag(a))
    return strict + (strict.conj().T + diagonal.real if hermitian else strict.T + diagonal)


def product(a, stored, x, y, alpha, beta, **options):
    wide = widen(a)
    return Case(
        [unread(stored, alpha), unread(x, alpha)],
        unread(y, beta),
        exact=alpha * (wide @ widen(x)) + beta * widen(y),
        magnitude=abs(alpha) * (abs(wide) @ abs(widen(x))) + abs(beta * widen(y)),
        terms=len(x),
        options=options,
    )


def gbmv(draw, m, n, kl, ku, *, alpha, beta, trans):
    a = draw(m, n) * within((m, n), kl, ku)
    used = apply(trans, a)
    x, y = draw(used.shape[1]), draw(used.shape[0])
    return product(used, band(a, kl, ku), x, y, alpha, beta, kl=kl, ku=ku, m=None if m == n else m)


def symv(storage, hermitian, draw, n, k=None, *, alpha, beta, lower):
    a = mirrored(draw(n, n) * triangle(n, n if k is None else k, False), hermitian)
    stored = store(spoil_imaginary_diagonal(a) if hermitian else a, storage, k, lower)
    return product(a, stored, draw(n), draw(n), alpha, beta, **({"k": k} if k and lower else {}))


def triangular(a, storage, k, lower, trans, unit_diagonal):
    """The matrix that a routine is to use, and the array that it gets."""
    a = a * triangle(len(a), len(a) if k is None else k, lower)
    given = a.copy()
    if unit_diagonal:
        np.fill_diagonal(a, 1)
        np.fill_diagonal(given, np.nan)
    return apply(trans, a), store(given, storage, k, lower)


def trmv(storage, draw, n, k=None, **options):
    a, stored = triangular(draw(n, n), storage, k, **options)
    a, x = widen(a), draw(n)
    return Case([stored], x, exact=a @ widen(x), magnitude=abs(a) @ abs(widen(x)), terms=n)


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
    a, stored = triangular(a, storage, k, **options)
    b = draw(n)
    return Case([stored], b, check=partial(assert_solves, a, b))


def ger(conjugate, draw, m, n, *, alpha):
    x, y, a = draw(m), draw(n), draw(m, n)
    added = alpha * np.outer(widen(x), widen(y.conj() if conjugate else y))
    inputs = [unread(x, alpha), unread(y, alpha)]
    return Case(inputs, a, exact=a + added, magnitude=abs(a) + abs(added))


def syr(storage, hermitian, rank, draw, n, *, alpha, lower):
    vectors = [draw(n) for _ in range(rank)]
    x, y, a = widen(vectors[0]), widen(vectors[-1]), mirrored(draw(n, n), hermitian)
    terms = [alpha * np.outer(x, y.conj() if hermitian else y)]
    terms += [apply("C" if hermitian else True, terms[0])] * (rank - 1)
    given = spoil_imaginary_diagonal(a) if hermitian and alpha != 0 else a
    stored = partial(store, storage=storage, k=None, lower=lower)
    return Case(
        [unread(vector, alpha) for vector in vectors],
        stored(given),
        exact=stored(a + sum(terms)),
        magnitude=stored(abs(a) + sum(map(abs, terms))),
        terms=rank,
        written=storage == "packed" or triangle(n, n, lower),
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
    sizes, symmetric = SIZES[storage], dict(SCALARS, lower=FLAGS)
    ROWS += [
        Row(f"s{s}mv", partial(symv, storage, False), sizes, symmetric, output="optional"),
        Row(f"h{h}mv", partial(symv, storage, True), sizes, symmetric, output="optional"),
        Row(f"t{t}mv", partial(trmv, storage), sizes, TRIANGLES, output="in place"),
        Row(f"t{t}sv", partial(trsv, storage), sizes, TRIANGLES, output="in place"),
    ]
for name in ("ger", "geru", "gerc"):
    ROWS.append(Row(name, partial(ger, name == "gerc"), RECTANGLES, dict(alpha=ALPHAS)))
for name in ("syr", "spr", "her", "hpr", "syr2", "spr2", "her2", "hpr2"):
    build = partial(syr, "packed" if "p" in name else "full", name[0] == "h", len(name) - 2)
    alphas = [alpha.real for alpha in ALPHAS] if name in ("her", "hpr") else ALPHAS
    ROWS.append(Row(name, build, [0, 1, 3, 16, 17, 65, 257, 520], dict(alpha=alphas, lower=FLAGS)))
