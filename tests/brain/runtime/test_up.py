"""One real brain, used from its command line and from scripts."""

import csv
import io
import json
import os
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from notes import Archive, Note, Notebook, Read, Vault, Write
from running import BRAIN, SUPPORT, Up, wait_until
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from brain import Brain, Pending, Refusal, Unavailable
from brain._protocol import frames

pytestmark = pytest.mark.real_brain


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def up(request, tmp_path_factory):
    flags = ["--placement", "shared"]
    if request.param == "postgresql":
        flags += ["--database", request.getfixturevalue("postgres").new_database()]
    with Up(tmp_path_factory.mktemp("up"), SUPPORT / "notes.py", *flags) as started:
        yield started


@pytest.fixture
def brain(up):
    with up.client() as client:
        yield client


def test_send_ask_journal_and_trace(up):
    assert up.run("connect", "notes.notebook/cli", "notes.noted", "notes.archive/{name}").returncode == 0
    (sent,) = up.json("send", "notes.notebook/cli", "notes.note", '{"text": "hi \\u001b[31m"}')
    assert up.json("ask", "notes.notebook/cli", "notes.read") == [{"texts": ["hi \x1b[31m"]}]
    entries = up.json("journal", "notes.notebook/cli", "--direction", "incoming", "--alias", "notes.note")
    assert [(entry["sequence"], entry["synapse_id"]) for entry in entries] == [(1, sent["synapse_id"])]
    wait_until(lambda: up.json("sql", "select 1 from incoming where neuron = 'notes.archive/cli'"))

    lines = up.run("trace", sent["synapse_id"]).stdout.splitlines()
    assert [len(line) - len(line.lstrip()) for line in lines] == [0, 2, 4, 6]
    assert [line.split()[1] for line in lines] == [
        "notes.note",
        "notes.notebook/cli",
        "notes.noted",
        "notes.archive/cli",
    ]
    shown = up.run("sql", "select body ->> 'text' from incoming where neuron = 'notes.archive/cli'").stdout
    assert "hi \\u001b[31m" in shown
    removed = up.json("disconnect", "notes.notebook/cli", "notes.noted", "notes.archive/{name}")
    assert removed[0]["removed"]


def test_call(up):
    assert up.json("call", "notes.notebook/called", "repeat", '{"text": "x", "times": 2}') == [["x", "x"]]
    assert "Did you mean repeat?" in up.run("call", "notes.notebook/called", "repaet").stderr


def test_a_query_from_a_file_gives_csv_in_which_text_stays_text(up, tmp_path):
    cells = """'=1+1' as "@a", '-5.5' as b, -2 as c, null as d, 'ä,"\n' as e, '-1+x' as f"""
    query = f"-- A report\r\nselect {cells};\r\n"
    (tmp_path / "report.sql").write_text(query, encoding="utf-16", newline="")
    with (tmp_path / "report.sql").open() as file:
        done = up.run("sql", "-", "--csv", stdin=file)
    assert list(csv.reader(io.StringIO(done.stdout))) == [
        ["'@a", "b", "c", "d", "e", "f"],
        ["'=1+1", "-5.5", "-2", "", 'ä,"\n', "'-1+x"],
    ], done.stderr


def test_text_is_printed_whatever_the_locale(up):
    done = up.run("sql", "select 'ä' as a", "--json", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert json.loads(done.stdout) == {"a": "ä"}


def test_emit_and_follow(up):
    up.run("connect", "db.client/script", "notes.noted", "notes.archive/emitted")
    up.run("emit", "notes.noted", '{"text": "backlog"}')
    command = [BRAIN, "journal", "notes.archive/emitted", "--direction", "incoming", "--follow", "--json"]
    with subprocess.Popen(command, cwd=up.folder, stdout=subprocess.PIPE, text=True) as following:
        try:
            assert json.loads(following.stdout.readline())["body"]["text"] == "backlog"
            up.run("emit", "notes.noted", "-", input='{"text": "live"}')
            assert json.loads(following.stdout.readline())["body"]["text"] == "live"
        finally:
            following.terminate()


def test_prints_and_tracebacks_reach_the_terminal_and_failures_are_listed(up):
    up.run("send", "notes.notebook/loud", "notes.note", '{"text": "print this"}')
    failed = up.run("ask", "notes.notebook/loud", "notes.write", '{"text": "fail"}')
    assert (failed.returncode, "RuntimeError: It broke." in failed.stderr) == (1, True)
    wait_until(
        lambda: "the handler says print this" in up.output and 'raise RuntimeError("It broke.")' in up.output
    )
    (letter,) = up.json("dead-letters")
    assert (letter["target"], letter["tries"], letter["body"]) == ("notes.notebook/loud", 3, {"text": "fail"})


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["ask", "notes.notebook/a", "notes.write", "{'text': 1}"], "not JSON"),
        (["ask", "notes.notebook/a", "notes.write", '{"txt": ""}'], "Its fields are: text"),
        (["ask", "notes.notebook", "notes.read"], "type/name"),
        (
            ["connect", "notes.notebook/a", "notes.noted", "notes.archive/a", "--expires-at", "soon"],
            "a time is like 2030-01-01T12:00:00Z",
        ),
        (["sql", "delete from _entries"], "read-only"),
        (["sql", "select * from nuerons"], "nuerons"),
        (["trace", "nonsense"], "32 hex digits"),
        (["stauts"], "Did you mean status"),
        (["up"], "already running on"),
    ],
)
def test_mistakes_get_a_plain_error(up, arguments, told):
    done = up.run(*arguments)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ")
    assert told in done.stderr


