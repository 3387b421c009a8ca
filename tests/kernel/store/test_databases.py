"""What other people's settings, rules and servers do to a brain's database."""

import asyncio
import json
import sqlite3
import threading
from contextlib import AsyncExitStack, ExitStack, closing
from random import Random
from types import SimpleNamespace

import psycopg
import pytest
from notes import Note, Notebook, Write
from racing import start_brain, world_on
from running import wait_until

from benchmarks.servers import NotInstalled, PgBouncer, Postgres
from brain import DurableMap, ModuleError, Neuron, Refusal, Shared, Unavailable, capability
from brain._runtime.settings import core_settings
from brain.contracts.graph import GRAPH
from brain.kernel.hub.placement.capacity import Capacity
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.principals import Principal
from brain.kernel.store.engines import open_database, sqlite
from brain.kernel.store.engines.sqlite_arrows import without_arrows
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.maintenance.setup import migrate, prepare
from brain.kernel.store.sql import StoreUnavailable, Violation
from brain.kernel.store.turns import commit, neurons


class Stock(Neuron, alias="databases.stock", placement=Shared()):
    counts: DurableMap[str, int]

    @capability
    def add(self) -> int:
        self.counts["tea"] = self.counts.get("tea", 0) + 1
        return self.counts["tea"]


def run(url, statement):
    with psycopg.connect(url, autocommit=True) as db_connection:
        cursor = db_connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.fixture
def pair(postgres):
    """A primary, and its standby."""
    with Postgres(fsync="off") as primary, primary.standby() as standby:
        yield primary, standby


def catch_up(primary, standby):
    written = run(primary.url(), "select pg_current_wal_lsn()")
    wait_until(lambda: run(standby.url(), f"select pg_last_wal_replay_lsn() >= '{written}'"))


def test_no_update_is_lost_when_the_old_address_answers_as_a_standby(pair):
    old, new = pair
    url = f"postgresql://brain@127.0.0.1:{old.port},127.0.0.1:{new.port}/postgres"

    async def switch_over(world):
        async with AsyncExitStack() as stack:
            stock = (await start_brain(stack, world)).get(Stock, "a")
            counts = [await stock.call(Stock.add) for _ in range(5)]
            catch_up(old, new)
            old.stop()
            run(new.url(), "select pg_promote()")
            (old.folder / "data/standby.signal").touch()
            old.start()
            return counts + [await stock.call(Stock.add) for _ in range(5)]

    with world_on(url, Stock) as world:
        assert asyncio.run(switch_over(world)) == list(range(1, 11))
    assert run(new.url(), "select value from items") == 10


def test_a_turn_never_commits_what_it_read_from_a_replica_that_lags(pair, monkeypatch):
    """As behind a proxy that sends reads to replicas."""
    primary, standby = pair
    stale_reads = []

    async def count(world, replica):
        def read_item(sql, *arguments):
            stale_reads.append(None)
            return neurons.read_item(replica.reader if len(stale_reads) < 4 else sql, *arguments)

        async with AsyncExitStack() as stack:
            stock = (await start_brain(stack, world)).get(Stock, "a")
            await stock.call(Stock.add)
            catch_up(primary, standby)
            run(standby.url(), "select pg_wal_replay_pause()")
            wait_until(lambda: run(standby.url(), "select pg_get_wal_replay_pause_state()") == "paused")
            monkeypatch.setattr("brain.kernel.host.rows.read_item", read_item)
            return [await stock.call(Stock.add) for _ in range(3)]

    with (
        world_on(primary.url(), Stock) as world,
        closing(open_database(standby.url(), may_be_standby=True)) as replica,
    ):
        assert asyncio.run(count(world, replica)) == [2, 3, 4]
    assert len(stale_reads) == 5
    with closing(open_database(standby.url())) as refused, pytest.raises(StoreUnavailable, match="read-only"):
        prepare(refused)


