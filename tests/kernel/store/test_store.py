import asyncio
from contextlib import closing

import pytest

from brain.kernel.delivery import Delivery, stored_values
from brain.kernel.store import schema
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import prepare
from brain.kernel.store.sql import StoreUnavailable, inserting
from brain.kernel.store.turns import outbox


@pytest.mark.parametrize("count", [31, 32, 33, 100])
def test_many_rows_are_counted_and_written_whole_or_not_at_all(database_url, count):
    rows = [(f"n{number:03}", "VALUES (?, ?)") for number in range(count)]
    with closing(open_database(database_url)) as database:
        prepare(database)

        def write(statement, rows):
            return asyncio.run(database.write(lambda sql: sql.run_many(statement, rows)))

        def stored():
            return database.reader.run_text("SELECT * FROM _held ORDER BY neuron").fetchall()

        with pytest.raises(StoreUnavailable):
            write(inserting(schema.held), [*rows[:-1], rows[0]])
        assert stored() == []
        assert write(inserting(schema.held), rows[:7]) == 7
        assert write(inserting(schema.held, if_new=True), rows) == count - 7
        assert stored() == rows


def test_postgresql_does_not_compile_the_kernels_queries(postgres):
    with closing(open_database(postgres.new_database())) as database:
        assert database.reader.run_text("SHOW jit").fetchall() == [("off",)]


# The smaller memory gives the plans of a far longer backlog.
@pytest.mark.parametrize("work_mem", ["4MB", "64kB"])
def test_postgresql_reads_only_the_front_of_backlogs_that_have_no_statistics_yet(postgres, work_mem):
    targets = [f"test.counter/{number:03}" for number in range(100)]
    alike = ("script", "send", "test.add", 1, "x" * 1000, "synapse", "script", 0, 0, 0, "trace")
    sends = [Delivery(str(number), targets[number % 100], *alike) for number in range(20_000)]

    def with_rows_read(read):
        def work(sql):
            counted = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
                WHERE relname = '_deliveries'"""
            sql.run_text(f"SET LOCAL work_mem = '{work_mem}'")
            sql.run_text("SET LOCAL max_parallel_workers = 0")  # What they read would not be counted.
            (before,) = sql.run_text(counted).fetchone()
            return read(sql), sql.run_text(counted).fetchone()[0] - before

        return asyncio.run(database.write(work))

    with closing(open_database(postgres.new_database())) as database:
        prepare(database)
        database.reader.run_text("ALTER TABLE _deliveries SET (autovacuum_enabled = false)")
        asyncio.run(database.write(lambda sql: sql.run_many(outbox.ADD, [*map(stored_values, sends)])))

        (page, _), rows_read = with_rows_read(lambda sql: outbox.read_page(sql, targets, 0))
        assert [delivery.id for delivery in page] == [send.id for send in sends[:2000]]
        assert rows_read <= 2 * len(page)
        found, rows_read = with_rows_read(lambda sql: outbox.deliverable_targets(sql, 0, "", 1000))
        assert found == targets
        assert rows_read <= 4 * len(targets)
