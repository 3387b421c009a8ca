"""A client that orders transfers, and remembers what the brain acknowledged."""

from __future__ import annotations

import time
from collections.abc import Sequence
from random import Random

from benchmarks.chaos.bank import ACCOUNTS, Transfer
from brain import AsyncBrain


class Teller:
    def __init__(self, name: str, random: Random, accounts: Sequence[str] = ACCOUNTS) -> None:
        self.name = name
        self._random = random
        self._accounts = accounts
        self._numbers = 0
        # By number: the account, and the receipt's count if one was asked for.
        self.acknowledged: dict[int, tuple[str, int | None]] = {}
        self.answered_at: list[float] = []

    async def serve(self, brain: AsyncBrain) -> None:
        """Some sends and then an ask, which travel by different ways and must not overtake each other."""
        account = brain.get(self._random.choice(self._accounts))
        if orders := [self._order() for _ in range(self._random.choice([0, 0, 1, 4]))]:
            await account.send_many(orders)
            self.acknowledged |= {order.number: (account.id, None) for order in orders}
        receipt = await account.ask(order := self._order())
        self.acknowledged[order.number] = account.id, receipt.transfers
        self.answered_at.append(time.monotonic())

    def _order(self) -> Transfer:
        self._numbers += 1
        to, amount = self._random.choice(self._accounts), self._random.randint(1, 1000)
        return Transfer(teller=self.name, number=self._numbers, to=to, amount=amount)
