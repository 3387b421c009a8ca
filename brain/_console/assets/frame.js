// What surrounds every page: the menu, the search and the reader's own settings.

import { Problem, hasRole, line, request, session } from "./api.js";
import { dialog } from "./dialogs.js";
import { h, replace } from "./dom.js";
import { openPalette } from "./palette.js";
import { button, field, href, toast } from "./widgets.js";

export class Frame {
  #links = new Map();
  #navigate;
  #opener;

  constructor(navigate) {
    this.#navigate = navigate;
    this.main = h("main", { tabindex: -1 });
    this.#opener = iconButton("menu", "Menu", () => this.#unfold(this.#opener.ariaExpanded !== "true"));
    const search = button(
      [icon("/console/assets/search.svg"), h("span", "Go to…"), h("kbd", "/")],
      () => openPalette(navigate),
      { kind: "search" },
    );
    this.element = h(
      "div.frame",
      button("Skip to the page", () => this.main.focus(), { kind: "skip" }),
      h(
        "aside.side",
        h(
          "div.brand",
          h("a", { href: href("") }, h("img", { src: "/console/assets/logo.svg", alt: "" }), "Brain"),
          this.#opener,
        ),
        h("div.drawer", search, this.#menu(), foot()),
      ),
      this.main,
    );
  }

  show(name, element) {
    for (const [each, link] of this.#links) link.ariaCurrent = each === name ? "page" : null;
    this.#unfold(false);
    replace(this.main, element);
  }

  hear(event) {
    const isTyping = document.activeElement.matches("input, textarea, select, [contenteditable]");
    const isWanted = event.key === "k" ? event.ctrlKey || event.metaKey : event.key === "/" && !isTyping;
    // A closed dialog stays in the page until its `close` event, which may come after the next key.
    if (isWanted && !document.querySelector("dialog[open]")) {
      event.preventDefault();
      openPalette(this.#navigate);
    }
  }

  #unfold(isOpen) {
    this.#opener.ariaExpanded = String(isOpen);
  }

  #menu() {
    const pages = session.pages.filter((page) => hasRole(page.least_role));
    const entries = pages.map((page, index) => {
      const link = h("a", { href: href(page.name) }, icon(page.icon ?? "/console/assets/page.svg"), page.title);
      this.#links.set(page.name, link);
      return [page.section && page.section !== pages[index - 1].section && h("p", page.section), link];
    });
    return h("nav.menu", { "aria-label": "Pages" }, entries);
  }
}

function icon(address) {
  const element = h("span.icon");
  element.style.maskImage = `url("${address}")`;
  return element;
}

function iconButton(name, label, action) {
  return button(icon(`/console/assets/${name}.svg`), action, {
    kind: `quiet ${name}-button`,
    repeats: true,
    "aria-label": label,
    title: label,
  });
}

function foot() {
  const { username, role } = session.me;
  const signOut = async () => {
    await request("POST", "/auth/logout");
    line.dispatchEvent(new Event("trouble"));
  };
  return h(
    "div.foot",
    h(
      "div.me",
      h("span.avatar", { "aria-hidden": "true" }, [...username][0]),
      h("div", h("strong", username), h("small", role)),
      iconButton("theme", "Light or dark", switchTheme),
    ),
    h(
      "div.row",
      button("Password", changePassword, { kind: "quiet", small: true }),
      button("Sign out", signOut, { kind: "quiet", small: true }),
    ),
  );
}

/** Choosing what the system has goes back to following the system. */
function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = wanted === system ? "" : wanted;
  localStorage.setItem("theme", dataset.theme);
  dispatchEvent(new Event("themechange"));
}

async function changePassword() {
  const current = h("input", { type: "password", autocomplete: "current-password", required: true });
  const wanted = h("input", { type: "password", autocomplete: "new-password", minlength: 8, required: true });
  const again = h("input", { type: "password", autocomplete: "new-password", required: true });
  const fields = [
    field("Current password", current),
    field("New password", wanted, "At least 8 characters. Your other browsers are signed out."),
    field("The same again", again),
  ];
  const submit = () => {
    if (wanted.value !== again.value) throw new Problem({ reason: "The two new passwords differ." });
    return request("PUT", "/auth/password", { current_password: current.value, password: wanted.value });
  };
  if (await dialog("Change your password", fields, { action: "Change", submit })) toast("Your password is changed.");
}
