"""The graph is a neuron, so each change is a turn: ordered, durable and journaled."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import WORKSPACE, Scope, checked_name, split_private, type_of
from brain.contracts.core.synapse import Synapse, has_rank
from brain.contracts.graph import GRAPH, Connect, Connected, Disconnect, Disconnected
from brain.contracts.workspace import MemberRemoved
from brain.kernel.api import DurableMap, Neuron, Shared, handles
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.graph.routes import StoredConnection, build_route, default_id, endpoint
from brain.kernel.store.accounts.principals import Members


@dataclass
class GraphContext:
    """What a host lends to the graph's turns."""

    catalog: Catalog
    declared: list[StoredConnection]
    members: Members


class Expire(Synapse, alias="db.connection-expiry", least_role="system"):
    key: str


class Graph(Neuron, alias=type_of(GRAPH), placement=Shared(), default="main", connectable=False):
    """The connections, which route what one neuron emits to another."""

    # The key is the scope and the id. The scope is the author if an end is private, or else the workspace.
    connections: DurableMap[str, StoredConnection]

    @handles
    def connect(self, request: Connect) -> Connected:
        around = self.use(GraphContext)
        author = self._author()
        source, target = (
            endpoint(end, author, around.catalog, around.members.by_id)
            for end in (request.source, request.target)
        )
        if request.connection_id is not None:
            checked_name(request.connection_id, "A connection's id")
        if request.expires_at and request.expires_at <= self.now:
            raise Refusal("invalid", f"expires_at, {request.expires_at.isoformat()}, is in the past.")
        connection = StoredConnection(
            connection_id=request.connection_id
            or default_id(request.source, request.synapse_alias, request.target),
            source=source,
            alias=request.synapse_alias,
            target=target,
            transform=request.transform,
            expires_at=to_microseconds(request.expires_at) if request.expires_at else None,
            author=author,
            intent=request.intent,
            at=to_microseconds(self.now),
        )
        build_route(connection, around.catalog)
        least_role = around.catalog.parse(target)[0].cls.__connectable__
        if author and isinstance(least_role, str):
            role = around.members.by_id[author].role
            if not has_rank(role, least_role):
                reason = f"Connecting to {target} needs the {least_role.title()} role."
                raise Refusal("forbidden", reason, fix="Or declare the connection in a module.")
        private_ends = [self._is_private(end) for end in (source, target)]
        if not private_ends[1]:
            self._require_builder(f"connect to the shared neuron {target}")

        connection.catch_up = self._catch_up_key(connection, request.start)
        self._remove(connection.connection_id)
        key = f"{author if author and any(private_ends) else WORKSPACE} {connection.connection_id}"
        self.connections[key] = connection
        if request.expires_at:
            self.set_alarm(_alarm_name(key), Expire(key=key), at=request.expires_at)
        fields: dict[str, Any] = request.model_dump() | {"connection_id": connection.connection_id}
        warnings = self._warnings(connection) + tuple(
            f"A module already connects {each.source} to {each.target}, so a synapse may arrive twice."
            for each in around.declared
            if _may_double(each, connection)
        )
        if request.start == "earliest" and connection.catch_up is None:
            warnings += (
                "It was connected already, so it goes on from now. To start over, disconnect it first.",
            )
        return Connected(**fields, warnings=warnings, scope=_scope_of(key))

    @handles
    def disconnect(self, request: Disconnect) -> Disconnected:
        key = self._remove(request.connection_id)
        return Disconnected(connection_id=request.connection_id, removed=bool(key), scope=_scope_of(key))

    @handles(emits=[Disconnected], broadcast="main")
    def forget_author(self, removed: MemberRemoved) -> None:
        for key in list(self.connections):
            if (connection := self.connections[key]).author == removed.member.principal_id:
                del self.connections[key]
                self.cancel_alarm(_alarm_name(key))
                if _scope_of(key) == "workspace":
                    self.emit(
                        Disconnected(connection_id=connection.connection_id, removed=True, scope="workspace")
                    )

    @handles(emits=[Disconnected])
    def expire(self, due: Expire) -> None:
        if self.envelope.source != self.id:
            raise Refusal("forbidden", "Only the graph lets a connection expire.", fix="Use db.disconnect.")
        connection = self.connections.pop(due.key)
        self.emit(
            Disconnected(
                connection_id=connection.connection_id,
                removed=True,
                reason="expired",
                scope=_scope_of(due.key),
            )
        )

    def _author(self) -> str | None:
        return self.envelope.actor.principal_id if self.envelope.actor else None

    def _catch_up_key(self, new: StoredConnection, start: str) -> str | None:
        """A connection that is made again has had what is retained, or is still getting it."""
        for scope in (self._author(), WORKSPACE):
            old = self.connections.get(f"{scope} {new.connection_id}")
            if old and (old.source, old.alias, old.target) == (new.source, new.alias, new.target):
                return old.catch_up
        return self.uuid().hex if start == "earliest" else None

    def _is_private(self, end: str) -> bool:
        found, name = self.use(GraphContext).catalog.parse(end)
        return found.is_private and split_private(name)[0] != WORKSPACE

    def _require_builder(self, action: str) -> None:
        author = self._author()
        if author and self.use(GraphContext).members.by_id[author].role == "viewer":
            raise Refusal(
                "forbidden", f"A Viewer may not {action}.", fix="Ask an Admin for the Builder role."
            )

    def _remove(self, connection_id: str) -> str:
        """Returns the key that it had, or "" if there was none."""
        if any(each.connection_id == connection_id for each in self.use(GraphContext).declared):
            reason = f"A module declares the connection {connection_id!r}."
            raise Refusal("conflict", reason, fix="Change it in the module, and restart the brain.")
        for scope in (self._author(), WORKSPACE):
            if (key := f"{scope} {connection_id}") in self.connections:
                if scope == WORKSPACE:
                    self._require_builder(f"change the shared connection {connection_id!r}")
                del self.connections[key]
                self.cancel_alarm(_alarm_name(key))
                return key
        return ""

    def _warnings(self, added: StoredConnection) -> tuple[str, ...]:
        around = self.use(GraphContext)
        # Only a target that emits can lead back, which spares most calls a walk through the whole graph.
        if not around.catalog.types[type_of(added.target)].emits:
            return ()
        scopes = (f"{WORKSPACE} ", f"{added.author} ")
        visible = [self.connections[key] for key in self.connections if key.startswith(scopes)]
        if not _leads_back(added, [*visible, *around.declared]):
            return ()
        return (f"This closes a cycle through {added.source}. A flow is cut off after 64 hops.",)


def _scope_of(key: str) -> Scope:
    return "workspace" if key.startswith(f"{WORKSPACE} ") else "private"


def _alarm_name(key: str) -> str:
    # A derived id can be longer than an alarm's name may be.
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def _may_double(one: StoredConnection, other: StoredConnection) -> bool:
    def may_be_same(first: str, second: str) -> bool:
        is_pattern = any(each.endswith("/*") or "{" in each for each in (first, second))
        return first == second or (is_pattern and type_of(first) == type_of(second))

    is_alike = (one.alias, one.transform) == (other.alias, other.transform)
    return is_alike and may_be_same(one.source, other.source) and may_be_same(one.target, other.target)


def _leads_back(added: StoredConnection, connections: Iterable[StoredConnection]) -> bool:
    def may_meet(target: str, source: str) -> bool:
        is_pattern = source.endswith("/*") or "{" in target
        return target == source or (is_pattern and type_of(target) == type_of(source))

    unvisited, frontier = list(connections), [added.target]
    while frontier:
        reached = frontier.pop()
        if may_meet(reached, added.source):
            return True
        frontier += [each.target for each in unvisited if may_meet(reached, each.source)]
        unvisited = [each for each in unvisited if not may_meet(reached, each.source)]
    return False
