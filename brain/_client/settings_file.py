"""Reads brain.toml as editors save it."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from brain.contracts.core.errors import ModuleError, Refusal
from brain.files import read_text


def read_settings_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text := read_text(path.read_bytes()))
    except Refusal as refusal:
        raise ModuleError(f"{path}: {refusal.text}") from None
    except tomllib.TOMLDecodeError as error:
        raise ModuleError(f"{path} is not valid TOML: {error}. {_fix(text, str(error))}") from None
    except OSError as error:
        raise ModuleError(f"{path} cannot be read: {error.strerror}.") from None


def _fix(text: str, error: str) -> str:
    """Word processors and web pages swap in characters that look right, or cannot be seen."""
    place = re.search(r"line (\d+), column (\d+)", error)
    rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
    if not rest[:1].isascii():
        return f"The character there is a {unicodedata.name(rest[0], ascii(rest[0])).lower()}. Retype it."
    if re.match(r",\d", rest):
        return "Write a number with a decimal point, and no commas."
    if "overwrite" in error or "twice" in error:
        return "Give each key and table once."
    return 'Write each setting as key = value, with straight quotes around text, as in placement = "own".'
