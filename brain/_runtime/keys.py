"""The keys of protected references, which are kept in a file so that the database alone opens no text."""

from __future__ import annotations

import secrets
from pathlib import Path

from brain._runtime.folder import DataFolder
from brain.contracts.core.errors import ModuleError, Refusal
from brain.files import read_text

KEY_FILE = "key"
_KEY_LENGTH_MIN = 32


def read_keys(given: Path | None, folder: DataFolder) -> list[str]:
    """One a line, newest first. The data folder's file is made at the first start."""
    file = given or folder.path / KEY_FILE
    if given is None and not file.exists():
        folder.write(KEY_FILE, secrets.token_hex(32))
    return keys_in(file)


def keys_in(file: Path) -> list[str]:
    fix = "A key is a line such as `openssl rand -hex 32` prints."
    try:
        text = read_text(file.read_bytes())
    except OSError as error:
        raise ModuleError(f"The key file {file} cannot be read: {error.strerror}. {fix}") from None
    except Refusal:
        raise ModuleError(f"The key file {file} is not text. {fix}") from None
    keys = [key for line in text.splitlines() if (key := line.strip()) and not key.startswith("#")]
    if not keys or min(map(len, keys)) < _KEY_LENGTH_MIN:
        raise ModuleError(f"The key file {file} needs keys of at least {_KEY_LENGTH_MIN} characters. {fix}")
    return keys
