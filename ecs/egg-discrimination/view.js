// The report's drawings of this game.
view.outcome = (line) => `The receiver picked ${line.success ? "the sender's item" : "a distractor"}.`;

view.scene = ({line}) => table(
  ["candidate", ...line.candidates[0].map((_, n) => `attribute ${n}`), "sender saw", "receiver picked"],
  line.candidates.map((item, n) => [n, ...item, n === line.target ? "✓" : "", n === line.choice ? "✓" : ""]),
);
