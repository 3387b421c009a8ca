"""Finds the peers, and says how to install one that is missing."""

from __future__ import annotations

import shlex
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from benchmarks.bench import Missing
from benchmarks.machine import CACHE

RESTATE_VERSION = "1.8.1"
TEMPORAL_VERSION = "1.7.0"
UVLOOP_VERSION = "0.24.0"


def package(name: str) -> str:
    """Its name and version."""
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        raise Missing(f"{name} is not installed. Use `uv run --group benchmarks`.") from None


def restate() -> tuple[Path, Path, str]:
    """The server, the folder that holds uvloop, and in words what serves the handlers."""
    package("aiohttp")
    serving = f"{package('restate-sdk')} on {package('granian')} with uvloop {UVLOOP_VERSION}"
    return _restate_server(), _uvloop(), serving


def _uvloop() -> Path:
    """It stays out of the environment, since Ray would run Brain's actors on it if it could import it."""
    folder = CACHE / f"uvloop-{UVLOOP_VERSION}-{sys.implementation.cache_tag}"
    if not (folder / "uvloop").is_dir():
        installation = ["uv", "pip", "install", "--python", sys.executable, "--target", str(folder)]
        raise Missing(f"uvloop is not installed. Run `{shlex.join(installation)} uvloop=={UVLOOP_VERSION}`.")
    return folder


def _restate_server() -> Path:
    name, prefix = "@restatedev/restate-server-linux-x64", CACHE / "restate"
    return _program(
        prefix / "node_modules" / name / "bin/restate-server",
        ["npm", "install", "--ignore-scripts", "--prefix", str(prefix), f"{name}@{RESTATE_VERSION}"],
    )


def temporal_server() -> Path:
    prefix, wanted = CACHE / "temporal", f"temporalio-cli={TEMPORAL_VERSION}"
    return _program(
        prefix / "bin/temporal",
        ["micromamba", "create", "-y", "-p", str(prefix), "-c", "conda-forge", wanted],
    )


def _program(path: Path, installation: list[str]) -> Path:
    if not path.is_file():
        raise Missing(f"{path.name} is not installed. Run `{shlex.join(installation)}`.")
    return path
