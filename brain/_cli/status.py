"""`brain status`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from brain._client.blocking import Brain
from brain._client.terminal import print_json, print_table, safe
from brain.contracts.core.errors import Unavailable

_NEURONS_SHOWN_PER_TYPE = 10
_WAIT_SECONDS = 15
_ROLES = {
    "standby": ", standing by: another gateway runs the actors",
    "leaving": ", ending the work under way",
}


def run(options: Namespace) -> None:
    with Brain(options.data, timeout=_WAIT_SECONDS) as brain:
        try:
            status = brain.status()
        except Unavailable as error:
            if not isinstance(error.__context__, TimeoutError):
                raise
            raise Unavailable(
                f"The brain gave no status within {_WAIT_SECONDS} s. Its database may be locked, down or "
                "out of connections. See the output of `brain up`."
            ) from None
    if options.json:
        print_json(status)
        return
    _say(f"brain     {status['url']}, process {status['pid']}{_ROLES.get(status['role'], '')}")
    for other in status["gateways"]:
        code = "the same" if other["is_same_release"] else "other"
        _say(f"gateway   another, {other['role']}, with {code} code")
    _say(f"database  {status['database']}, {_size(status['size'])}")
    if old_reader := status["size"].get("old_reader"):
        _say(f"warning   {old_reader}")
    for warning in filter(None, (table["warning"] for table in status["tables"])):
        _say(f"warning   {warning}")
    _say(f"ray       {status['ray']['address']}, namespace {status['ray']['namespace']}")
    _say(f"modules   {', '.join(module['name'] for module in status['modules'])}")
    waiting = "{pending:,} pending, {delayed:,} delayed, {dead_letters:,} dead letters"
    _say(f"outbox    {waiting.format(**status['deliveries'])}")
    for name, value in status["reports"].items():
        _say(f"{name:<9} {value}")
    halted = {each["neuron"] for each in status["halted"]}
    for neuron in status["congested"]:
        senders = "scripts" if neuron in halted else "scripts and neurons"
        _say(f"congested {neuron}: {senders} that send to it are being held back")
    unplaced = status.get("waiting_for_actors", {"types": {}})
    for alias, count in unplaced["types"].items():
        _say(f"waiting   {alias}: {_waiting(count, unplaced['lack'])}")
    if held := status["held"]:
        _say(f"held back {', '.join(held[:5])}" + (f" and {len(held) - 5:,} more" if len(held) > 5 else ""))
    for each in status["halted"]:
        _say(f"{each['halted']:<9} {each['neuron']}" + (f": {each['reason']}" if each["reason"] else ""))

    _section(
        ("longest backlog", "waiting", "oldest"),
        [
            (b["neuron"], f"{b['waiting']:,}", f"{b['oldest_seconds']:,.1f} s")
            for b in status["longest_backlogs"]
        ],
    )
    _section(
        ("slowest handler", "turns", "mean", "longest", "in"),
        [
            (
                h["alias"],
                f"{h['turns']:,}",
                _ms(h["mean_seconds"]),
                _ms(h["max_seconds"]),
                h["slowest_neuron"],
            )
            for h in status["slowest_handlers"]
        ],
    )
    types = [each for each in status["types"] if each["neurons"] or not each["type"].startswith("db.")]
    _section(
        ("type", "neurons", "placement", "journals"),
        [
            (t["type"], f"{t['neurons']:,}", _placement(t, status["actor_budget"]), _trimming(t))
            for t in types
        ],
    )
    _section(
        ("table", "rows", "size", "keeps"),
        [
            (t["table"], f"{t['rows']:,}", f"{t['bytes'] / 2**20:,.1f} MiB", _kept(t))
            for t in status["tables"]
            if t["rows"]
        ],
    )
    rows: list[Sequence[Any]] = []
    for each in types:
        shown = [n for n in status["neurons"] if n["neuron"].startswith(f"{each['type']}/")][
            :_NEURONS_SHOWN_PER_TYPE
        ]
        rows += [
            (n["neuron"], f"{n['turns']:,}", "its own" if n["actor"] == n["neuron"] else n["actor"], n["pid"])
            for n in shown
        ]
        if each["neurons"] > len(shown) == _NEURONS_SHOWN_PER_TYPE:
            rows.append((f"... {each['neurons'] - len(shown):,} more", None, None, None))
    _section(("neuron", "turns", "actor", "process"), rows)
    _section(
        ("actor", "node", "process", "state"),
        [(a["actor"], a.get("node"), a.get("pid"), _state(a, "starting")) for a in status["actors"]],
    )
    _section(
        ("service", "process", "restarts", "state"),
        [(s["service"], s.get("pid"), s["restarts"], _state(s, "not started")) for s in status["services"]],
    )
    _section(("counter", "value"), list(status["counters"].items()))


def _section(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        print()
        print_table(header, rows)


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.1f} ms"


def _size(size: dict[str, Any]) -> str:
    told = f"{size['bytes'] / 2**20:,.1f} MiB"
    told += f" of {size['budget'] / 2**20:,.1f}" if size["budget"] else ""
    told += f", and {size['wal_bytes'] / 2**20:,.1f} MiB of write-ahead log" if size.get("wal_bytes") else ""
    return told + ("; it is over its budget, and trimming cannot mend that" if size["is_over"] else "")


def _waiting(count: int, lack: str | None) -> str:
    told = (
        "1 neuron waits for an actor of its own"
        if count == 1
        else f"{count:,} neurons wait for actors of their own"
    )
    return told + (f", for lack of {lack}" if lack else "; actors start a few at a time")


def _placement(described: dict[str, Any], budget: int) -> str:
    if described.get("busy"):
        return f"{described['placement']}, busy: it took most of a shared actor's time, so it runs on busy-N"
    if described["packed"]:
        return f"auto, packed: more live neurons than fit in {budget} actors"
    return described["placement"] or "its module is not loaded"


def _trimming(described: dict[str, Any]) -> str:
    if not described["trimmed_entries"]:
        return "whole"
    bounds = described["retention"]
    units = {"entries": "entries", "size": "bytes", "age": "s"}
    kept = " or ".join(f"{bounds[name]:,.0f} {unit}" for name, unit in units.items() if bounds[name])
    return f"{described['trimmed_entries']:,} entries trimmed" + (f"; each keeps {kept}" if kept else "")


def _kept(table: dict[str, Any]) -> str:
    bounds = [
        table["size"] and f"{table['size'] / 2**20:,.0f} MiB",
        table["age"] and f"{table['age']:,.0f} s",
        table["follows_journal"] and "what its type's journals keep",
    ]
    return " or ".join(filter(None, bounds)) or "all"


def _state(described: dict[str, Any], otherwise: str) -> str:
    return "up" if described["up"] else f"down: {described['error']}" if described["error"] else otherwise


def _say(line: str) -> None:
    print(safe(line))
