// Small plots as SVG, from the figures of plots.py.

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#8a8a00"];
const MARGIN = {left: 58, right: 16, top: 10, bottom: 42};

function tickLabel(value) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) return value.toExponential().replace("+", "");
  return Number.isInteger(value) ? grouped(value) : String(value);
}

function evenTicks(low, high, room, whole) {
  const least = Math.max((high - low) / room, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, n) => Number(((first + n) * step).toPrecision(12)));
}

function logarithmicTicks(low, high, room) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const within = (factors) => Array.from({length: last - first + 1}, (_, n) => first + n)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((tick) => tick >= low && tick <= high);
  const [fine, coarse] = [within([1, 2, 5]), within([1])];
  if (fine.length < 3) return evenTicks(low, high, room, false);
  if (fine.length <= room + 1) return fine;
  return coarse.filter((_, n) => n % Math.ceil(coarse.length / (room + 1)) === 0);
}

// An axis from pixel `from` to pixel `to`. Values that are text each get a place of their own.
function axis(values, logarithmic, from, to, room) {
  if (values.some((value) => typeof value !== "number")) {
    const known = [...new Set(values.map(String))];
    const place = (value) => from + (to - from) * (known.indexOf(String(value)) + 0.5) / known.length;
    return {place, ticks: known.map((name) => [place(name), name])};
  }
  const [scaled, unscaled] = logarithmic ? [Math.log10, (value) => 10 ** value] : [Number, Number];
  const [least, most] = [Math.min, Math.max].map((pick) => scaled(values.reduce((a, b) => pick(a, b))));
  const pad = most - least > 1e-9 ? (most - least) * 0.04 : logarithmic ? 0.3 : Math.max(Math.abs(most) / 10, 0.5);
  const [low, high] = [least - pad, most + pad];
  const place = (value) => from + (to - from) * (scaled(value) - low) / (high - low);
  const ticks = logarithmic ? logarithmicTicks(unscaled(low), unscaled(high), room)
    : evenTicks(low, high, room, values.every(Number.isInteger));
  return {place, ticks: ticks.map((tick) => [place(tick), tickLabel(tick)])};
}

function seriesMarks({kind, points, colour, hollow}, across, up) {
  const at = ({x, y}) => [across.place(x), up.place(y)];
  const tip = ({x, y, label}) => svg("title", {}, `${label ? `${label}: ` : ""}${x}, ${Number(y.toPrecision(4))}`);
  const stroke = (d, width, more = []) => svg("path", {d, stroke: colour, "stroke-width": width, fill: "none"}, more);
  if (kind === "bars") {
    const width = Math.min(Math.max(0.8 * (across.place(1) - across.place(0)), 1), 40);
    return points.map((point) => stroke(`M${at(point)}V${up.place(0)}`, width, tip(point)));
  }
  const line = kind !== "points" && points.length > 0 && stroke(`M${points.map(at).join("L")}`, 2);
  if (line && kind === "dashed") line.setAttribute("stroke-dasharray", "5 4");
  const dotted = kind === "points" || kind === "marked" || points.length === 1;
  return [line, (dotted ? points : []).map((point) => {
    const [cx, cy] = at(point);
    const look = {fill: hollow ? "#fff" : colour, "fill-opacity": 0.75, stroke: colour, r: kind === "points" ? 5 : 3.5};
    const dot = svg("circle", {class: "point", cx, cy, ...look}, tip(point));
    return [
      point.spread > 0 && stroke(`M${cx} ${up.place(point.y - point.spread)}V${up.place(point.y + point.spread)}`, 1.5),
      point.link ? svg("a", {href: point.link}, dot) : dot,
    ];
  })];
}

function drawPlot(element, plot) {
  const [width, height] = [element.clientWidth, plot.height ?? 250];
  const [logX, logY] = [..."xy"].map((name) => plot.log.includes(name));
  const left = {"without a value": 0, "at or below 0, which a logarithmic axis cannot show": 0};
  const [blank, negative] = Object.keys(left);
  const series = plot.series.map((one, number) => {
    const points = one.x.map((x, n) =>
      ({x, y: one.y[n], spread: one.spread?.[n], label: one.labels?.[n], link: one.links?.[n]}));
    const colour = one.kind === "dashed" ? "#6b7785" : COLOURS[(one.colour ?? number) % COLOURS.length];
    return {...one, colour, points: points.filter(({x, y}) => {
      const why = x === null || y === null ? blank : (logX && x <= 0) || (logY && y <= 0) ? negative : null;
      if (why) left[why] += 1;
      return !why;
    })};
  });
  const points = series.flatMap((one) => one.points);
  const reasons = Object.entries(left).filter(([, count]) => count).map(([why, count]) => `${grouped(count)} ${why}`);
  const all = points.length + left[blank] + left[negative];
  const note = reasons.length > 0 &&
    html("p", {class: "note left-out"}, `Not drawn, of ${counted(all, "point")}: ${reasons.join("; ")}.`);
  if (!points.length) return refill(element, note);

  const bars = series.some(({kind}) => kind === "bars");
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const xs = points.flatMap(({x}) => (bars ? [x - 1, x + 1] : [x]));
  const ys = points.flatMap(({y, spread}) => (spread ? [y - spread, y + spread] : bars ? [y, 0] : [y]));
  const across = axis(xs, logX, MARGIN.left, right, Math.max(3, width / 70));
  const up = axis(ys, logY, bottom, MARGIN.top, height / 40);
  const text = (x, y, anchor, content, more = {}) => svg("text", {x, y, "text-anchor": anchor, ...more}, content);
  const rule = (d) => svg("path", {d, stroke: "#e3e8ee"});
  return refill(element,
    svg("svg", {width, height, "aria-label": `${plot.y} against ${plot.x}`},
      across.ticks.map(([x, label]) => [rule(`M${x} ${MARGIN.top}V${bottom}`), text(x, bottom + 15, "middle", label, {class: "tick"})]),
      up.ticks.map(([y, label]) => [rule(`M${MARGIN.left} ${y}H${right}`), text(MARGIN.left - 4, y + 4, "end", label, {class: "tick"})]),
      text((MARGIN.left + right) / 2, height - 8, "middle", plot.x),
      text(-bottom / 2, 11, "middle", plot.y, {transform: "rotate(-90)"}),
      series.map((one) => seriesMarks(one, across, up))),
    html("div", {class: "legend"}, series.filter((one) => one.name && one.points.length).map(({name, colour, kind, hollow}) =>
      html("span", {}, html("b", {style: `color: ${colour}`}, kind === "dashed" ? "╌" : hollow ? "○" : "●"), " ", name))),
    note);
}

// Draws `figure()` now, and again at each new width. The function returned draws it again too.
function keepDrawn(element, figure) {
  let width = null;
  const draw = () => {
    width = element.clientWidth;
    if (width) drawPlot(element, figure());
  };
  new ResizeObserver(() => element.clientWidth === width || requestAnimationFrame(draw)).observe(element);
  return draw;
}

for (const element of document.querySelectorAll("[data-plot]")) {
  keepDrawn(element, () => JSON.parse(element.dataset.plot));
}
