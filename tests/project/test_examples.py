"""The commands in the examples' READMEs, in one brain. Each example's own tests are beside it."""

import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.server import ThreadingHTTPServer
from threading import Thread

import pytest
from manual import blocks, follow
from running import ROOT, Up, wait_until

from brain.kernel.catalog.loading import import_source, locate

pytestmark = pytest.mark.real_brain

EXAMPLES = ROOT / "examples"
stand_in = import_source(locate(EXAMPLES / "agent/stand_in.py"))


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for example in ("agent", "checkout", "cold_chain", "trip", "wallet"):
        for pattern in ("*.py", "*.sql", "*.toml"):
            for file in (EXAMPLES / example).glob(pattern):
                shutil.copy(file, folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), stand_in.StandIn) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = {
            "BRAIN_AI__MODELS__LOCAL__URL": url,
            "BRAIN_MEMORY__URL": url,
            "BRAIN_COLD_CHAIN__GRACE": "1s",
        }
        modules = (
            "conversation",
            "ai",
            "memory",
            "mail.py",
            "cold_chain.py",
            "wallet.py",
            "trip.py",
            "checkout.py",
        )
        try:
            with Up(folder, *modules, "--placement", "shared", env=settings) as up:
                yield up
        finally:
            server.shutdown()


@pytest.fixture
def brain(up, monkeypatch):
    monkeypatch.chdir(up.folder)
    with up.client() as brain:
        yield brain


def commands_of(example):
    """Those after `brain up`, each with what it prints."""
    start, *commands = "".join(blocks(EXAMPLES / example / "README.md", "console")).split("$ ")[1:]
    assert start.startswith("brain up")
    return [f"$ {command}" for command in commands]


def run(command, brain):
    with ExitStack() as stack:
        follow([("console", command)], stack)
    brain.settle()


def test_the_cold_chain(brain):
    fleet, *report = commands_of("cold_chain")
    run(fleet, brain)
    wait_until(lambda: len(brain.get("cold.board/main").state()["fridges"]) == 3)
    brain.settle()
    button = brain.get("ui.button/workspace.fridge-7")
    button.ask("ui.button-clicked", {"offer_id": button.state()["offer_id"], "button_id": "acknowledge"})
    for command in report:
        run(command, brain)
    assert brain.sql("select count(*) from neurons where type = 'cold.fridge'") == [(500,)]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed.")
def test_the_wallet(brain):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        uvicorn = [sys.executable, "-m", "uvicorn", "wallet_web:app", "--fd", str(listener.fileno())]
        with subprocess.Popen(uvicorn, pass_fds=[listener.fileno()]) as web:
            try:
                for command in commands_of("wallet"):
                    run(command.replace(":8000", f":{listener.getsockname()[1]}"), brain)
            finally:
                web.terminate()


def test_the_agent(brain):
    for command in commands_of("agent"):
        if "--transcript" in command:
            wait_until(lambda: brain.sql("select 1 from outgoing where body ->> 'text' like 'Sent to %'"))
        run(command, brain)


@pytest.mark.parametrize("example", ["trip", "checkout"])
def test_an_execution(brain, example):
    for command in commands_of(example):
        run(command, brain)
