// The report's drawings of this game. The codes are those of grid.py.
const PAINT = ["#e03131", "#2f9e44", "#1c6fd6", "#8e44ad", "#f2c200", "#868e96"];
const [DOOR, KEY, BALL, OPEN, CARRIED] = [4, 5, 6, 0, -1];
const title = (kind, colour) => `${named("mission_colour", colour)} ${named("mission_kind", kind)}`;
const inFormat1 = (step) => step.heading === undefined;
const headingOf = (step) => (inFormat1(step) ? step.attr_2 : step.heading);

const thingsOf = (step, line) => line.thing_kinds.map((kind, n) => ({
  kind, colour: line.thing_colours[n], x: step.thing_x[n], y: step.thing_y[n],
}));

function figure(kind, paint, doorState) {
  const outline = {fill: "none", stroke: paint, "stroke-width": 0.13};
  if (kind === BALL) return svg("circle", {r: 0.33, fill: paint});
  if (kind === KEY) return svg("path", {d: "M0 -.08a.15 .15 0 1 1 .01 0V.4h.2M0 .2h.2", ...outline});
  if (kind !== DOOR) return svg("path", {d: "M-.32 -.32h.64v.64h-.64zM-.32 -.05h.64", ...outline});
  const open = doorState === OPEN;
  return [
    svg("rect", {x: -0.43, y: -0.43, width: 0.86, height: 0.86, ...outline, fill: open ? "#fff" : paint}),
    !open && svg("path", {d: "M-.3 -.34h.6v.68h-.6zM.08 0h.14", fill: "none", stroke: "#fff", "stroke-width": 0.06}),
  ];
}

function grid(step, line, turn, ...marks) {
  const [size, spacing] = line.level === "GoToObj" ? [8, 7] : [9, 4];
  const places = [...Array(size).keys()];
  const at = (x, y, more, shape) => svg("g", {transform: `translate(${x} ${y}) ${more}`}, shape);
  const things = thingsOf(step, line);
  const shape = ({kind, colour}) => figure(kind, PAINT[colour], step.attr_3);
  return drawing([-0.5, -0.5, size, size], "The grid",
    svg("g", {transform: `rotate(${turn} ${(size - 1) / 2} ${(size - 1) / 2})`},
      svg("rect", {x: -0.5, y: -0.5, width: size, height: size, fill: "#c5ccd3"}),
      places.flatMap((x) => places.filter((y) => x % spacing && y % spacing).map((y) =>
        svg("rect", {x: x - 0.48, y: y - 0.48, width: 0.96, height: 0.96, fill: "#fff"}))),
      things.filter(({x}) => x >= 0).map((thing) => at(thing.x, thing.y, "", shape(thing))),
      marks,
      at(step.x, step.y, `rotate(${90 * headingOf(step)})`, svg("path", {d: "M.4 0L-.32 .32V-.32z", fill: "#1d2733"})),
      things.filter(({x}) => x === CARRIED).map((thing) => at(step.x + 0.28, step.y - 0.25, "scale(.55)", shape(thing)))));
}

const wanted = (step, line) =>
  thingsOf(step, line).filter(({kind, colour}) => kind === line.mission_kind && colour === line.mission_colour);

view.mission = (line) =>
  `Go to ${wanted(line, line).length > 1 ? "a" : "the"} ${title(line.mission_kind, line.mission_colour)}.`;

view.outcome = (line) =>
  `The mission was ${line.success ? "met" : "still not met"} after ${counted(line.steps, "step")}.`;

view.caption = ({now: [step]}) => {
  const actions = step.actions.filter((action) => action >= 0).map((action) => named("actions", action));
  return `The receiver is the black arrow, and its goal is ringed. It then does: ${actions.join(", ")}.`;
};

view.scene = ({line, now: [step]}) => grid(step, line, 0,
  wanted(step, line).filter(({x}) => x >= 0).map(({x, y}) =>
    svg("circle", {cx: x, cy: y, r: 0.56, fill: "none", stroke: "#1d2733", "stroke-width": 0.05, "stroke-dasharray": 0.12})));

view.meaning = (step, line) => grid(step, line, -90 * (headingOf(step) + 1));

view.gloss = (step, line) => !inFormat1(step) && thingsOf(step, line).map(({kind, colour, x}, n) => {
  const offsets = [4 * n + 4, 4 * n + 5].map((column) => named(`attr_${column}`, step[`attr_${column}`]));
  const where = x >= 0 ? offsets.filter((offset) => /\d/.test(offset)).join(", ") || "here" : x === CARRIED ? "carried" : "gone";
  return `${kind === DOOR ? `${named("attr_3", step.attr_3)} ` : ""}${title(kind, colour)}: ${where}`;
}).join("; ");

view.columns = ["speaker", "actions"];
