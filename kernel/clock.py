"""The clock that the kernel is handed."""

from __future__ import annotations

import time

SECOND_US = 1_000_000


class Clock:
    def now_us(self) -> int:
        """UTC, for what is stored."""
        return time.time_ns() // 1000

    def elapsed(self) -> float:
        """Seconds that never run backwards, for what is not."""
        return time.monotonic()
