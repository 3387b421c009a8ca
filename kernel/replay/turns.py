"""A turn that is run again. What it asks of the world comes from its record, or is refused."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Any, NoReturn

from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.synapse import Actor
from brain.kernel.api import TurnControl
from brain.kernel.catalog.neuron_types import Handler
from brain.kernel.clock import SECOND_US
from brain.kernel.delivery import Delivery
from brain.kernel.host.control import Control
from brain.kernel.host.environment import Environment
from brain.kernel.host.loaded import LoadedNeuron
from brain.kernel.host.outside import BetweenTurns
from brain.kernel.host.quarantine import Quarantine
from brain.kernel.host.resources import Resources
from brain.kernel.host.turn import Turn
from brain.kernel.replay.loop import ReplayLoop
from brain.kernel.replay.recording import RecordedTurn
from brain.kernel.store.turns.calls import Answer
from brain.kernel.store.turns.neurons import read_item, read_keys
from brain.kernel.world import World

# Answers that came together are given this far apart, in the order in which they were heard.
_IN_ORDER_SECONDS = 1e-4


class Unreplayable(BaseException):
    """The replay cannot know what would have happened next. No handler is to catch it."""


class RefusingResources(Resources):
    """Opens nothing, since a resource may have effects outside."""

    refused: str | None = None

    def get(self, wanted: Any) -> Any:
        if wanted in self.open:
            return self.open[wanted]
        self.refused = getattr(getattr(wanted, "opener", wanted), "__name__", repr(wanted))
        raise Unreplayable


class ReplayedTurn(Turn):
    stop: str | None = None  # Why nothing after it can be known.

    def __init__(
        self, neuron: LoadedNeuron, handler: Handler, inputs: list[Delivery], recorded: RecordedTurn | None
    ) -> None:
        """With nothing recorded it is a turn of the present, which is not kept."""
        super().__init__(neuron, handler, inputs, False)
        self._record = recorded
        context = recorded.inputs[-1].context if recorded else None
        self._seen: dict[str, Any] = context.more if context else {}
        self._awaited: set[str] = set()
        self.requests: list[Delivery] = []
        self.is_recorded_call: Callable[[Delivery, str], bool] = lambda _, __: False

    def read_own(self, reader: Callable[..., tuple[int, Any]], *arguments: Any) -> Any:
        """The write buffer has all its items, as if none had been committed."""
        return None if reader is read_item else set() if reader is read_keys else {}

    def use(self, wanted: Any) -> Any:
        if wanted is TurnControl and self._record:
            return _PastControl(self, self._environment)
        return super().use(wanted)

    def actor(self, principal_id: str) -> Actor:
        if principal_id not in (seen := self._seen.get("members", {})):
            return super().actor(principal_id)
        return Actor(principal_id, *(seen[principal_id] or [""]))

    def is_heard(self, alias: str) -> bool:
        if alias not in (seen := self._seen.get("is_heard", {})):
            self.give_up(f"It asks whether {alias} is heard, which it did not ask then.")
        return bool(seen[alias])

    def give_up(self, why: str) -> NoReturn:
        self.stop = self.stop or why
        raise Unreplayable

    async def _await(self, request: Delivery) -> Answer:
        self._require_awaitable(request)
        self.requests.append(request)
        call = self._seen.get("calls", {}).get(str(len(self.requests)))
        if not (self._record and call and self.is_recorded_call(request, call[0])):
            self.give_up("No answer to that call is on record.")
        loop = asyncio.get_running_loop()
        assert isinstance(loop, ReplayLoop)
        with loop.awaiting_answer():
            if len(call) == 1:  # It did not wait for the answer then.
                await asyncio.Future()
            _, answer_id, status, version, waited_us = call
            self._awaited.add(answer_id)
            try:
                await asyncio.sleep(waited_us / SECOND_US)
                earlier = list(takewhile(answer_id.__ne__, self._record.answers))
                while not self._awaited.isdisjoint(earlier):
                    await asyncio.sleep(_IN_ORDER_SECONDS)
            finally:
                self._awaited.discard(answer_id)
        entry = self._record.answers[answer_id]
        return Answer(Outcome(status, entry.alias, entry.body, version), answer_id)


class _PastControl(Control):
    def state_of(self, target: str) -> Any:
        assert isinstance(self._turn, ReplayedTurn)
        self._turn.give_up(f"It reads the state of {target}, and what that was then is not on record.")


def side_environment(world: World, overrides: Mapping[Any, Any]) -> Environment:
    """Nobody takes up what turns post, publish or wake in it."""

    def ignore(*_: object) -> Any:
        pass

    quarantine, between = Quarantine(world.clock, ignore, ignore), BetweenTurns(world, ignore, ignore)
    environment = Environment(world, overrides, quarantine, between, ignore)
    environment.resources = RefusingResources(environment.resources.open)
    return environment
