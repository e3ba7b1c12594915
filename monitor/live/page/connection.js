// Gets reports from the program. An answer has one to a line, and may go on for as long as the run.

const pause = 1000; // ms, between answers
const patience = 5000; // ms of silence before the program counts as unreachable

export class Connection {
  #request;
  #next;
  #silence;

  // query gives the parameters of a request.
  constructor({ query, onReport, onLost }) {
    Object.assign(this, { query, onReport, onLost });
  }

  // ask starts at once, in place of any request under way.
  async ask() {
    clearTimeout(this.#next);
    this.#request?.abort();
    const request = (this.#request = new AbortController());
    try {
      this.#expectReport();
      const response = await fetch(`status.json?follow&${new URLSearchParams(this.query())}`, { signal: request.signal });
      if (!response.ok) throw new Error(response.statusText);
      for await (const line of lines(response.body)) this.#deliver(JSON.parse(line));
    } catch {
      if (request.signal.aborted) return;
      this.onLost();
    }
    if (request.signal.aborted) return;
    clearTimeout(this.#silence);
    this.#next = setTimeout(() => this.ask(), pause);
  }

  #deliver(report) {
    this.#expectReport();
    // A fault in the page is not to be caught as a lost connection.
    queueMicrotask(() => this.onReport(report));
  }

  // A frozen program keeps its connections open, so the request stands.
  #expectReport() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(this.onLost, patience);
  }
}

async function* lines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = chunk.value.split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop();
    yield* parts;
  }
  if (unfinished) throw new Error("the answer was cut short");
}
