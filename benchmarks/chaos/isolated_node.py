"""Runs one Ray node in a network namespace, until its input ends or Ray gives the node up."""

import os
import select
import sys
from pathlib import Path

import psutil

from brain.kernel.cluster.start import isolated_node


def _has_raylet() -> bool:
    return any(
        child.name() == "raylet" and child.status() != psutil.STATUS_ZOMBIE
        for child in psutil.Process().children()
    )


if __name__ == "__main__":
    folder, ip, head, cpus = sys.argv[1:]
    with isolated_node(os.environ["RAY_AUTH_TOKEN"], Path(folder), ip, head or None, int(cpus)) as address:
        print("ready", address, flush=True)
        while _has_raylet() and not select.select([sys.stdin], [], [], 0.5)[0]:
            pass