@pytest.mark.parametrize("change", ["membership", "graph"])
def test_a_change_of_the_rules_waits_for_a_commit_that_has_checked_them(postgres, change):
    url = postgres.new_database()
    has_checked, may_end = threading.Event(), threading.Event()

    def commit_of(sql, neuron):
        row = neurons.NeuronRow(neuron, neuron.partition("/")[0], revision=1)
        commit.prepare(commit.Commit([commit.Changes(row)], [], set(), 0, 0, 0), sql.dialect.name)(sql)

    def slow_turn(sql):
        commit_of(sql, "databases.stock/a")
        has_checked.set()
        may_end.wait(60)

    def make_change(sql):
        if change == "graph":
            return commit_of(sql, GRAPH)
        return members.save_member(sql, Principal("a" * 32, "ada", "owner"))

    async def race(host, gateway):
        turn = asyncio.create_task(host.write(slow_turn))
        await asyncio.to_thread(has_checked.wait, 60)
        changing = asyncio.create_task(gateway.write(make_change))
        waiting = "select count(*) from pg_stat_activity where wait_event = 'advisory'"
        await asyncio.to_thread(wait_until, lambda: changing.done() or run(url, waiting))
        was_acknowledged = changing.done()
        may_end.set()
        await asyncio.gather(turn, changing)
        return was_acknowledged

    with closing(open_database(url)) as host, closing(open_database(url)) as gateway:
        prepare(host)
        assert not asyncio.run(race(host, gateway))


def forbid(simulation, table, column):
    with simulation._database.altering() as db_connection:
        if db_connection.dialect.name == "sqlite":
            events = {"added": "INSERT", "changed": "UPDATE"}
            for name, event in events.items():
                db_connection.exec_driver_sql(
                    f"CREATE TRIGGER no_swearing_{name} BEFORE {event} ON {table} "
                    f"WHEN instr(new.{column}, 'darn') BEGIN SELECT raise(ABORT, 'no_swearing'); END"
                )
            return [f"DROP TRIGGER no_swearing_{name}" for name in events]
        db_connection.exec_driver_sql(
            f"ALTER TABLE {table} ADD CONSTRAINT no_swearing CHECK (strpos({column}, 'darn') = 0)"
        )
        return [f"ALTER TABLE {table} DROP CONSTRAINT no_swearing"]


def test_a_violated_constraint_parks_its_neuron_and_no_other(simulate):
    simulation = simulate(Notebook)
    brain, undo = simulation.client(), forbid(simulation, "_neurons", "state")
    brain.send_many((Notebook.at(name), Note(text="darn" if name == "c" else "fine")) for name in "abcde")
    brain.settle()
    assert [len(brain.get(Notebook, name).state().texts) for name in "abcde"] == [1, 1, 0, 1, 1]
    (parked,) = brain.status()["halted"]
    assert (parked["neuron"], "no_swearing" in parked["reason"], "darn" in parked["reason"]) == (
        Notebook.at("c"),
        True,
        False,
    )
    with simulation._database.altering() as db_connection:
        for statement in undo:
            db_connection.exec_driver_sql(statement)
    brain.get(Notebook, "c").resume()
    assert brain.get(Notebook, "c").ask(Write(text="sorry")).texts == ["darn", "sorry"]


def test_input_that_violates_a_constraint_is_refused_and_holds_up_no_other(simulate):
    simulation = simulate(Notebook)
    forbid(simulation, "_deliveries", "body")

    async def send():
        book = simulation.async_client().get(Notebook, "a")
        return await asyncio.gather(
            *(book.send(Note(text=t)) for t in ("one", "darn", "two")), return_exceptions=True
        )

    refusal = asyncio.run(send())[1]
    assert isinstance(refusal, Refusal) and "no_swearing" in refusal.reason
    assert simulation.client().get(Notebook, "a").ask(Write(text="end")).texts == ["one", "two", "end"]


