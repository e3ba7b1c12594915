// The table of operators, which can be searched and sorted.

import { $, fill, make, makeOperatorButton, setOperatorButton, setText, showText } from "./dom.js";
import { count, duration, exact, rate } from "./format.js";

const mostRows = 100;

const figure = key => (run, i) => run.report.operators[i][key] ?? 0;
const columns = [
  { label: "Operator", value: (_, i) => -i },
  { label: "Rate/s", value: (run, i) => run.throughput(i), format: rate },
  { label: "Queued", value: figure("queued"), format: count },
  { label: "State", value: figure("state"), format: count },
  { label: "Waits", value: figure("waiting"), format: seconds => (seconds < 1 ? "" : duration(seconds)) },
];

export class OperatorList {
  #order = columns[0]; // greatest first

  constructor(onChange) {
    $("#filter").addEventListener("input", onChange);
    this.headings = columns.map(column => {
      const button = make("button", "", column.label);
      button.addEventListener("click", () => {
        this.#order = column;
        onChange();
      });
      return $("#operators thead tr").appendChild(make("th", "", button));
    });
  }

  show(run, chosen, hold) {
    const sought = $("#filter").value.trim().toLowerCase();
    // Fused operators have no figures for these columns, so they are listed only if there is a reason.
    const wanted = step => (sought ? `${step.heading}\n${step.id}`.toLowerCase().includes(sought) : !step.fused || step.index === hold?.culprit);
    const steps = run.steps.filter(wanted).sort((a, b) => this.#order.value(run, b.index) - this.#order.value(run, a.index));
    this.headings.forEach((heading, i) => (heading.ariaSort = columns[i] !== this.#order ? null : i ? "descending" : "other"));

    const makeRow = () => make("tr", "", make("td", "", makeOperatorButton()), ...columns.slice(1).map(() => make("td")));
    fill($("#operators tbody"), steps.slice(0, mostRows), makeRow, (row, step) => {
      setOperatorButton(row.firstChild.firstChild, step);
      row.classList.toggle("chosen", step.index === chosen);
      columns.slice(1).forEach(({ value, format }, i) => {
        const cell = row.cells[i + 1], n = value(run, step.index);
        setText(cell, step.fused ? "" : format(n));
        cell.classList.toggle("faint", n === 0);
      });
    });
    const unlisted = steps.length - mostRows;
    showText($("#unlisted"), unlisted > 0 ? `${exact(unlisted)} more. Find or sort to see them.` : steps.length ? "" : "No operator matches.");
  }
}
