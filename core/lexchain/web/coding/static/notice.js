// What stands in the place of the answer: a change of phase, a wait, or the end.

import { announce, fill, h, key } from "./dom.js";
import { session } from "./server.js";

export const element = h("section.notice.panel", { hidden: true });
let said = "";

/** The number keys change their meaning with the phase, so the coder has to notice the change. */
export const changeOfPhase = (audit, carryOn) => ({
  heading: audit ? "The audit begins" : "Back to suggestions",
  words: audit
    ? "These answers are drawn at random, to check the model. They come with no suggestion, so that the check is fair."
    : "The answers that follow are no part of the audit.",
  button: h("button.primary", { onclick: carryOn }, "Carry on", key("Enter")),
});

export function idle() {
  const { done, message, training } = session.status;
  const button = h("a.button.primary", { href: "#progress" }, "Go to the export", key("Enter"));
  if (done) return { heading: "You can stop", words: message.replace(/^Done\. /, ""), button };
  if (training) return { heading: "The model is learning", words: "The next answer will appear here in a moment." };
  const words =
    "Others hold the answers that are left. Any that come free will appear here, and Progress can free them.";
  return { heading: "Nothing for you just now", words };
}

/** Show a message, or for none hide. Returns whether anything changed. */
export function set(message, undo) {
  const saying = message ? `${message.heading}. ${message.words}` : "";
  if (saying === said) return false;
  said = saying;
  element.hidden = !message;
  if (message) {
    const buttons = h("div.row", message.button, h("button", { onclick: undo }, key("←"), "Undo"));
    fill(element, h("h2", message.heading), h("p", message.words), buttons);
    element.classList.toggle("done", session.status.done);
    announce(saying);
  }
  return true;
}
