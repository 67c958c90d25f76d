"""The routines that reference BLAS lacks. test_images.py goes further."""

import numpy as np
from reference import stored, unread, widen
from table import ALPHAS, BETAS, FLAGS, TRANSES, Case, Row


def had(draw, *shape, alpha, beta):
    x, y, z = draw(*shape), draw(*shape), draw(*shape)
    product, kept = alpha * widen(x) * widen(y), beta * widen(z)
    inputs = [unread(x, alpha), unread(y, alpha)]
    return Case(inputs, unread(z, beta), product + kept, abs(product) + abs(kept))


def omatcopy(draw, *shape, alpha, trans):
    a = draw(*shape)
    exact = alpha * widen(a)
    return Case([unread(stored(a, trans), alpha)], unread(a, 0), exact, abs(exact))


def patches(shape, kernel_size, stride=1, padding=0, dilation=1, flip=False):
    """For each tap (i, j) and place (y, x), the number of its pixel in a channel, or -1."""
    pairs = (np.broadcast_to(x, 2) for x in (kernel_size, stride, padding, dilation))
    taps, stride, padding, dilation = pairs
    pixels = np.arange(shape[-2] * shape[-1]).reshape(shape[-2:])
    padded = np.pad(pixels, [(p, p) for p in padding], constant_values=-1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (taps - 1) * dilation + 1)
    step = -dilation if flip else dilation
    return windows[:: stride[0], :: stride[1], :: step[0], :: step[1]].transpose(2, 3, 0, 1)


def flat(images):
    """Each channel as a row, with a zero after its last pixel."""
    rows = images.reshape(*images.shape[:-2], images.shape[-2] * images.shape[-1])
    return np.concatenate([rows, np.zeros((*rows.shape[:-1], 1), rows.dtype)], axis=-1)


def columns_shape(shape, at):
    return *shape[:-3], shape[-3] * at.shape[0] * at.shape[1], at.shape[2] * at.shape[3]


def unfold(images, at):
    return flat(images)[..., at].reshape(columns_shape(images.shape, at))


def fold(columns, images, at):
    sums = flat(images)
    np.add.at(sums, (..., at), columns.reshape(*images.shape[:-2], *at.shape))
    return sums[..., :-1].reshape(images.shape)


def only_seen(images, at):
    """NaN in the pixels that the kernel passes over."""
    seen = np.isin(np.arange(images.shape[-2] * images.shape[-1]), at).reshape(images.shape[-2:])
    return np.where(seen, images, unread(images, 0))


def im2col(draw, shape, window, *, flip):
    images, at = draw(*shape), patches(shape, **window, flip=flip)
    exact = unfold(images, at)

    def check(result):
        assert np.array_equal(result, exact)

    return Case([only_seen(images, at)], unread(exact, 0), check=check, options=window)


def col2im(draw, shape, window, *, flip):
    images, at = draw(*shape), patches(shape, **window, flip=flip)
    columns = draw(*columns_shape(shape, at))
    columns = np.where(unfold(np.ones(shape, bool), at), columns, unread(columns, 0))
    exact = fold(widen(columns), widen(images), at)
    magnitude = fold(abs(widen(columns)), abs(widen(images)), at)
    return Case([columns], images, exact, magnitude, at[..., 0, 0].size + 1, options=window)


def convgemm(draw, count, shape, window, *, flip):
    images, at = draw(*shape), patches(shape, **window, flip=flip)
    filters = draw(count, shape[-3], *at.shape[:2])
    columns = unfold(widen(images), at)
    rows = widen(filters).reshape(count, columns.shape[-2])
    out_shape = (*shape[:-3], count, *at.shape[2:])
    return Case(
        [only_seen(images, at), filters],
        unread(draw(*out_shape), 0),
        exact=(rows @ columns).reshape(out_shape),
        magnitude=(abs(rows) @ abs(columns)).reshape(out_shape),
        terms=rows.shape[1],
        options={name: value for name, value in window.items() if name != "kernel_size"},
    )


WINDOWS = [
    ((0, 2, 4, 4), dict(kernel_size=3)),
    ((2, 0, 4, 4), dict(kernel_size=3)),
    ((2, 1, 0, 3), dict(kernel_size=2, padding=1)),
    ((1, 1, 1), dict(kernel_size=1)),
    ((2, 3, 5, 7), dict(kernel_size=1)),
    ((2, 3, 5, 7), dict(kernel_size=1, stride=2, padding=1)),
    ((3, 4, 5), dict(kernel_size=(4, 5))),
    ((3, 4, 9, 19), dict(kernel_size=3, padding=1)),
    ((2, 2, 3, 4), dict(kernel_size=(2, 3), padding=(4, 7))),
    ((2, 3, 11, 37), dict(kernel_size=(2, 3), stride=(3, 1), padding=(0, 2), dilation=(1, 2))),
    ((1, 2, 17, 16), dict(kernel_size=(3, 4), stride=(2, 4), padding=(2, 1), dilation=(3, 2))),
]
# Either side of the most pixels that a CPU's col2im sums at a time.
LARGE_WINDOWS = [
    ((2, 2, 47, 45), dict(kernel_size=(5, 3), stride=(2, 1), padding=2)),
    ((1, 3, 2049), dict(kernel_size=(2, 5), padding=(0, 1), dilation=(1, 3))),
]
FILTERS = [3, 3, 2, 1, 5, 4, 2, 33, 1, 17, 32]
CONVOLUTIONS = [(0, *WINDOWS[7]), *((n, *each) for n, each in zip(FILTERS, WINDOWS, strict=True))]

IM2COL = Row("im2col", im2col, WINDOWS + LARGE_WINDOWS, dict(flip=FLAGS), output="optional")
COL2IM = Row("col2im", col2im, WINDOWS + LARGE_WINDOWS, dict(flip=FLAGS))
CONVGEMM = Row("convgemm", convgemm, CONVOLUTIONS, dict(flip=FLAGS), output="optional")
ROWS = [
    Row(
        "had",
        had,
        [0, 1, 144, 4097, 20001, (3, 5, 7)],
        dict(alpha=ALPHAS, beta=BETAS),
        output="optional",
    ),
    Row(
        "omatcopy",
        omatcopy,
        [(0, 3), (1, 1), (1, 70), (31, 33), (64, 32), (65, 129), (3, 1025), (3, 5, 7), (3, 33, 31)],
        dict(alpha=ALPHAS, trans=TRANSES),
        output="optional",
    ),
    IM2COL,
    COL2IM,
    CONVGEMM,
]
