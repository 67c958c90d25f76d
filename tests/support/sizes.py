"""The sizes and options at which table.py tries the routines."""

ALPHAS = [1, -0.75 + 0.5j, 0]
FLAGS = [False, True]
SIDES = ["left", "right"]
# By an option's name, or by a routine's and an option's. A real dtype gets real parts.
OPTIONS = {
    "alpha": ALPHAS,
    ("scal", "alpha"): [*ALPHAS, 2.5],
    "beta": [0, 1, 0.5 - 0.25j],
    "c": [0.75, 0],
    "s": [-0.5, 0.25 + 0.5j],
    "side": SIDES,
    **dict.fromkeys(["trans", "trans_a", "trans_b"], (False, True, "C")),
    **dict.fromkeys(["lower", "unit_diagonal", "flip"], FLAGS),
}

# Around a work-group's tile and a CPU's block in each dtype, and where AxpyCpu takes over.
MAP_SIZES = [0, 1, 144, 511, 1024, 2047, 2048, 4095, 4097, 8193, 70001]
# And around the change to two passes.
REDUCE_SIZES = [0, 1, 7, 63, 64, 1025, 2047, 2048, 4097, 8193, 16384, 16385, 32769, 300007]
GENERAL_BANDS = [
    *[(0, 3, 1, 1), (3, 0, 1, 0), (1, 1, 0, 0), (1, 40, 2, 50), (40, 1, 50, 2), (33, 33, 1, 1)],
    *[(90, 31, 0, 5), (31, 90, 7, 0), (130, 257, 20, 41), (700, 600, 150, 131), (1100, 1100, 2, 3)],
]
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


def each(routines, sizes):
    return dict.fromkeys(routines.split(), sizes)


# By the names of a formula's sizes, unless the routine's own name is here.
SIZES = {
    "length": MAP_SIZES,
    "axpy": [0, 1, 144, 4097],
    "copy": [*MAP_SIZES, (33, 65)],
    "had": [0, 1, 144, 4097, 20001, (3, 5, 7)],
    **each("dot dotu dotc sum asum nrm2 iamax iamin imax imin", REDUCE_SIZES),
    "rotm": [(n, i % 4 - 2) for i, n in enumerate(MAP_SIZES)],
    "rotg": [(0, 0), (0, 1), (0, -1), (1, 0), (1, 9), (9, -1), (-9, 1), (1, -9)],
    "rotmg": [
        *[(1, 1, 9, 1), (1, 1, -1, 9), (1, 0, 1, 1), (1, 1, 1, 0), (1, 1, 0, 1)],
        (900, 2e-3, 1, -1),
    ],
    # On both sides of a vector, a panel, a tile, a block, and the change of family on a GPU.
    "n": [0, 1, 3, 15, 16, 17, 63, 65, 128, 255, 257, 384, 385, 520],
    "n diagonals": [
        *[(0, 2), (1, 0), (5, 9), (40, 0), (33, 1), (70, 17)],
        *[(257, 20), (300, 130), (600, 270)],
    ],
    **each("syr spr her hpr syr2 spr2 her2 hpr2", [0, 1, 3, 16, 17, 65, 257, 520]),
    "rows cols": [
        *[(0, 3), (3, 0), (1, 1), (1, 70), (70, 1), (15, 17)],
        *[(64, 512), (257, 515), (3, 4101)],
    ],
    "gemv": [(0, 3), (3, 0), (65, 63)],
    "gbmv": GENERAL_BANDS,
    "omatcopy": [
        *[(0, 3), (1, 1), (1, 70), (31, 33), (64, 32), (65, 129), (3, 1025)],
        *[(3, 5, 7), (3, 33, 31)],
    ],
    "m n k": [(0, 3, 2), (3, 2, 0), (33, 31, 17)],
    # Tiles have sides of 32 and 64, and diagonal blocks of 128 or 256. syrk cuts above 160 or 320.
    "n count": [
        (0, 3),
        (3, 0),
        (1, 1),
        (31, 65),
        (64, 64),
        (127, 1),
        (129, 33),
        (257, 17),
        (385, 5),
    ],
    "n k": [(0, 3), (3, 0), (1, 1), (31, 65), (128, 64), (160, 1), (161, 33), (321, 9), (641, 2)],
    "images window": WINDOWS + LARGE_WINDOWS,
    "convgemm": CONVOLUTIONS,
}
