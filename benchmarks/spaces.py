"""Recorded timings of whole search spaces, on which the search is replayed.

`python benchmarks/spaces.py KERNEL DTYPE M N K FILE` records one on the default device.
"""

import itertools
import json
import math
import sys
from pathlib import Path

import numpy as np

import clblast

FORMAT = 1
RECORDINGS = sorted(Path(__file__).with_name("recordings").glob("*.json"))
METHOD = (
    "clblast.tune(kernel, m, n, k, fraction=1, dtype=dtype): each valid set was checked, and timed "
    "once as the tuner does it. nanoseconds runs over the product of the parameters' values, the "
    "last fastest; null is an invalid set or one that was not reached, and 0 one that failed."
)


def record(kernel: str, dtype: str, m: int, n: int, k: int) -> dict[str, object]:
    result = clblast.tune(kernel, m, n, k, fraction=1, dtype=dtype)
    if result.interrupted:
        sys.exit(f"interrupted after {len(result.trials)} of {result.space_size} sets")
    print(result, file=sys.stderr)
    times = {
        tuple(trial[name] for name in result): 0 if trial["error"] else trial["call_time"] * 1e9
        for trial in result.trials
    }
    values = {name: sorted({trial[name] for trial in result.trials}) for name in result}
    every_set = itertools.product(*values.values())
    return {
        "format": FORMAT,
        "method": METHOD,
        "device": f"{result.device.name}, {result.device.driver}",
        "problem": f"{result.kernel} {dtype} {m}x{n}x{k}",
        "valid_sets": result.space_size,
        "parameters": values,
        "nanoseconds": [round(times[each]) if each in times else None for each in every_set],
    }


def load(path: Path) -> tuple[str, np.ndarray]:
    """The problem, and its seconds by parameter: NaN for an invalid set, infinite for a failure."""
    recording = json.loads(path.read_text())
    if recording["format"] != FORMAT:
        raise ValueError(f"{path} has format {recording['format']}, and not {FORMAT}")
    seconds = np.array(recording["nanoseconds"], float) * 1e-9
    seconds[seconds == 0] = math.inf
    return recording["problem"], seconds.reshape([*map(len, recording["parameters"].values())])


if __name__ == "__main__":
    kernel, dtype, *sizes, file = sys.argv[1:]
    recording = record(kernel, dtype, *map(int, sizes))
    Path(file).write_text(json.dumps(recording, separators=(",", ":")) + "\n")
