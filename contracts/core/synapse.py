"""Synapses: the typed, immutable messages that neurons exchange."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict

from brain.contracts.core.errors import Code

Role = Literal["viewer", "builder", "admin", "owner"]
# In rising order. No member has the last: it stands for modules' own code.
RANKS: tuple[str, ...] = (*get_args(Role), "system")

# Lets a reader give stored bodies their types. A runtime checks aliases against its catalog instead.
imported_synapses: dict[str, type[Synapse]] = {}


class Synapse(BaseModel):
    """A fact. Its `alias` is its permanent name in storage: `class Paid(Synapse, alias="shop.paid")`.

    least_role: the lowest role that may send it. With "system", only neurons and services may.
    decision: it approves or resolves something, so it must come straight from a member who has signed in
        or whose token has the scope `decide`. A function of the synapse says so case by case.
    open_ended: its body chooses what else is done with the sender's rights, as a prompt or a connection
        does. So no Behavior may send it, and no integration's rows become it. It may be a function too.
    Subclasses inherit all three.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"
    )

    # Empty for a base class. Not `alias`, which stays free for a field.
    __alias__: ClassVar[str] = ""
    __version__: ClassVar[int] = 1
    __least_role__: ClassVar[str] = "viewer"
    __decision__: ClassVar[Any] = False
    __open_ended__: ClassVar[Any] = False

    def __init_subclass__(
        cls,
        *,
        alias: str = "",
        least_role: Role | Literal["system"] | None = None,
        decision: bool | Callable[[Any], bool] | None = None,
        open_ended: bool | Callable[[Any], bool] | None = None,
        **options: Any,
    ) -> None:
        super().__init_subclass__(**options)
        cls.__alias__ = alias
        if least_role is not None:
            if least_role not in RANKS:
                raise TypeError(f"least_role is one of {', '.join(RANKS)}, not {least_role!r}.")
            cls.__least_role__ = least_role
        if decision is not None:
            cls.__decision__ = decision
        if open_ended is not None:
            cls.__open_ended__ = open_ended
        if alias:
            imported_synapses[alias] = cls


ReplyT = TypeVar("ReplyT", bound=Synapse)
ReplyT_co = TypeVar("ReplyT_co", bound=Synapse, covariant=True)
SynapseT_co = TypeVar("SynapseT_co", bound=Synapse, covariant=True)


class Request(Synapse, Generic[ReplyT_co]):
    """A synapse that is answered by one reply: `class ReadPeak(Request[Peak], alias=...)`."""


def reply_type(request: type[Synapse]) -> Any:
    """The `Peak` of `Request[Peak]`, or None if the class names no reply."""
    for base in request.__mro__:
        generic = getattr(base, "__pydantic_generic_metadata__", None)
        if generic and generic["origin"] is Request:
            return generic["args"][0]
    return None


@dataclass(frozen=True)
class Replied(Generic[SynapseT_co]):
    """The reply to a request that this neuron sent with `self.send`."""

    original: SynapseT_co
    receiver: str
    _reply: Any = field(repr=False)

    @property
    def reply(self: Replied[Request[ReplyT]]) -> ReplyT:
        return self._reply  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Failed(Generic[SynapseT_co]):
    """Notice that something this neuron sent or emitted was refused or abandoned."""

    original: SynapseT_co
    receiver: str
    kind: Literal["refused", "abandoned"]
    code: Code | Literal["failed"]
    reason: str
    fix: str | None = None
    detail: Any = None


@dataclass(frozen=True)
class Actor:
    """The principal on whose authority a synapse travels."""

    principal_id: str
    username: str
    role: Role | None = None  # As of now. None for someone who is no longer a member.


@dataclass(frozen=True)
class Envelope:
    """Where a synapse comes from. `sequence` is its place in the source's outgoing journal, or 0.

    `is_replayed` is set if it waited in a backup, or follows from input that did, so that it may have been
    handled before the restore.
    """

    synapse_id: str
    alias: str
    schema_version: int
    source: str
    sequence: int
    timestamp: datetime
    correlation_id: str
    causation_id: str | None
    actor: Actor | None
    depth: int
    idempotency_key: str | None
    is_replayed: bool = False


class Restored(Synapse, alias="db.restored", least_role="system"):
    """The brain was put back to a backup. What it did after `backup_at` is forgotten, and may happen again.

    Each neuron with a handler for this gets it before anything else that is waiting.
    """

    backup_at: datetime
    restored_at: datetime


def has_rank(role: str, least_role: str) -> bool:
    """Whether the role is that one or a higher one."""
    return RANKS.index(role) >= RANKS.index(least_role)
