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
    size: Annotated[Bytes | None, _OrNone] = 256 * 2**20
    age: Annotated[Seconds | None, _OrNone] = None

    @property
    def keeps_all(self) -> bool:
        return not (self.entries or self.size or self.age)


_DEFAULT_RETENTION = Retention()


class TableRetention(BaseModel):
    """How much a module's table keeps. With no `size`, the bound is one that suits the disk."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    size: Annotated[Bytes | None, _OrNone] = None
    age: Annotated[Seconds | None, _OrNone] = None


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
    tables: dict[str, TableRetention] = {}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    owner: str = Field("dev", pattern=r"^[a-z0-9][a-z0-9_.-]*$")
    placement: Literal["auto", "shared", "own"] = "auto"
    actors_per_cpu: Annotated[int, Field(ge=0)] = 4
    shared_actors_per_node: Count = 1
    idle_after: Seconds = 300.0
    loaded_neurons_max: Count = 50_000
    backlog_max: Count = 10_000
    silence_max: Seconds = 10.0
    database_size: Annotated[Bytes | None, _OrNone] = None
    retention: dict[str, Retention] = {}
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