def test_an_upgrade_keeps_grants_and_the_views_of_users(postgres):
    url = postgres.new_database()
    with closing(open_database(url)) as database:
        with database.altering() as db_connection:
            migrate(db_connection, "0001")
            for place, name in enumerate(["neurons", "outbox"]):
                db_connection.exec_driver_sql(
                    f"CREATE VIEW {name} AS SELECT id AS neuron FROM _neurons;"
                    f"GRANT SELECT ON {name} TO PUBLIC;"
                    f"INSERT INTO _views (name, place, query) VALUES ('{name}', {place}, '')"
                )
            db_connection.exec_driver_sql("CREATE VIEW report AS SELECT neuron FROM neurons")
        with pytest.raises(ModuleError, match=r"report depends on.*Drop that"):
            prepare(database)
        run(url, "DROP VIEW report")
        prepare(database)
        run(url, "CREATE VIEW report AS SELECT neuron FROM neurons")
        run(url, "UPDATE _views SET query = ''")
        prepare(database)
        rights = ", ".join(f"has_table_privilege('public', '{n}', 'SELECT')" for n in ("neurons", "outbox"))
        assert database.reader.run_text(f"SELECT {rights}, count(*) FROM report").fetchone() == (
            True,
            True,
            0,
        )


def test_any_error_of_a_trigger_is_a_violation(postgres):
    with closing(open_database(url := postgres.new_database())) as database:
        prepare(database)
        run(url, "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM gone; END'")
        run(url, "CREATE TRIGGER t BEFORE UPDATE ON _counters EXECUTE FUNCTION f()")
        with pytest.raises(Violation, match="gone"):
            asyncio.run(database.write(lambda sql: sql.run_text("UPDATE _counters SET value = 0")))


def test_a_table_of_the_application_is_named_with_the_way_out(database_url):
    with closing(open_database(database_url)) as database:
        with database.altering() as db_connection:
            db_connection.exec_driver_sql("CREATE TABLE items (id integer)")
        fix = "a file of its own" if database_url.startswith("sqlite") else r"\[brain\] schema"
        with pytest.raises(ModuleError, match=f"its own items.*{fix}"):
            prepare(database)


@pytest.mark.parametrize("is_pooled", [False, True])
def test_two_brains_and_an_application_share_a_database_by_schemas(postgres, is_pooled):
    async def work(worlds):
        async with AsyncExitStack() as stack:
            brains = [await start_brain(stack, world) for world in worlds]
            counts = [await brain.get(Stock, "a").call(Stock.add) for brain in (*brains, brains[0])]
            await brains[0].get(Notebook, "a").send(Note(text="fail"))
            assert await brains[0]._read("list_dead_letters", 0) == [[], None]
            assert (await brains[0].status())["size"]["bytes"] > 0
            assert (await brains[0]._read("feed", 0))[0]
            return counts

    with ExitStack() as stack:
        try:
            server = stack.enter_context(PgBouncer(postgres)) if is_pooled else postgres
        except NotInstalled as missing:
            pytest.skip(str(missing))
        run(url := server.new_database(), "CREATE TABLE items (id integer); CREATE TABLE outbox (id integer)")
        urls = [
            core_settings({"database": url, "brain": {"schema": name}}).database_url
            for name in ("one", "user")
        ]
        worlds = [stack.enter_context(world_on(each, Stock, Notebook)) for each in urls]
        assert asyncio.run(work(worlds)) == [1, 1, 2]
        assert [asyncio.run(world.database.lead().claim()).is_leading for world in worlds] == [True, True]
        assert [run_query(world.database, "select value from items")[1] for world in worlds] == [
            [["2"]],
            [["1"]],
        ]
        assert run(url, "select count(*) from pg_tables where schemaname = 'public'") == 2


