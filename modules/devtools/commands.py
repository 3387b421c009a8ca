"""The command `brain devtools`, which prints the panel's entities without a server."""

from __future__ import annotations

import argparse
import json
from datetime import datetime
from typing import Any

from brain.commands import Query, add_options, open_sql, safe
from brain.ids import CAPABILITY_REQUESTED
from brain.modules.connectome.wiring import QUERIES, QUERY_SECONDS, Wiring
from brain.modules.devtools import protocols
from brain.modules.devtools.activity import Activity, Record
from brain.modules.devtools.topology import Topology
from brain.values import to_microseconds

ENTRIES_MAX = 10_000


def main(arguments: list[str]) -> int:
    about = "Print a brain's neurons, collaterals, dendrites, stimulations and responses, running or not."
    parser = argparse.ArgumentParser("brain devtools", description=about)
    argument = add_options(parser, "data database")
    argument("--json", action="store_true", help="print all five lists as one JSON object")
    argument("--limit", type=int, default=1000, help="read this many of the latest entries (default: 1000)")
    argument("--payloads", action="store_true", help="include the synapses' bodies and the errors' reasons")
    argument("--app-id", default="brain", metavar="NAME", help="what each id starts with (default: brain)")
    options = parser.parse_args(arguments)
    if not 0 <= options.limit <= ENTRIES_MAX:
        parser.error(f"--limit is from 0 to {ENTRIES_MAX:,}")
    with open_sql(options.data, options.database) as query:
        entities = read_entities(query, options.app_id, options.limit, options.payloads)
    if options.json:
        print(safe(json.dumps(entities, ensure_ascii=False)))
        return 0
    print(", ".join(f"{len(listed):,} {name}" for name, listed in entities.items()))
    for dendrite in entities["dendrites"]:
        print(safe(f"{dendrite['name']} -> {dendrite['neuronId'].rpartition(':')[2]}"))
    return 0


def read_entities(query: Query, app_id: str, limit: int, payloads: bool) -> dict[str, list[dict[str, Any]]]:
    records = latest_records(query, limit, payloads)
    topology = Topology(app_id, Wiring.of(*(query(each, timeout=QUERY_SECONDS) for each in QUERIES)))
    activity = Activity(topology)
    for record in records:
        activity.take(record)
    runs, steps = activity.drain(is_all=True)
    rows = query(*protocols.waiting_query(runs), timeout=QUERY_SECONDS) if runs else []
    waiting = protocols.waiting_of(rows, topology)
    return topology.entities() | {
        "stimulations": [protocols.stimulation(run, waiting, topology) for run in runs],
        "responses": [protocols.response(step, topology) for step in steps],
    }


def latest_records(query: Query, limit: int, payloads: bool) -> list[Record]:
    body = "body" if payloads else f"CASE WHEN alias = '{CAPABILITY_REQUESTED}' THEN body END"
    found = []
    for view, own in (("incoming", "source, outcome, error"), ("outgoing", "neuron, NULL, NULL")):
        columns = (
            f"position, neuron, sequence, at, alias, {own}, {body}, synapse_id, correlation_id, causation_id"
        )
        for row in query(f"SELECT {columns} FROM {view} ORDER BY position DESC LIMIT ?", [limit]):
            position, neuron, sequence, at, alias, source, outcome, error, text, *flow = row
            fields: Any = text and json.loads(text)
            record = Record(
                neuron,
                view == "incoming",
                sequence,
                to_microseconds(datetime.fromisoformat(at)) // 1000,
                fields["method"] if alias == CAPABILITY_REQUESTED else alias,
                source,
                flow[0],
                flow[1],
                flow[2],
                outcome,
                error if payloads else None,
                protocols.payload_of(fields) if payloads else None,
            )
            found.append((position, record))
    found.sort(key=lambda pair: pair[0])
    return [record for _, record in found[max(0, len(found) - limit) :]]
