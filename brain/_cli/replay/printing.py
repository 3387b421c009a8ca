"""A replay's report, for a person or as JSON."""

from __future__ import annotations

from typing import Any

from brain._client.terminal import print_json, safe
from brain.contracts.core.entries import time_text, to_datetime
from brain.kernel.replay.replayer import FINDINGS_SHOWN, Finding, Report
from brain.kernel.replay.values import shortened

_LINES_SHOWN = 20


def print_report(report: Report) -> None:
    for finding in report.findings[:FINDINGS_SHOWN]:
        _print_finding(report, finding, "")
    if (more := len(report.findings) - FINDINGS_SHOWN) > 0:
        print(f"... and {counted(more, 'more turn')} that differ.")
    for finding in report.dead_letters[-FINDINGS_SHOWN:]:
        _print_finding(report, finding, "the dead letter ")
    if report.at_the_end:
        print(safe(f"{report.neuron}, at the end:" if report.first else f"{report.neuron}:"))
        _print_lines(report.at_the_end)
    if report.stop:
        print(safe(f"{report.neuron}: {report.stop}"))


def print_extent(report: Report) -> None:
    """What the replay of one neuron could not cover, or does not show."""
    if report.findings and report.at_the_end:
        print("Each value is shown only where it begins to differ, and at the end.")
    if report.why_no_earlier:
        begins = f"It begins at entry {report.first.sequence}" if report.first else "No turn can be replayed"
        print(safe(f"{begins}, since {report.why_no_earlier}."))


def print_as_json(report: Report) -> None:
    def fields(finding: Finding) -> dict[str, Any]:
        entry = finding.entry
        return {
            "sequence": entry.sequence,
            "at": time_text(entry.at),
            "alias": entry.alias,
            "lines": finding.lines,
        }

    print_json(
        {
            "neuron": report.neuron,
            "differs": report.differs,
            "turns": report.turns,
            "first_sequence": report.first and report.first.sequence,
            "differences": list(map(fields, report.findings)),
            "dead_letters": list(map(fields, report.dead_letters)),
            "at_the_end": report.at_the_end,
            "stop": report.stop,
            "why_no_earlier": report.why_no_earlier,
        }
    )


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def _print_finding(report: Report, finding: Finding, kind: str) -> None:
    entry = finding.entry
    at = f"{to_datetime(entry.at):%Y-%m-%d %H:%M:%S}Z"
    print(
        safe(f"{report.neuron}, entry {entry.sequence} at {at}: {kind}{entry.alias} {shortened(entry.body)}")
    )
    _print_lines(finding.lines)


def _print_lines(lines: list[str]) -> None:
    for line in lines[:_LINES_SHOWN]:
        print(f"    {safe(line)}")
    if len(lines) > _LINES_SHOWN:
        print(f"    ... and {counted(len(lines) - _LINES_SHOWN, 'more line')}")
