from datetime import timedelta

import pytest
from notes import Archive, Note, Notebook, Noted, Write
from pydantic import BaseModel, Field

from brain import Connection, Failed, Module, Neuron, Refusal, Synapse, handles


def words(noted: Noted) -> list[Note]:
    if noted.text == "boom":
        raise ZeroDivisionError
    return [Note(text=word) for word in noted.text.split()]


class Short(Synapse, alias="graph.short"):
    text: int


class Reader(Neuron, alias="graph.reader"):
    @handles
    def short(self, short: Short) -> None: ...


@pytest.fixture
def simulation(simulate):
    return simulate(Notebook, Archive, Reader, Module("extras", transforms={"words": words}))


@pytest.fixture
def brain(simulation):
    return simulation.client()


def write(brain, name, text, **fields):
    brain.get(Notebook, name).send(Note(text=text, **fields))
    brain.settle()


def archived(brain):
    names = brain.sql("select name from neurons where type = 'notes.archive'")
    return {name: brain.get(Archive, name).state().texts for (name,) in names}


def test_connections_change_while_the_brain_runs(simulation, brain):
    write(brain, "a", "before")
    connected = brain.connect("notes.notebook/a", Noted, "notes.archive/x")
    write(brain, "a", "during")
    write(brain, "b", "elsewhere")
    simulation.restart()
    write(brain, "a", "still")
    assert [brain.disconnect(connected.connection_id) for _ in range(2)] == [True, False]
    write(brain, "a", "after")
    assert archived(brain) == {"x": ["during", "still"]}
    assert [entry.outcome for entry in brain.get(Notebook, "a").outgoing()] == [
        "unrouted",
        None,
        None,
        "unrouted",
    ]


def test_a_host_that_was_not_told_still_uses_the_new_graph(simulation, brain):
    write(brain, "a", "before")
    simulation.advance(5)
    assert [neuron["actor"] for neuron in brain.status()["neurons"]] == ["notes.notebook/a"]
    write(brain, "a", "cached")
    brain.connect("notes.notebook/a", Noted, "notes.archive/x")
    write(brain, "a", "after")
    assert archived(brain) == {"x": ["after"]}


def test_wildcards_and_placeholders(brain):
    brain.connect("notes.notebook/*", Noted, "notes.archive/of {name}")
    brain.connect("notes.notebook/*", Noted, "notes.archive/{body.topic}")
    write(brain, "a/b", "one", topic="{name}")
    write(brain, "*", "two", topic="work")
    assert archived(brain) == {"of a/b": ["one"], "{name}": ["one"], "of *": ["two"], "work": ["two"]}


def test_each_synapse_that_a_transform_makes_names_its_own_target(brain):
    brain.connect("notes.notebook/a", Noted, "notes.notebook/{body.topic} {output.text}", transform="words")
    write(brain, "a", "one two one", topic="x")
    assert [brain.get(Notebook, name).state().texts for name in ("x one", "x two")] == [
        ["one", "one"],
        ["two"],
    ]


def test_a_route_that_keeps_failing_is_logged_once_a_minute_and_journaled_each_time(
    simulation, brain, caplog
):
    brain.connect("notes.notebook/*", Noted, "notes.archive/{body.topic}")
    for name in "abc":
        write(brain, name, "text", topic="")
    simulation.advance(seconds=61)
    write(brain, "a", "text", topic="")
    assert caplog.text.count("1 to 256 bytes") == 2
    assert brain.sql("select count(*) from incoming where alias = 'db.route-outcome'") == [(4,)]


def test_the_same_id_replaces_and_expiry_is_journaled(simulation, brain):
    for target, hours in (("x", 1), ("y", 2)):
        expiry = simulation.now + timedelta(hours=hours)
        brain.connect(
            "notes.notebook/a", Noted, f"notes.archive/{target}", connection_id="c", expires_at=expiry
        )
    simulation.advance(minutes=90)
    write(brain, "a", "in time")
    simulation.advance(hours=1)
    write(brain, "a", "too late")
    assert archived(brain) == {"y": ["in time"]}
    assert brain.sql("select * from connections") == []
    assert brain.sql("select body ->> 'reason' from outgoing where alias = 'db.disconnected'") == [
        ("expired",)
    ]


