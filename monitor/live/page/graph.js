// The picture, with figures written into it and a hold's path lit up.

import { make, makeSVG, setText } from "./dom.js";
import { wording } from "./explanation.js";
import { count, duration, plural, rate } from "./format.js";
import { levels } from "./run.js";

export class Graph {
  #steps = [];
  #edges = [];
  #frames = [];
  #badges = new Map(); // by the rectangle that each is on

  constructor(run) {
    this.run = run;
    if (run.graph.problem) {
      this.element = make("p", "faint", `There is no picture: ${run.graph.problem}.`);
      return;
    }
    const svg = (this.element = new DOMParser().parseFromString(run.graph.svg, "image/svg+xml").documentElement);
    svg.setAttribute("role", "group");
    this.#edges = [...svg.querySelectorAll(".edge")];
    this.#frames = [...svg.querySelectorAll(".frame")];
    this.#steps = [...svg.querySelectorAll(".step")].map((element, i) => {
      element.dataset.operator = i;
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", i === 0 ? 0 : -1);
      const box = element.querySelector("rect"), corner = { x: box.x.baseVal.value, y: box.y.baseVal.value };
      return { element, box, corner, lines: [...element.querySelectorAll(".blank")] };
    });
    this.overlay = svg.firstElementChild.appendChild(makeSVG("g", { class: "badges" }));
    svg.addEventListener("keydown", event => this.#onKey(event));
  }

  step(index) {
    return this.#steps[index]?.element;
  }

  // The graph is one stop for the Tab key, however big it is.
  focus(index) {
    const next = this.step(index);
    if (!next) return;
    this.element.querySelector('[tabindex="0"]').setAttribute("tabindex", -1);
    next.setAttribute("tabindex", 0);
    next.focus();
  }

  #onKey(event) {
    const at = Number(event.target.dataset.operator), last = this.#steps.length - 1;
    const to = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: last }[event.key];
    if (to !== undefined) this.focus(to);
    else if (event.key === "Enter" || event.key === " ") event.target.dispatchEvent(new Event("click", { bubbles: true }));
    else return;
    event.preventDefault();
  }

  update(chosen, hold) {
    if (!this.overlay) return;
    const { report, graph } = this.run;
    const path = hold?.path ?? [], lit = new Set(path);
    const hops = new Set(path.slice(1).map((to, i) => `${path[i]},${to}`));
    this.#edges.forEach((edge, i) => edge.classList.toggle("lit", hops.has(graph.edges[i].join())));
    this.#steps.forEach(({ element, box }, i) => {
      const { late, failed } = report.operators[i], isCulprit = i === hold?.culprit;
      element.classList.toggle("lit", lit.has(i));
      element.classList.toggle("culprit", isCulprit);
      element.classList.toggle("chosen", i === chosen);
      const losses = [late && `${count(late)} late`, failed && `${count(failed)} failed`];
      this.#badge(box, isCulprit ? "cause" : "count", [isCulprit && describeCause(hold), ...losses], this.#isStacked(i) ? "beside" : "above");
    });
    for (const { group, rollbacks, failed } of report.blocks ?? []) {
      this.#badge(this.#frames[group - 1], "count", [rollbacks && plural(rollbacks, "rollback"), failed && `${count(failed)} gave up`], "below");
    }
  }

  // writeFigures skips the operators that cannot be read, as laying out text is what makes a big graph slow.
  writeFigures(isReadable) {
    this.#steps.forEach(({ corner, lines }, i) => {
      if (lines.length && isReadable(corner)) this.#figures(i).forEach((figures, n) => write(lines[n], figures));
    });
  }

  // figures gives an operator's two lines, each a list of labels and values.
  #figures(index) {
    const { report, graph, steps } = this.run, op = report.operators[index], { role } = steps[index];
    const flow = key => [key, report.finished ? count(op[key]) : `${rate(op[`${key}Rate`])}/s`];
    const first = [
      role !== "input" && flow("in"),
      (role === "input" || role === "stateful" || op.out) && flow("out"),
      op.queued && ["queued", count(op.queued)],
      op.read && ["read", `${Math.floor(op.read * 100)}%`],
    ];
    const state = op.state && ["state", count(op.state)];
    const room = graph.columns - "frontier ".length - (state ? state.join(" ").length + 2 : 0);
    const frontier = this.run.frontier(index);
    return [first, [["frontier", frontier.length > room ? `${frontier.slice(0, room - 1)}…` : frontier], state]];
  }

  // isStacked tells whether an operator's box touches one above, whose text a badge there would hide.
  #isStacked(index) {
    const above = this.#steps[index - 1], { corner } = this.#steps[index];
    return above?.corner.x === corner.x && Math.abs(above.corner.y + above.box.height.baseVal.value - corner.y) < 1;
  }

  // badge pins a label to the right end of a rectangle, or takes it away.
  #badge(box, kind, parts, where) {
    const text = parts.filter(Boolean).join(" · ");
    let badge = this.#badges.get(box);
    if (!text) {
      badge?.remove();
      this.#badges.delete(box);
      return;
    }
    if (!badge) this.#badges.set(box, (badge = this.overlay.appendChild(makeSVG("g", {}))));
    const at = name => Number(box.getAttribute(name));
    const width = text.length * 6.7 + 14; // the font is monospaced
    const x = at("x") + at("width") + (where === "beside" ? -4 : 6 - width);
    const y = at("y") + { above: -12.5, beside: 4.5, below: at("height") - 8 }[where];
    badge.setAttribute("class", kind);
    badge.replaceChildren(makeSVG("rect", { x, y, width, height: 17, rx: 8.5 }), makeSVG("text", { x: x + width / 2, y: y + 12.5 }, text));
  }
}

function describeCause(hold) {
  if (levels[hold.level] === "passing") return "cause";
  return wording(hold).badge + (hold.slow ? "" : ` for ${duration(hold.for)}`);
}

function write(line, figures) {
  const shown = figures.filter(Boolean);
  if (line.children.length !== 2 * shown.length) {
    line.replaceChildren(...shown.flatMap((_, i) => [makeSVG("tspan", { dx: i ? 13 : 0 }), makeSVG("tspan", { class: "value" })]));
  }
  shown.forEach(([label, value], i) => {
    setText(line.children[2 * i], `${label} `);
    setText(line.children[2 * i + 1], value);
  });
}
