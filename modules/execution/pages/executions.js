// The Executions, those that need a person first. With `id`, one of them.

import { button, card, empty, get, h, link, number, searchBox, table, time } from "/console/assets/kit.js";
import { showExecution, stateBadge } from "./execution.js";

const SHOWINGS = {
  all: "All",
  "needs-person": "Need a person",
  "under-way": "Under way",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};

export default async function (page) {
  if (page.params.id) return showExecution(page);
  page.heading("Executions", { about: "Slow work, and effects that must not repeat." });
  const tabs = h("div.tabs"),
    list = h("div");
  const change = (params) => {
    page.remember({ page: null, ...params });
    refresh();
  };
  page.root.append(
    h(
      "div.row",
      searchBox("Name or worker", page.params.search, (search) => change({ search })),
      tabs,
    ),
    card(null, list),
  );
  const refresh = await page.every(2000, async () => {
    const { show = "all", search, page: place } = page.params;
    const { executions, counts, next_page } = await get("/executions", { show, search, page: place });
    counts.all = Object.values(counts).reduce((sum, each) => sum + each, 0);
    page.draw(tabs, [counts, show], () =>
      Object.entries(SHOWINGS).map(([name, title]) =>
        button([title, h("small", number(counts[name] ?? 0))], () => change({ show: name }), {
          kind: "quiet",
          "aria-pressed": String(name === show),
          "data-mark": name,
        }),
      ),
    );
    page.draw(list, [executions, next_page, show, search], () => [
      executions.length > 0 &&
        table(["Execution", "Worker", "State", "Started by", { title: "Changed", right: true }], executions.map(row)),
      !executions.length &&
        (counts.all || search
          ? empty("No Execution matches")
          : empty(
              "No Executions yet",
              "Write slow or effectful work as a @worker. Once started, it shows here, and so does each approval that it waits for.",
              "collect.start(brain, goal)",
            )),
      (place > 0 || next_page) &&
        h(
          "p.row",
          button("Previous", () => change({ page: place - 1 || null }), { small: true, disabled: !(place > 0) }),
          button("Next", () => change({ page: next_page }), { small: true, disabled: !next_page }),
        ),
    ]);
  });
}

function row(each) {
  const why = each.reason ?? [each.status, each.blocker_text].filter(Boolean).join(" · ");
  return {
    key: each.execution,
    cells: [
      [
        link(h("strong", h("bdi", each.name)), "executions", { id: each.execution }),
        each.scope === "workspace" && h("span.muted", " shared"),
      ],
      h("span.mono", each.worker),
      [stateBadge(each.state, each.blocker), why && h("small.muted.below.why", why)],
      each.username ?? h("span.muted", "the system"),
      time(each.updated_at),
    ],
  };
}
