"""Where a device keeps the id that its hub gave it."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from brain import Refusal

_NO_ID = (0, 0xFFFF_FFFF)


class Identity(NamedTuple):
    """`serial` is how a hub knows the device again."""

    serial: str
    aid: int | None


def assigned(aid: object) -> int | None:
    """Returns the id, or None for the two values that mean no id."""
    if aid is not None and (type(aid) is not int or not 0 <= aid <= 0xFFFF_FFFF):
        raise ValueError(f"A device id is a whole number from 1 to 4,294,967,294, not {aid!r:.40}.")
    return None if aid in _NO_ID else aid


def read_identity(path: Path) -> Identity | None:
    try:
        match json.loads(path.read_bytes()):
            case {"serial": str(serial), **rest} if serial:
                return Identity(serial, assigned(rest.get("id")))
        raise ValueError("it has no serial")
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(
            "invalid",
            f"{path} does not hold a device's id: {str(error).rstrip('.')}.",
            fix='Write it like {"serial": "north", "id": 42}, or delete it to join as a new device.',
        ) from None


def write_identity(path: Path, identity: Identity) -> None:
    """The file is replaced atomically, since a device may lose power at any time."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}-")
        with open(descriptor, "w") as file:
            file.write(json.dumps({"serial": identity.serial, "id": identity.aid}) + "\n")
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    except OSError as error:
        reason = f"The device's id cannot be stored in {path}: {error.strerror}."
        raise Refusal("unconfigured", reason, fix="Name a file that can be written, as id_file.") from None
