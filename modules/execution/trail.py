"""What one run of a worker's function has asked for so far.

Each step must be known again in the next run, or it would get another's outcome. What cannot be is refused.
"""

from __future__ import annotations

import asyncio
import inspect
from collections import Counter
from collections.abc import Coroutine
from typing import Any, TypeVar

from brain.contracts.errors import Refusal
from brain.contracts.execution import KEY_CHARACTERS_MAX, OPERATIONS_MAX
from brain.contracts.ids import checked_name
from brain.modules.execution.values import digest_of

T = TypeVar("T")

# How deep in tasks a wait may be wrapped, as by gather and wait_for, and still count as awaited.
_PASSES_TO_START = 4


class Trail:
    def __init__(self) -> None:
        self.cut_off: str | None = None  # The key of an Operation that the function stopped waiting for.
        self._task = asyncio.current_task()
        self._keys: set[tuple[str, str]] = set()
        self._alike: Counter[str] = Counter()
        self._steps: list[Coroutine[Any, Any, Any]] = []
        self._waits: list[Coroutine[Any, Any, Any]] = []

    def operation_key(self, key: str) -> str:
        return self._claim("Operation", key)

    def wait_key(self, key: str | None, kind: str, *question: str) -> str:
        """With no key, a wait is known by what it asks, and by how many such have come before."""
        if len(self._waits) >= OPERATIONS_MAX:
            reason = f"An Execution waits at most {OPERATIONS_MAX:,} times."
            fix = "For endless work, let a schedule start one Execution each time."
            raise Refusal("limit", reason, fix=fix)
        if key is None:
            # Tasks get here in another order in each run. A join's outcome is the same for whichever does.
            if kind != "join" and asyncio.current_task() is not self._task:
                raise misuse("A wait in a task of its own, as under asyncio.gather, needs a key=.")
            series = f"{kind} {digest_of(question)}"
            self._alike[series] += 1
            key = f"{series} {self._alike[series]}"
        return self._claim("wait", key)

    def step(self, work: Coroutine[Any, Any, T]) -> Coroutine[Any, Any, T]:
        self._steps.append(work)
        return work

    def wait(self, work: Coroutine[Any, Any, T]) -> Coroutine[Any, Any, T]:
        self._waits.append(work)
        return work

    async def require_waits_begun(self) -> None:
        """Before an effect, which a forgotten `await` would let past its approval."""
        for _ in range(_PASSES_TO_START):
            if not _unstarted(self._waits):
                return
            await asyncio.sleep(0)
        raise misuse("A wait was never awaited, so it holds nothing up. Write await before it.")

    def require_all_awaited(self) -> None:
        self._require_none_cut_off()
        if _unstarted([*self._steps, *self._waits]):
            raise misuse("A step was never awaited, so it did not happen. Write await before it.")

    def close(self) -> None:
        """Or Python warns of each, at some later time."""
        for work in _unstarted([*self._steps, *self._waits]):
            work.close()

    def _require_none_cut_off(self) -> None:
        if self.cut_off is not None:
            raise misuse(
                f"The Operation {self.cut_off!r} was cut off, as by a timeout or a TaskGroup. It goes on, so "
                "the next run would get its outcome and take another way. Put a timeout inside its function, "
                "and catch failures with asyncio.gather(..., return_exceptions=True)."
            )

    def _claim(self, what: str, key: str) -> str:
        self._require_none_cut_off()
        if len(key := checked_name(key, "A step's key")) > KEY_CHARACTERS_MAX:
            raise misuse(f"A step's key has at most {KEY_CHARACTERS_MAX} characters, not {len(key)}.")
        if (what, key) in self._keys:
            reason = f"The key {key!r} is that of an earlier {what}, whose outcome this one would get."
            raise Refusal(
                "conflict", reason, fix="Give each its own. In a loop, put the round's number in it."
            )
        self._keys.add((what, key))
        return key


def misuse(reason: str) -> Refusal:
    """A refusal, since another Attempt would make the same mistake."""
    return Refusal("invalid", reason)


def _unstarted(works: list[Coroutine[Any, Any, Any]]) -> list[Coroutine[Any, Any, Any]]:
    return [work for work in works if inspect.getcoroutinestate(work) == inspect.CORO_CREATED]
