"""The decorators that make a method take turns. They mark it and leave its type as it is."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar, overload

from brain.contracts.core.ids import choices
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.synapse import Synapse

MethodT = TypeVar("MethodT", bound=Callable[..., Any])
Sent = type[Synapse] | Callable[..., Any]  # A synapse's class, or a capability.
Accepts = Callable[[type], Iterable[type[Synapse]]]

TRIES = 8
BACKOFF_SECONDS = 0.2
TIMEOUT_SECONDS = 45.0
BATCH_SIZE = 1000


class Retry(Exception):
    """Discard this turn and run it again after a while. It is not a failure, and uses up no try.

    `reason` says what it waits for. The view `outbox` shows it as `last_error`.
    """

    def __init__(self, after: Duration = 1.0, *, reason: str | None = None) -> None:
        super().__init__(after)
        self.reason = reason
        self.after_seconds = seconds(after, "after")


@dataclass(frozen=True)
class Marking:
    """What a decorator was told. The catalog checks it, so that errors can name the class."""

    capability: str | None = None
    emits: Sequence[type[Synapse]] = ()
    sends: Sequence[Sent] = ()
    broadcast: str | None = None
    tries: int | None = TRIES
    backoff: Duration = BACKOFF_SECONDS
    timeout: Duration = TIMEOUT_SECONDS
    batch: bool | int = False
    accepts: Accepts | None = None
    routed: bool = False
    blocking: bool = False
    read_only: bool = False


_OPTIONS = {field.name for field in fields(Marking)} - {"capability"}


def marking_of(method: object) -> Marking | None:
    return getattr(method, "__brain_marking__", None)


def _class_being_defined() -> Mapping[str, Any]:
    """What its body has defined so far. Later, a method that was replaced has left no trace."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_locals if "__qualname__" in frame.f_locals else {}


def _marked(method: Any, marking: Marking) -> Any:
    if isinstance(method, type) or not callable(method):
        raise TypeError("Write @handles or @capability bare or with keywords; annotations name the input.")
    name = getattr(method, "__name__", "")
    if (earlier := _class_being_defined().get(name)) is not method and marking_of(earlier):
        raise TypeError(f"This class has two methods named {name}, and the first would be lost. Rename one.")
    method.__brain_marking__ = marking
    return method


@overload
def handles(method: MethodT, /) -> MethodT: ...
@overload
def handles(
    *,
    emits: Sequence[type[Synapse]] = (),
    sends: Sequence[Sent] = (),
    broadcast: str | None = None,
    tries: int | None = TRIES,
    backoff: Duration = BACKOFF_SECONDS,
    timeout: Duration = TIMEOUT_SECONDS,
    batch: bool | int = False,
    accepts: Accepts | None = None,
    routed: bool = False,
    blocking: bool = False,
    read_only: bool = False,
) -> Callable[[MethodT], MethodT]: ...
def handles(method: Any = None, /, **options: Any) -> Any:
    """Handle the synapse that the method's parameter is annotated with.

    emits, sends: what it may produce. A connection can start only from a declared emit. `sends`
        also lists the requests that it awaits and the capabilities that it calls.
    broadcast: the name of the instance that hears every emit of this synapse, with no connection.
    tries: failures before the delivery becomes a dead letter; None never gives up.
    backoff: the first pause between tries. It doubles, up to 30 s.
    timeout: how long one try may take.
    batch: take a list of what is waiting, at most this many (True means 1,000).
    accepts: for a parameter of plain `Synapse`. It is called with each running neuron class, and returns
        synapses to handle. `Replied[Request]` and `Failed[Request]` take the outcome of any request.
    routed: for a parameter of plain `Synapse`. It takes whatever a connection brings that no other handler
        takes, and nothing that is sent.
    blocking: run this plain handler on a thread, so that other neurons take turns while it waits for I/O.
        A type has up to 64 such threads in an actor, and fewer while they compute. They share the actor's
        resources, and their access to durable collections is slower. At the `timeout` the try fails; the
        thread runs on, but its changes to the neuron are not kept.
    read_only: answer this request from the last commit, ahead of other senders' turns. It can change nothing.
        If it reads a collection after a newer commit, it runs again, and after two such runs the neuron's
        turns wait for it. A script's read becomes an ordinary stored request if the actor has just died, if
        the state does not fit the code, or if a standby gateway gets it for an `Own` neuron. A neuron's read
        overtakes a slow turn if it is among the receiver's oldest 1,000 inputs, unless that is paused.
    """
    if unknown := [name for name in options if name not in _OPTIONS]:
        raise TypeError(f"@handles has no option {unknown[0]}. {choices(unknown[0], _OPTIONS)}")
    marking = Marking(**options)
    return _marked(method, marking) if method else lambda method: _marked(method, marking)


@overload
def capability(method: MethodT, /) -> MethodT: ...
@overload
def capability(
    *,
    alias: str | None = None,
    emits: Sequence[type[Synapse]] = (),
    sends: Sequence[Sent] = (),
    blocking: bool = False,
    read_only: bool = False,
) -> Callable[[MethodT], MethodT]: ...
def capability(
    method: Any = None,
    /,
    *,
    alias: str | None = None,
    emits: Any = (),
    sends: Any = (),
    blocking: bool = False,
    read_only: bool = False,
) -> Any:
    """Offer a typed method to `call`. `alias` is its stored name, by default the method's."""

    def mark(method: Any) -> Any:
        name = alias or getattr(method, "__name__", "")
        return _marked(method, Marking(name, emits, sends, blocking=blocking, read_only=read_only))

    return mark(method) if method else mark
