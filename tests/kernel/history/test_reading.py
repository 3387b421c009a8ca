"""Journals by time, sequence and text; durations; causes; and times in SQL."""

from datetime import datetime, timedelta
from typing import NamedTuple

import pytest
from bookings import Booking, Change, Office
from notes import Archive, Note, Notebook, Noted

from brain import Neuron, Refusal, Table, handles
from brain._client.journals import entry_of


@pytest.fixture
def hours(simulate):
    """A note at half past each of the first six hours of 2026."""
    simulation = simulate(Notebook, Archive)
    simulation.advance(minutes=30)
    for text in ("one", "Zwölf", 'say "hi"', "refuse", "100%", "six"):
        simulation.client().get(Notebook, "42").send(Note(text=text))
        simulation.advance(hours=1)
    return simulation.client()


@pytest.mark.parametrize(
    ("wanted", "sequences"),
    [
        ({"since": "2026-01-01T02:00Z", "until": "2026-01-01T06:00+02:00"}, [3, 4]),
        ({"since": "2026-01-02"}, []),
        ({"after": 1, "before": 4}, [2, 3]),
        ({"contains": "ZWÖLF"}, [2]),
        ({"contains": '"hi"'}, [3]),
        ({"contains": "not that"}, [4]),
        ({"contains": "%"}, [5]),
        ({"contains": "e", "limit": 2, "after": 2}, [3, 4]),
    ],
)
def test_a_journal_is_read_by_time_sequence_and_text(hours, wanted, sequences):
    journal = hours.get(Notebook, "42").incoming(Note, **wanted)
    assert [entry.sequence for entry in journal] == sequences
    assert journal.resume_sequence == (4 if "limit" in wanted else 6)


def test_a_filter_that_cannot_work_is_refused(hours):
    for wanted in (
        {"since": "08:00"},
        {"until": "2026-01-01T02:00"},
        {"before": 3, "follow": True},
        {"before": -1},
    ):
        with pytest.raises(Refusal):
            list(hours.get(Notebook, "42").incoming(**wanted))


def test_incoming_has_the_handlers_duration(simulate):
    brain = simulate(Notebook).client()
    brain.get(Notebook, "a").call(Notebook.nap, 1.5)
    brain.get(Notebook, "a").pause()
    (napped,), (paused,) = brain.sql(
        "select duration_ms from incoming where neuron = 'notes.notebook/a' order by sequence"
    )
    assert (round(napped), paused) == (1500, None)


def test_the_causes_of_a_synapse_lead_back_to_the_script(simulate):
    simulation = simulate(Notebook, Archive)
    brain = simulation.client()
    brain.connect("notes.notebook/a", Noted, "notes.notebook/b", transform="to:notes.note{}")
    brain.connect("notes.notebook/b", Noted, "notes.archive/c")
    for text in ("before", "it", "after"):
        brain.get(Notebook, "a").send(Note(text=text))
        simulation.advance(10)
    last = list(brain.get(Archive, "c").incoming())[1]
    chain = [entry_of(row) for row in brain._read("causes", last.synapse_id)]
    assert [(entry.alias, entry.neuron[-1], entry.body["text"]) for entry in reversed(chain)] == [
        ("notes.note", "a", "it"), ("notes.noted", "a", "it"),
        ("notes.note", "b", "it"), ("notes.noted", "c", "it"),
    ]  # fmt: skip
    assert brain._read("causes", "0" * 32) == []


FROM = "select count(*) from incoming where neuron = 'notes.notebook/42' and"
RESPELLED = "datetime(at) || substr(at, 20, 4) from outgoing"


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("at between '2026-01-01 01:00' and '2026-01-01 03:00:00'", 2),
        ("at not between'2026-01-01 01:00'and'2026-01-01 03:00'", 4),
        ("'2026-01-01 02:00' < incoming.at", 4),
        ("at >= '2026-01-01T04:00:00+02:00' -- A comment, with at > 1.", 4),
        ("at <= '2026-01-02' and at > '2026-01-01'", 6),
        ("case when at<'2026-01-01 02:00' then 1 else 0 end = 1", 2),
        ("at > (select min(at) from incoming where neuron = 'notes.notebook/42')", 5),
        ("(at, sequence) > ('2026-01-01 02:00', 0)", 4),
        ("at is not null and alias in ('notes.note', '2026-01-01 02:00')", 6),
    ],
)
def test_times_compare_as_people_write_them(hours, where, count):
    assert hours.sql(f"{FROM} {where}")[0][0] == count


