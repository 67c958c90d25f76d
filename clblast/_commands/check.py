"""Test every routine on a device, and print a report for a bug tracker."""

import argparse
import os
import platform
import textwrap
import time
from collections import Counter
from contextlib import closing, suppress

import numpy as np

import clblast
from clblast._check.cases import NAMES, Trial, applies
from clblast._check.trial import Outcome, describe
from clblast._check.workers import outcomes
from clblast._commands import DEVICE_HELP, FAILED, INTERRUPTED
from clblast._devices import describe_device
from clblast._parameters import DTYPES
from clblast._tables import Table, format_bytes, text_table

_SMALL, _MEDIUM = 37, 392  # on both sides of the sizes at which most routines change kernels
_FAULTS_SHOWN = 20


def _routine(text: str) -> str:
    if (name := text.lower()) not in NAMES:
        raise argparse.ArgumentTypeError(f"{text!r} is none of {', '.join(NAMES)}")
    return name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("routines", nargs="*", type=_routine, metavar="ROUTINE", help="only these")
    add("--dtype", action="append", type=str.lower, choices=DTYPES, help="only this; may repeat")
    add("--device", help=DEVICE_HELP)
    add("--small", action="store_true", help="only the small calls, as for a simulator")


def _trials(dtype: str, device: clblast.Device, options: argparse.Namespace) -> list[Trial]:
    routines = [name for name in dict.fromkeys(options.routines or NAMES) if applies(name, dtype)]
    trials = [Trial(name, dtype, _SMALL, is_turned=True) for name in routines]
    if options.small:
        return trials
    trials += [Trial(name, dtype, _MEDIUM, is_turned=False) for name in routines]
    # The fastest kernels serve only products that fill the device.
    large = 2048 if device._facts()["compute_units"] > 64 else 1024
    return trials + [Trial("gemm", dtype, large, is_turned=False)] * ("gemm" in routines)


def _shares(device: clblast.Device, options: argparse.Namespace) -> list[list[Trial]]:
    for dtype in options.dtype or []:
        clblast.explain("copy", np.ones(1, dtype), device=device)  # refuses what the device lacks
    dtypes = filter(device.supports, dict.fromkeys(options.dtype or DTYPES))
    if shares := [trials for dtype in dtypes if (trials := _trials(dtype, device, options))]:
        return shares
    raise ValueError(
        f"{', '.join(options.routines)} cannot be checked in {', '.join(options.dtype)}"
    )


def _setting(device: clblast.Device) -> Table:
    facts = device._facts()
    limits = f"{facts['max_group_size']} work-items, {format_bytes(facts['local_bytes'])} local"
    software = f"Python {platform.python_version()}, NumPy {np.__version__}"
    rows = [
        ["clblast", f"{clblast.__version__}, {software}"],
        ["System", platform.platform()],
        ["Device", device.name],
        *describe_device(device).rows,
        ["Work-groups", limits],
    ]
    if (vendor := os.environ.get("CLBLAST_VENDOR_KERNELS")) is not None:
        rows.append(["Environment", f"CLBLAST_VENDOR_KERNELS={vendor!r}"])
    return Table(rows)


def _summary(results: list[Outcome]) -> Table:
    rows = []
    for dtype in DTYPES:
        if own := [each for each in results if each.trial.dtype == dtype]:
            failed = sum(bool(each.fault) for each in own)
            worst = max(own, key=lambda each: each.error_share)
            error = f"{worst.error_share:.0%} of its bound, in {worst.trial.routine}"
            rows.append([dtype, str(len(own) - failed), str(failed), error * (failed < len(own))])
    return Table(rows, ["dtype", "Passed", "Failed", "Largest error that passed"], range(1, 3))


def _print_faults(faulty: list[Outcome], device: clblast.Device) -> None:
    for each in faulty[:_FAULTS_SHOWN]:
        lines = [str(each.fault), *describe(each.trial, device)]
        print(f"\nFAILED: {each.trial.routine} in {each.trial.dtype}")
        print(textwrap.indent("\n".join(lines), "  "))
    if rest := Counter(each.trial.routine for each in faulty[_FAULTS_SHOWN:]):
        counts = ", ".join(f"{name} ({count})" for name, count in rest.items())
        print("\n" + textwrap.fill(f"FAILED too: {counts}", 100, subsequent_indent="  "))


def _collect(shares: list[list[Trial]], device: clblast.Device) -> list[Outcome]:
    """After Ctrl-C, the outcomes so far."""
    from clblast._progress import passing_bar

    results = []
    with suppress(KeyboardInterrupt), closing(outcomes(shares, device)) as coming:
        for outcome in passing_bar(iterable=coming, total=sum(map(len, shares)), unit="call"):
            results.append(outcome)
    return sorted(results, key=lambda each: each.trial)


def run(options: argparse.Namespace) -> int:
    os.environ.pop("CLBLAST_MATH", None)  # the error bounds are those of the default
    device = clblast._core._find_device(options.device)
    shares = _shares(device, options)
    print(text_table(_setting(device)), end="\n\n", flush=True)
    start = time.monotonic()
    results = _collect(shares, device)
    seconds, left = time.monotonic() - start, sum(map(len, shares)) - len(results)

    print(text_table(_summary(results)))
    for warning in dict.fromkeys(text for each in results for text in each.warnings):
        print(f"\nWarning: {warning}")
    faulty = [each for each in results if each.fault]
    _print_faults(faulty, device)
    ending = f" It was interrupted with {left} to go." * bool(left)
    print(
        f"\n{len(results) - len(faulty)} of {len(results)} calls passed in {seconds:.0f} s.{ending}"
    )
    return INTERRUPTED if left else FAILED if faulty else 0
