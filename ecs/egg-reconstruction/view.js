// The report's drawings of this game.
view.outcome = (line) => {
  const right = line.guess.filter((value, n) => value === line[`attr_${n}`]).length;
  return `The receiver named ${right} of the ${line.guess.length} attributes rightly.`;
};

view.scene = ({line}) => table(
  ["attribute", "sender saw", "receiver named", "right"],
  line.guess.map((value, n) => [n, line[`attr_${n}`], value, value === line[`attr_${n}`] ? "✓" : "✗"]),
);
