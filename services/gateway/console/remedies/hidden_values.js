// The secrets and sign-in values of a retry. The record has none of them, so they are given again.

import { h } from "../lib/dom.js";
import { shared } from "../lib/values.js";
import { field } from "../ui/forms.js";

/**
 * @template {{value?: string}} Item
 * @param {Item[] | undefined} items @param {(item: Item) => string} label @param {string} [hint]
 */
function valueFields(items = [], label, hint) {
  const entries = items.map((item) => {
    const input = h("input", { type: "password", autocomplete: "new-password" });
    return { item, input, view: field(label(item), input, hint) };
  });
  const read = () =>
    entries.some(({ input }) => input.value)
      ? entries.map(({ item, input }) => ({ ...item, value: input.value || item.value }))
      : undefined;
  return { view: entries.map(({ view }) => view), read };
}

/** @param {v1.SessionSpec[]} specs */
export function hiddenValueFields(specs) {
  const declared = shared(
    specs.map(({ secrets, browser: { cookies, headers, urlToken } = {} }) => ({
      // The planner merges these by name, so each session's keep their own restrictions.
      secrets: secrets?.map(({ name }) => /** @type {v1.Secret} */ ({ name })),
      cookies,
      headers,
      tokens: urlToken && [urlToken],
    })),
  );
  const mounted = "Leave it empty to use the tenant’s mounted secret.";
  const secrets = valueFields(declared?.secrets, ({ name }) => `Secret ${name}`, mounted);
  const cookies = valueFields(declared?.cookies, ({ name }) => `Cookie ${name}`);
  const headers = valueFields(declared?.headers, ({ name }) => `Header ${name}`);
  const tokens = valueFields(declared?.tokens, ({ parameter }) => `URL token ${parameter}`);
  const differ = "Their secrets differ. One that needs a value again must be retried by itself.";
  return {
    view: declared
      ? [secrets, cookies, headers, tokens].flatMap(({ view }) => view)
      : specs.length > 0 && h("p", "muted", differ),
    /** @returns {v1.SessionSpec} */
    read: () => ({
      secrets: secrets.read(),
      browser: { cookies: cookies.read(), headers: headers.read(), urlToken: tokens.read()?.[0] },
    }),
  };
}
