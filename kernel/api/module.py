"""What a module declares beside its neurons."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from brain.contracts.core.synapse import Synapse
from brain.kernel.api.service import Service


@dataclass(frozen=True)
class Connection:
    """When `source` emits `synapse`, deliver it to `target`.

    The source's name may be `*`. The target's may hold `{name}`, the source's name, `{body.field}` of the
    synapse, or `{output.field}` of what the transform makes.
    `transform` is the name of a registered function, or a mapping such as `to:ui.note{text=reason}`.
    With `start="earliest"`, a connection that is new first delivers what the source's journal retains.
    """

    source: str
    synapse: type[Synapse] | str
    target: str
    _: KW_ONLY
    transform: str | None = None
    connection_id: str | None = None
    start: Literal["now", "earliest"] = "now"


@dataclass(frozen=True, eq=False)
class Module:
    """Optional: a file that only defines neurons is a module too, named after the file.

    description: what `brain manifest` says of it, in place of its file's docstring.
    requires: the names of modules that must run beside this one.
    settings: a pydantic model, filled from the table `[name]` of brain.toml and read with `self.use`.
    offers: adds what exists only at run time to capability search, as a function or
        "package.file:function". It is async, takes an `AsyncBrain` that acts as the caller, and returns
        dicts of a contract's `alias`, a `target`, a `description` and perhaps a narrower `schema` and the
        `least_role` that may use it.
    connections: routes that exist for as long as they are declared.
    transforms: pure functions by name, from one synapse to none, one or several.
    services: long-running parts, such as listeners.
    similarity: a method of one of them that improves capability search. It takes an intent and a list of
        texts, and returns how near each is in meaning, from -1 to 1.
    commands: subcommands of `brain`, as "package.file:function". The function is imported when
        it is run, takes the remaining arguments as a list, and returns the exit code.
    views: SQL views by name, each a SELECT over the public views. Where the databases differ, give a
        function from "sqlite" or "postgresql" to the SELECT.
    counters: figures for `brain status` by name, each a SELECT that gives rows of a label and a number.
    routes: HTTP routes for members, as a FastAPI `APIRouter`, or as "package.file:router", which is
        imported at the first HTTP request. See `brain.http`.
    open_routes: the same, for routes that need no credential and so must check their callers themselves.
    tools: MCP tools by name, each a function or "package.file:function". It is async, takes an
        `AsyncBrain` that acts as the caller and then annotated arguments, and its docstring describes it.
    pages: pages of the console by title, each the path of a JavaScript file, from the folder of the file
        that declares the module.
    folders: the fields of its settings that name folders whose files belong in a backup.
    flags: the fields of its settings that `Brain.start` also takes as keywords of their own.
    """

    name: str
    _: KW_ONLY
    version: str = "0"
    description: str = ""
    requires: Sequence[str] = ()
    settings: type[BaseModel] | None = None
    offers: str | Callable[..., Any] | None = None
    connections: Sequence[Connection] = ()
    transforms: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    services: Sequence[type[Service]] = ()
    similarity: Callable[..., Any] | None = None
    commands: Mapping[str, str] = field(default_factory=dict)
    views: Mapping[str, str | Callable[[str], str]] = field(default_factory=dict)
    counters: Mapping[str, str] = field(default_factory=dict)
    routes: Any = None
    open_routes: Any = None
    tools: Mapping[str, str | Callable[..., Any]] = field(default_factory=dict)
    pages: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[str] = ()
    flags: Sequence[str] = ()
    # Tells a module's own declaration from one that it imports. Frame 1 is the generated __init__.
    _declared_in: str = field(
        default_factory=lambda: sys._getframe(2).f_globals.get("__name__", ""), init=False, repr=False
    )
