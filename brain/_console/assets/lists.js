// Lists that are searched, filtered, sorted and paged. The address holds all of that.

import { h } from "./dom.js";
import { number } from "./format.js";
import { button, card, searchBox, select, table } from "./widgets.js";

const PER_PAGE = 50;

/**
 * A list that sorts, searches and pages, with all that in the address.
 * `read(params)` gives one page as `{ items, total, per_page }`, or else all the items.
 * A column is `{ title, cell(item), right, sort }`. `sort` is the value for the parameter `sort`, which has a minus
 * before it for descending. Where all items are given it is a function of an item, and `name(item)` is searched.
 * `empty` makes what is shown in place of no items, from what was read.
 * `param` starts the names of the parameters, for a page with more than one list.
 */
export function pagedList(page, { read, columns, key, name, empty, param = "" }) {
  const body = h("div");
  const own = (each) => page.params[param + each];
  // Until it is started, it is read only when asked.
  let drawnFor,
    last = Promise.resolve(),
    refresh = () => (last = last.catch(() => {}).then(work));
  const change = (params) => {
    const all = { page: null, ...params };
    page.remember(Object.fromEntries(Object.entries(all).map(([each, value]) => [param + each, value])));
    return refresh();
  };

  const work = async () => {
    const params = { search: own("search"), sort: own("sort"), page: Math.max(0, parseInt(own("page")) || 0) };
    const given = await read({ ...page.params, ...params });
    const found = Array.isArray(given) ? pageOf(given, columns, name, params) : given;
    if (!found.items.length && found.total && params.page) {
      page.remember({ [`${param}page`]: Math.ceil(found.total / found.per_page) - 1 });
      return work();
    }
    // Rows must not move away from under the pointer.
    const asked = JSON.stringify(page.params);
    if (asked === drawnFor && matchMedia("(hover: hover)").matches && body.querySelector("tbody a:hover")) return;
    drawnFor = asked;
    page.draw(body, [found, asked], () =>
      found.items.length
        ? [
            table(
              columns.map((column) => header(column, params.sort, change)),
              found.items.map((item) => ({ key: key(item), cells: columns.map(({ cell }) => cell(item)) })),
            ),
            pager(found, params, columns, change),
          ]
        : empty(found),
    );
  };

  return {
    body,
    element: card(null, body),
    change,
    refresh: () => refresh(),
    search: (label) => searchBox(label, own("search"), (search) => change({ search })),
    filter: (label, each, options) =>
      select(options, {
        "aria-label": label,
        value: own(each),
        onchange: ({ target }) => change({ [each]: target.value }),
      }),
    async start(everyMs) {
      refresh = await page.every(everyMs, work);
    },
  };
}

/**
 * The items whose name has the text, whatever the case and accents, and the nearest first.
 * `brain.ids.NameSearch` searches the same way in a route.
 */
export function searched(items, text, name) {
  const wanted = folded(text ?? "");
  const rank = (each) => (each !== text) + (folded(each) !== wanted) + !folded(each).startsWith(wanted);
  const found = items.filter((item) => folded(name(item)).includes(wanted));
  return wanted ? found.toSorted((a, b) => rank(name(a)) - rank(name(b))) : found;
}

/**
 * Gives a function from the present items to `{ item, isGone }`. An item that has gone keeps its place and a new one
 * comes last, so that what someone else deals with moves nothing under the pointer.
 */
export function lingering(key) {
  const seen = new Map();
  const update = (items) => {
    const present = new Map(items.map((item) => [key(item), item]));
    for (const [each, item] of present) seen.set(each, item);
    return [...seen].map(([each, item]) => ({ item, isGone: !present.has(each) }));
  };
  return Object.assign(update, { clear: () => seen.clear() });
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function sortName({ sort, title }) {
  return typeof sort === "function" ? title.toLowerCase() : sort;
}

function pageOf(items, columns, name, { search, sort, page }) {
  const value = columns.find((each) => each.sort && sortName(each) === sort?.replace(/^-/, ""))?.sort;
  const compare = (a, b) => (typeof a === "number" ? a - b : String(a).localeCompare(b, "en", { numeric: true }));
  const sorted = value ? items.toSorted((a, b) => compare(value(a), value(b)) * (sort[0] === "-" ? -1 : 1)) : items;
  const found = name ? searched(sorted, search, name) : sorted;
  return { items: found.slice(page * PER_PAGE, (page + 1) * PER_PAGE), total: found.length, per_page: PER_PAGE };
}

/** Figures and times, which stand on the right, are wanted greatest first. */
function header(column, sort, change) {
  if (!column.sort) return column;
  const name = sortName(column),
    order = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
  const next = order === "ascending" || (!order && column.right) ? `-${name}` : name;
  return {
    ...column,
    order,
    label: button(column.title, () => change({ sort: next }), { kind: "sort", repeats: true }),
  };
}

function pager({ items, total, per_page }, { page, sort }, columns, change) {
  const first = page * per_page,
    last = Math.ceil(total / per_page) - 1;
  const to = (label, wanted, isOff) =>
    button(label, () => change({ page: wanted || null }), { small: true, repeats: true, disabled: isOff });
  const orders = columns
    .filter((each) => each.sort)
    .flatMap((each) => [
      [sortName(each), `${each.title} ↑`],
      [`-${sortName(each)}`, `${each.title} ↓`],
    ]);
  const onchange = ({ target }) => change({ sort: target.value });
  return h(
    "div.row.pager",
    { class: last ? null : "single" },
    h("span.muted", `${number(first + 1)} to ${number(first + items.length)} of ${number(total)}`),
    // A narrow table has no heads to press.
    orders.length > 0 && select([["", "Sort by"], ...orders], { "aria-label": "Sort by", value: sort, onchange }),
    last > 0 && [
      to("First", 0, !page),
      to("Previous", page - 1, !page),
      to("Next", page + 1, page >= last),
      to("Last", last, page >= last),
    ],
  );
}
