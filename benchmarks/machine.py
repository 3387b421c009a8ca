"""What was measured, and on what."""

from __future__ import annotations

import os
import platform
import re
import sqlite3
import subprocess
import time
from importlib.metadata import version
from pathlib import Path
from statistics import median

import psutil

ROOT = Path(__file__).parent.parent
CACHE = ROOT / "benchmarks/.cache"


def cores() -> int:
    return len(os.sched_getaffinity(0))


def hardware(folder: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    file_system = max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype
    return (
        f"{cores()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {file_system}, Linux {platform.release()}, "
        f"Python {platform.python_version()}, Ray {version('ray')}, SQLite {sqlite3.sqlite_version}"
    )


def sync_ms(folder: Path) -> float:
    """What it takes to append a page and sync it, which every commit pays at least once."""
    times = []
    with (folder / "sync-probe").open("wb", buffering=0) as file:
        for _ in range(50):
            started = time.perf_counter()
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - started)
    return median(times) * 1000


def commit() -> str:
    try:
        # Each job rewrites the results and the manual, which changes no code.
        changed = _git("diff", "--name-only", "HEAD", "--", ":!benchmarks/results", ":!docs")
        return _git("rev-parse", "--short", "HEAD") + ("-dirty" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=True)
    return done.stdout.strip()
