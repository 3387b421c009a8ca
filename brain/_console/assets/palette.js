// Jumps to a page, a neuron or a trace from the keyboard.

import { get, session } from "./api.js";
import { h, replace } from "./dom.js";
import { href, neuronName } from "./widgets.js";

const NEURONS_SHOWN = 8;

export function openPalette(navigate) {
  let choices = [],
    place = 0;
  const list = h("div", { id: "choices", role: "listbox", "aria-label": "Matches" });

  const choose = (choice) => {
    element.close();
    navigate(choice.address);
  };
  const draw = () => {
    const option = (choice, index) =>
      h(
        "div",
        {
          id: `choice-${index}`,
          role: "option",
          "aria-selected": String(index === place),
          onclick: () => choose(choice),
        },
        choice.label,
        h("small", choice.kind),
      );
    replace(list, choices.map(option), !choices.length && h("p.muted", "Nothing matches."));
    input.setAttribute("aria-activedescendant", `choice-${place}`);
    list.children[place].scrollIntoView({ block: "nearest" });
  };
  const oninput = async () => {
    const text = input.value.trim();
    const pages = session.pages.filter((page) => page.title.toLowerCase().includes(text.toLowerCase()));
    choices = pages.map((page) => ({ label: page.title, kind: "Page", address: href(page.name) }));
    if (/^[0-9a-f]{32}$/.test(text))
      choices.push({ label: text, kind: "Trace", address: href("traces", { id: text }) });
    if (/^[a-z][\w.-]*\/./.test(text)) choices.push(neuronChoice(text));
    place = 0;
    draw();
    if (!text) return;
    const { neurons } = await get("/brain/neurons", { search: text }).catch(() => ({ neurons: [] }));
    if (input.value.trim() !== text) return;
    const found = neurons.map((each) => each.neuron).filter((id) => id !== text && !id.startsWith("db.client/"));
    choices.push(...found.slice(0, NEURONS_SHOWN).map(neuronChoice));
    draw();
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !choices.length) return;
    event.preventDefault();
    if (!step) return choose(choices[place]);
    place = (place + step + choices.length) % choices.length;
    draw();
  };

  const input = h("input", {
    role: "combobox",
    "aria-controls": "choices",
    "aria-expanded": "true",
    "aria-label": "Go to",
    placeholder: "A page, a neuron or the id of a trace",
    spellcheck: "false",
    oninput,
    onkeydown,
  });
  const onclick = ({ target }) => target === element && element.close();
  const element = h("dialog.palette", { "aria-label": "Go to", onclick, onclose: () => element.remove() }, input, list);
  document.body.append(element);
  element.showModal();
  oninput();
}

function neuronChoice(id) {
  return { label: neuronName(id), kind: "Neuron", address: href("neurons", { id }) };
}
