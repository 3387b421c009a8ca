"""A counter whose turn blocks, and says so."""

import time

from benchmarks.counters import Add, Count
from brain import Neuron, handles

SLEEP_SECONDS = 0.05


class Sleeper(Neuron[Count], alias="bench.sleeper"):
    @handles(blocking=True)
    def add(self, add: Add) -> None:
        time.sleep(SLEEP_SECONDS)
        self.state.total += add.amount
