"""Reads brain.toml as editors save it."""

from __future__ import annotations

import codecs
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from brain.contracts.core.errors import ModuleError


def read_settings_file(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ModuleError(f"{path}, line {line}, is not UTF-8. Save the file as UTF-8.") from None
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
