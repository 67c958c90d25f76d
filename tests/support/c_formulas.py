"""What each C routine does, in NumPy. A formula makes the operands of a c_calls.Call, and says what
it expects of the outputs."""

import numpy as np
from reference import random

FORMULAS = {}


def formula(routines):
    return lambda function: FORMULAS.update(dict.fromkeys(routines.split(), function))


def op(matrix, transpose):
    if transpose == "No":
        return matrix
    return matrix.mT.conj() if transpose == "Conjugate" else matrix.mT


def operated(c, name, rows, cols, transpose):
    """op(matrix), which is rows x cols."""
    return op(c.matrix(name, *((rows, cols) if transpose == "No" else (cols, rows))), transpose)


def scaled(factor, x):
    """A factor of zero means that x is not read."""
    return np.where(factor == 0, 0, factor * x)


def is_hermitian(c):
    return c.routine.startswith("h")


def triangle(c, name, n, values=None, is_read=True):
    """The stored triangle of a matrix, in whichever storage the routine takes."""
    is_lower = c.triangle == "Lower"
    whole = np.tri(n, dtype=bool) if is_lower else np.tri(n, dtype=bool).T
    more = dict(stored=whole & is_read, values=values)
    if "ap" in c.signature:
        return c.packed("ap", whole, **more)
    if c.routine[1] == "b":
        return c.band(name, n, n, c.k * is_lower, c.k * (not is_lower), **more)
    return c.matrix(name, n, n, **more)


def mirrored(c, name, n):
    part = triangle(c, name, n)
    diagonal = np.diag(part.diagonal())
    beside = part - diagonal
    return beside + (beside.T.conj() + diagonal.real if is_hermitian(c) else beside.T + diagonal)


def triangular(c, n):
    """op(A), or for a solve its inverse. The diagonal dominates, so that errors do not grow."""
    identity, is_unit = np.eye(n), c.diagonal == "Unit"
    values = random((n, n), c.dtype, seed=9) / max(n, 1) - 1.5 * identity
    a = triangle(c, "a", n, values, is_read=is_unit * identity == 0) + is_unit * identity
    a = op(a, c.a_transpose)
    if c.routine[2] != "s" or np.isnan(a).any():
        return a
    rough = np.linalg.inv(a.astype(complex if c.dtype.kind == "c" else float))
    return rough + rough @ (identity - a @ rough)


def update_triangle(c, name, n, update, beta=1):
    total = update + scaled(beta, triangle(c, name, n))
    if is_hermitian(c):
        np.fill_diagonal(total, total.diagonal().real)
    c.expect("ap" if "ap" in c.signature else name, total)


@formula("rotg")
def _(c):
    for name, before, after in [("a", 3, 5), ("b", 4, 1 / 0.6), ("c", 0, 0.6), ("s", 0, 0.8)]:
        c.dense(name, values=before)
        c.expect(name, after)


@formula("rotmg")
def _(c):
    numbers = [("d1", 4, 4 / 1.125), ("d2", 2, 2 / 1.125), ("x1", 2, 2.25), ("y1", 1, 1)]
    for name, before, after in numbers:
        c.dense(name, values=before)
        c.expect(name, after)
    c.dense("param", 5, stored=np.array([1, 0, 1, 1, 0]) == 1)  # the flag implies the others
    c.expect("param", [0, 1, -0.5, 0.25, 1])


@formula("rot rotm")
def _(c):
    pair = np.array([c.vector("x", c.n), c.vector("y", c.n)])
    if c.routine == "rot":
        rotation = np.array([[c.cos, c.sin], [-c.sin, c.cos]])
    else:
        rotation = c.dense("param", 5, values=[-1, 0.5, 2, -0.25, 1.5])[1:].reshape(2, 2).T
    for name, values in zip("xy", rotation @ pair, strict=True):
        c.expect(name, values)


@formula("swap copy")
def _(c):
    x, y = c.vector("x", c.n), c.vector("y", c.n)
    c.expect("y", x)
    if c.routine == "swap":
        c.expect("x", y)


@formula("scal")
def _(c):
    c.expect("x", c.alpha * c.vector("x", c.n))


@formula("axpy axpyBatched")
def _(c):
    alpha = c.alpha if c.routine == "axpy" else np.reshape(c.alphas, (-1, 1))
    c.expect("y", scaled(alpha, c.vector("x", c.n)) + c.vector("y", c.n))


@formula("had")
def _(c):
    product = c.vector("x", c.n) * c.vector("y", c.n)
    c.expect("z", scaled(c.alpha, product) + scaled(c.beta, c.vector("z", c.n)))


@formula("dot dotu dotc")
def _(c):
    x, y = c.vector("x", c.n), c.vector("y", c.n)
    c.dense("result")
    c.expect("result", (x.conj() if c.routine == "dotc" else x) @ y)


@formula("nrm2 asum sum")
def _(c):
    x, before = c.vector("x", c.n), c.dense("result")
    kept = before - before.real
    norm, total = np.sqrt((abs(x) ** 2).sum()), (abs(x.real) + abs(x.imag)).sum()
    c.expect("result", dict(nrm2=norm + kept, asum=total + kept, sum=x.sum())[c.routine])


@formula("iamax iamin imax imin")
def _(c):
    x = c.vector("x", c.n)
    keys = abs(x.real) + abs(x.imag) if c.routine.startswith("ia") else x.real
    c.dense("result", dtype=np.uint32, values=2**32 - 1)
    c.expect("result", np.argmax(keys if c.routine.endswith("max") else -keys) if c.n else 0)


