"""The cases of level 3."""

from functools import partial
from typing import Any

import numpy as np

import clblast
from clblast._check import structure
from clblast._check.case import Builder, Case, Draw, matmul, product, size_of_product, solution


def _gemm(draw: Draw) -> Case:
    batch = (2,) * draw.is_turned
    a, b = draw(*batch, draw.n, draw.n + 8), draw(*batch, draw.n + 8, draw.n)
    inputs = [draw.stored(a), draw.stored(b)]
    return product(draw, a, b, inputs, trans_a=draw.trans, trans_b=draw.trans)


def _gemm_bfloat16(draw: Draw) -> Case:
    def call(a: clblast.Array, b: clblast.Array, c: clblast.Array, **options: Any) -> None:
        clblast.gemm(a.astype("bfloat16"), b.astype("bfloat16"), c, **options)

    a, b = np.round(draw(2, draw.n, draw.n) * 128) / 128  # which bfloat16 holds exactly
    return product(draw, a, b, [a, b], call)


def _symm(is_hermitian: bool, draw: Draw) -> Case:
    a, b = structure.symmetric(draw, is_hermitian), draw(draw.n, draw.n)
    left, right, side = (b, a, "right") if draw.is_turned else (a, b, "left")
    inputs = [structure.store(draw, a, "full"), b]
    return product(draw, left, right, inputs, side=side, lower=draw.is_turned)


def _syrk(is_hermitian: bool, count: int, draw: Draw) -> Case:
    factors = draw(count, draw.n, draw.n + 8)
    alpha = draw.alpha.real if is_hermitian and count == 1 else draw.alpha
    beta = draw.beta.real if is_hermitian else draw.beta
    left, right = factors[0], structure.mirror(factors[-1], is_hermitian)
    added, size = alpha * matmul(left, right), abs(alpha) * size_of_product(left, right)
    if count == 2:
        added, size = added + structure.mirror(added, is_hermitian), size + size.T
    c, exact, magnitude = structure.updated(draw, is_hermitian, "full", added, size, beta)
    inputs = [structure.mirror(x, is_hermitian) if draw.is_turned else x for x in factors]
    options = dict(alpha=alpha, beta=beta, lower=draw.is_turned, trans=draw.is_turned)
    return Case([*inputs, c], options, exact, magnitude, count * len(right))


def _triangular(solves: bool, draw: Draw) -> Case:
    """On the right, the work is that of the transposes on the left."""
    a, stored, options = structure.triangular(draw)
    b = draw(draw.n, draw.n + 8)
    turn = np.transpose if draw.is_turned else np.asarray
    a, scaled = turn(a), draw.alpha * b
    exact, size = solution(a, scaled) if solves else (matmul(a, scaled), size_of_product(a, scaled))
    options |= dict(alpha=draw.alpha, side="right" if draw.is_turned else "left")
    return Case([stored, turn(b)], options, turn(exact), turn(size), draw.n)


BUILDERS: dict[str, Builder] = {
    "gemm": _gemm,
    "gemm_bfloat16": _gemm_bfloat16,
    "symm": partial(_symm, False),
    "hemm": partial(_symm, True),
    "syrk": partial(_syrk, False, 1),
    "herk": partial(_syrk, True, 1),
    "syr2k": partial(_syrk, False, 2),
    "her2k": partial(_syrk, True, 2),
    "trmm": partial(_triangular, False),
    "trsm": partial(_triangular, True),
}
