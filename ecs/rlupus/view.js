// The report's drawings of this game.
const [WOLF, VILLAGER, DEAD] = ["#d55e00", "#0072b2", "#c5ccd3"];
const wolvesOf = (line) => line.wolves.flatMap((wolf, seat) => (wolf ? [seat] : []));
// Someone dies at every second step: the night's kill, and the day's vote.
const deadBefore = (line, step) => line.deaths.slice(0, Math.floor(step / 2));
const victimOf = (line, step) => (step % 2 ? line.deaths[(step - 1) / 2] : -1);

view.mission = (line) => `The villagers must find the wolves, who have seats ${wolvesOf(line).join(", ")}.`;

view.outcome = (line) => {
  const living = line.wolves.filter((_, seat) => !line.deaths.includes(seat));
  const overrun = 2 * living.filter(Boolean).length >= living.length;
  const result = line.success ? "The villagers won" : overrun ? "The wolves won" : "Time ran out";
  return `${result} after ${counted(line.days, "day")}.`;
};

view.caption = ({line, now: [first]}) => {
  const seat = victimOf(line, first.step);
  const fate = `${first.attr_1 === 1 ? "killed" : "executed"}`;
  const death = seat >= 0 ? ` Seat ${seat}, a ${line.wolves[seat] ? "wolf" : "villager"}, is ${fate}.` : "";
  return `Day ${first.attr_2}, ${named("attr_1", first.attr_1)}.${death} ` +
    "Wolves are orange squares, the dead are grey, and an arrow is a seat named.";
};

view.scene = ({line, now}) => {
  const [seats, step] = [line.wolves.length, now[0].step];
  const size = Math.min(1.3, 22 / seats);
  const at = (seat, radius) =>
    [radius * Math.sin(2 * Math.PI * seat / seats), -radius * Math.cos(2 * Math.PI * seat / seats)];
  const colour = (seat) => (line.wolves[seat] ? WOLF : VILLAGER);
  const player = (wolf, seat) => {
    const dead = deadBefore(line, step).includes(seat);
    const ring = seat === victimOf(line, step) ? "#000" : "none";
    return svg("g", {transform: `translate(${at(seat, 8.4)})`},
      svg("rect", {
        x: -size, y: -size, width: 2 * size, height: 2 * size, rx: wolf ? 0.2 : size,
        fill: dead ? DEAD : colour(seat), stroke: ring, "stroke-width": 0.3,
      }),
      svg("text", {"text-anchor": "middle", dy: "0.35em", "font-size": 1.1 * size, fill: dead ? "#444" : "#fff"}, seat));
  };
  const votes = now.filter(({speaker, target}) => target >= 0 && target !== speaker);
  return drawing([-10, -10, 20, 20], "The players round their table",
    svg("circle", {r: 8.4, fill: "#f5f8fb"}),
    votes.map(({speaker, target}) => arrow(at(speaker, 8.2 - size), at(target, 8.2 - size), colour(speaker), 0.1)),
    line.wolves.map(player));
};

view.columns = ["speaker", "attr_0", "attr_1", "attr_2", "target"];
