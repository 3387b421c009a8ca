"""What the terminal of `brain up` shows."""

from __future__ import annotations

import logging
import threading
from collections import Counter

from brain.contracts.core.ids import type_of
from brain.kernel.log import log

_OUTAGE_QUIET_SECONDS = 5.0
_WINDOW_SECONDS = 60.0
_ALIKE_MAX = 10


class _Repeats(logging.Filter):
    """One trouble may be met thousands of times a second. A few lines show it, and the rest are counted."""

    def __init__(self) -> None:
        self._outage_shown_at: dict[object, float] = {}
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._last_shown: dict[tuple[object, ...], str] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if "database failed" in str(record.msg):
            if abs(record.created - self._outage_shown_at.get(record.msg, 0)) < _OUTAGE_QUIET_SECONDS:
                return False
            self._outage_shown_at[record.msg] = record.created
            return True
        if record.funcName == self.end_window.__name__:
            return True
        # Lines are alike if one place logs them about one type and error. The first value names the neuron.
        subject = type_of(str(record.args[0])) if isinstance(record.args, tuple) and record.args else None
        kind = record.pathname, record.lineno, subject, record.exc_info and record.exc_info[0]
        if not self._counts:
            timer = threading.Timer(_WINDOW_SECONDS, self.end_window)
            timer.daemon = True
            timer.start()
        self._counts[kind] += 1
        if (count := self._counts[kind]) == _ALIKE_MAX:
            line = self._last_shown[kind] = record.getMessage()
            record.msg, record.args = f"{line} (For a minute, more like this are only counted.)", ()
        return count <= _ALIKE_MAX

    def end_window(self) -> None:
        counts, self._counts = self._counts, Counter()
        last_shown, self._last_shown = self._last_shown, {}
        for kind, line in last_shown.items():
            if counts[kind] > _ALIKE_MAX:
                log.warning("%s more lines in a minute were like: %s", f"{counts[kind] - _ALIKE_MAX:,}", line)


def show_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    handler.addFilter(_Repeats())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.raiseExceptions = False  # A full disk must not turn each line into a traceback.
