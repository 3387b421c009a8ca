"""What is stored comes back as it was, or the turn fails and names the field."""

import dataclasses
import json
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum
from pathlib import Path
from random import Random
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from databases import ON_BOTH, brain_database  # noqa: F401
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PrivateAttr,
    StringConstraints,
    create_model,
    model_serializer,
    model_validator,
)
from typing_extensions import TypedDict

from brain import (
    DurableList,
    DurableMap,
    HandlerFailed,
    Neuron,
    Refusal,
    Synapse,
    capability,
    handles,
    upgrades,
)
from brain.contracts.core.bodies import dump_synapse
from brain.kernel.catalog.stored import StoredType

BERLIN, PARIS, LONDON = map(ZoneInfo, ("Europe/Berlin", "Europe/Paris", "Europe/London"))
NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
T = TypeVar("T")


@dataclasses.dataclass
class Charge:
    cents: int


@dataclasses.dataclass
class Refund:
    cents: int


@dataclasses.dataclass
class Meter:
    reads: int = dataclasses.field(init=False, default=0)


@dataclasses.dataclass
class Doubled:
    once: int
    twice: int = dataclasses.field(init=False, default=0)

    def __post_init__(self):
        self.twice = 2 * self.once


class Payment(BaseModel):
    cents: int


class CardPayment(Payment):
    card: str


class CashPayment(Payment): ...


class Box(BaseModel, Generic[T]):
    held: T


class Point(NamedTuple):
    x: int


class Size(TypedDict):
    width: int


class Colour(StrEnum):
    RED = "red"


class Mood(Enum):
    RED = "red"


class Level(IntEnum):
    HIGH = 2


class Summer(tzinfo):
    def utcoffset(self, moment):
        return moment and timedelta(hours=2 if moment.month == 7 else 1)

    def dst(self, moment):
        return None


class Checked(BaseModel):
    anything: Any = None
    payment: Payment | None = None

    @model_validator(mode="after")
    def check(self):
        return self


class Hidden(BaseModel):
    shown: int = 0
    scratch: list[int] = Field(default=[], exclude=True)
    _private: int = PrivateAttr(0)


class ByValue(BaseModel):
    model_config = ConfigDict(use_enum_values=True)

    mood: Mood = Mood.RED


def changed(value, **fields):
    for name, each in fields.items():
        setattr(value, name, each)
    return value


def stored(annotation, value):
    """What the next turn gets, which must also be what a reload gives."""
    model = create_model("State", field=(annotation, ...))
    form = StoredType(model, "it")
    loaded, row = form.store(model.model_construct(field=value), "The state")
    assert shape(form.load(row)) == shape(form.fit(row, "it")[0]) == shape(loaded)
    assert form.fit(row, "it")[1].zones == row.zones
    return loaded.field


def shape(value):
    """All that a program could tell two values apart by."""
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        return type(value), {name: shape(each) for name, each in vars(value).items()}
    if isinstance(value, dict):
        return type(value), [(shape(key), shape(each)) for key, each in value.items()]
    if isinstance(value, list | tuple | deque):
        return type(value), getattr(value, "maxlen", None), list(map(shape, value))
    if isinstance(value, set | frozenset):
        return type(value), sorted(map(repr, map(shape, value)))
    if isinstance(value, datetime):
        later = value + timedelta(days=182)
        return value.isoformat(), later.isoformat(), getattr(value.tzinfo, "key", None)
    return type(value), repr(value)


@dataclasses.dataclass
class Basket:
    def __post_init__(self):
        self.lines = []


class Sparse(BaseModel):
    tries: int = Field(5, exclude_if=lambda tries: tries == 0)


class Terse(BaseModel):
    limit: int | None = 5

    @model_serializer(mode="wrap")
    def _without_none(self, write):
        return {name: each for name, each in write(self).items() if each is not None}


