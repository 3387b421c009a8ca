"""Two `brain up` on one database."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from running import PACKED, ROOT, Up, run_brain, wait_until
from serving import PASSWORD, Served

from benchmarks.chaos.bank import Ping, Purse, Transfer
from benchmarks.chaos.cluster import signal_all
from benchmarks.servers import NotInstalled, PgBouncer
from brain import AsyncBrain, Unavailable
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import format_of, migrate

pytestmark = pytest.mark.real_brain

BANK = ROOT / "benchmarks/chaos/bank.py"


@pytest.fixture(params=["sqlite", "postgresql", "pgbouncer"])
def url(request, tmp_path):
    with ExitStack() as stack:
        if request.param == "sqlite":
            yield str(tmp_path / "common.db")
            return
        server = request.getfixturevalue("postgres")
        try:
            server = stack.enter_context(PgBouncer(server)) if request.param == "pgbouncer" else server
        except NotInstalled as missing:
            pytest.skip(str(missing))
        yield server.new_database()


async def increment(up, times):
    async with AsyncBrain(up.data) as brain:
        order, receipts = Transfer(teller="", number=0, to=Purse.at("other"), amount=1), []
        for _ in range(times // 20):
            receipts += await asyncio.gather(*(brain.get(Purse, "new").ask(order) for _ in range(20)))
        return [receipt.transfers for receipt in receipts]


def check_that_http_is_the_same_on_both(leader, standby):
    """As behind one name, where a browser's requests reach either."""
    ann, host = standby.join(), {"Host": "localhost"}
    at_leader, at_standby = leader.stranger().http, standby.stranger().http
    at_leader.post("/auth/password", json={"code": ann.link.partition("#")[2], "password": PASSWORD})
    signed_in = at_leader.post(
        "/auth/login", json={"username": ann.username, "password": PASSWORD}, headers=host
    )
    cookie = host | {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
    fired = at_standby.post(f"/fire/{Ping.__alias__}", params={"target": Purse.at("new")}, headers=cookie)
    assert fired.json()["reply"]["transfers"] == 2080
    assert at_standby.get("/health").json() == {"status": "ready", "role": "standby"}
    assert f'brain_neurons{{type="{Purse.__alias__}"}} 2.0' in ann.http.get("/metrics").text
    at_leader.post("/auth/logout", headers=cookie)
    assert at_standby.get("/auth/me", headers=cookie).status_code == 401


@pytest.mark.long
def test_both_serve_and_either_may_die(request, url, tmp_path):
    async def race(times):
        one, other = await asyncio.gather(increment(first, times), increment(second, times))
        return sorted(one + other)

    for name in "12":
        (tmp_path / name).mkdir()
    with (
        Up(tmp_path / "1", BANK, *PACKED, "--database", url) as first,
        Up(tmp_path / "2", BANK, *PACKED, "--database", url) as second,
        second.client() as brain,
    ):
        assert "role=standby" in second.ready_line
        assert asyncio.run(race(1000)) == list(range(1, 2001))

        if request.node.callspec.id == "postgresql":
            with psycopg.connect(url, autocommit=True) as db_connection:
                cut = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE query = 'LISTEN brain' AND datname = current_database()"""
                assert db_connection.execute(cut).fetchall() == [(True,), (True,)]
        assert asyncio.run(race(40)) == list(range(2001, 2081))
        check_that_http_is_the_same_on_both(Served(first), Served(second))

        orphans = first.processes()
        first.kill()
        signal_all(orphans, signal.SIGKILL)
        assert brain.get(Purse, "new").ask(Ping()).transfers == 2080
        wait_until(lambda: brain.status()["role"] == "leader")
        brain.settle()
        assert brain.get(Purse, "other").state().balance == 2080


@pytest.mark.long
def test_a_client_waits_out_a_restart_and_follows_a_standby_in_the_same_folder(tmp_path):
    with ExitStack() as stack:
        first = stack.enter_context(Up(tmp_path, BANK, *PACKED))
        purse = stack.enter_context(first.client(timeout=120)).get(Purse, "a")
        hasty = stack.enter_context(first.client(timeout=0.5)).get(Purse, "a")
        first.interrupt()
        with pytest.raises(Unavailable, match="No brain is running"):
            hasty.send(Transfer(teller="", number=0, to=Purse.at("b"), amount=1))
        waiting = stack.enter_context(ThreadPoolExecutor()).submit(purse.ask, Ping())
        second = stack.enter_context(Up(tmp_path, BANK, *PACKED))
        assert waiting.result().transfers == 0

        (tmp_path / "bad.py").write_text(
            'from brain import Module\nm = Module("bad", views={"v": "SELECT x"})'
        )
        refused = second.run("up", BANK, "bad.py", "--standby", "--port", "0")
        assert (refused.returncode, "The view v of module bad" in refused.stderr) == (1, True)
        third = stack.enter_context(Up(tmp_path, BANK, *PACKED, "--standby"))
        assert second.interrupt() == 0
        assert purse.ask(Ping()).transfers == 0
        assert third.json("status")[0]["pid"] == third.process.pid
    assert not {"url", "ray-token", "ray-folder", "ray-folder-2"} & {
        path.name for path in third.data.iterdir()
    }


def test_a_release_that_migrates_does_not_start_beside_a_running_gateway(tmp_path):
    database = open_database(f"sqlite:///{tmp_path}/old.db")
    with database.altering() as db_connection:
        migrate(db_connection, "0001")
    asyncio.run((lead := database.lead()).claim())
    refused = run_brain("up", "--database", "old.db", "--port", "0", cwd=tmp_path)
    assert "migrates it from format 0001, so stop all of its gateways first" in refused.stderr
    with database.snapshot() as reading:
        assert format_of(reading) == "0001"
    asyncio.run(lead.resign())
