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
from typing import TYPE_CHECKING, Any

from brain._gateway.server.ports import Port
from brain._runtime import shipping
from brain._runtime.debugger import offering_terminal
from brain._runtime.folder import DATABASE_FILE, MODULES_FILE, RAY_TOKEN_FILE, DataFolder
from brain._runtime.keys import read_keys
from brain._runtime.logs import show_logs
from brain._runtime.ports import listen
from brain._runtime.settings import Configuration, Settings, configure, core_settings
from brain.contracts.core.errors import ModuleError
from brain.kernel.catalog.loading import Source, default_sources, load, locate
from brain.kernel.cluster.start import NAMESPACE, prepare_environment, ray_running
from brain.kernel.store.database import SQLITE, split_schema
from brain.kernel.store.engines import open_database

if TYPE_CHECKING:  # It imports Ray.
    from brain.kernel.cluster.actors import Beginnings


def load_configuration(
    named: Sequence[Source], flags: Mapping[str, Any]
) -> tuple[list[Source], Configuration]:
    """Call it after `prepare_environment`, since a module may import Ray."""
    sources = [*default_sources(), *(named or map(locate, core_settings(flags).modules))]
    loaded, flags = load(sources), dict(flags)
    for module in (each.module for each in loaded):
        if bare := {name: value for name in module.flags if (value := flags.pop(name, None)) is not None}:
            flags[module.name] = {**flags.get(module.name, {}), **bare}
    return sources, configure(loaded, flags)


def prepare_for_ray(core: Settings) -> str | None:
    """Returns the token of the Ray that will be started, unless one is joined."""
    ray_token = None if core.ray else secrets.token_hex(32)
    prepare_environment(ray_token, core.ray)
    return ray_token


def up(named: Sequence[Source], flags: Mapping[str, Any], *, is_standby: bool = False) -> None:
    """Returns after a signal has stopped the brain."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # Or a log file gets what handlers print only at the end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ray_token = prepare_for_ray(core_settings(flags))
    sources, configuration = load_configuration(named, flags)
    settings, code = configuration.settings, shipping.Code.of(sources, configuration.settings.ray)
    show_logs(settings, sources)
    with ExitStack() as stack:
        ports = hold_folder_and_ports(settings, stack, is_standby)
        start_ray(settings, ray_token, stack)
        debugger = stack.enter_context(offering_terminal())
        actors = begin_actors(settings, stack, shares_ray=bool(settings.ray))

        # Only now, so that this process and the first host import SQLAlchemy at the same time.
        from brain._runtime.gateway_process import run_gateway
        from brain._runtime.lifecycle import Launch

        launch = Launch(DataFolder(settings.data), ports, files_for(sources, ray_token), is_standby)
        run_gateway(configuration, code, launch, actors, debugger)


def hold_folder_and_ports(settings: Settings, stack: ExitStack, is_standby: bool) -> list[Port]:
    folder = DataFolder(settings.data)
    stack.enter_context(folder.held(admits_others=True, joins=is_standby))
    _refuse_forgotten_database(settings, folder)
    read_keys(settings.key_file, folder)
    return listen(settings, stack)


def start_ray(settings: Settings, ray_token: str | None, stack: ExitStack) -> None:
    ray_folder = stack.enter_context(DataFolder(settings.data).ray_folder()) if ray_token else None
    # Ray's processes inherit the mask, and so outlive a closed terminal until the work under way has ended.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        stack.enter_context(ray_running(ray_token, folder=ray_folder, address=settings.ray))
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def begin_actors(settings: Settings, stack: ExitStack, *, shares_ray: bool) -> Beginnings:
    """Actors are replaced by name, so gateways that share a Ray each have a namespace."""
    from brain.kernel.cluster.actors import Beginnings, begin_first_host
    from brain.kernel.cluster.nodes import Nodes

    nodes = stack.enter_context(Nodes(may_spread=not settings.database_url.startswith(SQLITE)))
    namespace = f"{NAMESPACE}-{secrets.token_hex(6)}" if shares_ray else NAMESPACE
    imports = ["brain._runtime.host_actor", *(source.import_name for source in default_sources())]
    return Beginnings(
        nodes, namespace, {} if settings.ray else begin_first_host(namespace, nodes.own, imports)
    )


def files_for(sources: list[Source], ray_token: str | None) -> dict[str, str]:
    modules = json.dumps(_relative(sources[len(default_sources()) :]))
    return {MODULES_FILE: modules} | ({RAY_TOKEN_FILE: ray_token} if ray_token else {})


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
