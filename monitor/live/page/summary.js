// The run as a whole: its state, its totals, what is wrong with it, and its recovery.

import { $, fill, fillTable, make, setText, showText } from "./dom.js";
import { explain, wording } from "./explanation.js";
import { count, duration, exact, plural, rate } from "./format.js";
import { levels } from "./run.js";

export function showSummary(run, reachable) {
  const verdict = judge(run, reachable), name = run?.report.dataflow ?? "dfgen";
  document.title = `${name}: ${verdict.state}`;
  document.body.dataset.level = verdict.level;
  setText($("#name"), name);
  setText($("#state"), verdict.state);
  setText($("#verdict-title"), verdict.title);
  explain($("#verdict .explanation"), run, verdict);
  setText($("#about"), run ? about(run.report) : "");
  fill($("#totals"), run ? totals(run) : [], () => make("div", "", make("dt"), make("dd")), (tile, [label, value]) => {
    setText(tile.firstChild, label);
    setText(tile.lastChild, value);
    tile.classList.toggle("faint", value === "0");
  });
  if (run) showRecovery(run.report);
}

function about({ elapsed, joining, workers }) {
  return joining ? duration(elapsed) : `${duration(elapsed)} · ${plural(workers, "worker")}`;
}

function judge(run, reachable) {
  const report = run?.report;
  if (report?.cancelled) return { level: "ended", state: "Stopped", title: "The run was cancelled", error: report.error };
  if (report?.error) return { level: "failed", state: "Failed", title: "The run ended with an error", error: report.error };
  if (report?.finished) {
    return { level: "ended", state: "Finished", title: "The run has finished", note: "These are its final figures. Rates are means over the whole run." };
  }
  if (!reachable) {
    const note = "It may have exited or been suspended. The figures are the last that it gave, and this page keeps trying.";
    return { level: "lost", state: "Unreachable", title: "The program does not answer", note };
  }
  if (!run) return { level: "ended", state: "Not started", title: "No run has begun", note: "The graph appears when Run is called with flow.Watch and this page's monitor." };
  if (report.joining) {
    const note = "The run goes on when all its processes have found each other. The log of this one says which are missing, and why.";
    return { level: "stuck", state: "Joining", title: "Waiting for the other processes", note };
  }
  const hold = report.worst;
  if (!hold) return { level: "running", state: "Running", title: "Nothing is held back for long", note: describeBacklog(run) };
  const level = levels[hold.level], { name, line } = run.steps[hold.culprit];
  const flows = report.operators.some(op => op.outRate > 0);
  const state = { idle: flows ? "Running" : "Idle", working: "Running", stuck: "Held back", stalled: "Stalled" }[level];
  return { level, state, title: `${name} at ${line} ${wording(hold).does}`, hold };
}

// describeBacklog points to an operator that is slow, although each of its calls returns soon.
function describeBacklog({ report, steps }) {
  const delays = report.operators.map(op => (op.inRate > 0 ? op.queued / op.inRate : 0));
  const longest = Math.max(...delays), index = delays.indexOf(longest);
  if (longest < 2) return "";
  const { name, line } = steps[index];
  return `But ${name} at ${line} is behind: its queue of ${plural(report.operators[index].queued, "record")} is about ${duration(longest)} of work.`;
}

function totals({ report, steps }) {
  const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
  const { operators, blocks, checkpoints } = report;
  const inputs = operators.filter((_, i) => steps[i].role === "input");
  return [
    ["Read", count(sum(inputs, "out"))],
    ["Per second", rate(sum(inputs, "outRate"))],
    ["Queued", count(sum(operators, "queued"))],
    ["State", count(sum(operators, "state"))],
    ["Late", count(sum(operators, "late"))],
    ["Failed", count(sum(operators, "failed"))],
    ["Rollbacks", count(sum(blocks ?? [], "rollbacks"))],
    ["Checkpoints", count(checkpoints?.stored ?? 0)],
  ];
}

function showRecovery({ blocks, checkpoints: last, finished }) {
  $("#recovery").hidden = !blocks && !last;
  $("#blocks").hidden = !blocks;
  fillTable($("#blocks"), (blocks ?? []).map(b => [b.id, ...[b.sections, b.rollbacks, b.failed].map(count)]));
  showText($("#checkpoint"), last ? describeCheckpoint(last, finished) : "");
}

function describeCheckpoint({ lastID, age, bytes, pause }, finished) {
  const when = `${duration(age)} ${finished ? "before the end" : "ago"}`;
  return `Checkpoint ${lastID} was stored ${when}. It wrote ${exact(bytes)} bytes, and paused the workers for ${duration(pause)}.`;
}