def test_a_mapping_reshapes_and_names_the_original_as_its_cause(brain):
    brain.connect(
        "notes.notebook/a", Noted, "notes.notebook/b", transform='to: notes.note { topic = "a, b}" }'
    )
    brain.connect("notes.notebook/a", Noted, "notes.notebook/c", transform="to:notes.note{text=topic}")
    write(brain, "a", "hello", topic="work")
    original = next(brain.get(Notebook, "a").outgoing())
    (mapped,) = brain.get(Notebook, "b").incoming()
    assert mapped.synapse == Note(text="hello", topic="a, b}")
    assert (mapped.source, mapped.causation_id) == ("notes.notebook/a", original.synapse_id)
    assert mapped.correlation_id == original.correlation_id
    assert brain.get(Notebook, "c").state().texts == ["work"]


def test_a_function_may_yield_any_number_and_a_failing_route_harms_no_other(brain):
    brain.connect("notes.notebook/a", Noted, "notes.notebook/b", transform="words")
    brain.connect("notes.notebook/a", Noted, "notes.archive/{body.topic}")
    for text, topic in (("one two", "x"), ("", "x"), ("boom", "x"), ("three", "")):
        write(brain, "a", text, topic=topic)
    assert brain.get(Notebook, "b").state().texts == ["one", "two", "three"]
    assert archived(brain) == {"x": ["one two", "", "boom"]}
    reasons = [entry.body["reason"] for entry in brain.get(Notebook, "a").incoming("db.route-outcome")]
    assert ["ZeroDivisionError" in reasons[0], "1 to 256 bytes" in reasons[1], len(reasons)] == [
        True,
        True,
        2,
    ]


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        ({"connection_id": ""}, "id must have 1 to 256 bytes"),
        ({"source": "notes.notbook/a"}, "Did you mean notes.notebook"),
        ({"source": "notes.notebook"}, "type/name"),
        ({"source": "notes.notebook/a*"}, "no pattern"),
        ({"source": "notes.notebook/{name}"}, "no pattern"),
        ({"transform": words}, "A transform is a name"),
        ({"synapse": "notes.notd"}, "Did you mean notes.note"),
        ({"synapse": Note}, "never emits notes.note.*Choose from: notes.noted"),
        ({"target": "notes.notebook/b"}, "does not handle notes.noted.*notes.write"),
        ({"target": "db.synapse-graph/main"}, "cannot be the target"),
        ({"target": "notes.archive/*"}, "Only a source"),
        ({"target": "notes.archive/{body.topc}"}, "Did you mean topic"),
        ({"target": "notes.archive/{output.count}", "transform": "words"}, "notes.note has no field count"),
        ({"target": "notes.archive/{output}"}, "Use {name}"),
        ({"target": "notes.archive/{source}"}, "Use {name}"),
        ({"expires_at": "2001-01-01T00:00:00Z"}, "in the past"),
        ({"transform": "wrds"}, "Did you mean words"),
        ({"transform": "words"}, "does not handle notes.note"),
        ({"transform": "to:notes.noted{txt=text}"}, "has no field txt"),
        ({"transform": "to:notes.noted{text=txt}"}, "has no field txt"),
        ({"transform": "to:notes.noted{text=text,text=topic}"}, "twice"),
        ({"transform": "to:notes.noted{text=count}"}, "count is integer, but text"),
        ({"transform": "to:notes.noted{count=1.5}"}, "count is wrong"),
        ({"transform": "to:notes.noted{text=text,}"}, "cannot be read"),
        ({"transform": "to:notes.texts"}, "Nothing fills the field texts"),
        ({"transform": "to:graph.short", "target": "graph.reader/r"}, "text is string, but"),
    ],
)
def test_a_connection_that_could_not_work_is_refused(brain, changed, told):
    arguments = {"source": "notes.notebook/a", "synapse": Noted, "target": "notes.archive/x"} | changed
    with pytest.raises(Refusal, match=told):
        brain.connect(**arguments)
    assert brain.sql("select * from connections") == []


