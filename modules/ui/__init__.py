"""Surfaces: stored descriptions of pages, with live charts, diagrams and buttons. They hold data only."""

from brain import Module
from brain.modules.ui.button import Buttons
from brain.modules.ui.chart import Chart, readings_to_points
from brain.modules.ui.diagram import Diagram
from brain.modules.ui.shell import Shell

module = Module(
    "ui",
    description="Surfaces with live charts, diagrams, buttons and notes.",
    transforms={"ui.readings-to-points": readings_to_points},
    routes="brain.modules.ui.routes:router",
    pages={"Surfaces": "pages/surfaces.js"},
)


__all__ = ["Buttons", "Chart", "Diagram", "Shell", "module"]
