"""The neuron `ai.model`, for text with no tools."""

from __future__ import annotations

import asyncio
from functools import partial

from brain import Neuron, Refusal, Shared, handles
from brain.contracts.ai import Generate, Generated
from brain.modules.ai.exchange import ChatMessage, Exchange, Step
from brain.modules.ai.model_client import models, pause_after
from brain.modules.ai.settings import Settings

_SECONDS_MAX = 1800


class Model(Neuron, alias="ai.model", placement=Shared(), private=True):
    """Turns messages into a reply. Each name takes one request at a time."""

    @handles(timeout=_SECONDS_MAX, tries=1)
    async def generate(self, request: Generate) -> Generated:
        name, _ = self.use(Settings).named(request.model)
        exchange = Exchange(
            "\n\n".join(each.text for each in request.messages if each.role == "system"),
            [ChatMessage(each.role, each.text) for each in request.messages if each.role != "system"],
        )
        if not any(each.text.strip() for each in exchange.messages):
            raise Refusal("invalid", "There is no message from the user to reply to.")
        tries = 0
        while True:
            tries += 1
            outcome = await self.use(models).take_step(name, exchange, partial(self._show, tries))
            if isinstance(outcome, Step):
                return Generated(model=name, text=outcome.text, truncated=outcome.is_cut)
            if (pause := pause_after(outcome, tries)) is None:
                if outcome.is_passing:
                    raise ConnectionError(outcome.reason)  # A dead letter, which can be redriven.
                raise Refusal("invalid", outcome.reason)
            await asyncio.sleep(pause)

    def _show(self, tries: int, text: str) -> None:
        self.outside().publish(self.id, {"request_id": self.envelope.synapse_id, "try": tries, "text": text})
