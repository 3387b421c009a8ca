// The workspace's members and their roles.

import {
  badge,
  button,
  card,
  code,
  confirm,
  dialog,
  field,
  get,
  h,
  hasRole,
  request,
  select,
  table,
  toast,
} from "../kit.js";

const ROLES = {
  viewer: "Reads what is shared, and uses their own private neurons.",
  builder: "Also changes shared neurons and their connections.",
  admin: "Also pauses neurons, redrives dead letters and manages members.",
  owner: "Also manages Owners, and runs SQL, which sees everything.",
};
const titled = (role) => role[0].toUpperCase() + role.slice(1);

export default async function (page) {
  const list = h("div");
  const then = (act) => async () => {
    await act();
    await refresh();
  };
  page.heading("Members", {
    about: "A change of role counts at once.",
    actions: hasRole("admin") && button("Add a member", then(add), { kind: "primary" }),
  });
  page.root.append(
    card(null, list),
    card(
      "Roles",
      table(
        ["Role", "What it may do"],
        Object.entries(ROLES).map(([role, text]) => [badge(titled(role)), text]),
      ),
    ),
  );
  const row = (member) => ({
    key: member.principal_id,
    cells: [
      [
        h("strong", h("bdi", member.username)),
        member.principal_id === page.me.principal_id && h("span.muted", " (you)"),
      ],
      badge(titled(member.role), member.role === "owner" || member.role === "admin" ? "info" : "plain"),
      hasRole("admin") &&
        hasRole(member.role) &&
        h(
          "div.row",
          button(
            "Role",
            then(() => changeRole(member, page)),
            { small: true, "aria-label": `Change the role of ${member.username}` },
          ),
          button(
            "Remove",
            then(() => remove(member)),
            { small: true, "aria-label": `Remove ${member.username}` },
          ),
        ),
    ],
  });
  const refresh = await page.every(5000, async () => {
    const members = await get("/auth/users");
    page.draw(list, members, () => table(["Member", "Role", { title: "", right: true }], members.map(row)));
  });
}

function roleField(value) {
  const onchange = () => (element.lastChild.textContent = ROLES[role.value]);
  const role = select(
    Object.keys(ROLES)
      .filter(hasRole)
      .map((each) => [each, titled(each)]),
    { value, onchange },
  );
  const element = field("Role", role, ROLES[value]);
  return [role, element];
}

async function add() {
  const name = h("input", { required: true, autocomplete: "off", autocapitalize: "none" });
  const [role, element] = roleField("viewer");
  const submit = () => request("POST", "/auth/users", { username: name.value.trim(), role: role.value });
  const added = await dialog("Add a member", [field("Username", name), element], { action: "Add", submit });
  if (added)
    await dialog(`Send this link to ${added.username}`, [
      h("p", "There they choose a password, once and within 7 days. Whoever opens it first has the account."),
      code(added.link),
    ]);
}

async function changeRole(member, page) {
  const [role, element] = roleField(member.role);
  const submit = () => request("PATCH", `/auth/users/${member.principal_id}`, { role: role.value });
  if (!(await dialog(`The role of ${member.username}`, element, { action: "Save", submit }))) return;
  if (member.principal_id === page.me.principal_id) location.reload();
  else toast("The role is changed.");
}

function remove(member) {
  const text =
    "Their tokens, connections and protected texts are deleted, and nobody can reach their private neurons again.";
  return confirm(`Remove ${member.username}?`, text, "Remove", () =>
    request("DELETE", `/auth/users/${member.principal_id}`),
  );
}
