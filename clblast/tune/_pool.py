"""The pool of worker processes that runs a search's trials.

Many workers compile at once, and one at a time uses the device. One that crashes or overruns its
time limit fails its job, and is replaced.
"""

import math
import operator
import os
import sys
import threading
import time
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from enum import Enum
from multiprocessing import connection
from numbers import Real
from typing import Any, SupportsIndex

from clblast import _core
from clblast._parameters import Question
from clblast._system import MOST_WORKERS, describe_exit
from clblast.tune._worker import LOST, Job, Reply, Setting, start

USUAL_MOST_WORKERS = 14
MOST_OPENING = 4  # drivers open a device for one process at a time
MOST_FAILED_STARTS = 3
DRIVER_BYTES = 512 << 20  # about what a context takes
POLL_SECONDS = 0.05
EXIT_SECONDS = 0.25  # for which a killed worker is awaited

# The time limits for compiling and measuring also allow for a few very slow calls.
OPEN_SECONDS, COMPILE_SECONDS, MEASURE_SECONDS = 120, 20, 3
SLOWEST_RATIO = 100  # to the best call so far
SLOWEST_UNIT_RATE = 0.02  # without one: GFLOP/s or GB/s of a compute unit

# A job, its status, the seconds of a call, its error, and how long it kept a worker busy.
_Outcome = tuple[Job | None, int, float, str, float]


def _core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class PoolOptions:
    """How many workers to use, and how long one step of a trial may take. None suits the case."""

    def __init__(self, count: SupportsIndex | None, trial_seconds: float | None) -> None:
        if not isinstance(count, SupportsIndex | None):
            raise TypeError(f"workers must be an integer, not {count!r}")
        self.count = None if count is None else operator.index(count)
        if self.count is not None and not 0 <= self.count <= MOST_WORKERS:
            raise ValueError(f"workers is {count}, but must be from 0 to {MOST_WORKERS}")
        if not isinstance(trial_seconds, Real | None):
            raise TypeError(f"trial_seconds must be a real number, not {trial_seconds!r}")
        if trial_seconds is not None and not 0 < trial_seconds <= math.inf:
            raise ValueError(f"trial_seconds is {trial_seconds}, but must be above 0")
        if trial_seconds is not None and self.count == 0:
            raise ValueError("trial_seconds needs a worker process to stop, but workers is 0")
        self.trial_seconds = trial_seconds
        # A frozen application's executable would start the application again, and not a worker.
        if count is None and (getattr(sys, "frozen", False) or not sys.executable):
            self.count = 0

    def size(self, question: Question) -> int:
        """Each worker has operands and a workspace. Together they leave half the memory free."""
        if self.count is not None:
            return max(self.count, 1)
        _, operand_bytes, _ = _core._costs(question)
        memory = _core._find_device(question.device)._facts()["global_bytes"]
        fitting = int(memory / 2 / (2 * operand_bytes + DRIVER_BYTES))
        return max(1, min(fitting, _core_count(), USUAL_MOST_WORKERS))

    def pace(self, question: Question) -> float:
        """Roughly, the seconds that each trial adds to a search."""
        *_, trial_seconds = _core._costs(question)
        return trial_seconds / min(self.size(question), _core_count())

    def open(self) -> AbstractContextManager["WorkerPool | None"]:
        """Without a pool, the core runs the trials itself."""
        return nullcontext() if self.count == 0 else closing(WorkerPool(self))


class State(Enum):
    """Those that await a reply have the name of their step as a value."""

    OPENING = "open"
    IDLE = 0
    COMPILING = "compile"
    QUEUED = 1  # for the device
    MEASURING = "measure"


class Worker:
    """The pool's handle on one process."""

    def __init__(self) -> None:
        self.pipe, theirs = connection.Pipe()
        with theirs:
            self._group = start(theirs.fileno())
        # A GPU's driver can hold a killed process for seconds, so a thread waits for it.
        self.reaper = threading.Thread(target=self._group.leader.wait, daemon=True)
        self.state = State.IDLE
        self.setting: Setting | None = None  # of the operands that it has, or is making
        self.job: Job | None = None
        self.cost = 0.0  # of the job so far
        self.started = self._limit = self._deadline = 0.0  # of the latest step
        self._paused_at: float | None = None

    def send(self, state: State, argument: Setting | Job | None, limit: float) -> None:
        self.state, self.started, self._limit = state, time.monotonic(), limit
        self._deadline = self.started + limit
        with suppress(ConnectionError):  # which `poll` then reports as a crash
            self.pipe.send((state.value, argument))

    def poll(self) -> Reply | None:
        """The reply, if the step has ended in any way."""
        try:
            if self.pipe.poll():
                reply: Reply = self.pipe.recv()
                return reply
        except (EOFError, OSError):
            return Reply.lost(f"the worker crashed ({self._cause_of_exit()})")
        is_working = self.state not in (State.IDLE, State.QUEUED) and self._paused_at is None
        if is_working and time.monotonic() > self._deadline:
            return Reply.lost(f"timed out after {self._limit:.3g} s")
        return None

    def set_paused(self, pauses: bool) -> None:
        if pauses and self._paused_at is None:
            self._group.pause()
            self._paused_at = time.monotonic()
        elif not pauses and self._paused_at is not None:
            self._group.resume()
            self._deadline += time.monotonic() - max(self._paused_at, self.started)
            self._paused_at = None

    def kill(self) -> None:
        if not self.pipe.closed:
            self._group.kill()
            self.pipe.close()
            self.reaper.start()

    def _cause_of_exit(self) -> str:
        self.kill()
        self.reaper.join(EXIT_SECONDS)
        code = self._group.leader.returncode
        return "cause unknown" if code is None else describe_exit(code)


