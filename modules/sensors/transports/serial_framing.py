"""Finds frames in the bytes of a serial line.

Senders wrap a frame in 02 and 03 without escaping, or in nothing, and frames hold those bytes too. So the
wrapping is ignored: a frame is whatever starts like one and ends where its checksums hold.
"""

from __future__ import annotations

import re
from binascii import crc_hqx
from typing import Literal

from brain.native.codec import FRAME_BYTES_MAX, group_by_device

Framing = Literal["bare", "stx-etx", "stx-sum-etx"]

_DATA_COMMANDS = b"\x3f\x40\xaa\xab\x7f\x80"
_PLAIN_FULL = 0x3F
_ROUTES = range(1, 9)
# Bounds the work for each byte. Past it, the oldest start is given up.
_STARTS_MAX = 16
# What may lie between two frames without being noise.
_WRAPPING = re.compile(rb"\A.?\x03|\x02\Z", re.DOTALL)


def wrapped(message: bytes, framing: Framing) -> bytes:
    if framing == "bare":
        return message
    return b"\x02" + message + (bytes([sum(message) % 256]) if framing == "stx-sum-etx" else b"") + b"\x03"


def unwrapped(burst: bytes, framing: Framing) -> bytes | None:
    message = burst[{"bare": slice(None), "stx-etx": slice(1, -1), "stx-sum-etx": slice(1, -2)}[framing]]
    return message if message and wrapped(message, framing) == burst else None


class Deframer:
    """A pause does not end a frame, since adapters and modems pass one on in pieces.

    A CRC-16 that holds still does after a further 00, which may be the frame's own last byte or not. The
    CRC-8 settles nearly all such cases for a plain frame. Where it cannot, each possible frame is given,
    and the device's key and template refuse the wrong one.
    """

    def __init__(self) -> None:
        self._held = bytearray()
        # For each place in `_held` where a frame may have started, the CRC-16 from there on.
        self._crcs: dict[int, int] = {}
        # A found frame's start and possible ends are held until it is sure that no 00 follows.
        self._start = 0
        self._ends: list[int] = []
        self._noise_bytes = 0

    def feed(self, data: bytes) -> list[bytes]:
        frames, held = [], self._held
        for byte in data:
            if self._ends and (byte or len(held) - self._ends[0] == 2):
                frames += self._cut()
            held.append(byte)
            if len(held) > 1 and held[-2] in _DATA_COMMANDS and byte in _ROUTES:
                self._crcs[len(held) - 2] = crc_hqx(held[-2:-1], 0xFFFF)
            for start, crc in list(self._crcs.items()):
                self._crcs[start] = crc = crc_hqx(held[-1:], crc)
                if not crc and (not self._ends or start == self._start) and _is_sound(held[start:]):
                    self._start = start
                    self._ends.append(len(held))
                if len(held) - start >= FRAME_BYTES_MAX or len(self._crcs) > _STARTS_MAX:
                    del self._crcs[start]
            if not self._ends and len(held) > 2 * FRAME_BYTES_MAX:
                self._discard(FRAME_BYTES_MAX)
        return frames

    def pause(self) -> list[bytes]:
        """The line has gone quiet. Returns the frame that the last bytes ended, if they ended one."""
        if self._ends:
            return self._cut()
        if not self._crcs and self._held and self._held[-1] not in _DATA_COMMANDS:
            self._discard(len(self._held) - (self._held[-1] == 0x02))
        return []

    def take_noise(self) -> int:
        """How many bytes have proved to be neither frame nor wrapping since the last call."""
        noise_bytes, self._noise_bytes = self._noise_bytes, 0
        return noise_bytes

    def _cut(self) -> list[bytes]:
        frames = [bytes(self._held[self._start : end]) for end in reversed(self._ends)]
        self._discard(self._start)
        del self._held[: len(frames[0])]
        self._crcs, self._ends = {}, []
        # A FULL needs no template, so more than one would be taken. Its body mostly ends with a bar.
        if frames[0][0] == _PLAIN_FULL:
            return [next((frame for frame in frames if frame[-4:-3] == b"|"), frames[0])]
        return frames

    def _discard(self, count: int) -> None:
        self._noise_bytes += len(_WRAPPING.sub(b"", self._held[:count]))
        del self._held[:count]
        self._crcs = {start - count: crc for start, crc in self._crcs.items() if start >= count}


def _is_sound(frame: bytearray) -> bool:
    return bool(group_by_device([bytes(frame)])[0])
