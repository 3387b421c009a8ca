// Builds elements. A string is only ever text, so nothing that a user wrote can become markup.

const PROPERTIES = new Set(["value", "checked", "selected"]);
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/**
 * `h("a.muted", { href }, "text")`. Children may be nested lists; null and false are left out. A string is always text.
 * The classes `row`, `stack`, `grid`, `tiles`, `muted` and `mono` are styled.
 */
export function h(tag, ...rest) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), classes, rest);
}

export function svg(tag, ...rest) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), classes, rest);
}

export function replace(element, ...children) {
  element.replaceChildren(...present(children));
}

/** Replaces the children, and keeps the focus, the scrolling and what was unfolded. */
export function redraw(element, children) {
  const all = (selector) => [...element.querySelectorAll(selector)];
  const mark = (each) => `${each.closest("[data-key]")?.dataset.key} ${each.dataset.mark ?? each.textContent}`;
  const alike = (wanted) => all(FOCUSABLE).filter((each) => mark(each) === wanted);
  const focused = element.contains(document.activeElement) ? mark(document.activeElement) : null;
  const place = focused && alike(focused).indexOf(document.activeElement);
  const unfolded = new Map(all("details[data-key]").map((each) => [each.dataset.key, each.open]));
  const scrolled = all("pre, .scrolls").map((each) => [each.scrollLeft, each.scrollTop]);

  replace(element, children);
  for (const each of all("details[data-key]")) each.open = unfolded.get(each.dataset.key) ?? each.open;
  all("pre, .scrolls").forEach((each, index) => scrolled[index]?.some(Boolean) && each.scrollTo(...scrolled[index]));
  if (focused) alike(focused)[place]?.focus({ preventScroll: true });
}

function fill(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...present(rest));
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}
