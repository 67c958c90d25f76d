"""What a name tunes. A routine that has no kernels of its own has a stand-in."""

from clblast import _core
from clblast._parameters import Question, families
from clblast._routines import ROUTINES

ALL = "all"

_ON_A_CPU = {"SymvTiled": "SymvCpu", "Xgemv": "SymvCpu", "Copy": "CopyCpu"}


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
        tunable = [routine.name for routine in ROUTINES.values() if routine.tuned_as]
        nearest = _core._nearest_name(name, (*routines(), *kernels, *tunable, ALL))
        known = f"; the kernels are {', '.join(kernels)}; the routines are {', '.join(routines())}"
        hint = f". Did you mean {nearest!r}?" if nearest else known
        raise ValueError(f"unknown kernel {name!r}{hint}") from None


def with_stand_in(question: Question) -> Question:
    """The question about the kernel or routine that does the work, in the layout that it gets."""
    name = plain_name(question.kernel)
    if name is None:
        return question
    routine = ROUTINES.get(name)
    if routine is None or plain_name(routine.tuned_as) == name:
        _require_known(question.kernel)
        return question
    if (kernel := routine.tuned_as) is None:
        raise ValueError(f"{name} has no parameters to tune")
    if _core._find_device(question.device).type == "cpu":
        kernel = _ON_A_CPU.get(kernel, kernel)
    if kernel == "Copy" and question.trans_a:
        kernel = "Transpose"
    if kernel in ("ger", "trsv") and "ap" in routine.signature.parameters:  # packed by columns
        question = question._replace(trans_a=True)
    if routine.multiplies_by_a_transpose and not question.trans_a:
        question = question._replace(trans_b=True)
    return question._replace(kernel=kernel)
