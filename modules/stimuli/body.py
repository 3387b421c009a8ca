"""One neuron per body. It checks each reading against its sense, and numbers the stimuli."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from brain import DurableMap, Failed, Neuron, Refusal, Shared, handles
from brain.contracts.senses import Sense, TextSense
from brain.contracts.sensors import Readings
from brain.contracts.stimuli import (
    SENSES_MAX,
    TYPE_PREFIX,
    Accepted,
    BodyReading,
    FindSenses,
    Manifest,
    Senses,
    Stimulus,
    Subscribe,
)
from brain.errors import choices
from brain.modules.stimuli.devices import senses_and_data
from brain.modules.stimuli.perception import check_schema, data_of

SUBSCRIPTIONS_MAX = 64


class Subscription(BaseModel):
    selection: Subscribe
    # Stimuli travel on the subscriber's authority, since the sender's would not reach a private reader.
    principal: str | None


class BodyState(BaseModel):
    next_seq: int = 0
    # How many readings the gaps in their own `seq` show to be missing, and each channel's last.
    lost: int = 0
    last_reading: dict[str, int] = {}


class Body(Neuron[BodyState], alias="stimuli.body", placement=Shared()):
    """A robot, a simulation or a sensor device. It emits a `Stimulus` for each reading."""

    senses: DurableMap[str, Sense]
    # A subscriber may be private, so subscriptions stay out of the state, which every member can read.
    subscriptions: DurableMap[str, Subscription]

    @handles(emits=[Senses])
    def declare(self, manifest: Manifest) -> Senses:
        for place, sense in enumerate(manifest.senses):
            if isinstance(sense, TextSense):
                check_schema(sense, f"senses.{place}.schema")
        declared = {sense.channel: sense for sense in manifest.senses}
        if declared != dict(self.senses):
            self.senses.clear()
            self.senses.update(declared)
            self.emit(self._selected(FindSenses()))
        # A body declares itself whenever it starts, and then counts anew.
        self.state.last_reading = {}
        return self._selected(FindSenses())

    @handles(emits=[Stimulus], sends=[Stimulus])
    def sense(self, reading: BodyReading) -> Accepted:
        if (sense := self.senses.get(reading.channel)) is None:
            fix = choices(reading.channel, self.senses) if self.senses else "Send its manifest first."
            raise Refusal("invalid", f"channel: {self.name} has no sense {reading.channel!r}.", fix=fix)
        state = self.state
        if reading.seq is not None:
            state.lost += max(reading.seq - state.last_reading.get(reading.channel, reading.seq) - 1, 0)
            state.last_reading[reading.channel] = reading.seq
        self._stimulate([(sense, data_of(reading, sense))])
        return Accepted(seq=state.next_seq - 1)

    @handles(emits=[Stimulus, Senses], sends=[Stimulus])
    def sense_device(self, frame: Readings) -> None:
        sensed, has_changed = list(senses_and_data(frame)), False
        for sense, _ in sensed:
            known = self.senses.get(sense.channel)
            # Past the limit a sense is not listed, but its stimuli still flow.
            if known != sense and (known or len(self.senses) < SENSES_MAX):
                self.senses[sense.channel], has_changed = sense, True
        if has_changed:
            self.emit(self._selected(FindSenses()))
        self._stimulate(sensed)

    @handles
    def find(self, wanted: FindSenses) -> Senses:
        return self._selected(wanted)

    @handles
    def subscribe(self, wanted: Subscribe) -> Senses:
        reader, actor, subscriptions = self.envelope.source, self.envelope.actor, self.subscriptions
        if reader.startswith("db.client/"):
            fix = (
                "Send it from the reader, or connect the body to one. A script can follow the body's journal."
            )
            raise Refusal("invalid", "Only a neuron can subscribe.", fix=fix)
        subscriptions.pop(reader, None)
        if wanted.channels != []:
            if len(subscriptions) == SUBSCRIPTIONS_MAX:
                reason = f"{self.name} has {SUBSCRIPTIONS_MAX} subscribers, which is the limit."
                raise Refusal("limit", reason, fix="Use a connection instead.")
            principal = actor.principal_id if actor else None
            subscriptions[reader] = Subscription(selection=wanted, principal=principal)
        return self._selected(wanted)

    @handles
    def drop_deaf_reader(self, failed: Failed[Stimulus]) -> None:
        """It takes no stimuli, or whoever subscribed it is no longer a member."""
        subscriber = self.envelope.actor
        if failed.code == "unhandled" or (subscriber and subscriber.role is None):
            self.subscriptions.pop(failed.receiver, None)

    def _selected(self, wanted: FindSenses | Subscribe) -> Senses:
        return Senses(body=self.name, senses=list(filter(wanted.selects, self.senses.values())))

    def _stimulate(self, sensed: list[tuple[Sense, dict[str, Any]]]) -> None:
        arrived_ms, made = round(self.now.timestamp() * 1000), []
        for sense, data in sensed:
            time = {"ms": arrived_ms, "seq": self.state.next_seq}
            fields = {"type": TYPE_PREFIX + sense.kind, "time": time, "data": data, "body": self.name}
            self.emit(stimulus := Stimulus.model_validate(fields))
            made.append((sense, stimulus))
            self.state.next_seq += 1
        if self.subscriptions:
            self._send_to_subscribers(made)

    def _send_to_subscribers(self, made: list[tuple[Sense, Stimulus]]) -> None:
        for reader, subscription in self.subscriptions.items():
            # A reader is not woken by what it sent itself.
            if reader != self.envelope.source:
                self.act_for(subscription.principal)
                # A reader whose module is not running must not stop the others.
                with suppress(Refusal):
                    for sense, stimulus in made:
                        if subscription.selection.selects(sense):
                            self.send(reader, stimulus)


_PREFIX = f"{Body.__alias__}/"
SENSES_VIEW = f"""
    SELECT substr(neuron, {len(_PREFIX) + 1}) AS body, key AS channel, value ->> 'kind' AS kind,
        value ->> 'profile' AS profile, value AS sense
    FROM items WHERE collection = 'senses' AND substr(neuron, 1, {len(_PREFIX)}) = '{_PREFIX}'"""
SUBSCRIPTIONS_VIEW = f"""
    SELECT substr(neuron, {len(_PREFIX) + 1}) AS body, key AS reader, value -> 'selection' AS selection
    FROM items WHERE collection = 'subscriptions' AND substr(neuron, 1, {len(_PREFIX)}) = '{_PREFIX}'"""
LOST_READINGS = f"""
    SELECT 'lost', sum(CAST(state ->> 'lost' AS bigint)) FROM neurons
    WHERE type = '{Body.__alias__}' AND CAST(state ->> 'lost' AS text) <> '0' GROUP BY type"""
