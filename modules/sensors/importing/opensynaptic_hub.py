"""Reads what an OpenSynaptic hub has stored: ids, templates and masking keys.

Its nodes never repeat a FULL frame, so without their templates a new hub could read nothing that they send.
"""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain.contracts.sensors import FRAMES_MAX, ImportedLease, ImportedTemplates
from brain.modules.sensors.hub.replies import storable_identity
from brain.native.codec import Decoder, crc8, crc16

FILE_BYTES_MAX = 256 * 2**20

_LEASES_FILE, _SESSIONS_FILE = "id_allocation.json", "secure_sessions.json"
_TEMPLATES_FILE = re.compile(r"(?:^|/)\d\d/\d\d/(\d{1,10})\.json$", re.ASCII)
# The Python and Rust cores shorten these, so a template that holds one is firmware's.
_FIRMWARE_STATES = ("U", "ONLINE", "OFFLINE", "OK", "ERROR")
_FULL = 0x3F
_MALFORMED = (ValueError, LookupError, TypeError, OverflowError)


@dataclass
class OldHub:
    leases: dict[int, ImportedLease] = field(default_factory=dict)
    session_ts: dict[int, int] = field(default_factory=dict)
    # By device, when its file was saved and a FULL frame for each template.
    templates: dict[int, tuple[datetime, list[bytes]]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def read(self, folder: Path) -> None:
        """A file or template that cannot be read is noted in `faults`, and harms no other."""
        for path in sorted(folder.rglob("*.json")):
            try:
                if path.name == _LEASES_FILE:
                    self._read_leases(_load(path))
                elif path.name == _SESSIONS_FILE:
                    self._read_sessions(_load(path))
                elif found := _TEMPLATES_FILE.search(path.as_posix()):
                    self._read_templates(int(found[1]), path)
            except OSError as error:
                self.faults.append(f"{path} cannot be read: {error.strerror}.")
            except (*_MALFORMED, AttributeError, RecursionError) as error:
                self.faults.append(f"{path} is not as OpenSynaptic writes it: {error!s:.200}")

    def imports(self) -> Iterator[tuple[int, ImportedTemplates]]:
        for aid, (saved_at, frames) in self.templates.items():
            for start in range(0, len(frames), FRAMES_MAX):
                some, session_ts = frames[start : start + FRAMES_MAX], self.session_ts.get(aid, 0)
                yield aid, ImportedTemplates(frames=some, saved_at=saved_at, session_ts=session_ts)

    def _read_leases(self, stored: Any) -> None:
        for aid, lease in stored["allocated"].items():
            key = str(lease.get("device_key") or "request:")
            # At a device's first frame, the old hub replaces its identity with a note of that request.
            identity = None if key.startswith("request:") else storable_identity(key)
            self.leases[int(aid)] = ImportedLease(device=int(aid), identity=identity)

    def _read_sessions(self, stored: Any) -> None:
        for aid, session in stored["sessions"].items():
            if 0 < (ts := int(session.get("first_plaintext_ts") or 0)) < 2**48:
                self.session_ts[int(aid)] = ts

    def _read_templates(self, aid: int, path: Path) -> None:
        saved_at, frames = datetime.fromtimestamp(path.stat().st_mtime, UTC), []
        for tid, template in _load(path)["templates"].items():
            try:
                frames.append(_full_frame(aid, int(tid), template["sig"], template.get("last_vals_bin", [])))
            except _MALFORMED as error:
                self.faults.append(f"Template {tid:.20} in {path} cannot be read: {error!s:.200}")
        if frames and (aid not in self.templates or saved_at > self.templates[aid][0]):
            self.templates[aid] = saved_at, frames


def _load(path: Path) -> Any:
    if path.stat().st_size > FILE_BYTES_MAX:
        raise ValueError(f"it has more than {FILE_BYTES_MAX // 2**20} MiB")
    return json.loads(path.read_bytes())


def _full_frame(aid: int, tid: int, signature: str, slots: list[str]) -> bytes:
    """The signature is the body with a mark for each slot. Its `ts` is 0, so no later DIFF is stale."""
    first, *pieces = signature.replace("{TS}", "0").encode().split(b"\x01")
    if len(pieces) != len(slots):
        raise ValueError(f"it has {len(pieces)} slots and {len(slots)} values")
    is_firmware = signature.partition(".{TS}")[0].rpartition(".")[2] in _FIRMWARE_STATES
    body = (b"" if is_firmware else b"%d;" % aid) + first
    body += b"".join(
        b64decode(slot, validate=True) + piece for slot, piece in zip(slots, pieces, strict=True)
    )
    frame = bytes([_FULL, 1, *aid.to_bytes(4), tid, *bytes(6), *body, crc8(body)])
    frame += crc16(frame).to_bytes(2)
    Decoder(aid).read(frame)
    return frame