@pytest.mark.parametrize("brain_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("query", "count"),
    [
        (f"{FROM} at > datetime('2026-01-01 05:00', '-1 hour')", 2),
        (f"{FROM} at < current_timestamp and at >= date('2026-01-01')", 6),
        (f"{FROM} datetime(at) > '2026-01-01T04:00:00Z'", 2),
        (f"{FROM} datetime(at) > '2026-01-01 04:00'", 2),
        (f"{FROM} julianday(at) > julianday('2026-01-01 04:00')", 2),
        (f"{FROM} strftime('%H', at) = '04' and date(at) = '2026-01-01'", 1),
        (f"{FROM} (lower('{{A}}'), at) > ('{{a}}', '2026-01-01 04:00')", 2),
        (f"{FROM} (at, sequence + 0) > ('2026-01-01 04:00', 0)", 2),
        (f"{FROM} (select at, 1) > ('2026-01-01 04:00', 1)", 2),
        (f"{FROM} at in (datetime(at) || substr(at, 20, 4), '2025-01-01 03:00')", 6),
        (f"{FROM} (at, 1) in (values (datetime(at) || substr(at, 20, 4), 1), ('2025-01-01 03:00', 1))", 6),
        (f"{FROM} at like '2026-01-01 04%'", 1),
        (f"{FROM} at > :time", 2),
        (
            "with t(since) as (select datetime(:time)) select count(*) from incoming, t where at > since",
            2,
        ),
        ("select count(*) from (select at as t from incoming) where t > '2026-01-01 04:00'", 2),
        ("select count(*) from (select datetime(at) at from incoming) where at > '2026-01-01T04:00'", 2),
        ("select count(*) from (select max(at) over () > :time late from outgoing) where late", 5),
        ("select count(*) from neurons where name = 42", 1),
        (f"{FROM} min(at, '2026-01-01 03:00') = at", 3),
        (f"{FROM} case at when datetime(at) || substr(at, 20, 4) then 1 end", 6),
        (f"{FROM} at collate nocase > '2026-01-01T04'", 2),
        ("select count(*) from (select at > :time 'late' from incoming) where late", 2),
        (f"select count(*) from (select at from outgoing except select {RESPELLED})", 0),
        (f"select count(*) from (select distinct 1, at from outgoing intersect select 1, {RESPELLED})", 5),
        ("select count(*) from (select :time as t union all select at from outgoing) where t like '%Z'", 6),
        ("with incoming as (select 1 at) select count(*) from incoming where at = 1", 1),
    ],
)
def test_on_sqlite_its_own_functions_give_the_right_rows(hours, query, count):
    assert hours.sql(query, {"time": "2026-01-01 04:00"})[0][0] == count


@pytest.mark.parametrize("brain_database", ["sqlite"], indirect=True)
def test_a_join_to_a_series_of_hours_matches_or_is_refused_with_the_spelling(simulate):
    simulation = simulate(Booking, Office)
    brain = simulation.client()
    brain.get(Booking, "7").send(Change(fields={}))
    brain.settle()
    series = "with h(hour) as (values ('2026-01-01 00:00:00')) select count(*) from h join hourly_sales s"
    assert brain.sql(f"{series} on s.hour = h.hour and share_mean > '0.1'") == [(1,)]
    with pytest.raises(Refusal, match=r"Write ON a\.hour = b\.hour"):
        brain.sql(f"{series} using (hour)")


class Invoice(NamedTuple):
    at: datetime
    due: datetime


class Ledger(Neuron, alias="tix.ledger"):
    invoices = Table("invoices", Invoice, time="at")

    @handles
    def change(self, _: Change) -> None:
        self.invoices.append(Invoice(self.now, self.now + timedelta(hours=6)))


def test_any_time_of_a_table_is_compared_as_one_whatever_its_name(simulate):
    brain = simulate(Ledger).client()
    brain.get(Ledger, "main").send(Change(fields={}))
    brain.settle()
    count = "select count(*) from invoices where due"
    assert brain.sql(f"{count} between '2026-01-01 06:00' and '2026-01-01 07:00'") == [(1,)]
    with pytest.raises(Refusal):
        brain.sql(f"{count} = 'None'")


def test_a_column_keeps_the_name_that_it_was_written_with(hours, brain_database):
    (row,) = hours.sql("select max(at) > '2026-01-01 04:00' from incoming")
    assert (bool(row[0]), row.keys()) == (
        True,
        ["?column?" if brain_database else "max(at) > '2026-01-01 04:00'"],
    )


@pytest.mark.parametrize("value", ["1767225600", "'last week'"])
def test_what_is_no_time_is_refused(hours, value):
    with pytest.raises(Refusal, match="time"):
        hours.sql(f"{FROM} at > {value}")
