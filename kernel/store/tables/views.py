"""The views of a module's table."""

from __future__ import annotations

from brain.kernel.api.tables import Definition


def views_of(table: Definition) -> dict[str, str]:
    """By name. Each is the same in both dialects."""
    views = {table.name: _all_rows(table)}
    if table.latest is not None:
        views[f"latest_{table.name}"] = _latest(table, table.latest)
    if table.hourly is not None:
        views[f"hourly_{table.name}"] = _hourly(table, table.hourly)
    return views


def _all_rows(table: Definition) -> str:
    # SQLite keeps the order of a CROSS JOIN, and so seeks a time in each neuron's rows instead of scanning.
    join = "," if table.indexes else " CROSS JOIN"
    return f"""
        SELECT {_columns(table)}
        FROM _sources AS s{join} _rows_{table.name} AS r{join} _labels_{table.name} AS l
        WHERE {_is_its(table)} AND r._source = s.id AND l._id = r._label"""


def _latest(table: Definition, by: tuple[str, ...]) -> str:
    series = ", ".join(["s.name", "s.neuron", *(f'l."{name}"' for name in by)])
    # The hours say where to begin. That very row may have been trimmed before one that came late.
    last_time = f"""SELECT _time FROM _rows_{table.name} WHERE _source = l._source AND _label + 0 = l._id
        AND _time <= (
            SELECT _last_time FROM _hours_{table.name} WHERE _label = l._id ORDER BY _hour DESC LIMIT 1)
        ORDER BY _time DESC LIMIT 1"""
    return f"""
        SELECT {", ".join(f'"{name}"' for name in table.order)} FROM (
            SELECT {_columns(table)},
                row_number() OVER (PARTITION BY {series} ORDER BY r._time DESC, r._number DESC) AS _place
            FROM _sources AS s CROSS JOIN _labels_{table.name} AS l CROSS JOIN _rows_{table.name} AS r
            WHERE {_is_its(table)} AND l._source = s.id
                AND r._source = l._source AND r._time = ({last_time}) AND r._label + 0 = l._id
        ) AS candidates WHERE _place = 1"""


def _hourly(table: Definition, by: tuple[str, ...]) -> str:
    labels = "".join(f'l."{name}", ' for name in by)
    figures = ""
    for name in (each.name for each in table.columns if each.kind == "real" and not each.is_label):
        mean = f'sum(h."{name}_sum") / nullif(CAST(sum(h."{name}_count") AS double precision), 0)'
        found = {"min": f'min(h."{name}_min")', "max": f'max(h."{name}_max")', "mean": mean}
        # With a type, SQLite compares them with '3' as numbers.
        figures += "".join(
            f'CAST({sql} AS double precision) AS "{name}_{each}", ' for each, sql in found.items()
        )
    return f"""
        SELECT s.name AS "{table.name_column}", {labels}h._hour AS "hour", s.neuron,
            {figures}CAST(sum(h._count) AS bigint) AS "count"
        FROM _sources AS s CROSS JOIN _labels_{table.name} AS l CROSS JOIN _hours_{table.name} AS h
        WHERE {_is_its(table)} AND l._source = s.id AND h._label = l._id
        GROUP BY s.name, s.neuron, {labels}h._hour"""


def _columns(table: Definition) -> str:
    own = {
        table.name_column: "s.name",
        table.time: "r._time",
        "neuron": "s.neuron",
        "sequence": "r._sequence",
    }
    fields = {each.name: f'''{"l" if each.is_label else "r"}."{each.name}"''' for each in table.columns}
    for each in table.columns:
        if each.kind == "time":
            fields[each.name] += " /* time */"  # SQLite has no such type, so `sqlite_times` reads this.
    return ", ".join(f'{(own | fields)[name]} AS "{name}"' for name in table.order)


def _is_its(table: Definition) -> str:
    return f"s.table_name = '{table.name}' AND s.neuron IS NOT NULL"
