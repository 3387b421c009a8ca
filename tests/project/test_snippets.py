"""The manual's examples, run as a reader would run them."""

import json
import re
import shlex
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import pytest
from manual import all_blocks, blocks, follow
from running import ROOT
from serving import Served

from brain.testing import Simulation
from brain.testing._faults import Fault

pytestmark = pytest.mark.real_brain


def test_the_readme():
    (_, first), *rest = all_blocks(ROOT / "README.md")
    # test_demo.py runs the one, and this is the other.
    assert [shlex.split(line, comments=True) for line in first.splitlines()] == [
        ["uv", "run", "brain", "demo"],
        ["uv", "run", "pytest"],
    ]
    with ExitStack() as stack:
        assert follow(rest, stack, flags=())


def test_the_tutorial_and_the_pages_that_use_its_bank():
    with ExitStack() as stack:
        up = follow(all_blocks(ROOT / "docs/tutorial.md") + all_blocks(ROOT / "docs/loading.md"), stack)
        with up.client() as brain:
            check_queries(brain, but="PostgreSQL")


def check_queries(brain, but):
    queries = [query for query in blocks(ROOT / "docs/sql.md", "sql") if not query.startswith(f"-- {but}")]
    assert queries and [query for query in queries if not brain.sql(query)] == []


def test_the_queries_on_postgresql(postgres):
    Path("tutorial_bank.py").write_text(blocks(ROOT / "docs/tutorial.md", "python")[0])
    with Simulation("tutorial_bank.py", database=postgres.url(), start=datetime.now(UTC)) as simulation:
        brain = simulation.client()
        brain.get("bank.account/eve").call("freeze")
        brain.get("bank.account/ada").send("bank.deposit", {"cents": 5})
        brain.get("bank.account/ada").ask("bank.transfer", {"to": "eve", "cents": 5})
        brain.settle()
        check_queries(brain, but="SQLite")


def test_the_manual_explains_every_fault():
    text = (ROOT / "docs/testing.md").read_text()
    assert [name for name in get_args(Fault) if not re.search(rf"`{name}\b", text)] == []


def test_the_page_on_writing_modules():
    with ExitStack() as stack:
        assert follow(all_blocks(ROOT / "docs/modules.md"), stack)


def test_the_page_on_testing():
    with ExitStack() as stack:
        follow(all_blocks(ROOT / "docs/testing.md"), stack)


def test_the_page_on_debugging():
    with ExitStack() as stack:
        assert follow(all_blocks(ROOT / "docs/debugging.md"), stack)


def test_links_between_pages_lead_somewhere():
    links = [
        (page, *link)
        for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md", "benchmarks/README.md")
        for page in ROOT.glob(pattern)
        for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    for page, file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), f"{page.name} links to {file}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{page.name} links to {file}#{anchor}"


def test_the_history_page():
    with ExitStack() as stack:
        up = follow(all_blocks(ROOT / "docs/history.md"), stack)
        first = up.json("journal", "tix.booking/7", "--direction", "incoming")[0]
        assert [each["body"] for each in up.json("why", first["synapse_id"])] == [{"cents": 500}]
        assert up.json("why", "tix.booking/7", "1") == up.json("why", first["synapse_id"])
        assert "give the number of an incoming entry" in up.run("why", "tix.booking/7").stderr
        assert "has no incoming entry 99" in up.run("why", "tix.booking/7", "99").stderr
        assert "There is no tix.booking/*" in up.run("pause", "tix.booking/*").stderr
        assert "It did not exist" in up.run("pause", "tix.booking/typo").stderr
        debugged = up.run(
            "replay", "tix.booking/7", "--since", "2020-01-01", "--pdb", "2", input="p self.state, pay\nc\n"
        )
        assert "(Seat(status='paid', paid=500), Pay(cents=250))" in debugged.stdout, debugged.stderr
        Path("tickets.py").write_text(
            Path("tickets.py").read_text().replace("self.state.paid +=", "print(1); self.state.paid +=")
        )
        checked = up.run("replay", "tix.booking", "--since", "2020-01-01", "--json")
        assert (checked.returncode, json.loads(checked.stdout)["differences"][0]["sequence"]) == (1, 2)
        assert "is not paused" in up.run("replay", "tix.booking/7", "--apply").stderr

        http = Served(up).operator
        found = http.get("/brain/find", type="tix.booking", where='{"status": "paid"}')
        assert found == {
            "neurons": [{"neuron": "tix.booking/7", "name": "7", "state": {"status": "paid", "paid": 750}}],
            "next_page": None,
        }
        for when in (
            {"at_sequence": 1},
            {"at": first["at"].replace("Z", "999Z")},
        ):
            assert http.get("/brain/state", neuron="tix.booking/7", **when)["state"]["paid"] == 500
        page = http.get(
            "/brain/journal",
            neuron="tix.booking/7",
            direction="incoming",
            contains="CENTS",
            before_sequence=2,
        )
        assert [entry["sequence"] for entry in page["entries"]] == [1]
    with Simulation("meters.py") as simulation:
        simulation.client().get("meters.meter/a").send("meters.used", {"kind": "gas", "amount": 2})
        simulation.advance(1)
        assert simulation.client().sql("select kind, amount_mean from hourly_usage") == [("gas", 2.0)]
