// The parts that pages are made of.

import { Problem, withQuery } from "./api.js";
import { h, replace } from "./dom.js";
import { ago, clientName, localTime, splitId } from "./format.js";
import { once, presses } from "./presses.js";

const JSON_CHARACTERS_SHOWN = 20_000;
const JSON_LINE_WIDTH = 72;
const JSON_TOKEN = /("(?:[^"\\\n]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;
const OUTCOME_TONES = { handled: "good", refused: "warn", abandoned: "bad", pending: "info" };

presses.addEventListener("missed", () => toast("The page changed just as you pressed, so nothing was done."));

export function href(pageName, params) {
  return withQuery(`/console/${pageName}`, params);
}

export function link(text, pageName, params) {
  return h("a", { href: href(pageName, params) }, text);
}

export function neuronName(id) {
  const [type, name] = splitId(id);
  return h("span.neuron", { title: id }, clientName(id) ?? [h("span.type", `${type}/`), h("wbr"), h("bdi", name)]);
}

/** A client, or a pattern in a connection, has no page. */
export function neuronLink(id) {
  if (id == null) return h("span.muted", "a private neuron");
  return clientName(id) || /\/\*$|\{.*\}/.test(id) ? neuronName(id) : link(neuronName(id), "neurons", { id });
}

export function traceLink(id, text = "Trace", synapse = null) {
  return link(text, "traces", { id, synapse });
}

export function badge(text, tone = "plain") {
  return h("span.badge", { class: tone }, text);
}

export function outcomeBadge(outcome) {
  return badge(outcome, OUTCOME_TONES[outcome]);
}

/** As "3 min ago". The frame keeps it current. */
export function time(iso) {
  return iso ? h("time.ago", { datetime: iso, title: localTime(iso) }, ago(iso)) : h("span.muted", "never");
}

/** One that `repeats`, such as Next or Zoom, takes every press, however quick. */
export function button(label, action, { kind, small, repeats, ...attributes } = {}) {
  const onclick = (event) => {
    try {
      const work = action(event);
      if (work instanceof Promise) once(element, () => work.catch(toastProblem));
    } catch (error) {
      toastProblem(error);
    }
  };
  const classes = [kind, small && "small"].filter(Boolean).join(" ");
  const element = h(
    "button",
    { type: "button", class: classes, "data-repeats": repeats, onclick, ...attributes },
    label,
  );
  return element;
}

/** Buttons of which one is chosen. An option is a value and its label. */
export function tabs(options, chosen, choose) {
  const tab = ([value, label]) =>
    button(label, () => choose(value), {
      kind: "quiet",
      repeats: true,
      "aria-pressed": String(value === chosen),
      "data-mark": value,
    });
  return h("div.tabs", options.map(tab));
}

/** `title` is text, or `{ title, actions, key }`, or null. A card with buttons needs a `key` in a list. */
export function card(title, ...children) {
  const { title: text, actions, key } = typeof title === "string" ? { title } : (title ?? {});
  const header = text && h("header", h("h2", text), actions && h("div.row", actions));
  return h("section.card", { "data-key": key }, header, children);
}

/** A header is text, or `{ title, right: true }`. A row is its cells, or `{ key, cells }`. */
export function table(headers, rows) {
  const columns = headers.map((each) => (typeof each === "string" ? { title: each } : each));
  const side = (index) => (columns[index].right ? "right" : null);
  const row = ({ key, cells }) =>
    h(
      "tr",
      { "data-key": key },
      cells.map((cell, index) => h("td", { class: side(index), "data-label": columns[index].title }, h("div", cell))),
    );
  return h(
    "div.table.scrolls",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(({ title, label, order }, index) =>
            h(title ? "th" : "td", { class: side(index), "aria-sort": order }, label ?? title),
          ),
        ),
      ),
      h(
        "tbody",
        rows.map((each) => row(Array.isArray(each) ? { cells: each } : each)),
      ),
    ),
  );
}

export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== false);
  return h(
    "dl.facts",
    given.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );
}

export function tile(label, value, { tone, to } = {}) {
  return h(
    to ? "a.tile" : "div.tile",
    { href: to, class: tone, "data-mark": label },
    h("span", label),
    h("strong", value),
  );
}

export function empty(title, text, command) {
  return h("div.empty", h("h3", title), text && h("p", text), command && code(command));
}

export function notice(tone, ...children) {
  return h("div.notice", { class: tone, role: tone === "bad" ? "alert" : null }, children);
}

export function problemNotice(error) {
  return notice("bad", h("strong", error.message), error.fix && h("p", error.fix), error.detail && json(error.detail));
}

export function code(text) {
  return h("div.code", h("pre", text), copyButton(text));
}

export function json(value) {
  const text = layOut(value ?? null, "");
  const tokens = text.slice(0, JSON_CHARACTERS_SHOWN).split(JSON_TOKEN);
  const kind = (token) => (token.endsWith(":") ? "key" : token[0] === '"' ? "string" : "literal");
  return h(
    "div.code",
    h(
      "pre",
      tokens.map((token, index) => (index % 2 ? h(`span.${kind(token)}`, token) : token)),
      text.length > JSON_CHARACTERS_SHOWN && h("span.muted", "\n… Copy has all of it."),
    ),
    copyButton(text),
  );
}

export function field(label, input, hint) {
  return h("label.field", h("span", label), input, hint && h("small", hint));
}

/** An option is text, or a pair of a value and its text. */
export function select(options, attributes = {}) {
  const element = h("select", attributes);
  setOptions(element, options, attributes.value);
  return element;
}

export function setOptions(element, options, chosen = element.value) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  replace(
    element,
    pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** Calls `changed` with the text once the typing pauses. */
export function searchBox(label, value, changed, attributes) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => changed(target.value.trim()), 150);
  };
  return h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    maxlength: 200,
    value: value ?? "",
    oninput,
    ...attributes,
  });
}

export function toast(text, tone = "plain") {
  const element = h("div.toast", { class: tone }, text);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), tone === "bad" ? 10_000 : 4000);
}

export function toastProblem(error) {
  if (!(error instanceof Problem)) console.error(error);
  toast([error.message, error.fix].filter(Boolean).join(" "), "bad");
}

function copyButton(text) {
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  };
  return button("Copy", copy, { kind: "copy", small: true, repeats: true });
}

/** Indented, but with whatever fits on one line left there. */
function layOut(value, indent) {
  if (value === null || typeof value !== "object" || value instanceof Number) return JSON.stringify(value);
  const inner = `${indent}  `,
    isList = Array.isArray(value);
  const [open, close] = isList ? "[]" : "{}";
  const parts = Object.entries(value).map(
    ([key, each]) => (isList ? "" : `${JSON.stringify(key)}: `) + layOut(each, inner),
  );
  const width = parts.reduce((sum, part) => sum + part.length + 2, indent.length);
  if (!parts.length || width <= JSON_LINE_WIDTH) return open + parts.join(", ") + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