def test_a_role_with_no_rights_in_public_is_told_of_the_setting(postgres):
    url, role = postgres.new_database(), f"tenant_{Random().getrandbits(32)}"
    run(url, f"CREATE ROLE {role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    own = url.replace("brain@", f"{role}@")
    for address in (own, f"{own}?schema=brain"):
        with (
            closing(open_database(address)) as database,
            pytest.raises(Unavailable, match=r"\[brain\] schema") as refused,
        ):
            prepare(database)
    run(url, str(refused.value).split("`")[1])
    with closing(open_database(f"{own}?schema=brain")) as database:
        prepare(database)
        assert run_query(database, "select count(*) from neurons")[1] == [[0]]


def test_sqlite_syncs_in_full(tmp_path):
    with closing(open_database(f"sqlite:///{tmp_path}/a.db")) as database:
        assert database.reader.run_text("PRAGMA fullfsync").fetchall() == [(1,)]


@pytest.mark.skipif(
    sqlite3.sqlite_version_info < (3, 38), reason="This SQLite has no arrows to compare with."
)
@pytest.mark.parametrize(
    "expression",
    [
        *(
            f"body {arrow} {key}"
            for arrow in ("->", "->>")
            for key in ("'a'", "'t'", "'n'", "'s'", "'none'", "'$.l[1]'", "k")
        ),
        "body->'l'->>0",
        "body -> 'l' ->> one",
        "d.body -> 'a' ->> 'b' + 1",
        "\"d\".\"body\"->>'s' || 'x'",
        "not (body) ->> 't'",
        "coalesce(null, body) ->> ('' || 's')",
        "'[1,' || '2]' ->> 1",
        "case when body->>'t' then body->'a' end",
        "'a -> b' /* -> */ || (body ->> :key) -- ->>\n",
        "(select sum(value ->> 'b') from json_each(body) where key = 'a')",
    ],
)
def test_arrows_written_as_functions_give_the_same(expression):
    body = json.dumps({"a": {"b": 2}, "t": True, "n": None, "s": 'é"', "l": [1.5, "x"]})
    query = f"select {expression} from (select :body as body, 's' as k, 1 as one) as d"
    plain = without_arrows(query)
    assert without_arrows(plain) == plain != query
    with closing(sqlite3.connect(":memory:")) as db_connection:
        given, rewritten = (
            db_connection.execute(each, {"body": body, "key": "s"}).fetchall() for each in (query, plain)
        )
    assert given == rewritten


def test_a_reader_that_keeps_sqlites_log_from_being_emptied_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_WAL_BYTES_MAX", 50_000)
    with closing(sqlite.Sqlite(str(tmp_path / "brain.db"), is_synced=False)) as database:
        prepare(database)
        sql = database.reader
        sql.run_text(f"INSERT INTO _paths VALUES ('large', '{'x' * 200_000}')")
        assert (database.wal_bytes() > 100_000, database.old_reader(sql)) == (True, None)
        with closing(sqlite3.connect(database.path)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM _counters").fetchall()
            for _ in range(500):
                sql.run_text("UPDATE _counters SET value = value + 1")
            assert "since a transaction is open" in database.old_reader(sql)
        assert database.old_reader(sql) is None


def test_a_reader_that_keeps_postgresqls_dead_rows_is_named(postgres):
    with closing(open_database(url := postgres.new_database())) as database, psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        assert database.old_reader(database.reader) is None
        run(url, "DO $$ BEGIN FOR n IN 1..5001 LOOP PERFORM txid_current(); COMMIT; END LOOP; END $$")
        assert f"pg_terminate_backend({reader.info.backend_pid})" in database.old_reader(database.reader)


def test_hosts_start_only_while_connections_are_to_spare(postgres):
    async def room(database):
        capacity = Capacity(SimpleNamespace(database=database), SimpleNamespace(spare_hosts=lambda _: 100))
        await capacity.measure(running=0, starting=1)
        return sum(capacity.take() for _ in range(100)), capacity.lack

    url = postgres.new_database()
    run(url, f"ALTER DATABASE {url.rpartition('/')[2]} CONNECTION LIMIT 20")
    with closing(open_database(url)) as database:
        assert asyncio.run(room(database)) == (3, "PostgreSQL's connections")
