"""The class that users derive their neurons from, and all that a handler can do in a turn."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from datetime import datetime
from typing import (
    Any,
    ClassVar,
    Concatenate,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    get_args,
    get_origin,
    overload,
)
from uuid import UUID

from pydantic import BaseModel
from typing_extensions import TypeVar

from brain.contracts.core.ids import Scope, address, checked_name
from brain.contracts.core.measures import Duration
from brain.contracts.core.synapse import Envelope, ReplyT, Request, Role, Synapse
from brain.kernel.api.background import Outside
from brain.kernel.api.placement import Auto, Placement
from brain.kernel.api.resources import Resource

StateT = TypeVar("StateT", bound=BaseModel | None, default=None)
NeuronT = TypeVar("NeuronT", bound="Neuron[Any]")
T = TypeVar("T")
P = ParamSpec("P")
OnDelete = Callable[[Any], Iterable[tuple[str, Synapse]]]
OnReplay = Callable[[Any], Awaitable[Sequence[str] | None]]
History = bool | Literal["state"]


class TurnContext(Protocol):
    """The kernel's side of the running turn."""

    id: str

    def name(self) -> str: ...
    def envelope(self) -> Envelope: ...
    def now(self) -> datetime: ...
    def uuid(self) -> UUID: ...
    def use(self, wanted: Any) -> Any: ...
    def act_for(self, principal_id: str | None) -> None: ...
    def outside(self) -> Any: ...
    def send(self, target: str, synapse: Synapse, after: Duration | None, reset_hops: bool) -> None: ...
    def emit(self, synapse: Synapse) -> None: ...
    def is_heard(self, alias: str) -> bool: ...
    def set_alarm(
        self, name: str, synapse: Synapse, after: Duration | None, at: datetime | None, monotonic: bool
    ) -> None: ...
    def cancel_alarm(self, name: str) -> None: ...
    def erase(self) -> None: ...
    async def ask(self, target: str, request: Synapse) -> Any: ...
    async def call(self, target: str, method: Any, positional: Any, named: Any) -> Any: ...


