// Modal forms.

import { h, replace } from "./dom.js";
import { once, rearm } from "./presses.js";
import { button, problemNotice, toastProblem } from "./widgets.js";

/** A form that shows what `submit` throws, and takes a press only once. */
export function form(submit, body, buttons) {
  const told = h("div.told");
  const submitter = () => element.querySelector(".buttons button:not([type=button])");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    replace(told);
    await once(submitter(), async () => submit()).catch((error) => replace(told, problemNotice(error)));
    element.ariaBusy = null;
  };
  const oninput = () => rearm(submitter());
  const element = h("form.stack", { onsubmit, oninput }, body, told, h("div.row.buttons", buttons));
  return element;
}

/** Resolves with what `submit` gave, or true for nothing, or false if it was cancelled before `submit` began. */
export function dialog(title, body, { action = "Done", kind = "primary", submit, wide } = {}) {
  return new Promise((resolve) => {
    let outcome = false;
    const finish = async () => {
      const work = (async () => (await submit?.()) ?? true)();
      // Closing the dialog does not stop the work, so its outcome must still be told.
      outcome = work.catch((error) => {
        if (!element.open) toastProblem(error);
        return false;
      });
      await work;
      element.close();
    };
    const dismiss = action.startsWith("Cancel") ? "Keep it" : "Cancel";
    const buttons = [submit && button(dismiss, () => element.close()), h("button", { class: kind }, action)];
    const onclose = () => {
      element.remove();
      resolve(outcome);
    };
    const element = h(
      "dialog",
      { "aria-label": title, class: wide && "wide", onclose },
      h("h2", title),
      form(finish, body, buttons),
    );
    document.body.append(element);
    element.showModal();
  });
}

/** Asks before what cannot be undone. `submit`, if given, does it while the dialog is open. */
export function confirm(title, text, action, submit = () => true) {
  return dialog(title, h("p", text), { action, kind: "danger", submit });
}

// Chromium leaves the focus in a closed dialog until the next frame, and a quick key would submit what was cancelled.
addEventListener("keydown", ({ target }) => target.closest("dialog:not([open])") && target.blur(), { capture: true });
