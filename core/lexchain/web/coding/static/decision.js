// A decision as a row of a list, and the dialog that changes it.

import { CANNOT, tags } from "./book.js";
import { answerText, chips, count, dialog, h, own, percent, toast } from "./dom.js";
import { Picker } from "./picker.js";
import { send, session } from "./server.js";

export function decisionRow(entry) {
  const time = new Date(1000 * entry.time);
  const today = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString([], {
    ...(!today && { day: "numeric", month: "short" }),
    hour: "numeric",
    minute: "2-digit",
  });
  return h(
    "div.option.entry",
    h(
      "span.what",
      h("span.said", { dir: "auto" }, answerText(entry.text)),
      h(
        "span.facts",
        entry.audit && h("span.chip.flag", "Audit"),
        chips(entry.context),
        entry.rows > 1 && h("span.chip", count(entry.rows, "row")),
      ),
    ),
    h(
      "span.tags",
      tags(entry.codes),
      entry.suggested && h("span.doubt", "or ", tags(entry.suggested), `${percent(entry.doubt)} doubt`),
    ),
    h("span.who.quiet", own(entry.coder), " ", h("time", when)),
  );
}

export function changeDecision(entry, then) {
  async function save(chosen) {
    box.close();
    const { refused } = await send({ action: "change", id: entry.id, codes: chosen });
    if (refused) return;
    toast("The decision is changed.");
    then({ ...entry, codes: chosen, coder: session.coder, time: Date.now() / 1000, suggested: null });
  }
  const picker = new Picker({ several: session.several, onPick: save });
  const button = (name, chosen) => h("button", { type: "button", onclick: () => save(chosen) }, name);
  const box = dialog({
    title: "Change this decision",
    wide: true,
    body: [
      h("div.facts", chips(entry.context)),
      h("p.answer", { dir: "auto" }, answerText(entry.text)),
      h("p.tags", h("span.quiet", "Now "), tags(entry.codes)),
      entry.audit &&
        h("p.quiet", "This answer is part of the audit, where a change can count against the model, but never for it."),
      picker.element,
    ],
  });
  box
    .querySelector("footer")
    .prepend(...(session.several ? [button("No code applies", [])] : []), button("Cannot be coded", [CANNOT]));
  picker.openIn(
    box,
    (entry.suggested ?? []).map((code) => ({ code })),
    session.several ? entry.codes.filter((code) => code !== CANNOT) : [],
  );
}
