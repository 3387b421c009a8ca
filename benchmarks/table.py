"""The results as Markdown."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import median

from benchmarks.results import Figure, JobResult

PEERS = ("Restate", "DBOS", "Temporal")
_HEADLINES = {
    "100 counters, 64 in flight": "Requests to 100 counters, 64 in flight",
    "100 counters over HTTP, 64 in flight": "The same over HTTP",
    "100 counters, 64 in flight, each sync 5 ms slower": "The first job, with each sync 5 ms slower",
    "One at a time, p50": "Median latency of one request",
    "An Execution of 3 safe operations, 64 in flight": "Workflows of three steps, 64 in flight",
    "An Execution of 3 safe operations, one at a time, p50": "Median latency of one workflow",
}
_COLUMNS = ("Job", "Figure", "Brain", "Peer or baseline", "Ratio", "Spread", "Runs", "Target", "Result")
_VERDICTS = {True: "met", False: "**missed**", None: ""}
_METHOD = (
    "Figures are medians. A ratio is the median of Brain's runs, each divided by the baseline's run next "
    "to it. The spread is the lowest and highest ratio, or figure where there is no baseline."
)


def number(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:g}"


def table(jobs: Mapping[str, JobResult]) -> str:
    rows = [_COLUMNS, ("---",) * len(_COLUMNS)]
    rows += [_row(job, result, figure) for job, result in jobs.items() for figure in result.figures]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def headlines(jobs: Mapping[str, JobResult]) -> str:
    """Brain's own figure is that of its runs beside the first peer."""
    found = {(each.name, each.baseline): each for result in jobs.values() for each in result.figures}
    rows = [("Job", "Brain", *(f"Times {peer}'s" for peer in PEERS)), ("---",) * (2 + len(PEERS))]
    for name, title in _HEADLINES.items():
        figures = [found.get((name, peer)) for peer in PEERS]
        if first := next(filter(None, figures), None):
            ratios = (number(median(each.ratios)) if each else "" for each in figures)
            rows.append((title, f"{number(median(first.runs))} {first.unit}", *ratios))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def page(jobs: Mapping[str, JobResult]) -> str:
    lines = ["# Results", "", _METHOD, "", table(jobs), "", "## Hardware", ""]
    for hardware in dict.fromkeys(result.hardware for result in jobs.values()):
        names = ", ".join(f"`{job}`" for job, result in jobs.items() if result.hardware == hardware)
        lines.append(f"- {hardware}: {names}")
    lines += ["", "## Set-up", ""]
    lines += [" ".join([f"- `{job}`:", *result.notes]) for job, result in jobs.items()]
    return "\n".join(lines) + "\n"


def _row(job: str, result: JobResult, figure: Figure) -> tuple[str, ...]:
    spread = figure.ratios or figure.runs
    return (
        f"`{job}`" + (" (quick)" if result.is_quick else ""),
        figure.name,
        f"{number(median(figure.runs))} {figure.unit}",
        f"{figure.baseline}: {number(median(figure.baseline_runs))} {figure.unit}" if figure.baseline else "",
        f"{number(median(figure.ratios))}x" if figure.ratios else "",
        f"{number(min(spread))} to {number(max(spread))}" if len(spread) > 1 else "",
        str(len(figure.runs)),
        _target(figure),
        _VERDICTS[figure.is_met],
    )


def _target(figure: Figure) -> str:
    target = figure.target
    if target is None:
        return ""
    if figure.baseline is None:
        return f"{target.sign} {target.bound:,g} {figure.unit}"
    allowance = f" (baseline + {target.allowance:g} {figure.unit})" if target.allowance else ""
    return f"{target.sign} {target.bound:g}x{allowance}"
