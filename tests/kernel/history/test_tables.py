from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import pytest
from making import simulation_on
from pydantic import BaseModel

from brain import Module, ModuleError, Neuron, Refusal, Shared, Synapse, Table, handles
from brain.kernel.store.engines import open_database
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.maintenance import backups
from brain.kernel.store.maintenance.copying import copy_brain

START = datetime(2020, 1, 1, tzinfo=UTC)


class Used(Synapse, alias="meters.used"):
    minute: int
    kind: str = "power"
    amount: float | None = 1.0
    count: int = 1


class Usage(NamedTuple):
    at: datetime
    kind: str
    amount: float | None


def usage_of(used, _=None):
    return [Usage(START + timedelta(minutes=used.minute), used.kind, used.amount)] * used.count


def meter(table, rows_of=usage_of):
    class Meter(Neuron, alias="meters.meter", placement=Shared()):
        usage = table

        @handles(emits=[Used])
        def use_up(self, used: Used) -> None:
            self.emit(used)
            if table:
                self.usage.extend(rows_of(used))
            if used.kind == "refused":
                raise Refusal("conflict", "No.")

    return Meter


def usage(row=Usage, **options):
    return Table(
        "usage", row, **{"time": "at", "labels": ["kind"], "latest": ["kind"], "hourly": ["kind"]} | options
    )


def send(brain, name, *synapses):
    brain.get("meters.meter", name).send_many(synapses)
    brain.settle(3600)


def count(brain, view="usage"):
    return brain.sql(f"select count(*) from {view}")[0][0]


@pytest.mark.seeds(4)
def test_rows_commit_once_with_their_turns_and_the_other_views_agree(simulate):
    brain = simulate(meter(usage()), faults=True).client()
    for minute in (*range(0, 300, 7), 5, 2):
        for name in "ab":
            kind = ("power", "water", "refused")[minute % 3]
            brain.get("meters.meter", name).send(
                Used(minute=minute, kind=kind, amount=None if minute % 4 else minute / 2)
            )
    brain.settle(3600)
    rows = brain.sql("select * from usage where name = 'a' order by sequence")
    assert [row["sequence"] for row in rows] == list(range(1, 30))
    assert dict(rows[0]) == {
        "name": "a", "at": "2020-01-01T00:00:00.000Z", "kind": "power", "amount": 0.0,
        "neuron": "meters.meter/a", "sequence": 1,
    }  # fmt: skip
    latest = {row["kind"]: row for row in sorted(rows, key=lambda row: row["at"])}
    assert brain.sql("select * from latest_usage where name = 'a' order by kind") == [
        latest["power"],
        latest["water"],
    ]
    hours = brain.sql("select * from hourly_usage where name = 'a'")
    assert sum(hour["count"] for hour in hours) == len(rows)
    for hour in hours:
        its = [r["amount"] for r in rows if (r["kind"], r["at"][:13]) == (hour["kind"], hour["hour"][:13])]
        known = [amount for amount in its if amount is not None]
        figures = (min(known), max(known), sum(known) / len(known)) if known else (None,) * 3
        assert (hour["amount_min"], hour["amount_max"], hour["amount_mean"], hour["count"]) == (
            *figures,
            len(its),
        )


def test_an_age_goes_by_arrival_and_the_hours_outlast_it(simulate):
    simulation = simulate(meter(usage()), settings={"brain": {"tables": {"usage": {"age": "10d"}}}})
    brain = simulation.client()
    send(brain, "a", Used(minute=10**8, count=2500))
    simulation.advance(days=5)
    send(brain, "a", Used(minute=0))
    simulation.advance(days=4)
    assert count(brain) == 2501
    simulation.advance(days=2)
    assert (brain.sql("select sequence from usage"), count(brain, "hourly_usage")) == ([(2,)], 2)


def test_the_latest_is_of_what_is_retained(simulate):
    simulation = simulate(meter(usage()), settings={"brain": {"tables": {"usage": {"age": "2h"}}}})
    send(brain := simulation.client(), "a", Used(minute=500))
    simulation.advance(hours=3)
    send(brain, "a", Used(minute=3), Used(minute=2))
    assert brain.sql("select sequence from latest_usage") == [(2,)]