def test_status_names_each_neurons_actor(up, brain):
    shared, own = brain.get(Archive, "status").call(Archive.pid), brain.get(Vault, "status").call(Vault.pid)
    (status,) = up.json("status")
    places = {neuron["neuron"]: (neuron["actor"], neuron["pid"]) for neuron in status["neurons"]}
    assert places["notes.archive/status"] == ("shared-0", shared)
    assert places["notes.vault/status"] == ("notes.vault/status", own)
    assert any(
        line.split()[:4] == ["notes.vault/status", "1", "its", "own"]
        for line in up.run("status").stdout.splitlines()
    )


@pytest.mark.parametrize("cls", [Notebook, Vault])
def test_a_killed_actor_comes_back_with_its_state(brain, cls):
    neuron = brain.get(cls, "phoenix")
    neuron.ask(Write(text="before"))
    killed = neuron.call(cls.pid)
    os.kill(killed, signal.SIGKILL)
    assert neuron.ask(Write(text="after")).texts == ["before", "after"]
    assert neuron.call(cls.pid) != killed


def test_a_send_does_not_wait_for_a_handler_that_blocks_its_actor(up, brain):
    book = brain.get(Vault, "blocked")
    book.ask(Read())
    wait_until(lambda: not brain.sql("select 1 from outbox"))
    with pytest.raises(Pending) as caught:
        book.options(timeout=0.1).call(Vault.block, 4)
    book.send(Note(text="meanwhile"))
    assert book.state().texts == []
    assert brain.outcome(caught.value.request_id) == 1
    assert book.ask(Read()).texts == ["blocked", "meanwhile"]
    wait_until(lambda: "blocking" in up.output)
    assert up.output.count("blocking") == 1


def test_a_client_may_be_closed_twice(up):
    with up.client() as brain:
        brain.close()
    with pytest.raises(Unavailable, match="closed"):
        brain.status()


def test_one_client_serves_many_threads(brain):
    book = brain.get(Notebook, "threads")
    with ThreadPoolExecutor(8) as threads:
        sizes = threads.map(lambda number: len(book.ask(Write(text=str(number))).texts), range(200))
    assert sorted(sizes) == list(range(1, 201))


def test_the_token_is_needed_and_private(up):
    url, token = ((up.data / name).read_text().strip() for name in ("url", "token"))
    assert stat.S_IMODE((up.data / "token").stat().st_mode) == 0o600
    assert token.encode() not in b"".join(path.read_bytes() for path in up.data.glob("brain.db*"))
    with pytest.raises(Refusal, match="unauthenticated"), Brain(url=url, token="wrong"):
        pass
    with Brain(url=url, token=token) as brain:
        assert brain.sql("select 1") == [(1,)]

    address = url.replace("http", "ws") + "/client"
    headers = {
        "Authorization": f"Bearer {token}",
        "Brain-Client": "0" * 20,
        "Brain-Protocol": frames.VERSION,
    }
    for options in ({}, {"additional_headers": headers, "origin": "http://example.test"}):
        with pytest.raises(InvalidStatus, match=r"HTTP 40[13]"):
            connect(address, proxy=None, **options)
    with connect(address, proxy=None, additional_headers=headers) as junk, pytest.raises(ConnectionClosed):
        junk.send(b"\xc1junk")
        junk.recv(10)


def test_a_script_imports_neither_ray_nor_sqlalchemy(up):
    script = (
        "import sys, notes, brain; brain.Brain().get(notes.Notebook, 'light').call(notes.Notebook.pid);"
        "print({'ray', 'sqlalchemy', 'alembic'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONPATH": str(SUPPORT), "BRAIN_DATA": str(up.data)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "set()\n"


def test_every_socket_is_on_loopback(up, brain):
    brain.get(Vault, "sockets").ask(Read())
    sockets = [each for process in up.processes() for each in process.net_connections("inet")]
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) >= 5
    hosts = {address.ip for each in sockets for address in (each.laddr, each.raddr) if address}
    assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_a_script_with_no_brain_is_told_how_to_start_one():
    with pytest.raises(Unavailable, match="Start one with `brain up"), Brain():
        pass
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="No brain answers at"):
            Brain(url=f"http://127.0.0.1:{closed.getsockname()[1]}", token="t").status()
