"""Wraps the interpreter in bubblewrap, which confines a script even if the interpreter has a fault."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from brain import Refusal

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
_NOBODY = "65534"
_PROBE_SECONDS = 30
_FIX = (
    "Install bubblewrap 0.8 or later, and let it make user namespaces. To rely on the interpreter alone, "
    'set bubblewrap = "none" under [behaviors] in brain.toml.'
)


def sandboxed_command(bubblewrap: str, program: str) -> list[str]:
    """The program sees only itself and the system's libraries, read-only, and no network or other process."""
    return [
        bubblewrap,
        *("--unshare-all", "--unshare-user", "--disable-userns", "--uid", _NOBODY, "--gid", _NOBODY),
        *("--cap-drop", "ALL", "--clearenv", "--new-session", "--die-with-parent"),
        *(word for folder in _LIBRARIES for word in ("--ro-bind-try", folder, folder)),
        *("--ro-bind", program, "/program", "--remount-ro", "/", "--chdir", "/", "/program"),
    ]


@contextmanager
def launcher(bubblewrap: str, program: str) -> Iterator[str]:
    """Yields the path of a wrapper script. The script is in memory, so no crash leaves it behind."""
    if sys.platform != "linux" or (found := shutil.which(bubblewrap)) is None:
        raise Refusal(
            "unconfigured", f"Behaviors need a sandbox, and {bubblewrap} is not installed.", fix=_FIX
        )
    with open(os.memfd_create("brain-sandbox"), "w") as script:
        script.write(f'#!/bin/sh\nexec {shlex.join(sandboxed_command(found, program))} "$@"\n')
        script.flush()
        path = f"/proc/{os.getpid()}/fd/{script.fileno()}"
        try:
            tried = subprocess.run(
                [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS
            )
            fault = tried.returncode and (tried.stderr.decode(errors="replace").strip() or "It failed")
        except (OSError, subprocess.TimeoutExpired) as error:
            fault = str(error)
        if fault:
            reason = f"Behaviors need a sandbox, and bubblewrap does not work here: {fault[:300]}."
            raise Refusal("unconfigured", reason, fix=_FIX)
        yield path
