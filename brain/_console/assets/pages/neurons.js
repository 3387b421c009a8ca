// Finds neurons. With `id`, it shows one.

import {
  badge,
  button,
  card,
  dialog,
  empty,
  field,
  get,
  h,
  neuronLink,
  number,
  searchBox,
  select,
  table,
  time,
} from "../kit.js";
import { showNeuron } from "./neuron.js";

export default async function (page) {
  if (page.params.id) return showNeuron(page);
  const types = (await get("/brain/types")).types.filter((each) => each.type !== "db.client");
  const list = h("div");
  page.heading("Neurons", {
    about: "Those that have taken a turn. Open one for its state and journals.",
    actions: button("Open by name", () => openByName(page, types)),
  });
  const change = (params) => {
    page.remember({ page: null, ...params });
    refresh();
  };
  const options = [["", "All types"], ...types.map((each) => [each.type, `${each.type} (${number(each.neurons)})`])];
  page.root.append(
    h(
      "div.row",
      searchBox("Search by name", page.params.search, (search) => change({ search })),
      select(options, {
        "aria-label": "Type",
        value: page.params.type,
        onchange: ({ target }) => change({ type: target.value }),
      }),
    ),
    card(null, list),
  );
  const refresh = await page.every(3000, async () => {
    const { type, search, page: from } = page.params;
    const found = await get("/brain/neurons", { type, search, page: from });
    const neurons = found.neurons.filter((each) => !each.neuron.startsWith("db.client/"));
    page.draw(list, [found, from, search], () => [
      neurons.length
        ? table(
            [
              "Neuron",
              "Scope",
              { title: "Turns", right: true },
              { title: "Pending", right: true },
              { title: "Last turn", right: true },
            ],
            neurons.map(row),
          )
        : empty(
            search ? "No neuron has that in its name" : "None has taken a turn yet",
            "A neuron comes to life with its first synapse. Open one by name to send it that.",
          ),
      (from || found.next_page) &&
        h(
          "p.row",
          button("First page", () => change({}), { small: true, disabled: !from }),
          button("Next page", () => change({ page: found.next_page }), { small: true, disabled: !found.next_page }),
        ),
    ]);
  });
}

function row(each) {
  return [
    [neuronLink(each.neuron), each.halted && [" ", badge(each.halted, "warn")]],
    each.scope === "private" ? badge("private", "info") : h("span.muted", "shared"),
    number(each.turns),
    each.pending ? number(each.pending) : h("span.muted", "0"),
    time(each.updated_at),
  ];
}

function openByName(page, types) {
  const type = select(
    types.filter((each) => each.is_loaded).map((each) => each.type),
    { value: page.params.type || types.find((each) => !each.type.startsWith("db."))?.type },
  );
  const name = h("input", { required: true, autocomplete: "off" });
  const submit = async () =>
    page.go("neurons", { id: (await get("/brain/neuron", { neuron: `${type.value}/${name.value}` })).neuron });
  return dialog(
    "Open a neuron",
    [field("Type", type), field("Name", name, "Any name will do. A new one starts with an empty state.")],
    { action: "Open", submit },
  );
}
