"""Builds the parser of `brain sensors`, and runs the chosen action."""

from __future__ import annotations

from brain.commands import Commands
from brain.modules.sensors.cli import decode, devices, feed


def main(arguments: list[str]) -> int:
    commands = Commands("brain sensors", "Work with sensor devices and their frames.", "ACTION")
    for part in (devices, feed, decode):
        part.add_commands(commands)
    options = commands.parse(arguments)
    return options.run(options) or 0
