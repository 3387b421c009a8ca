import inspect

import pytest

from brain import Brain, Handle
from brain.commands import Commands


@pytest.fixture
def commands():
    commands = Commands("shop", "A shop.")
    commands.add_argument("--verbose", action="store_true")
    commands.add("list", "listing", "list the orders")
    argument = commands.add("put", "putting", "put one", "data")
    argument("name")
    argument("note", nargs="?")
    return commands


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", {"run": "listing", "json": False, "verbose": False}),
        ("--json", {"run": "listing", "json": True}),
        ("put a --data d b", {"run": "putting", "name": "a", "note": "b", "data": "d"}),
        ("put -- -a -b", {"name": "-a", "note": "-b"}),
        ("--verbose put a", {"run": "putting", "verbose": True}),
    ],
)
def test_arguments_are_read_as_they_were_meant(commands, given, expected):
    assert vars(commands.parse(given.split())).items() >= expected.items()


def test_a_misspelt_shared_option_is_named(commands):
    with pytest.raises(ValueError, match=r"'jsn'.*data, database, json"):
        commands.add("get", None, "get one", "data jsn")


def test_blocking_methods_have_their_own_names_and_keywords():
    assert Brain.sql.__qualname__ == "Brain.sql"
    assert {"after", "limit", "follow"} <= inspect.signature(Handle.incoming).parameters.keys()
