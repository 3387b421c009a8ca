"""What a brain keeps beside its database, and a backup takes along: its keys, and its modules' folders."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path

from brain._runtime.folder import DataFolder
from brain._runtime.keys import KEY_FILE, keys_in
from brain._runtime.settings import Settings
from brain.contracts.core.errors import ModuleError
from brain.kernel.store.database import Database
from brain.kernel.store.maintenance.files import read_paths, record_paths

# A restore leaves modules' files here, since only the next start knows where their settings put them.
_RESTORED = "restored"


def prepare_data_files(database: Database, settings: Settings, folders: Mapping[str, Path]) -> None:
    """Create the modules' folders, move restored files into them, and record where they are."""
    data = settings.data.absolute()
    for name, folder in folders.items():
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if (restored := data / _RESTORED / name).exists():
                shutil.copytree(restored, folder, copy_function=shutil.move, dirs_exist_ok=True)
                shutil.rmtree(restored)
        except OSError as error:
            raise ModuleError(f"{folder}, the folder of {name}, cannot be written: {error}.") from None
    record_paths(database, data, {KEY_FILE: (settings.key_file or data / KEY_FILE).absolute(), **folders})


class DataFiles:
    """As the settings and the last start name them."""

    def __init__(self, database: Database, settings: Settings) -> None:
        data = settings.data.absolute()
        self.restored = data / _RESTORED
        self.folders = read_paths(database, data)
        self.key_file = settings.key_file or self.folders.get(KEY_FILE) or data / KEY_FILE
        self.folders.pop(KEY_FILE, None)

    def all_folders(self) -> list[tuple[str, Path]]:
        return [*self.folders.items(), *((path.name, path) for path in sorted(self.restored.glob("*")))]

    def keys(self) -> list[str]:
        return keys_in(self.key_file) if self.key_file.exists() else []

    def add_keys(self, keys: list[str]) -> None:
        """Behind those that it has, so that the same one goes on sealing."""
        file = self.key_file.resolve()
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        DataFolder(file.parent).write(file.name, "\n".join(dict.fromkeys([*self.keys(), *keys])))
