"""Sets of device ids, as people write them: `42` and `"100-199"`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

ID_MAX = 2**32 - 1
# 0 and the highest mean that a device has no id.
ASSIGNABLE = range(1, ID_MAX)

_RANGE = re.compile(r"\s*([0-9]{1,10})\s*(?:[-\u2013]\s*([0-9]{1,10})\s*)?")


def id_range(given: Any) -> range:
    found = _RANGE.fullmatch(str(given))
    ids = range(int(found[1]), int(found[2] or found[1]) + 1) if found else None
    if not ids or ids[-1] > ID_MAX:
        raise ValueError(
            f'{given!r:.60} is not a device id from 0 to {ID_MAX}, or a range of them. Write 42 or "100-199"'
        )
    return ids


def merged(ranges: Iterable[range]) -> list[range]:
    """Sorts the ranges, and joins those that overlap or touch."""
    joined: list[range] = []
    for ids in sorted(ranges, key=lambda ids: ids.start):
        if joined and ids.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, ids.stop))
        else:
            joined.append(ids)
    return joined


def is_among(aid: int, ranges: Iterable[range]) -> bool:
    return any(aid in ids for ids in ranges)
