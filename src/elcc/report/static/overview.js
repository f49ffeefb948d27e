// The filter and the scatter plot of the first page, which both work from its table of corpora.

function explore(corpora) {
  const headings = [...corpora.tHead.rows[0].cells];
  const rows = [...corpora.tBodies[0].rows];
  const columnOf = (select) => headings.findIndex((heading) => heading.textContent === select.value);
  const [across, up] = [byId("across"), byId("up")];
  const numeric = headings.filter((_, column) => rows.some((row) => numberIn(row.cells[column]) !== null));
  for (const [select, first] of [[across, "1-gram Entropy"], [up, "2-gram Conditional Entropy"]]) {
    for (const {textContent: name} of numeric) select.add(new Option(name, name, false, name === first));
  }
  const facets = [...document.querySelectorAll("select[data-facet]")];
  for (const select of facets) {
    const values = new Set(rows.map((row) => row.dataset[select.id]).filter(Boolean));
    for (const value of [...values].sort()) select.add(new Option(value));
    select.parentElement.hidden = values.size < 2;
  }
  const controls = [byId("filter"), ...facets, across, up, byId("logarithmic")].map((control) => choices.bind(control));

  const groups = [...new Set(rows.map((row) => row.dataset.group))];
  const redraw = keepDrawn(byId("scatter"), () => ({
    x: across.value,
    y: up.value,
    log: byId("logarithmic").checked ? "xy" : "",
    height: 340,
    series: groups.map((name, colour) => {
      const members = rows.filter((row) => !row.hidden && row.dataset.group === name);
      const values = (select) => members.map((row) => (select.value ? numberIn(row.cells[columnOf(select)]) : null));
      const links = members.map((row) => row.querySelector("a"));
      return {
        name, colour, kind: "points", hollow: members[0]?.dataset.state === "published", x: values(across), y: values(up),
        labels: links.map((link) => link.textContent), links: links.map((link) => link.href),
      };
    }),
  }));

  choices.watch(controls.map((control) => control.id), () => {
    const words = wordsOf(byId("filter").value);
    for (const row of rows) {
      row.hidden = !(words.every((word) => folded(row.dataset.words).includes(word)) &&
        facets.every((select) => !select.value || row.dataset[select.id] === select.value));
    }
    const count = rows.filter((row) => !row.hidden).length;
    byId("matches").textContent = count ? `Showing ${grouped(count)} of ${grouped(rows.length)}.`
      : "No corpus matches. Try fewer words, or set the lists back to “any”.";
    refill(byId("axes"), [across, up].filter((select) => select.value).map((select) =>
      [html("b", {}, select.value), `: ${headings[columnOf(select)].title} `]));
    redraw();
  });
}

document.querySelectorAll("#corpora").forEach(explore);
