"""Responders, and work for the assistant to start."""

import asyncio

from pydantic import BaseModel

from brain import Neuron, Protected, Vault, capability
from brain.contracts.chat import Answer, ButtonsCard, Prompt, WatchExecution
from brain.contracts.ui import Button
from brain.modules.execution import OperationFailed, Run, worker


@worker(alias="errands.echo")
async def echo(run: Run, prompt: Prompt) -> Answer | str | int:
    match prompt.text.split():
        case ["slow", seconds, *_]:
            await run.operation("think", asyncio.sleep, float(seconds), safe_to_repeat=True)
        case ["fail"]:
            raise OperationFailed("It went wrong.")
        case ["approve"]:
            await run.wait_for_approval("May I?")
        case ["history"]:
            return " | ".join(f"{said.role}: {said.text}" for said in prompt.history)
        case ["choose"]:
            buttons = [
                Button(button_id=each, label=each.title(), action=f"I take {each}")
                for each in ("tea", "milk")
            ]
            return Answer(text="Which?", cards=[ButtonsCard(buttons=buttons)])
        case ["nonsense"]:
            return 7
    return f"echo {prompt.text}"


class Letter(BaseModel):
    content: Protected


@worker(alias="errands.post")
async def post(run: Run, to: str) -> Letter:
    await run.wait_for_approval(f"Write to {to}?")
    vault = await run.use(Vault)

    async def fetch_reply() -> Protected:
        return await vault.protect(f"{to} says: " + "deraeppa"[::-1], run.actor)

    return Letter(content=await run.operation("post", fetch_reply))


@worker(alias="errands.draft")
async def draft(run: Run, other: str | None) -> None:
    await run.operation("think", asyncio.sleep, 40, safe_to_repeat=True)
    await run.wait_for_approval("Keep the draft?")
    if other:
        await run.join(other)


@worker(alias="errands.relay")
async def relay(run: Run, execution_id: str) -> str:
    return (await run.join(execution_id)).state


class Clerk(Neuron, alias="errands.clerk", private=True):
    @capability
    def write(self, to: str) -> dict:
        """Write a letter."""
        return {"execution_id": post.start(self, to)}

    @capability
    def leave_under_way(self, to: str) -> None:
        self.send("chat/main", WatchExecution(execution_id=post.start(self, to)))

    @capability
    def draft_slowly(self, to: str | None = None) -> dict:
        return {"execution_id": draft.start(self, to and post.start(self, to))}

    @capability
    def have_written(self, to: str) -> dict:
        return {"execution_id": relay.start(self, post.start(self, to))}
