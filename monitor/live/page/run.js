// What the page knows of one run: its graph, its latest report, and rates from those before.

// The levels of a hold, as in hold.go.
export const levels = ["passing", "idle", "working", "stuck", "stalled"];

const rateSpan = 1.5; // s, at least, between the reports that a rate comes from
export const trendSpan = 60; // s

export class Run {
  #history = [];

  constructor({ run, graph }) {
    this.id = run;
    this.graph = graph;
    this.steps = graph.steps.map((step, index) => {
      const [, line, kind, use] = step.id.match(/^(.*:\d+):\d+: (.*?)( #\d+)?$/s);
      const heading = step.stream ? `${step.stream} = ${step.call}` : step.call;
      return { ...step, index, heading, line, name: (step.stream ? `${step.stream} = ${kind}` : kind) + (use ?? "") };
    });
  }

  add(report) {
    const { elapsed, operators } = (this.report = report);
    const before = this.#history.findLast(past => elapsed - past.elapsed >= rateSpan) ?? this.#history[0];
    // The first report and the last give the mean since the start.
    const base = report.finished || before?.elapsed === elapsed ? undefined : before;
    const span = elapsed - (base?.elapsed ?? 0);
    const rate = (i, key) => (span > 0 ? Math.max(0, operators[i][key] - (base?.operators[i][key] ?? 0)) / span : 0);
    operators.forEach((op, i) => Object.assign(op, { inRate: rate(i, "in"), outRate: rate(i, "out") }));
    if (report.finished) return;
    this.#history = this.#history.filter(past => elapsed - past.elapsed <= trendSpan);
    this.#history.push({ elapsed, operators });
  }

  // throughput is the rate at which an input gives records, or another operator takes them.
  throughput(index, operators = this.report.operators) {
    return operators[index][this.steps[index].role === "input" ? "outRate" : "inRate"];
  }

  // trend gives an operator's throughput over the last minute.
  trend(index) {
    return this.#history.map(past => ({ age: this.report.elapsed - past.elapsed, rate: this.throughput(index, past.operators) }));
  }

  // frontier gives an operator's frontier in words.
  frontier(index) {
    return this.report.operators[index].frontier?.join(" | ") ?? (this.report.joining ? "none yet" : "done");
  }
}
