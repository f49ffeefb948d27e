// The dictionary: one search, whose uses are counted by message and by meaning.

const PAGE = 20;  // entries in a list, at first
const MOST_OPTIONS = 2000;  // in a list of an attribute's values; others are found by their words
const MOST_DRAWN = 300;

// The numbers with a count, the commonest first.
function ranked(counts) {
  const keys = new Float64Array(counts.length);
  let found = 0;
  for (let n = 0; n < counts.length; n++) if (counts[n]) keys[found++] = (2 ** 21 - counts[n]) * 2 ** 31 + n;
  const sorted = keys.subarray(0, found).sort();
  return {length: found, first: (most) => Array.from(sorted.subarray(0, most), (key) => key % 2 ** 31)};
}

class Dictionary {
  constructor(language) {
    this.language = language;
    this.codes = new Map(language.tokens.map((token, code) => [token.normalize("NFC"), code]));
    this.everywhere = this.uses(null, null);
    this.varying = language.attributes.filter((column) => column.known.length > 1);
    this.selects = this.varying.map((column, n) => column.known.length <= MOST_OPTIONS && this.select(column, n));
    const searches = ["tokens", "match", "words", ...this.selects.filter(Boolean).map((select) => select.id)];
    this.cleared = Object.fromEntries([...searches, "message", "meaning"].map((name) => [name, ""]));
  }

  select(column, number) {
    const order = [...column.known.keys()].sort((a, b) => {
      const [first, second] = [column.known[a], column.known[b]];
      return first - second || (String(first) > String(second) ? 1 : -1);
    });
    return html("select", {id: `part${number}`}, html("option", {value: ""}, "any"),
      order.map((code) => html("option", {value: code}, column.named(column.known[code]))));
  }

  show() {
    for (const id of ["tokens", "match"]) choices.bind(byId(id), {message: ""});
    if (this.language.meant) {
      choices.bind(byId("words"), {meaning: ""});
      refill(byId("parts"), this.selects.map((select, n) =>
        select && html("label", {}, html("bdi", {}, this.varying[n].label), choices.bind(select, {meaning: ""}))));
    }
    byId("clear").addEventListener("click", () => this.lookUp({}));
    for (const button of document.querySelectorAll("[data-form]")) {
      button.addEventListener("click", () => this.lookUp({tokens: button.dataset.form}));
    }
    addEventListener("look-up", ({detail}) => this.lookUp(detail));
    choices.watch(Object.keys(this.cleared), () => this.search());
  }

