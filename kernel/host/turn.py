"""One run of a handler. It collects what the handler does and changes nothing else.

The one exception is an awaited call, which has to leave before the turn can end.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from brain.contracts.core.bodies import dump_synapse, load_synapse
from brain.contracts.core.entries import to_datetime, to_microseconds
from brain.contracts.core.errors import Refusal
from brain.contracts.core.forms import form_of
from brain.contracts.core.ids import SYNAPSE_ID, checked_name, new_id
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED
from brain.contracts.core.synapse import Actor, Envelope, Request, Synapse, reply_type
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.api import DurableList, DurableMap, TurnControl
from brain.kernel.api.resources import Resource
from brain.kernel.api.signatures import signature_of
from brain.kernel.api.tables import Checked, Definition
from brain.kernel.catalog.neuron_types import Handler
from brain.kernel.clock import SECOND_US
from brain.kernel.delivery import ALARM, CALL, POST, SEND, Delivery, Kind, alarm_sender
from brain.kernel.host.control import Control
from brain.kernel.host.loaded import LoadedNeuron
from brain.kernel.host.outside import Outside
from brain.kernel.host.rows import TurnRows
from brain.kernel.host.threads import OnLoop
from brain.kernel.host.unawaited import Unawaited
from brain.kernel.host.write_buffer import Traces
from brain.kernel.store.history.context import described_alarm
from brain.kernel.store.sql import Stale, StoreUnavailable
from brain.kernel.store.turns.calls import Answer, Call, read_calls

_EXCUSED_SECONDS_MAX = 300.0
OUTPUTS_MAX = ROWS_MAX = 100_000
OUTPUT_BYTES_MAX = 64 * 2**20


class Turn:
    # Defaults on the class, since most turns set none of these.
    ended = False
    # Kept here, since the handler may have caught it.
    fault: StoreUnavailable | Stale | SchemaMismatch | None = None
    timer: asyncio.Timeout | None = None
    deadline = float("inf")
    needs: Resource[Any] | None = None  # To be opened before it starts.
    unawaited: Unawaited | None = None
    subject: list[str] | None = None  # Of its log lines.
    class_data_mark: int | None = None
    callbacks: tuple[Callable[[], None], ...] = ()  # For after its commit.
    began_at = 0.0
    is_erasing = False
    left_reads: tuple[int | None, ...] = ()  # The rows of reads that have failed beside it.
    lent: Any = None  # For a read-only handler, the state and its `Contents`.
    _rows = 0
    _more: dict[str, Any] | None = None  # For its entry's `Context`.
    _recorded: dict[int, Call] | None = None
    _has_seen_failure = False
    _excused_seconds = 0.0
    _uuids = 0
    _calls = 0
    _output_bytes = 0

    def __init__(
        self, neuron: LoadedNeuron, handler: Handler, inputs: list[Delivery], is_suspect: bool
    ) -> None:
        self.is_suspect = is_suspect
        self.neuron = neuron
        self.handler = handler
        self.inputs = inputs
        self.cause = inputs[-1]
        self.id = neuron.id
        self.principal_id = self.cause.actor  # On whose authority it acts.
        self.outgoing: list[Delivery] = []
        self.alarms: dict[str, Delivery | None] = {}
        self.collections: dict[str, TurnRows] = {}
        self.appended: list[tuple[Definition, Checked, int]] = []  # Each with the synapses made by then.
        self.heard: list[Delivery] = []  # The answers to its awaited calls, for the incoming journal.
        self.placed_by_answer: dict[int, int] = {}  # How many calls were made when each was answered.
        self._world = neuron.world
        self._environment = neuron.environment

    def rerun_with(self, resource: Resource[Any]) -> Turn:
        self.ended = True
        rerun = Turn(self.neuron, self.handler, self.inputs, self.is_suspect)
        rerun.needs = resource
        return rerun

    def keep_input(self) -> None:
        """Have the next commit write its input's counts, unless that settles it."""
        if not self.neuron.is_dropped and self.cause not in (changes := self.neuron.buffer.changes).settled:
            changes.kept.append(self.cause)

    def name(self) -> str:
        return self.neuron.name

    def envelope(self) -> Envelope:
        cause = self.cause
        return Envelope(
            cause.synapse_id,
            cause.alias,
            cause.version,
            cause.source,
            cause.sequence,
            to_datetime(cause.at),
            cause.correlation_id,
            cause.causation_id,
            self.actor(cause.actor) if cause.actor else None,
            cause.depth,
            cause.key,
            cause.replay_us is not None,
        )

    def actor(self, principal_id: str) -> Actor:
        member = self._environment.members.by_id.get(principal_id)
        self._noted("members")[principal_id] = member and member[1:]
        return Actor(*member) if member else Actor(principal_id, "")

    def now(self) -> datetime:
        return to_datetime(self.cause.ready_at)

    def uuid(self) -> UUID:
        self._uuids += 1
        digest = hashlib.sha256(f"{self.id} {self.cause.seed} {self._uuids}".encode()).digest()
        return UUID(bytes=digest[:16], version=4)

    def use(self, wanted: Any) -> Any:
        resources = self._environment.resources
        if wanted in resources.open:
            return resources.open[wanted]
        if wanted is TurnControl:
            return Control(self, self._environment)
        left = self.pause_clock()  # Opening is outside the time limit.
        try:
            return resources.get(wanted)
        finally:
            self.resume_clock(left)

    def pause_clock(self) -> float:
        """Returns the seconds that are left."""
        left, self.deadline = self.deadline - self._world.clock.elapsed(), float("inf")
        if self.timer and not self.timer.expired():
            self.timer.reschedule(None)
        return left

    def resume_clock(self, left: float) -> None:
        self.deadline = self._world.clock.elapsed() + left
        if self.timer and not self.timer.expired():
            self.timer.reschedule(asyncio.get_running_loop().time() + left)

    def act_for(self, principal_id: str | None) -> None:
        if principal_id is not None and not SYNAPSE_ID.fullmatch(principal_id):
            raise ValueError(f"act_for takes a principal's id or None, not {principal_id!r:.80}.")
        self.principal_id = principal_id

    def outside(self) -> Outside:
        if self.handler.is_read_only:
            raise self.misuse_of_read("take self.outside()")
        return Outside(
            self._environment.between_turns, self._environment.resources, self.id, self.cause.correlation_id
        )

    def collection(self, name: str, is_for_thread: bool) -> Any:
        declared = self.neuron.type.collections[name]
        self.collections[name] = TurnRows(self, self.neuron.buffer, name, declared)
        rows: Any = self.collections[name]
        rows = OnLoop(rows, lambda: self.ended) if is_for_thread else rows
        return DurableMap(rows, declared.key_type) if declared.key_type else DurableList(rows)

    def for_thread(self) -> Any:
        """This turn, for a handler on a thread. That thread opens resources, since it may block."""

        def use(wanted: Any) -> Any:
            if isinstance(wanted, Resource) and wanted not in self._environment.resources.open:
                left = on_loop.pause_clock()
                try:
                    self._environment.resources.get(wanted)
                finally:
                    on_loop.resume_clock(left)
            return on_loop.use(wanted)

        def refuse(*_: object) -> None:
            raise TypeError("A blocking handler cannot await a call. Use self.send, or an async def.")

        on_loop = OnLoop(self, lambda: self.ended)
        return OnLoop(self, lambda: self.ended, use=use, ask=refuse, call=refuse)

    def excuse(self, seconds: float) -> None:
        """Time in which another turn had the host's thread does not count against this one's limit."""
        seconds = min(seconds, _EXCUSED_SECONDS_MAX - self._excused_seconds)
        if self.timer and not self.timer.expired() and (due := self.timer.when()) is not None:
            self._excused_seconds += seconds
            self.deadline += seconds
            self.timer.reschedule(due + seconds)

    def read(self, reader: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return reader(self._world.database.reader, self.id, *arguments)
        except StoreUnavailable as outage:
            self.fault = outage
            raise

    def read_own(self, reader: Callable[..., tuple[int, Any]], *arguments: Any) -> Any:
        """The commit checks only that no row is newer than the neuron, and a replica may give older ones."""
        revision, found = self.read(reader, *arguments)
        if not self.neuron.buffer.has_written(revision):
            self.fault = Stale()
            raise self.fault
        return found

    def send(self, target: str, synapse: Synapse, after: Duration | None, reset_hops: bool) -> None:
        delivery = self._carrying(SEND, self.resolve(target), synapse)
        if reset_hops:
            delivery.depth = 1
        if after is not None:
            _delay(delivery, delivery.at + int(seconds(after, "after") * SECOND_US), is_monotonic=True)
        self.outgoing.append(delivery)

    def emit(self, synapse: Synapse) -> None:
        if Request in type(synapse).__mro__:
            raise TypeError(f"{synapse.__alias__} is a Request, which goes to one neuron. Use self.send.")
        self.outgoing.append(self._carrying(SEND, "", synapse))

    def is_heard(self, alias: str) -> bool:
        is_heard: bool = self.read(self._environment.routing.is_heard, alias)
        self._noted("is_heard")[alias] = is_heard
        return is_heard

    def append(self, definition: Definition, rows: Checked) -> None:
        self._require_right_to("append rows")
        self._rows += len(rows.values)
        if self._rows > ROWS_MAX:
            raise ValueError(
                f"One turn may append {ROWS_MAX:,} rows. Send yourself a synapse to go on in the next."
            )
        if rows.values:
            self.appended.append((definition, rows, len(self.outgoing)))

    def erase(self) -> None:
        self._require_right_to("erase its neuron")
        self.is_erasing = True

    def traces(self) -> Traces:
        """Once its handler has ended. The inputs of a batch share its time."""
        duration_us = int((self._world.clock.elapsed() - self.began_at) * SECOND_US / len(self.inputs))
        return Traces(self.heard, (), duration_us, self._more)

    def with_outputs(self, traces: Traces) -> Traces:
        for sender, alarm in self.alarms.items():
            self._noted("alarms")[sender] = alarm and described_alarm(alarm)
        for place, each in enumerate(self.outgoing):
            if each.is_monotonic:
                self._noted("delays")[str(place)] = each.ready_at - each.at
        return Traces(traces.heard, self.outgoing, traces.duration_us, self._more)

    def has_called_with_effects(self) -> bool:
        """Only a caller's `Retry` needs to know."""
        if not self.handler.is_async or self.cause.kind != CALL:
            return False
        return not all(call.is_repeatable for call in self.recorded_calls().values())

    def _noted(self, what: str) -> dict[str, Any]:
        if self._more is None:
            self._more = {}
        return self._more.setdefault(what, {})  # type: ignore[no-any-return]

    def misuse_of_read(self, act: str) -> TypeError:
        name = self.handler.method.__qualname__
        return TypeError(f"{name} is read-only, so it cannot {act}. Do that in a handler without read_only.")

    def _require_right_to(self, act: str) -> None:
        if self.handler.is_read_only:
            raise self.misuse_of_read(act)
        if self.ended:
            raise RuntimeError(
                f"The turn of {self.id} has ended. Await its tasks before the handler returns."
            )

    def set_alarm(
        self, name: str, synapse: Synapse, after: Duration | None, at: datetime | None, monotonic: bool
    ) -> None:
        alarm = self._carrying(ALARM, self.id, synapse)
        if alarm.alias not in self.neuron.type.handlers:
            raise TypeError(f"{self.neuron.type.alias} has no handler for its alarm {alarm.alias}.")
        alarm.sender = alarm_sender(checked_name(name, "An alarm's name"))
        if after is not None and at is None:
            _delay(alarm, alarm.at + int(seconds(after, "after") * SECOND_US), is_monotonic=True)
        elif after is None and isinstance(at, datetime) and at.utcoffset() is not None:
            _delay(alarm, to_microseconds(at), is_monotonic=monotonic)
            # An alarm that sets itself for the next time on a calendar has caught up with the present.
            if alarm.sender == self.cause.sender and alarm.ready_at > self.cause.ready_at:
                alarm.replay_us = None
        else:
            raise TypeError("An alarm takes either after=, or at= with a datetime that has a time zone.")
        self.alarms[alarm.sender] = alarm

    def cancel_alarm(self, name: str) -> None:
        if self.handler.is_read_only:
            raise self.misuse_of_read("cancel an alarm")
        self.alarms[alarm_sender(checked_name(name, "An alarm's name"))] = None

    async def ask(self, target: str, request: Synapse) -> Any:
        reply = reply_type(type(request))
        if reply is None:
            raise TypeError(f"{type(request).__name__} is not a Request, so it has no reply. Use self.send.")
        answer = await self._await(self._carrying(CALL, self.resolve(target), request))
        return form_of(reply).read(answer.outcome.reply(), answer.outcome.version, "The reply")

    async def call(self, target: str, method: Any, positional: Any, named: Any) -> Any:
        signature = signature_of(method)
        body, version = signature.request(positional, named), signature.arguments.version
        answer = await self._await(self.make(CALL, self.resolve(target), CAPABILITY_REQUESTED, version, body))
        return signature.result(answer.outcome)

    def make(self, kind: Kind, target: str, alias: str, version: int, body: str) -> Delivery:
        self._require_right_to("send, emit, call or set an alarm")
        self._output_bytes += len(body)
        if self._output_bytes > OUTPUT_BYTES_MAX or len(self.outgoing) + len(self.alarms) >= OUTPUTS_MAX:
            limit = f"{OUTPUTS_MAX:,} synapses or {OUTPUT_BYTES_MAX // 2**20} MiB"
            raise ValueError(f"One turn may make {limit}. Send yourself a synapse to go on in the next.")
        cause, now = self.cause, self._world.clock.now_us()
        synapse_id = new_id(now, self._world.random)
        return Delivery(
            synapse_id, target, self.id, kind, alias, version, body, synapse_id, self.id, 0, now, now,
            cause.correlation_id, cause.synapse_id, self.principal_id, cause.depth + 1,
            replay_us=cause.replay_us,
        )  # fmt: skip

    def _carrying(self, kind: Kind, target: str, synapse: Synapse) -> Delivery:
        body = dump_synapse(synapse)
        return self.make(kind, target, synapse.__alias__, synapse.__version__, body)

    def resolve(self, target: str) -> str:
        principal = self.neuron.owner or self.principal_id
        return self._world.catalog.resolve(target, principal, self._environment.members.by_id)

    async def _await(self, request: Delivery) -> Answer:
        """Commit the call, unless an earlier run of this turn has, and wait for its outcome."""
        self._require_awaitable(request)
        self.neuron.require_right_to_change(self.cause)
        self._calls += 1
        place = self._calls
        if self._recorded is None:
            self._recorded = self.recorded_calls()
        if (call := self._recorded.get(place)) is None:
            seed = hashlib.sha256(f"{self.id} {self.cause.seed} {place} {request.alias}".encode()).hexdigest()
            request.id = f"{request.synapse_id}.{seed[:32]}"
            call = Call(
                self.id, self.cause.id, place, request.whole, request.id, request.target, None, request.at,
                int(self._has_seen_failure),
            )  # fmt: skip
            self.neuron.buffer.place_call(self.cause, request, call)
        elif not self._is_repeat(request, call):
            reason = f"Awaited call {call.place} of this turn differs from the one that its first run made."
            raise Refusal("conflict", reason, fix="Derive calls from the input, self.now and self.uuid().")
        noted = self._noted("calls")[str(place)] = [call.request_id.partition(".")[0]]
        asked_at = self._world.clock.elapsed()
        if call.outcome:
            await asyncio.sleep(0)  # Calls that were made side by side are all made before any is answered.
        answer = Answer.load(call.outcome) if call.outcome else await self._answer_to(call)
        self.placed_by_answer[place] = self._calls
        request.synapse_id = call.request_id.partition(".")[0]
        waited_us = int((self._world.clock.elapsed() - asked_at) * SECOND_US)
        noted += answer.synapse_id, answer.outcome.status, answer.outcome.version, waited_us
        self._has_seen_failure |= answer.outcome.status == "abandoned"
        self.heard.append(request.response(answer.outcome, answer.synapse_id, request.at))
        return answer

    def _require_awaitable(self, request: Delivery) -> None:
        if self.handler.batch_size or self.cause.kind == POST:
            raise TypeError(
                "A batch handler cannot await a call, nor one of a post: a rerun may differ. Use self.send."
            )
        if request.target == self.id:
            reason = f"These would wait for each other: {self.id} -> {self.id}."
            raise Refusal("conflict", reason, fix="Call its method on self, or use self.send.")

    def recorded_calls(self) -> dict[int, Call]:
        """Those of this run and of earlier ones, by their places."""
        found: dict[int, Call] = self.read_own(read_calls, self.cause.id)
        unsaved = (call for changes in self.neuron.buffer.unsaved() for call in changes.calls)
        return {call.place: call for call in unsaved if call.turn == self.cause.id} | found

    def _is_repeat(self, request: Delivery, call: Call) -> bool:
        alias, version, body = call.request.split(" ", 2)
        if (request.target, request.alias) != (call.target, alias):
            return False
        if json.loads(body) == json.loads(request.body):
            return True
        # The code may have changed since the first run.
        known = self._world.catalog.synapses.get(alias)
        return known is not None and load_synapse(alias, body, int(version)) == load_synapse(
            alias, request.body
        )

    async def _answer_to(self, call: Call) -> Answer:
        waiters, quarantine = self.neuron.waiters, self._environment.quarantine
        waiter = waiters[call.request_id] = asyncio.Future[Answer]()
        if self._recorded and call.place in self._recorded:
            self._environment.wake(self.id)  # Its answer may have come while an earlier one was awaited.
        quarantine.leave(self)  # The receiver may be on this host, and must get its turn.
        try:
            answer = await waiter
        finally:
            waiters.pop(call.request_id, None)
        if not waiters:
            await quarantine.enter(self)
        return answer


def _delay(delivery: Delivery, until_us: int, *, is_monotonic: bool) -> None:
    delivery.ready_at, delivery.depth, delivery.is_monotonic = until_us, 1, int(is_monotonic)
    if delivery.replay_us is not None:
        left = delivery.replay_us - max(0, until_us - delivery.at)
        delivery.replay_us = left if left >= 0 else None