BY_CENTS = AfterValidator(lambda all: sorted(all, key=lambda each: each.cents))
LOST = [
    (Sparse, Sparse(tries=0), "tries is left out"),
    (Terse, Terse(limit=None), "limit is left out"),
    (Annotated[list[Payment], BY_CENTS], [Payment(cents=2), CardPayment(cents=1, card="a")], "1 is a Card"),
    (Payment, CardPayment(cents=5, card="visa"), "field is a CardPayment, and would come back as a Payment"),
    (list[Payment], [Payment(cents=1), CashPayment(cents=5)], "field.1 is a CashPayment"),
    (Charge | Refund, Refund(500), "is a Refund, and would come back as a Charge"),
    (Meter, changed(Meter(), reads=7), "field.reads has init=False"),
    (Doubled, changed(Doubled(1), twice=7), "field.twice has init=False"),
    (Colour | Mood, Mood.RED, "is a Mood"),
    (Size, {"width": 1, "depth": 2}, "depth|Unexpected"),
    (Checked, changed(Checked(), payment=CardPayment(cents=5, card="visa")), "payment is a CardPayment"),
    (
        Annotated[list[Payment], AfterValidator(lambda all: all[-1:])],
        [Payment(cents=1), CashPayment(cents=2)],
        "Cash",
    ),
]
CHANGED_IN_STORAGE = [
    (Basket, changed(Basket(), lines=["tea"]), "lines is not a field"),
    (Annotated[float, AfterValidator(abs)], Decimal("12345678901234567.89"), "would be rounded"),
    (Any, NOON, "Name datetime in the annotation"),
    (Checked, Checked(anything=NOON), "anything is a datetime"),
    (dict[str, Any], {"a": {"b": (1, 2)}}, "field.a.b is a tuple"),
    (dict[str, Any], {"a": Payment(cents=1)}, "field.a is a Payment"),
    (dict, {7: 20}, "is a int, and would come back as a str"),
    (dict, {7: 20, "7": 1}, "would be dropped"),
    (set[Any], {NOON}, "is a datetime"),
    (Decimal | str, "1.5", "is a str, and would come back as a Decimal"),
    (str, Colour.RED, "is a Colour"),
    (int, Level.HIGH, "is a Level"),
    (dict[str, int], Counter(a=1), "is a Counter"),
    (dict[str, list[int]], defaultdict(list), "is a defaultdict"),
    (defaultdict[str, int], defaultdict(lambda: 5), "default_factory"),
    (deque[int], deque([1], maxlen=3), "maxlen"),
    (datetime, NOON.replace(tzinfo=Summer()), "would lose its time zone"),
    (time, time(9, tzinfo=BERLIN), "would lose its time zone"),
    (Annotated[float, PlainSerializer(round)], 1.25, "another value"),
]


@pytest.mark.parametrize(("annotation", "value", "told"), [*LOST, *CHANGED_IN_STORAGE])
def test_what_would_come_back_changed_is_refused_by_name(annotation, value, told):
    with pytest.raises(Refusal, match=told):
        stored(annotation, value)


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (float, 0, 0.0),
        (Basket, Basket(), Basket()),
        (
            Annotated[list[datetime], AfterValidator(sorted)],
            [NOON.astimezone(BERLIN) + timedelta(1), NOON.astimezone(LONDON)],
            [NOON.astimezone(LONDON), NOON.astimezone(BERLIN) + timedelta(1)],
        ),
        (Sequence[int], (1, 2), [1, 2]),
        (Box[int], Box(held=1), Box[int](held=1)),
        (Doubled, Doubled(2), Doubled(2)),
        (Point, Point(1), Point(1)),
        (Annotated[str, AfterValidator(str.lower)], "ADA", "ada"),
        (Annotated[str, StringConstraints(strip_whitespace=True)], " ada ", "ada"),
        (Annotated[str | None, AfterValidator(lambda text: text or None)], "", None),
        (Annotated[list[int], AfterValidator(lambda all: sorted(all)[-2:])], [3, 1, 2], [2, 3]),
        (Annotated[dict[str, int], AfterValidator(OrderedDict)], {"a": 1}, OrderedDict(a=1)),
        (Annotated[datetime, AfterValidator(lambda at: at.astimezone(UTC))], NOON.astimezone(LONDON), NOON),
        (Hidden, changed(Hidden(scratch=[1]), _private=1, shown=2), Hidden(shown=2)),
        (ByValue, changed(ByValue(), mood=Mood.RED), ByValue(mood="red")),
        (defaultdict[str, list[int]], defaultdict(list, a=[1]), defaultdict(list, a=[1])),
        (Counter[str], Counter(a=1), Counter(a=1)),
        (Any, {"a": [1, 2.5, None, True]}, {"a": [1, 2.5, None, True]}),
    ],
)
def test_coercion_validators_and_unstored_fields_are_no_loss(annotation, value, expected):
    assert shape(stored(annotation, value)) == shape(expected)


