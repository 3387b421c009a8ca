"""A chart keeps its latest points."""

from __future__ import annotations

from datetime import UTC

from typing_extensions import TypedDict

from brain import handles
from brain.contracts.sensors import Readings
from brain.contracts.ui import POINTS_MAX, ChartKind, ChartPoint, ConfigureChart, ElementChanged
from brain.modules.ui.live_element import ElementState, LiveNeuron


# A point is not a pydantic model, since a thousand of them are loaded at each turn.
class Point(TypedDict):
    series: str
    label: str
    value: float


class ChartState(ElementState):
    title: str = ""
    kind: ChartKind = "line"
    points: list[Point] = []  # noqa: RUF012


class Chart(LiveNeuron[ChartState], alias="ui.chart"):
    """A bar or line chart of the latest 1,000 points. A surface shows it live."""

    @handles(emits=[ElementChanged], batch=True)
    def plot(self, arrived: list[ChartPoint]) -> None:
        self._require_original()
        points = {(point["series"], point["label"]): point for point in self.state.points}
        for new in arrived:
            points[new.series, new.label] = Point(series=new.series, label=new.label, value=new.value)
            # Trimming after each point makes the result independent of how points were batched.
            if len(points) > POINTS_MAX:
                del points[next(iter(points))]
        self.state.points = list(points.values())
        self._changed()

    @handles(emits=[ElementChanged])
    def configure(self, request: ConfigureChart) -> ElementChanged:
        self._require_original()
        state = self.state
        state.title = state.title if request.title is None else request.title
        state.kind = request.kind or state.kind
        if request.clear:
            state.points = []
        return self._changed()


def readings_to_points(frame: Readings) -> list[ChartPoint]:
    """A series for each sensor, and the frame's time as the label."""
    label = frame.sensed_at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [
        ChartPoint(
            series=(f"{frame.device} {each.sensor}" + (f" ({unit})" if unit else ""))[:200],
            label=label,
            value=each.value,
        )
        for each in frame.readings
        for unit in [each.unit or each.token]
    ]
