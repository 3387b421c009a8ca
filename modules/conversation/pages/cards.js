// The cards of a message. A kind that is not known here shows as a placeholder.

import { badge, button, chart, fire, get, h, link, localTime, replace, time } from "/console/assets/kit.js";

const CHART_MS = 3000, BLOCKER_MS = 2000;

export function cardOf(page, card) {
  const build = { buttons, chart: plot, timer }[card.kind] ?? (card.blocker ? blocker : unknown);
  return build(page, card);
}

/** A blocker's card acts only while its turn waits, and it is that turn's latest. */
export function retire(element) {
  for (const actions of element.querySelectorAll(".chat-blocker:not(.retired)")) {
    actions.classList.add("retired");
    replace(actions, h("span.muted", "No longer waiting."));
  }
}

/** One of work that has outlasted its turn acts for as long as the Execution has that blocker. */
export function retireWhenAnswered(page, element, { execution_id, blocker }) {
  let isWaiting = true;
  page.every(BLOCKER_MS, async () => {
    if (!isWaiting) return;
    const { snapshot } = await get(`/executions/${execution_id.split("/").map(encodeURIComponent).join("/")}`);
    isWaiting = snapshot.blocker?.id === blocker.id;
    if (!isWaiting) retire(element);
  }).catch(() => retire(element));
}

function buttons(page, { offer_id, buttons }) {
  const row = h("div.row"), offer = `ui.button/${offer_id}`;
  const show = (chosen) => {
    const label = buttons.find((each) => each.button_id === chosen)?.label;
    if (label) replace(row, badge(`Chosen: ${label}`, "good"));
  };
  const click = async (button_id) => {
    await fire("ui.button-clicked", { offer_id, button_id }, offer);
    show(button_id);
  };
  row.append(...buttons.map(({ button_id, label }) => button(label, () => click(button_id), { small: true })));
  get(`/elements/${offer}`).then(({ activated }) => show(activated), () => {});
  return row;
}

function timer(page, { label, due_at }) {
  return h("div.row", badge("Timer", "info"), h("bdi", label), h("span.muted", localTime(due_at)), time(due_at));
}

function plot(page, { element }) {
  const area = h("div.chat-chart"), title = h("strong");
  const path = `/elements/${element.replace(/^~/, "").split("/").map(encodeURIComponent).join("/")}`;
  const query = element.startsWith("~") ? { scope: "workspace" } : {};
  let drawn;
  const follow = async () => {
    const { draw } = await chart(page, area);
    await page.every(CHART_MS, async () => {
      if (drawn != null && !area.isConnected) return;
      const found = await get(path, query);
      if (found.revision === drawn) return;
      drawn = found.revision;
      title.textContent = found.title;
      const series = [...Map.groupBy(found.points, (point) => point.series)];
      draw({ kind: found.kind, series: series.map(([name, points]) => ({ name, points: points.map((p) => [p.label, p.value]) })) });
    });
  };
  follow().catch((error) => replace(area, h("span.muted", error.message)));
  return h("div", title, area);
}

function blocker(page, { kind, execution_id, blocker }) {
  const decide = (granted) => fire("db.execution.unblock", { blocker_id: blocker.id, granted }, execution_id);
  const actions = {
    approval: () => [
      badge("Needs your approval", "warn"),
      button("Approve", () => decide(true), { kind: "primary", small: true }),
      button("Deny", () => decide(false), { kind: "danger", small: true }),
    ],
    "sign-in": () => [badge("Needs a sign-in", "warn"), link("Sign in", "integrations")],
    uncertain: () => [badge("Outcome uncertain", "bad")],
  };
  const details = link(kind === "uncertain" ? "Resolve" : "Details", "executions", { id: execution_id });
  return h("div.row.chat-blocker", actions[kind]?.() ?? badge("Needs your input", "warn"), details);
}

function unknown(page, { kind }) {
  return h("span.muted", `A card of the kind ${kind}.`);
}