@pytest.mark.parametrize(
    "moment",
    [
        datetime(2026, 3, 29, 2, 30, tzinfo=BERLIN),  # A time that is skipped.
        datetime(2026, 10, 25, 2, 30, tzinfo=BERLIN, fold=1),
        NOON.astimezone(LONDON),
        NOON.astimezone(timezone(timedelta(hours=1), "CET")),
    ],
)
def test_a_datetime_keeps_its_zone(moment):
    back = stored(datetime, moment)
    assert (shape(back), back.tzname(), back.fold) == (shape(moment), moment.tzname(), moment.fold)


def message_of(annotation, value):
    return create_model(
        "Message", __base__=Synapse, __cls_kwargs__={"alias": "values.message"}, field=(annotation, ...)
    ).model_construct(field=value)


@pytest.mark.parametrize(("annotation", "value", "told"), LOST)
def test_a_message_drops_no_field_and_swaps_no_class(annotation, value, told):
    with pytest.raises(Refusal, match=told):
        dump_synapse(message_of(annotation, value))


def test_in_a_message_json_is_the_contract():
    value = Checked(anything={"at": NOON.astimezone(BERLIN), "pair": (1, Colour.RED), 7: Payment(cents=1)})
    body = json.loads(dump_synapse(message_of(Checked, value)))
    assert body["field"]["anything"] == {
        "at": "2026-01-05T13:00:00+01:00",
        "pair": [1, "red"],
        "7": {"cents": 1},
    }


