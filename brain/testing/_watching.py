"""Decides from the answers that a test's clients get which failures the test has seen."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from brain._client.connection import ClientConnection, Item
from brain.contracts.core.errors import Pending, Refusal
from brain.contracts.core.ids import WORKSPACE_MARK
from brain.testing._failures import Failure, FailureLog

# A query with one of these words in it asks about failures of that kind, even if it only counts them.
_SQL_WORDS = {
    "dead": r"\b(dead_letters|abandoned)\b",
    "retrying": r"\b(tries|last_error)\b(?s:.*)\boutbox\b|\boutbox\b(?s:.*)\b(tries|last_error)\b",
    "parked": r"\bhalted\b",
}
# An error that is quoted in another may have lost its end.
_QUOTED_LENGTH = 200


class WatchedConnection:
    def __init__(self, connection: ClientConnection, failures: FailureLog) -> None:
        self._connection = connection
        self._failures = failures
        self.now_us, self.new_id = connection.now_us, connection.new_id

    async def connect(self) -> None:
        await self._connection.connect()

    async def close(self) -> None:
        await self._connection.close()

    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any:
        if operation == "handle_dead_letter":
            return await self._handle_dead_letter(arguments, timeout)
        if operation == "change_neuron":
            self._failures.read()  # Deleting a neuron erases its dead letters.
        try:
            answer = await self._connection.read(operation, *arguments, timeout=timeout)
        except Refusal as refusal:
            if operation == "stored_state" and refusal.code == "conflict":
                self._failures.mark_seen(self._parked_at(arguments[0]))
            raise
        if answer and (failures := self._failures.current()):
            text = "\n".join(_texts(answer))
            self._failures.mark_seen(_quoted(failures, text))
            if operation == "sql" and [list(row) for row in answer[1]] not in ([], [[0]]):
                for kind, words in _SQL_WORDS.items():
                    if re.search(words, arguments[0], re.IGNORECASE):
                        self._failures.mark_seen(_narrowed([f for f in failures if f.kind == kind], text))
        return answer

    async def submit(self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float) -> Any:
        try:
            answer = await self._connection.submit(kind, items, keys, timeout)
        except Pending as pending:
            own = [failure for failure in self._failures.current() if failure.id == pending.request_id]
            self._failures.mark_seen(own + self._parked_at(items[0][0]))
            raise
        if kind != "send" and (failures := self._failures.current()):
            self._failures.mark_seen(_quoted(failures, "\n".join(_texts(answer))))
        return answer

    async def _handle_dead_letter(self, arguments: Sequence[Any], timeout: float | None) -> None:
        letters = [f for f in self._failures.current() if (f.kind, f.id) == ("dead", arguments[2])]
        self._failures.mark_seen(letters)
        await self._connection.read("handle_dead_letter", *arguments, timeout=timeout)
        for letter in letters:
            self._failures.forget(letter)

    def _parked_at(self, target: str) -> list[Failure]:
        """A private neuron's id has its member's before the name, which a client leaves out."""
        alias, _, name = target.removeprefix(WORKSPACE_MARK).partition("/")
        pattern = rf"{re.escape(alias)}/((workspace|[0-9a-f]{{32}})\.)?{re.escape(name)}"
        return [f for f in self._failures.current() if f.kind == "parked" and re.fullmatch(pattern, f.id)]


def _quoted(failures: list[Failure], text: str) -> list[Failure]:
    """Those whose error is in the text, as it is or inside JSON."""
    by_error: dict[str, list[Failure]] = {}
    for failure in failures:
        by_error.setdefault(failure.error[:_QUOTED_LENGTH], []).append(failure)
    return [
        failure
        for error, alike in by_error.items()
        if error in text or json.dumps(error, ensure_ascii=False)[1:-1] in text
        for failure in _narrowed(alike, text)
    ]


def _narrowed(failures: list[Failure], text: str) -> list[Failure]:
    """An answer that names some of them says nothing of the others."""
    words = {word.rstrip(".:") for word in re.findall(r"[^\s\"',\\]+", text)}
    return [f for f in failures if f.id in words] or [f for f in failures if f.target in words] or failures


def _texts(answer: Any) -> Iterator[str]:
    if isinstance(answer, str):
        yield answer
    elif isinstance(answer, dict | list | tuple):
        for part in answer.values() if isinstance(answer, dict) else answer:
            yield from _texts(part)
