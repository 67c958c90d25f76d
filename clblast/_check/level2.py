"""The cases of level 2."""

from functools import partial

import numpy as np

from clblast._check import structure
from clblast._check.case import Builder, Case, Draw, matmul, product, size_of_product, solution


def _gemv(draw: Draw) -> Case:
    a, x = draw(draw.n, draw.n + 8), draw(draw.n + 8)
    return product(draw, a, x, [draw.stored(a), x], trans=draw.trans)


def _gbmv(draw: Draw) -> Case:
    m, n, kl, ku = draw.n + 8, draw.n, draw.n // 4, 2
    a = draw(m, n) * structure.within(m, n, kl, ku)
    used = draw.stored(a)
    x = draw(used.shape[1])
    inputs = [structure.band(a, kl, ku), x]
    return product(draw, used, x, inputs, kl=kl, ku=ku, m=m, trans=draw.trans)


def _symv(is_hermitian: bool, storage: str, draw: Draw) -> Case:
    a, x = structure.symmetric(draw, is_hermitian, storage), draw(draw.n)
    return product(draw, a, x, [structure.store(draw, a, storage), x], lower=draw.is_turned)


def _trmv(storage: str, draw: Draw) -> Case:
    (a, stored, options), x = structure.triangular(draw, storage), draw(draw.n)
    return Case([stored, x], options, matmul(a, x), size_of_product(a, x), draw.n)


def _trsv(storage: str, draw: Draw) -> Case:
    (a, stored, options), b = structure.triangular(draw, storage), draw(draw.n)
    return Case([stored, b], options, *solution(a, b), draw.n, rounds_steps=True)


def _ger(conjugates: bool, draw: Draw) -> Case:
    x, y, a = draw(draw.n), draw(draw.n + 8), draw(draw.n, draw.n + 8)
    added = draw.alpha * np.outer(x, y.conj() if conjugates else y)
    return Case([x, y, a], dict(alpha=draw.alpha), a + added, abs(a) + abs(added))


def _syr(is_hermitian: bool, storage: str, rank: int, draw: Draw) -> Case:
    vectors = draw(rank, draw.n)
    alpha = draw.alpha.real if is_hermitian and rank == 1 else draw.alpha
    added = alpha * np.outer(vectors[0], vectors[-1].conj() if is_hermitian else vectors[-1])
    size = abs(added)
    if rank == 2:
        added, size = added + structure.mirror(added, is_hermitian), size + size.T
    a, exact, magnitude = structure.updated(draw, is_hermitian, storage, added, size)
    return Case([*vectors, a], dict(alpha=alpha, lower=draw.is_turned), exact, magnitude, rank)


BUILDERS: dict[str, Builder] = {
    "gemv": _gemv,
    "gbmv": _gbmv,
    "symv": partial(_symv, False, "full"),
    "sbmv": partial(_symv, False, "band"),
    "spmv": partial(_symv, False, "packed"),
    "hemv": partial(_symv, True, "full"),
    "hbmv": partial(_symv, True, "band"),
    "hpmv": partial(_symv, True, "packed"),
    "trmv": partial(_trmv, "full"),
    "tbmv": partial(_trmv, "band"),
    "tpmv": partial(_trmv, "packed"),
    "trsv": partial(_trsv, "full"),
    "tbsv": partial(_trsv, "band"),
    "tpsv": partial(_trsv, "packed"),
    "ger": partial(_ger, False),
    "geru": partial(_ger, False),
    "gerc": partial(_ger, True),
    "syr": partial(_syr, False, "full", 1),
    "spr": partial(_syr, False, "packed", 1),
    "her": partial(_syr, True, "full", 1),
    "hpr": partial(_syr, True, "packed", 1),
    "syr2": partial(_syr, False, "full", 2),
    "spr2": partial(_syr, False, "packed", 2),
    "her2": partial(_syr, True, "full", 2),
    "hpr2": partial(_syr, True, "packed", 2),
}
