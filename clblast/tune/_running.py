"""What the function and the command share: from a question to a result."""

from typing import SupportsIndex

from clblast._parameters import Question
from clblast.tune._device_search import DeviceSearch
from clblast.tune._progress import showing
from clblast.tune._result import TuningResult, TuningResults
from clblast.tune._search import Search
from clblast.tune._stand_ins import ALL, plain_name
from clblast.tune._workers import Workers


def means_all(kernel: object) -> bool:
    return plain_name(kernel) == ALL


def make_search(
    question: Question, fraction: float | None, seconds: float | None, seed: SupportsIndex
) -> Search | DeviceSearch:
    kind = DeviceSearch if means_all(question.kernel) else Search
    return kind(question, fraction, seconds, seed)


def run_search(
    search: Search | DeviceSearch, workers: Workers, progress: bool | None
) -> TuningResult | TuningResults:
    with workers.hired() as crew, showing(search.name, search.forecast(workers), progress) as show:
        return search.run(crew, show)
