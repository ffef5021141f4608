import { signIn } from "../api/client.js";
import { h } from "../lib/dom.js";
import { field, form, submitButton } from "../ui/forms.js";
import { brand } from "../ui/frame.js";

/** @param {(key: v1.ApiKey) => void} enter @param {string} [notice] */
export function signInPage(enter, notice) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const card = form(
    "card stack",
    async () => enter(await signIn({ key: key.value.trim() })),
    h("h1", "", "Sign in"),
    notice && h("p", { class: "notice warn", role: "status" }, notice),
    field("API key", key, "It needs the role read. A local stack has its key in the file DIR/env."),
    submitButton("Sign in"),
  );
  return h("main", "sign-in", h("div", "brand", brand()), card);
}
