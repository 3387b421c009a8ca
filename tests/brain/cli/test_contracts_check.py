import json
import sys
from pathlib import Path

import pytest

from brain._cli.main import main

SHOP = '''
from typing import Literal
from pydantic import BaseModel, Field
from brain import DurableMap, Neuron, Request, Synapse, capability, handles, upgrades

class Part(BaseModel):
    title: str = "x"
    parts: list["Part"] = []

class Paid(Synapse, alias="shop.paid"):
    """Money came."""
    cents: int
    way: Literal["card", "cash"] = "card"
    part: Part | None = None

class Pay(Request[Paid], alias="shop.pay"):
    cents: int = Field(ge=0)

class Till(BaseModel):
    total: int = 0
    best: Part = Part()

class Shop(Neuron[Till], alias="shop.shop"):
    rows: DurableMap[str, int]

    @handles(emits=[Paid])
    def pay(self, pay: Pay) -> Paid: ...

    @capability
    def refund(self, amount: int) -> bool: ...
'''


@pytest.fixture
def contracts(capsys, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(source, *arguments):
        Path("checked_shop.py").write_text(source)
        try:
            return main(["contracts", *arguments, "checked_shop.py"]), "".join(capsys.readouterr())
        finally:
            sys.modules.pop("checked_shop", None)

    assert run(SHOP, "check")[1].endswith("Make it with `brain contracts save`.\n")
    assert run(SHOP, "save") == (0, "saved 3 contracts to contracts.json\n")
    return run


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"shop.paid"', '"shop.payed"', "shop.paid: it was removed or renamed"),
        ('"shop.shop"', '"shop.store"', "shop.shop: it was removed or renamed"),
        ("    cents: int\n", "    euros: int = 0\n", "shop.paid: the field cents was removed or renamed"),
        ("    cents: int\n", "    cents: int\n    tip: int\n", "the field tip was added with no default"),
        ("    cents: int\n", "    cents: str\n", "the type of cents changed from integer to string"),
        ("    cents: int\n", "    cents: int | None\n", "from integer to integer or null"),
        ('"cash"] = "card"', '"cash"]', "the field way lost its default"),
        ('"cash"] = "card"', '"cash"] = "cash"', 'the default of way changed from "card" to "cash"'),
        ('"cash"]', '"cash", "gold"]', "the enum of way changed"),
        ("ge=0", "ge=1", "shop.pay: the minimum of cents changed from 0 to 1"),
        ('title: str = "x"', 'name: str = "x"', "shop.paid: the field part.title was removed"),
        ("total: int", "sum: int", "shop.shop: the field state.total was removed"),
        ("[str, int]", "[str, float]", "the type of rows changed from integer to number"),
        ("    rows: DurableMap[str, int]\n", "", "its rows was removed"),
        ("def refund", "def repay", "its capability refund was removed"),
        ("amount: int", "amount: int, why: str", "the field refund.arguments.why was added"),
        ("-> bool", "-> str", "the type of refund.result changed"),
        ("emits=[Paid]", "emits=[]", "it no longer emits shop.paid"),
        ('"shop.shop"', '"shop.shop", private=True', "it was shared, and is private"),
        ('"shop.pay")', '"shop.pay", least_role="admin")', "its least role rose from viewer to admin"),
    ],
)
def test_a_breaking_change_fails_and_is_named(contracts, old, new, told):
    saved = Path("contracts.json").read_text()
    for action in ("check", "save"):
        code, printed = contracts(SHOP.replace(old, new), action)
        assert code == 1 and told in printed, printed
    assert Path("contracts.json").read_text() == saved


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Part", "Piece"),
        ("Paid", "Settled"),
        ("Money came.", "It was paid."),
        ('["card", "cash"]', '["cash", "card"]'),
        ("Part | None", "None | Part"),
        ("    cents: int\n", "    cents: int\n    tip: int = 0\n"),
        ('title: str = "x"', 'title: str = "x"\n    grams: int = 0'),
        ("amount: int", "amount: int, why: str = ''"),
        ("class Till", 'class Left(Synapse, alias="shop.left"): ...\nclass Till'),
        ("class Till(BaseModel):\n    total", "@upgrades(lambda old: {})\nclass Till(BaseModel):\n    sum"),
    ],
)
def test_a_harmless_change_passes(contracts, old, new):
    assert old in SHOP
    code, printed = contracts(SHOP.replace(old, new), "check")
    assert code == 0, printed


def test_a_version_never_falls_and_force_starts_anew(contracts):
    assert contracts(SHOP.replace("class Pay(", "@upgrades(lambda old: old)\nclass Pay("), "save")[0] == 0
    assert "fell from 2 to 1" in contracts(SHOP, "check")[1]
    assert contracts(SHOP, "save", "--force")[0] == 0
    assert contracts(SHOP, "check") == (0, "no breaking change in 3 contracts\n")


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD", "[]", json.dumps({"format": 1, "modules": [{}]})])
def test_a_damaged_snapshot_does_not_pass(contracts, text):
    Path("contracts.json").write_text(text)
    code, printed = contracts(SHOP, "check")
    assert code == 1 and "is not a snapshot" in printed
