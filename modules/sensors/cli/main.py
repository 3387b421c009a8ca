"""Builds the parser of `brain sensors`, and runs the chosen action."""

from __future__ import annotations

import argparse

from brain.modules.sensors.cli import decode, devices, feed


def main(arguments: list[str]) -> int:
    about = "Work with sensor devices and their frames."
    parser = argparse.ArgumentParser("brain sensors", description=about)
    commands = parser.add_subparsers(required=True, metavar="ACTION")
    for part in (devices, feed, decode):
        part.add_commands(commands)
    options = parser.parse_args(arguments)
    code: int = options.run(options)
    return code
