"""pandas, polars and DuckDB take a result with its names and types."""

import asyncio
import copy
import dataclasses
import json
import pickle
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
import shop
from manual import blocks

from brain import Refusal, Row
from brain._client.results import rows_of

TIME = pyarrow.timestamp("us", "UTC")
NOON = "2030-01-01T12:00:00.123Z"
SALES = """
    select neuron, sequence, at, body, cast(body ->> 'unit_price' as float) as price
    from incoming order by sequence"""


@pytest.fixture
def brain(simulate):
    brain = simulate(shop).client()
    for price in (2, 1.5):
        brain.get("shop.till/a").send(shop.Sale(item="tea", count=1, unit_price=price))
    brain.settle()
    return brain


def test_a_table_has_the_same_types_on_both_databases(brain):
    rows = brain.sql(SALES)
    table = rows.to_arrow()
    assert table.schema.types == ["string", "int64", TIME, "string", "double"]
    assert table.to_pylist() == [dict(row) | {"at": datetime.fromisoformat(row["at"])} for row in rows]
    assert table["price"].to_pylist() == [2, 1.5]
    assert brain.sql("select * from incoming where false").to_arrow().schema == (
        brain.sql("select * from incoming").to_arrow().schema
    )


def test_a_slice_is_a_result_too(brain):
    rows = brain.sql(SALES)
    assert rows[1:].to_arrow() == rows.to_arrow()[1:] and rows[:0].columns == rows.columns


def test_the_async_client(simulate):
    rows = asyncio.run(simulate().async_client().sql("select 1 as one"))
    assert rows.to_arrow().to_pylist() == [{"one": 1}]


def test_each_library_takes_the_table_or_the_rows(brain):
    sales = brain.sql(SALES)
    table = sales.to_arrow()
    assert list(map(str, table.to_pandas().dtypes)) == [
        "str",
        "int64",
        "datetime64[us, UTC]",
        "str",
        "float64",
    ]
    for frame in (polars.from_arrow(table), polars.DataFrame(table)):
        assert frame.schema["at"] == polars.Datetime("us", "UTC") and frame.columns == sales.columns
    for name in ("sales", "table"):
        found = duckdb.sql(f'select sequence, "at", price from "{name}"')
        assert found.types == ["BIGINT", "TIMESTAMP WITH TIME ZONE", "DOUBLE"]
        assert duckdb.sql(f'select sum(price) from "{name}"').fetchall() == [(3.5,)]


def test_the_constructors_take_the_rows_as_they_are(brain):
    rows = brain.sql(SALES)
    assert pandas.DataFrame(rows).to_dict("records") == list(map(dict, rows))
    assert polars.DataFrame(rows).to_dicts() == list(map(dict, rows))


def test_a_result_is_still_a_list_of_tuples(brain):
    rows = brain.sql(
        'select 1 as count, 2 as "index", 3 as keys, 4 as "count(*)", 5 as "a:6", 6 as a, 7 as a'
    )
    names = ["count", "index", "keys", "count(*)", "a:6", "a", "a:6:6"]
    values = (1, 2, 3, 4, 5, 6, 7)
    for same in (rows, pickle.loads(pickle.dumps(rows)), copy.deepcopy(rows)):
        (row,) = same
        assert isinstance(same, list) and isinstance(row, Row) and same == [values]
        assert dict(row) == dict(zip(names, values, strict=True))
        assert (row[0], row["keys"], row.count(1), row.index(2)) == (1, 3, 1, 1)
        assert same.to_arrow().column_names == names
    assert json.loads(json.dumps(rows)) == [list(values)]
    assert list(pandas.DataFrame(rows).columns) == polars.DataFrame(rows).columns == names
    assert type(row)(values) == values and row._replace(keys=0)["keys"] == 0


@pytest.mark.parametrize("values", [(1,), (1, 2)])
def test_a_dataclass_that_holds_rows_becomes_a_dict(values):
    report = dataclasses.make_dataclass("Report", ["rows"])(rows_of("ab"[: len(values)], [values]))
    assert dataclasses.asdict(report) == {"rows": [values]}


def test_an_empty_result_knows_its_columns(brain):
    rows = pickle.loads(pickle.dumps(brain.sql("select neuron, at, null as other from incoming where false")))
    assert (rows, rows.columns) == ([], ["neuron", "at", "other"])
    assert rows.to_arrow().schema.types == ["string", TIME, "null"]


