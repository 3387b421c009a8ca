"""The process behind `Brain.start` and `--reload`. Its plan comes on standard input, whose end stops it."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from brain._runtime.shipping import files_of
from brain._runtime.up import load_configuration, up
from brain.contracts.core.errors import BrainError
from brain.kernel.catalog.loading import Source


def _stop_with_parent(pipe: int) -> None:
    while os.read(pipe, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> int:
    plan = json.loads(sys.stdin.readline())
    threading.Thread(target=_stop_with_parent, args=[os.dup(0)], daemon=True).start()
    sources = [Source(*source) for source in plan["sources"]]
    try:
        with suppress(KeyboardInterrupt):
            if "list_files_in" in plan:
                roots = {
                    source.root for source in load_configuration(sources, plan["settings"])[0] if source.root
                }
                files = [str(file) for root in roots for file in files_of(Path(root)) if file.suffix == ".py"]
                Path(plan["list_files_in"]).write_text(json.dumps(files))
            else:
                up(sources, plan["settings"])
    except BrainError as error:
        if plan.get("has_terminal"):
            print("error:", error, file=sys.stderr)
        else:
            print("failed", json.dumps([type(error).__name__, str(error)]), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
