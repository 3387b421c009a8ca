"""Neurons that await each other would wait until their time ran out. The newest call gives way."""

from __future__ import annotations

from functools import partial

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import Outcome
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.calls import Answer, read_open_calls, read_requests
from brain.kernel.world import World


async def break_circles(world: World) -> list[str]:
    """Returns the callers that have been refused."""
    circles = await world.database.scan(partial(_find_circles, world=world))
    for request_id, serial, path in circles:
        reason = f"These would wait for each other: {' -> '.join(path)}."
        fix = "Let one of them use self.send and handle Replied."
        answer = Answer(Outcome.refused(Refusal("conflict", reason, fix=fix)), world.new_id())
        await world.database.write(
            partial(outbox.refuse_call, request_id=request_id, target=path[1], serial=serial, answer=answer)
        )
    return [path[0] for _, _, path in circles]


def _find_circles(sql: Sql, world: World) -> list[tuple[str, int, list[str]]]:
    """Each call that closes one: its id, its serial in the outbox, and the way from its caller and back."""
    awaited: dict[str, list[str]] = {}
    circles = []
    for request_id, caller, receiver in _calls_that_need_a_turn(sql, world):
        if not (path := _path(awaited, receiver, caller)):
            awaited.setdefault(caller, []).append(receiver)
        elif (serial := outbox.find(sql, receiver, request_id)) is not None:
            circles.append((request_id, serial, [caller, *path]))
    return circles


def _calls_that_need_a_turn(sql: Sql, world: World) -> list[tuple[str, str, str]]:
    """A read is answered while its receiver awaits, unless it stands behind its sender's earlier input."""
    calls, types, now_us = read_open_calls(sql), world.catalog.types, world.clock.now_us()
    callers = {caller for _, caller, _ in calls}
    readable = {
        request_id: (found, receiver)
        for request_id, _, receiver in calls
        if receiver in callers and (found := types.get(type_of(receiver))) and found.read_only
    }
    reads = set()
    for request_id, request in read_requests(sql, list(readable)).items():
        (found, receiver), (alias, _, body) = readable[request_id], request.split(" ", 2)
        if found.is_read(alias, body) and any(
            each.id == request_id for each in outbox.leading_reads(sql, receiver, now_us, found.is_read)
        ):
            reads.add(request_id)
    return [call for call in calls if call[0] not in reads]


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
