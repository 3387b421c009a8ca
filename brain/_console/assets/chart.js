// Line and bar charts, drawn by Plotly in the console's colours.

import { h } from "./dom.js";
import { localTime, number } from "./format.js";
import { loadPlotly } from "./libraries.js";

const SERIES_COLOURS = 6;
const MARKED_POINTS_MAX = 30;

/** `draw` takes `{ kind, series: [{ name, points: [[x, y]] }], isTime, unit }`. */
export function chart(page, element) {
  const plot = h("div.chart", { role: "img" });
  element.append(plot);
  let Plotly = null,
    shown = null,
    drawnText = null;

  const render = () => {
    if (!Plotly || !shown || !plot.isConnected || !plot.clientWidth) return;
    const traces = shown.series.map((series, index) =>
      traceOf(shown, series, colour(`--series-${index % SERIES_COLOURS}`)),
    );
    Plotly.react(plot, traces, layoutOf(shown, plot), { displayModeBar: false, showTips: false });
  };
  // Plotly is large, so the page does not wait for it.
  const load = async () => {
    try {
      Plotly = await loadPlotly();
    } catch (error) {
      page.fail(error);
      return setTimeout(() => page.signal.aborted || load(), 3000);
    }
    render();
  };
  load();
  const resizing = new ResizeObserver(render);
  resizing.observe(plot);
  addEventListener("themechange", render, { signal: page.signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render, { signal: page.signal });
  page.signal.addEventListener("abort", () => {
    resizing.disconnect();
    Plotly?.purge(plot);
  });

  return {
    draw(data) {
      const text = JSON.stringify(data);
      if (text === drawnText) return;
      [shown, drawnText] = [data, text];
      const latest = data.series
        .filter(({ points }) => points.length)
        .map(({ name, points }) => `${name} ${number(points.at(-1)[1])}`);
      plot.ariaLabel = `Chart. Latest: ${latest.join(", ") || "nothing"} ${data.unit ?? ""}`.trim();
      render();
    },
  };
}

/** Plotly reads tags and links in any text that it is given. */
function plain(text) {
  return String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function colour(variable) {
  const probe = h("span", { hidden: true });
  probe.style.color = `var(${variable})`;
  document.body.append(probe);
  const found = getComputedStyle(probe).color;
  probe.remove();
  return found;
}

function traceOf({ kind, isTime }, { name, points }, color) {
  const common = {
    name: plain(name) || " ",
    x: points.map(([x]) => (isTime ? localTime(x) : typeof x === "number" ? x : plain(x))),
    y: points.map(([, y]) => y),
    marker: { color, size: 5 },
  };
  if (kind === "bar") return { ...common, type: "bar" };
  return {
    ...common,
    type: "scatter",
    mode: points.length > MARKED_POINTS_MAX ? "lines" : "lines+markers",
    line: { color, width: 2 },
  };
}

function layoutOf({ series, isTime, unit }, plot) {
  const line = colour("--line"),
    axis = { automargin: true, zeroline: false, gridcolor: line, linecolor: line };
  const isNumeric = series.every(({ points }) => points.every(([x]) => typeof x === "number"));
  return {
    width: plot.clientWidth,
    height: plot.clientHeight,
    margin: { l: 8, r: 16, t: 8, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(plot).fontFamily, size: 12, color: colour("--muted") },
    xaxis: {
      ...axis,
      type: isTime ? "date" : isNumeric ? "linear" : "category",
      showgrid: false,
      showline: true,
      nticks: !isTime && !isNumeric ? 0 : Math.max(3, Math.round(plot.clientWidth / 110)),
      spikethickness: -1,
      spikecolor: colour("--muted"),
    },
    yaxis: { ...axis, fixedrange: true, nticks: 6, ticksuffix: unit ? ` ${plain(unit)} ` : " " },
    showlegend: series.length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    barcornerradius: 3,
    hovermode: "x unified",
    hoverlabel: { bgcolor: colour("--surface"), bordercolor: line, font: { color: colour("--text") } },
    // A finger on the chart must still scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    uirevision: "kept",
  };
}
