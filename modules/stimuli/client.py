"""The Python client for a body. It imports neither Ray nor SQLAlchemy."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from brain import Refusal, Unavailable
from brain.contracts.senses import Sense
from brain.contracts.stimuli import CONTRACT, BodyReading, Manifest, Ref
from brain.modules.stimuli.blob_store import BLOB_BYTES_MAX
from brain.modules.stimuli.body import Body

if TYPE_CHECKING:
    from brain import Brain

_UPLOAD_SECONDS = 120.0


class BodyClient:
    """Declares a body's senses, and then sends its readings. Each sense may have a thread of its own."""

    def __init__(self, brain: Brain, name: str, senses: Iterable[Sense | Mapping[str, Any]]) -> None:
        self._brain = brain
        self._body = brain.get(Body, name)
        self._lock = threading.Lock()
        self._sent: dict[str, int] = {}
        self._body.ask(Manifest.__alias__, {"contract": CONTRACT, "senses": list(senses)})

    def send(self, channel: str, **fields: Any) -> int:
        """Send one reading, with `values`, `text` or `ref`. Returns its stimulus's `seq`, once stored."""
        with self._lock:
            self._sent[channel] = seq = self._sent.get(channel, -1) + 1
        reading = {"channel": channel, "seq": seq} | {k: v for k, v in fields.items() if v is not None}
        accepted: dict[str, int] = self._body.ask(BodyReading.__alias__, reading)
        return accepted["seq"]

    def store(self, media: bytes, mime: str) -> Ref:
        """Put media in the brain's blob store, and get the `ref` for a reading."""
        from websockets.exceptions import InvalidStatus, WebSocketException
        from websockets.sync.client import connect

        if len(media) > BLOB_BYTES_MAX:
            reason = f"This blob has {len(media):,} bytes, and the limit is {BLOB_BYTES_MAX:,}."
            raise Refusal("limit", reason, fix="Split it, or store it elsewhere and send that address.")
        url, token = self._brain.url_and_token()
        host = urlsplit(url).hostname or ""
        address = (
            f"ws{url.removeprefix('http').removeprefix('ws').rstrip('/')}/blobs?{urlencode({'mime': mime})}"
        )
        try:
            with connect(
                address,
                additional_headers={"Authorization": f"Bearer {token}"},
                proxy=None if host in ("localhost", "::1") or host.startswith("127.") else True,
                compression=None,
                open_timeout=_UPLOAD_SECONDS,
            ) as socket:
                socket.send(media)
                answer = json.loads(socket.recv(_UPLOAD_SECONDS))
        except InvalidStatus as error:
            answer = _problem(error.response.status_code, bytes(error.response.body))
        except (OSError, WebSocketException) as error:
            raise Unavailable(f"The blob did not reach the brain at {url}: {error}") from None
        if "uri" in answer:
            return Ref.model_validate(answer)
        if answer["code"] in ("unavailable", "failed"):
            raise Unavailable(answer["reason"])
        raise Refusal(answer["code"], answer["reason"], fix=answer.get("fix"))


def _problem(status: int, body: bytes) -> dict[str, Any]:
    try:
        problem = json.loads(body)
        return {name: problem[name] for name in ("code", "reason", "fix")}
    except (ValueError, LookupError, TypeError):
        return {"code": "unavailable", "reason": f"The blob store answered with HTTP {status}."}
