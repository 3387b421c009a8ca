"""The public SQL views. They hold no data, so a start simply replaces those that have changed.

DuckDB parses the views of an attached SQLite file, and hands SQLite its own spelling of those that it cannot
run. So "at" is quoted, TRUE is avoided, and each UNION is in a private view that DuckDB could run itself.
"""

from __future__ import annotations

from brain.contracts.graph import GRAPH
from brain.kernel.store.journals.traffic import method_called
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.turns.dead_letters import TOLD


def public_views(dialect: str) -> dict[str, str]:
    """The query of each view that users may read, by its name.

    neurons: A row for each neuron, with its state. `version` is that of the stored state. `halted` is null,
        `paused` or `parked`, and `reason` says why a neuron is parked.
    incoming: A row for each input that a neuron settled. `outcome` is `handled`, `refused` or `abandoned`,
        and `error` gives the reason for the last two. `duration_ms` is the time of the handler's last try,
        including what it awaited. The inputs of a batch share that time, and it is null if no handler ran.
        `position` orders the entries of all journals. `actor` is the principal whose authority the synapse
        had, or null for the system.
    outgoing: A row for each send, emit or reply of a neuron. `target` is null for an emit, and `unrouted` is
        true if nobody received it. A script's sends are only in `incoming`.
    traffic: A row for each incoming entry, or count of trimmed entries, so `sum(entries)` counts all input.
        Trimmed entries have `position` 0, and are counted by the hour for 48 hours, and then in one row.
        `method` is the capability that was called. Deleting a neuron erases the rows that target it.
    neuron_types: A row for each neuron type of the last start. `contract` is JSON with `private`, `handles`
        (each alias with its reply's), `broadcasts` (each alias with the receiving instance), `capabilities`,
        `emits`, `sends` and `calls`. `owner` is the setting of that name.
    items: A row for each entry of a durable map or list.
    outbox: A row for each waiting delivery, delayed sends included.
    alarms: A row for each alarm that is not yet due.
    dead_letters: A row for each abandoned delivery. `delivery` is the id that `brain dead-letters redrive`
        takes. `told` names the neuron that may have compensated for the failure.
    brain_identity: One row. Backups and copies keep the `id`. `created_at` is null for a brain that began in
        format 0001.
    restores: A row for each restore from a backup.
    connections: A row for each live connection. `module` names the module that declares it, and is null for
        one made with `connect`.
    """
    return {name: query for name, query in kernel_views(dialect).items() if not name.startswith("_")}


def kernel_views(dialect: str) -> dict[str, str]:
    def time(column: str) -> str:
        if dialect == "sqlite":
            return f"strftime('%Y-%m-%dT%H:%M:%fZ', {column} / 1000 / 1000.0, 'unixepoch')"
        return f"(timestamptz 'epoch' + {column} * interval '1 microsecond')"

    def json(column: str) -> str:
        return column if dialect == "sqlite" else f"CAST({column} AS jsonb)"

    def field(column: str, name: str) -> str:
        return (
            f"json_extract({column}, '$.{name}')" if dialect == "sqlite" else f"{json(column)} ->> '{name}'"
        )

    at = time('"at"')
    now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')" if dialect == "sqlite" else "now()"
    expiry = time("expires_at")
    flow = """synapse_id, correlation_id, causation_id, actor,
        (SELECT username FROM _principals WHERE _principals.id = actor) AS username"""
    delivery = f"""id AS delivery, source, target, alias, synapse_id, correlation_id,
        tries + crashes AS tries, last_error, {json("body")} AS body"""
    waiting = "id, source, target, alias, synapse_id, correlation_id, tries, crashes, last_error, body"
    return {
        "neurons": f"""
            SELECT id AS neuron, type, CAST(substr(id, length(type) + 2) AS text) AS name,
                {json("state")} AS state, turns, {time("updated_at")} AS updated_at, version, halted, reason
            FROM _neurons WHERE turns > 0 OR halted IS NOT NULL""",
        "incoming": f"""
            SELECT neuron, sequence, {at} AS "at", alias, peer AS source, {flow},
                outcome, {field("error", "reason")} AS error, {json("body")} AS body, position,
                CAST(duration AS double precision) / 1000 AS duration_ms
            FROM _entries WHERE direction = {INCOMING}""",
        "outgoing": f"""
            SELECT neuron, sequence, {at} AS "at", alias, peer AS target, {flow},
                outcome IS NOT NULL AS unrouted, {json("body")} AS body, position
            FROM _entries WHERE direction = {OUTGOING}""",
        "_all_traffic": f"""
            SELECT peer, neuron, alias, {method_called(dialect)} AS method, outcome, 1 AS entries,
                "at" AS first_at, "at" AS last_at, position
            FROM _entries WHERE direction = {INCOMING}
            UNION ALL
            SELECT peer, neuron, alias, method, outcome, entries, first_at, last_at, 0 FROM _traffic""",
        "traffic": f"""
            SELECT peer AS source, neuron AS target, alias, nullif(method, '') AS method, outcome, entries,
                {time("first_at")} AS first_at, {time("last_at")} AS last_at, position
            FROM _all_traffic""",
        "neuron_types": f"SELECT type, owner, {json('contract')} AS contract FROM _declared_types",
        "items": f"SELECT neuron, collection, key, {json('value')} AS value FROM _items",
        "_all_waiting": f"""
            SELECT {waiting}, coalesce(retry_at, ready_at) AS due_at FROM _deliveries
            UNION ALL
            SELECT {waiting}, ready_at FROM _delayed WHERE kind != 'alarm'""",
        "outbox": f"SELECT {delivery}, {time('due_at')} AS due_at FROM _all_waiting",
        "alarms": f"""
            SELECT target AS neuron, substr(sender, 7) AS name, {time("ready_at")} AS due_at, alias,
                {json("body")} AS body
            FROM _delayed WHERE kind = 'alarm'""",
        "_all_dead": f"SELECT {waiting}, retry_at, {TOLD} AS told, traceback FROM _dead",
        "dead_letters": f"""SELECT {delivery}, {time("retry_at")} AS "at", told, traceback FROM _all_dead""",
        "brain_identity": f"""
            SELECT CAST(value AS text) AS id,
                (SELECT {time("value")} FROM _counters WHERE name = 'created_at') AS created_at
            FROM _counters WHERE name = 'identity'""",
        "restores": f"""
            SELECT "at" AS generation, {at} AS "at", {time("backup_at")} AS backup_at FROM _restores""",
        "_all_connections": f"""
            SELECT {field("value", "connection_id")} AS connection_id, {field("value", "source")} AS source,
                {field("value", "alias")} AS alias, {field("value", "target")} AS target,
                {field("value", "transform")} AS transform,
                CAST({field("value", "expires_at")} AS bigint) AS expires_at,
                {field("value", "author")} AS author, {field("value", "intent")} AS intent, NULL AS module
            FROM _items WHERE neuron = '{GRAPH}'
            UNION ALL
            SELECT connection_id, source, alias, target, transform, NULL, NULL, NULL, module
            FROM _declared_connections""",
        "connections": f"""
            SELECT connection_id, source, alias, target, transform, {expiry} AS expires_at, author, intent,
                module
            FROM _all_connections WHERE coalesce({expiry} > {now}, 1 = 1)""",
    }
