"""`brain up --reload`: each save is a rolling deploy, from one child process to the next.

This process keeps Ray, the ports and the terminal. The next child has imported Brain and joined Ray before
the save, and so has only the modules left to load. If they are broken, the child that is running goes on.

Importing again in place would leave the old classes in use.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from brain._client.discovery import SETTINGS_FILE
from brain._gateway.server.ports import Port
from brain._runtime.debugger import offering_terminal
from brain._runtime.settings import Settings, core_settings
from brain._runtime.up import hold_folder_and_ports, prepare_for_ray, start_ray
from brain.contracts.core.errors import BrainError
from brain.kernel.catalog.loading import Source

_POLL_SECONDS = 0.05
_WATCHED = "_BRAIN_WATCHED"  # Carries the folders through a full restart.
# This process holds what these name, so a change to one starts everything again.
_HELD_SETTINGS = {"data", "database", "brain", "ray", "port", "https"}


class _Child:
    def __init__(self, plan: dict[str, Any], ports: list[Port]) -> None:
        reading, writing = os.pipe()
        descriptors = [port.socket.fileno() for port in ports]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "brain._runtime.reloaded"],
            stdin=subprocess.PIPE,
            text=True,
            start_new_session=True,
            pass_fds=[writing, *descriptors],
        )
        os.close(writing)
        self._reports = open(reading)  # noqa: SIM115
        self.tell(plan | {"reports": writing, "ports": descriptors})

    def tell(self, message: Any) -> None:
        with suppress(BrokenPipeError):
            print(json.dumps(message), file=self.process.stdin, flush=True)

    def hear(self) -> Any:
        """None if it has ended."""
        return json.loads(self._reports.readline() or "null")

    def wait(self) -> None:
        self.process.wait()
        self._reports.close()


def up_and_reload(sources: Sequence[Source], flags: Mapping[str, Any], *, is_standby: bool) -> int:
    settings, children = core_settings(flags), list[_Child]()  # The last one waits for the next save.
    ray_token = prepare_for_ray(settings)
    folders = set(json.loads(os.environ.pop(_WATCHED, "[]")))
    _listen_for_signals(children)
    with ExitStack() as stack:
        ports = hold_folder_and_ports(settings, stack, is_standby)
        debugger = stack.enter_context(offering_terminal())
        held = settings.model_dump(mode="json", include=_HELD_SETTINGS - {"brain"})
        plan = {
            "sources": sources,
            "settings": flags,
            "held": held,
            "ray_token": ray_token,
            "debugger": debugger,
        }
        try:
            children.append(_Child(plan, ports))
            start_ray(settings, ray_token, stack)
            _listen_for_signals(children)  # Ray has replaced a handler.
            if not _follow_saves(children, folders, settings, flags, lambda: _Child(plan, ports), is_standby):
                return 1
        finally:
            for child in children:
                child.process.terminate()
            for child in children:
                child.wait()
    os.environ[_WATCHED] = json.dumps(sorted(folders))
    return os.execv(sys.executable, sys.orig_argv)


def _listen_for_signals(children: list[_Child]) -> None:
    """A terminal that closes sends several. Only the first interrupts, so that the clean-up is finished."""

    def pass_on(*_: object) -> None:
        for child in children:
            child.process.terminate()

    def interrupt(*_: object) -> None:
        for each in heard:
            signal.signal(each, pass_on)
        raise KeyboardInterrupt

    # A shell starts background jobs deaf to SIGINT, which is undone here, and nohup to SIGHUP, which is not.
    heard = [signal.SIGINT, signal.SIGTERM]
    heard += [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN)
    for each in heard:
        signal.signal(each, interrupt)


def _follow_saves(
    children: list[_Child],
    folders: set[str],
    settings: Settings,
    flags: Mapping[str, Any],
    new_child: Callable[[], _Child],
    is_standby: bool,
) -> bool:
    """Returns True when all must start again, or False if no child can run."""
    import ray

    address = ray.get_runtime_context().gcs_address
    running: _Child | None = None
    is_restart = bool(folders)
    children[-1].tell(address)
    while True:
        seen, child, began_ns = _stamps(folders), children[-1], time.time_ns()
        child.tell({"is_standby": is_standby or bool(running and running.process.poll() is None)})
        folders.update(child.hear() or ())
        seen = {file: stamp for file, stamp in _stamps(folders).items() if stamp < began_ns} | seen
        if (role := child.hear()) is not None:
            if running:
                running.process.terminate()
                if role != "leader" and not is_standby:
                    child.hear()  # The next child's imports would slow the handover.
            running = child
        elif running is None and not is_restart:
            return False
        else:
            print(
                f"The brain {'goes on as it was' if running else 'is down'}, until the next save.", flush=True
            )
        for ended in [each for each in children if each.process.poll() is not None]:
            ended.wait()
            children.remove(ended)
        children.append(new_child())
        children[-1].tell(address)

        has_ended = running is None
        while (now := _stamps(folders)) == seen:
            time.sleep(_POLL_SECONDS)
            if running and not has_ended and (has_ended := running.process.poll() is not None):
                print("The brain has ended. The next save starts it again.", flush=True)
            if has_ended and children[-1].process.poll() is not None:
                return False
        print(
            f"reloading, since {min(file for file, _ in now.items() ^ seen.items())} has changed", flush=True
        )
        time.sleep(_POLL_SECONDS)  # An editor may still be writing.
        with suppress(BrainError):  # The child reports it.
            if core_settings(flags).model_dump(include=_HELD_SETTINGS) != settings.model_dump(
                include=_HELD_SETTINGS
            ):
                return True


def _stamps(folders: Iterable[str]) -> dict[str, int]:
    stamps = {}
    for file in (
        Path(SETTINGS_FILE),
        *(file for folder in folders for file in Path(folder).glob("[!.]*.py")),
    ):
        with suppress(OSError):  # An editor may be replacing it.
            stamps[str(file)] = file.stat().st_ctime_ns
    return stamps
