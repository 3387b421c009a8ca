"""The rewriting of users' queries. SQLite itself says what a query should give."""

import operator
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

from brain import Refusal
from brain.kernel.store.engines.postgres_query import _numbered
from brain.kernel.store.engines.sqlite_arrows import without_arrows
from brain.kernel.store.engines.sqlite_times import Times

START = datetime(2030, 1, 1, 22, tzinfo=UTC)
TIMES = [START + timedelta(minutes=30 * place) for place in range(8)]
BODY = '{"a": {"b": 2, "l": [3]}, "t": true, "n": null, "s": "é\\"", "l": [1.5, "x", {"a": 4}]}'
SCHEMA = f"""
    create table d (n integer, k text, seen_at text, body text);
    insert into d values (0, 'a', 'b', '{BODY}'), (1, 's', '1', '[1, [2, 3]]'), (2, 'l', null, '{BODY}');
    create table _log (n, at);
    insert into _log values {", ".join(f"({n}, '{at:%FT%T}.000Z')" for n, at in enumerate(TIMES))};
    create view log as select n, at /* time */ AS at from _log;
"""
COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "<>": operator.ne, ">": operator.gt}
# With no others, a query gives the same rows each time, and holds no time of its own making.
FUNCTIONS = {"->", "->>", "json_extract", "json_type", "substr", "length", "typeof", "brain_time", "replace"}
FUNCTIONS |= {"min", "max", "nullif", "coalesce", "count", "sum", "like", "glob", "lower", "json"}
# A query that names the view or the schema, or may hold a date, may rightly change.
HAS_TIME = re.compile(r"log|sqlite_|pragma_|\d{4}-\d", re.IGNORECASE)


def allow_reading(action, _, name, *__):
    is_allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_PRAGMA)
    return sqlite3.SQLITE_OK if is_allowed or name in FUNCTIONS else sqlite3.SQLITE_DENY


def answer(query, parameters=(), *, mends_times=False):
    """The columns and the rows, or None if the query fails."""
    with closing(sqlite3.connect(":memory:")) as db_connection:
        db_connection.executescript(SCHEMA)
        db_connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2**20)
        db_connection.set_authorizer(allow_reading)
        db_connection.set_progress_handler(lambda: True, 200_000)
        try:
            times = Times(db_connection, query, parameters) if mends_times else None
        except Refusal:
            return None
        query = times.rewritten() if times else query
        try:
            cursor = db_connection.execute(query, parameters)
            names = [column[0] for column in cursor.description or ()]
            return list(map(times.as_written, names)) if times else names, repr(cursor.fetchall())
        except (sqlite3.Error, ValueError):
            return None


def is_unchanged(query, *, may_fail=False):
    """Of a query with no time. Without its arrows, rare syntax `may_fail`, but never gives other rows."""
    plain, mended = without_arrows(query), answer(query, mends_times=True)
    if (given := answer(query)) is None:
        return False
    assert mended and mended[1] == given[1], (mended, given)
    found = answer(plain)
    assert found[1] == given[1] if found else may_fail, (plain, found, given)
    return found is not None


def any_query(draw):
    query = "select " + draw.rest().decode(errors="replace")
    try:
        assert _numbered(query, ()) == (query, [])
        text, values = _numbered(query, {"a": 1})
        assert text.count("$") == query.count("$") + len(values)
    except ValueError as error:
        assert "no value was given" in str(error)
    if HAS_TIME.search(query):
        return answer(without_arrows(query), mends_times=True) is not None
    return is_unchanged(query, may_fail=True)


def known_expression(draw):
    def value(depth):
        if depth > 2 or not (kind := draw.below(4)):
            return draw.pick(
                "n", "k", "seen_at", 'd."seen_at"', "1", "1.5", "'a -> b'", "null", "x'61'", "-1"
            )
        if kind == 1:
            keys = (
                "'a'",
                "'l'",
                "'t'",
                "'s'",
                "'$.l[2]'",
                "'[1]'",
                "0",
                "1",
                "k",
                "d.n",
                "(n + 1)",
                "lower(k)",
            )
            path = [each for _ in draw.some(2, 0) for each in ("->", draw.pick("'a'", "'l'", "1", "k"))]
            document = draw.pick("body", "d.body", "[body]", "json(body)", "(body)", "'' || body")
            return draw.pick("", " ", " /* -> */ ").join(
                [document, *path, draw.pick("->", "->>"), draw.pick(*keys)]
            )
        form = draw.pick(
            "{} = {}", "{}<{}", "{} >= {}", "{} is not {}", "{} + {}", "{} and not "
        "{}", "({}) || ({})", "({})",
            "{} between {} and {}", "{} not in ({}, {})", "{} not like {}", "max({}, {})", "cast({} as text)",
            "case {} when {} then {} end", "case when {} then {} else {} end", "(select {} -- a\n)",
            "({}, {}) < (seen_at, {})", "(seen_at, n) = ({}, {})", "{} isnull", "{} collate nocase",
        )  # fmt: skip
        return form.format(*(value(depth + 1) for _ in range(form.count("{}"))))

    form = draw.pick(
        "select {}, {} as v from d", "select {} from d where {}", "select {} from d union select {} from d"
    )
    return is_unchanged(draw.show(form.format(value(0), value(0))))


