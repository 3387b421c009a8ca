// One Execution, and the decisions that it waits for.

import {
  badge,
  button,
  card,
  confirm,
  dialog,
  facts,
  field,
  fire,
  get,
  h,
  hasRole,
  href,
  json,
  link,
  neuronLink,
  notice,
  readJson,
  splitId,
  table,
  time,
  toast,
} from "/console/assets/kit.js";

const STATE_TONES = { succeeded: "good", failed: "bad", running: "info", pending: "info", cancelling: "warn" };
const PHASE_TONES = { completed: "good", failed: "bad", uncertain: "warn", dispatched: "info" };
const BLOCKERS = {
  "approval-required": "needs approval",
  "input-required": "needs input",
  "user-action-pending": "waits for a person",
  "review-required": "needs review",
  "outcome-uncertain": "outcome uncertain",
  "dependency-pending": "waiting",
  "retry-scheduled": "will retry",
};
const RESOLUTIONS = [
  ["completed", "It happened", "The worker goes on as if the operation had returned the response."],
  ["permit-retry", "It did not happen: try again", "The operation runs once more."],
  ["failed", "It did not happen: give up", "The Execution fails."],
];

const RESOLVE_COMMAND = "brain executions resolve NAME KEY completed";

export function stateBadge(state, blocker) {
  if (!blocker) return badge(state, STATE_TONES[state]);
  return badge(BLOCKERS[blocker], blocker === "dependency-pending" || blocker === "retry-scheduled" ? "info" : "warn");
}

export async function showExecution(page) {
  const { id } = page.params,
    body = h("div.stack");
  let revision = null,
    operations;
  page.root.append(body);
  const refresh = await page.every(1000, async () => {
    const snapshot = (await get("/brain/state", { neuron: id })).state?.snapshot;
    const { updated_at } = await get("/brain/neuron", { neuron: id });
    // Operations can be large, so they are read only after a turn. With no such Execution, this is refused.
    if (updated_at !== revision || !snapshot) operations = await get("/execution-operations", { name: id });
    revision = updated_at;
    if (snapshot) page.draw(body, [snapshot, operations], () => view(page, snapshot, operations, () => refresh()));
  });
}

function view(page, snapshot, operations, refresh) {
  const { execution_id: id, state, blocker, failure } = snapshot;
  const mayCommand = hasRole("admin") || snapshot.actor === page.me.principal_id;
  // The next question's button takes this one's place, where the second half of a double click would hit it.
  const command = (label, act, options) =>
    button(label, ({ detail }) => detail > 1 || act(snapshot).finally(refresh), options);
  const isOver = ["succeeded", "failed", "cancelled"].includes(state);
  page.heading([h("bdi", splitId(id)[1].replace(/^workspace\./, "")), stateBadge(state, blocker?.kind)], {
    about: h("span.mono", snapshot.worker),
    trail: [link("Executions", "executions")],
    actions: [
      h("a.button", { href: href("neurons", { id }) }, "Journals"),
      mayCommand && !isOver && command("Cancel", cancel),
      mayCommand && state === "failed" && command("Retry", retry),
    ],
  });
  const resolver = (operation) =>
    command("Resolve", () => resolve(id, operation), {
      kind: "primary",
      small: true,
      "aria-label": `Resolve ${operation.key}`,
    });
  return [
    [blocker, ...(snapshot.other_blockers ?? [])].map((each) => each && blockerNotice(each, mayCommand, command)),
    failure && notice("bad", h("strong", failure.code), h("p", failure.reason)),
    snapshot.cancel_requested && !isOver && notice("info", "It will be cancelled as soon as that is safe."),
    card(
      null,
      facts({
        Status: snapshot.status,
        Started: time(snapshot.started_at),
        By: snapshot.username ?? "the system",
        Changed: time(snapshot.updated_at),
        Attempts: snapshot.attempt_count,
        Deadline: snapshot.policy.deadline && time(snapshot.policy.deadline),
        Origin: snapshot.origin && neuronLink(snapshot.origin),
        "Retry of": snapshot.retry_of,
      }),
    ),
    card(
      "Operations",
      operations.length
        ? table(
            ["Key", "Phase", "Outcome", "Changed", { title: "", right: true }],
            operations.map((each) => row(each, mayCommand && each.phase === "uncertain" && resolver(each))),
          )
        : h("p.muted", "It has done nothing to the outside world."),
    ),
    h("div.grid", card("Goal", json(snapshot.goal)), state === "succeeded" && card("Result", json(snapshot.result))),
  ];
}

