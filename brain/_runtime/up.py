"""A brain's start. All that can be wrong with modules, settings or ports shows before Ray starts."""

from __future__ import annotations

import io
import json
import os
import secrets
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from brain._runtime import shipping
from brain._runtime.actor_spec import pack_actor_spec
from brain._runtime.folder import DATABASE_FILE, MODULES_FILE, RAY_TOKEN_FILE, DataFolder
from brain._runtime.keys import read_keys
from brain._runtime.logs import show_logs
from brain._runtime.ports import listen
from brain._runtime.settings import Configuration, Settings, configure, core_settings
from brain.contracts.core.errors import ModuleError
from brain.kernel.catalog.loading import Source, default_sources, load, locate
from brain.kernel.cluster.start import prepare_environment, ray_running
from brain.kernel.store.database import SQLITE, split_schema
from brain.kernel.store.engines import open_database


def load_configuration(
    named: Sequence[Source], flags: Mapping[str, Any]
) -> tuple[list[Source], Configuration, str | None]:
    """The modules, the settings, and the token of the Ray that will be started, unless one is joined."""
    core = core_settings(flags)
    ray_token = None if core.ray else secrets.token_hex(32)
    prepare_environment(ray_token, core.ray)  # A module may import Ray.
    sources = [*default_sources(), *(named or map(locate, core.modules))]
    loaded, flags = load(sources), dict(flags)
    for module in (each.module for each in loaded):
        if bare := {name: value for name in module.flags if (value := flags.pop(name, None)) is not None}:
            flags[module.name] = {**flags.get(module.name, {}), **bare}
    return sources, configure(loaded, flags), ray_token


def up(named: Sequence[Source], flags: Mapping[str, Any]) -> None:
    """Returns after a signal has stopped the brain."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # Or a log file gets what handlers print only at the end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sources, configuration, ray_token = load_configuration(named, flags)
    settings = configuration.settings
    show_logs(settings, sources)
    bundle = shipping.pack(sources) if settings.ray else None
    pack_spec = partial(pack_actor_spec, sources, configuration, bundle)
    folder = DataFolder(settings.data)

    with ExitStack() as stack:
        stack.enter_context(folder.held())
        _refuse_forgotten_database(settings, folder)
        folder.write(MODULES_FILE, json.dumps(_relative(sources[len(default_sources()) :])))
        keys = read_keys(settings.key_file, folder)
        ports = listen(settings, stack)
        ray_folder = None
        if ray_token:
            folder.write(RAY_TOKEN_FILE, ray_token)
            stack.callback(folder.remove, RAY_TOKEN_FILE)
            ray_folder = stack.enter_context(folder.ray_folder())
        stack.enter_context(ray_running(ray_token, folder=ray_folder, address=settings.ray))

        from brain.kernel.cluster.actors import begin_first_host
        from brain.kernel.cluster.nodes import Nodes

        nodes = stack.enter_context(Nodes(may_spread=not settings.database_url.startswith(SQLITE)))
        imports = ["brain._runtime.host_actor", *(source.import_name for source in default_sources())]
        begun = {} if settings.ray else begin_first_host(nodes.own, imports)

        # Only now, so that this process and the first host import SQLAlchemy at the same time.
        from brain._runtime.gateway_process import run_gateway

        run_gateway(configuration, folder, keys, ports, nodes, begun, pack_spec)


def _refuse_forgotten_database(settings: Settings, folder: DataFolder) -> None:
    """The folder's own file is then empty, or a stale copy whose waiting work would be done again."""
    last = folder.read(DATABASE_FILE)
    address, schema = split_schema(last or "")
    if schema and address == settings.database_url:
        raise ModuleError(
            f"The brain of {folder.path} last ran in the schema {schema}. Name that in brain.toml again, as "
            f'[brain] schema = "{schema}", or name "public" to leave it.'
        )
    now_at, now_in = split_schema(settings.database_url)
    if now_in not in (None, schema, "public") and now_at == address and not _has_run(settings.database_url):
        raise ModuleError(
            f"The brain of {folder.path} is not in the schema {now_in}, where it would start empty. Remove "
            f"that setting, or move the brain with `brain copy`, or delete {folder.path / DATABASE_FILE}."
        )
    if not settings.database and last:
        raise ModuleError(
            f"The brain of {folder.path} last ran on the database that {folder.path / DATABASE_FILE} names. "
            f"Give that with --database again, or --database {folder.path / 'brain.db'} to leave it."
        )


def _has_run(url: str) -> bool:
    from brain.kernel.store.maintenance.setup import format_of

    with closing(open_database(url)) as database, database.snapshot() as reading:
        return format_of(reading) is not None


def _relative(sources: list[Source]) -> list[Source]:
    """So that `brain replay` finds the same modules in the folder that it is run in."""
    return [Source(name, root and os.path.relpath(root)) for name, root in sources]
