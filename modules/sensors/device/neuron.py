"""One neuron per device. What it learns from a frame commits with that frame's readings.

It converts units and detects repeats itself, so that scripts, transports and the Influx route get the same
result. Idempotency keys would expire while the brain is down. Its lease and its alarm for silence change only
when the device comes or goes, so a frame writes nothing for them.
"""

from __future__ import annotations

import re
from binascii import b2a_base64
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import islice
from typing import Literal

from brain import DurableMap, Neuron, Refusal, Shared, handles
from brain.background import PlainData
from brain.contracts.sensors import (
    FRAMES_MAX,
    RECENT_FRAMES,
    REGISTRY,
    TAGS_MAX,
    CheckSilence,
    Frames,
    FramesHandled,
    HandleFrames,
    ImportedTemplates,
    LeaseEnded,
    MaskingStep,
    Offline,
    Online,
    Presence,
    Readings,
    Retag,
    TakeMaskingStep,
)
from brain.modules.sensors.device.conversion import in_base_units
from brain.modules.sensors.device.duplicates import Block, Duplicates, Seen
from brain.modules.sensors.device.table import READINGS
from brain.modules.sensors.device_ids import checked_text_id, key_of
from brain.modules.sensors.settings import Rules, Settings
from brain.modules.sensors.wire import control
from brain.modules.sensors.wire.readings import ReadingRow, readings_and_rows, unix_ms
from brain.native.codec import BadFrame, Decoder, Frame
from brain.values import to_datetime

_FINGERPRINT_BYTES, _FINGERPRINT_CHARACTERS = 6, 8

_LATENESS_MAX = timedelta(seconds=10)

_DEVICE_NAME = re.compile(r"0|[1-9][0-9]{0,9}")

# As `Decoder.learned` gives it. It starts with the `ts` of its values.
Template = tuple[
    int,
    bool,
    str,
    str,
    str | None,
    str | None,
    str | None,
    tuple[tuple[str, str, str, int, str | None, int], ...],
]


class DeviceState(PlainData):
    node: str = ""
    status: Literal["unheard", "online", "offline"] = "unheard"
    # What the registry was last told, if anything. While it is True, the alarm for silence is set.
    is_heard: bool | None = None
    good_frames: int = 0
    bad_frames: dict[str, int] = {}  # noqa: RUF012
    heard_ms: int = 0
    session_ts: int = 0
    is_masked: bool = False
    masking_step: Literal["offer", "confirmation"] | None = None
    highest_ts: int = -1  # Under the strict replay check only.
    # The fingerprints of the last frames, oldest first. One string is cheap to store every turn.
    recent: str = ""
    # Most devices have one template. Keeping the latest here lets their turns write a single row.
    tid: int = 0
    template: Template | None = None
    # Those that it has sent, and with them those of the settings, which win.
    own_tags: dict[str, str] = {}  # noqa: RUF012
    tags: dict[str, str] = {}  # noqa: RUF012
    seen: Seen | None = None  # With a text id.


