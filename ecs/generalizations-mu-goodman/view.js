// The report's drawings of this game. Colours and shapes are in the order of shapeworld.py.
const PAINT = ["#e61717", "#3b5bff", "#17e617", "#e6e617", "#fff", "#707070"];
const SHAPES = [
  ["circle", {r: 0.36}],
  ["ellipse", {rx: 0.42, ry: 0.22}],
  ["rect", {x: -0.32, y: -0.32, width: 0.64, height: 0.64}],
  ["rect", {x: -0.42, y: -0.2, width: 0.84, height: 0.4}],
  ["path", {d: "M0 -.38L.4 .32H-.4z"}],
];

// The coloured shapes that belong to a concept. A class of photographs has none.
view.meaning = (line) => {
  if (!line.kinds) return null;
  const kinds = line.kinds.flatMap((covered, kind) => (covered ? [kind] : []));
  const side = Math.ceil(Math.sqrt(kinds.length));
  return drawing([-0.5, -0.5, side, side], `The shapes that are ${line.concept}`,
    svg("rect", {x: -0.5, y: -0.5, width: side, height: side}),
    kinds.map((kind, n) => {
      const [tag, outline] = SHAPES[kind % SHAPES.length];
      const fill = PAINT[Math.floor(kind / SHAPES.length)];
      return svg(tag, {...outline, fill, transform: `translate(${n % side} ${Math.floor(n / side)})`});
    }));
};

view.scene = ({line}) => view.meaning(line);
view.caption = ({line}) => (line.kinds ? "Every kind of shape that belongs to the concept." : null);
view.gloss = (line) => line.concept ?? line.attr_0;
view.outcome = (line) => `The receiver judged ${percent(line.accuracy)} of its images rightly.`;
