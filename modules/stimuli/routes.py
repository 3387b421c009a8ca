"""The routes under /bodies and /blobs, for bodies in any language."""

import asyncio
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response, WebSocket, WebSocketDisconnect

from brain import Refusal, Unavailable
from brain.contracts.senses import Kind
from brain.contracts.stimuli import Accepted, BodyReading, FindSenses, Manifest, Ref, Senses
from brain.contracts.workspace import Member
from brain.http import Client, Me, settings_of
from brain.modules.stimuli.blob_store import SCHEME, BlobStore, Settings
from brain.modules.stimuli.body import Body

_BYTES = "application/octet-stream"
_UPLOAD_SECONDS = 120.0

router = APIRouter()


@cache
def _store_for(settings: Settings) -> BlobStore:
    return BlobStore(settings.blob_folder, settings.blob_store_size)


async def _store(settings: Annotated[Settings, settings_of(Settings)]) -> BlobStore:
    return _store_for(settings)


Store = Annotated[BlobStore, Depends(_store)]


@router.put("/bodies/{name}")
async def declare_body(brain: Client, name: str, manifest: Manifest) -> Senses:
    """Declare all of a body's senses."""
    return await brain.get(Body, name).ask(manifest)


@router.get("/bodies/{name}/senses")
async def find_senses(
    brain: Client, name: str, kind: Kind | None = None, profile: str | None = None
) -> Senses:
    body = brain.get(Body, name)
    if not (await body.tally("incoming"))["total_recorded"]:
        raise Refusal("not_found", f"There is no body {name!r}.")
    return await body.ask(FindSenses(kind=kind, profile=profile))


@router.post("/bodies/{name}/readings")
async def send_reading(brain: Client, name: str, reading: BodyReading, request: Request) -> Accepted:
    """Answers once the stimulus is stored. With an Idempotency-Key, a repeat is not stored again."""
    body = brain.get(Body, name).options(idempotency_key=request.headers.get("idempotency-key"))
    return await body.ask(reading)


@router.post("/blobs")
async def store_blob(me: Me, store: Store, request: Request) -> Ref:
    """The request's body is the media, of up to 1 MiB, and its Content-Type the MIME type."""
    _require_builder(me)
    mime = request.headers.get("content-type", "").strip() or _BYTES
    return await asyncio.to_thread(store.put, await request.body(), mime)


@router.websocket("/blobs")
async def store_large_blob(socket: WebSocket, me: Me, store: Store, mime: str = _BYTES) -> None:
    """For more than an HTTP request may hold. One binary message is answered by its `Ref`, or a refusal."""
    _require_builder(me)
    await socket.accept()
    answer: dict[str, Any]
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            message = await socket.receive()
        if message["type"] == "websocket.disconnect":
            return
        if (data := message.get("bytes")) is None:
            raise Refusal("invalid", "A blob is one binary message.")
        answer = (await asyncio.to_thread(store.put, data, mime or _BYTES)).model_dump()
    except Refusal as refusal:
        answer = {"code": refusal.code, "reason": refusal.reason, "fix": refusal.fix}
    except Unavailable as outage:
        answer = {"code": "unavailable", "reason": str(outage)}
    except TimeoutError:
        answer = {"code": "limit", "reason": f"The blob did not arrive within {_UPLOAD_SECONDS:g} s."}
    try:
        await socket.send_json(answer)
        await socket.close()
    except WebSocketDisconnect:
        return


@router.get("/blobs/{digest}", response_class=Response)
async def read_blob(store: Store, digest: str) -> Response:
    """`digest` is a `Ref`'s uri, with or without `blob:`. A blob that was deleted gives 410."""
    data = await asyncio.to_thread(store.read, SCHEME + digest.removeprefix(SCHEME))
    if data is None:
        raise Refusal("expired", "The blob store does not hold this blob, or no longer.")
    # Never the sender's type: a page among the blobs must not run on the brain's origin.
    return Response(data, media_type=_BYTES)


def _require_builder(me: Member) -> None:
    if me.role == "viewer":
        raise Refusal("forbidden", "A Viewer may read blobs, but not store them.")
