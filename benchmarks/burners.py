"""A counter whose turn keeps a core busy."""

import time

from benchmarks.counters import Add, Count
from brain import Neuron, handles

BURN_SECONDS = 0.002


class Burner(Neuron[Count], alias="bench.burner"):
    @handles
    def add(self, add: Add) -> None:
        # By the thread's own CPU time, so that waiting for a core or for the GIL does not count as work.
        until = time.thread_time() + BURN_SECONDS
        while time.thread_time() < until:
            pass
        self.state.total += add.amount
