import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from brain import Unavailable
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import prepare
from brain.kernel.store.schema import metadata
from brain.migrations import VERSION_TABLE

PROMISED = {
    "neurons": "neuron type name state turns updated_at",
    "incoming": "neuron sequence at alias source synapse_id correlation_id causation_id actor outcome body",
    "outgoing": "neuron sequence at alias target synapse_id correlation_id causation_id actor body",
    "items": "neuron collection key value",
    "outbox": "source target alias synapse_id tries last_error body",
    "dead_letters": "source target alias synapse_id tries last_error body",
    "connections": "connection_id source alias target transform expires_at",
}


@pytest.fixture
def database(database_url):
    opened = open_database(database_url)
    prepare(opened)
    yield opened
    opened.close()


def test_the_migrations_build_the_schema_that_the_code_expects(database):
    with database.altering() as db_connection:
        context = MigrationContext.configure(db_connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("view", PROMISED)
def test_each_view_has_its_promised_columns(database, view):
    with database.query(f"select * from {view}", (), 10) as (columns, _):
        assert set(PROMISED[view].split()) <= set(columns)


def test_a_database_from_a_newer_release_is_refused_and_left_alone(database):
    with database.altering() as db_connection:
        db_connection.exec_driver_sql(f"update {VERSION_TABLE} set version_num = '9999'")
    with pytest.raises(Unavailable, match="newer Brain"):
        prepare(database)
    with database.query("select count(*) from neurons", (), 10) as (_, rows):
        assert [row[0] for row in rows] == [0]