class Neuron(Generic[StateT]):
    """A durable component that takes one turn at a time. A turn commits whole or not at all.

    Each turn gets a new instance: only `self.state` and the durable collections last. `State` in
    `Neuron[State]` is a pydantic model whose fields all have defaults, and a plain `Neuron` has no state.

    alias: the type's permanent name: lower-case words joined by dots.
    placement: `Auto()`, `Shared()` or `Own()`, which decides the actor that runs it.
    private: each member has their own neuron of each name.
    default: the instance that HTTP and MCP use when a request names none.
    connectable: False forbids connections to the type. With a role, only a module or a member of at least
        that role may make one.
    emits_any: a connection from the type may use any alias.
    on_delete: a function of the state of a neuron that is being deleted. It yields targets and synapses
        to send.
    indexes: up to 16 fields of the state for `find`, each holding one text, number, time, enum or the like.
        A new or changed index is built at the next start, before any turn.
    expires: erase a neuron that long after its last turn. It does not expire while it is paused or parked,
        or has an alarm, a dead letter or waiting input.
    history: True, the default, keeps past states, and past values of durable collections for replays.
        "state" keeps only past states, and False keeps neither.
    on_replay: an async function of the current neuron, which `brain replay` calls instead of replaying it.
        It returns what stands in the way of today's code, or None if there is nothing to check.
    """

    __alias__: ClassVar[str] = ""
    __placement__: ClassVar[Placement] = Auto()
    __private__: ClassVar[bool] = False
    __default__: ClassVar[str | None] = None  # The instance that HTTP and MCP mean when they name none.
    # Whether it may be the target of a connection, or the least role of a member who makes one.
    __connectable__: ClassVar[bool | Role] = True
    __emits_any__: ClassVar[bool] = False  # Its callers choose what it emits, so it cannot declare that.
    # From the state of a neuron that is being deleted, to the targets and synapses that tell of it.
    __on_delete__: ClassVar[OnDelete | None] = None
    __indexes__: ClassVar[Sequence[str]] = ()  # The fields of its state that `find` can go by.
    __expires__: ClassVar[Duration | None] = None  # How long after its last turn it is erased.
    __history__: ClassVar[History] = True  # Whether past states and collections are kept, or states alone.
    # For `brain replay`, in place of running its turns again: what stands in the way of today's code.
    # An alias stands for the type that is to be checked instead.
    __on_replay__: ClassVar[OnReplay | str | None] = None

    state: StateT
    _turn: TurnContext

    def __init_subclass__(
        cls,
        *,
        alias: str = "",
        placement: Placement | None = None,
        private: bool | None = None,
        default: str | None = None,
        connectable: bool | Role | None = None,
        emits_any: bool | None = None,
        on_delete: OnDelete | None = None,
        indexes: Sequence[str] | None = None,
        expires: Duration | None = None,
        history: History | None = None,
        on_replay: OnReplay | str | None = None,
    ) -> None:
        super().__init_subclass__()
        cls.__alias__ = alias
        given = {
            "placement": placement,
            "private": private,
            "default": default if default is None else checked_name(default, "A default instance's name"),
            "connectable": connectable,
            "emits_any": emits_any,
            "on_delete": on_delete,
            "indexes": indexes,
            "expires": expires,
            "history": history,
            "on_replay": on_replay,
        }
        for name, value in given.items():
            if value is not None:
                setattr(cls, f"__{name}__", value)

    @classmethod
    def at(cls, name: str, *, scope: Scope = "private") -> str:
        """The id of the neuron of that name. `scope="workspace"` picks a private type's shared one."""
        return address(cls.__alias__, name, scope)

    @property
    def id(self) -> str:
        """`type/name`."""
        return self._turn.id

    @property
    def name(self) -> str:
        """The name as callers give it, without a private neuron's prefix."""
        return self._turn.name()

    @property
    def envelope(self) -> Envelope:
        """Where this turn's input comes from. In a batch, the last input's."""
        return self._turn.envelope()

    @property
    def now(self) -> datetime:
        """When this turn's input became deliverable, in UTC. It is the same in a rerun."""
        return self._turn.now()

    def uuid(self) -> UUID:
        """A new id at each call. A rerun gets the same ones."""
        return self._turn.uuid()

    def use(self, wanted: Resource[T] | type[T]) -> T:
        """An open resource, a module's settings, the `Vault` or `Clients`."""
        return self._turn.use(wanted)  # type: ignore[no-any-return]

    def act_for(self, principal_id: str | None) -> None:
        """What this turn makes from here on has that member's authority, or with None the system's.

        It is for going on with a member's work when something else, such as an approval, wakes it.
        """
        self._turn.act_for(principal_id)

    def outside(self) -> Outside:
        """A handle that outlasts this turn."""
        return self._turn.outside()  # type: ignore[no-any-return]

    def send(
        self, target: str, synapse: Synapse, after: Duration | None = None, *, reset_hops: bool = False
    ) -> None:
        """Deliver to one neuron once this turn commits, or that much later.

        A flow is cut off after 64 hops. For a chain that is meant to be long, `reset_hops` counts anew.
        """
        self._turn.send(target, synapse, after, reset_hops)

    def emit(self, synapse: Synapse) -> None:
        """State a fact. The connection graph decides who hears it."""
        self._turn.emit(synapse)

    def is_heard(self, synapse: type[Synapse]) -> bool:
        """Whether a connection or a broadcast handler now listens for this from this neuron."""
        return self._turn.is_heard(synapse.__alias__)

    def set_alarm(
        self,
        name: str,
        synapse: Synapse,
        *,
        after: Duration | None = None,
        at: datetime | None = None,
        monotonic: bool = False,
    ) -> None:
        """Hand this neuron the synapse later, replacing any alarm of that name.

        If the system's clock is set back, `after` is as long as it was, and `at` waits for that time.
        With `monotonic`, `at` stands for the length of the wait too.
        """
        self._turn.set_alarm(name, synapse, after, at, monotonic)

    def cancel_alarm(self, name: str) -> None:
        self._turn.cancel_alarm(name)

    def ask(self, target: str, request: Request[ReplyT]) -> Coroutine[Any, Any, ReplyT]:
        """Await another neuron's reply. The request stands even if this turn is then discarded.

        Where that matters, as with money, `send` the request and handle `Replied` and `Failed`.
        """
        return self._turn.ask(target, request)

    @overload
    async def call(
        self,
        target: str,
        method: Callable[Concatenate[NeuronT, P], Awaitable[T]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    async def call(
        self, target: str, method: Callable[Concatenate[NeuronT, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    def call(self, target: str, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Await another neuron's capability. Like `ask`, it stands even if this turn is discarded."""
        return self._turn.call(target, method, args, kwargs)


def erase(neuron: Neuron[Any]) -> None:
    """Call `erase(self)` in a handler to erase the neuron when that turn commits, as `brain delete` would.

    What the turn sends, emits and replies still goes out. Later input starts the neuron anew.
    """
    neuron._turn.erase()


def state_class(cls: Any, given: dict[Any, Any] | None = None) -> Any:
    """The `Climate` of `Neuron[Climate]`, through any generic bases in between."""
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        origin: Any = get_origin(base) or base
        if isinstance(origin, type) and issubclass(origin, Neuron):
            arguments = [(given or {}).get(argument, argument) for argument in get_args(base)]
            if origin is Neuron:
                return arguments[0] if arguments else None
            return state_class(origin, dict(zip(vars(origin)["__parameters__"], arguments, strict=False)))
    return None
