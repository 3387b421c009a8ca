"""The hub's session at an MQTT broker, across connections and restarts.

Whatever a broker does to the session, going on loses less than refusing would, so each fault is a warning.
"""

from __future__ import annotations

import logging
import secrets
from collections.abc import Iterable
from hashlib import blake2b

from pydantic import BaseModel

from brain.modules.sensors.transports.base import Inlet

log = logging.getLogger("brain")

HUB_TOPIC = "os/sensors/#"
SESSION_SECONDS = 30 * 86400

# MQTT's largest subscription identifier.
_MARK_MAX = 2**28 - 1
_MARKS_KEPT = 100
# Another brain takes the session back within the longest pause between its tries, which is 10 s.
_BRIEF_SECONDS = 30
_BRIEF_CUTS_MAX = 3


class _Notes(BaseModel):
    # The last session that a broker confirmed.
    broker: str = ""
    client_id: str = ""
    # All that the session may be subscribed to. Until there are notes, the default is the best guess.
    topics: list[str] = [HUB_TOPIC]
    # The subscription identifiers that are accounted for, oldest first.
    marks: list[int] = []


def _default_client_id(inlet: Inlet) -> str:
    if inlet.brain_id is None:
        return f"brain-{inlet.name}"
    # 23 letters and digits are the most that every broker must accept.
    return "brain" + blake2b(f"{inlet.brain_id} {inlet.name}".encode(), digest_size=9).hexdigest()


class Session:
    def __init__(self, inlet: Inlet, broker: str, client_id: str | None, topic: str | None) -> None:
        self.client_id = client_id or _default_client_id(inlet)
        self.topic = topic or HUB_TOPIC
        # A message bears the mark of whoever last subscribed. It is new at each start, so a clone's differs.
        self.mark = 1 + secrets.randbelow(_MARK_MAX)
        self._inlet = inlet
        self._broker = broker
        self._notes = _Notes()
        self._saved: _Notes | None = None
        self._brief_cuts = 0

    async def prepare(self) -> None:
        """The topic and the mark are stored before the broker hears of them, so no crash can orphan them."""
        if self._saved is None:
            self._saved = _Notes.model_validate(await self._inlet.recall())
            self._notes.broker, self._notes.client_id = self._saved.broker, self._saved.client_id
            self._notes.topics = list(dict.fromkeys([*self._saved.topics, self.topic]))
            self._notes.marks = [*self._saved.marks, self.mark][-_MARKS_KEPT:]
        await self.save()

    async def save(self) -> None:
        if self._notes != self._saved:
            notes = self._notes.model_copy(deep=True)
            await self._inlet.remember(notes.model_dump())
            self._saved = notes

    @property
    def former_topics(self) -> list[str]:
        return [topic for topic in self._notes.topics if topic != self.topic]

    def note_connection(self, is_present: bool, kept_seconds: int) -> None:
        notes = self._notes
        if notes.broker == self._broker and notes.client_id != self.client_id:
            log.warning(
                "The transport %s now has the session %s, and leaves what the broker kept for %s unread.",
                *(self._inlet.name, self.client_id, notes.client_id),
            )
        elif notes.broker == self._broker and not is_present:
            self._inlet.warn(
                "session_lost",
                f"the broker has lost the session {self.client_id}, and with it what was published while "
                "the hub was away. Make the broker store sessions and keep them for longer. In Mosquitto, "
                "set persistence true, and check persistent_client_expiration",
            )
        if not is_present:
            notes.topics = [self.topic]
        notes.broker, notes.client_id = self._broker, self.client_id
        if kept_seconds < SESSION_SECONDS:
            self._inlet.warn(
                "session_shortened",
                f"the broker keeps the session for only {kept_seconds:,} s, so readings are lost if the hub "
                f"is away for longer. Raise the broker's limit on session expiry to {SESSION_SECONDS:,} s",
            )

    def note_qos(self, granted: int) -> None:
        if not granted:
            self._inlet.warn(
                "qos_0",
                "the broker grants only QoS 0, so readings are lost while the hub is away or behind, and in "
                "a crash. Let the broker grant QoS 1. In Mosquitto, raise max_qos",
            )

    def note_unsubscription(self, refused: list[str]) -> None:
        self._notes.topics = [*refused, self.topic]
        if refused:
            self._inlet.warn(
                "old_topic",
                f"the broker refuses to end the subscription to {', '.join(refused)}, whose messages still "
                "come in. Let this client unsubscribe, or give it a new client_id",
            )

    def note_marks(self, marks: Iterable[int]) -> None:
        """This finds a client that had the session while the hub was away, of which no broker tells."""
        for mark in marks:
            if mark != self.mark and mark not in self._notes.marks:
                self._notes.marks = [*self._notes.marks, mark][-_MARKS_KEPT:]
                self._warn_of_takeover("another client, or this brain before a restore, has used")

    def note_takeover(self) -> None:
        self._warn_of_takeover("another client has taken")

    def note_end(self, cut_after_seconds: float | None) -> None:
        """Counts brief connections, since MQTT 3.1.1 and older Mosquittos give no reason for a cut-off."""
        is_brief = cut_after_seconds is not None and cut_after_seconds < _BRIEF_SECONDS
        self._brief_cuts = self._brief_cuts + 1 if is_brief else 0
        if self._brief_cuts >= _BRIEF_CUTS_MAX:
            self._warn_of_takeover(
                "the broker keeps cutting the hub off, most likely as another client takes"
            )

    def _warn_of_takeover(self, what: str) -> None:
        self._inlet.warn(
            "session_taken",
            f"{what} the session {self.client_id}, and the readings that it gets are missing here. "
            f"Give each brain a client_id of its own, under [sensors.transports.{self._inlet.name}]",
        )
