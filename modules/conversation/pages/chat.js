// A conversation. Events only say when to read again, so a gap in them loses nothing.

import { badge, button, dialog, empty, field, fire, get, h, neuronName, replace, select, splitId, time } from "/console/assets/kit.js";
import { cardOf, retire, retireWhenAnswered } from "./cards.js";

const PAGE = 50;
const LATEST = Number.MAX_SAFE_INTEGER;
const TONES = { pending: "plain", running: "info", waiting: "warn", cancelling: "warn" };

export default async function (page) {
  const name = page.params.name || "main";
  const target = `chat/${name}`, path = `/chats/${encodeURIComponent(name)}`;
  const shown = new Map(), drafts = new Map();
  let first = LATEST, last = 0, turns = [];

  const earlier = h("div"), welcome = h("div"), underWay = h("div.chat-list");
  const list = h("div.chat-list", { role: "log", "aria-label": "Messages" });
  const scroll = h("div.chat-scroll", { tabindex: 0 }, earlier, welcome, list, underWay);

  const keepingTheEnd = (change) => {
    const wasAtEnd = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 80;
    change();
    if (wasAtEnd) scroll.scrollTop = scroll.scrollHeight;
  };

  const add = (messages, place) => {
    const fresh = messages.filter(({ sequence }) => !shown.has(sequence));
    for (const message of fresh) shown.set(message.sequence, { message, element: bubble(page, message) });
    list[place](...fresh.map(({ sequence }) => shown.get(sequence).element));
    first = Math.min(first, ...messages.map(({ sequence }) => sequence));
  };

  const draftOf = (turnId) => {
    if (!drafts.has(turnId)) drafts.set(turnId, { text: h("p.chat-text"), activity: h("span") });
    return drafts.get(turnId);
  };

  const draw = () => {
    const latestOf = new Map();
    for (const { message } of shown.values()) latestOf.set(message.turn_id, Math.max(latestOf.get(message.turn_id) ?? 0, message.sequence));
    const waits = new Set(turns.filter(({ status }) => status === "waiting").map(({ turn_id }) => turn_id));
    for (const { message, element } of shown.values()) {
      if (message.turn_id && (!waits.has(message.turn_id) || latestOf.get(message.turn_id) !== message.sequence)) retire(element);
    }
    for (const turnId of drafts.keys()) if (latestOf.has(turnId) && !turns.some((turn) => turn.turn_id === turnId)) drafts.delete(turnId);
    page.draw(underWay, turns, () => turns.map(({ turn_id, status }) => {
      const { text, activity } = draftOf(turn_id);
      const cancel = button("Cancel", () => fire("chat.cancel-turn", { turn_id }, target), { small: true });
      const head = h("header", badge(status === "pending" ? "queued" : status, TONES[status]), status === "running" && activity, cancel);
      return h("article.chat-message.draft", { "data-key": turn_id }, head, status === "running" && text);
    }));
    replace(welcome, !shown.size && empty("Nothing has been said yet", "Ask for something, such as a reminder in ten minutes."));
  };

  const readEarlier = async () => {
    const found = await get(path, { before_sequence: first, limit: PAGE });
    add(found.messages, "prepend");
    replace(earlier, found.messages.length > 0 && first > 1 && button("Earlier messages", () => readEarlier().then(draw), { small: true }));
    return found;
  };

  const readOn = async () => {
    for (let found; (found = await get(path, { after_sequence: last, limit: PAGE })); ) {
      [last, turns] = [found.resume_sequence, found.turns];
      keepingTheEnd(() => {
        add(found.messages, "append");
        draw();
      });
      if (!found.messages.length) return;
    }
  };

  let reading = Promise.resolve(), isDue = false;
  const readSoon = () => {
    if (isDue) return;
    isDue = true;
    reading = reading.then(async () => {
      isDue = false;
      await readOn().catch((error) => (error.isOutage && !page.signal.aborted ? setTimeout(readSoon, 1000) : page.fail(error)));
    });
  };

  const [found, others] = await Promise.all([readEarlier(), get("/brain/topology", { type: "chat" })]);
  [last, turns] = [found.resume_sequence, found.turns];
  const own = others.neurons.filter(({ scope }) => scope === "private").map(({ neuron }) => splitId(neuron)[1]);
  const picker = select([...new Set([name, "main", ...own])].sort(), {
    value: name,
    "aria-label": "Conversation",
    onchange: () => page.go("chat", { name: picker.value }),
  });
  page.heading("Chat", { about: "The assistant acts with your rights, and asks before it needs your decision.", actions: [picker, newChat(page)] });
  page.root.append(h("div.chat", scroll, composer(target, () => (scroll.scrollTop = scroll.scrollHeight))));
  draw();
  requestAnimationFrame(() => (scroll.scrollTop = scroll.scrollHeight));

  page.events(`${path}/events`, { after_sequence: found.events_after_sequence }, {
    "chat-turn": ({ alias }) => (alias === "chat.messages-deleted" ? page.go("chat", { name }) : readSoon()),
    "chat-delta": ({ turn_id, text, restart, activity }) => keepingTheEnd(() => {
      const draft = draftOf(turn_id);
      if (restart) draft.text.replaceChildren();
      if (text) draft.text.append(text);
      draft.activity.textContent = activity ?? "";
    }),
    reset: () => page.go("chat", { name }),
  });
}

function bubble(page, { role, author, text, cards, at, turn_id }) {
  const speaker = { user: author, assistant: "Assistant" }[role] ?? (/^(chat|db\.execution)\//.test(author) ? "Note" : neuronName(author));
  const element = h(`article.chat-message.${role}`, h("header", speaker, time(at)), h("p.chat-text", text), cards.map((card) => cardOf(page, card)));
  if (!turn_id && cards[0]?.blocker) retireWhenAnswered(page, element, cards[0]);
  return element;
}

function composer(target, sent) {
  const box = h("textarea", { rows: 2, placeholder: "Message", "aria-label": "Message" });
  const send = button("Send", async () => {
    const text = box.value;
    if (!text.trim()) return;
    await fire("chat.send-message", { text }, target);
    // What was typed meanwhile stays, and so does all of it after a refusal.
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
    sent();
  }, { kind: "primary" });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send.click();
  });
  return h("div.chat-composer", box, send);
}

function newChat(page) {
  return button("New", () => {
    const name = h("input", { required: true, maxlength: 60 });
    dialog("New conversation", field("Name", name), { action: "Open", submit: () => page.go("chat", { name: name.value.trim() }) });
  });
}
