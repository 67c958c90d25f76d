"""Routines that have no kernels of their own, and what is tuned in their place."""

from clblast import _core
from clblast._parameters import Question

_STAND_INS = {
    name: stand_in
    for stand_in, names in {
        "axpy": "scal swap rot rotm had",
        "dot": "dotu dotc nrm2 sum asum iamax iamin imax imin",
        "ger": "geru gerc syr her syr2 her2 spr hpr spr2 hpr2",
        "trsv": "tpsv tbsv",
        "gemm": "symm hemm trmm syrk herk syr2k her2k",
        "SymvTiled": "symv hemv trmv spmv hpmv tpmv",
        "Xgemv": "gbmv sbmv hbmv tbmv",
        "Copy": "omatcopy",
    }.items()
    for name in names.split()
}
_ON_A_CPU = {"SymvTiled": "SymvCpu", "Xgemv": "SymvCpu", "Copy": "CopyCpu"}
_WITHOUT_PARAMETERS = {"rotg", "rotmg", "im2col", "col2im"}
_PACKED_BY_COLUMNS = {"spr", "hpr", "spr2", "hpr2", "tpsv"}
_TIMES_A_TRANSPOSE = {"syrk", "herk", "syr2k", "her2k"}


def with_stand_in(question: Question) -> Question:
    """The question about the kernel or routine that does the work, in the layout that it gets."""
    name = question.kernel.lower() if isinstance(question.kernel, str) else None
    if name in _WITHOUT_PARAMETERS:
        raise ValueError(f"{name} has no parameters to tune")
    if name not in _STAND_INS:
        return question
    kernel = _STAND_INS[name]
    if _core._find_device(question.device).type == "cpu":
        kernel = _ON_A_CPU.get(kernel, kernel)
    if kernel == "Copy" and question.trans_a:
        kernel = "Transpose"
    if name in _PACKED_BY_COLUMNS:
        question = question._replace(trans_a=True)
    if name in _TIMES_A_TRANSPOSE and not question.trans_a:
        question = question._replace(trans_b=True)
    return question._replace(kernel=kernel)
