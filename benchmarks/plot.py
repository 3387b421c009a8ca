"""The results as pictures: the ratios to peers and the floor, and the curves that should level off."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure as Canvas

from benchmarks.results import JobResult
from benchmarks.table import PEERS, number

_COLOURS = {True: "#1a7f37", False: "#cf222e", None: "#6e7781"}
_CURVES_IN_A_ROW = 3
# Brain's ratios to itself are three times as many, and are in the table.
_BASELINES = (*PEERS, "opensynaptic", "the floor")


def draw_ratios(jobs: Mapping[str, JobResult], path: Path) -> None:
    every = (figure for result in jobs.values() for figure in result.figures)
    figures = [figure for figure in every if (figure.baseline or "").startswith(_BASELINES)]
    if not figures:
        path.unlink(missing_ok=True)
        return
    canvas = Canvas(figsize=(13, 1.4 + 0.28 * len(figures)), layout="constrained")
    axes = canvas.subplots()
    for row, figure in enumerate(figures):
        low, middle, high = min(figure.ratios), median(figure.ratios), max(figure.ratios)
        colour = _COLOURS[figure.is_met]
        axes.plot([low, high], [row, row], color=colour, linewidth=3, alpha=0.4)
        axes.plot(middle, row, "X" if figure.is_met is False else "o", color=colour)
        axes.text(1.01, row, f"{number(middle)}x", transform=axes.get_yaxis_transform(), va="center")
        if figure.target:
            marker = ">" if figure.target.sign == "≥" else "<"
            axes.plot(figure.target.bound, row, marker, color="black", fillstyle="none")
    labels = [f"{figure.name} ({figure.unit}) / {figure.baseline}" for figure in figures]
    axes.set_yticks(range(len(figures)), labels, fontsize=8)
    axes.set(xscale="log", ylim=(len(figures) - 0.5, -0.5), xlabel="Brain / baseline: median and spread")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="black", linewidth=0.6)
    axes.grid(alpha=0.2)
    quick = " Quick runs: not for quoting." if any(result.is_quick for result in jobs.values()) else ""
    canvas.suptitle(
        f"A triangle is a target, and points to the side that meets it. A cross is a miss.{quick}"
    )
    canvas.savefig(path, dpi=130)


def draw_curves(jobs: Mapping[str, JobResult], path: Path) -> None:
    curves = [(job, curve) for job, result in jobs.items() for curve in result.curves]
    if not curves:
        path.unlink(missing_ok=True)
        return
    rows = -(-len(curves) // _CURVES_IN_A_ROW)
    canvas = Canvas(figsize=(13, 3 * rows), layout="constrained")
    for place, (job, curve) in enumerate(curves, 1):
        axes = canvas.add_subplot(rows, _CURVES_IN_A_ROW, place)
        axes.plot(curve.seconds, curve.values)
        axes.set(title=f"{job}: {curve.name}", xlabel="s", ylabel=curve.unit)
        axes.set_ylim(0, 1.1 * max(curve.values) or 1)
    canvas.savefig(path, dpi=130)
