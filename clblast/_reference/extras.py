"""The formulas of the routines that reference BLAS lacks."""

import math
from typing import Any, TypeAlias

import numpy as np

from clblast._reference.case import Case, formula
from clblast._reference.expectations import close_to, equal_to
from clblast._reference.matrices import Data, Shape, Trans, matmul, scaled, size_of_product
from clblast._reference.products import take_operated

Window: TypeAlias = dict[str, Any]  # im2col's options kernel_size, stride, padding and dilation


@formula("had", "length")
def had(case: Case, length: int, *, alpha: complex, beta: complex) -> None:
    x, y = (case.take(name, length, is_read=alpha != 0) for name in "xy")
    added, kept = scaled(alpha, x * y), scaled(beta, case.take("z", length, is_read=beta != 0))
    case.expect("z", close_to(added + kept, abs(added) + abs(kept)))


@formula("omatcopy", "rows cols")
def omatcopy(case: Case, rows: int, cols: int, *, alpha: complex, trans: Trans) -> None:
    exact = scaled(alpha, take_operated(case, "a", rows, cols, trans, alpha))
    case.take("b", rows, cols, is_read=False)
    case.expect("b", close_to(exact, abs(exact)))


def _pixels(images: Shape, window: Window, flip: bool) -> Data:
    """For each tap (i, j) and place (y, x), the number of its pixel in a channel, or -1."""

    def along(axis: int) -> Data:
        given = dict(stride=1, padding=0, dilation=1) | window
        names = "kernel_size", "stride", "padding", "dilation"
        taps, stride, padding, dilation = (np.broadcast_to(given[x], 2)[axis] for x in names)
        places = max(images[axis] + 2 * padding - (taps - 1) * dilation - 1, 0) // stride + 1
        at = np.add.outer(np.arange(taps) * dilation, np.arange(places) * stride) - padding
        return np.where(at < images[axis], at, -1)[:: -1 if flip else 1]

    row, col = along(-2)[:, None, :, None], along(-1)[None, :, None, :]
    return np.where((row >= 0) & (col >= 0), row * images[-1] + col, -1)


def _channels(images: Data) -> Data:
    """Each channel as a row, with a zero after its last pixel."""
    rows = images.reshape(*images.shape[:-2], math.prod(images.shape[-2:]))
    return np.insert(rows, rows.shape[-1], 0, axis=-1)


def _unfold(images: Data, pixels: Data) -> Data:
    *batch, channels, _, _ = images.shape
    taps, places = math.prod(pixels.shape[:2]), math.prod(pixels.shape[2:])
    return _channels(images)[..., pixels].reshape(*batch, channels * taps, places)


def _fold(columns: Data, images: Data, pixels: Data) -> Data:
    sums = _channels(images)
    np.add.at(sums.T, pixels.T, columns.reshape(*images.shape[:-2], *pixels.shape).T)
    return sums[..., :-1].reshape(images.shape)


def _take_unfolded(case: Case, images: Shape, pixels: Data) -> Data:
    is_seen = np.isin(np.arange(math.prod(images[-2:])), pixels).reshape(images[-2:])
    return _unfold(case.take("images", *images, is_read=is_seen), pixels)


@formula("im2col", "images window")
def im2col(case: Case, images: Shape, window: Window, *, flip: bool) -> None:
    case.options |= window
    exact = _take_unfolded(case, images, _pixels(images, window, flip))
    case.take("columns", *exact.shape, is_read=False)
    case.expect("columns", equal_to(exact))


@formula("col2im", "images window")
def col2im(case: Case, images: Shape, window: Window, *, flip: bool) -> None:
    case.options |= window
    pixels = _pixels(images, window, flip)
    has_pixel = _unfold(np.ones(images, bool), pixels)
    columns = case.take("columns", *has_pixel.shape, is_read=has_pixel)
    old = case.take("images", *images)
    exact, magnitude = _fold(columns, old, pixels), _fold(abs(columns), abs(old), pixels)
    case.expect("images", close_to(exact, magnitude, math.prod(pixels.shape[:2]) + 1))


@formula("convgemm", "filters images window")
def convgemm(case: Case, filters: int, images: Shape, window: Window, *, flip: bool) -> None:
    case.options |= {name: value for name, value in window.items() if name != "kernel_size"}
    pixels = _pixels(images, window, flip)
    columns = _take_unfolded(case, images, pixels)
    terms, shape = columns.shape[-2], (*images[:-3], filters, *pixels.shape[2:])
    rows = case.take("filters", filters, images[-3], *pixels.shape[:2]).reshape(filters, terms)
    case.take("out", *shape, is_read=False)
    exact, magnitude = matmul(rows, columns), size_of_product(rows, columns)
    case.expect("out", close_to(exact.reshape(shape), magnitude.reshape(shape), terms))
