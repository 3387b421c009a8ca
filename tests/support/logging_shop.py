"""Neurons that log, and one that fails."""

import asyncio
import logging

from pydantic import BaseModel

from brain import Neuron, Request, Synapse, handles
from brain.modules.execution import Run, worker

log = logging.getLogger(__name__)
_outliving = []


class Done(Synapse, alias="logs.done"): ...


class Say(Request[Done], alias="logs.say"):
    text: str
    times: int = 1


class SayLater(Request[Done], alias="logs.say-later"): ...


class SayOnThread(Request[Done], alias="logs.say-on-thread"): ...


class Fail(Synapse, alias="logs.fail"):
    card: str


class Card(BaseModel):
    number: int


async def after_the_turn():
    await asyncio.sleep(0.2)
    log.info("afterwards")


class Talker(Neuron, alias="logs.talker"):
    @handles
    def say(self, say: Say) -> Done:
        log.debug("details")
        for _ in range(say.times):
            log.info(
                "%s",
                say.text,
                extra={
                    "odd": {
                        1,
                    },
                    "nan": float("nan"),
                },
            )
        logging.getLogger("another.name").warning("careful")
        return Done()

    @handles
    async def say_later(self, _: SayLater) -> Done:
        import httpx2

        await asyncio.sleep(0.05)
        log.info("later %s", self.name)
        httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200))).get(
            "http://localhost/?key=secret"
        )
        _outliving.append(asyncio.create_task(after_the_turn()))
        return Done()

    @handles(blocking=True)
    def say_on_thread(self, _: SayOnThread) -> Done:
        log.info("on a thread")
        return Done()

    @handles(tries=1)
    def fail(self, fail: Fail) -> None:
        try:
            Card(number=fail.card)
        except ValueError as error:
            raise LookupError("No card.") from error


async def in_operation() -> None:
    log.info("in an operation")


@worker(alias="logs.work")
async def work(run: Run, goal: int) -> int:
    await run.operation("only", in_operation)
    log.info("in a worker")
    return goal