@pytest.mark.parametrize(
    ("first", "last", "kind", "expected"),
    [
        (1, 1.5, "double", [1, 1.5]),
        (None, 2**63 - 1, "int64", [None, 2**63 - 1]),
        (None, "a", "string", [None, "a"]),
        (None, True, "bool", [None, True]),
        (2**53 + 1, 0.5, "string", ["9007199254740993", "0.5"]),
        (0.5, -(2**53) - 1, "string", ["0.5", "-9007199254740993"]),
        (1, "007", "string", ["1", "007"]),
        ("a", 0.1 + 0.2, "string", ["a", "0.30000000000000004"]),
        ("ä", b"\xff", "binary", ["ä".encode(), b"\xff"]),
        (NOON, "soon", "string", [NOON, "soon"]),
        (NOON, "", "string", [NOON, ""]),
    ],
)
def test_a_late_value_is_not_changed_to_fit_the_first(first, last, kind, expected):
    rows = rows_of(["x"], [[first]] * 500 + [[last]])
    column = rows.to_arrow()["x"]
    assert (column.type, column.to_pylist()[-2:]) == (kind, expected)
    for same in (rows, rows[1:], pickle.loads(pickle.dumps(rows))):
        assert polars.DataFrame(same)["x"].to_list()[-2:] == expected


@pytest.mark.parametrize(
    "text",
    ["2030-02-30T12:00:00.000Z", "2030-01-01T24:00:00.000Z", "2030-01-01", "2030-01-01T12:00:00+02:00"],
)
def test_text_that_only_resembles_a_time_stays_text(text):
    assert rows_of(["at"], [[text]]).to_arrow()["at"].to_pylist() == [text]


def test_a_time_is_known_by_its_form_unless_a_view_has_the_column_as_text():
    (row,) = rows_of(["latest", "name"], [[NOON, NOON]]).to_arrow().to_pylist()
    assert row == {"latest": datetime(2030, 1, 1, 12, 0, 0, 123000, UTC), "name": NOON}


def test_a_flag_is_a_boolean_and_its_sum_is_a_number(brain):
    brain.emit(shop.Sale(item="tea", count=1, unit_price=1))
    brain.settle()
    flags = brain.sql("select unrouted from outgoing").to_arrow()
    assert (flags.schema.types, flags["unrouted"].to_pylist()) == (["bool"], [True])
    for alias in ("as unrouted", 'AS "unrouted"', "unrouted"):
        total = brain.sql(f"select sum(cast(unrouted as int)) {alias} from outgoing").to_arrow()
        assert total.schema.types == ["int64"]


def test_an_array_of_postgresql_becomes_json(simulate, postgres):
    rows = simulate(database=postgres.url()).client().sql("select array['ä', null] as texts")
    assert rows.to_arrow().to_pylist() == [{"texts": '["ä",null]'}]


def test_an_empty_view_has_the_types_that_postgresql_declares(simulate, postgres):
    """A new column of a view belongs in `_VIEW_COLUMNS`, in brain/_client/columns.py."""
    brain = simulate("execution", "memory", "sensors", "stimuli", database=postgres.url()).client()
    kinds = {"bigint": "int64", "integer": "int64", "boolean": "bool", "timestamp with time zone": TIME}
    kinds["double precision"] = "double"
    declared = brain.sql(
        """select table_name, column_name, data_type from information_schema.columns
        where table_schema = current_schema() and left(table_name, 1) <> '_' and column_name <> 'value'"""
    )
    assert len(declared) > 100
    assert [
        (view, column, kind)
        for view, column, kind in declared
        if brain.sql(f"select {view}.{column} from {view} limit 0").to_arrow().schema.types
        != [kinds.get(kind, "string")]
    ] == []


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "brain._client.arrow", raising=False)
    with pytest.raises(Refusal) as refused:
        rows_of(["a"], [[1]]).to_arrow()
    assert "durable-brain[arrow]" in refused.value.fix


def test_pyarrow_is_not_imported_until_it_is_asked_for():
    code = """
import sys, brain._cli.sql
from brain import Brain, Rows
from brain._client.results import rows_of
rows_of(["a"], [[1], [1.5]])
print("pyarrow" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_manuals_example(brain):
    (example,) = [
        code for code in blocks(Path(__file__).parents[3] / "docs/sql.md", "python") if "to_arrow" in code
    ]
    exec(example, names := {"brain": brain})
    assert names["entries"]["alias"].to_pylist() == ["shop.sale"] * 2
