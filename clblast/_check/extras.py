"""The cases of the routines that reference BLAS lacks, and of the C interface's batches."""

import math
from functools import partial

import numpy as np

import clblast
from clblast._check.case import Builder, Case, Data, Draw, matmul, size_of_product

_IMAGES, _CHANNELS, _FILTERS, _TAPS = 2, 3, 5, (3, 2)
_MEMBERS = [2, 0, 1]  # of a batch, in an order that no stride gives


def _had(draw: Draw) -> Case:
    x, y, z = draw(3, draw.n**2)
    term, kept = draw.alpha * x * y, draw.beta * z
    options = dict(alpha=draw.alpha, beta=draw.beta)
    return Case([x, y, z], options, term + kept, abs(term) + abs(kept))


def _omatcopy(draw: Draw) -> Case:
    a = draw(draw.n, draw.n + 8)
    options = dict(alpha=draw.alpha, trans=draw.trans)
    return Case([draw.stored(a), a * np.nan], options, draw.alpha * a, abs(a))


class _Window:
    """Images, and for each tap and place the number of its pixel. Padding is number -1."""

    def __init__(self, draw: Draw) -> None:
        side, step = 2 * math.isqrt(draw.n) + 2, 2 if draw.is_turned else 1
        self.images = draw(_IMAGES, _CHANNELS, side, side + 1)
        self.options = dict(stride=(step, 1), padding=1, dilation=(1, step), flip=draw.is_turned)
        numbers = np.arange(side * (side + 1)).reshape(side, side + 1)
        padded = np.pad(numbers, 1, constant_values=-1)
        reach = _TAPS[0], (_TAPS[1] - 1) * step + 1
        windows = np.lib.stride_tricks.sliding_window_view(padded, reach)[::step, :, :, ::step]
        self.pixels = (windows[..., ::-1, ::-1] if draw.is_turned else windows).transpose(
            2, 3, 0, 1
        )

    def _rows(self, images: Data) -> Data:
        return np.pad(images.reshape(_IMAGES, _CHANNELS, -1), [(0, 0), (0, 0), (0, 1)])

    def unfolded(self) -> Data:
        columns = self._rows(self.images)[..., self.pixels]
        return columns.reshape(_IMAGES, _CHANNELS * math.prod(_TAPS), -1)

    def folded(self, columns: Data, images: Data) -> Data:
        sums = self._rows(images)
        np.add.at(sums.T, self.pixels.ravel(), columns.reshape(_IMAGES, _CHANNELS, -1).T)
        return sums[..., :-1].reshape(images.shape)


def _im2col(draw: Draw) -> Case:
    window = _Window(draw)
    exact, options = window.unfolded(), dict(window.options, kernel_size=_TAPS)
    return Case([window.images, exact * np.nan], options, exact, np.zeros(()))


def _col2im(draw: Draw) -> Case:
    window = _Window(draw)
    columns, images = draw(*window.unfolded().shape), window.images
    exact, magnitude = window.folded(columns, images), window.folded(abs(columns), abs(images))
    options = dict(window.options, kernel_size=_TAPS)
    return Case([columns, images], options, exact, magnitude, math.prod(_TAPS))


def _convgemm(draw: Draw) -> Case:
    window, filters = _Window(draw), draw(_FILTERS, _CHANNELS, *_TAPS)
    rows, columns = filters.reshape(_FILTERS, -1), window.unfolded()
    shape = _IMAGES, _FILTERS, *window.pixels.shape[2:]
    exact, size = (each(rows, columns).reshape(shape) for each in (matmul, size_of_product))
    operands = [window.images, filters, exact * np.nan]
    return Case(operands, window.options, exact, size, rows.shape[1])


def _call_listed(scalars: list[Data], *operands: clblast.Array) -> None:
    *inputs, output = (x[0] for x in operands)
    offsets = [np.array(_MEMBERS) * x.strides[0] // x.dtype.itemsize for x in operands]
    clblast._core._listed(tuple(inputs), output, offsets, [x[_MEMBERS] for x in scalars])


def _axpy_batched(draw: Draw) -> Case:
    x, y = draw(2, len(_MEMBERS), 4 * draw.n, 1)
    alphas = draw(len(_MEMBERS))
    call = partial(_call_listed, [alphas.astype(complex if draw.is_complex else float)])
    added = alphas[:, None, None] * x
    return Case([x, y], {}, added + y, abs(added) + abs(y), call=call)


def _gemm_batched(draw: Draw) -> Case:
    side = 2 * math.isqrt(draw.n)
    a, b, c = draw(3, len(_MEMBERS), side, side)
    scalars = draw(2, len(_MEMBERS))
    call = partial(_call_listed, list(scalars.astype(complex if draw.is_complex else float)))
    alphas, betas = scalars[..., None, None]
    magnitude = abs(alphas) * size_of_product(a, b) + abs(betas * c)
    return Case([a, b, c], {}, alphas * matmul(a, b) + betas * c, magnitude, side, call=call)


BUILDERS: dict[str, Builder] = {
    "had": _had,
    "omatcopy": _omatcopy,
    "im2col": _im2col,
    "col2im": _col2im,
    "convgemm": _convgemm,
    "axpy_batched": _axpy_batched,
    "gemm_batched": _gemm_batched,
}
