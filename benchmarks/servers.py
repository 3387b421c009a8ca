"""Real servers on loopback, for the tests and the benchmarks. Each ends with the process that started it."""

from __future__ import annotations

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg


class NotInstalled(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _program(name: str, package: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        raise NotInstalled(f"{name} is not installed. It is in the package {package}.")
    return found


def _unprivileged() -> dict[str, Any]:
    """Neither PostgreSQL nor PgBouncer runs as root."""
    return {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


class _Server:
    _stop_signal = signal.SIGQUIT

    def __init__(self, parent: Path | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="brain-server-", dir=parent))
        if _unprivileged():
            shutil.chown(self.folder, "nobody")
        self.port = free_port()
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def pid(self) -> int:
        assert self.process is not None
        return self.process.pid

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://brain@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        """At once, as in a crash."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(self._stop_signal)
            self.process.wait()

    def _launch(self, *command: str | Path) -> None:
        guard = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*guard, *command], cwd=self.folder, stdout=self._log, stderr=self._log, **_unprivileged()
        )
        while self.process.poll() is None:
            with suppress(psycopg.OperationalError):
                psycopg.connect(self.url()).close()
                return
            time.sleep(0.05)
        self._log.seek(0)
        raise RuntimeError(f"{command[0]} did not start:\n{self._log.read().decode(errors='replace')}")


class Postgres(_Server):
    """With PostgreSQL's default settings, so commits are synced, unless keywords say otherwise."""

    def __init__(self, parent: Path | None = None, **settings: str) -> None:
        self._programs = [_program(name, "postgresql") for name in ("initdb", "postgres")]
        super().__init__(parent)
        self._settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        self._numbers = itertools.count(1)

    def start(self) -> None:
        initdb, postgres = self._programs
        data = self.folder / "data"
        if not data.exists():
            command = [
                initdb,
                "-D",
                str(data),
                "-U",
                "brain",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--locale=C",
                "-N",
            ]
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **_unprivileged())
        flags = [f"--{name}={value}" for name, value in self._settings.items()]
        self._launch(postgres, "-D", data, "-p", str(self.port), *flags)

    def standby(self) -> Postgres:
        """A streaming replica of this server, not yet started."""
        replica = Postgres()
        replica._settings = self._settings
        command = [
            _program("pg_basebackup", "postgresql"),
            "-d",
            self.url(),
            "-D",
            "data",
            "-R",
            "-N",
            "-c",
            "fast",
        ]
        subprocess.run(command, cwd=replica.folder, check=True, capture_output=True, **_unprivileged())
        return replica

    def new_database(self) -> str:
        name = f"brain_{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as db_connection:
            db_connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class PgBouncer(_Server):
    """In transaction mode, with so few server connections that every client has to share."""

    _stop_signal = signal.SIGKILL

    def __init__(self, postgres: Postgres) -> None:
        self._program = _program("pgbouncer", "pgbouncer")
        super().__init__()
        self._postgres = postgres

    def start(self) -> None:
        lines = ["[databases]", f"* = host=127.0.0.1 port={self._postgres.port} user=brain", "[pgbouncer]"]
        lines += ["listen_addr = 127.0.0.1", f"listen_port = {self.port}", "unix_socket_dir ="]
        lines += ["auth_type = any", "pool_mode = transaction", "default_pool_size = 3"]
        lines += ["server_round_robin = 1"]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines))
        self._launch(self._program, "pgbouncer.ini")

    def new_database(self) -> str:
        return self.url(self._postgres.new_database().rpartition("/")[2])