def known_times(draw):
    time = START + timedelta(minutes=15 * draw.below(16))
    zoned = time.astimezone(timezone(timedelta(minutes=30 * draw.below(40) - 600)))
    text = draw.pick(f"{time:%F %T}", f"{time:%FT%R}Z", f"{time:%F %T}.000 UTC", zoned.isoformat())
    given, column = (
        draw.pick(f"'{text}'", ":t", f"('{text}')"),
        draw.pick("at", "log.at", '"at"', "AT", "(at)", "[at]"),
    )
    sign = draw.pick(*COMPARISONS)
    condition, holds = draw.pick(
        (f"{column}{sign}{given}", lambda at: COMPARISONS[sign](at, time)),
        (f"{given} {sign} /* a */ {column} and n >= 0", lambda at: COMPARISONS[sign](time, at)),
        (f"{column} not between '2030-01-01' and {given}", lambda at: at > time),
        (f"{column} in ({given}, '2031-01-01 00:00')", lambda at: at == time),
        (f"case {column} when {given} then 1 end", lambda at: at == time),
    )
    query = draw.show(f"select n from log where {condition} order by n")
    wanted = ["n"], repr([(n,) for n, at in enumerate(TIMES) if holds(at)])
    assert (found := answer(query, {"t": text}, mends_times=True)) == wanted, (found, wanted, text)
    return True


def known_parameters(draw):
    """For PostgreSQL. A mark inside quotes or a comment is text."""
    is_named, given, wanted, values = draw.pick(True, False), [], [], []
    for place in draw.some(6):
        text = draw.text(["?", ":p0", "'", '"', "\\", "$", "--", " ", "e", "é"])
        doubled = text.replace("'", "''")
        other = draw.pick(
            f"'{doubled}'", '"' + text.replace('"', '""') + '"', f"-- {text}\n", f"/* {text} */", "n::text",
            "a$b$c", "E'" + doubled.replace("\\", "\\\\") + "\\''",
            "E'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'", f"$q${text}$q$",
        )  # fmt: skip
        given += [other, f":p{place}" if is_named else "?"]
        wanted += [other, f"${place + 1}"]
        values.append(place)
    parameters = {f"p{each}": each for each in values} if is_named else values
    assert _numbered(draw.show(" ".join(given)), parameters) == (" ".join(wanted), values)
    return True


CHECKS = {
    any_query: [
        "body -> 'a' ->> 'b' + 1, d.body->>k /* a */ from d where not (body) ->> 't' or n in (1, 2)",
        "case seen_at when 'b' then 1 end, max(seen_at, k) from d where (seen_at, n) >= ('1', 0) order by 1",
        'count(*) filter (where seen_at is not null) over (order by n) from d where k not like "k" -- :a',
        "n, at from log where at between '2030-01-01 23:00' and '2030-01-02' union "
        "select 1, '2030-01-01 22:00'",
        "case seen_at when k then -n when 'c' then +1.5e-1 else ~n end, (seen_at) "
        "collate nocase < x'61' from d",
        "distinct a.seen_at v, `k` from d a left join (select 1 as at) on at == a.n "
        "group by 1 having at isnull",
        "case n when 0 then body end ->> 's', '[1]' ->> 0, body -> 'l' -> '$[#-1]', (values (k)) from d;",
        "n from d where exists (select 1 where seen_at is distinct from k) and k like 'a' escape '!' limit 2",
        "case seen_at " + "when 'strftime(' then 1 " * 60 + "end from d",
        "* from (with w(at) as (select '2030-01-01 22:00') select * from w join log using (at))",
    ],
    known_expression: [],
    known_times: [],
    known_parameters: [],
}
