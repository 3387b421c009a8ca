"""`brain sql`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

from brain._cli.output import print_csv
from brain._client.terminal import print_json, print_table
from brain.commands import open_sql
from brain.contracts.core.errors import Refusal
from brain.files.text import read_lines

_JSON_COLUMNS = ("body", "state", "value")


def sql(options: Namespace) -> None:
    if options.json and options.csv:
        raise Refusal("invalid", "Choose one of --json and --csv.")
    text = options.query
    if text == "-":
        with open(sys.stdin.fileno(), "rb", closefd=False) as given:
            text = "".join(read_lines(given))
    with open_sql(options.data, options.database) as query:
        rows = query(text, timeout=options.timeout)
    if options.json:
        print_json(*({name: _unwrapped(name, value) for name, value in dict(row).items()} for row in rows))
    elif rows:
        (print_csv if options.csv else print_table)(rows[0].keys(), rows)
    else:
        print("(no rows)", file=sys.stderr)


def _unwrapped(column: str, value: Any) -> Any:
    if column in _JSON_COLUMNS and isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value)
    return value
