"""Neurons that await each other would wait until their time ran out. The newest call gives way."""

from __future__ import annotations

from functools import partial

from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.calls import Answer, read_open_calls
from brain.kernel.world import World


async def break_circles(world: World) -> list[str]:
    """Returns the callers that have been refused."""
    circles = await world.database.scan(_find_circles)
    for request_id, serial, path in circles:
        reason = f"These would wait for each other: {' -> '.join(path)}."
        fix = "Let one of them use self.send and handle Replied."
        answer = Answer(Outcome.refused(Refusal("conflict", reason, fix=fix)), world.new_id())
        await world.database.write(
            partial(outbox.refuse_call, request_id=request_id, target=path[1], serial=serial, answer=answer)
        )
    return [path[0] for _, _, path in circles]


def _find_circles(sql: Sql) -> list[tuple[str, int, list[str]]]:
    """Each call that closes one: its id, its serial in the outbox, and the way from its caller and back."""
    awaited: dict[str, list[str]] = {}
    circles = []
    for request_id, caller, receiver in read_open_calls(sql):
        if not (path := _path(awaited, receiver, caller)):
            awaited.setdefault(caller, []).append(receiver)
        elif (serial := outbox.find(sql, receiver, request_id)) is not None:
            circles.append((request_id, serial, [caller, *path]))
    return circles


def _path(awaited: dict[str, list[str]], start: str, goal: str) -> list[str] | None:
    paths, seen = [[start]], {start}
    while paths:
        path = paths.pop()
        if path[-1] == goal:
            return path
        for receiver in awaited.get(path[-1], ()):
            if receiver not in seen:
                seen.add(receiver)
                paths.append([*path, receiver])
    return None
