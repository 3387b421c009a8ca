"""No statement in a commit, in a host or on the gateway's loop reads more because other neurons have more.

Large tables are laid beside a small workload, and each statement outside `Database.scan` is measured: on
SQLite by its steps, and on PostgreSQL by the rows that its plan has read.
"""

import asyncio
from collections import Counter
from contextlib import suppress

import psycopg
import pytest
from bookings import Booking, Cancel, Change, Office
from notes import Archive, Note, Notebook, Noted, Read, Write

from brain import HandlerFailed, Neuron, Refusal, Shared, Synapse, capability, handles
from brain.kernel.delivery import STORED
from brain.kernel.store.engines import postgres, sqlite
from brain.kernel.store.journals import retention
from brain.kernel.store.turns import outbox
from brain.testing._failures import FailureLog
from brain.testing._faults import FaultyDatabase

ROWS = 12_000
TIME = "'2020-01-01T00:00:00.000Z'"
FUTURE_US = 4 * 10**15
# Of `ROWS`. A step is one instruction of SQLite's, and a scan takes at least three for each row.
SHARE_MAX = 0.5


class Ring(Synapse, alias="scans.ring"): ...


class Busy(Neuron, alias="scans.busy", placement=Shared()):
    @capability(sends=[Write, Noted])
    async def work(self) -> None:
        await self.ask(Notebook.at("called"), Write(text="x"))
        self.send(Archive.at("x"), Noted(text="later"), after=2)
        self.set_alarm("soon", Ring(), after=1)

    @capability
    async def circle(self, other: str) -> None:
        await self.call(Busy.at(other), Busy.circle, self.name)

    @handles
    def ring(self, _: Ring) -> None:
        self.cancel_alarm("other")


def lay_tables(sql):
    def fill(table, columns, **values):
        numbers = (
            f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {ROWS})"
        )
        given = ", ".join(str(values.get(name, "NULL")) for name in columns)
        sql.run_text(f"INSERT INTO {table} ({', '.join(columns)}) {numbers} SELECT {given} FROM numbers")

    each = "'notes.archive/' || n"
    delivery = {
        **dict.fromkeys(("id", "synapse_id", "correlation_id"), "'id' || n"),
        **dict.fromkeys(("sender", "source"), "'notes.notebook/source'"),
        **dict.fromkeys(("version", "depth", "at", "ready_at"), 1),
        "kind": "'send'",
        "alias": "'notes.noted'",
        "body": "'{}'",
        "sequence": "n",
        "tries": 0,
        "crashes": 0,
    }
    fill("_deliveries", STORED, **delivery, target="'notes.archive/paused'")
    fill("_deliveries", STORED, **delivery, target=each, retry_at=FUTURE_US)
    fill("_delayed", STORED, **delivery | {"kind": "'alarm'", "ready_at": FUTURE_US}, target=each)
    fill("_dead", STORED, **delivery, target=each, retry_at=FUTURE_US)
    for table, row in {
        "_marks": {"sender": "'s'", "target": each, "number": 1, "previous": 0, "at": FUTURE_US},
        "_receipts": {
            "target": each,
            "actor": "''",
            "key": "'k'",
            "digest": "''",
            "request_id": "''",
            "at": FUTURE_US,
        },
        "_calls": {
            "neuron": each,
            "turn": "''",
            "place": 1,
            "request": "''",
            "request_id": "'r' || n",
            "target": "''",
            "outcome": "''",
            "at": FUTURE_US,
        },
        "_indexed": {"neuron": each, "field": "'tix.booking status'", "value": "'x'"},
        "_erasures": {"neuron": each, "incoming": 0, "outgoing": 0, "at": FUTURE_US},
        "_sources": {"table_name": "'sales'", "neuron": each, "name": each},
        "_labels_sales": {"_source": "n", "_digest": each},
        "_rows_sales": {**dict.fromkeys(("_source", "_number", "_label", "_sequence"), "n"), "_time": TIME},
        "_hours_sales": {"_hour": TIME, "_label": "n", "_count": 1, "_last_time": TIME},
        "_segments": {
            **dict.fromkeys(("period", "rows", "bytes", "first_number", "first_sequence", "last_number"), 1),
            **dict.fromkeys(("min_time", "max_time"), TIME),
            "table_name": "'sales'",
            "source": "n",
            "last_at": 1,
        },
        "_items": {"neuron": each, "collection": "'c'", "key": "'k'", "value": "'1'", "version": 1},
        "_traffic": {
            **dict.fromkeys(("peer", "alias", "method", "outcome"), "''"),
            "neuron": each,
            "hour": 0,
            "entries": 1,
            "first_at": 1,
            "last_at": 1,
        },
        "_entries": {
            **dict.fromkeys(("synapse_id", "correlation_id"), "'old' || n"),
            "neuron": each,
            "direction": 1,
            "sequence": 1,
            "at": 1,
            "alias": "'a'",
            "version": 1,
            "body": "'{}'",
        },
        "_neurons": {
            **dict.fromkeys(("revision", "version", "turns", "updated_at", "outgoing"), 1),
            **dict.fromkeys(("incoming", "incoming_bytes", "outgoing_bytes"), 0),
            "id": each,
            "type": "'notes.archive'",
        },
    }.items():
        fill(table, list(row), **row)


