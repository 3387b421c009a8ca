"""Watches the memory of a brain's hosts, and ends the brain before it fills the machine."""

from __future__ import annotations

import threading
from contextlib import suppress

import psutil

from benchmarks.processes import family

_AVAILABLE_BYTES_MIN = 1.5e9
_PAUSE_SECONDS = 0.25


class MemoryWatch:
    def __init__(self, gateway_pid: int) -> None:
        self.host_mb_max = 0.0
        self.has_ended_brain = False
        self._gateway_pid = gateway_pid
        self._seen: set[psutil.Process] = set()
        self._is_closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Also ends what is left of the brain, since a gateway that had to be killed cannot stop Ray."""
        self._is_closed.set()
        self._thread.join()
        self._end_brain()

    def _watch(self) -> None:
        while not self._is_closed.wait(_PAUSE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                self._seen.update(family(self._gateway_pid))
            self._seen = {process for process in self._seen if process.is_running()}
            self.host_mb_max = max([self.host_mb_max, *map(_host_mb, self._seen)])
            if psutil.virtual_memory().available < _AVAILABLE_BYTES_MIN:
                self.has_ended_brain = True
                self._end_brain()

    def _end_brain(self) -> None:
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _host_mb(process: psutil.Process) -> float:
    """The private memory of a Ray worker, and 0 for any other process."""
    with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
        if process.name().startswith("ray::"):
            memory = process.memory_info()
            return float(memory.rss - memory.shared) / 1e6
    return 0.0
