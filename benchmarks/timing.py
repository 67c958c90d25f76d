"""Timing whole calls, queued one after another, in rounds that the libraries take in turn."""

import statistics
import time
from dataclasses import dataclass

from operands import ON_CPU, PEER
from peers import Call

import clblast

# A CPU is shared with the rest of the system, so its timings need more rounds.
ROUNDS = 15 if ON_CPU else 9
ROUND_SECONDS = 0.02 if ON_CPU else 0.01


@dataclass
class Contender:
    call: Call
    synchronize: Call

    def seconds_per_call(self, calls: int) -> float:
        call = self.call
        start = time.perf_counter()
        for _ in range(calls):
            call()
        self.synchronize()
        return (time.perf_counter() - start) / calls

    def take_turn(self, calls: int) -> float:
        """A GPU takes time to switch between the libraries' contexts, so that goes untimed."""
        if not ON_CPU:
            self.seconds_per_call(1)
        return self.seconds_per_call(calls)

    def calls_in(self, seconds: float) -> int:
        """Warm up, and find how many calls take that long."""
        self.seconds_per_call(1)
        calls = 1
        while (each := self.seconds_per_call(calls)) * calls < seconds / 8:
            calls *= 4
        return max(1, round(seconds / each))


def medians(contenders: list[Contender], rounds: int, seconds: float) -> list[float]:
    turns = [(contender, contender.calls_in(seconds)) for contender in contenders]
    times = [[each.take_turn(calls) for each, calls in turns] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def time_both(
    ours: Call, peers: Call, seconds: float = ROUND_SECONDS, rounds: int = ROUNDS
) -> list[float]:
    """The seconds that one of our calls takes, and one of the peer's."""
    PEER.synchronize()
    contenders = [
        Contender(ours, clblast.default_device().synchronize),
        Contender(peers, PEER.synchronize),
    ]
    return medians(contenders, rounds, seconds)
