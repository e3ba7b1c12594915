// The chosen operator: what it waits for, its last minute, and its figures on each worker.

import { $, fillTable, setText, showText } from "./dom.js";
import { explain } from "./explanation.js";
import { count, rate } from "./format.js";
import { levels, trendSpan } from "./run.js";

const columns = ["in", "out", "queued", "state", "late", "failed"];

// detail is missing until the program has heard of the choice.
export function showChosen(run, index, detail) {
  const section = $("#chosen");
  section.hidden = index === null;
  if (section.hidden) return;
  const step = run.steps[index], { finished, joining, operators } = run.report;
  const hold = finished ? undefined : detail?.hold;
  section.dataset.level = levels[hold?.level] ?? "";
  setText($("#chosen-name"), step.heading);
  setText($("#chosen-site"), step.id);

  let note = "";
  if (step.fused) note = "It is fused into the loop of an operator before it, so records pass it uncounted and never wait here.";
  else if (joining) note = "It starts when the processes have joined.";
  else if (detail && !hold && !finished) note = "Nothing holds it back.";
  explain($(".explanation", section), run, { hold, note });

  showText($("#chosen-frontier"), step.fused ? "" : `Frontier: ${run.frontier(index)}`);
  showTrend(step.fused || finished ? [] : run.trend(index));
  const row = (name, figures) => [name, ...columns.map(key => count(figures[key]))];
  fillTable($("#workers"), [row("All", operators[index]), ...(detail?.workers ?? []).map((figures, i) => row(`${i}`, figures))]);
}

function showTrend(samples) {
  $("#trend").hidden = !samples.length;
  if (!samples.length) return;
  const peak = Math.max(...samples.map(sample => sample.rate));
  const points = samples.map(sample => [100 - (100 * sample.age) / trendSpan, 100 - (100 * sample.rate) / (peak || 1)]);
  setText($("#trend figcaption"), `Records a second in the last minute, up to ${rate(peak)}`);
  $("#trend polyline").setAttribute("points", points.join(" "));
  $("#trend polygon").setAttribute("points", [[points[0][0], 100], ...points, [100, 100]].join(" "));
}
