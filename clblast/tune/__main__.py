"""Tune kernels for this machine's device, and save the results for every later program."""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any, TextIO

from clblast import _core
from clblast._commands import DEVICE_HELP, INTERRUPTED, Parser, run_command
from clblast._parameters import PRECISIONS, Family, Question, families, format_parameters
from clblast.tune._moving import export_file, import_files, is_standard_output, reset
from clblast.tune._pool import PoolOptions
from clblast.tune._progress import announce
from clblast.tune._result import Problem, TuningResult, TuningResults
from clblast.tune._running import make_search, means_all, run_search
from clblast.tune._stand_ins import plain_name, routines, with_stand_in


def add_actions(parser: Parser) -> None:
    add = parser.add_argument_group("instead of tuning").add_argument
    add("--list", action="store_true", help="list the kernels and their parameters")
    add("--show", action="store_true", help="show the parameters in force, and their source")
    add("--reset", action="store_true", help="forget the device's saved results, or KERNEL's")

    add = parser.add_argument_group("moving saved results").add_argument
    add("--export", type=Path, metavar="FILE", help="write the device's to a file")
    add(
        "--import",
        dest="imports",
        type=Path,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="save the rows of exported files, or of the JSON that CLBlast's tuners write",
    )


def kernel_size(text: str) -> int | tuple[int, int]:
    down, cross, across = text.lower().partition("x")
    return (int(down), int(across)) if cross else int(down)


def add_problem(parser: Parser) -> None:
    add = parser.add_argument_group("the problem").add_argument
    add("-m", type=int, help="rows of the output, or of gemv's matrix")
    add("-n", type=int, help="its columns, or a vector's length")
    add("-k", type=int, help="gemm's inner size")
    add("--batch", type=int, help="the number of matrices in one call")
    add("--kernel-size", type=kernel_size, help="a convolution's window, such as 5 or 1x7")
    add("--dtype", type=str.lower, help="default: float32")
    add("--precision", type=int, choices=PRECISIONS, help="the dtype, as CLBlast names it")
    add("--trans-a", action="store_true", help="the first operand is transposed")
    add("--trans-b", action="store_true", help="the second operand is transposed")
    add("--math", type=str.lower, help="accurate, ieee or fast")
    add("--device", help=DEVICE_HELP)


def add_search(parser: Parser) -> None:
    add = parser.add_argument_group("the search, for each kernel").add_argument
    add("--fraction", type=float, help="the share of the valid sets to try, above 0 and at most 1")
    add("--seconds", type=float, help="the time to take; 60 unless there is a fraction")
    add("--seed", type=int, default=0, help="for the search's random choices")
    add("--workers", type=int, help="the processes that compile at once; 0 runs trials in this one")
    add("--trial-seconds", type=float, help="how long a candidate may compile, or run")
    add("--no-save", action="store_true", help="only print the result")


