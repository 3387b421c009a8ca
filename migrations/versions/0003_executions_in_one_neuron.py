"""An Execution takes over what its worker's neuron held, and what the two had yet to tell each other.

Its steps get no place in its history. Each is found by its key when the function comes to it.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_PROTOCOL = [
    f"db.execution.{name}"
    for name in (
        *("offer", "probe", "stop", "forget", "tend", "operation-snapshot"),
        *(f"{verb}-operation" for verb in ("prepare", "relay", "transition")),
        *(f"attempt-{word}" for word in ("accepted", "progressed", "standing", "waiting")),
        *(f"attempt-{word}" for word in ("succeeded", "failed", "cancelled")),
    )
]
_KEPT = ("snapshot", "goal_version", "notices", "is_enlisted", "watchers", "cancels", "withdrawn")
_HALTS = {"retrying": "error", "uncertain": "doubt", "review": "restore"}
_WORKER_TYPES = "SELECT type FROM _declared_types WHERE contract LIKE '%\"db.execution.offer\": null%'"
_PAGE = """SELECT id, state, extents FROM _neurons
    WHERE id > :after AND id < 'db.execution0' AND state IS NOT NULL ORDER BY id LIMIT 500"""


def upgrade() -> None:
    workers, after = {alias for (alias,) in _run(_WORKER_TYPES)}, "db.execution/"
    while page := _run(_PAGE, after=after).all():
        for after, state, extents in page:
            if snapshot := (old := json.loads(state))["snapshot"]:
                workers.add(snapshot["worker"])
            _Execution(after, old, json.loads(extents or "{}")).upgrade()
    for alias in workers:
        among = {"first": f"{alias}/", "last": f"{alias}0"}
        _run("UPDATE _neurons SET state = NULL, extents = NULL WHERE id > :first AND id < :last", **among)
        _run("DELETE FROM _items WHERE neuron > :first AND neuron < :last", **among)
        for table in ("_deliveries", "_delayed"):
            _run(f"DELETE FROM {table} WHERE target > :first AND target < :last", **among)
    listed = ", ".join(f"'{alias}'" for alias in _PROTOCOL)
    for table in ("_deliveries", "_delayed"):
        about = " OR ".join(f"original LIKE '{alias} %'" for alias in _PROTOCOL)
        _run(f"DELETE FROM {table} WHERE alias IN ({listed}) OR {about}")
        # An alarm that names no time has its Execution work out what is due.
        _run(f"UPDATE {table} SET body = '{{}}' WHERE alias = 'db.execution.alarm'")
    _run("UPDATE _dead SET body = '{}' WHERE alias = 'db.execution.alarm'")


def _run(text: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(text), values)


class _Execution:
    def __init__(self, neuron: str, old: dict[str, Any], extents: dict[str, Any]) -> None:
        self.id, self.old, self.extents, self.snapshot = neuron, old, extents, old["snapshot"]
        self.open: dict[str, Any] = {}

    def upgrade(self) -> None:
        old, new = self.old, {name: self.old[name] for name in _KEPT if name in self.old}
        new["restored_to"] = old["restored"] and old["restored"]["backup_at"]
        if self.snapshot and self.snapshot["state"] not in ("succeeded", "failed", "cancelled"):
            self._take_waits()
            self._take_operations()
            new["open"] = self.open
            if old["situation"] in _HALTS:
                new["halt"] = {"reason": _HALTS[old["situation"]], "blocker": self.snapshot["blocker"]}
            elif old["situation"] != "blocked":
                _run(
                    "UPDATE _delayed SET ready_at = at WHERE target = :id AND sender = 'alarm:next'",
                    id=self.id,
                )
            if self.snapshot["cancel_requested"]:
                new["stop"] = {}
            elif key := old["resolved_failed"]:
                reason = f"The Operation {key!r} was resolved as failed."
                new["stop"] = {"failure": {"code": "operation-failed", "reason": reason}}
        saved = {"state": json.dumps(new, ensure_ascii=False), "extents": json.dumps(self.extents)}
        _run("UPDATE _neurons SET state = :state, extents = :extents WHERE id = :id", id=self.id, **saved)

    def _take_waits(self) -> None:
        worker, decisions = f"{self.snapshot['worker']}/{self.id.partition('/')[2]}", {}
        post = json.loads(_run("SELECT state FROM _neurons WHERE id = :id", id=worker).scalar() or "{}")
        if post.get("started_at") == self.snapshot["started_at"]:  # Or they are a deleted namesake's.
            rows = _run(
                "SELECT key, value FROM _items WHERE neuron = :id AND collection = 'decisions'", id=worker
            )
            decisions = {key: json.loads(value) for key, value in rows}
        for _, offer in self._waiting_for(worker, "offer"):
            decisions |= offer["decisions"] if offer["started_at"] == self.snapshot["started_at"] else {}
        for key, decision in decisions.items():
            given = decision["input"]
            is_join = (
                not decision["by"] and isinstance(given, dict) and [*given] in (["finished"], ["refused"])
            )
            self._put("waits", f"wait:{key}", {"value": given if is_join else decision})
        if self.old["wait"]:
            key, blocker = self.old["wait"]
            kind = "join" if blocker["dependency"] else "sleep" if blocker["due_at"] else "question"
            # In any other situation the end of what it joined was passed over, so it must ask again.
            if kind != "join" or self.old["situation"] == "blocked":
                self._open(
                    f"wait:{key}", kind, blocker=blocker, due_at=blocker["due_at"] or blocker["expires_at"]
                )

    def _take_operations(self) -> None:
        rows = {key: self._operation(key) for key in (*self.old["dispatched"], *self.old["uncertain"])}
        for _, told in self._waiting_for(self.id, "transition-operation"):
            row = rows.get(told["operation_key"])
            if row and row["phase"] == "dispatched" and told["cursor"] == self.old["cursor"]:
                row |= {
                    "phase": told["phase"],
                    "response": told["response_payload"],
                    "failure": told["failure"],
                }
        # A request that has left must not be sent again, though its Operation has no row yet.
        for turn, relay in self._waiting_for(self.id, "relay-operation"):
            of_turn = "FROM _calls WHERE neuron = :id AND turn = :turn"
            for (answer,) in _run(f"SELECT outcome {of_turn}", id=self.id, turn=turn).all():
                rows[relay["operation_key"]] = self._relayed(relay, json.loads(answer)[0] if answer else None)
            _run(f"DELETE {of_turn}", id=self.id, turn=turn)
        for key, row in rows.items():
            self._put("operations", key, row)
            if row["phase"] in ("dispatched", "uncertain"):
                status = "running" if row["phase"] == "dispatched" else "uncertain"
                self._open(
                    f"operation:{key}",
                    "call",
                    status=status,
                    is_safe=row["safe_to_repeat"] and status == "running",
                )

    def _relayed(self, relay: dict[str, Any], outcome: list[Any] | None) -> dict[str, Any]:
        row = {name: relay[name] for name in ("target", "request_digest")} | {
            "key": relay["operation_key"],
            "safe_to_repeat": False,
            "attempt": relay["cursor"]["attempt"],
            "dispatches": 1,
            "updated_at": self.snapshot["updated_at"],
        }
        status, _, body, *_ = outcome or ["", "", "{}"]
        if status == "handled":
            return row | {"phase": "completed", "response": json.loads(body)}
        if status == "refused":
            return row | {
                "phase": "failed",
                "failure": {name: json.loads(body)[name] for name in ("code", "reason")},
            }
        failure = {
            "code": "unanswered",
            "reason": f"{relay['target']} had not answered when the brain stopped.",
        }
        return row | {"phase": "uncertain", "failure": failure}

    def _waiting_for(self, target: str, name: str) -> list[tuple[str, Any]]:
        query = "SELECT id, body FROM _deliveries WHERE target = :target AND alias = :alias ORDER BY serial"
        return [
            (key, json.loads(body)) for key, body in _run(query, target=target, alias=f"db.execution.{name}")
        ]

    def _operation(self, key: str) -> Any:
        query = "SELECT value FROM _items WHERE neuron = :id AND collection = 'operations' AND key = :key"
        return json.loads(_run(query, id=self.id, key=key).scalar())

    def _open(self, key: str, kind: str, **fields: Any) -> None:
        self.open[key] = {"kind": kind, "since": self.snapshot["updated_at"], "is_optional": True, **fields}

    def _put(self, collection: str, key: str, value: Any) -> None:
        place = {"id": self.id, "collection": collection, "key": key}
        gone = _run(
            "DELETE FROM _items WHERE neuron = :id AND collection = :collection AND key = :key", **place
        )
        adding = "INSERT INTO _items (neuron, collection, key, value, version)"
        _run(
            f"{adding} VALUES (:id, :collection, :key, :value, 1)",
            value=json.dumps(value, ensure_ascii=False),
            **place,
        )
        self.extents.setdefault(collection, [0, 0, "DurableMap[str, ...]"])[1] += 1 - gone.rowcount