def test_hours_as_many_as_the_rows_outlast_them_within_the_bound(simulate):
    simulation = simulate(meter(usage()), settings={"brain": {"tables": {"usage": {"size": "2kB"}}}})
    brain = simulation.client()
    for hour in range(60):
        send(brain, "a", Used(minute=60 * hour))
        simulation.advance(hours=1)
        assert count(brain, "hourly_usage") >= count(brain) > 0
    assert 5 < count(brain) <= count(brain, "hourly_usage") < 16


def test_a_field_with_long_texts_cannot_gain_an_index(simulate):
    simulation = simulate(meter(usage(labels=[], latest=None, hourly=None)))
    send(simulation.client(), "a", Used(minute=0, kind="x" * 301))
    with pytest.raises(ModuleError, match="over 300 characters in kind"):
        simulation.restart(meter(usage(labels=[], latest=None, hourly=None, indexes=["kind"])))


def test_past_its_size_the_oldest_rows_go_after_a_warning(simulate, caplog):
    simulation = simulate(meter(usage()), settings={"brain": {"tables": {"usage": {"size": "100kB"}}}})
    brain, warned_at = simulation.client(), None
    for minute in range(40):
        for name in "ab":
            send(brain, name, Used(minute=minute, count=40))
        if warned_at is None and "brain.tables.usage" in caplog.text:
            warned_at = count(brain), minute
        simulation.advance(minutes=20)
    assert warned_at[0] == 80 * (warned_at[1] + 1)
    table = brain.status()["tables"][-1]
    assert (95_000 < table["bytes"] <= 100_000, table["rows"], table["size"]) == (True, count(brain), 100_000)
    for name in "ab":
        kept = [
            row[0]
            for row in brain.sql("select distinct sequence from usage where name = ? order by 1", [name])
        ]
        assert kept == list(range(kept[0], 41)) and 10 < len(kept) < 21
    assert brain.sql('select sum("count") from hourly_usage')[0][0] == 3200


def test_the_journals_retention_applies_only_if_it_is_inherited(simulate):
    for options, own, kept in (
        ({}, {}, 20),
        ({"inherits_retention": True}, {}, 3),
        ({"inherits_retention": True}, {"usage": {"size": "none"}}, 20),
    ):
        brain = simulate(
            meter(usage(**options)), settings={"retention": {"*": {"entries": 3}}, "brain": {"tables": own}}
        ).client()
        for minutes in (range(10), range(30, 20, -1)):
            send(brain, "a", *(Used(minute=minute) for minute in minutes))
        assert [row[0] for row in brain.sql("select sequence from usage order by 1")] == list(
            range(21 - kept, 21)
        )
        assert brain.status()["tables"][-1]["rows"] == kept


def test_the_databases_budget_trims_rows_too(simulate):
    simulation = simulate(meter(usage()), settings={"database_size": "2MB"})
    brain = simulation.client()
    for minute in range(12):
        send(brain, "a", Used(minute=minute, count=5000))
        simulation.advance(minutes=40)
    assert 5000 < count(brain) < 40_000 and not brain.status()["size"]["is_over"]
    assert brain.sql("select count(*) from usage where sequence = 12")[0][0] == 5000


