"""Tune kernels for this machine's device, and save the results for every later program."""

import argparse
import json
import math
import signal
import sys
import warnings
from typing import Any, NoReturn

from clblast import _core
from clblast._parameters import PRECISIONS, Question, families, format_parameters
from clblast.tune._result import Problem, TuningResult
from clblast.tune._search import Search

PROGRAM = "python -m clblast.tune"
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def complain(kind: str, message: object) -> None:
    print(f"{PROGRAM}: {kind}: {' '.join(str(message).split())}", file=sys.stderr)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain("error", message)
        sys.exit(BAD_INPUT)


def make_parser() -> Parser:
    parser = Parser(prog=PROGRAM, description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add(
        "kernels",
        nargs="*",
        metavar="KERNEL",
        help="a kernel, or a routine such as gemm for the best of its kernels",
    )
    add("--list", action="store_true", help="list the kernels and their parameters")
    add("--show", action="store_true", help="show the parameters in force, and their source")
    add("--json", action="store_true", help="print one JSON object for each kernel")

    problem = parser.add_argument_group("the problem")
    add = problem.add_argument
    add("-m", type=int, help="rows of the output, or of gemv's matrix")
    add("-n", type=int, help="its columns, or a vector's length")
    add("-k", type=int, help="gemm's inner size")
    add("--batch", type=int, help="the number of matrices in one call")
    add("--dtype", type=str.lower, help="default: float32")
    add("--precision", type=int, choices=PRECISIONS, help="the dtype, as CLBlast names it")
    add("--trans-a", action="store_true", help="the first operand is transposed")
    add("--trans-b", action="store_true", help="the second operand is transposed")
    add("--math", type=str.lower, help="accurate, ieee or fast")
    add("--device", help="an index, gpu, cpu or part of a name")

    add = parser.add_argument_group("the search, for each kernel").add_argument
    add("--fraction", type=float, help="the share of the valid sets to try, above 0 and at most 1")
    add("--seconds", type=float, help="the time to take; 60 unless there is a fraction")
    add("--seed", type=int, default=0, help="for the search's random choices")
    add("--no-save", action="store_true", help="only print the result")
    return parser


def question_of(kernel: str, options: argparse.Namespace) -> Question:
    dtype = PRECISIONS.get(options.precision, options.dtype)
    if options.dtype is not None and _core._dtype_name(options.dtype) != _core._dtype_name(dtype):
        raise ValueError(
            f"--precision {options.precision} is {dtype}, but --dtype is {options.dtype}"
        )
    shape = (options.m, options.n, options.k, options.batch, options.trans_a, options.trans_b)
    return Question(kernel, options.device, dtype, *shape, options.math)


def list_kernels(options: argparse.Namespace) -> None:
    routines = {family.operation for family in families()} - {"copy"}  # which names a kernel too
    names = {
        name.lower() if name.lower() in routines else _core._kernel_name(name)
        for name in options.kernels
    }
    for family in families():
        if names and not names & {family.name, family.operation}:
            continue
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
    if not questions:
        _core._in_force(question_of("gemm", options))  # refuses bad options, which `serves` hides
        every = (question_of(family.name, options) for family in families())
        questions = list(filter(serves, every))
    for question, (kernel, parameters, source) in [(q, _core._in_force(q)) for q in questions]:
        if options.json:
            print(json.dumps({"kernel": kernel, "parameters": parameters, "source": source}))
            continue
        problem = Problem(*_core._check_tuning(question, None, None))
        print(
            f"{kernel} {_core._dtype_name(question.dtype)} {problem.describe()} (source: {source})"
        )
        print(f"  {format_parameters(parameters)}")


def as_json(search: Search, result: TuningResult) -> dict[str, Any]:
    return {
        "kernel": result.kernel,
        "parameters": result,
        "dtype": search.question.dtype,
        "device": result.device.name,
        **search.problem.shape,
        "math": search.problem.math,
        "call_time": result.call_time,
        "rate": result.rate,
        "unit": result.unit,
        "speedup": result.speedup if math.isfinite(result.speedup) else None,
        "trials": len(result.trials),
        "elapsed": result.elapsed,
    }


def tune_kernels(options: argparse.Namespace) -> int:
    # All are checked first, so that a slip in the last name does not show only after an hour.
    searches = [
        Search(question_of(kernel, options), options.fraction, options.seconds, options.seed)
        for kernel in options.kernels
    ]
    notes = sys.stderr if options.json else sys.stdout
    for search in searches:
        result = search.run(progress=None)
        print(json.dumps(as_json(search, result)) if options.json else result, flush=True)
        print("  not saved" if options.no_save else f"  saved in {result.save()}", file=notes)
        if result.interrupted:
            return INTERRUPTED
    return 0


def run(options: argparse.Namespace) -> int:
    if options.list:
        list_kernels(options)
    if options.show:
        show_kernels(options)
    if options.list or options.show:
        return 0
    if not options.kernels:
        raise ValueError("name a kernel or a routine, such as gemm; --list shows the kernels")
    return tune_kernels(options)


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # ends quietly under `| head`
    warnings.showwarning = lambda message, *where, **more: complain("warning", message)
    options = make_parser().parse_intermixed_args()
    try:
        return run(options)
    except (ValueError, TypeError, MemoryError) as error:
        complain("error", error)
        return BAD_INPUT
    except (_core.Error, OSError) as error:
        complain("error", error)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
