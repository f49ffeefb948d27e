// The report's drawings of this game.
view.outcome = (line) => `The receiver picked ${line.success ? "the sender's item" : "a distractor"}.`;

view.scene = ({line}) => table(
  ["each candidate's attributes", "sender saw", "receiver picked"],
  line.candidates.map((item, n) => [item.join(" "), n === line.target ? "✓" : "", n === line.choice ? "✓" : ""]),
);
