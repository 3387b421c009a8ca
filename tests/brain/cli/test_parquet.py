"""`brain sql --parquet`."""

import os
import resource
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow.parquet
import pytest

from brain._cli.main import main
from brain.commands import open_sql
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import prepare

NUMBERS = "with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < {}) "


@pytest.fixture
def export(database_url, capsys):
    with closing(open_database(database_url)) as database:
        prepare(database)
    Path("out").mkdir()

    def run(query, *flags, to="out/a.parquet"):
        code = main(["sql", query, "--database", database_url, "--parquet", to, *flags])
        printed = capsys.readouterr()
        assert bool(code) == bool(printed.err)
        return printed.out + printed.err

    return run


def test_each_library_reads_the_file(export, database_url):
    query = "select id, created_at, 1 as n, 1.5 as n from brain_identity"
    assert export(query) == "wrote 1 row to out/a.parquet\n"
    with open_sql(database=database_url) as sql:
        assert pyarrow.parquet.read_table("out/a.parquet") == sql(query).to_arrow()
    assert duckdb.sql("from 'out/a.parquet'").types == [
        "VARCHAR",
        "TIMESTAMP WITH TIME ZONE",
        "BIGINT",
        "DOUBLE",
    ]
    assert str(pandas.read_parquet("out/a.parquet")["created_at"].dt.tz) == "UTC"
    assert polars.read_parquet("out/a.parquet").columns == ["id", "created_at", "n", "n:3"]
    assert stat.S_IMODE(Path("out/a.parquet").stat().st_mode) == 0o600


def test_an_empty_result_replaces_an_earlier_export(export):
    export("select 1 as one")
    assert "wrote 0 rows" in export("select neuron, sequence from incoming")
    assert polars.read_parquet("out/a.parquet").schema == {"neuron": polars.String, "sequence": polars.Int64}
    assert os.listdir("out") == ["a.parquet"]


def test_the_last_row_can_change_a_type(export, monkeypatch):
    monkeypatch.setattr("brain._cli.parquet._BATCH_BYTES", 1000)
    late = "case when n = 99 then"
    export(f"""{NUMBERS.format(99)} select {late} 0.5 else n end as mixed, {late} 7 end as late,
        {late} 'never' else '2030-01-01T12:00:00.000Z' end as due from numbers""")
    file = pyarrow.parquet.ParquetFile("out/a.parquet")
    assert file.num_row_groups > 5
    assert file.read().to_pydict() == {
        "mixed": [*range(1, 99), 0.5],
        "late": [None] * 98 + [7],
        "due": ["2030-01-01T12:00:00.000Z"] * 98 + ["never"],
    }


def test_memory_does_not_grow_with_the_result(export, database_url):
    code = """
import sys
from brain._cli.main import main
assert main(sys.argv[1:]) == 0
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""

    def peak_mib(megabytes):
        query = f"{NUMBERS.format(megabytes * 100)} select n || '{'x' * 10_000}' as text from numbers"
        arguments = ["sql", query, "--database", database_url, "--parquet", "out/a.parquet"]
        printed = subprocess.check_output([sys.executable, "-c", code, *arguments])
        assert pyarrow.parquet.read_metadata("out/a.parquet").num_rows == megabytes * 100
        return int(printed.split()[-1]) / 1024

    assert peak_mib(400) < peak_mib(100) + 100


@pytest.mark.parametrize(
    ("query", "flags", "complaint"),
    [
        ("select nothing from neurons", [], "The query failed"),
        (
            NUMBERS.format(999) + "select abs(-9223372036854775807 - n / 999) from numbers",
            [],
            "The query failed",
        ),
        ("delete from _neurons", [], "read-only"),
        (NUMBERS.format(10**12) + "select count(*) from numbers", ["--timeout", "0.1s"], "longer timeout"),
        ("select 2", ["--json"], "Choose one of --json, --csv and --parquet"),
        ("select 2", ["--csv"], "Choose one of --json, --csv and --parquet"),
        ("", [], "error: The query"),
    ],
)
def test_a_failure_leaves_the_earlier_file(export, query, flags, complaint):
    export("select 1 as one")
    assert complaint in export(query, *flags)
    assert os.listdir("out") == ["a.parquet"] and polars.read_parquet("out/a.parquet").rows() == [(1,)]


def test_a_write_that_fails_leaves_no_file(export):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, limits[1]))  # SQLite's own files fit.
    try:
        printed = export(NUMBERS.format(100_000) + "select n from numbers")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "out/a.parquet cannot be written: File too large" in printed and os.listdir("out") == []


def test_a_bad_path_is_explained(export):
    Path("report.sql").write_text("select 1")
    for path, complaint in {
        "nowhere/a.parquet": "nowhere/a.parquet cannot be written: No such file or directory",
        "out": "out is not a file",
        "new/": "new/ is not a file",
        "-": "- is not a file",
        "": "name is empty",
        "report.sql": "exists already, and is not Parquet",
    }.items():
        assert complaint in export("select 1", to=path)
    assert Path("report.sql").read_text() == "select 1"


def test_a_missing_extra_is_named(export, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for name in ("brain._client.arrow", "brain._cli.parquet"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    assert "durable-brain[arrow]" in export("select 1")


def test_with_only_a_url_the_gateway_is_asked(simulate, monkeypatch):
    simulation = simulate()
    monkeypatch.setenv("BRAIN_URL", "http://127.0.0.1:1")
    monkeypatch.setattr("brain.commands.Brain", simulation.client)
    assert main(["sql", "select created_at from brain_identity", "--parquet", "a.parquet"]) == 0
    assert polars.read_parquet("a.parquet").schema == {"created_at": polars.Datetime("us", "UTC")}
