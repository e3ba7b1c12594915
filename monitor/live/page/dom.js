// Changes to the document. Text only ever goes in as text, and what has not
// changed is left alone, so that focus and selection outlast each report.

export const $ = (selector, within = document) => within.querySelector(selector);

export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function makeSVG(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// showText also hides an element that has nothing to say.
export function showText(element, text) {
  setText(element, text);
  element.hidden = !text;
}

// fill gives a parent one child for each item, reusing those that it has.
export function fill(parent, items, create, update) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  items.forEach((item, i) => update(parent.children[i] ?? parent.appendChild(create(item)), item));
}

function fillRow(row, texts) {
  fill(row, texts, () => make("td"), (cell, text) => {
    setText(cell, text);
    cell.classList.toggle("faint", text === "0" && cell.cellIndex > 0);
  });
}

export function fillTable(table, rows) {
  fill(table.tBodies[0], rows, () => make("tr"), fillRow);
}

// An operator's button chooses it; main.js listens for them all.
export const makeOperatorButton = () => make("button", "operator code", make("span"), make("span", "faint"));

export function setOperatorButton(button, step) {
  button.dataset.operator = step.index;
  button.title = `${step.heading}\n${step.id}`;
  setText(button.firstChild, step.name);
  setText(button.lastChild, step.line);
}