def multiply_vector(c, a):
    x, y = c.vector("x", a.shape[1]), c.vector("y", a.shape[0])
    if a.size:  # as in BLAS, y is not even scaled otherwise
        c.expect("y", scaled(c.alpha, a @ x) + scaled(c.beta, y))


@formula("gemv gbmv")
def _(c):
    a = c.matrix("a", c.m, c.n) if c.routine == "gemv" else c.band("a", c.m, c.n, c.kl, c.ku)
    multiply_vector(c, op(a, c.a_transpose))


@formula("symv sbmv spmv hemv hbmv hpmv")
def _(c):
    multiply_vector(c, mirrored(c, "a", c.n))


@formula("trmv tbmv tpmv trsv tbsv tpsv")
def _(c):
    c.expect("x", triangular(c, c.n) @ c.vector("x", c.n))


@formula("ger geru gerc")
def _(c):
    x, y = c.vector("x", c.m), c.vector("y", c.n)
    update = np.outer(x, y.conj() if c.routine == "gerc" else y)
    c.expect("a", scaled(c.alpha, update) + c.matrix("a", c.m, c.n))


@formula("syr spr her hpr syr2 spr2 her2 hpr2")
def _(c):
    x = c.vector("x", c.n)
    y = c.vector("y", c.n) if "y" in c.signature else x / 2
    half = scaled(c.alpha, np.outer(x, y.conj()))
    if c.alpha == 0:  # BLAS then leaves even the diagonal's imaginary parts
        triangle(c, "a", c.n)
    else:
        update_triangle(c, "a", c.n, half + half.T.conj())


@formula("gemm gemmWithTempBuffer gemmStridedBatched gemmBatched")
def _(c):
    names = ("alphas", "betas") if c.routine == "gemmBatched" else ("alpha", "beta")
    alpha, beta = (np.array(c.arguments[name])[..., None, None] for name in names)
    a, b = operated(c, "a", c.m, c.k, c.a_transpose), operated(c, "b", c.k, c.n, c.b_transpose)
    c.expect("c", scaled(alpha, a @ b) + scaled(beta, c.matrix("c", c.m, c.n)))


@formula("symm hemm trmm trsm")
def _(c):
    is_left, is_in_place = c.side == "Left", c.routine.startswith("t")
    side = c.m if is_left else c.n
    a = triangular(c, side) if is_in_place else mirrored(c, "a", side)
    b = c.matrix("b", c.m, c.n)
    product = scaled(c.alpha, a @ b if is_left else b @ a)
    if is_in_place:
        c.expect("b", product)
    else:
        c.expect("c", product + scaled(c.beta, c.matrix("c", c.m, c.n)))


@formula("syrk herk syr2k her2k")
def _(c):
    # Either kind of transposition stands for the routine's own.
    own = "Conjugate" if is_hermitian(c) else "Yes"
    given = c.ab_transpose if "b" in c.signature else c.a_transpose
    transpose = "No" if given == "No" else own
    a = operated(c, "a", c.n, c.k, transpose)
    b = operated(c, "b", c.n, c.k, transpose) if "b" in c.signature else a / 2
    half = scaled(c.alpha, a @ op(b, own))
    update_triangle(c, "c", c.n, half + op(half, own), c.beta)


@formula("omatcopy")
def _(c):
    a = op(c.matrix("a", c.m, c.n), c.a_transpose)
    c.matrix("b", *a.shape)
    c.expect("b", scaled(c.alpha, a))


def seen_pixels(c):
    """The pixel at each tap and place of the window. One past the last stands for the padding."""

    def along(pixels, axis):
        words = ("kernel", "pad", "stride", "dilation")
        taps, pad, stride, dilation = (c.arguments[f"{word}_{axis}"] for word in words)
        places = max(pixels + 2 * pad - (taps - 1) * dilation - 1, 0) // stride + 1
        return np.add.outer(np.arange(taps) * dilation, np.arange(places) * stride) - pad

    row, col = along(c.height, "h")[:, None, :, None], along(c.width, "w")[None, :, None, :]
    is_inside = (row >= 0) & (row < c.height) & (col >= 0) & (col < c.width)
    seen = np.where(is_inside, row * c.width + col, c.height * c.width)
    seen = seen.reshape(c.kernel_h * c.kernel_w, -1)
    return seen[::-1] if c.kernel_mode == "Convolution" else seen


def padded_images(c, name, *batch):
    return np.insert(
        c.dense(name, *batch, c.channels, c.height * c.width), c.height * c.width, 0, -1
    )


@formula("im2col")
def _(c):
    columns = padded_images(c, "from")[:, seen_pixels(c)]
    c.dense("to", *columns.shape)
    c.expect("to", columns)


@formula("col2im")
def _(c):
    seen = seen_pixels(c)
    columns, images = c.dense("from", c.channels, *seen.shape), padded_images(c, "to")
    np.add.at(images, (slice(None), seen), columns)
    c.expect("to", images[:, :-1])


@formula("convgemm")
def _(c):
    columns = padded_images(c, "im", c.batch_count)[..., seen_pixels(c)]
    kernels = c.dense("kernel", c.num_kernels, c.channels, c.kernel_h * c.kernel_w)
    c.dense("result", c.batch_count, c.num_kernels, columns.shape[-1])
    c.expect("result", np.einsum("fct,bctp->bfp", kernels, columns))
