"""The kernel's settings."""

from __future__ import annotations

import re
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from brain.kernel.api import Bytes, Seconds
from brain.kernel.api.tables import Definition

SCHEMA_NAME = re.compile(r"[a-z_][a-z0-9_]{0,62}")
_OrNone = BeforeValidator(lambda value: None if value == "none" else value)
Count = Annotated[int, Field(gt=0)]


class Retention(BaseModel):
    """How much each journal of a type keeps. The first bound reached applies; "none" lifts one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    entries: Annotated[Count | None, _OrNone] = 100_000
    """How many entries each journal keeps, or "none"."""
    size: Annotated[Bytes | None, _OrNone] = 256 * 2**20
    """How much each journal keeps, or "none"."""
    age: Annotated[Seconds | None, _OrNone] = None
    """How long an entry is kept. By default there is no limit."""

    @property
    def keeps_all(self) -> bool:
        return not (self.entries or self.size or self.age)


_DEFAULT_RETENTION = Retention()


class TableRetention(BaseModel):
    """How much a module's table keeps. With no `size`, the bound is one that suits the disk."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    size: Annotated[Bytes | None, _OrNone] = None
    """How much the table keeps, or "none". On SQLite the default is a quarter of the disk, but at most
    half of the free space at the start. On PostgreSQL it is 10 GiB. The default is never less than the
    table holds at the start. Hourly figures get another quarter of the limit, and if they need more, fewer
    rows are kept."""
    age: Annotated[Seconds | None, _OrNone] = None
    """How long a row is kept after it came, whatever time it holds. By default there is no limit."""


class RowRetention(NamedTuple):
    """All that bounds one table."""

    age: float | None
    size: int | None
    suits_disk: bool  # The size is left to the brain.
    follows_journal: bool  # A row goes with its outgoing entry.

    @property
    def keeps_all(self) -> bool:
        return not any(self)


class KernelOptions(BaseModel):
    """The table `[brain]`, whose keys no module's can collide with."""

    schema_name: str | None = Field(default=None, alias="schema", pattern=f"^{SCHEMA_NAME.pattern}$")
    """The PostgreSQL schema for Brain's tables and views. Brain creates it if the role may. The database's
    URL may instead end with `?schema=NAME`."""
    tables: dict[str, TableRetention] = {}
    """How much the table NAME, such as `readings`, keeps."""


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    owner: str = Field("dev", pattern=r"^[a-z0-9][a-z0-9_.-]*$")
    """The workspace's key in the long form of an id, `type:dev/name`."""
    placement: Literal["auto", "shared", "own"] = "auto"
    """Where neurons run whose placement is `Auto`."""
    actors_per_cpu: Annotated[int, Field(ge=0)] = 4
    """The budget for neurons' own actors. Past it, whole types are packed onto the shared actors."""
    shared_actors_per_node: Count = 1
    """How many shared actors each node with CPUs runs for the packed neurons."""
    idle_after: Seconds = 300.0
    """How long a neuron may be idle before it is unloaded and its own actor ends."""
    loaded_neurons_max: Count = 50_000
    """How many neurons an actor keeps in memory."""
    backlog_max: Count = 10_000
    """How many deliveries may wait for one neuron before its senders wait."""
    silence_max: Seconds = 10.0
    """How long an actor may be unresponsive before it is replaced. That doubles with each replacement, up
    to 16-fold. It is also how long a node or the leader may be without the database before it gives up its
    work."""
    database_size: Annotated[Bytes | None, _OrNone] = None
    """A limit for the whole database. Beyond it, Brain trims the oldest journal entries and table rows,
    except in types that remove all three limits of `retention`. If nothing is left to trim, or SQLite's
    log takes the database past the limit, Brain warns and goes on. By default there is no limit."""
    retention: dict[str, Retention] = {}
    """How much the journals of the neuron type NAME keep. Quote the name, as in
    `[retention."shop.order"]`. The type "*" sets the default. The first limit that is reached applies."""
    brain: KernelOptions = KernelOptions()

    def retention_of(self, neuron_type: str) -> Retention:
        return self.retention.get(neuron_type) or self.retention.get("*") or _DEFAULT_RETENTION

    def retention_of_rows(self, table: Definition, neuron_type: str) -> RowRetention:
        if own := self.brain.tables.get(table.name):
            return RowRetention(own.age, own.size, "size" not in own.model_fields_set, False)
        bounds = self.retention_of(neuron_type) if table.inherits_retention else _DEFAULT_RETENTION
        given = {name: getattr(bounds, name) for name in bounds.model_fields_set}
        return RowRetention(
            bounds.age, None, "size" not in given, bool(given.get("entries") or given.get("size"))
        )
