// The report's drawings of this game. North is up.
const place = ([x, y]) => [x, -y];
const moved = ({position, displacement}) => position.map((value, n) => value + displacement[n]);
const dot = (at, r, fill) => svg("circle", {cx: place(at)[0], cy: place(at)[1], r, fill});

function plane(points, ...marks) {
  const reach = Math.max(9.5, ...points.flat().map((value) => Math.abs(value) + 0.5));
  return drawing([-reach, -reach, 2 * reach, 2 * reach], "The plane, with the goal at its centre",
    svg("circle", {r: 9, fill: "#f5f8fb", stroke: "#b8c4d0", "stroke-width": 0.08}),
    dot([0, 0], 1, "#9fd8b8"), ...marks);
}

view.mission = () => "Reach the green centre within 28 steps.";

view.outcome = (line) =>
  `The receiver ${line.success ? "arrived after" : "had not arrived after"} ${counted(line.steps, "step")}.`;

view.scene = ({now, all}) => plane(
  all.map(moved),
  all.map((step) => arrow(place(step.position), place(moved(step)), "#9aa7b4", 0.1)),
  arrow(place(now[0].position), place(moved(now[0])), "#d55e00", 0.2),
  dot(now[0].position, 0.25, "#d55e00"),
);

view.meaning = (step) => {
  const corner = (sector, out) => {
    const [angle, radius] = [(step.attr_0 + sector) * Math.PI / 8, step.attr_1 + out];
    return place([radius * Math.cos(angle), radius * Math.sin(angle)]);
  };
  const corners = [corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)];
  return plane(corners, svg("polygon", {points: corners.join(" "), fill: "#d55e00", stroke: "#d55e00", "stroke-width": 0.5}));
};

view.usesCaption = "Where the receiver stood, and how it then moved";
view.uses = (steps) => plane(
  steps.map(moved),
  steps.map((step) => arrow(place(step.position), place(moved(step)), "#0072b2", 0.07)),
);
