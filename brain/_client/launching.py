"""Runs a brain in a child process, so that the script itself never joins Ray."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from brain._client.discovery import data_folder
from brain.contracts.core.errors import ModuleError, Unavailable
from brain.kernel.catalog.loading import ModuleLike, locate

_STOP_SECONDS = 60
_INSIDE = "_BRAIN_LAUNCHED"


class Launched:
    """A brain in a child process. The constructor returns when it is ready."""

    def __init__(self, modules: Sequence[ModuleLike], settings: Mapping[str, Any]) -> None:
        if os.environ.get(_INSIDE):
            raise ModuleError(
                'A module starts a brain when it is imported. Put that under `if __name__ == "__main__":`.'
            )
        self._starter = os.getpid()
        self.data = data_folder(settings.get("data"))
        plan = {
            "sources": [locate(module) for module in modules],
            "settings": {"port": 0, **settings, "data": self.data},
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "brain._runtime.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, _INSIDE: "1"},
            start_new_session=True,  # Ctrl-C reaches the script, which then stops the brain in good order.
            encoding="utf-8",
            errors="replace",
        )
        self._relay = threading.Thread(target=self._pass_on_prints, daemon=True)
        try:
            self._await_ready(to_json(plan).decode())
        except BaseException:
            self.stop()
            raise
        self._relay.start()

    def stop(self) -> None:
        if os.getpid() != self._starter:  # A forked child is leaving its copy of the `with` block.
            return
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        self._process.terminate()  # A forked copy of the script may hold the pipe open.
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        if self._relay.is_alive():
            self._relay.join(5)
        if not self._relay.is_alive():
            self._process.stdout.close()

    def _await_ready(self, plan: str) -> None:
        assert self._process.stdin and self._process.stdout
        print(plan, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("ready http"):
                return
            if line.startswith('failed ["'):
                kind, reason = json.loads(line.removeprefix("failed "))
                raise (ModuleError if kind == ModuleError.__name__ else Unavailable)(reason)
            print(line, end="")
        raise Unavailable(
            f"The brain ended with code {self._process.wait()} before it was ready. See its output above."
        )

    def _pass_on_prints(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            with suppress(ValueError, OSError):  # The script's output may be closed.
                print(line, end="", flush=True)