def rows_read(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return ("Relation Name" in plan) * own + sum(map(rows_read, plan.get("Plans", ())))


@pytest.fixture
def costs(monkeypatch):
    """The most that each statement has cost, in rows."""
    found, scans = Counter(), []

    def measure(sql, text, values):
        if scans or not text.lstrip().startswith(("SELECT", "WITH", "UPDATE", "DELETE")):
            return
        if isinstance(sql, sqlite._Sql):
            steps, db_connection = Counter(), sql.db_connection
            db_connection.execute("SAVEPOINT measured")
            db_connection.set_progress_handler(lambda: steps.update("n"), 30)
            originals[sqlite._Sql][0](sql, text, values).fetchall()
            db_connection.set_progress_handler(None, 0)
            db_connection.execute("ROLLBACK TO measured")
            db_connection.execute("RELEASE measured")
            cost = 10 * steps["n"]
        elif (db_connection := sql._db_connection) and "pg_" not in text:
            with db_connection.transaction():
                ((explained,),) = db_connection.execute(
                    f"EXPLAIN (ANALYZE, FORMAT JSON) {text}", values or None
                )
                cost = rows_read(explained[0]["Plan"])
                raise psycopg.Rollback
        else:
            return
        found[text] = max(found[text], cost)

    originals = {cls: (cls._execute, cls._execute_many) for cls in (sqlite._Sql, postgres._Sql)}
    for cls, (one, many) in originals.items():
        monkeypatch.setattr(cls, "_execute", lambda s, t, v, one=one: measure(s, t, v) or one(s, t, v))
        monkeypatch.setattr(
            cls,
            "_execute_many",
            lambda s, t, r, many=many: (r and measure(s, t, list(r[0]))) or many(s, t, r),
        )

    async def scan(self, work):
        await asyncio.sleep(0)
        scans.append(work)
        try:
            return work(self.reader)
        finally:
            scans.pop()

    monkeypatch.setattr(FaultyDatabase, "scan", scan)
    # The test kit reads every dead letter, and the made-up ones are no failures.
    monkeypatch.setattr(FailureLog, "read", lambda _: None)
    return found


@pytest.fixture(params=[(), ("_deliveries", "_delayed")], ids=["outbox-as-filled", "outbox-analyzed"])
def crowded(request, simulate):
    settings = {"placement": "shared", "retention": {"notes.notebook": {"entries": 3}}}
    simulation = simulate(Notebook, Archive, Busy, Booking, Office, settings=settings)
    simulation.client().get(Archive, "paused").pause()
    simulation._driver.run(simulation._database.write(lay_tables))
    # The outbox fills faster than PostgreSQL gathers statistics.
    for table in ("_neurons", "_calls", "_dead", "_sources", *request.param):
        simulation._database.reader.run_text(f"ANALYZE {table}")
    return simulation


def scans_among(costs):
    found = {" ".join(text.split()): cost for text, cost in costs.items() if cost > SHARE_MAX * ROWS}
    print(*(f"{cost:,} rows: {text}" for text, cost in found.items()), sep="\n")
    return found


def test_no_statement_reads_what_other_neurons_have(crowded, costs):
    brain = crowded.client()
    book = brain.get(Notebook, "a")
    book.send_many([Note()] * 10)
    book.options(idempotency_key="once").ask(Write(text="x"))
    book.send(Note(text="refuse"))
    brain.get(Busy, "a").call(Busy.work)
    with suppress(Refusal, HandlerFailed):
        brain.get(Busy, "b").call(Busy.circle, "c")
    with pytest.raises(HandlerFailed):
        crowded.client().get(Notebook, "failing").ask(Write(text="fail"))
    (letter,) = brain.sql("select delivery from dead_letters where target = 'notes.notebook/failing'")[0]
    brain.redrive(letter)
    crowded.advance(3)
    flow = book.send(Note())
    brain.outcome(flow)
    brain._read("trace", flow)
    assert len(book.ask(Read()).texts) == 12
    assert (len(list(book.incoming())) < 10, book.tally()["total_recorded"] > 10) == (True, True)
    for name in "ab":
        brain.get(Booking, name).send_many([Change(fields={"status": "held"})] * 3)
    brain.get(Booking, "a").ask(Cancel())
    assert [match.name for match in brain.find(Booking, status="held")] == ["b"]
    brain.get(Booking, "b").delete()
    brain.status()
    book.pause()
    book.resume()
    book.delete()
    crowded.restart(downtime=15)
    crowded.advance(1)
    assert len(costs) > 30
    assert scans_among(costs) == {}


def test_the_measure_notices_a_scan(crowded, costs):
    sql = crowded._database.reader
    outbox.next_due(sql)
    assert scans_among(costs) == {}
    retention.first_pending(sql, ["notes.notebook/a"])
    assert len(scans_among(costs)) == 1
