// A hold in words: its cause, the path from there, and what to look at.

import { fill, make, makeOperatorButton, setOperatorButton, setText, showText } from "./dom.js";

const longestPath = 12; // of a longer one, only the ends are listed

// For each flow.HoldKind, what is said of the operator in a headline and on its badge, and what helps if that lasts.
const kinds = {
  code: { does: "has not returned", badge: "in one call", advice: "Its worker can do nothing else meanwhile. Code that waits should take a context." },
  call: { does: "is blocked", badge: "blocked" },
  rollback: { does: "is rolling back", badge: "rolling back", advice: "Its stable block is undoing a section, or waiting to try it again." },
  capability: { does: "holds a capability", badge: "held", advice: "The operator has to drop or downgrade it." },
  silence: {
    does: "is silent",
    badge: "silent",
    advice: "A time is complete only when every input has passed it. Advance or close this one or, with event time, give it the option “idle”.",
  },
  input: {
    does: "is still reading one time",
    badge: "at this time",
    advice: "That time is complete when the input advances or ends. One that never ends needs the option “every” or “time”.",
  },
  message: { does: "has records queued", badge: "behind" },
  state: { does: "has results to come", badge: "yet to emit" },
};

// wording is for a hold's cause. One that has not lasted, although the hold has, is only slow.
export function wording(hold) {
  if (hold.slow) return { does: "is the bottleneck", badge: "bottleneck" };
  if (hold.retried) return { does: "has failed, and is being retried", badge: "retried", advice: "This lasts until an attempt succeeds, or its retries run out." };
  return kinds[hold.kind];
}

// explain shows a hold, if there is one, with a note or an error in its absence.
export function explain(element, run, { hold, note = "", error = "" }) {
  if (!element.firstChild) element.append(make("p"), make("ol", "path"), make("pre", "code"), make("p", "faint"));
  const [text, path, stack, advice] = element.children;
  text.hidden = !hold && !note;
  // Each instant is a span of its own, so that no line ends inside it.
  fill(text, (hold?.text ?? note).split(/(\d{4}-\d\d-\d\dT\S+)/), () => make("span"), setText);
  showText(stack, error || (hold?.stack?.join("\n") ?? ""));
  showText(advice, (hold?.level && wording(hold).advice) || "");

  const stops = hold ? [...(hold.path ?? [])] : [];
  if (hold && stops[0] !== hold.culprit) stops.unshift(hold.culprit);
  const skipped = stops.length > longestPath ? stops.splice(longestPath / 2, stops.length - longestPath).length : 0;
  path.hidden = !stops.length;
  fill(path, [...stops.entries()], () => make("li", "", makeOperatorButton()), (item, [i, index]) => {
    setOperatorButton(item.firstChild, run.steps[index]);
    item.dataset.skipped = skipped && i === longestPath / 2 ? `${skipped} more` : "";
  });
}
