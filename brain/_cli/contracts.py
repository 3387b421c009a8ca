"""`brain contracts`: keeps released aliases and schemas from changing by accident."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from brain._client.terminal import safe
from brain._runtime.settings import core_settings
from brain.contracts.core.errors import Refusal, Unavailable
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.catalog.compatibility import Manifest, breaking_changes, without_wording
from brain.kernel.catalog.loading import Source, built_ins, default_sources, load, locate
from brain.kernel.catalog.manifest import build_manifest
from brain.kernel.own_types import OWN_TYPES

_FORMAT = 1
_HOW_TO_MEND = (
    "Undo them, or give the class a new version with @upgrades. "
    "If nothing was released yet: brain contracts save --force"
)


def manifest_of(modules: Sequence[str], *, built_in: bool = False) -> Manifest:
    """Of the modules that are named, without those that run beside them."""
    named = [locate(module) for module in modules]
    if built_in:
        named += [Source(name, None) for name, _ in built_ins().values() if name.startswith("brain.modules.")]
    loaded = load([*default_sources(), *named])
    # Contracts do not depend on settings, so none need be given.
    settings = {
        each.module.name: model.model_construct() for each in loaded if (model := each.module.settings)
    }
    wanted = {each.module.name for each in load(named)}
    return [
        each
        for each in build_manifest(Catalog(OWN_TYPES, loaded, settings))
        if built_in or each["name"] in wanted
    ]


def run(options: Namespace) -> None:
    modules = options.modules or ([] if options.built_in else core_settings({}).modules)
    if not (modules or options.built_in):
        raise Refusal("invalid", "Name the modules, here or as `modules` in brain.toml.")
    file = Path(options.snapshot)
    current = json.loads(json.dumps(without_wording(manifest_of(modules, built_in=options.built_in))))
    is_saving = options.action == "save"
    if not (is_saving and (options.force or not file.exists())):
        saved = _read(file)
        try:
            faults = breaking_changes(saved, current)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise _not_a_snapshot(file, "a part of it is missing") from None
        if faults:
            told = "".join(f"\n  {safe(fault)}" for fault in faults)
            raise Refusal(
                "conflict", f"These changes break what {file} holds:", fix=f"{told[1:]}\n{_HOW_TO_MEND}"
            )
    count = sum(len(module["neurons"]) + len(module["synapses"]) for module in current)
    if is_saving:
        try:
            file.write_text(json.dumps({"format": _FORMAT, "modules": current}, indent=1) + "\n")
        except OSError as error:
            raise Unavailable(f"{file} cannot be written: {error.strerror}.") from None
        print(safe(f"saved {count:,} contracts to {file}"))
    else:
        print(safe(f"no breaking change in {count:,} contracts"))
        if _contracts(saved) != _contracts(current):
            print(safe(f"There are additions, which {file} guards only after `brain contracts save`."))


def _contracts(manifest: Manifest) -> list[Any]:
    return [(module["neurons"], module["synapses"]) for module in manifest]


def _read(file: Path) -> Manifest:
    try:
        snapshot = json.loads(file.read_bytes())
    except FileNotFoundError:
        raise Refusal(
            "not_found", f"There is no {file}.", fix="Make it with `brain contracts save`."
        ) from None
    except OSError as error:
        raise Unavailable(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise _not_a_snapshot(file, f"it is not JSON ({error})") from None
    match snapshot:
        case {"format": version, "modules": list(modules)} if version == _FORMAT:
            return modules
    raise _not_a_snapshot(file, f"it has no format {_FORMAT} and list of modules")


def _not_a_snapshot(file: Path, cause: str) -> Refusal:
    fix = "Take it from version control again, or start anew with `brain contracts save --force`."
    return Refusal("invalid", f"{file} is not a snapshot of contracts: {cause}.", fix=fix)
