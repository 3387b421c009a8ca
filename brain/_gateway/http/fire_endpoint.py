"""Reads the arguments of `POST /fire`, since FastAPI's routing and dependencies cost more than an ask does.

It refuses what FastAPI would, in the same words. Unlike FastAPI, it keeps the digits of numbers.
"""

from __future__ import annotations

import json
import re
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send

from brain._gateway.caller import Caller
from brain._gateway.http.brain_routes import Firing, fire
from brain.contracts.core.exact_json import Number, parse_number

FIRE_PATH = "/fire"

_JSON_TYPE = re.compile(rb"application/([^/;]*\+)?json\s*(;|$)", re.IGNORECASE)
_DECODER = json.JSONDecoder(parse_float=parse_number)


async def serve_fire(caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
    """The guard has read the whole body and checked that it is JSON, and answers what this raises."""
    headers, body = dict(scope["headers"]), (await receive()).get("body", b"")
    key = headers.get(b"idempotency-key")
    firing = _read_firing(body, headers.get(b"content-type", b""))
    response = await fire(caller, firing, None if key is None else key.decode("latin-1"))
    await response(scope, receive, send)


def _read_firing(body: bytes, content_type: bytes) -> Firing:
    if not body:
        raise RequestValidationError([{"loc": ("body",), "msg": "Field required"}])
    try:
        given: Any = body
        if _JSON_TYPE.match(content_type):
            given = _DECODER.decode(body.decode().removeprefix("\ufeff"))
        # As FastAPI does, whose error for a body that is no object does not name our class.
        return Firing.model_validate(float(given) if type(given) is Number else given, from_attributes=True)
    except json.JSONDecodeError as error:
        raise RequestValidationError([{"loc": ("body", error.pos), "msg": "JSON decode error"}]) from None
    except ValidationError as error:
        faults = [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None
