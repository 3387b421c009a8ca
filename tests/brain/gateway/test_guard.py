"""The guard's time for a body, which a real brain would take half a minute to show."""

import asyncio

import pytest

from brain._gateway.server import guard
from brain._gateway.web.problems import HttpRefusal


def test_a_body_that_does_not_arrive_is_refused(monkeypatch):
    monkeypatch.setattr(guard, "_BODY_SECONDS", 0.05)

    async def trickle():
        await asyncio.sleep(0.01)
        return {"type": "http.request", "body": b" ", "more_body": True}

    with pytest.raises(HttpRefusal) as refused:
        asyncio.run(guard._with_checked_body({}, {"content-length": "100000"}, trickle))
    assert refused.value.status == 408
