// The form for whoever is not signed in. The address stays, so a shared link leads on to its page.

import { request } from "./api.js";
import { form } from "./dialogs.js";
import { h, replace } from "./dom.js";
import { field } from "./widgets.js";

export function signIn(app) {
  return new Promise((resolve) => {
    const username = h("input", { name: "username", autocomplete: "username", autocapitalize: "none", required: true });
    const password = h("input", {
      name: "password",
      type: "password",
      autocomplete: "current-password",
      required: true,
    });
    const submit = async () =>
      resolve(await request("POST", "/auth/login", { username: username.value, password: password.value }));
    document.title = "Sign in · Brain";
    replace(
      app,
      h(
        "main.gate",
        h("img", { src: "/console/assets/logo.svg", alt: "" }),
        h("h1", "Sign in to Brain"),
        form(submit, [field("Username", username), field("Password", password)], h("button.primary", "Sign in")),
        h(
          "p.muted",
          "No password yet, or forgotten it? On the brain's machine, ",
          h("code", "brain users link"),
          " prints a link to choose one.",
        ),
      ),
    );
    username.focus();
  });
}
