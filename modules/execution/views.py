"""The SQL views `executions` and `operations`, with the same columns on both databases."""

from __future__ import annotations

from brain.contracts.execution import EXECUTION


class _Fields:
    """Reads the fields of a JSON column, by paths such as `blocker.kind`."""

    def __init__(self, dialect: str, column: str) -> None:
        self._is_sqlite = dialect == "sqlite"
        self._column = column

    def json(self, path: str) -> str:
        return f"nullif({self._reach(path, '->')}, 'null')"

    def text(self, path: str) -> str:
        return self._reach(path, "->>")

    def integer(self, path: str) -> str:
        return f"CAST({self.text(path)} AS bigint)"

    def boolean(self, path: str) -> str:
        return self.text(path) if self._is_sqlite else f"CAST({self.text(path)} AS boolean)"

    def time(self, path: str) -> str:
        text = self.text(path)
        return (
            f"strftime('%Y-%m-%dT%H:%M:%fZ', {text})" if self._is_sqlite else f"CAST({text} AS timestamptz)"
        )

    def _reach(self, path: str, operator: str) -> str:
        if self._is_sqlite:
            return f"({self._column} {operator} '$.{path}')"
        return f"({self._column} #{operator[1:]} '{{{path.replace('.', ',')}}}')"


def executions(dialect: str) -> str:
    fields = _Fields(dialect, "state")
    columns = [
        (fields.text, "worker", "worker"),
        (fields.text, "state", "state"),
        (fields.text, "blocker.kind", "blocker"),
        (fields.text, "blocker.id", "blocker_id"),
        (fields.text, "blocker.text", "blocker_text"),
        (fields.integer, "revision", "revision"),
        (fields.integer, "attempt_count", "attempts"),
        (fields.boolean, "cancel_requested", "cancel_requested"),
        (fields.json, "goal", "goal"),
        (fields.json, "result", "result"),
        (fields.text, "failure.code", "failure"),
        (fields.text, "failure.reason", "reason"),
        (fields.text, "origin", "origin"),
        (fields.text, "retry_of", "retry_of"),
        (fields.text, "actor", "actor"),
        (fields.text, "username", "username"),
        (fields.time, "started_at", "started_at"),
        (fields.time, "updated_at", "updated_at"),
        (fields.time, "policy.deadline", "deadline"),
        (fields.text, "status", "status"),
    ]
    listed = ", ".join(f"{read(f'snapshot.{path}')} AS {name}" for read, path, name in columns)
    # A name starts with `workspace.` or with a principal's 32 digits and a dot.
    is_shared = "substr(name, 1, 10) = 'workspace.'"
    return f"""
        SELECT neuron AS execution, substr(name, CASE WHEN {is_shared} THEN 11 ELSE 34 END) AS name,
            CASE WHEN {is_shared} THEN 'workspace' ELSE 'private' END AS scope, {listed}
        FROM neurons WHERE type = '{EXECUTION}' AND {fields.text("snapshot.state")} IS NOT NULL"""


def operations(dialect: str) -> str:
    fields = _Fields(dialect, "value")
    columns = [
        *(f"{fields.text(name)} AS {name}" for name in ("target", "phase")),
        f"{fields.boolean('safe_to_repeat')} AS safe_to_repeat",
        *(f"{fields.integer(name)} AS {name}" for name in ("attempt", "dispatches")),
        *(f"{fields.json(name)} AS {name}" for name in ("response", "hint")),
        f"{fields.text('failure.reason')} AS error",
        *(f"{fields.text(name)} AS {name}" for name in ("resolution", "resolved_by", "summary")),
        f"{fields.time('updated_at')} AS updated_at",
        f"coalesce({fields.integer('round')}, 1) AS round",
    ]
    # PostgreSQL replaces a view in place, under those that users built on it, only if its collations stay.
    collation = "" if dialect == "sqlite" else ' COLLATE "C"'
    return f"""
        SELECT neuron AS execution, ({fields.text("key")}){collation} AS key, {", ".join(columns)}
        FROM items
        WHERE collection IN ('operations', 'past')
            AND substr(neuron, 1, {len(EXECUTION) + 1}) = '{EXECUTION}/'"""


BY_STATE = "SELECT coalesce(blocker, state), count(*) FROM executions GROUP BY 1"