function blockerNotice(blocker, mayCommand, command) {
  const needsNobody = blocker.due_at || blocker.signals?.length > 0 || blocker.dependency,
    isUncertain = blocker.kind === "outcome-uncertain",
    isForAdmins = blocker.party === "admin";
  const mayDecide = isForAdmins ? hasRole("admin") : mayCommand;
  return notice(
    needsNobody ? "info" : "warn",
    h("strong.blocker", blocker.text),
    blocker.dependency && h("p", link("The Execution that it waits for", "executions", { id: blocker.dependency })),
    blocker.due_at && h("p", "It goes on by itself ", time(blocker.due_at), "."),
    blocker.expires_at && h("p", "Unless it is answered, it fails ", time(blocker.expires_at), "."),
    isUncertain &&
      h("p", "Find out from the other side what happened, and resolve it below. Until then nothing is repeated."),
    blocker.kind === "review-required" &&
      h("p", "After a restore, first record each effect that has happened since: ", h("code", RESOLVE_COMMAND)),
    !(needsNobody || isUncertain) &&
      (mayDecide
        ? h("div.row", decisions(blocker, command))
        : h("p.muted", `${isForAdmins ? "An" : "Its starter, an"} Admin or an Owner decides this.`)),
  );
}

function decisions(blocker, command) {
  const unblock = ({ execution_id }, granted, input) =>
    fire("db.execution.unblock", { blocker_id: blocker.id, granted, input }, execution_id);
  const answer = (snapshot) => {
    const input = h("textarea.mono", { rows: 3, required: true, spellcheck: "false" });
    const submit = () => unblock(snapshot, true, readJson(input.value, "The input"));
    return dialog("Answer", [h("p", blocker.text), field("Input, as JSON", input, 'Text needs quotes, as in "yes".')], {
      action: "Send",
      submit,
    });
  };
  const grant = (snapshot) => unblock(snapshot, true).then(() => toast("It goes on."));
  const ending = blocker.kind === "review-required" ? "The Execution is cancelled." : "The Execution fails.";
  const deny = (snapshot) => confirm("Deny this?", ending, "Deny", () => unblock(snapshot, false));
  if (blocker.kind === "input-required") return [command("Answer", answer, { kind: "primary" }), command("Deny", deny)];
  return [
    command(blocker.kind === "approval-required" ? "Approve" : "Go on", grant, { kind: "primary" }),
    command("Deny", deny),
  ];
}

function row(operation, action) {
  const { key, target, phase, dispatches, response, failure, hint, resolution, resolved_by, summary } = operation;
  const glimpse = (value) => h("span.mono.why", JSON.stringify(value));
  return {
    key,
    cells: [
      [h("strong", h("bdi", key)), h("small.muted.mono.below", target)],
      [badge(phase, PHASE_TONES[phase]), dispatches > 1 && h("small.muted.below", `dispatched ${dispatches} times`)],
      [
        failure ? failure.reason : phase === "completed" && glimpse(response),
        hint &&
          h("small.below", `Its worker later reported ${hint.phase}: `, hint.failure?.reason ?? glimpse(hint.response)),
        resolution && h("small.muted.below", `Resolved as ${resolution} by ${resolved_by}`, summary && `: ${summary}`),
      ],
      time(operation.updated_at),
      action,
    ],
  };
}

function cancel({ execution_id }) {
  const force = h("input", { type: "checkbox" });
  const body = [h("p", "What it has done already stays done."), h("label.check", force, "Force it: no clean-up runs")];
  const submit = () => fire("db.execution.cancel", { force: force.checked }, execution_id);
  return dialog("Cancel this Execution?", body, { action: "Cancel it", kind: "danger", submit });
}

function retry({ execution_id, revision }) {
  const force = h("input", { type: "checkbox" });
  const body = [
    h("p", "No completed Operation is repeated."),
    h("label.check", force, "Force it, even if its work was undone or its failure was told"),
  ];
  const submit = () => fire("db.execution.retry", { expected_revision: revision, force: force.checked }, execution_id);
  return dialog("Go on from the failure?", body, { action: "Retry", kind: "danger", submit });
}

async function resolve(id, { key }) {
  // The revision of this moment, so that the decision is refused if anything changes while it is being made.
  const { revision } = (await get("/brain/state", { neuron: id })).state.snapshot;
  const response = h("textarea.mono", { rows: 2, spellcheck: "false" }),
    note = h("input", { autocomplete: "off", maxlength: 2000 });
  const responseField = field(
    "Response, as JSON",
    response,
    'What the operation would have returned. Text needs quotes, as in "ok".',
  );
  let resolution = null;
  const choice = ([value, title, text]) => {
    const onchange = () => {
      resolution = value;
      responseField.hidden = value !== "completed";
    };
    return h(
      "label.check",
      h("input", { type: "radio", name: "resolution", required: true, onchange }),
      h("span", title, h("small.muted.below", text)),
    );
  };
  responseField.hidden = true;
  const submit = () => {
    const response_payload = resolution === "completed" ? readJson(response.value, "The response") : null;
    return fire(
      "db.execution.resolve-operation",
      {
        expected_revision: revision,
        operation_key: key,
        resolution,
        response_payload,
        redacted_summary: note.value || null,
      },
      id,
    );
  };
  return dialog(
    `What became of ${key}?`,
    [RESOLUTIONS.map(choice), responseField, field("How you know (optional)", note, "It is kept with your name.")],
    { action: "Resolve", submit },
  );
}
