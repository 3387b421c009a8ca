"""The wire's control messages: ids, ping, time and the masking handshake. They have no checksum."""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from brain.contracts.sensors import POOL_IDS_MAX


class Command(IntEnum):
    ID_REQUEST = 0x01
    ID_ASSIGN = 0x02
    ID_POOL_REQ = 0x03
    ID_POOL_RES = 0x04
    ACK = 0x05
    NACK = 0x06
    PING = 0x09
    PONG = 0x0A
    TIME_REQUEST = 0x0B
    TIME_RESPONSE = 0x0C
    SECURE_DICT_READY = 0x0D
    SECURE_CHANNEL_ACK = 0x0E


class Query(NamedTuple):
    """What a device asks of a hub. `about` is how it describes itself, and `ids_wanted` a pool's size."""

    command: Command
    seq: int
    about: Mapping[str, Any] = {}
    ids_wanted: int = 1


class Reply(NamedTuple):
    """`time` is Unix seconds or 0, except that SECURE_DICT_READY echoes the `ts` of a frame."""

    command: Command
    seq: int = 0
    ids: tuple[int, ...] = ()
    time: int = 0
    reason: str = ""


def id_request(seq: int, about: Mapping[str, Any]) -> bytes:
    return struct.pack(">BH", Command.ID_REQUEST, seq) + json.dumps(about).encode()


def ping(seq: int) -> bytes:
    return struct.pack(">BH", Command.PING, seq)


def time_request(seq: int) -> bytes:
    return struct.pack(">BH", Command.TIME_REQUEST, seq)


def id_assign(seq: int, aid: int, unix_seconds: int) -> bytes:
    return struct.pack(">BHIQ", Command.ID_ASSIGN, seq, aid, unix_seconds)


def pool_response(seq: int, ids: Sequence[int]) -> bytes:
    return struct.pack(f">BHH{len(ids)}I", Command.ID_POOL_RES, seq, len(ids), *ids)


def nack(seq: int, reason: str) -> bytes:
    return struct.pack(">BH", Command.NACK, seq) + reason.encode()


def pong(seq: int) -> bytes:
    return struct.pack(">BH", Command.PONG, seq)


def time_response(seq: int, unix_seconds: int) -> bytes:
    return struct.pack(">BHQ", Command.TIME_RESPONSE, seq, unix_seconds)


def masking_offer(aid: int, ts: int) -> bytes:
    return struct.pack(">BIQ", Command.SECURE_DICT_READY, aid, ts)


def masking_confirmation(aid: int) -> bytes:
    return struct.pack(">BI", Command.SECURE_CHANNEL_ACK, aid)


def read_query(data: bytes) -> Query | None:
    """None for all but a well-formed query. With no checksum, only its form tells one from noise."""
    if len(data) < 3:
        return None
    command, seq = data[0], int.from_bytes(data[1:3])
    if command in (Command.PING, Command.TIME_REQUEST) and len(data) == 3:
        return Query(Command(command), seq)
    if command == Command.ID_REQUEST and (about := _object_in(data[3:])) is not None:
        return Query(Command.ID_REQUEST, seq, about)
    if command == Command.ID_POOL_REQ and len(data) >= 5 and (about := _object_in(data[5:])) is not None:
        return Query(Command.ID_POOL_REQ, seq, about, min(int.from_bytes(data[3:5]), POOL_IDS_MAX))
    return None


def read_reply(data: bytes) -> Reply | None:
    """None for all but a well-formed reply."""
    size, seq = len(data), int.from_bytes(data[1:3])
    match data[0] if data else None:
        case Command.ID_ASSIGN if size in (7, 15):
            return Reply(Command.ID_ASSIGN, seq, (int.from_bytes(data[3:7]),), int.from_bytes(data[7:]))
        case Command.ID_POOL_RES if size == 5 + 4 * int.from_bytes(data[3:5]):
            return Reply(Command.ID_POOL_RES, seq, struct.unpack(f">{(size - 5) // 4}I", data[5:]))
        case Command.NACK if size >= 3:
            return Reply(Command.NACK, seq, reason=data[3:].decode(errors="replace"))
        case Command.ACK | Command.PONG if size == 3:
            return Reply(Command(data[0]), seq)
        case Command.TIME_RESPONSE if size == 11:
            return Reply(Command.TIME_RESPONSE, seq, time=int.from_bytes(data[3:]))
        case Command.SECURE_DICT_READY if size == 13:
            return Reply(Command.SECURE_DICT_READY, 0, (int.from_bytes(data[1:5]),), int.from_bytes(data[5:]))
        case Command.SECURE_CHANNEL_ACK if size == 5:
            return Reply(Command.SECURE_CHANNEL_ACK, 0, (int.from_bytes(data[1:]),))
    return None


def _object_in(text: bytes) -> dict[str, Any] | None:
    """A description that is cut short or garbled reads as an empty one."""
    text = text.rstrip(b"\0").strip()  # Firmware may send the NUL that ends its string.
    if text and not text.startswith(b"{"):
        return None
    try:
        return dict(json.loads(text.decode()))
    except (ValueError, RecursionError):
        return {}