class WorkerPool:
    """The core's search calls the public methods, which are those of csrc/tuner/runner.h.

    Workers start when they are needed, and serve any number of searches on one device.
    """

    def __init__(self, options: PoolOptions) -> None:
        self._options = options
        self._workers: list[Worker] = []

    def begin(self, question: Question, shape: dict[str, Any]) -> None:
        question = question._replace(**shape)
        self._setting = Setting.of(question)
        facts, (work, _, _) = self._setting.device_facts, _core._costs(question)
        self._is_cpu = facts["type"] == "cpu"
        self._slowest_call = work / (SLOWEST_UNIT_RATE * facts["compute_units"])
        self._size = self._options.size(question)
        self._failed_starts = 0
        self._remove(self._workers[self._size :])

    def has_room(self, wanted: int) -> bool:
        if self._free_workers():
            return True
        while self._add_worker(wanted):
            pass
        return False

    def submit(self, *fields: Any) -> None:
        worker = self._free_workers()[0]
        # Jobs that come one at a time go to one worker, which then has their programs.
        self._workers.sort(key=lambda each: each is not worker)
        worker.job, worker.cost = Job(*fields), 0
        self._start_step(worker, State.COMPILING)

    def wait(self) -> _Outcome | None:
        self._grant_device()
        connection.wait([worker.pipe for worker in self._workers], POLL_SECONDS)
        for worker in self._workers:
            if reply := worker.poll():
                return self._end_step(worker, reply)
        return None

    def cancel(self) -> None:
        """A GPU's workers are slow to start and harmless while they compile, so they go on."""
        self._remove(self._in(State.MEASURING))
        if self._is_cpu:
            self._remove(self._in(State.OPENING, State.COMPILING))
        for worker in self._workers:
            worker.job = None
            if worker.state is State.QUEUED:
                worker.state = State.IDLE

    def close(self) -> None:
        self._remove(self._workers.copy())

    def _in(self, *states: State) -> list[Worker]:
        return [worker for worker in self._workers if worker.state in states]

    def _free_workers(self) -> list[Worker]:
        return [worker for worker in self._in(State.IDLE) if worker.setting is self._setting]

    def _remove(self, workers: list[Worker]) -> None:
        deadline = time.monotonic() + EXIT_SECONDS
        for worker in workers:
            self._workers.remove(worker)
            worker.kill()
        for worker in workers:
            worker.reaper.join(deadline - time.monotonic())

    def _add_worker(self, wanted: int) -> bool:
        """Gets one more ready for the problem, if that is of use. One that runs already is best."""
        current = [worker for worker in self._workers if worker.setting is self._setting]
        useful = sum(worker.state is not State.COMPILING or bool(worker.job) for worker in current)
        if useful >= wanted:
            return False
        spare = next((worker for worker in self._in(State.IDLE) if worker not in current), None)
        worker = spare or self._start_worker(is_needed=useful == 0)
        if worker:
            worker.setting = self._setting
            worker.send(State.OPENING, self._setting, OPEN_SECONDS)
        return worker is not None

    def _start_worker(self, is_needed: bool) -> Worker | None:
        if len(self._workers) >= self._size or len(self._in(State.OPENING)) >= MOST_OPENING:
            return None
        if self._failed_starts >= MOST_FAILED_STARTS and not is_needed:
            return None
        try:
            self._workers.append(Worker())
        except OSError as error:
            if not self._workers:
                raise OSError(f"could not start {sys.executable!r}: {error.strerror}") from None
            self._failed_starts = MOST_FAILED_STARTS
            return None
        return self._workers[-1]

    def _start_step(self, worker: Worker, state: State) -> None:
        job = worker.job
        assert job is not None
        base = COMPILE_SECONDS if state is State.COMPILING else MEASURE_SECONDS
        known = job.estimate or job.to_beat
        calls = SLOWEST_RATIO * known if math.isfinite(known) else self._slowest_call
        usual_limit = min(base, job.compile_limit or base) + calls
        worker.send(state, job, self._options.trial_seconds or usual_limit)

    def _grant_device(self) -> None:
        """To the worker that has waited longest. On a CPU, the others would take its cores."""
        candidates = self._in(State.MEASURING) or self._in(State.QUEUED)
        owner = min(candidates, key=lambda worker: worker.started, default=None)
        for worker in self._workers:
            worker.set_paused(self._is_cpu and owner not in (None, worker))
        if owner and owner.state is State.QUEUED:
            self._start_step(owner, State.MEASURING)

    def _end_step(self, worker: Worker, reply: Reply) -> _Outcome | None:
        state, job = worker.state, worker.job
        worker.cost += time.monotonic() - worker.started
        if job and state is State.COMPILING and reply.status == 0:
            worker.state = State.QUEUED
            return None
        worker.state, worker.job = State.IDLE, None
        if reply.is_fatal:
            self._remove([worker])
            if state is State.OPENING and worker.setting is self._setting:
                return self._fail_to_open(reply)
        return (job, reply.status, reply.seconds, reply.error, worker.cost) if job else None

    def _fail_to_open(self, reply: Reply) -> _Outcome | None:
        """The device may have no room for another worker. Those that it has then do the work."""
        is_lost = reply.status == LOST
        self._failed_starts += 1 if is_lost else MOST_FAILED_STARTS
        opened = (worker for worker in self._workers if worker.state is not State.OPENING)
        can_work = any(worker.setting is self._setting for worker in opened)
        if can_work or self._failed_starts < MOST_FAILED_STARTS:
            return None
        error = f"the trials could not begin: {reply.error}" if is_lost else reply.error
        return None, reply.status, reply.seconds, error, 0
