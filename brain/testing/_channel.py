"""Joins a client to its session with no socket between them."""

from __future__ import annotations

from brain._gateway.socket.session import Session, TryAnother
from brain.testing._faults import FaultInjector


class LocalChannel:
    def __init__(self, session: Session, injector: FaultInjector) -> None:
        self._session = session
        self._injector = injector

    async def send(self, frame: bytes) -> None:
        if self._session.is_closed:
            raise ConnectionError
        try:
            await self._session.receive(frame)
        except TryAnother:
            self._session.close()

    async def receive(self) -> bytes:
        frame = await self._session.next_frame()
        if self._injector.fires("cut_connection"):
            raise ConnectionError
        return frame

    async def close(self) -> None:
        self._session.close()