class Generator:
    """Makes an annotation with a value that fits it. Some of those would not survive JSON."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.is_tricky = False

    def make(self, depth):
        if self.random.random() < 0.06:
            self.is_tricky = True
            return self.random.choice(LOST + CHANGED_IN_STORAGE)[:2]
        if depth == 0 or self.random.random() < 0.15:
            return self.leaf()
        (kind, value), (other_kind, other) = self.make(depth - 1), self.make(depth - 1)
        key_kind, key = self.leaf(is_key=True)
        match self.random.randrange(8):
            case 0:
                return list[kind], [value, value]
            case 1:
                return tuple[kind, other_kind], (value, other)
            case 2:
                return dict[key_kind, kind], {key: value}
            case 3:
                return tuple[deque[kind], frozenset[key_kind]], (deque([value]), frozenset([key]))
            case 4:
                return kind | None, value
            case 5:
                made = dataclasses.make_dataclass("Data", [("a", kind), ("b", other_kind)], frozen=True)
                return made, made(value, other)
            case 6:
                first = create_model("First", kind=(Literal["first"], "first"), a=(kind, ...))
                second = create_model("Second", kind=(Literal["second"], "second"), a=(other_kind, ...))
                return first | second, second.model_construct(a=other)
        made = create_model("Model", __config__=ConfigDict(frozen=True), a=(kind, ...), b=(other_kind, ...))
        return made, made.model_construct(a=value, b=other)

    def leaf(self, is_key=False):
        random = self.random
        moment = NOON + timedelta(
            hours=random.randrange(2) * random.randrange(9000), microseconds=random.randrange(2)
        )
        values = [
            random.randrange(-(10**30), 10**30),
            random.choice(["", "é", "null", "2026-01-05T12:00:00Z"]),
            Decimal(random.randrange(10**20)).scaleb(-2),
            moment.date(),
            UUID(int=random.getrandbits(128)),
            Colour.RED,
            *(moment.astimezone(zone) for zone in (UTC, BERLIN, PARIS, LONDON, timezone(timedelta(hours=1)))),
            moment.replace(tzinfo=None),
        ]
        if not is_key:
            values += [
                random.random() * 1e-5,
                True,
                timedelta(seconds=random.random() * 1e6),
                Mood.RED,
                Point(1),
            ]
            if random.random() < 0.05:
                return Path, Path("a/b")
        return type(value := random.choice(values)), value


@pytest.mark.parametrize("first_seed", range(0, 600, 150))
def test_a_generated_value_comes_back_the_same_or_is_refused_for_cause(first_seed):
    endings = Counter()
    for seed in range(first_seed, first_seed + 150):
        generator = Generator(seed)
        annotation, value = generator.make(3)
        try:
            assert shape(stored(annotation, value)) == shape(value), seed
            endings["kept"] += 1
        except Refusal:
            assert generator.is_tricky, seed
            endings["refused"] += 1
    assert min(endings["kept"], endings["refused"]) > 20


class Plan(BaseModel):
    first: datetime = datetime(2026, 3, 28, 9, tzinfo=BERLIN)
    second: datetime | None = None
    payment: Payment | None = None


class Paid(Synapse, alias="values.paid"):
    payment: Payment


class Planner(Neuron[Plan], alias="values.planner"):
    by_name: DurableMap[str, datetime]
    payments: DurableList[Payment]

    @capability
    def plan(self) -> None:
        self.state.second = self.by_name["a"] = self.state.first.astimezone(PARIS)

    @capability
    def zones(self) -> list[str]:
        return [each.tzinfo.key for each in (self.state.first, self.state.second, self.by_name["a"])]

    @capability
    def lose(self, where: str) -> Payment:
        card = CardPayment(cents=5, card="visa")
        if where == "state":
            self.state.payment = card
        elif where == "collection":
            self.payments.append(card)
        elif where == "send":
            self.send(self.id, Paid(payment=card))
        return card if where == "result" else Payment(cents=5)

    @capability
    def take(self, payment: Payment) -> None: ...

    @handles
    def paid(self, paid: Paid) -> None: ...


@upgrades(lambda fields: {"start": fields.pop("first")} | fields)
class LaterPlan(BaseModel):
    start: datetime | None = None
    second: datetime | None = None
    payment: Payment | None = None


class LaterPlanner(Neuron[LaterPlan], alias="values.planner"):
    by_name: DurableMap[str, datetime]


@ON_BOTH
def test_zones_outlast_restarts_and_upgrades_and_stay_out_of_the_json(simulate):
    simulation = simulate(Planner)
    brain = simulation.client()
    planner = brain.get(Planner, "a")
    planner.call(Planner.plan)
    simulation.restart()
    assert planner.call(Planner.zones) == ["Europe/Berlin", "Europe/Paris", "Europe/Paris"]
    assert planner.state().second.tzinfo is PARIS
    ((state, value),) = brain.sql("select state, value from neurons join items using (neuron)")
    moment = "2026-03-28T09:00:00+01:00"
    assert (json.loads(state), json.loads(value)) == (
        {"first": moment, "second": moment, "payment": None},
        moment,
    )
    simulation.restart(LaterPlanner)
    later = brain.get(LaterPlanner, "a").state()
    assert (later.start.tzinfo, later.second.tzinfo) == (BERLIN, PARIS)


@pytest.mark.parametrize(
    ("where", "named"),
    [
        ("state", "planner: payment"),
        ("collection", r"payments\['0'\]"),
        ("send", "paid: payment"),
        ("result", "lose: it"),
    ],
)
def test_a_turn_that_would_lose_a_field_fails_and_keeps_its_input(simulate, where, named):
    brain = simulate(Planner).client()
    with pytest.raises(
        HandlerFailed, match=f"{named}.* is a CardPayment.*Name CardPayment in the annotation"
    ):
        brain.get(Planner, "a").call(Planner.lose, where)
    assert brain.sql("select count(*) from dead_letters") == [(1,)]


def test_a_script_cannot_send_what_would_lose_a_field(simulate):
    planner, card = simulate(Planner).client().get(Planner, "a"), CardPayment(cents=5, card="visa")
    for send in (lambda: planner.send(Paid(payment=card)), lambda: planner.call(Planner.take, card)):
        with pytest.raises(Refusal, match="payment is a CardPayment"):
            send()
