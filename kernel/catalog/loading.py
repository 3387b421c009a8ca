"""Finds modules and imports each once, under its import name."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from brain.contracts.core.errors import ModuleError
from brain.contracts.core.ids import choices
from brain.contracts.core.synapse import Synapse
from brain.kernel.api import Module, Neuron

# What `Brain.start` and `Simulation` accept: a path, a name, an imported module, or something defined in one.
ModuleLike = str | os.PathLike[str] | ModuleType | Module | type[Neuron[Any]]


class Source(NamedTuple):
    """Enough for another process to import the same module."""

    import_name: str
    root: str | None  # The folder that must be on `sys.path`.


@dataclass(frozen=True)
class Loaded:
    module: Module
    neurons: list[type[Neuron[Any]]]
    synapses: list[type[Synapse]]
    origin: str


@cache
def built_ins() -> dict[str, tuple[str, bool]]:
    """Installed modules by name: the import name, and whether it needs no extra."""
    from importlib.metadata import entry_points

    return {point.name: (point.module, not point.extras) for point in entry_points(group="brain.modules")}


def default_sources() -> list[Source]:
    """Only our own: installing a package must not be enough to run its code in a brain."""
    return [
        Source(import_name, None)
        for import_name, is_light in built_ins().values()
        if is_light and import_name.startswith("brain.modules.")
    ]


def locate(wanted: ModuleLike) -> Source:
    if isinstance(wanted, Module | type):
        wanted = sys.modules[wanted._declared_in if isinstance(wanted, Module) else wanted.__module__]
    if isinstance(wanted, ModuleType):
        if not getattr(wanted, "__file__", None):
            raise ModuleError(f"{wanted.__name__} has no file that a brain could import. Put it in one.")
        return _locate_file(Path(str(wanted.__file__)))
    text = os.fspath(wanted)
    installed = built_ins()
    if text in installed:
        return Source(installed[text][0], None)
    if text.endswith(".py") or os.sep in text or Path(text, "__init__.py").is_file():
        return _locate_file(Path(text))
    top = text.partition(".")[0]
    if Path(f"{top}.py").is_file() or (top.isidentifier() and Path(top).is_dir()):
        return Source(text, str(Path.cwd()))
    if top.isidentifier() and (spec := importlib.util.find_spec(top)):
        is_installed = not spec.has_location or "site-packages" in str(spec.origin)
        return Source(text, None if is_installed else _locate_file(Path(str(spec.origin))).root)
    raise ModuleError(
        f"There is no module {text!r}. Give a .py file, an import name, or a built-in module. "
        + choices(text, installed)
    )


def _locate_file(path: Path) -> Source:
    path = Path(os.path.abspath(path))
    if path.name == "__init__.py":
        path = path.parent
    if not (path / "__init__.py").is_file() and not (path.is_file() and path.suffix == ".py"):
        fault = (
            "is neither a .py file nor a folder with an __init__.py" if path.exists() else "does not exist"
        )
        raise ModuleError(f"{path} {fault}.")
    parts, root = [path.stem if path.is_file() else path.name], path.parent
    if "." in parts[0]:
        raise ModuleError(f"{path} cannot be imported, because its name holds a dot. Rename it.")
    while (root / "__init__.py").is_file():
        parts.insert(0, root.name)
        root = root.parent
    return Source(".".join(parts), str(root))


def import_source(source: Source) -> ModuleType:
    if source.root and source.root not in sys.path:
        # Last, so that a user's `queue.py` or `logging/` cannot replace what Brain and Ray import.
        sys.path.append(source.root)
        importlib.invalidate_caches()
    try:
        imported = importlib.import_module(source.import_name)
    except Exception as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)[1:]
            if "importlib" not in frame.filename
        ]
        story = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
        raise ModuleError(f"{source.import_name} cannot be imported:\n{story.rstrip()}") from None
    if source.root:
        expected = Path(source.root, *source.import_name.split("."))
        found = getattr(imported, "__file__", None)
        own_files = (expected / "__init__.py", expected.with_name(f"{expected.name}.py"))
        if (found or any(map(Path.exists, own_files))) and not any(
            found and file.exists() and file.samefile(found) for file in own_files
        ):
            raise ModuleError(
                f"{expected} cannot be imported as {source.import_name}, because that name belongs to "
                f"{found or 'Python itself'}. Rename yours."
            )
    return imported


def inspect_module(imported: ModuleType) -> Loaded:
    """What a file or package defines itself, leaving out what it imports."""
    name = imported.__name__
    parts = [imported, *(part for key, part in list(sys.modules.items()) if key.startswith(f"{name}."))]
    values = list({id(value): value for part in parts for value in vars(part).values()}.values())

    def is_own(home: str) -> bool:
        return home == name or home.startswith(f"{name}.")

    classes = [value for value in values if isinstance(value, type) and is_own(value.__module__)]
    declared = [value for value in values if isinstance(value, Module) and is_own(value._declared_in)]
    origin = str(getattr(imported, "__file__", name))
    if len(declared) > 1:
        raise ModuleError(f"{origin} declares {len(declared)} modules. Give each its own file or package.")
    neurons = [cls for cls in classes if issubclass(cls, Neuron)]
    synapses = [cls for cls in classes if issubclass(cls, Synapse) and cls.__alias__]
    if not (declared or neurons or synapses):
        raise ModuleError(
            f"{origin} defines no neuron, synapse or Module. "
            "Name the file that defines them; a package must import its files in __init__.py."
        )
    return Loaded(
        declared[0] if declared else Module(name.rpartition(".")[2]),
        # A class without an alias is a base for others, or else its alias was forgotten.
        [cls for cls in neurons if cls.__alias__ or not cls.__subclasses__()],
        synapses,
        origin,
    )


def load(sources: list[Source]) -> list[Loaded]:
    return [inspect_module(imported) for imported in dict.fromkeys(map(import_source, sources))]


def load_in_process(wanted: Sequence[ModuleLike]) -> list[Loaded]:
    """For a simulation, where a class or a `Module` stands for itself, wherever it is defined."""
    classes: list[type] = [each for each in wanted if isinstance(each, type)]
    loose = [Loaded(each, [], [], each._declared_in) for each in wanted if isinstance(each, Module)]
    if others := [each for each in classes if not issubclass(each, Neuron | Synapse)]:
        raise TypeError(f"{others[0].__name__} is no neuron or synapse. Pass the module that it belongs to.")
    if classes:
        neurons = [each for each in classes if issubclass(each, Neuron)]
        synapses = [each for each in classes if issubclass(each, Synapse)]
        loose.append(Loaded(Module("loose-neurons"), neurons, synapses, classes[0].__module__))
    imported = [
        each if isinstance(each, ModuleType) else import_source(locate(each))
        for each in wanted
        if not isinstance(each, type | Module)
    ]
    defaults = [import_source(source) for source in default_sources()]
    return [*map(inspect_module, dict.fromkeys([*defaults, *imported])), *loose]
