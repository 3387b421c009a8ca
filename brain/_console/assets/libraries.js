// The scripts that arrive with Brain's dependencies, each loaded when a page first needs it.

import { Problem } from "./api.js";

// The policy lets no plain string be the address of a script.
const policy = self.trustedTypes?.createPolicy("console", { createScriptURL: (path) => `/console/${path}` });
const address = (path) => policy?.createScriptURL(path) ?? `/console/${path}`;
let plotly;

function missing(name) {
  return new Problem({
    code: "failed",
    reason: `${name} cannot be loaded.`,
    fix: "Reload the page. If that does not help, install Brain again.",
  });
}

export function loadPlotly() {
  return (plotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.onload = () => resolve(self.Plotly);
    script.onerror = () => {
      plotly = null;
      reject(missing("Plotly"));
    };
    script.src = address("libraries/plotly.js");
    document.head.append(script);
  }));
}

/** Places boxes and edges, given as sizes and indexes. In a worker, since a tangle can take seconds. */
export function layOut(graph, signal) {
  const worker = new Worker(address("assets/layout-worker.js"));
  const stop = () => worker.terminate();
  signal.addEventListener("abort", stop);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(
        event.message
          ? new Problem({ code: "failed", reason: `The layout failed: ${event.message}` })
          : missing("Dagre"),
      );
    };
    worker.postMessage(graph);
  }).finally(() => {
    signal.removeEventListener("abort", stop);
    stop();
  });
}
