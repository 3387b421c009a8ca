"""A conversation's messages. They are rows of its own, so trimming its journals never shortens them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Sequence

from pydantic_core import to_json

from brain import DurableMap
from brain.contracts.chat import TEXT_BYTES_MAX, Message, Said

PAGE_BYTES_MAX = 160 * 1024
HISTORY_MESSAGES_MAX = 40
HISTORY_BYTES_MAX = 48 * 1024
_CUT_MARK = " […]"


def shortened(text: str, bytes_max: int = TEXT_BYTES_MAX) -> str:
    """Cuts the text to that size as JSON, and adds a mark if anything is missing."""
    kept = text
    while (size := len(to_json(kept)) - 2) > bytes_max:
        kept = kept[: len(kept) * (bytes_max - 8) // size]
    return text if kept is text else kept + _CUT_MARK


class Transcript:
    def __init__(self, rows: DurableMap[int, Message], last_sequence: int) -> None:
        self._rows = rows
        # The keys are read only if some were deleted.
        self._sequences: Sequence[int] = (
            range(1, last_sequence + 1) if len(rows) == last_sequence else list(rows)
        )

    def between(self, after: int, before: int | None) -> Sequence[int]:
        known = self._sequences
        return known[bisect_right(known, after) : None if before is None else bisect_left(known, before)]

    def page(self, after: int, before: int | None, limit: int) -> list[Message]:
        """The first ones after `after`, or the last ones before `before` if that is given."""
        wanted = self.between(after, before)
        if before is None:
            return self._take(wanted[:limit])
        return self._take(reversed(wanted[-limit:]))[::-1]

    def history(self, without_turns: Container[str]) -> tuple[Said, ...]:
        """The latest messages. An answer follows its question, although others were queued in between."""
        latest: list[Message] = []
        size = 0
        for sequence in reversed(self._sequences):
            if (message := self._rows[sequence]).turn_id in without_turns:
                continue
            size += len(to_json(message.text))
            if len(latest) == HISTORY_MESSAGES_MAX or size > HISTORY_BYTES_MAX:
                break
            latest.append(message)
        began = {message.turn_id: message.sequence for message in latest if message.turn_id}
        latest.sort(key=lambda each: (began.get(each.turn_id or "", each.sequence), each.sequence))
        return tuple(Said(role=each.role, text=each.text) for each in latest)

    def _take(self, sequences: Iterable[int]) -> list[Message]:
        taken: list[Message] = []
        size = 0
        for sequence in sequences:
            size += len(to_json(message := self._rows[sequence]))
            if taken and size > PAGE_BYTES_MAX:
                break
            taken.append(message)
        return taken
