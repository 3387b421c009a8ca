"""Every error as one JSON shape. None repeats a value that the request held, which may be a secret."""

from __future__ import annotations

import json
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from starlette.exceptions import HTTPException
from starlette.responses import Response

from brain._gateway.errors import DATABASE_FAILING, TryLater
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import (
    HTTP_STATUSES,
    BrainError,
    Code,
    HandlerFailed,
    Pending,
    Refusal,
    Unavailable,
)
from brain.kernel.store.sql import Stale, StoreUnavailable

_STATUSES = HTTP_STATUSES | {"failed": 500, "unavailable": 503}
EXPECTED = (BrainError, StoreUnavailable, Stale, HTTPException, RequestValidationError)

_CODES = {status: code for code, status in reversed(_STATUSES.items())}
_FAULTS_TOLD_MAX = 5
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Problem(BaseModel):
    """Why a request was not carried out."""

    code: str
    reason: str
    fix: str | None = None
    detail: Any = None
    request_id: str | None = None


class HttpRefusal(Refusal):
    """One for which HTTP has a more exact status."""

    def __init__(self, status: int, code: Code, reason: str, fix: str | None = None) -> None:
        super().__init__(code, reason, fix=fix)
        self.status = status


def problem_of(error: Exception) -> dict[str, Any]:
    told: dict[str, Any] = {"code": "failed", "reason": "The brain failed. Its output says why.", "fix": None}
    if isinstance(error, Refusal):
        told = {"code": error.code, "reason": storable_text(error.reason), "fix": error.fix}
        if error.detail is not None:
            told["detail"] = to_jsonable_python(error.detail, bytes_mode="base64")
    elif isinstance(error, RequestValidationError):
        told |= {"code": "invalid", "reason": _explain(error), "fix": "See /openapi.json."}
    elif isinstance(error, HTTPException):
        told |= {"code": _CODES.get(error.status_code, "invalid"), "reason": str(error.detail)}
    elif isinstance(error, StoreUnavailable | Stale):
        told |= {"code": "unavailable", "reason": DATABASE_FAILING}
    elif isinstance(error, Unavailable | HandlerFailed):
        told |= {
            "code": "failed" if isinstance(error, HandlerFailed) else "unavailable",
            "reason": str(error),
        }
    if request_id := getattr(error, "request_id", None):
        told["request_id"] = request_id
    return told


def refused(error: Exception) -> Response:
    if isinstance(error, Pending):
        waiting = {"status": "pending", "request_id": error.request_id}
        return as_json(waiting, 202, {"Location": f"/requests/{error.request_id}"})
    told = problem_of(error)
    status, headers = _STATUSES[told["code"]], {}
    if isinstance(error, HttpRefusal):
        status = error.status
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
    elif isinstance(error, TryLater):
        headers["Retry-After"] = str(error.seconds)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return as_json(told, status, headers)


def as_json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    text = _ENCODER.encode(value)
    return Response(f"{text}\n".encode(errors="backslashreplace"), status, headers, "application/json")


def _explain(error: RequestValidationError) -> str:
    faults = error.errors()
    if any(isinstance(fault.get("input"), bytes) for fault in faults):
        return "The body must be JSON, sent with Content-Type: application/json."
    told = [f"{'.'.join(str(step)[:80] for step in fault['loc'])}: {fault['msg']}" for fault in faults]
    more = f"; and {len(told) - _FAULTS_TOLD_MAX} more" if len(told) > _FAULTS_TOLD_MAX else ""
    return storable_text(f"{'; '.join(told[:_FAULTS_TOLD_MAX])}{more}.")
