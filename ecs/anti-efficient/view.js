// The report's drawings of this game.
view.outcome = (line) => `The receiver named item ${line.guess}, which is ${line.success ? "right" : "wrong"}.`;
