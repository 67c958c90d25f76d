"""What a name tunes. A routine that has no kernels of its own has a stand-in."""

from clblast import _core
from clblast._parameters import Question, families

ALL = "all"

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


def plain_name(name: object) -> str | None:
    """Without letter case and underscores, which the core ignores too."""
    return name.lower().replace("_", "") if isinstance(name, str) else None


def routines() -> list[str]:
    """Those that have kernels of their own. The name of the routine copy means a kernel."""
    return sorted({family.operation for family in families()} - {"copy"})


def _require_known(name: str) -> None:
    if plain_name(name) in (ALL, *routines()):
        return
    try:
        _core._kernel_name(name)
    except ValueError:
        kernels = [family.name for family in families()]
        nearest = _core._nearest_name(name, (*routines(), *kernels, *_STAND_INS, ALL))
        known = f"; the kernels are {', '.join(kernels)}; the routines are {', '.join(routines())}"
        hint = f". Did you mean {nearest!r}?" if nearest else known
        raise ValueError(f"unknown kernel {name!r}{hint}") from None


def with_stand_in(question: Question) -> Question:
    """The question about the kernel or routine that does the work, in the layout that it gets."""
    name = plain_name(question.kernel)
    if name in _WITHOUT_PARAMETERS:
        raise ValueError(f"{name} has no parameters to tune")
    if name not in _STAND_INS:
        if name is not None:
            _require_known(question.kernel)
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
