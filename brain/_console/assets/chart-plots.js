// The plots of a ui.chart, one for each unit.

import { get } from "./api.js";
import { chart, chosenUnits, unitChooser } from "./chart.js";
import { h } from "./dom.js";
import { count } from "./format.js";

const PLOTS_MAX = 8;
// A device's line is broken where it was silent for longer than this, and than so many of its usual pauses.
const SILENCE_MS = 300_000;
const SILENT_PAUSES = 5;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*(Z|[+-]\d\d:\d\d)$/;

/** Draws a `ui.chart` with a plot for each unit. `update` takes the chart as `/elements/ID` gives it. */
export function chartPlots(page) {
  const [holder, rest] = [h("div.plots"), h("p.muted", { hidden: true })];
  const [plots, units] = [new Map(), new Map()];
  let shown;

  const plotOf = (key) => {
    if (!plots.has(key)) {
      const head = h("div.row"),
        element = h("div", head);
      plots.set(key, { element, head, ...chart(page, element) });
    }
    return plots.get(key);
  };
  // The sensors module knows the units. It is asked again only when the size of the values changes tenfold.
  const unitOf = async ({ unit: base, sent, points }) => {
    if (!base || /^\{.*\}$/.test(base)) return { label: "", factor: 1, offset: 0, choices: [] };
    const size = Math.max(...points.map(({ value }) => Math.abs(value)));
    const key = JSON.stringify([base, sent, Math.floor(Math.log10(size)), chosenUnits()]);
    if (!units.has(key)) units.set(key, await get("/sensors/unit", { base, sent, size, units: chosenUnits() }));
    return units.get(key);
  };
  const draw = async () => {
    const drawn = shown,
      groups = byUnit(drawn);
    const found = await Promise.all(groups.slice(0, PLOTS_MAX).map(unitOf));
    if (drawn !== shown) return;
    const keys = found.map((_, index) => groups[index].unit);
    page.draw(holder, [keys, groups.length], () => {
      rest.hidden = groups.length <= PLOTS_MAX;
      rest.textContent = `And ${count(groups.length - PLOTS_MAX, "more unit")}. Edit the chart to choose its series.`;
      return keys.map((key) => plotOf(key).element);
    });
    found.forEach((unit, index) => {
      const group = groups[index],
        plot = plotOf(group.unit),
        data = plotted(drawn.kind, group, unit);
      const lone = (group.unit || groups.length > 1) && data.series.length === 1 && data.series[0].name;
      page.draw(plot.head, [lone, unit.choices, chosenUnits()], () => [
        h("bdi.muted", lone),
        unitChooser(group.unit, unit.choices, () => dispatchEvent(new Event("unitschange"))),
      ]);
      plot.draw(data);
    });
  };
  const redraw = () =>
    draw().catch((error) =>
      error.isOutage ? setTimeout(() => page.signal.aborted || redraw(), 3000) : page.fail(error),
    );
  addEventListener("unitschange", () => holder.isConnected && redraw(), { signal: page.signal });
  return {
    element: h("div", holder, rest),
    update(now) {
      shown = now;
      redraw();
    },
  };
}

/** A series' name without its base unit, which is not the one that the axis shows. */
export function seriesName(series, unit) {
  return unit && series.endsWith(` (${unit})`) ? series.slice(0, -unit.length - 3) : series;
}

function byUnit({ points, units = {}, shown_series }) {
  const known = new Map(Object.entries(units)),
    chosen = shown_series && new Set(shown_series);
  const groups = Map.groupBy(
    points.filter(({ series }) => !chosen || chosen.has(series)),
    ({ series }) => known.get(series)?.unit ?? "",
  );
  const first = (group) => group.map((each) => each.series).sort()[0];
  return [...groups]
    .map(([unit, own]) => ({ unit, name: first(own), sent: known.get(first(own))?.sent, points: own }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** A line's labels are put on a true scale if they are all times, or all numbers. */
function plotted(kind, { unit: base, points }, { label: unit, factor, offset }) {
  const isTime = kind === "line" && points.every(({ label }) => ISO_TIME.test(label) && Date.parse(label));
  const isNumeric = kind === "line" && points.every(({ label }) => /^-?\d{1,15}(\.\d+)?$/.test(label));
  const placed = ({ label, value }) => [
    isTime ? Date.parse(label) : isNumeric ? Number(label) : label,
    (value - offset) / factor,
  ];
  const series = [...Map.groupBy(points, (each) => each.series)].map(([name, own]) => {
    const line = own.map(placed);
    if (isTime || isNumeric) line.sort(([a], [b]) => a - b);
    return { name: seriesName(name, base), points: isTime && base ? withGaps(line) : line };
  });
  return { kind, isTime, unit, series: series.sort((a, b) => a.name.localeCompare(b.name)) };
}

function withGaps(line) {
  const pauses = line.slice(1).map(([at], index) => at - line[index][0]);
  const usual = pauses.toSorted((a, b) => a - b)[(pauses.length - 1) >> 1];
  const isSilence = (pause) => pause > Math.max(SILENCE_MS, usual * SILENT_PAUSES);
  return line.flatMap((point, index) => (isSilence(pauses[index]) ? [point, [point[0], null]] : [point]));
}
