import asyncio
from random import Random
from typing import Annotated

import pytest
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, PlainSerializer, SecretStr

from brain import (
    DurableList,
    DurableMap,
    HandlerFailed,
    Module,
    Neuron,
    Refusal,
    Synapse,
    capability,
    handles,
    resource,
)


class Stock(BaseModel):
    count: int = 0


class Step(Synapse, alias="shelves.step"):
    seed: int
    is_undone: bool


def scramble(seed, by_number, log):
    """The same random edits, for built-in containers and durable ones."""
    random = Random(seed)
    for _ in range(random.randrange(1, 8)):
        key, value, index = random.randrange(-3, 12), random.randrange(100), random.randrange(-9, 9)
        match random.randrange(12):
            case 0 | 1:
                by_number[key] = Stock(count=value)
            case 2:
                by_number.pop(key, None)
            case 3:
                by_number.setdefault(key, Stock()).count += len(by_number)
            case 4 | 5:
                log.append(Stock(count=sum(by_number)))
            case 6:
                log.insert(index, Stock(count=value))
            case 7 if -len(log) <= index < len(log):
                log.pop(index)
            case 8 if log:
                log[index % len(log)].count += 1
            case 9 if value < 30:
                del log[index : index + 3]
            case 10 if value < 10:
                by_number.clear()
            case 11:
                log.insert(0, Stock(count=len(log[1:4])))


class Shelf(Neuron, alias="shelves.shelf"):
    by_number: DurableMap[int, Stock]
    by_name: DurableMap[str, float]
    log: DurableList[Stock]

    @handles
    def step(self, step: Step) -> None:
        scramble(step.seed, self.by_number, self.log)
        if step.is_undone:
            raise Refusal("conflict", "Undone.")

    @capability
    def contents(self) -> tuple[list[tuple[int, Stock]], int, list[Stock]]:
        return list(self.by_number.items()), len(self.by_number), list(self.log)

    @capability
    def put(self, key: str, times: int = 1) -> None:
        self.by_name[key * times] = 1.5


@pytest.mark.parametrize("seed", range(5))
def test_durable_collections_behave_like_built_in_ones(simulate, seed):
    simulation, random = simulate(Shelf), Random(seed)
    shelf = simulation.client().get(Shelf, "s")
    by_number, log = {}, []
    for _ in range(15):
        steps = [Step(seed=random.getrandbits(32), is_undone=random.random() < 0.2) for _ in range(10)]
        shelf.send_many(steps)
        for step in steps:
            if not step.is_undone:
                scramble(step.seed, by_number, log)
        if random.random() < 0.3:
            simulation.restart()
        assert shelf.call(Shelf.contents) == (sorted(by_number.items()), len(by_number), log)
    assert simulation.client().sql("select count(*) from items") == [(len(by_number) + len(log),)]


def test_items_show_in_sql_and_keys_are_bounded(simulate):
    brain = simulate(Shelf).client()
    brain.get(Shelf, "s").call(Shelf.put, "é")
    with pytest.raises(HandlerFailed, match="the limit is 1,024"):
        brain.get(Shelf, "s").call(Shelf.put, "é", 513)
    assert brain.sql("select neuron, collection, key, value from items") == [
        ("shelves.shelf/s", "by_name", "é", "1.5")
    ]


class ModelSettings(BaseModel):
    name: str = "small"


def test_a_resource_opens_once_outside_the_time_limit_and_closes(simulate):
    events = []

    @resource
    def model(settings: ModelSettings):
        events.append("open model")
        yield settings.name
        events.append("close model")

    @resource
    async def session():
        await asyncio.sleep(50)
        events.append("open session")
        yield "session"
        events.append("close session")

    class User(Neuron, alias="shelves.user"):
        @capability
        def plain(self) -> str:
            return f"{self.use(model)} {self.use(session)}"

        @capability
        async def awaited(self) -> str:
            return f"{self.use(session)} {self.use(ModelSettings).name}"

    module = Module("models", settings=ModelSettings)
    simulation = simulate(User, module, settings={"models": {"name": "large"}, "placement": "shared"})
    brain = simulation.client()
    assert [brain.get(User, name).call(User.plain) for name in "ab"] == ["large session"] * 2
    assert brain.get(User, "c").call(User.awaited) == "session large"
    simulation.close()
    assert events == ["open model", "open session", "close session", "close model"]

    stood_in = simulate(User, module, overrides={model: "fake", session: "none"}).client()
    assert stood_in.get(User, "a").call(User.plain) == "fake none"
    assert len(events) == 4


def from_hex(given):
    return bytes.fromhex(given) if isinstance(given, str) else given


def test_bytes_and_aliased_fields_come_back_as_they_were(simulate):
    class Seal(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
        stamp: bytes = b""

    class Label(BaseModel):
        size: int = Field(0, alias="Size")
        kind: str = Field("", validation_alias=AliasChoices("Kind", "kind"))
        seal: Seal = Seal()
        mark: Annotated[bytes, PlainSerializer(bytes.hex), BeforeValidator(from_hex)] = b""
        key: SecretStr | None = Field(None, exclude=True)

    class Attic(Neuron[Label], alias="shelves.attic"):
        boxes: DurableMap[str, list[bytes]]

        @capability
        def put(self, content: bytes) -> None:
            self.boxes["a"] = [content]
            self.state.size, self.state.kind = len(content), "box"

        @capability
        def take(self) -> bytes:
            return self.boxes["a"][0]

        @capability
        def stamp(self) -> None:
            self.state.seal.stamp = self.state.mark = b"\xff"

    simulation = simulate(Attic)
    attic = simulation.client().get(Attic, "a")
    attic.call(Attic.put, bytes(range(256)))
    simulation.restart()
    assert attic.call(Attic.take) == bytes(range(256))
    assert attic.state() == Label(Size=256, kind="box")
    attic.call(Attic.stamp)
    simulation.restart()
    assert (attic.state().seal.stamp, attic.state().mark) == (b"\xff", b"\xff")
