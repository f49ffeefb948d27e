"use strict";

// Building elements. Whatever is not an element becomes text, so data can never become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return refill(element, ...children);
}

function refill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

const byId = (id) => document.getElementById(id);
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function table(headings, rows) {
  const cell = (content) => html("td", {}, content);
  return html("div", {class: "scroll"}, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell))))));
}

const drawing = (box, description, ...marks) =>
  svg("svg", {viewBox: box.join(" "), class: "drawing", role: "img", "aria-label": description}, marks);

function arrow([x1, y1], [x2, y2], stroke, width) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const barb = (turn) => [x2 - 3.5 * width * Math.cos(angle + turn), y2 - 3.5 * width * Math.sin(angle + turn)];
  const d = `M${x1} ${y1}L${x2} ${y2}M${barb(0.5)}L${x2} ${y2}L${barb(-0.5)}`;
  return svg("path", {d, stroke, "stroke-width": width, fill: "none", "stroke-linecap": "round"});
}

const grouped = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

const folded = (text) => text.normalize("NFC").toLowerCase();
const wordsOf = (text) => folded(text).split(/[ \t\n]+/).filter(Boolean);

// The reader's choices live in the address, so that Back, reloading and a copied link keep them.
const choices = {
  values: new URLSearchParams(location.hash.slice(1)),
  listeners: [],
  get(name) {
    return this.values.get(name) ?? "";
  },
  set(changes, how = "replaceState") {
    for (const [name, value] of Object.entries(changes)) {
      if (value === "") this.values.delete(name);
      else this.values.set(name, value);
    }
    try {
      history[how](null, "", `#${this.values}`);
    } catch {
      // A page inside MLflow's frame has no address of its own.
    }
    this.listeners.forEach((listener) => listener());
  },
  // Calls `show` now, and whenever one of these choices changes.
  watch(names, show) {
    let last = null;
    const listener = () => {
      const now = JSON.stringify(names.map((name) => this.get(name)));
      if (now !== last) show();
      last = now;
    };
    this.listeners.push(listener);
    listener();
  },
  // Keeps a control and the choice of its id in step. Using it also makes the changes in `also`.
  bind(control, also = {}) {
    const ticked = control.type === "checkbox";
    control.autocomplete = "off";
    const usual = control.value;
    control.addEventListener("input", () =>
      this.set({...also, [control.id]: ticked ? (control.checked ? "1" : "") : control.value}));
    this.watch([control.id], () => {
      const value = this.get(control.id);
      if (ticked) control.checked = value !== "";
      else if (control.value !== (value || usual)) control.value = value || usual;
      if (control.selectedIndex === -1) control.value = usual;
    });
    return control;
  },
};

addEventListener("popstate", () => {
  choices.values = new URLSearchParams(location.hash.slice(1));
  choices.listeners.forEach((listener) => listener());
});

const numberIn = (cell) => ("value" in cell.dataset ? Number(cell.dataset.value) : null);

function sortable(element, choice) {
  const [headings, body] = [[...element.tHead.rows[0].cells], element.tBodies[0]];
  const rows = [...body.rows];
  headings.forEach((heading, column) => heading.addEventListener("click", () =>
    choices.set({[choice]: heading.ariaSort === "ascending" ? -column - 1 : column + 1})));
  choices.watch([choice], () => {
    const order = Number(choices.get(choice));
    const [sign, column] = [Math.sign(order), Math.abs(order) - 1];
    headings.forEach((heading, n) => {
      heading.ariaSort = n !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    const compare = (first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[column]);
      if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
      if (numberIn(a) !== null && numberIn(b) !== null) return sign * (numberIn(a) - numberIn(b));
      return sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
    };
    const sorted = headings[column] ? [...rows].sort(compare) : rows;
    if (sorted.some((row, n) => body.rows[n] !== row)) body.append(...sorted);
  });
}

document.querySelectorAll("table.sortable").forEach((element, n) => sortable(element, `sort${n}`));
for (const button of document.querySelectorAll("[data-goto]")) {
  button.addEventListener("click", () => byId(button.dataset.goto).scrollIntoView());
}
