// The deliveries that were given up, to be delivered again or dropped.

import {
  button,
  card,
  code,
  confirm,
  count,
  empty,
  facts,
  get,
  h,
  hasRole,
  json,
  neuronLink,
  request,
  time,
  toast,
  traceLink,
} from "../kit.js";

const LETTERS_AT_ONCE = 50;

export default async function (page) {
  const list = h("div.stack");
  let wanted = LETTERS_AT_ONCE;
  page.root.append(list);
  const handle = (verb, { delivery }, more) =>
    request("POST", `/brain/dead-letters/${verb}`, { delivery, ...more });
  const mayHandle = (letter) => hasRole("admin") || letter.target.includes(`/${page.me.principal_id}.`);

  const redrive = async (letter) => {
    await handle("redrive", letter);
    toast("It is on its way again.");
    await refresh();
  };
  const force = async (letter) => {
    await confirm(
      "Redrive it anyway?",
      `Its failure was told to ${letter.told}, which may have made up for it, as with a refund.`,
      "Redrive anyway",
      () => handle("redrive", letter, { force: true }),
    );
    await refresh();
  };
  const discard = async (letter) => {
    await confirm("Discard this dead letter?", "It can never be delivered after that.", "Discard", () =>
      handle("discard", letter),
    );
    await refresh();
  };
  const redriveAll = async (letters) => {
    const submit = async () => {
      // One after another, so that each neuron gets its own in their order.
      for (const letter of letters)
        await handle("redrive", letter).catch((error) => error.code === "not_found" || Promise.reject(error));
    };
    await confirm(
      `Redrive ${count(letters.length, "dead letter")}?`,
      "Each is delivered again. Those that fail again come back here.",
      "Redrive",
      submit,
    );
    await refresh();
  };
  const more = () => {
    wanted += LETTERS_AT_ONCE;
    return refresh();
  };

  const refresh = await page.every(3000, async () => {
    const found = await readLetters(wanted + 1),
      letters = found.slice(0, wanted),
      own = letters.filter((letter) => mayHandle(letter) && !letter.told);
    page.draw(list, [found.map((each) => each.delivery + each.at + each.told), wanted], () => {
      page.heading("Dead letters", {
        about: "Deliveries that failed on every try. Correct the cause, then redrive them.",
        actions: own.length > 1 && button(`Redrive these ${own.length}`, () => redriveAll(own)),
      });
      if (!letters.length)
        return card(
          null,
          empty(
            "No dead letters",
            "A delivery lands here when its handler has failed on every try. It keeps its payload, so nothing is lost.",
          ),
        );
      const actions = (letter) =>
        mayHandle(letter)
          ? [
              button("Discard", () => discard(letter), { small: true }),
              letter.told
                ? button("Redrive anyway", () => force(letter), { small: true })
                : button("Redrive", () => redrive(letter), { kind: "primary", small: true }),
            ]
          : h("small.muted", "An Admin can redrive it.");
      return [
        letters.map((letter) => letterCard(letter, actions(letter))),
        found.length > wanted && h("p", button("Show more", more)),
      ];
    });
  });
}

/** A page may hold only other members' letters, and so be empty though more follow. */
async function readLetters(wanted) {
  const letters = [];
  for (let from = 0; from !== null && letters.length < wanted;) {
    const read = await get("/brain/dead-letters", { page: from, with_payloads: true });
    letters.push(...read.dead_letters);
    from = read.next_page;
  }
  return letters.slice(0, wanted);
}

function letterCard(letter, actions) {
  const element = card(
    { title: h("span.mono", letter.alias), actions },
    h("p.mono.last-error", letter.last_error),
    facts({
      To: neuronLink(letter.target),
      From: neuronLink(letter.source),
      ...(letter.told && { "Failure told to": letter.told }),
      Tries: letter.tries,
      "Given up": time(letter.at),
      Why: traceLink(letter.correlation_id, "Trace", letter.synapse_id),
    }),
    h("details", { "data-key": letter.delivery }, h("summary.muted", "Payload"), json(letter.payload)),
    letter.traceback &&
      h(
        "details",
        { "data-key": `traceback ${letter.delivery}` },
        h("summary.muted", "Traceback"),
        code(letter.traceback),
      ),
  );
  element.dataset.key = letter.delivery;
  return element;
}
