"""Turns a tool's result into synapses: all of its first rows, or none."""

from __future__ import annotations

from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from brain import Refusal, Request, Synapse
from brain.contracts.integrations import ROWS_MAX, CallTool
from brain.errors import choices, explain
from brain.values import dump_synapse, imported_synapses, quote_decimals, read_json, write_json

_MISSING = object()


def row_class(call: CallTool) -> type[Synapse]:
    """An outside system fills these in, so they can be nothing that takes a right."""
    alias = call.fire_rows_as or ""
    usable = {
        name: each
        for name, each in imported_synapses.items()
        if not (issubclass(each, Request) or each.__decision__ or each.__open_ended__)
        and each.__least_role__ == "viewer"
    }
    if alias not in usable:
        fix = f"It must be a fact that every member may emit. {choices(alias, usable)}"
        raise Refusal("invalid", f"Rows cannot be fired as {alias!r}.", fix=fix)
    fields = _fields_of(usable[alias])
    for name in (*call.row_columns, *call.row_constants):
        if name not in fields:
            raise Refusal("invalid", f"{alias} has no field {name[:80]!r}.", fix=choices(name, fields))
    return usable[alias]


def rows_as_synapses(content: str, call: CallTool) -> tuple[list[Synapse], bool]:
    """Returns the synapses, and whether rows past the limit were left out."""
    synapse, rows = row_class(call), _rows_in(content, call.rows_at)
    columns = {name: call.row_columns.get(name, name) for name in _fields_of(synapse)}
    made = []
    for number, row in enumerate(rows[:ROWS_MAX], 1):
        fields = {name: value for name, path in columns.items() if (value := _at(row, path)) is not _MISSING}
        try:
            body = quote_decimals(synapse, write_json(fields | call.row_constants))
            made.append(synapse.model_validate_json(body))
            dump_synapse(made[-1])
        except (ValidationError, Refusal) as error:
            fault = explain(error) if isinstance(error, ValidationError) else error.reason
            fix = (
                f"Map fields to columns with row_columns. {choices('', row if isinstance(row, dict) else ())}"
            )
            raise Refusal(
                "invalid", f"Row {number} is not a {synapse.__alias__}: {fault}.", fix=fix
            ) from None
    return made, len(rows) > ROWS_MAX


def _rows_in(content: str, path: str | None) -> list[Any]:
    try:
        from_json(content)  # It refuses deep nesting and lone surrogates, which `read_json` takes.
        found = read_json(content)
    except ValueError:
        raise Refusal("invalid", "The result is not JSON, so it has no rows.") from None
    if path:
        found = _at(found, path)
    elif isinstance(found, dict):
        lists = {name: value for name, value in found.items() if isinstance(value, list)}
        if len(lists) > 1:
            raise Refusal(
                "invalid", "The result has several lists.", fix=f"Set rows_at. {choices('', lists)}"
            )
        found = next(iter(lists.values()), None)
    if not isinstance(found, list):
        where = f"at {path[:80]}" if path else "at its top"
        raise Refusal(
            "invalid", f"The result has no list {where}.", fix="Set rows_at to the path of the rows."
        )
    return found


def _at(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:  # A column's own name may hold a dot.
        return value[path]
    for name in path.split("."):
        value = value.get(name, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def _fields_of(synapse: type[Synapse]) -> list[str]:
    return [field.alias or name for name, field in synapse.model_fields.items()]
