// What a page is handed. All that it starts ends when the reader leaves it.

import { line, parseJson, session, withQuery } from "./api.js";
import { h, redraw, replace } from "./dom.js";
import { guardingButtons } from "./presses.js";
import { href, problemNotice } from "./widgets.js";

// Time enough to copy it. After that, a page that stood still would say what is no longer true.
const SELECTION_MS = 8000;

let isPressed = false,
  selectedAt = 0;
document.addEventListener("selectionchange", () => (selectedAt = Date.now()));
addEventListener("pointerdown", () => (isPressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"])
  addEventListener(name, () => (isPressed = false));

/**
 * What a page's function is handed. `root` is the element to fill, `params` the address's query, and `me` the member.
 * `signal` is aborted when they leave.
 */
export class Page {
  #head = h("header.heading");
  #trouble = h("div.told");
  #drawn = new WeakMap();
  #navigate;

  constructor(name, signal, navigate) {
    this.name = name;
    this.signal = signal;
    this.params = Object.fromEntries(new URLSearchParams(location.search));
    this.me = session.me;
    this.root = h("div.stack.content");
    this.element = h("div.page", this.#head, this.#trouble, this.root);
    this.#navigate = navigate;
  }

  /** Fills the top of the page. */
  heading(title, { about, actions, trail } = {}) {
    const h1 = h("h1", title);
    const parts = [
      h("div", trail && h("nav.trail", { "aria-label": "Breadcrumb" }, trail), h1, about && h("p.about", about)),
      actions && h("div.row", actions),
    ];
    guardingButtons(() => redraw(this.#head, parts));
    if (!this.signal.aborted) document.title = `${h1.textContent} · Brain`;
  }

  /** Opens a page. */
  go(name, params) {
    if (!this.signal.aborted) this.#navigate(href(name, params));
  }

  /** Changes parameters in the address, so that a link to it shows the same. */
  remember(params) {
    Object.assign(this.params, params);
    if (!this.signal.aborted) history.replaceState(null, "", href(this.name, this.params));
  }

  /** Keeps what is typed in a field, for this member and this tab, until the field is emptied. */
  keep(input, name) {
    const key = `draft ${this.me.principal_id} ${this.name} ${name}`;
    const save = () => (input.value ? sessionStorage.setItem(key, input.value) : sessionStorage.removeItem(key));
    input.value ||= sessionStorage.getItem(key) ?? "";
    input.addEventListener("input", save);
    addEventListener("pagehide", save, { signal: this.signal });
    this.signal.addEventListener("abort", save);
    return input;
  }

  /** Shows an error above the page. */
  fail(error) {
    if (error || this.#trouble.firstChild) guardingButtons(() => replace(this.#trouble, error && problemNotice(error)));
  }

  /**
   * Fills the element with `build()` if `data` has changed, and keeps focus, scrolling and selection.
   * Waits while the reader is in the middle of a click or has just selected text there, which a redraw would undo.
   */
  draw(element, data, build) {
    const known = this.#drawn.get(element) ?? {};
    this.#drawn.set(element, known);
    clearTimeout(known.timer);
    // A member who has just joined has no name until the frame has heard of them.
    const text = JSON.stringify([data, session.usernames.size]),
      selection = getSelection();
    if (this.signal.aborted || text === known.text) return;
    if (
      (isPressed && element.matches(":hover")) ||
      (selection.type === "Range" && element.contains(selection.anchorNode) && Date.now() < selectedAt + SELECTION_MS)
    ) {
      known.timer = setTimeout(() => this.draw(element, data, build), 100);
    } else {
      known.text = text;
      const children = build();
      guardingButtons(() => redraw(element, children));
    }
  }

  /**
   * Runs `work` now, and again `ms` after each run while the tab is visible, through outages. Runs never overlap.
   * Resolves with a function that runs it now.
   */
  async every(ms, work) {
    let timer,
      hasWorked = false,
      last = Promise.resolve(),
      settle;
    const first = new Promise((resolve, reject) => (settle = { resolve, reject }));
    const run = async () => {
      clearTimeout(timer);
      if (this.signal.aborted) return;
      try {
        await work();
        if (hasWorked) this.fail(null);
        hasWorked = true;
        settle.resolve();
      } catch (error) {
        if (!error.isOutage && !hasWorked) return settle.reject(error);
        if (!error.isOutage) this.fail(error);
      }
      timer = setTimeout(wake, ms);
    };
    const refresh = () => (last = last.then(run));
    const wake = () => document.hidden || refresh();
    refresh();
    await first;
    document.addEventListener("visibilitychange", wake, { signal: this.signal });
    line.addEventListener("recovery", wake, { signal: this.signal });
    return refresh;
  }

  /**
   * Follows server-sent events, with a handler for each event's name, and resumes a journal's where it stopped.
   * A hidden tab lets go, since a browser has only six connections to a host.
   */
  events(path, query, handlers) {
    let source,
      timer,
      cursor = {};
    const close = () => {
      clearTimeout(timer);
      source?.close();
    };
    const open = () => {
      close();
      if (document.hidden || this.signal.aborted) return;
      source = new EventSource(withQuery(path, { ...query, ...cursor }));
      for (const [name, handle] of Object.entries(handlers)) {
        source.addEventListener(name, ({ data, lastEventId }) => {
          const [after_sequence, generation = 0] = lastEventId.split("-");
          if (after_sequence) cursor = { after_sequence, generation };
          handle(parseJson(data));
        });
      }
      source.onerror = () => {
        close();
        line.dispatchEvent(new Event("trouble"));
        timer = setTimeout(open, 1000);
      };
    };
    document.addEventListener("visibilitychange", open, { signal: this.signal });
    this.signal.addEventListener("abort", close);
    open();
  }
}
