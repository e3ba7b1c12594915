// Joins the parts of the page: reports come in, and clicks and keys choose an operator.

import { Connection } from "./connection.js";
import { showChosen } from "./detail.js";
import { $ } from "./dom.js";
import { Graph } from "./graph.js";
import { OperatorList } from "./operators.js";
import { levels, Run } from "./run.js";
import { showSummary } from "./summary.js";
import { Viewport } from "./viewport.js";

let run, graph;
let chosen = null; // an operator's index
let reachable = true;
let revealed; // the culprit that was last brought into view

const viewport = new Viewport($("#graph"), writeFigures);
const list = new OperatorList(render);
const connection = new Connection({
  query: () => ({ drawn: run?.id ?? "", chosen: chosen ?? "" }),
  onReport(report) {
    if (report.run === (run?.id ?? "")) run?.add(report);
    else begin(report);
    reachable = true;
    render();
  },
  onLost() {
    reachable = false;
    render();
  },
});

function begin(report) {
  run = report.run ? new Run(report) : undefined;
  run?.add(report);
  graph = run && new Graph(run);
  chosen = revealed = null;
  viewport.show(graph?.element);
}

function render() {
  showSummary(run, reachable);
  $("main").classList.toggle("empty", !run);
  if (!run) return;
  const { report } = run;
  const detail = report.chosen?.operator === chosen ? report.chosen : undefined;
  const hold = report.finished ? undefined : chosen === null ? report.worst : detail?.hold;
  showChosen(run, chosen, detail);
  list.show(run, chosen, hold);
  $("#canvas").dataset.level = levels[hold?.level] ?? "";
  graph.update(chosen, hold);
  if (chosen === null && hold && hold.culprit !== revealed) viewport.reveal(graph.step((revealed = hold.culprit)));
  writeFigures();
}

function writeFigures() {
  graph?.writeFigures(viewport.readable());
}

function choose(index) {
  if (index === chosen) return;
  chosen = index;
  render();
  if (index !== null) {
    viewport.reveal(graph.step(index));
    $("#chosen").scrollIntoView({ block: "nearest" });
  }
  connection.ask();
}

function close() {
  if (chosen !== null && $("#chosen").contains(document.activeElement)) graph.focus(chosen);
  choose(null);
}

document.addEventListener("click", ({ target }) => {
  const operator = target.closest("[data-operator]");
  if (operator) choose(Number(operator.dataset.operator));
});
$("#close").addEventListener("click", close);

const shortcuts = {
  "/": () => $("#filter").focus(),
  "+": () => viewport.zoomBy(1.25),
  "-": () => viewport.zoomBy(0.8),
  "0": () => viewport.fit(),
};
$("#zoom-in").addEventListener("click", shortcuts["+"]);
$("#zoom-out").addEventListener("click", shortcuts["-"]);
$("#zoom-fit").addEventListener("click", shortcuts["0"]);
document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") close();
  if (event.target.matches("input") || !(event.key in shortcuts)) return;
  event.preventDefault();
  shortcuts[event.key]();
});

connection.ask();
