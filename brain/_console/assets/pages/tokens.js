// Access tokens: the reader's own, and those of the members whom they manage.

import {
  badge,
  button,
  card,
  code,
  confirm,
  dialog,
  empty,
  field,
  get,
  h,
  request,
  select,
  table,
  time,
} from "../kit.js";

const DAY_SECONDS = 86_400;
const LIFETIMES = [
  ["7", "7 days"],
  ["90", "90 days"],
  ["365", "A year"],
  ["", "Until it is revoked"],
];

export default async function (page) {
  const list = h("div");
  const then = (act) => async () => {
    await act();
    await refresh();
  };
  page.heading("Tokens", {
    about: "A script or an MCP client acts as the member whose token it has.",
    actions: button("Create a token", then(create), { kind: "primary" }),
  });
  page.root.append(card(null, list));
  const row = (token) => ({
    key: token.id,
    cells: [
      [h("strong", h("bdi", token.name)), token.scopes.map((scope) => [" ", badge(scope, "warn")])],
      token.username,
      time(token.created_at),
      time(token.expires_at),
      button(
        "Revoke",
        then(() => revoke(token)),
        { small: true, "aria-label": `Revoke ${token.name}` },
      ),
    ],
  });
  const refresh = await page.every(5000, async () => {
    const tokens = await get("/auth/tokens");
    page.draw(list, tokens, () =>
      tokens.length
        ? table(["Name", "Member", "Created", "Expires", { title: "", right: true }], tokens.map(row))
        : empty("You have no token", "Create one for each script or agent, so that you can revoke it alone."),
    );
  });
}

async function create() {
  const name = h("input", { required: true, autocomplete: "off", placeholder: "What will use it" });
  const days = select(LIFETIMES, { value: "90" }),
    decides = h("input", { type: "checkbox" });
  const body = [
    field("Name", name),
    field("Lasts", days),
    h(
      "label.check",
      decides,
      h(
        "span",
        "It may decide",
        h("small.muted.below", "Approve, resolve, manage members and make tokens. Not for agents."),
      ),
    ),
  ];
  const submit = () =>
    request("POST", "/auth/tokens", {
      name: name.value,
      scopes: decides.checked ? ["decide"] : [],
      expires_in_seconds: days.value * DAY_SECONDS || null,
    });
  const made = await dialog("Create a token", body, { action: "Create", submit });
  if (made)
    await dialog("Copy the token now", [
      h("p", "It is not shown again. Scripts take it from ", h("code", "BRAIN_TOKEN"), "."),
      code(made.token),
    ]);
}

function revoke(token) {
  return confirm(`Revoke ${token.name}?`, "Whatever uses it is refused from now on.", "Revoke", () =>
    request("DELETE", `/auth/tokens/${token.id}`),
  );
}