def test_a_new_table_is_filled_from_the_journal_once(simulate):
    simulation = simulate(meter(None))
    brain = simulation.client()
    send(brain, "a", *(Used(minute=minute) for minute in range(1500)))
    with pytest.raises(ModuleError, match="failed on outgoing entry 1201"):
        simulation.restart(
            meter(usage(backfill={Used: lambda used, _: usage_of(used)[: 1 // (used.minute != 1200)]}))
        )
    for _ in range(2):
        simulation.restart(meter(usage(backfill={Used: usage_of})))
    send(brain, "a", Used(minute=0))
    assert brain.sql("select count(*), count(distinct sequence), max(sequence) from usage") == [
        (1501, 1501, 1501)
    ]


def test_fields_and_indexes_may_come_and_go(simulate):
    class Wider(BaseModel):
        at: datetime
        kind: str
        amount: float | None
        room: str | None = None
        price: float = 0.0

    wider = meter(
        usage(Wider, labels=["kind", "room"], indexes=[("price", "at")]),
        lambda used: [Wider(**usage_of(used)[0]._asdict(), room="hall", price=2.0)],
    )
    simulation = simulate(meter(usage()))
    brain = simulation.client()
    for minute, cls in enumerate((wider, meter(usage()), wider)):
        send(brain, "a", Used(minute=minute))
        simulation.restart(cls)
    assert brain.sql("select room, price from usage order by sequence") == [
        (None, None),
        ("hall", 2.0),
        (None, None),
    ]
    assert brain.sql('select price_mean, "count" from hourly_usage') == [(2.0, 3)]
    with pytest.raises(ModuleError, match="stores kind as a text label"):
        simulation.restart(meter(usage(labels=[], latest=None, hourly=None)))


def test_a_modules_view_wins_over_one_that_is_named_after_a_table(simulate):
    brain = simulate(meter(usage()), Module("mine", views={"latest_usage": "select 7 as mine"})).client()
    assert brain.sql("select * from latest_usage") == [(7,)]


@pytest.mark.parametrize(
    ("row", "told"),
    [
        (Usage(datetime(2020, 1, 1), "a", 1.0), "at: Input should have timezone"),
        (Usage(START, "a\0", 1.0), "kind: It holds NUL"),
        (Usage(START, "\ud800", 1.0), "kind: "),
        (Usage(START, None, 1.0), "kind: Input should be a valid string"),
        (Usage(START, "a", float("nan")), "amount: Input should be a finite"),
        (Usage(START, "a", 1e308), "amount: Input should be less"),
        ((START, "a", 1.0), "must be a Usage"),
    ],
)
def test_a_row_that_cannot_be_stored_fails_its_turn_alone(simulate, row, told):
    simulation = simulate(meter(usage(), lambda used: usage_of(used) if used.minute else [row]))
    send(brain := simulation.client(), "a", Used(minute=0), Used(minute=1))
    simulation.advance(120)
    assert (told in brain.sql("select last_error from dead_letters")[0][0], count(brain)) == (True, 1)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"time": "kind"}, "must be a datetime"),
        ({"labels": "kind"}, "must be a list"),
        ({"indexes": ["amont"]}, "Did you mean amount"),
        ({"latest": ["amount"]}, "is none"),
        ({"name_column": "kind"}, "column kind of its own"),
        ({"row": dict}, "NamedTuple or a pydantic model"),
    ],
)
def test_a_wrong_declaration_names_its_fault(options, told):
    with pytest.raises(TypeError, match=told):
        usage(**options)


def test_a_copy_has_the_rows_and_the_modules_views_and_goes_on(tmp_path, postgres):
    def views(database):
        names = ("usage", "latest_usage", "hourly_usage", "mine")
        return [sorted(map(tuple, run_query(database, f"select * from {name}")[1])) for name in names]

    modules = meter(usage()), Module("mine", views={"mine": "select count(*) from usage"})
    urls = [f"sqlite:///{tmp_path}/first.db", postgres.new_database(), f"sqlite:///{tmp_path}/last.db"]
    for place, (url, following) in enumerate(pairwise(urls)):
        with simulation_on(url, *modules, seed=place) as simulation:
            send(
                simulation.client(),
                "a",
                Used(minute=place, amount=0.1),
                Used(minute=99, kind=f"kind {place}"),
            )
            send(simulation.client(), f"new {place}", Used(minute=1))
        with closing(open_database(url)) as source, closing(open_database(following)) as target:
            with target.altering() as writing:
                assert copy_brain(source, writing, lambda _: None) == []
            assert views(target) == views(source) and views(target)[-1] == [(3 * place + 3,)]


def test_restoring_a_backup_from_before_the_table_fills_it_anew(database_url, tmp_path):
    with simulation_on(database_url, meter(None)) as simulation:
        send(simulation.client(), "a", Used(minute=1))
    with closing(open_database(database_url)) as database:
        backups.write_backup(database, tmp_path / "backup", 1, lambda _: None)
    later = meter(usage(backfill={Used: usage_of}))
    with simulation_on(database_url, later, seed=1) as simulation:
        send(simulation.client(), "a", Used(minute=2))
    backups.unpack_backup(tmp_path / "backup", tmp_path / "unpacked")
    with (
        closing(open_database(f"sqlite:///{tmp_path}/unpacked")) as source,
        closing(open_database(database_url)) as target,
    ):
        backups.restore(source, target, 1, 2, lambda _: None)
    with simulation_on(database_url, later, seed=2) as simulation:
        send(simulation.client(), "a", Used(minute=3))
        assert [at[14:16] for (at,) in simulation.client().sql("select at from usage order by at")] == [
            "01",
            "03",
        ]
