"""Running trials in other processes, so that a driver that crashes or hangs is reported too."""

import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait

import clblast
from clblast._check.cases import Trial
from clblast._check.trial import Outcome, run
from clblast._system import describe_exit

TRIAL_SECONDS = 300


def _serve(trials: deque[Trial], device_index: int, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    for trial in trials:
        pipe.send(run(trial, clblast.devices()[device_index]))


class _Worker:
    """A fault may leave the driver unusable, so a new process takes the trials after each."""

    def __init__(self, trials: list[Trial], device: clblast.Device) -> None:
        self.trials, self._device = deque(trials), clblast.devices().index(device)
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(self.trials, self._device, theirs))
        self._process.start()
        theirs.close()
        self._last_heard = time.monotonic()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _receive(self) -> Outcome | None:
        try:
            return self.pipe.recv() if self.pipe.poll() else None
        except (EOFError, BrokenPipeError):
            self._process.join()
            cause = describe_exit(self._process.exitcode or 0)
            return Outcome(self.trials[0], f"the process died: {cause}")

    def poll(self) -> Outcome | None:
        if (outcome := self._receive()) is None:
            if time.monotonic() - self._last_heard <= TRIAL_SECONDS:
                return None
            outcome = Outcome(self.trials[0], f"no result came in {TRIAL_SECONDS} s")
        self.trials.popleft()
        self._last_heard = time.monotonic()
        if outcome.fault and self.trials:
            self.stop()
            self._start()
        return outcome


def outcomes(
    shares: Iterable[list[Trial]], device: clblast.Device
) -> Generator[Outcome, None, None]:
    """Each share has a process, since most of the time is compiling, which takes one core."""
    with ExitStack() as stack:
        workers = []
        for trials in shares:
            workers.append(_Worker(trials, device))
            stack.callback(workers[-1].stop)
        while busy := [worker for worker in workers if worker.trials]:
            wait([worker.pipe for worker in busy], timeout=1)
            yield from filter(None, (worker.poll() for worker in busy))
