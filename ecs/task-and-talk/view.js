// The report's drawings of this game. Values are numbered through all three attributes.
const factOf = (code) => named(`attr_${Math.floor(code / 4)}`, code % 4);
const factsOf = (codes) => codes.map(factOf).join(" and ");

view.mission = (line) => {
  const object = ["attr_2", "attr_0", "attr_1"].map((column) => named(column, line[column]));
  const unseen = line.held_out ? ", which training never showed" : "";
  return `The answerer sees a ${object.join(" ")}${unseen}. The questioner needs its ${named("attr_3", line.attr_3)}.`;
};

view.outcome = (line) =>
  `The questioner guessed ${factsOf(line.guess)}` +
  (line.success ? ", which is right." : `, but the truth is ${factsOf(line.asked)}.`);

view.columns = ["speaker"];
