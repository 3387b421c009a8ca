"""What the console reads, on both databases."""

import sys

import notes
import pytest
import workshop
from notes import Diary, Note

from brain import AsyncBrain, Module, Refusal
from brain._console.pages import file_in, gather_pages
from brain._gateway.caller import authenticate
from brain._gateway.operations import survey
from brain.modules.execution.listing import list_executions
from brain.testing import Simulation
from brain.testing._simulation import _OWNER


@pytest.fixture
def simulation(brain_database):
    with Simulation(notes, workshop, database=brain_database) as running:
        yield running


def owner_of(simulation):
    """A client for code that runs on the simulation's own loop."""
    return AsyncBrain._over(simulation._connection(_OWNER, None))


def caller_of(simulation, username):
    return simulation._driver.run(authenticate(simulation._gateway, simulation._tokens[username]))


def test_a_survey_counts_and_lists_only_what_its_member_may_see(simulation, monkeypatch):
    monkeypatch.setattr(survey, "NEURONS_PER_PAGE", 2)
    ada, bob = (simulation.client(name, role="builder") for name in ("ada", "bob"))
    flow = ada.get(Diary, "Secret").send(Note(text="refuse"))
    ada.get(Diary, "ours", scope="workspace").send(Note())
    # A shared neuron may have a name that looks private.
    for name in ("a", "b_%", f"{'0' * 32}.c"):
        bob.get("notes.notebook", name).send(Note())
    bob.settle()

    def names(caller, neuron_type, search="", page=0):
        found = run(survey.find_neurons(caller, neuron_type, search, page))
        return [each["neuron"].partition("/")[2][-6:] for each in found["neurons"]], found["total"]

    run = simulation._driver.run
    hers, his = caller_of(simulation, "ada"), caller_of(simulation, "bob")
    for caller, diaries in ((hers, 2), (his, 1)):
        counts = {each["type"]: each["neurons"] for each in run(survey.count_types(caller))}
        assert (counts["notes.diary"], counts["notes.notebook"], counts["notes.vault"]) == (diaries, 3, 0)
        traffic = {each["target_type"]: each for each in run(survey.count_traffic(caller, 60))["traffic"]}
        assert (traffic["notes.diary"]["deliveries"], traffic["notes.diary"]["failed"]) == (
            diaries,
            diaries - 1,
        )
    assert names(hers, None, "sECRET") == (["Secret"], 1) and names(his, None, "secret") == ([], 0)
    assert names(his, None, "_%") == (["b_%"], 1)
    assert [names(his, "notes.notebook", page=page) for page in (0, 1)] == [
        (["0000.c", "a"], 3),
        (["b_%"], 3),
    ]
    assert [each["correlation_id"] for each in run(survey.find_flows(hers, "", True))] == [flow]
    assert (
        run(survey.find_flows(his, "", True)) == []
        and len(run(survey.find_flows(his, "NOTES.NOTE", False))) == 4
    )
    monkeypatch.setattr(survey, "FLOWS_LISTED_PER_ALIAS", 1)
    assert [each["alias"] for each in run(survey.find_flows(his, "", False))].count("notes.note") == 1
    assert run(survey.describe_neuron(his, "notes.diary/Secret"))["turns"] == 0


def test_a_flow_is_listed_by_its_input_and_not_by_a_call_that_it_awaited(simulation):
    surface = {"surface_key": "s", "title": "S", "elements": [{"kind": "chart", "element": "air"}]}
    simulation.client("ada").get("ui.surface/desk").ask("ui.open-surface", surface)
    flows = simulation._driver.run(survey.find_flows(caller_of(simulation, "ada"), "desk", False))
    assert [each["alias"] for each in flows] == ["ui.open-surface"]


def test_executions_are_listed_for_their_member_with_those_that_need_a_person_first(simulation):
    ada, bob = (simulation.client(name, role="builder") for name in ("ada", "bob"))
    workshop.sell.start(ada, "lost lamp", name="Lamp").wait()
    shared = workshop.sell.start(bob, "desk", name="desk", scope="workspace")
    shared.wait()
    shared.unblock()
    shared.result()

    def listed(username, show="all", search=""):
        member = caller_of(simulation, username).id
        found = run(list_executions(system, member, show, search, 0))
        return [each["name"] for each in found["executions"]], found["counts"]

    run, system = simulation._driver.run, owner_of(simulation)
    assert listed("ada") == (["Lamp", "desk"], {"needs-person": 1, "succeeded": 1})
    assert listed("bob") == (["desk"], {"succeeded": 1})
    assert listed("ada", "succeeded")[0] == ["desk"] and listed("ada", search="lAM")[0] == ["Lamp"]


@pytest.mark.parametrize(
    ("pages", "told"),
    [
        ({"Gone": "gone.js"}, "there is no file gone.js"),
        ({"Twin": "members.js"}, "the page Members has the name members too"),
        ({"Source": "shop.py"}, "followed by .js"),
        (["shelves.js"], "must be a dict by title"),
    ],
)
def test_a_wrong_page_is_explained_and_takes_no_other_with_it(tmp_path, monkeypatch, pages, told):
    for name in ("shelves.js", "members.js", "shop.py"):
        (tmp_path / name).touch()
    monkeypatch.setattr(sys.modules[__name__], "__file__", str(tmp_path / "shop.py"))
    found, [problem] = gather_pages([Module("wrong", pages=pages), Module("shop", pages={"S": "shelves.js"})])
    assert [page.name for page in found[:3]] == ["overview", "shelves", "neurons"]
    assert "module wrong" in problem and told in problem


@pytest.mark.parametrize(
    "name", ["shop.py", "brain.toml", "../outer.js", "inner/deep.js", "a\0.js", "a" * 300 + ".js"]
)
def test_only_scripts_styles_and_pictures_beside_a_page_are_served(tmp_path, name):
    (folder := tmp_path / "pages").joinpath("inner").mkdir(parents=True)
    for each in ("shelves.js", "shop.py", "brain.toml", "../outer.js", "inner/deep.js"):
        (folder / each).touch()
    assert file_in(folder, "shelves.js") == folder / "shelves.js"
    with pytest.raises(Refusal, match="no file"):
        file_in(folder, name)
