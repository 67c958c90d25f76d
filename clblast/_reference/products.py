"""What the formulas of levels 2 and 3 share. A routine's name says how its matrix is stored."""

import numpy as np

from clblast._reference.case import Case
from clblast._reference.expectations import Comparison, close_to, equal_to
from clblast._reference.matrices import (
    Data,
    Factor,
    Storage,
    Structure,
    Trans,
    matmul,
    mirrored,
    op,
    scaled,
    size_of_product,
)


def is_hermitian(case: Case) -> bool:
    return case.routine.startswith("h")


def mirror(case: Case, a: Data) -> Data:
    return op(a, "C" if is_hermitian(case) else "T")


def take_operated(case: Case, name: str, rows: int, cols: int, trans: Trans, alpha: Factor) -> Data:
    """op(a), which is rows x cols."""
    shape = (rows, cols) if trans in (False, "N") else (cols, rows)
    return op(case.take(name, *shape, is_read=alpha != 0), trans)


def _triangle(case: Case, n: int, diagonals: int | None, lower: bool) -> tuple[str, Structure]:
    """The name of the routine's structured matrix, and its structure."""
    storages: dict[str, Storage] = {"b": "band", "p": "packed"}
    storage = storages.get(case.routine[1], "full")
    structure = Structure.triangle(storage, n if diagonals is None else diagonals, lower)
    return "ap" if storage == "packed" else "a", structure


def take_symmetric(case: Case, n: int, diagonals: int | None, lower: bool, alpha: complex) -> Data:
    name, structure = _triangle(case, n, diagonals, lower)
    triangle = case.take(name, n, n, structure=structure, is_read=alpha != 0)
    case.operands[name].has_real_diagonal = is_hermitian(case)
    return mirrored(triangle, is_hermitian(case))


def take_triangular(
    case: Case, values: Data, diagonals: int | None, lower: bool, is_unit: bool, alpha: complex = 1
) -> Data:
    n = len(values)
    name, structure = _triangle(case, n, diagonals, lower)
    is_one = np.eye(n, dtype=bool) & is_unit
    a = case.take(name, n, n, values=values, structure=structure, is_read=~is_one & (alpha != 0))
    return np.where(is_one, 1, a)


def expect_product(case: Case, name: str, a: Data, b: Data, alpha: Factor, beta: Factor) -> None:
    """Takes the output, which must become alpha a @ b + beta times itself."""
    product, size = scaled(alpha, matmul(a, b)), scaled(np.abs(alpha), size_of_product(a, b))
    kept = scaled(beta, case.take(name, *product.shape[len(case.batch) :], is_read=beta != 0))
    case.expect(name, close_to(product + kept, size + abs(kept), a.shape[-1]))


def expect_update(
    case: Case, output: str, factors: list[Data], alpha: complex, beta: complex, lower: bool
) -> None:
    """Takes a triangle, which must become p + beta times itself, where p = alpha a @ a^H.

    With two factors p = alpha a @ b^H, and p^H is added too.
    """
    a, b, (n, k) = factors[0], mirror(case, factors[-1]), factors[0].shape
    if is_hermitian(case) and len(factors) == 1:
        case.options["alpha"] = alpha = alpha.real
    added, size = scaled(alpha, matmul(a, b)), scaled(abs(alpha), size_of_product(a, b))
    if len(factors) == 2:
        added, size = added + mirror(case, added), size + size.T
    _, structure = _triangle(case, n, None, lower)
    old = case.take(output, n, n, structure=structure, is_read=beta != 0)
    if beta == 1 and (alpha == 0 or k == 0):  # BLAS then leaves even the diagonal's imaginary parts
        return case.expect(output, equal_to(old))

    case.operands[output].has_real_diagonal = is_hermitian(case)
    kept, mask = scaled(beta, mirrored(old, is_hermitian(case))), structure.mask((n, n))
    is_close = close_to((added + kept) * mask, (size + abs(kept)) * mask, len(factors) * k)

    def compare(result: Data) -> Comparison:
        if is_hermitian(case) and (imaginary := result.diagonal().imag).any():
            return Comparison(imaginary, np.zeros(n), 0, "imaginary parts of the diagonal")
        return is_close(result)

    case.expect(output, compare)
