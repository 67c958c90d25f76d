"""What `python -m clblast check` runs: calls of every routine, and their exact results."""

from clblast._check import extras, level1, level2, level3

BUILDERS = level1.BUILDERS | level2.BUILDERS | level3.BUILDERS | extras.BUILDERS


def applies(routine: str, dtype: str) -> bool:
    if routine == "gemm_bfloat16":
        return dtype == "float32"  # which is its output's
    return routine != "rotmg" or "complex" not in dtype
