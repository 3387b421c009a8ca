"""Files of frames, one a line, as people and their tools save them."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterator
from typing import cast

from brain import Refusal

LINE_CHARACTERS_MAX = 1024 * 1024

_COMMENTS = ("#", "//", "```")
_BETWEEN_BYTES = re.compile(r"[\s,:-]+|\\x")
# Marks turn up inside files that were joined, and DOS tools end a file with Ctrl-Z.
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\x1a")


class BadLine(ValueError):
    """A line that spells no frame."""


def opened(path: str) -> io.BufferedReader:
    """`-` is standard input."""
    try:
        return cast(io.BufferedReader, sys.stdin.buffer) if path == "-" else open(path, "rb")
    except OSError as error:
        reason = f"Cannot read {path!r}: {error.strerror}."
        raise Refusal("not_found", reason, fix="Name a file, or - for standard input.") from None


def numbered_lines(file: io.BufferedReader) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments. One that is too long is cut just past the limit."""
    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
    number = 0
    while line := text.readline(LINE_CHARACTERS_MAX + 1):
        number += 1
        if len(line) > LINE_CHARACTERS_MAX and not line.endswith("\n"):
            yield number, line
            while line and not line.endswith("\n"):
                line = text.readline(LINE_CHARACTERS_MAX)
        elif (line := line.translate(_INVISIBLE).strip()) and not line.startswith(_COMMENTS):
            yield number, line


def frame_in(line: str) -> bytes:
    if len(line) > LINE_CHARACTERS_MAX:
        raise BadLine(f"It has more than {LINE_CHARACTERS_MAX:,} characters. Put one frame on each line.")
    line = line.removesuffix(",")
    digits = _hex_field(line) if line.startswith(("{", "[")) else line.strip("\"'")
    try:
        return b"".join(map(_bytes_in, _BETWEEN_BYTES.split(digits)))
    except ValueError:
        raise BadLine(
            f"{digits[:40]!a} is not hex. Write two of the digits 0-9 and a-f for each byte."
        ) from None


def _bytes_in(group: str) -> bytes:
    # C and Python print the byte 1 as 0x1.
    return bytes.fromhex(group[2:].zfill(2) if group[:2] in ("0x", "0X") and group[2:] else group)


def _hex_field(line: str) -> str:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise BadLine("It is not valid JSON. Put one whole object on each line.") from None
    if not isinstance(record, dict) or not isinstance(digits := record.get("hex"), str):
        raise BadLine('It has no frame. Write one object on each line, as {"hex": "3f01..."}.')
    return digits
