"""Triangles and bands as the Python routines take them. What must not be read is NaN."""

from clblast._reference.case import Case
from clblast._reference.matrices import Structure


def triangle(n, lower):
    return Structure.triangle("full", n, lower).mask((n, n))


def stored_as(a, structure):
    case = Case("", a.dtype)
    case.take("a", *a.shape, values=a, structure=structure)
    return case.poisoned()["a"]


def band(a, below, above):
    return stored_as(a, Structure("band", below, above))


def store(a, storage, k, lower):
    """One triangle of a: "full", "packed", or a "band" of k diagonals beside the main one."""
    return stored_as(a, Structure.triangle(storage, len(a) if k is None else k, lower))
