"""Draws the README's chart: `python benchmarks/chart.py TABLE.json CHART.svg`.

The table is what `pytest benchmarks --json` wrote on a GPU.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

LABELS = {
    "gemm float32 8192^3": "float32 8192³",
    "gemm float32 4096^3": "float32 4096³",
    "gemm float32 1024^3": "float32 1024³",
    "gemm complex64 4096^3": "complex64 4096³",
    "gemm complex128 4096^3": "complex128 4096³",
    "gemm float64 8192^3": "float64 8192³",
    "60 random shapes, float32: geometric mean": "float32, random shapes",
    "60 random shapes, float16: geometric mean": "float16, random shapes",
    "gemm float32 4096^3 ieee": 'float32 4096³, math="ieee"',
    "gemm float16 4096^3": "float16 4096³",
}


def draw(table: dict, path: str) -> None:
    ratios = {row["work"]: row["ratio"] for row in table["rows"]}
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7.5, 3.8), layout="constrained")
    bars = axes.barh(list(LABELS.values()), [ratios[work] for work in LABELS], color="#2b6cb0")
    axes.bar_label(bars, fmt="%.2f", label_type="center", color="white")
    axes.axvline(1, color="black", linestyle="--", label="cuBLAS")
    axes.invert_yaxis()
    axes.legend(loc="lower right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(title=f"gemm on an {table['device']}", xlabel="speed as a multiple of cuBLAS's")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw(json.loads(Path(sys.argv[1]).read_text()), sys.argv[2])
