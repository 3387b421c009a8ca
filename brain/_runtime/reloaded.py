"""One child of `brain up --reload`. It gets ready ahead of time, and loads the modules when it is told to."""

from __future__ import annotations

import importlib
import json
import os
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from brain._gateway.server.ports import Port
from brain._runtime import shipping
from brain._runtime.child import stop_with_parent
from brain._runtime.debugger import catch_breakpoints
from brain._runtime.folder import DataFolder
from brain._runtime.logs import show_logs
from brain._runtime.ports import tls_context
from brain._runtime.settings import Settings
from brain._runtime.up import begin_actors, files_for, load_configuration
from brain.contracts.core.errors import BrainError
from brain.kernel.catalog.loading import Source, default_sources, load
from brain.kernel.cluster.start import prepare_environment, ray_running


def _hear() -> Any:
    if not (line := sys.stdin.readline()):
        raise KeyboardInterrupt
    return json.loads(line)


def _run(plan: dict[str, Any], stack: ExitStack) -> None:
    def report(message: Any) -> None:
        with suppress(BrokenPipeError):
            os.write(plan["reports"], f"{json.dumps(message)}\n".encode())

    flags, ray_token = plan["settings"], plan["ray_token"]
    core = Settings.model_validate(plan["held"])  # The file may be broken until the next save.
    prepare_environment(ray_token, core.ray)
    from brain._runtime.gateway_process import run_gateway
    from brain._runtime.lifecycle import Launch

    load(default_sources())
    stack.enter_context(ray_running(ray_token, address=_hear()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Ray's would print a stack, as for a crash.
    begun = begin_actors(core, stack, shares_ray=True)
    is_standby = _hear()["is_standby"]
    stop_with_parent()

    # Bytecode is matched to its source by the second, so it would hide the later of two quick saves.
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    sources, configuration = load_configuration([Source(*source) for source in plan["sources"]], flags)
    settings, code = configuration.settings, shipping.Code.of(sources, core.ray)
    files = (file for source in sources if source.root for file in shipping.files_of(Path(source.root)))
    report(list({str(file.parent) for file in files if file.suffix == ".py"}))
    show_logs(settings, sources)
    catch_breakpoints(plan["debugger"])
    plain, *secure = (socket.socket(fileno=descriptor) for descriptor in plan["ports"])
    ports = [Port(plain), *(Port(each, tls_context(core.https)) for each in secure if core.https)]
    launch = Launch(DataFolder(settings.data), ports, files_for(sources, ray_token), is_standby, report)
    run_gateway(configuration, code, launch, begun, plan["debugger"])


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        plan = _hear()
        try:
            _run(plan, stack)
        except BrainError as error:
            print("error:", error, file=sys.stderr)
            return 1
        finally:
            os.close(plan["reports"])
    return 0


if __name__ == "__main__":
    sys.exit(main())
