"""The gateway goes on answering while PostgreSQL does not."""

import ast
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from running import PACKED, ROOT, SUPPORT, Up, wait_until
from serving import Served

WAITING_FOR_TOKENS = """SELECT pid, waitstart FROM pg_locks
    WHERE relation = CAST('_tokens' AS regclass) AND waitstart IS NOT NULL"""


def test_no_code_of_the_gateway_uses_the_reader_that_blocks():
    files = [path for name in ("_gateway", "_runtime") for path in (ROOT / "brain" / name).rglob("*.py")]
    users = {
        (path.name, function.name)
        for path in files
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        if any(isinstance(node, ast.Attribute) and node.attr == "reader" for node in ast.walk(function))
    }
    # It reads before the gateway serves.
    assert users == {("gateway_process.py", "_provide_owner_token")}


@pytest.mark.real_brain
def test_alive_answers_and_health_fails_under_a_lock_or_with_no_new_connections(tmp_path, postgres):
    url = postgres.new_database()
    with (
        Up(tmp_path, SUPPORT / "notes.py", "--database", url, *PACKED) as up,
        psycopg.connect(url) as locker,
        ThreadPoolExecutor() as threads,
    ):
        http = Served(up).operator.http
        assert http.get("/health").status_code == 200
        host = up.json("status")[0]["actors"][0]["pid"]

        def is_alive_during_a_wait():
            if not (waits := set(locker.execute(WAITING_FOR_TOKENS))):
                threads.submit(http.get, "/brain/manifest")
                return False
            assert http.get("/alive").status_code == 200
            return waits & set(locker.execute(WAITING_FOR_TOKENS))

        locker.execute("LOCK TABLE _tokens, _entries")
        wait_until(is_alive_during_a_wait)
        assert http.get("/health").status_code == 503
        locker.rollback()
        wait_until(lambda: http.get("/health").status_code == 200)

        with psycopg.connect(postgres.url(), autocommit=True) as administrator:
            allow = f'ALTER DATABASE "{locker.info.dbname}" ALLOW_CONNECTIONS '
            administrator.execute(allow + "false")
            assert (http.get("/alive").status_code, http.get("/health").status_code) == (200, 503)
            status = up.run("status")
            assert "outbox" in status.stdout or "database" in status.stderr, status
            os.kill(host, signal.SIGKILL)
            wait_until(lambda: "shared-0 could not start, and will be tried again" in up.output)
            administrator.execute(allow + "true")
        wait_until(lambda: http.get("/health").status_code == 200)
        assert up.json("status")[0]["actors"][0]["up"]
