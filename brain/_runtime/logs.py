"""What the terminal of `brain up` shows."""

from __future__ import annotations

import json
import logging
import site
import sysconfig
import threading
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from brain._runtime.settings import Settings
from brain.contracts.core.ids import type_of
from brain.kernel.catalog.loading import Source
from brain.kernel.log import SUBJECT_FIELDS, log, subject

_OUTAGE_QUIET_SECONDS = 5.0
_WINDOW_SECONDS = 60.0
_ALIKE_MAX = 10
_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_OF_EVERY_RECORD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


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
        about = type_of(str(record.args[0])) if isinstance(record.args, tuple) and record.args else None
        kind = record.pathname, record.lineno, about, record.exc_info and record.exc_info[0]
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


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        about = {"logger": record.name} if record.name != log.name else {}
        fields = "".join(f" {name}={value}" for name, value in (_subject() | about).items())
        first, *rest = record.message.split("\n")
        head = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname} {first}{fields and ' |'}{fields}"
        # With the indent, no text of a user's can pass for a line of its own.
        return "\n  ".join([head, *rest])


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time.replace("+00:00", "Z"), "level": record.levelname.lower(), "logger": record.name}
        line |= {"message": record.getMessage(), **_subject()}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        extra = {str(name): value for name, value in vars(record).items() if name not in _OF_EVERY_RECORD}
        extra.pop("_ray_timestamp_ns", None)
        return json.dumps(line | ({"extra": _plain(extra)} if extra else {}))


def show_logs(settings: Settings, sources: list[Source]) -> None:
    """To be called once the modules are imported."""
    repeats, packages = _Repeats(), {source.import_name.partition(".")[0] for source in sources}

    def is_shown(record: logging.LogRecord) -> bool:
        top = record.name.partition(".")[0]
        if top == log.name:
            return repeats.filter(record)
        if top in packages or not record.pathname.startswith(_LIBRARIES):
            return True
        # Below warnings, libraries log such things as each URL and header, with the secrets in them.
        return record.levelno >= logging.WARNING and repeats.filter(record)

    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if settings.log_format == "json" else _Text())
    handler.addFilter(is_shown)
    log.propagate = False
    # A module that has set up logging for itself keeps that.
    for logger in (log,) if logging.root.handlers else (log, logging.root):
        logger.addHandler(handler)
        logger.setLevel(settings.log_level.upper())
    logging.raiseExceptions = False  # A full disk must not turn each line into a traceback.


def _subject() -> dict[str, str]:
    return dict(zip(SUBJECT_FIELDS, subject.get(), strict=False))


def _plain(extra: dict[str, Any]) -> Any:
    try:
        return json.loads(to_json(extra, fallback=repr, inf_nan_mode="strings"))
    except ValueError:  # Such as a cycle, which must not cost the line.
        return repr(extra)
