"""What the terminal of `brain up` shows."""

from __future__ import annotations

import logging

from brain.kernel.log import log

_QUIET_SECONDS = 5.0


class _Repeats(logging.Filter):
    """An outage is met several times a second, and is worth a line every few."""

    def __init__(self) -> None:
        self._shown_at: dict[object, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if "database failed" not in str(record.msg):
            return True
        if abs(record.created - self._shown_at.get(record.msg, 0)) < _QUIET_SECONDS:
            return False
        self._shown_at[record.msg] = record.created
        return True


def show_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    handler.addFilter(_Repeats())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.raiseExceptions = False  # A full disk must not turn each line into a traceback.