def test_a_cycle_is_accepted_with_a_warning(brain):
    first = brain.connect("notes.notebook/a", Noted, "notes.notebook/b", transform="to:notes.note")
    second = brain.connect("notes.notebook/b", Noted, "notes.notebook/a", transform="to:notes.note")
    assert (len(first.warnings), len(second.warnings)) == (0, 1)


def test_a_connection_that_may_double_a_declared_one_gets_a_warning(simulate):
    declared = Connection("notes.notebook/*", Noted, "notes.notebook/{name}-copy", transform="to:notes.note")
    brain = simulate(Notebook, Module("copies", connections=[declared])).client()
    made = brain.connect("notes.notebook/a", Noted, "notes.notebook/b", transform="to:notes.note")
    assert "may arrive twice" in made.warnings[-1]


def test_a_declared_connection_lasts_as_long_as_its_declaration(simulate):
    declared = Connection("notes.notebook/*", Noted, "notes.archive/all", connection_id="all")
    simulation = simulate(Notebook, Archive, Module("wiring", connections=[declared]))
    brain = simulation.client()
    brain.get(Notebook, "a").ask(Write(text="wired"))
    assert brain.sql("select connection_id, module from connections") == [("all", "wiring")]
    with pytest.raises(Refusal, match="A module declares"):
        brain.disconnect("all")
    simulation.restart(Notebook, Archive)
    write(brain, "a", "unwired")
    assert archived(brain) == {"all": ["wired"]}
    assert brain.sql("select * from connections") == []


def test_only_a_broadcast_handler_hears_without_a_connection(simulate):
    class Heard(BaseModel):
        sources: list[str] = []

    class Ear(Neuron[Heard], alias="graph.ear"):
        @handles(broadcast="main")
        def hear(self, noted: Noted) -> None:
            self.state.sources.append(self.envelope.source.partition("/")[0])

    brain = simulate(Notebook, Archive, Ear).client()
    write(brain, "a", "one")
    brain.emit(Noted(text="two"))
    brain.settle()
    assert brain.get(Ear, "main").state().sources == ["notes.notebook", "db.client"]
    assert archived(brain) == {}


def test_a_scripts_facts_can_be_a_source(brain):
    brain.connect("db.client/script", Noted, "notes.archive/x")
    brain.emit("notes.noted", {"text": "from a script"})
    brain.settle()
    assert archived(brain) == {"x": ["from a script"]}


def test_a_source_hears_what_it_emitted_fail_whatever_a_transform_made_of_it(simulate):
    class Heard(BaseModel):
        failures: list[str] = []

    class Source(Neuron[Heard], alias="graph.source"):
        @handles(emits=[Noted])
        def note(self, note: Note) -> None:
            self.emit(Noted(text=note.text, topic="", count=0))

        @handles
        def undo(self, failed: Failed[Noted]) -> None:
            self.state.failures.append(f"{failed.original.text} {failed.receiver} {failed.reason}")

    class Picky(Neuron, alias="graph.picky"):
        @handles
        def short(self, short: Short) -> None:
            raise Refusal("conflict", f"{short.text} is too few.")

    simulation = simulate(Source, Picky)
    brain = simulation.client()
    brain.connect("graph.source/a", Noted, "graph.picky/b", transform="to:graph.short{text=count}")
    brain.get(Source, "a").send(Note(text="hello"))
    simulation.restart()
    brain.settle()
    assert brain.get(Source, "a").state().failures == ["hello graph.picky/b 0 is too few."]


def test_a_mapping_copies_a_field_whose_alias_differs(simulate):
    class Sold(Synapse, alias="graph.sold"):
        currency: str = Field(alias="ccy")

    class Credit(Synapse, alias="graph.credit"):
        currency: str = Field("USD", alias="Currency")

    class Till(Neuron, alias="graph.till"):
        @handles(emits=[Sold])
        def sell(self, sold: Sold) -> None:
            self.emit(sold)

        @handles
        def credit(self, credit: Credit) -> None: ...

    brain = simulate(Till).client()
    brain.connect(Till.at("a"), Sold, Till.at("b"), transform="to:graph.credit")
    brain.get(Till, "a").send(Sold(ccy="EUR"))
    brain.settle()
    assert [entry.synapse.currency for entry in brain.get(Till, "b").incoming()] == ["EUR"]
