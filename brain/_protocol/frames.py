"""The words between a client and the gateway.

A frame is a msgpack list of messages. A client's message is `[tag, operation, *arguments]`, and each
answer is `[tag, status, payload]`. Synapses travel as the JSON text that will be stored.
"""

from __future__ import annotations

from typing import Final

VERSION: Final = "2"
PATH: Final = "/client"
CLIENT_HEADER: Final = "Brain-Client"
VERSION_HEADER: Final = "Brain-Protocol"

FRAME_BYTES_MAX: Final = 32 * 2**20
# A frame is closed once it passes this, so no message of legal size can take it past the limit.
FRAME_BYTES_FULL: Final = 4 * 2**20
SUBMISSION_SYNAPSES_MAX: Final = 1000

# Follows the alias of a typed synapse, before the version of its class.
VERSION_MARK: Final = "\0"

DONE: Final = 0
ACCEPTED: Final = 1  # A request is durable, and its outcome will follow.
REFUSED: Final = 2
CONGESTED: Final = 3  # Unasked: the neurons that clients must not send to for now.
READING: Final = 4  # A request is read-only, and its answer will follow unless the client cancels it.

# How an idempotency key stands, as `rehearse` answers it.
KEY_IS_NEW: Final = 0
KEY_REPEATS: Final = 1
KEY_CONFLICTS: Final = 2  # It was used with another body.


def take_frame(packed_messages: list[bytes]) -> bytes:
    """Removes the first messages from the list, and returns them as one frame."""
    count = size = 0
    for message in packed_messages:
        count += 1
        if (size := size + len(message)) > FRAME_BYTES_FULL:
            break
    frame = b"".join([b"\xdd", count.to_bytes(4), *packed_messages[:count]])  # 0xdd opens a msgpack list.
    del packed_messages[:count]
    return frame
