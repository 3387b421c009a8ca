"""The commands that modules add: the built-in ones, and those that brain.toml lists."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import suppress

from brain.contracts.core.errors import BrainError, ModuleError, Refusal
from brain.contracts.core.ids import choices
from brain.kernel.catalog.loading import Source, built_ins, default_sources, load, locate


def _module_commands() -> Iterator[tuple[str, str]]:
    """Lazily, so that a built-in command works even if a user's module is broken."""
    for loaded in load(default_sources()):
        yield from loaded.module.commands.items()
    # These need an extra to run, but not to be imported.
    for import_name, is_light in built_ins().values():
        if not is_light and import_name.startswith("brain.modules."):
            with suppress(ModuleError):
                yield from load([Source(import_name, None)])[0].module.commands.items()
    from brain._runtime.settings import core_settings

    for loaded in load([locate(module) for module in core_settings({}).modules]):
        yield from loaded.module.commands.items()


def is_users_command(name: str) -> bool:
    from brain._runtime.settings import core_settings

    with suppress(BrainError):
        return any(
            name in each.module.commands for each in load(list(map(locate, core_settings({}).modules)))
        )
    return False


def run_module_command(name: str, arguments: list[str], core_commands: Iterable[str]) -> int:
    known = list(core_commands)
    for offered, reference in _module_commands():
        if offered == name:
            try:
                function = pkgutil.resolve_name(reference)
            except (ImportError, AttributeError, ValueError) as error:
                raise ModuleError(
                    f"The command {name} names {reference!r}, which cannot be loaded: {error}"
                ) from None
            return function(arguments) or 0
        known.append(offered)
    raise Refusal("not_found", f"There is no command {name!r}.", fix=choices(name, known))


def describe_module_commands() -> str:
    names = []
    with suppress(BrainError):
        for name, _ in _module_commands():
            names.append(name)
    return f"commands of modules: {', '.join(dict.fromkeys(names))}"
