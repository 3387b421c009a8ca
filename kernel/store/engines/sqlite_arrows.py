"""Writes `->` and `->>` as functions, since SQLite has those operators only from 3.38 on."""

from __future__ import annotations

import re

TOKEN = re.compile(
    r"""\s+|--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|->>?|\|\||[:@$?]?\w+|.""",
    re.DOTALL,
)
# Before a parenthesis, any other word names a function.
_KEYWORD = re.compile(
    "all|and|as|between|by|case|distinct|else|escape|glob|having|in|is|like|limit|not|offset|on|or|select|"
    "then|when|where",
    re.IGNORECASE,
)
_ANY_PATH = (
    "(SELECT CASE WHEN typeof(_p) = 'integer' THEN '$[' || _p || ']' WHEN substr(_p, 1, 1) = '$' THEN _p "
    "ELSE '$.' || _p END FROM (SELECT {} AS _p))"
)
# Given one path twice, json_extract returns `[value,value]`, and so the value as JSON, whatever its type.
_AS_JSON = (
    "(SELECT CASE WHEN json_type(_j, _p) IS NOT NULL THEN substr(json_extract(_j, _p, _p), 2, "
    "(length(json_extract(_j, _p, _p)) - 3) / 2) END FROM (SELECT {} AS _j, {} AS _p))"
)


def without_arrows(query: str) -> str:
    if not {"->", "->>"}.intersection(tokens := TOKEN.findall(query)):
        return query
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == "(":
            groups.append([])
        elif token == ")" and len(groups) > 1:
            inner = _rewritten(groups.pop())
            _append(groups[-1], f"({inner})")
        else:
            _append(groups[-1], " " if token.startswith(("--", "/*")) else token)
    return "(".join(map(_rewritten, groups))


def _append(parts: list[str], part: str) -> None:
    """Makes one part of a function's call, and of a name with dots."""
    last = next((each for each in reversed(parts) if not each.isspace()), "")
    is_call = part.startswith("(") and last.isidentifier() and not _KEYWORD.fullmatch(last)
    if is_call or (parts and (part == "." or parts[-1].endswith("."))):
        while parts[-1].isspace() and len(parts) > 1:
            parts.pop()
        parts[-1] += part
    else:
        parts.append(part)


def _rewritten(parts: list[str]) -> str:
    done: list[str] = []
    rest = iter(parts)
    for part in rest:
        if part not in ("->", "->>"):
            done.append(part)
            continue
        document, path = _take_operand(done), _path(next((each for each in rest if not each.isspace()), ""))
        done.append(
            " " + ("json_extract({}, {})" if part == "->>" else _AS_JSON).format(document, path) + " "
        )
    return "".join(done)


def _take_operand(done: list[str]) -> str:
    """With all that `||` has joined to it, which binds as tightly."""
    places = [place for place, part in enumerate(done) if not part.isspace()]
    while len(places) > 2 and done[places[-2]] == "||":
        del places[-2:]
    start = places[-1] if places else 0
    operand, done[start:] = "".join(done[start:]), []
    return operand.strip()


def _path(key: str) -> str:
    if key.isdigit():
        return f"'$[{key}]'"
    if key.startswith("'"):
        return key if key.startswith("'$") else f"'${key[1:]}" if key.startswith("'[") else f"'$.{key[1:]}"
    return _ANY_PATH.format(key)
