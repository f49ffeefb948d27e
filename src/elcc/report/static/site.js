"use strict";

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#555"];

function draw(element, data, layout) {
  const style = {margin: {l: 60, r: 10, t: 10, b: 45}, colorway: COLOURS, hovermode: "closest"};
  return Plotly.react(element, data, {...style, ...layout}, {responsive: true, displayModeBar: false});
}

// Plotly reads some tags and entities in its labels.
function asText(label) {
  return label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function numberIn(cell) {
  return "value" in cell.dataset ? Number(cell.dataset.value) : null;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    if (numberIn(a) !== null && numberIn(b) !== null) return sign * (numberIn(a) - numberIn(b));
    return sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
  };
  body.append(...[...body.rows].sort(compare));
}

// The filter and the scatter plot both work from the table of corpora.
function explore(table) {
  const [filter, across, up, logarithmic, scatter] =
    ["filter", "across", "up", "logarithmic", "scatter"].map((id) => document.getElementById(id));
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  const rows = [...table.tBodies[0].rows];
  for (const [select, first] of [[across, "1-gram Entropy"], [up, "2-gram Conditional Entropy"]]) {
    names.forEach((name, column) => {
      if (rows.some((row) => numberIn(row.cells[column]) !== null)) {
        select.add(new Option(name, column, false, name === first));
      }
    });
  }
  const update = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const groups = new Map();
    for (const row of rows) {
      const [name, system, origin] =
        ["corpus", "system", "origin"].map((key) => row.cells[names.indexOf(key)].textContent);
      row.hidden = !words.every((word) => `${name} ${origin}`.toLowerCase().includes(word));
      const group = origin === "published" ? `${system} (published)` : system || origin;
      if (!groups.has(group)) groups.set(group, {origin, members: []});
      if (!row.hidden) groups.get(group).members.push(row);
    }
    const data = [...groups].map(([group, {origin, members}]) => ({
      name: asText(group),
      mode: "markers",
      marker: {size: 10, opacity: 0.8, symbol: origin === "published" ? "diamond-open" : "circle"},
      x: members.map((row) => numberIn(row.cells[across.value])),
      y: members.map((row) => numberIn(row.cells[up.value])),
      text: members.map((row) => asText(row.cells[0].textContent)),
      customdata: members.map((row) => row.querySelector("a").href),
      hoverinfo: "text+x+y",
    }));
    const axis = (select) =>
      ({title: {text: asText(names[select.value])}, type: logarithmic.checked ? "log" : "linear"});
    return draw(scatter, data, {xaxis: axis(across), yaxis: axis(up), showlegend: true});
  };
  for (const control of [filter, across, up, logarithmic]) control.addEventListener("input", update);
  update().then(() => scatter.on("plotly_click", ({points}) => location.assign(points[0].customdata)));
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const element of document.querySelectorAll("[data-plot]")) {
  const {data, layout} = JSON.parse(element.dataset.plot);
  draw(element, data, layout);
}
document.querySelectorAll("#corpora").forEach(explore);
