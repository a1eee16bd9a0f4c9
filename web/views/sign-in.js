// Signing in with a token.

import { ApiError, describeToken } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { startSession } from "../core/session.js";
import { field, input } from "../parts/fields.js";
import { form, invalid, submitButton } from "../parts/forms.js";
import { callout, code, hint, pageHeader } from "../parts/layout.js";

const REFUSED = "This token is not accepted. It may be cut short, expired or revoked.";

/** @param {string} token */
export async function signIn(token) {
  // Anything else can't even be put in a header.
  if (!/^[!-~]+$/.test(token)) throw invalid("token", REFUSED);
  try {
    startSession(token, await describeToken(token));
  } catch (error) {
    throw error instanceof ApiError && error.status === 401 ? invalid("token", REFUSED) : error;
  }
}

/** @param {string} problem Why the last token no longer works */
export function signInView(problem) {
  return h(
    "div",
    { class: "card sign-in" },
    pageHeader({
      title: "Sign in",
      summary: "Find the duplicates and gaps in your data.",
    }),
    problem && callout("wary", problem),
    form({
      fields: field(
        "Token",
        input("token", "", { type: "password", required: true }),
        "It is kept until you close this tab.",
      ),
      buttons: submitButton("Sign in"),
      async submit(entries) {
        await signIn(entries.text("token") ?? "");
        await refresh({ asNewPage: true });
      },
    }),
    hint("No token yet? Ask whoever runs this server, or run this on it:"),
    code("keyproof token create --role admin"),
  );
}
