// One neuron: its state, a form to send it a synapse, its journals and its connections.

import {
  badge,
  button,
  card,
  connect,
  connectionsReader,
  connectionsTable,
  empty,
  field,
  fire,
  form,
  get,
  h,
  hasRole,
  json,
  link,
  notice,
  number,
  problemNotice,
  replace,
  request,
  schemaForm,
  select,
  splitId,
  tile,
  time,
  traceLink,
} from "../kit.js";
import { journalCard } from "./journal.js";

export async function showNeuron(page) {
  const { neuron: id } = await get("/brain/neuron", { neuron: page.params.id });
  const [typeName, name] = splitId(id);
  const [{ modules }, { capabilities }] = await Promise.all([get("/brain/manifest"), get("/brain/capabilities")]);
  const type = modules.flatMap((module) => module.neurons).find((each) => each.alias === typeName);
  const [standing, state, wiring] = [h("div.stack"), h("div"), h("div")];
  const readConnections = connectionsReader();
  const journals = ["incoming", "outgoing"].map((direction) => journalCard(page, id, direction));
  const contracts = capabilities.filter((each) => each.target_types.includes(typeName));
  page.root.append(
    h(
      "div.columns",
      h(
        "div.stack",
        standing,
        card("State", state),
        journals.map((journal) => journal.element),
        card("Connections", wiring),
      ),
      card(
        "Send a synapse",
        sendForm(page, id, contracts, () => refresh()),
      ),
    ),
  );

  let known = {};
  const refresh = await page.every(1000, async () => {
    const [now, connections] = await Promise.all([get("/brain/neuron", { neuron: id }), readConnections()]);
    const mayTend =
      (now.scope === "private" || hasRole("admin")) &&
      !["db.synapse-graph", "db.workspace", "db.client"].includes(typeName);
    if (now.halted !== known.halted) {
      const tend = (verb) => () => request("POST", `/brain/${verb}`, { neuron: id }).then(refresh);
      page.heading([h("bdi", name), now.scope === "private" && badge("private", "info")], {
        about: type.description.split("\n\n")[0],
        trail: [link("Neurons", "neurons"), link(typeName, "neurons", { type: typeName })],
        actions: [
          mayTend &&
            button(now.halted ? "Resume" : "Pause", tend(now.halted ? "resume" : "pause"), { "data-mark": "tend" }),
          type.emits.length > 0 && button("Connect", async () => (await connect({ source: id })) && refresh()),
        ],
      });
    }
    page.draw(standing, now, () => [
      now.halted && notice("warn", `It is ${now.halted}, so its input waits. ${now.reason ?? ""}`),
      h(
        "div.tiles",
        tile("Turns", number(now.turns)),
        tile("Pending", number(now.pending)),
        tile("Last turn", time(now.updated_at)),
      ),
    ]);
    // A state can be large, so it is read only after a turn.
    if (now.updated_at !== known.updated_at || now.halted !== known.halted) {
      const read = await get("/brain/state", { neuron: id }).catch((error) =>
        error.code === "conflict" ? { error } : Promise.reject(error),
      );
      page.draw(state, read, () =>
        read.error
          ? problemNotice(read.error)
          : read.state === null
            ? h("p.muted", "This type keeps no state.")
            : json(read.state),
      );
    }
    await Promise.all(journals.map((journal) => journal.update()));
    const own = connections.filter((each) => [each.source, each.target].some((end) => mayName(end, typeName, name)));
    page.draw(wiring, own, () =>
      own.length ? connectionsTable(own, () => refresh()) : h("p.muted", "No connection leads from it or to it."),
    );
    known = now;
  });
}

function mayName(end, type, name) {
  const [itsType, itsName] = splitId(end);
  return itsType === type && (itsName === name || itsName === "*" || itsName.includes("{"));
}

function sendForm(page, id, contracts, sent) {
  if (!contracts.length)
    return empty(
      "There is nothing that you may send it",
      page.me.role === "viewer" && "A Viewer only reads shared neurons.",
    );
  const [holder, result, verb] = [h("div.stack"), h("div", { role: "status" }), h("button.primary")];
  let contract, fields;
  const choose = () => {
    contract = contracts.find((each) => each.alias === chooser.value);
    fields = schemaForm(contract.schema);
    verb.textContent = { send: "Send", request: "Ask", call: "Call" }[contract.kind];
    replace(holder, contract.description && h("p.muted", contract.description.split("\n\n")[0]), fields.element);
    replace(result);
  };
  const onchange = () => {
    page.remember({ send: chooser.value });
    choose();
  };
  const chooser = select(
    contracts.map((each) => each.alias),
    { value: page.params.send, onchange },
  );
  const submit = async () => {
    replace(result);
    try {
      const { status, request_id, reply } = await fire(contract.alias, fields.read(), id);
      const told = {
        completed: "It has answered.",
        accepted: "It is stored, and on its way.",
        pending: "It is stored, and not yet answered.",
      }[status];
      replace(
        result,
        notice(
          status === "pending" ? "info" : "good",
          h("p", `${told} `, traceLink(request_id)),
          reply != null && json(reply),
        ),
      );
    } catch (error) {
      replace(result, problemNotice(error));
      if (error.request_id) result.firstChild.append(h("p", traceLink(error.request_id)));
    }
    sent();
  };
  choose();
  return [form(submit, [field("Contract", chooser), holder], verb), result];
}