class DeviceNeuron(Neuron[DeviceState], alias="sensors.device", placement=Shared()):
    """Named by the device's id. It emits a `Readings` per good frame or message, and counts the rest."""

    earlier_templates: DurableMap[int, Template]
    earlier_seen: DurableMap[int, Block]
    readings = READINGS

    @handles(emits=[Readings, Online, Offline], sends=[Presence])
    def receive_and_answer(self, request: HandleFrames) -> FramesHandled:
        self.receive(Frames(frames=request.frames))
        return FramesHandled()

    @handles(emits=[Readings, Online, Offline], sends=[Presence])
    def receive(self, batch: Frames) -> None:
        state, aid, arrived_ms = self.state, self._aid(), unix_ms(self.now)
        settings = self.use(Settings)
        rules = settings.rules_of(aid)
        decoder = Decoder(aid, session_ts=state.session_ts, heard_ms=state.heard_ms, recall=self._recall)
        recent, good_frames = state.recent, 0
        if state.tags != rules.tags:
            state.tags = dict(rules.tags)
        for data in batch.frames:
            fingerprint = b2a_base64(blake2b(data, digest_size=_FINGERPRINT_BYTES).digest())[:-1].decode()
            try:
                if fingerprint in recent:
                    raise BadFrame("replay")
                frame = decoder.read(data, arrived_ms)
                if frame.stale:
                    raise BadFrame("stale")
                if rules.is_strict:
                    self._require_later(frame.ts)
            except BadFrame as bad:
                self._count_bad(bad.cause)
                continue
            # A device with no clock sends the same bytes whenever it senses the same.
            if frame.ts:
                recent = (recent + fingerprint)[-RECENT_FRAMES * _FINGERPRINT_CHARACTERS :]
            decoder.accept(frame)
            good_frames += 1
            if decoder.session_ts != state.session_ts or frame.masked != state.is_masked:
                self._follow_session(frame, decoder.session_ts, settings.offer_masking)
            self._publish(*readings_and_rows(frame, rules.units, rules.scale, rules.tags))

        if good_frames:
            state.recent, state.heard_ms = recent, decoder.heard_ms
            state.good_frames += good_frames
            for tid, template in decoder.learned().items():
                self._keep(tid, template, settings.templates_max)
            if not state.is_heard:
                self._tell_registry(silent_since=None)
                self._watch_for_silence(state.heard_ms, rules)
        elif state.is_heard is None:
            self._tell_registry(silent_since=self.now)

    @handles(emits=[Readings, Online, Offline], batch=True)
    def take(self, arrived: list[Readings]) -> None:
        """Readings in any unit, for a device with a text id. A repeat is counted, and not stored again."""
        state, settings = self.state, self.use(Settings)
        if not settings.allows(checked_text_id(self.name)):
            raise Refusal("forbidden", f"The device {self.name!r} is not in allow_devices.")
        rules, state.seen = settings.rules_of(self.name), state.seen or Seen()
        duplicates = Duplicates(state.seen, self.earlier_seen)
        for sent in arrived:
            if sent.device != self.name:
                reason = f"These readings are of the device {sent.device[:80]!r}, not of {self.name!r}."
                raise Refusal("invalid", reason, fix="Send them to sensors.device/ and their device's id.")
            if rules.is_strict and unix_ms(sent.sensed_at) < state.highest_ts:
                self._count_bad("stale")
            elif not duplicates.is_new(sent):
                self._count_bad("replay")
            else:
                if rules.is_strict:
                    state.highest_ts = unix_ms(sent.sensed_at)
                state.own_tags = joined_tags(state.own_tags, sent.tags)
                state.tags = joined_tags(state.own_tags, rules.tags)
                self._publish(*in_base_units(sent, rules.units, state.tags))
                state.good_frames, state.heard_ms = state.good_frames + 1, unix_ms(self.now)
        if state.heard_ms == unix_ms(self.now) and not state.is_heard:
            self._tell_registry(silent_since=None)
            self._watch_for_silence(state.heard_ms, rules)

    @handles
    def retag(self, _: Retag) -> None:
        self.state.tags = joined_tags(
            self.state.own_tags, self.use(Settings).rules_of(key_of(self.name)).tags
        )

    @handles(emits=[Offline], sends=[Presence])
    def check_silence(self, check: CheckSilence) -> None:
        state, rules = self.state, self.use(Settings).rules_of(key_of(self.name))
        # A late alarm shows that the brain was down, so the silence may be its own.
        is_late = check.due_at is not None and self.now > check.due_at + _LATENESS_MAX
        since_ms = unix_ms(self.now) if is_late else state.heard_ms
        if unix_ms(self.now) < since_ms + rules.offline_after_ms:
            self._watch_for_silence(since_ms, rules)
            return
        heard_at = to_datetime(1000 * state.heard_ms)
        if state.status == "online":
            state.status = "offline"
            self.emit(Offline(device=self.name, node=state.node, last_heard_at=heard_at, tags=state.tags))
        self._tell_registry(silent_since=heard_at)

    @handles
    def take_masking_step(self, _: TakeMaskingStep) -> MaskingStep:
        step, self.state.masking_step = self.state.masking_step, None
        if step == "offer":
            return MaskingStep(message=control.masking_offer(self._aid(), self.state.session_ts))
        return MaskingStep(message=control.masking_confirmation(self._aid()) if step else None)

    @handles
    def start_afresh(self, ended: LeaseEnded) -> None:
        """The next holder of the id must not have its DIFFs applied to this one's templates."""
        old = self.state
        if old.heard_ms < unix_ms(ended.at):
            self.earlier_templates.clear()
            kept = {"node", "status", "good_frames", "bad_frames", "heard_ms", "tags"}
            self.state = DeviceState(**old.model_dump(include=kept))
        # The new lease stops running only when the registry is told of a frame.
        self.state.is_heard = None

    @handles(sends=[Presence])
    def adopt(self, imported: ImportedTemplates) -> None:
        state, decoder = self.state, Decoder(self._aid())
        try:
            for data in imported.frames:
                frame = decoder.decode(data, unix_ms(imported.saved_at))
                state.node = state.node or frame.node
        except BadFrame as bad:
            raise Refusal("invalid", f"A template for device {self.name} is wrong. {bad}") from None
        for tid, template in decoder.learned().items():
            if self._recall(tid) is None:
                self._keep(tid, template, self.use(Settings).templates_max)
        if imported.session_ts and not state.is_masked:
            state.session_ts = imported.session_ts
        if state.is_heard is None:
            self._tell_registry(silent_since=self.now)

    def _aid(self) -> int:
        name = self.name
        if not _DEVICE_NAME.fullmatch(name) or int(name) >= 2**32:
            raise Refusal(
                "invalid",
                f"A device that sends frames is named by its 32-bit id in decimal, not {name!r}.",
                fix="Send to the id in the frames' header, such as sensors.device/42.",
            )
        return int(name)

    def _count_bad(self, cause: str) -> None:
        self.state.bad_frames[cause] = self.state.bad_frames.get(cause, 0) + 1

    def _require_later(self, ts: int) -> None:
        if ts <= self.state.highest_ts:
            raise BadFrame("replay" if ts == self.state.highest_ts else "stale")
        self.state.highest_ts = ts

    def _follow_session(self, frame: Frame, session_ts: int, offers_masking: bool) -> None:
        state = self.state
        if offers_masking and frame.masked:
            state.masking_step = "confirmation"
        elif session_ts != state.session_ts:
            # Masking is offered only for a session's first frame, since a node takes its key from that one.
            state.masking_step = "offer" if offers_masking and session_ts else None
        state.session_ts, state.is_masked = session_ts, frame.masked

    def _publish(self, readings: Readings, rows: list[ReadingRow]) -> None:
        state, says_offline = self.state, readings.state == "OFFLINE"
        if readings.node != state.node and readings.node:
            state.node = readings.node
        if state.status != "online" and not says_offline:
            state.status = "online"
            self.emit(Online(device=self.name, node=state.node, at=self.now, tags=state.tags))
        self.emit(readings)
        self.readings.extend(rows)
        if says_offline and state.status != "offline":
            state.status = "offline"
            self.emit(
                Offline(
                    device=self.name,
                    node=state.node,
                    last_heard_at=self.now,
                    reason="reported",
                    tags=state.tags,
                )
            )

    def _tell_registry(self, silent_since: datetime | None) -> None:
        self.act_for(None)  # Leases and alarms must outlast the member whose script sent the frames.
        self.state.is_heard = silent_since is None
        if isinstance(key_of(self.name), int):  # A text id has no lease.
            self.send(REGISTRY, Presence(device=self._aid(), silent_since=silent_since))

    def _watch_for_silence(self, since_ms: int, rules: Rules) -> None:
        """The alarm is not reset at every frame. It looks at the last frame's time, and sets itself again."""
        due_at = to_datetime(1000 * (since_ms + rules.offline_after_ms))
        self.set_alarm("silence", CheckSilence(due_at=due_at), at=due_at)

    def _recall(self, tid: int) -> Template | None:
        return self.state.template if tid == self.state.tid else self.earlier_templates.get(tid)

    def _keep(self, tid: int, template: Template, templates_max: int) -> None:
        state = self.state
        if state.tid != tid:
            earlier = self.earlier_templates
            earlier.pop(tid, None)
            if state.template is not None:
                earlier[state.tid] = state.template
            while len(earlier) >= templates_max:
                del earlier[min(earlier, key=lambda each: earlier[each][0])]
            state.tid = tid
        state.template = template


def joined_tags(earlier: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    """An empty value removes a tag. Past the limit, the earlier ones go."""
    kept = {name: value for name, value in (later | earlier | later).items() if value}
    return dict(islice(kept.items(), TAGS_MAX))


def addressed(by_device: Mapping[str, list[bytes]]) -> Iterator[tuple[str, Frames]]:
    """Each device's frames in order, as targets and synapses for `send_many`."""
    for device, frames in by_device.items():
        for start in range(0, len(frames), FRAMES_MAX):
            yield DeviceNeuron.at(device), Frames(frames=frames[start : start + FRAMES_MAX])
