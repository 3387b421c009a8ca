// Your accounts in outside systems, and the calls that wait for you.

import {
  Problem,
  badge,
  button,
  card,
  code,
  confirm,
  dialog,
  empty,
  facts,
  field,
  fire,
  get,
  h,
  hasRole,
  link,
  notice,
  select,
  time,
  toast,
} from "/console/assets/kit.js";

const RULES = { ask: "need your approval", allow: "run without approval", deny: "are denied" };
// What a reader could not see, or what would reorder the text around it.
const HIDDEN = /[\p{Cf}\p{Zl}\p{Zp}\u007f-\u009f]/gu;

export default async function (page) {
  page.heading("Integrations", { about: "Your accounts in outside systems. Nobody else can use them." });
  const list = h("div.stack");
  page.root.append(list);
  const refresh = await page.every(1500, async () => {
    const { integrations } = await get("/integrations");
    const command = (label, act, options) => button(label, () => act().finally(() => refresh()), options);
    page.draw(list, integrations, () =>
      integrations.length
        ? integrations.map((each) => integration(each, command))
        : empty(
            "No integrations",
            "Add an MCP server to brain.toml, and restart the brain.",
            '[integrations.providers.crm]\nurl = "https://crm.example.com/mcp"',
          ),
    );
  });
}

function integration(provider, command) {
  const { key, display_name: name, signed_in, sign_in_url, takes_code, writes, tools, work, unfinished } = provider;
  const account = `mcp/${key}`;
  const signOut = () =>
    confirm(`Sign out of ${name}?`, "Your tokens are deleted.", "Sign out", () => fire("db.mcp.sign-out", {}, account));
  const actions = [
    hasRole("admin") && command("Policy", () => setPolicy(provider)),
    signed_in && command("Sign out", signOut),
    !signed_in && !sign_in_url && command("Sign in", () => fire("db.mcp.sign-in", {}, account), { kind: "primary" }),
  ];
  const rules = Object.entries(tools)
    .map(([tool, rule]) => `${tool}: ${rule}`)
    .join(", ");
  return h(
    "div",
    { "data-key": key },
    card(
      { title: name, actions },
      h(
        "div.stack",
        facts({
          Key: h("span.mono", key),
          You: signed_in ? badge("signed in", "good") : badge("not signed in"),
          Writes: RULES[writes],
          Tools: rules || null,
        }),
        sign_in_url &&
          notice(
            "info",
            h("p", "The link is yours alone, and lasts 15 minutes. What waits for it goes on by itself."),
            h(
              "div.row",
              h(
                "a.button.primary",
                { href: sign_in_url, target: "_blank", rel: "noopener noreferrer" },
                `Continue at ${new URL(sign_in_url).host}`,
              ),
              takes_code && command("Enter a code", () => enterCode(name, account)),
            ),
          ),
        work.map((snapshot) => call(snapshot, name, command)),
        unfinished > work.length && h("p.muted", `${unfinished - work.length} more are unfinished.`),
      ),
    ),
  );
}

function enterCode(name, account) {
  const typed = h("input.mono", { required: true, maxlength: 100, autocomplete: "off", spellcheck: "false" });
  const submit = async () => {
    const { reply } = await fire("db.mcp.confirm-sign-in", { code: typed.value }, account);
    if (reply?.failure) throw new Problem({ code: "unauthenticated", reason: reply.failure });
  };
  const hint = "A browser that is not signed in here shows one at the end of your sign-in.";
  return dialog(`Finish signing in to ${name}`, field("Code", typed, hint), { action: "Finish", submit });
}

function call({ execution_id: id, goal, blocker, started_at }, name, command) {
  const tool = h("span.mono", goal.request?.tool ?? "the list of tools");
  const details = link("Details", "executions", { id });
  if (blocker?.kind !== "approval-required") {
    const standing = {
      "user-action-pending": "waits for your sign-in",
      "outcome-uncertain": "may or may not have taken effect",
      "review-required": "needs a review",
    };
    return h(
      "p",
      { "data-key": id },
      tool,
      ` ${standing[blocker?.kind] ?? "is under way"}. Asked for `,
      time(started_at),
      ". ",
      details,
    );
  }
  const decide = (granted) => () =>
    fire("db.execution.unblock", { blocker_id: blocker.id, granted }, id).then(() =>
      toast(granted ? "Approved." : "Denied."),
    );
  const exact = JSON.stringify(goal.request.arguments, null, 2).replace(
    HIDDEN,
    (found) => `\\u{${found.codePointAt(0).toString(16)}}`,
  );
  return h(
    "div.exact-arguments",
    { "data-key": id },
    notice(
      "warn",
      h("strong", `Let ${name} run `, tool, " with these arguments?"),
      code(exact),
      h("p", "It is for this one call. Unanswered, it fails ", time(blocker.expires_at), "."),
      h("div.row", command("Approve", decide(true), { kind: "primary" }), command("Deny", decide(false)), details),
    ),
  );
}

function setPolicy({ key, display_name, writes }) {
  const tool = h("input.mono", { maxlength: 128, spellcheck: "false" });
  const rule = select(
    [
      ["ask", "Ask the member"],
      ["allow", "Allow"],
      ["deny", "Deny"],
      ["", "As in brain.toml"],
    ],
    { value: writes },
  );
  const submit = () =>
    fire("db.mcp.set-policy", { provider: key, tool: tool.value.trim() || null, rule: rule.value || null });
  const fields = [
    field("Tool", tool, "Leave it empty for every tool that writes and has no rule of its own."),
    field("Rule", rule),
  ];
  return dialog(`Policy of ${display_name}`, fields, { action: "Save", submit });
}
