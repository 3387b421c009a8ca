"""Typed rows that turns append, and that SQL reads as a view."""

from __future__ import annotations

import re
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import (
    Annotated,
    Any,
    Generic,
    NamedTuple,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
)

from brain.contracts.core.entries import stored_time
from brain.contracts.core.ids import choices
from brain.native import rows as native

RowT = TypeVar("RowT")

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_COLUMNS_MAX = 100
# A PostgreSQL index takes 2,700 bytes for all its columns.
INDEXED_CHARACTERS_MAX = 300
_TEXT_CHARACTERS_MAX = 65_536
_TYPES = {"text": str, "integer": int, "real": float, "boolean": bool, "time": datetime}
_KINDS = {AwareDatetime: "time", **{each: kind for kind, each in _TYPES.items()}}
_CHECKED = {
    "integer": Annotated[int, Field(ge=-(2**63), lt=2**63)],
    "real": Annotated[FiniteFloat, Field(ge=-native.REAL_MAX, le=native.REAL_MAX)],
    "boolean": bool,
    "time": Annotated[AwareDatetime, AfterValidator(stored_time)],
}


class Column(NamedTuple):
    name: str
    kind: str
    is_label: bool
    is_optional: bool
    has_default: bool


class Definition(NamedTuple):
    """All of a table that the database needs to know."""

    name: str
    columns: tuple[Column, ...]  # Without the time.
    time: str
    order: tuple[str, ...]  # Of the columns of its view.
    name_column: str
    indexes: tuple[tuple[str, ...], ...]
    latest: tuple[str, ...] | None
    hourly: tuple[str, ...] | None
    inherits_retention: bool

    def __hash__(self) -> int:
        return hash(self.name)  # Each turn that appends looks it up.


class Checked(NamedTuple):
    """Rows that fit their table: for each its labels, and its time and other values."""

    labels: list[tuple[Any, ...]]
    values: list[tuple[Any, ...]]


class Appender(Generic[RowT]):
    """A `Table` as a turn sees it. Its rows commit with the turn."""

    def __init__(self, table: Table[RowT], turn: Any) -> None:
        self._table = table
        self._turn = turn

    def append(self, row: RowT) -> None:
        self.extend([row])

    def extend(self, rows: Iterable[RowT]) -> None:
        self._turn.append(self._table.definition, self._table.check(list(rows)))


class Table(Generic[RowT]):
    """Declared on a neuron as `usage = Table("usage", Usage, time="at")`. `name` names its SQL view.

    row: a `NamedTuple` or a pydantic model, of `str`, `int`, `float`, `bool` and `datetime`, or None.
    time: the field by which each neuron's rows are ordered and indexed.
    labels: fields with few values in one neuron. Each combination is stored once.
    indexes: other fields to index, each alone or as a tuple.
    latest: adds the view `latest_NAME`, with the last row of each neuron for each value of these labels.
    hourly: adds the view `hourly_NAME`, with each float's least, greatest and mean, by these labels.
    name_column: the column that holds the neuron's name.
    inherits_retention: unless it has a retention of its own, one that is set for the type's journals applies.
    backfill: by a synapse's class, a function that makes rows from each retained outgoing entry of it, when
        the table is new. It takes the synapse, and a function like `self.use` for settings.

    A turn adds up to 100,000 rows with `self.usage.append(row)` or `self.usage.extend(rows)`. Times are kept
    to the millisecond, and floats lie within ±1e290. A text has up to 65,536 characters, or 300 if it is
    indexed. A combination of labels stays until its neuron is erased.

    The view's columns are `name`, the fields, `neuron`, `sequence`, and then the fields that have defaults.
    `latest_NAME` has the same. `hourly_NAME` has `name`, its labels, `hour`, `neuron`, each float's `_min`,
    `_max` and `_mean`, and `count`.
    """

    def __init__(
        self,
        name: str,
        row: type[RowT],
        *,
        time: str,
        labels: Sequence[str] = (),
        indexes: Sequence[str | Sequence[str]] = (),
        latest: Sequence[str] | None = None,
        hourly: Sequence[str] | None = None,
        name_column: str = "name",
        inherits_retention: bool = False,
        backfill: Mapping[type[Any], Callable[[Any, Callable[[Any], Any]], Iterable[RowT]]] | None = None,
    ) -> None:
        for option, given in (
            ("labels", labels),
            ("indexes", indexes),
            ("latest", latest),
            ("hourly", hourly),
        ):
            if not isinstance(given, list | tuple | None):
                raise TypeError(f"{option} of the table {name} must be a list of the names of fields.")
        columns = _columns_of(row, labels)
        later = [each.name for each in columns if each.has_default]
        self.definition = Definition(
            name,
            tuple(each for each in columns if each.name != time),
            time,
            # A field that is added has a default, and so it moves no other column.
            (
                name_column,
                *(each.name for each in columns if not each.has_default),
                "neuron",
                "sequence",
                *later,
            ),
            name_column,
            tuple((each,) if isinstance(each, str) else tuple(each) for each in indexes),
            None if latest is None else tuple(latest),
            None if hourly is None else tuple(hourly),
            inherits_retention,
        )
        _require_sound(self.definition, {each.name: each for each in columns}, labels)
        self.backfill = dict(backfill or {})
        self._row = row
        indexed = {name for index in self.definition.indexes for name in index}
        # A model's fields are taken out first, so that every row is a tuple.
        self._as_tuple = (
            None if issubclass(row, tuple) else lambda each: tuple(getattr(each, c.name) for c in columns)
        )
        self._labels = _Fields(columns, [each for each in columns if each.is_label], indexed)
        values = sorted((each for each in columns if not each.is_label), key=lambda each: each.name != time)
        self._values = _Fields(columns, values, indexed)
        self._checked_labels = lru_cache(16_384)(self._labels.check)

    @overload
    def __get__(self, neuron: None, owner: type) -> Self: ...
    @overload
    def __get__(self, neuron: object, owner: type) -> Appender[RowT]: ...
    def __get__(self, neuron: Any, owner: type) -> Any:
        return self if neuron is None else Appender(self, neuron._turn)

    def __set__(self, neuron: object, value: object) -> None:
        raise TypeError(f"The table {self.definition.name} cannot be replaced. Append to it.")

    def check(self, rows: list[RowT]) -> Checked:
        name = self.definition.name
        if wrong := set(map(type, rows)) - {self._row}:
            raise TypeError(f"A row of {name} must be a {self._row.__name__}, not a {wrong.pop().__name__}.")
        tuples: list[Any] = list(map(self._as_tuple, rows)) if self._as_tuple else rows
        labels, values = self._labels, self._values
        try:
            if plain := native.split_rows(
                tuples, labels.places, values.places, values.types, self._checked_labels
            ):
                return Checked(*plain)
            return Checked(
                [self._checked_labels(labels.of(row)) for row in tuples],
                [values.check(values.of(row)) for row in tuples],
            )
        except ValueError as error:
            raise ValueError(f"A row of {name} cannot be stored: {error}.") from None


