// A live journal, the latest entry first. It stands still while an entry is open or pointed at.

import {
  badge,
  button,
  card,
  facts,
  get,
  h,
  journalTail,
  json,
  localTime,
  neuronLink,
  outcomeBadge,
  replace,
  traceLink,
  username,
} from "../kit.js";

const ENTRIES_AT_ONCE = 50;

export function journalCard(page, neuron, direction) {
  const tail = journalTail(neuron, { direction, keep: ENTRIES_AT_ONCE });
  const list = h("div.journal.scrolls"),
    state = h("span");
  let shown = [],
    isHeld = false;

  const hold = (wanted) => {
    isHeld = wanted;
    replace(state, isHeld ? badge("held", "warn") : badge("live", "good"));
    holder.textContent = isHeld ? "Follow" : "Hold";
  };
  const show = (entries) => {
    shown = entries;
    page.draw(
      list,
      entries.map((each) => each.synapse_id + each.sequence),
      () => [
        entries.toReversed().map((entry) => row(entry, () => hold(true))),
        !entries.length &&
          h(
            "p.muted",
            direction === "incoming"
              ? "It has received nothing that is still kept."
              : "It has sent nothing that is still kept.",
          ),
        entries[0]?.sequence > 1 && h("p", button("Earlier entries", earlier, { small: true })),
      ],
    );
  };
  const earlier = async ({ target }) => {
    hold(true);
    const first = shown[0].sequence,
      found = [];
    for (let after = Math.max(0, first - 1 - ENTRIES_AT_ONCE); after < first - 1;) {
      const read = await get("/brain/journal", {
        neuron,
        direction,
        after_sequence: after,
        limit: ENTRIES_AT_ONCE,
        with_payloads: true,
      });
      found.push(...read.entries.filter((each) => each.sequence < first));
      after = read.resume_sequence > after ? read.resume_sequence : first;
    }
    if (found.length) show([...found, ...shown]);
    else target.replaceWith(h("span.muted", "The entries before these are trimmed, or private."));
  };
  const holder = button(
    "",
    () => {
      hold(!isHeld);
      if (!isHeld) for (const each of list.querySelectorAll("details")) each.open = false;
    },
    { small: true },
  );
  hold(false);

  return {
    element: card({ title: direction === "incoming" ? "Incoming" : "Outgoing", actions: [state, holder] }, list),
    async update() {
      if (isHeld) return;
      const entries = await tail();
      const isPointedAt = matchMedia("(hover: hover)").matches && list.querySelector("details:hover");
      if (!isHeld && !isPointedAt) show(entries);
    },
  };
}

function row(entry, opened) {
  const isIncoming = entry.direction === "incoming";
  const peer = isIncoming ? entry.source : entry.target;
  const ontoggle = ({ target }) => {
    if (!target.open || target.children.length > 1) return;
    opened();
    const about = facts({
      At: localTime(entry.at),
      "On behalf of": entry.actor ? username(entry.actor) : "the system",
      Synapse: h("span.mono", entry.synapse_id),
      Error: entry.error,
    });
    target.append(h("div.stack", about, json(entry.payload)));
  };
  return h(
    "details",
    { "data-key": entry.sequence, ontoggle },
    h(
      "summary",
      h("span.muted.place", entry.sequence),
      h("span.muted.mono.at", localTime(entry.at).slice(11)),
      h("span.mono.alias", entry.alias),
      h(
        "span.peer",
        isIncoming && entry.outcome !== "handled" && [outcomeBadge(entry.outcome), " "],
        peer
          ? [h("span.muted", isIncoming ? "from " : "to "), neuronLink(peer)]
          : h("span.muted", entry.outcome === "unrouted" ? "emitted, with no route" : "emitted"),
      ),
      h("span.muted.mono.glimpse", JSON.stringify(entry.payload).slice(0, 160)),
      h("span.end", traceLink(entry.correlation_id, "Trace", entry.synapse_id)),
    ),
  );
}