def make_parser() -> Parser:
    parser = Parser(prog="python -m clblast.tune", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    kinds = "a kernel; a routine such as gemm, for the best of its kernels; or all"
    add("kernels", nargs="*", metavar="KERNEL", help=kinds)
    add("--json", action="store_true", help="print one JSON object for each KERNEL")
    add_actions(parser)
    add_problem(parser)
    add_search(parser)
    return parser


def dtype_of(options: argparse.Namespace) -> str | None:
    dtype: str | None = PRECISIONS.get(options.precision, options.dtype)
    if options.dtype is not None and _core._dtype_name(options.dtype) != _core._dtype_name(dtype):
        raise ValueError(
            f"--precision {options.precision} is {dtype}, but --dtype is {options.dtype}"
        )
    return None if dtype is None else _core._dtype_name(dtype)


def question_of(kernel: str, options: argparse.Namespace) -> Question:
    shape = (options.m, options.n, options.k, options.batch, options.trans_a, options.trans_b)
    question = Question(kernel, options.device, dtype_of(options), *shape, options.math)
    return with_stand_in(question._replace(kernel_size=options.kernel_size))


def named_families(options: argparse.Namespace) -> list[Family]:
    """A routine names all of its families, and no name at all names every family."""
    kernels = [question_of(kernel, options).kernel for kernel in options.kernels]
    if not kernels or any(map(means_all, kernels)):
        return families()
    names = {
        plain if (plain := plain_name(name)) in routines() else _core._kernel_name(name)
        for name in kernels
    }
    return [family for family in families() if names & {family.name, family.operation}]


def text_stream(options: argparse.Namespace) -> TextIO:
    """An export to standard output has that to itself."""
    return sys.stderr if options.export and is_standard_output(options.export) else sys.stdout


def note(options: argparse.Namespace, text: str) -> None:
    print(text, file=sys.stderr if options.json else text_stream(options))


def list_kernels(options: argparse.Namespace) -> None:
    for family in named_families(options):
        if options.json:
            ranges = {parameter.name: parameter.searched for parameter in family.parameters}
            print(json.dumps({"kernel": family.name, "parameters": ranges}))
            continue
        print(f"{family.name} ({family.operation})")
        for name, least, most, searched, optional in family.parameters:
            allowed = f"{least} to {most}" + (", optional" if optional else "")
            print(f"  {name:<24} {allowed:<22} searched: {' '.join(map(str, searched))}")


def serves(question: Question) -> bool:
    try:
        _core._in_force(question)
    except ValueError:
        return False
    return True


def show_kernels(options: argparse.Namespace) -> None:
    questions = [question_of(kernel, options) for kernel in options.kernels]
    if not questions or any(map(means_all, options.kernels)):
        every = [question_of(family.name, options) for family in families()]
        questions = list(filter(serves, every)) or every  # if none serves, the first says why
    for question, (kernel, parameters, source) in [(q, _core._in_force(q)) for q in questions]:
        if options.json:
            print(json.dumps({"kernel": kernel, "parameters": parameters, "source": source}))
            continue
        problem = Problem(*_core._check_tuning(question, None, None))
        print(
            f"{kernel} {_core._dtype_name(question.dtype)} {problem.describe()} (source: {source})"
        )
        print(f"  {format_parameters(parameters)}")


def as_json(result: TuningResult | TuningResults) -> dict[str, Any]:
    effort = {"trials": len(result.trials), "elapsed": result.elapsed}
    if isinstance(result, TuningResults):
        parameters = {each.kernel: each for each in reversed(result)}  # the first problem's
        results = [as_json(each) for each in result]
        return {"kernel": "all", "parameters": parameters, "results": results, **effort}
    figures = {"call_time": result.call_time, "rate": result.rate, "speedup": result.speedup}
    return {
        "kernel": result.kernel,
        "parameters": result,
        "dtype": result._question.dtype,
        "device": result.device.name,
        **result._problem.shape,
        "math": result._problem.math,
        **{name: value if math.isfinite(value) else None for name, value in figures.items()},
        "unit": result.unit,
        **effort,
        "resumed": result.resumed,
    }


def tune_kernels(options: argparse.Namespace) -> bool:
    """False after Ctrl-C."""
    # All are checked first, so that a slip in the last name does not show only after an hour.
    searches = [
        make_search(question_of(kernel, options), options.fraction, options.seconds, options.seed)
        for kernel in options.kernels
    ]
    workers = PoolOptions(options.workers, options.trial_seconds)
    for search in searches:
        announce(search.name, search.forecast(workers), None, "--seconds")
    for search in searches:
        result = run_search(search, workers, None)
        try:
            saves = result._is_timed and not options.no_save
            fate = f"saved in {result.save()}" if saves else "not saved"
        finally:
            report = json.dumps(as_json(result)) if options.json else result
            print(report, file=text_stream(options), flush=True)
        note(options, f"  {fate}")
        if result.interrupted:
            note(options, "  the same command resumes the search")
            return False
    return True


def run(options: argparse.Namespace) -> int:
    tunes = not (options.list or options.show or options.reset)
    if tunes and not (options.kernels or options.imports or options.export):
        raise ValueError("name a kernel, a routine such as gemm, or all; --list shows the kernels")
    if options.reset and options.export:
        raise ValueError("--reset would leave nothing to --export; export first")
    if options.reset:
        device = _core._find_device(options.device)
        note(options, "\n".join(reset(device, named_families(options), dtype_of(options))))
    if options.imports:
        named = None if options.device is None else _core._find_device(options.device)
        note(options, "\n".join(import_files(options.imports, named)))
    if options.list:
        list_kernels(options)
    if options.show:
        show_kernels(options)
    if tunes and not tune_kernels(options):
        return INTERRUPTED
    if options.export:
        note(options, export_file(options.export, _core._find_device(options.device)))
    return 0


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    return run_command(parser, lambda: run(options))


if __name__ == "__main__":
    sys.exit(main())
