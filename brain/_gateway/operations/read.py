"""Every verb but `submit`. Each shows only what its caller may see, and is safe to repeat."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.operations.accounts import AccountVerbs
from brain._gateway.operations.describe import IntrospectionVerbs, side_of
from brain._gateway.operations.status import read_status
from brain._gateway.rehearsal import rehearse
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.errors import Refusal, Unavailable
from brain.contracts.core.exact_json import read_json
from brain.contracts.core.ids import WORKSPACE_MARK, Scope, check_id, type_of
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Actor
from brain.contracts.core.versions import Misfit
from brain.contracts.graph import GRAPH
from brain.contracts.workspace import MEMBERSHIP_NEURON
from brain.kernel.catalog.stored import Stored
from brain.kernel.delivery import CLIENT, OUTCOMES
from brain.kernel.host.state import HeldState
from brain.kernel.hub.deletion import tell_of_deletion
from brain.kernel.store.journals import reads
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns import dead_letters, deduplication
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons

# A waiting read looks again after this long, in case its hint was lost or its token revoked.
_RECHECK_SECONDS = 1.0
_LONG_POLL_SECONDS = 30.0
_OWN_TYPES = (type_of(GRAPH), type_of(MEMBERSHIP_NEURON), CLIENT)


class Verbs(AccountVerbs, IntrospectionVerbs):
    """Each public method is a verb of the protocol."""

    def __init__(self, gateway: Gateway, caller: Caller) -> None:
        self._gateway = gateway
        self._hub = gateway.hub
        self._world = gateway.hub.world
        self._caller = caller

    async def hello(self) -> None:
        pass

    async def schema(self, alias: str) -> dict[str, Any]:
        return self._world.catalog.synapse_named(alias).model_json_schema()

    async def rehearse(self, items: list[Any], keys: list[str]) -> list[int]:
        return rehearse(self._world, self._caller, items, keys)

    async def count_keys(self, target: str, is_of_type: bool, prefix: str) -> int:
        neuron = self._caller.resolve(target)
        targets = f"{type_of(neuron)}/" if is_of_type else neuron
        return deduplication.count_keys(
            self._world.database.reader, targets, self._caller.id, storable_text(prefix)
        )

    async def fire(
        self, alias: str, payload: str, target: str | None, scope: Scope, emit: bool, key: str, wait: float
    ) -> Any:
        """Its key makes it safe to repeat."""
        options: Any = {"scope": scope, "emit": emit, "key": key, "wait_seconds": wait}
        try:
            return await self._gateway.firing.fire(self._caller, alias, read_json(payload), target, **options)
        except Unavailable as slow:
            raise StoreUnavailable(str(slow)) from None

    async def state(self, target: str) -> str | None:
        return stored.text if (stored := await self.stored_state(target)) else None

    async def stored_state(self, target: str) -> Stored | None:
        neuron = self._caller.resolve(target)
        found = self._world.catalog.types[type_of(neuron)]
        if found.state is None:
            return None
        row = read_neurons(self._world.database.reader, [neuron]).get(neuron) or NeuronRow(
            neuron, found.alias
        )
        try:
            return HeldState(found, row, f"The state of {neuron}").whole
        except Misfit as misfit:
            raise Refusal(
                "conflict", str(misfit), fix="The view `neurons` shows it as it is stored."
            ) from None

    async def journal(
        self,
        target: str,
        direction: str,
        aliases: list[str],
        after: int,
        generation: int | None,
        limit: int,
        follow: bool,
    ) -> reads.Page:
        neuron = self._caller.resolve(target)
        if type(after) is not int or not 0 <= after < 2**62:
            raise Refusal("invalid", f"A cursor is 0 or the last sequence that you saw, not {after!r}.")
        side = side_of(direction)
        limit = max(1, min(limit, reads.PAGE_ENTRIES_MAX))
        give_up_at = self._world.clock.elapsed() + _LONG_POLL_SECONDS
        while True:
            page = reads.read_page(
                self._world.database.reader, neuron, side, after, limit, aliases, generation
            )
            if (
                not follow
                or page.reset
                or (page.resume_sequence, page.generation) != (after, generation)
                or self._world.clock.elapsed() > give_up_at
            ):
                return page._replace(entries=self._visible(page.entries))
            await self._hub.wait_for_commit(neuron, _RECHECK_SECONDS)
            self._caller.check()

    async def outcome(self, request_id: str, wait_seconds: float) -> Any:
        check_id(request_id)
        database, actor = self._world.database, self._caller.id
        give_up_at, is_known = self._world.clock.elapsed() + wait_seconds, False
        while True:
            # The outbox first: a request leaves it in the commit that journals its outcome.
            is_known = is_known or any(
                (row[0], row[2]) == (request_id, actor)
                for row in reads.read_waiting(database.reader, request_id)
            )
            if found := reads.read_outcomes(database.reader, [request_id]).get((request_id, actor)):
                return self._world.catalog.upgraded_reply(found)
            if not is_known:
                reason = f"You have no request {request_id}, or its journal entries have been trimmed."
                raise Refusal("not_found", reason)
            if (left := give_up_at - self._world.clock.elapsed()) <= 0:
                return None
            await self._hub.wait_for_commit(None, min(left, _RECHECK_SECONDS))
            await asyncio.sleep(0.01)

    async def trace(self, correlation_id: str) -> dict[str, Any]:
        check_id(correlation_id)
        sql = self._world.database.reader
        waiting = reads.read_waiting(sql, correlation_id)
        entries, is_whole = reads.read_flow(sql, correlation_id)
        return {
            "entries": self._visible(entries),
            "waiting": [row for row in waiting if self._caller.may_see(row[1], row[2])],
            "is_whole": is_whole,
        }

    async def dead_letters(self, after: int) -> tuple[list[dict[str, Any]], int | None]:
        page = dead_letters.read_page(self._world.database.reader, after)
        letters = [
            {"delivery": d.id, "source": d.source if self._caller.may_know_of(d.source) else None}
            | {"target": d.target, "alias": d.alias}
            | {"synapse_id": d.synapse_id, "correlation_id": d.correlation_id, "tries": d.tries + d.crashes}
            | {"last_error": d.last_error, "at": d.retry_at, "body": d.body}
            | {"told": d.told_neuron and self._name_for_caller(d.told_neuron)}
            for d in page
            # An outcome holds what its source had to say, and perhaps its error.
            if self._caller.may_see(d.target, d.actor)
            and (d.kind not in OUTCOMES or self._caller.may_know_of(d.source))
        ]
        return letters, page[-1].row if page else None

    async def change_neuron(self, verb: str, act_id: str, target: str) -> None:
        neuron = self._caller.resolve(target)
        if verb not in ("pause", "resume", "delete") or type_of(neuron) in _OWN_TYPES:
            raise Refusal("forbidden", f"{neuron} is part of the brain itself, so nobody may {verb[:20]} it.")
        act = self._act(verb, act_id, neuron)
        tell = partial(tell_of_deletion, self._world)
        await self._hub.intervene(lambda sql: interventions.change_neuron(sql, act, neuron, tell))

    async def handle_dead_letter(self, verb: str, act_id: str, delivery: str, force: bool = False) -> None:
        sql = self._world.database.reader
        letter = dead_letters.find(sql, storable_text(delivery))
        if letter is None or not self._caller.may_see(letter.target, letter.actor):
            if interventions.is_done(sql, storable_text(act_id)):
                return
            raise Refusal(
                "not_found", f"There is no dead letter {delivery[:80]!r}.", fix="See `brain dead-letters`."
            )
        act = self._act("redrive" if verb == "redrive" else "discard", act_id, letter.target)

        def refuse_told(neuron: str) -> None:
            if not force:
                reason = (
                    f"The failure of this {letter.alias} was told to {self._name_for_caller(neuron)}, "
                    "which may have made up for it, as with a refund."
                )
                raise Refusal(
                    "conflict",
                    reason,
                    fix="Discard it, or if it is still wanted, redrive it with --force or force=True.",
                )

        await self._hub.intervene(
            partial(interventions.handle_dead, act=act, letter=letter, refuse_told=refuse_told)
        )

    async def sql(self, query: str, parameters: Any, seconds_max: float) -> Any:
        self._caller.require("owner", to="run SQL, which sees every member's data")
        return await self._gateway.off_loop(run_query, self._world.database, query, parameters, seconds_max)

    async def settle(self, wait_seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_seconds):
                await self._hub.settle()
                return True
        return False

    async def status(self) -> dict[str, Any]:
        return await read_status(self._gateway, self._caller)

    async def stream(self, name: str, cursor: int | None) -> tuple[int, list[Any]]:
        answer = await self._hub.streams.read(self._stream_name(name), cursor, _LONG_POLL_SECONDS)
        self._caller.check()
        return answer

    async def feed(self, after: int) -> tuple[list[reads.EntryRow], int]:
        self._caller.require(to="follow every journal")
        sql = self._world.database.reader
        if (last := reads.last_position(sql)) <= after:
            await self._hub.wait_for_commit(None, _RECHECK_SECONDS)
            return [], after
        await self._world.database.wait_for_writers()
        entries = reads.read_feed(sql, after, last)
        return entries, entries[-1].position if entries else last

    async def protect(self, text: str, expires_at_us: int | None, member: str | None) -> str:
        if member is not None:
            self._caller.require(to="protect a text for another member")
        holder = Actor(member, "") if member else self._actor()
        expires_at = None if expires_at_us is None else to_datetime(expires_at_us)
        return (await self._gateway.vault.protect(text, holder, expires_at=expires_at)).model_dump_json()

    async def reveal(self, reference: str) -> str:
        return self._gateway.vault.reveal(Protected.model_validate_json(reference), self._actor())

    async def forget(self, reference: str) -> None:
        await self._gateway.vault.forget(Protected.model_validate_json(reference), self._actor())

    async def tell(self, counts: dict[str, int], reports: dict[str, str], published: list[Any]) -> None:
        self._caller.require(to="speak for a service")
        self._gateway.counters.update(counts)
        self._gateway.reports |= reports
        for name, item in published:
            self._hub.streams.publish(name, item)

    async def call_service(self, service: str, method: str, packed_arguments: bytes) -> bytes:
        self._caller.require(to="call a service")
        while self._gateway.services is None:  # The hosts start before the services do.
            await asyncio.sleep(0.05)
        return await self._gateway.services.call(service, method, packed_arguments)

    def _name_for_caller(self, neuron: str) -> str:
        return neuron if self._caller.may_know_of(neuron) else "a private neuron"

    def _stream_name(self, name: str) -> str:
        """A stream that is named after a neuron is as private as that neuron."""
        is_neuron = "/" in name and self._world.catalog.knows(
            name.removeprefix(WORKSPACE_MARK).partition(":")[0]
        )
        return self._caller.resolve(name) if is_neuron else name

    def _actor(self) -> Actor | None:
        return Actor(self._caller.id, self._caller.username) if self._caller.id else None

    def _act(self, verb: str, act_id: str, neuron: str) -> interventions.Act:
        check_id(act_id)
        caller = self._caller
        if self._world.catalog.split(neuron)[0] is None:
            caller.require("admin", "owner", to=f"{verb} what is shared")
        return interventions.Act(act_id, verb, caller.client_neuron, caller.id, self._world.clock.now_us())

    def _visible(self, entries: list[reads.EntryRow]) -> list[reads.EntryRow]:
        return [entry for entry in entries if self._caller.may_read(entry)]
