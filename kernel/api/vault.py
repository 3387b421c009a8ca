"""Encrypted storage for what must not appear in a journal."""

from __future__ import annotations

from datetime import datetime

from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Actor


class Vault:
    """What `self.use(Vault)` gives a turn. Pass `self.envelope.actor`; None stands for the system.

    It is outside the turn's commit: a discarded turn leaves an unused text behind, until that expires.
    """

    async def protect(
        self, text: str, actor: Actor | None, *, expires_at: datetime | None = None
    ) -> Protected:
        """Only that actor and the system can reveal it."""
        raise NotImplementedError

    def reveal(self, reference: Protected, actor: Actor | None) -> str:
        raise NotImplementedError

    async def forget(self, reference: Protected, actor: Actor | None) -> None:
        raise NotImplementedError

    async def revoke(self, reference: Protected, actor: Actor | None) -> None:
        """As `forget`, for a secret that lets someone in: a restore does not bring it back."""
        raise NotImplementedError
