"""The process behind `Brain.start`. Its plan comes on standard input, whose end stops it."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from contextlib import suppress

from brain._runtime.up import up
from brain.contracts.core.errors import BrainError
from brain.kernel.catalog.loading import Source


def stop_with_parent() -> None:
    def wait_and_stop(pipe: int) -> None:
        while os.read(pipe, 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait_and_stop, args=[os.dup(0)], daemon=True).start()


def main() -> int:
    plan = json.loads(sys.stdin.readline())
    stop_with_parent()
    try:
        with suppress(KeyboardInterrupt):
            up([Source(*source) for source in plan["sources"]], plan["settings"])
    except BrainError as error:
        print("failed", json.dumps([type(error).__name__, str(error)]), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
