"""For a neuron whose work goes on in its actor between turns, as an Execution's does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextvars import Context
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from brain.contracts.core.synapse import Actor, Synapse
from brain.kernel.api.placement import Own
from brain.kernel.api.resources import Resource

T = TypeVar("T")

# An alarm that is set for this time falls due when the brain next starts.
NEXT_START = datetime(9000, 1, 1, tzinfo=UTC)


class Started(Synapse, alias="db.started", least_role="system"):
    """The brain has started. Each handler of it that has `broadcast=` hears it."""


class Outside(Protocol):
    """For a task that a resource runs between turns, on the actor's event loop. Each call may be lost."""

    def ring(self, alarm: str, /) -> None:
        """Make the neuron's alarm of that name due now, if it is set. Its own time covers a lost call."""

    def post(self, synapse: Synapse, /) -> None:
        """Give the neuron a turn in this actor, with no write before it. It replaces a post that waits."""

    def publish(self, neuron: str, item: Any, /) -> None:
        """Pass plain data to whoever follows `Brain.stream(neuron)`, or starts to within 10 s."""

    def now(self) -> datetime:
        """The brain's clock."""

    async def use(self, wanted: Resource[T] | type[T], /) -> T:
        """As `self.use`."""

    def new_context(self) -> Context:
        """For a task that is to inherit nothing. Its log lines name the neuron and the flow."""

    def unload(self) -> None:
        """Free the neuron's memory now, if it has nothing to do."""


class PlainData(BaseModel):
    """A state or a collection's value that holds only what its JSON gives back unchanged.

    A running brain takes its module's word for that, and spares the comparison. A `Simulation` does not.
    """


class Background(ABC):
    """A resource of this class is waited for by `settle` and by a stop."""

    @abstractmethod
    def is_busy(self) -> bool:
        """Whether it is about to give a neuron a turn."""

    def neurons(self) -> Iterable[str]:
        """Those whose work is under way here. They stay in this actor when it would rather be rid of them."""
        return ()

    @abstractmethod
    def stop(self) -> float:
        """Begin no more work. Returns the most seconds that `drain` will take."""

    @abstractmethod
    async def drain(self) -> None:
        """Let the work under way end. Only posts get turns meanwhile."""

    @abstractmethod
    def abort(self) -> None:
        """The actor ends."""


class TurnControl(ABC):
    """From `self.use(TurnControl)`, for one turn."""

    @abstractmethod
    def after_commit(self, callback: Callable[[], None]) -> None:
        """Call it once this turn is known to be durable, which may be never."""

    @abstractmethod
    def send(self, target: str, synapse: Synapse, principal_id: str | None) -> str:
        """Send on that authority, with a new count of hops. An outcome has the returned id as its cause."""

    @abstractmethod
    def member(self, principal_id: str) -> Actor | None:
        """None after their removal. The turn does not commit if the members have changed."""

    @abstractmethod
    def state_of(self, target: str) -> Any:
        """Another neuron's state as last committed, or None. It takes no turn of that neuron."""

    @abstractmethod
    def neuron_class(self, alias: str) -> Any:
        """None if no running module has that type."""

    @abstractmethod
    def is_being_deployed(self, alias: str) -> bool:
        """Whether a gateway stands by that runs other code, and has that type."""

    @abstractmethod
    def require(self, placement: Own) -> None:
        """Unless the neuron has an actor of its own, discard this turn and run it again in one."""
