// The latest flows. With `id`, one flow as a tree of causes and effects.

import { badge, card, empty, get, h, neuronLink, number, searchBox, table, time, traceLink } from "../kit.js";
import { showTrace } from "./trace.js";

export default async function (page) {
  if (page.params.id) return showTrace(page);
  page.heading("Traces", {
    about:
      "A flow is one input and all that came of it. These are the latest of each kind; any journal entry leads to its own.",
  });
  const list = h("div");
  const change = (params) => {
    page.remember(params);
    refresh();
  };
  const search = (text) => (/^[0-9a-f]{32}$/.test(text) ? page.go("traces", { id: text }) : change({ search: text }));
  const failed = h("input", {
    type: "checkbox",
    checked: Boolean(page.params.failed),
    onchange: () => change({ failed: failed.checked ? "1" : null }),
  });
  page.root.append(
    h(
      "div.row",
      searchBox("Synapse, neuron or id", page.params.search, search),
      h("label.check", failed, "Only with failures"),
    ),
    card(null, list),
  );
  const refresh = await page.every(3000, async () => {
    // Rows must not move away from under the pointer.
    if (matchMedia("(hover: hover)").matches && list.querySelector("a:hover")) return;
    const { flows } = await get("/brain/flows", { search: page.params.search, only_failed: failed.checked });
    const isNarrowed = Boolean(page.params.search || failed.checked);
    page.draw(list, [flows, isNarrowed], () =>
      flows.length
        ? table(
            ["Began with", "At", "Outcome", { title: "Deliveries", right: true }, { title: "When", right: true }],
            flows.map(row),
          )
        : empty(
            isNarrowed ? "No recent flow matches" : "Nothing has happened yet",
            isNarrowed
              ? "This looks at the last 10,000 journal entries. For an older flow, give its id."
              : "Send a neuron a synapse, and its flow shows here.",
          ),
    );
  });
}

function row(flow) {
  return [
    traceLink(flow.correlation_id, h("span.mono", flow.alias)),
    neuronLink(flow.neuron),
    flow.failed ? badge(`${number(flow.failed)} failed`, "bad") : badge("no failure", "good"),
    number(flow.deliveries),
    time(flow.at),
  ];
}