class _Fields:
    """Some fields of a row, and the form in which they are stored."""

    def __init__(self, all_columns: list[Column], columns: list[Column], indexed: set[str]) -> None:
        self._names = [each.name for each in columns]
        self.places = tuple(map(all_columns.index, columns))
        self.types = tuple((_TYPES[each.kind], each.is_optional) for each in columns)
        kinds = []
        for each in columns:
            most = INDEXED_CHARACTERS_MAX if each.name in indexed else _TEXT_CHARACTERS_MAX
            kind: Any = _CHECKED.get(each.kind, Annotated[str, Field(max_length=most, pattern="^[^\\x00]*$")])
            kinds.append(kind | None if each.is_optional else kind)
        self._adapter = TypeAdapter[tuple[Any, ...]](tuple[*kinds])  # type: ignore[valid-type]

    def of(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(row[place] for place in self.places)

    def check(self, fields: tuple[Any, ...]) -> tuple[Any, ...]:
        try:
            return self._adapter.validate_python(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = "It holds NUL" if fault["type"] == "string_pattern_mismatch" else fault["msg"]
            raise ValueError(f"{self._names[int(fault['loc'][0])]}: {cause}") from None


def _columns_of(row: Any, labels: Sequence[str]) -> list[Column]:
    if isinstance(row, type) and issubclass(row, BaseModel):
        fields = {
            name: (field.annotation, not field.is_required()) for name, field in row.model_fields.items()
        }
    elif hasattr(row, "_field_defaults"):
        fields = {name: (hint, name in row._field_defaults) for name, hint in get_type_hints(row).items()}
    else:
        raise TypeError(f"A table's row is a NamedTuple or a pydantic model, not {row!r:.80}.")
    columns = []
    for name, (hint, has_default) in fields.items():
        members = get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)
        kinds = [_KINDS.get(each) for each in members if each is not types.NoneType]
        if len(kinds) != 1 or kinds[0] is None:
            raise TypeError(
                f"The field {name} of {row.__name__} must be a str, int, float, bool or datetime."
            )
        columns.append(Column(name, kinds[0], name in labels, len(members) > 1, has_default))
    return columns


def _require_sound(table: Definition, columns: dict[str, Column], labels: Sequence[str]) -> None:
    def require(holds: object, complaint: str) -> None:
        if not holds:
            raise TypeError(f"The table {table.name}: {complaint}")

    for name in (table.name, *table.order):
        require(
            _NAME.fullmatch(name), f"{name!r} must be up to 40 lower-case letters, digits and underscores."
        )
        fix = "Rename that field." if name != table.name_column else "Rename that field, or give name_column."
        require(table.order.count(name) < 2, f"its view has a column {name} of its own. {fix}")
    require(len(columns) <= _COLUMNS_MAX, f"it may have {_COLUMNS_MAX} fields.")
    for name in (table.time, *labels, *(name for index in table.indexes for name in index)):
        require(name in columns, f"its row has no field {name!r}. {choices(str(name), columns)}")
    time = columns[table.time]
    require(time.kind == "time" and not time.is_optional, f"{time.name} must be a datetime, and never None.")
    for name in labels:
        require(columns[name].kind != "time", f"{name} is a time, which cannot be a label.")
    for index in table.indexes:
        require(1 <= len(index) <= 4, "an index has one to four fields.")
        require(set(labels).isdisjoint(index), "a field is a label or indexed, not both.")
        require(sum(columns[name].kind == "text" for name in index) <= 2, "an index has at most two texts.")
    for name in (*(table.latest or ()), *(table.hourly or ())):
        require(name in labels, f"latest and hourly go by labels, and {name!r} is none.")
    require(
        not {"hour", "count"} & {*(table.hourly or ())}, "its hourly view has an hour and a count of its own."
    )
