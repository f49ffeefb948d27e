// The report's drawings of this game.
view.outcome = (line) => {
  const [colour, shape] = line.candidates[line.choice];
  return line.success ? "The listener picked the speaker's object." : `The listener picked colour ${colour} and shape ${shape}.`;
};