  lookUp(what) {
    choices.set({...this.cleared, ...what}, "pushState");
    const {top} = byId("found").getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) byId("found").scrollIntoView();
  }

  // The codes of typed tokens, or else the word that is no token. A token may hold spaces.
  parsed(text) {
    const words = text.normalize("NFC").split(/[ \t\n]+/).filter(Boolean);
    const codes = [];
    while (words.length) {
      let count = Math.min(words.length, 8);
      while (count && !this.codes.has(words.slice(0, count).join(" "))) count -= 1;
      const tokens = count ? [words.splice(0, count).join(" ")] : this.language.letters
        ? Array.from(new Intl.Segmenter().segment(words.shift()), ({segment}) => segment) : [words.shift()];
      const unknown = tokens.find((token) => !this.codes.has(token));
      if (unknown) return {unknown};
      codes.push(...tokens.map((token) => this.codes.get(token)));
    }
    return {codes};
  }

  // Each test is of a message's or a meaning's number, and null if anything passes.
  messageTest(codes) {
    const [chosen, match] = [choices.get("message"), byId("match").value];
    if (chosen) return (message) => message === Number(chosen);
    if (!codes.length) return null;
    const {spellings, starts} = this.language;
    const standsAt = (place) => {
      for (let n = 0; n < codes.length; n++) if (spellings[place + n] !== codes[n]) return false;
      return true;
    };
    return (message) => {
      const [first, last] = [starts[message], starts[message + 1] - codes.length];
      if (last < first || (match === "is" && last > first)) return false;
      if (match !== "contains") return standsAt(match === "ends with" ? last : first);
      for (let place = first; place <= last; place++) if (standsAt(place)) return true;
      return false;
    };
  }

  meaningTest() {
    const {attributes, firsts, meant} = this.language;
    if (!meant) return null;
    const chosen = choices.get("meaning");
    if (chosen) return (meaning) => meaning === Number(chosen);
    const picked = this.selects.flatMap((select, n) => (select && select.value ? [[[this.varying[n], new Set([Number(select.value)])]]] : []));
    // A word that is a whole value is not also looked for inside longer ones.
    const typed = wordsOf(byId("words").value).map((word) => {
      const fitting = (fits) => attributes.map((column) =>
        [column, new Set([...column.known.keys()].filter((code) => fits(folded(column.named(column.known[code])))))]);
      const whole = fitting((name) => name === word || name.split(" ").includes(word));
      return whole.some(([, codes]) => codes.size) ? whole : fitting((name) => name.includes(word));
    });
    const conditions = [...picked, ...typed].map((ways) => ways.filter(([, codes]) => codes.size));
    if (!conditions.length) return null;
    return (meaning) => conditions.every((ways) =>
      ways.some(([column, codes]) => column.codesAt(firsts[meaning]).some((code) => codes.has(code))));
  }

  // The utterances that pass both tests, and their counts by message and by meaning.
  uses(messageTest, meaningTest) {
    const {said, meant, messageCount, firsts} = this.language;
    const passing = (test, count) => test && new Uint8Array(count).map((_, n) => test(n));
    const [messageFits, meaningFits] = [passing(messageTest, messageCount), passing(meaningTest, firsts.length)];
    const [messages, meanings, all] = [messageCount, firsts.length, said.length].map((length) => new Uint32Array(length));
    let count = 0;
    for (let n = 0; n < said.length; n++) {
      if ((messageFits && !messageFits[said[n]]) || (meaningFits && !meaningFits[meant[n]])) continue;
      all[count++] = n;
      messages[said[n]] += 1;
      if (meant) meanings[meant[n]] += 1;
    }
    return {utterances: all.subarray(0, count), messages, meanings};
  }

  search() {
    const {codes, unknown} = this.parsed(byId("tokens").value);
    const tests = [unknown ? () => false : this.messageTest(codes), this.meaningTest()];
    const narrowed = tests.some(Boolean);
    const uses = narrowed ? this.uses(...tests) : this.everywhere;
    const {said, meant} = this.language;
    const [messages, meanings] = [ranked(uses.messages), ranked(uses.meanings)];
    const count = uses.utterances.length;
    const sorts = [counted(messages.length, "different message"), meant && counted(meanings.length, "different meaning")];
    const share = narrowed ? ` (${percent(count / said.length)} of ${grouped(said.length)})` : "";
    byId("summary").textContent = unknown ? `No message on this page has the token “${unknown}”.`
      : !count ? "Nothing on this page matches."
        : `${counted(count, "use")}${share}: ${sorts.filter(Boolean).join(", and ")}.`;
    byId("clear").hidden = !narrowed;
    this.list("messages", messages, uses, PAGE);
    if (meant) this.list("meanings", meanings, uses, PAGE);
    refill(byId("profile"), narrowed && count > 0 && this.profile(uses, tests[0]));
  }

  // For some entries of one side: their partners on the other side, among these utterances.
  partners(numbers, own, other, utterances) {
    const places = new Int32Array(Math.max(this.language.messageCount, this.language.firsts.length)).fill(-1);
    const found = numbers.map((number, place) => {
      places[number] = place;
      return {counts: new Map(), best: 0};
    });
    for (let n = 0; n < utterances.length; n++) {
      const utterance = utterances[n];
      if (places[own[utterance]] < 0) continue;
      const [entry, partner] = [found[places[own[utterance]]], other ? other[utterance] : 0];
      const count = (entry.counts.get(partner) ?? 0) + 1;
      entry.counts.set(partner, count);
      if (count > entry.best) [entry.best, entry.utterance] = [count, utterance];
    }
    return found;
  }

  // What stands under an entry is true of the whole page, whatever is being searched for.
  list(side, ranks, uses, most) {
    const {language, everywhere} = this;
    const ofMessages = side === "messages";
    const [own, other] = ofMessages ? [language.said, language.meant] : [language.meant, language.said];
    const numbers = ranks.first(most);
    const anywhere = this.partners(numbers, own, other, everywhere.utterances);
    const here = uses === everywhere ? anywhere : this.partners(numbers, own, other, uses.utterances);
    const items = numbers.map((number, n) => {
      const {counts, best, utterance} = anywhere[n];
      const [count, total] = [uses[side][number], everywhere[side][number]];
      const [message, gloss] = [language.message(language.said[utterance]), language.meant && language.gloss(utterance)];
      const partners = counted(counts.size, ofMessages ? "meaning" : "message");
      const lead = counts.size > 1 ? `${partners} in all. The commonest (${percent(best / total)}): ` : `${partners} in all: `;
      const open = () => dispatchEvent(new CustomEvent("open-line", {detail: here[n].utterance}));
      return html("li", {},
        language.meant && language.picture(utterance),
        html("div", {},
          html("button", {class: "entry", click: () => this.lookUp({[ofMessages ? "message" : "meaning"]: String(number)})},
            ofMessages ? message : gloss),
          other && html("p", {class: "note"}, lead, ofMessages ? gloss : message)),
        html("div", {class: "count"},
          html("span", {}, html("b", {}, grouped(count)), count < total && html("small", {}, ` of ${grouped(total)}`)),
          html("button", {class: "link", click: open}, "example")));
    });
    const more = html("button", {click: () => this.list(side, ranks, uses, 5 * most)}, "Show more");
    refill(byId(side), html("ol", {class: "entries"}, items), ranks.length > most &&
      html("p", {class: "note"}, `The ${grouped(most)} commonest of ${grouped(ranks.length)}. `, more));
  }

  // How often each value of an attribute occurs, given the counts of the meanings.
  tally(column, meanings) {
    const counts = new Uint32Array(column.known.length);
    meanings.forEach((count, meaning) => {
      if (count) for (const code of column.codesAt(this.language.firsts[meaning])) counts[code] += count;
    });
    return counts;
  }

  profile({utterances, meanings}, byMessage) {
    const {language} = this;
    const rows = (byMessage ? this.varying : []).map((column) => {
      const [here, all] = [meanings, this.everywhere.meanings].map((counts) => this.tally(column, counts));
      const [ranks, share] = [ranked(here), (code) => here[code] / utterances.length];
      const values = ranks.first(3).map((code) => html("span", {class: "share", style: `--share: ${100 * share(code)}%`},
        html("bdi", {}, column.named(column.known[code])), " ", html("b", {}, percent(share(code))),
        html("small", {}, ` (${percent(all[code] / language.said.length)})`)));
      const unusual = all.reduce((sum, count, code) => sum + Math.abs(share(code) - count / language.said.length), 0);
      const more = ranks.length > 3 && html("small", {}, ` and ${grouped(ranks.length - 3)} more`);
      return {unusual, cells: [html("bdi", {}, column.label), [values, more]]};
    }).sort((a, b) => b.unusual - a.unusual).map(({cells}) => cells);
    const count = Math.min(utterances.length, MOST_DRAWN);
    const some = Array.from({length: count}, (_, n) => utterances[Math.floor(n * utterances.length / count)]);
    const picture = language.view.uses && language.drawn("uses", some.map((utterance) => language.utterance(utterance)));
    return [
      rows.length > 0 && html("div", {}, html("h3", {}, "What it goes with"),
        table(["part, the most unusual first", "share of these uses (and of all uses)"], rows)),
      picture && html("figure", {}, picture,
        html("figcaption", {class: "note"}, `${language.view.usesCaption ?? "Uses"}: ${grouped(count)} of ${counted(utterances.length, "use")}.`)),
    ];
  }
}
