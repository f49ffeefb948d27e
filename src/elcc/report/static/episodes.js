// One line of the corpus at a time: a game, or an episode to step through.

const UNSHOWN = ["line", "step", "offset", "length"];

class Episodes {
  constructor(language) {
    this.language = language;
  }

  get line() {
    return Math.max(0, Math.min(Math.floor(Number(choices.get("line"))) || 0, this.language.lineCount - 1));
  }

  show() {
    const {language} = this;
    const success = language.lines.get("success");
    const wanted = () => Array.from({length: language.lineCount}, (_, n) => n)
      .filter((line) => !byId("outcome").value || Boolean(success.at(line)) === (byId("outcome").value === "won"));
    const go = (pick) => {
      const lines = wanted();
      byId("none").textContent = lines.length ? "" : `None on this page was ${byId("outcome").value}.`;
      if (lines.length) choices.set({line: pick(lines), step: ""});
    };
    byId("outcome").parentElement.hidden = !success?.values;
    choices.bind(byId("outcome"));
    byId("outcome").addEventListener("change", () => go((lines) => lines.find((line) => line >= this.line) ?? lines[0]));
    byId("next").addEventListener("click", () => go((lines) => lines.find((line) => line > this.line) ?? lines[0]));
    byId("previous").addEventListener("click", () => go((lines) => lines.findLast((line) => line < this.line) ?? lines.at(-1)));
    byId("random").addEventListener("click", () => go((lines) => lines[Math.floor(Math.random() * lines.length)]));
    byId("number").addEventListener("change", ({target}) => {
      const asked = Number(target.value);
      const line = language.numbers ? language.numbers.findIndex((number) => number >= asked) : asked;
      choices.set({line: language.numbers && line < 0 ? language.lineCount - 1 : line, step: ""});
      target.value = language.numberOf(this.line);
      byId("none").textContent = Number(target.value) === asked ? "" : `Number ${asked} is not on this page.`;
    });
    addEventListener("open-line", ({detail: utterance}) => {
      const line = language.lineOf(utterance);
      choices.set({line, step: this.stepsOf(line).findIndex((step) => step.includes(utterance))}, "pushState");
      byId("games").scrollIntoView();
    });
    if (language.episodes) {
      byId("step").addEventListener("input", ({target}) => choices.set({step: target.value}));
      for (const [id, change] of [["back", -1], ["forward", 1]]) {
        byId(id).addEventListener("click", () => choices.set({step: this.step + change}));
      }
    }
    choices.watch(["line"], () => this.showLine());
    choices.watch(["line", "step"], () => this.showStep());
  }

  // A line's utterances, with those of one step together.
  stepsOf(line) {
    const {episodes, utterances, said} = this.language;
    if (!episodes) return [[line]];
    const [steps, lines] = [new Map(), utterances.get("line")];
    for (let n = 0; n < said.length; n++) {
      if (lines.at(n) !== line) continue;
      const step = utterances.get("step")?.at(n) ?? n;
      steps.set(step, [...(steps.get(step) ?? []), n]);
    }
    return [...steps.values()];
  }

  entry(utterance) {
    const message = this.language.said[utterance];
    const click = () => dispatchEvent(new CustomEvent("look-up", {detail: {message: String(message)}}));
    return html("button", {class: "entry", title: "Look this message up", click}, this.language.message(message));
  }

  showLine() {
    const {language} = this;
    const line = language.line(this.line);
    this.steps = this.stepsOf(this.line);
    byId("number").value = language.numberOf(this.line);
    const won = typeof line.success === "boolean" ? (line.success ? "Won." : "Lost.") : null;
    const facts = {
      Message: !language.episodes && this.entry(this.line),
      Meaning: !language.episodes && language.meant && language.gloss(this.line),
      Mission: language.drawn("mission", line),
      Outcome: language.drawn("outcome", line) ?? won,
    };
    refill(byId("facts"), Object.entries(facts).map(([name, fact]) => fact && [html("dt", {}, name), html("dd", {}, fact)]));
    const recorded = [...language.lines].map(([name, column]) => [column.label, column.named(line[name])]);
    byId("recorded").parentElement.hidden = !recorded.length;
    refill(byId("recorded"), table(["column", "value"], recorded));
    if (language.episodes) this.showTranscript();
  }

  showTranscript() {
    const {language} = this;
    const names = (language.view.columns ?? [...language.utterances.keys()])
      .filter((name) => language.utterances.has(name) && !UNSHOWN.includes(name));
    const [before, after] = [true, false].map((first) =>
      names.filter((name) => (name === "speaker") === first).map((name) => language.utterances.get(name)));
    const cells = (columns, utterance) => columns.map((column) => column.named(column.at(utterance)));
    const rows = this.steps.flatMap((step, number) => step.map((utterance) => [
      html("button", {class: "link", click: () => choices.set({step: number})}, number + 1),
      ...cells(before, utterance), this.entry(utterance), ...cells(after, utterance),
    ]));
    const labels = (columns) => columns.map((column) => column.label);
    refill(byId("transcript"), rows.length ? table(["turn", ...labels(before), "message", ...labels(after)], rows) : "Nothing was said.");
  }

  showStep() {
    const {language, steps} = this;
    this.step = Math.max(0, Math.min(Math.floor(Number(choices.get("step"))) || 0, steps.length - 1));
    const rows = (numbers) => numbers.map((utterance) => language.utterance(utterance));
    const moment = {line: language.line(this.line), now: rows(steps[this.step] ?? []), all: rows(steps.flat())};
    const scene = moment.now.length > 0 && (language.drawn("scene", moment) ?? language.photograph(moment.line, true));
    const caption = scene && (language.drawn("caption", moment) ?? (scene.alt && `${scene.alt}.`));
    refill(byId("scene"), scene, caption && html("figcaption", {class: "note"}, caption));
    byId("scene").hidden = !scene;
    if (!language.episodes) return;
    Object.assign(byId("step"), {max: steps.length - 1, value: this.step});
    byId("turn").textContent = `Turn ${Math.min(this.step + 1, steps.length)} of ${steps.length}`;
    [byId("back").disabled, byId("forward").disabled] = [this.step === 0, this.step >= steps.length - 1];
    const [first, lines] = [steps.slice(0, this.step).flat().length, byId("transcript").querySelectorAll("tbody tr")];
    lines.forEach((row, n) => row.classList.toggle("now", n >= first && n < first + moment.now.length));
    const frame = byId("transcript").firstElementChild;
    if (frame) frame.scrollTop = lines[first].offsetTop - lines[0].offsetTop - lines[0].offsetHeight;
  }
}
