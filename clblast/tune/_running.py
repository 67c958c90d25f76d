"""What the function and the command share: from a question to a result."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread
from typing import SupportsIndex, TypeVar

from clblast._parameters import Question
from clblast.tune._device_search import DeviceSearch
from clblast.tune._pool import PoolOptions
from clblast.tune._progress import showing
from clblast.tune._result import TuningResult, TuningResults
from clblast.tune._search import Search
from clblast.tune._stand_ins import ALL, plain_name

_Result = TypeVar("_Result")


def means_all(kernel: object) -> bool:
    return plain_name(kernel) == ALL


def make_search(
    question: Question, fraction: float | None, seconds: float | None, seed: SupportsIndex
) -> Search | DeviceSearch:
    kind = DeviceSearch if means_all(question.kernel) else Search
    return kind(question, fraction, seconds, seed)


def _run_until_ctrl_c(work: Callable[[Event], _Result]) -> _Result:
    """Works in a thread, so that Ctrl-C sets the event but never raises in the work's midst."""
    is_listening, stop = Event(), Event()
    future: Future[_Result] = Future()

    def run() -> None:
        is_listening.wait()
        try:
            future.set_result(work(stop))
        except BaseException as error:
            future.set_exception(error)

    thread = Thread(target=run)  # not an executor's, which would keep a daemon's program alive
    try:
        thread.start()
        while thread.is_alive():
            try:
                is_listening.set()
                time.sleep(0.01)
            except KeyboardInterrupt:
                stop.set()
    finally:
        stop.set()  # a signal's handler may have raised something else
        is_listening.set()
        if thread.is_alive():
            thread.join()
    return future.result()


def run_search(
    search: Search | DeviceSearch, workers: PoolOptions, progress: bool | None
) -> TuningResult | TuningResults:
    def run(stop: Event) -> TuningResult | TuningResults:
        with workers.open() as pool:
            return search.run(pool, show, stop)

    with showing(search.name, search.forecast(workers), progress) as show:
        return _run_until_ctrl_c(run)
