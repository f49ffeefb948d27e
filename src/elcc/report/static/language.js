// The corpus of a page, unpacked from what dictionary.py wrote, and its parts as a person reads them.

const ARRAYS = {u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, f4: Float32Array, f8: Float64Array};
const MOST_TOKENS = 120;  // shown of one message
const MOST_ITEMS = 24;  // shown of one list, or of a meaning's parts

async function inflated(base64) {
  let bytes = Uint8Array.fromBase64?.(base64);
  if (!bytes) {
    const text = atob(base64);
    bytes = new Uint8Array(text.length);
    for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  }
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

function startsOf(lengths) {
  const starts = new Uint32Array(lengths.length + 1);
  for (let n = 0; n < lengths.length; n++) starts[n + 1] = starts[n] + lengths[n];
  return starts;
}

class Column {
  constructor(packed, array, names = packed.names) {
    Object.assign(this, {label: packed.label, values: packed.values, names});
    if (packed.items) this.starts = startsOf(array(packed.lengths));
    if (packed.items) this.items = new Column(packed.items, array, names);
    else this.cells = array(packed.codes ?? packed.numbers);
  }

  at(row) {
    if (this.items) return Array.from({length: this.starts[row + 1] - this.starts[row]}, (_, n) => this.items.at(this.starts[row] + n));
    if (this.values) return this.values[this.cells[row]];
    return this.cells instanceof Float32Array ? Number(this.cells[row].toPrecision(4)) : this.cells[row];
  }

  // A single value has one code, a set has several, and a vector has none.
  get known() {
    return (this.items ?? this).values ?? [];
  }

  codesAt(row) {
    if (!this.known.length) return [];
    return this.items ? this.items.cells.subarray(this.starts[row], this.starts[row + 1]) : [this.cells[row]];
  }

  named(value) {
    if (Array.isArray(value)) {
      // Where codes have names, a negative one is padding.
      const items = this.names.length ? value.filter((item) => !(item < 0)) : value;
      const each = items.slice(0, MOST_ITEMS).map((item) => (Array.isArray(item) ? `(${this.named(item)})` : this.named(item)));
      return each.join(", ") + (items.length > MOST_ITEMS ? ` and ${grouped(items.length - MOST_ITEMS)} more` : "");
    }
    if (typeof value === "boolean") return value ? "yes" : "no";
    return (Number.isInteger(value) && this.names[value]) || String(value ?? "") || "(none)";
  }
}

class Language {
  constructor(packed, block, setUpView) {
    const array = (place) => place && new ARRAYS[place.type](block, place.at, place.length);
    const columns = (found) => new Map(Object.entries(found).map(([name, column]) => [name, new Column(column, array)]));
    Object.assign(this, packed, {
      spellings: array(packed.spellings), starts: startsOf(array(packed.lengths)),
      said: array(packed.said), meant: array(packed.meant), numbers: array(packed.numbers),
      utterances: columns(packed.utterances),
    });
    this.lines = this.episodes ? columns(packed.lines) : this.utterances;
    this.areNumbers = this.tokens.every((token) => /^\d+$/.test(token));
    this.messageCount = this.starts.length - 1;
    // The first utterance with each meaning. Meanings are numbered in that order.
    this.firsts = [];
    for (let n = 0; n < (this.meant?.length ?? 0); n++) if (this.meant[n] === this.firsts.length) this.firsts.push(n);
    this.attributes = this.parts.map((name) => this.utterances.get(name));
    this.view = {};
    setUpView(this.view, (column, value) => (this.utterances.get(column) ?? this.lines.get(column)).named(value));
  }

  // What the system's view.js gives; nothing if it has no such function, or cannot draw this run.
  drawn(name, ...inputs) {
    try {
      return this.view[name]?.(...inputs) ?? null;
    } catch (error) {
      console.error(`view.${name}`, error);
      return null;
    }
  }

  static row(columns, number) {
    return Object.fromEntries([...columns].map(([name, column]) => [name, column.at(number)]));
  }

  utterance(number) {
    return Language.row(this.utterances, number);
  }

  line(number) {
    return Language.row(this.lines, number);
  }

  lineOf(utterance) {
    return this.episodes ? this.utterances.get("line").at(utterance) : utterance;
  }

  // As counted in the whole corpus, from 0.
  numberOf(line) {
    return this.numbers ? this.numbers[line] : line;
  }

  message(number) {
    const codes = this.spellings.subarray(this.starts[number], this.starts[number + 1]);
    const texts = Array.from(codes.subarray(0, MOST_TOKENS), (code) => this.tokens[code]);
    // A word may hold spaces or run from right to left, so each gets a box.
    const tokens = this.areNumbers ? texts.join(" ") : texts.map((text, n) => [n > 0 && " ", html("bdi", {}, text)]);
    return html("span", {class: "message"}, codes.length ? tokens : html("i", {}, "(empty)"),
      codes.length > MOST_TOKENS && html("i", {}, ` and ${grouped(codes.length - MOST_TOKENS)} more`));
  }

  // An utterance's meaning in words.
  gloss(utterance) {
    const own = this.view.gloss && this.drawn("gloss", this.utterance(utterance), this.line(this.lineOf(utterance)));
    if (own) return html("span", {class: "gloss"}, own);
    const parts = this.attributes.slice(0, MOST_ITEMS).map((column, n) => [n > 0 && " ", html("span", {},
      html("small", {}, html("bdi", {}, column.label), ": "), html("bdi", {}, column.named(column.at(utterance))))]);
    const rest = this.attributes.length - parts.length;
    return html("span", {class: "gloss"}, parts, rest > 0 && html("small", {}, ` and ${grouped(rest)} more`));
  }

  // The photograph of a line itself, or else the first of its class.
  photograph(row, own) {
    const {classes, rows, classColumn, rowColumn} = this.pictures ?? {};
    const from = (found, key) => (found && Object.hasOwn(found, key) ? found[key] : null);
    const exact = own && from(rows, row[rowColumn]);
    const src = exact || from(classes, row[classColumn]);
    const alt = exact ? "The sender's photograph" : `A photograph of the class ${row[classColumn]}`;
    return src && html("img", {src, alt, class: "drawing"});
  }

  // An utterance's meaning as a picture, if it has one.
  picture(utterance) {
    if (!this.view.meaning && !this.pictures) return null;
    const row = this.utterance(utterance);
    return this.drawn("meaning", row, this.line(this.lineOf(utterance))) ?? this.photograph(row, false);
  }
}

async function openLanguage(setUpView) {
  const packed = JSON.parse(byId("language").textContent);
  const language = new Language(packed, await inflated(byId("block").textContent), setUpView);
  new Dictionary(language).show();
  new Episodes(language).show();
  document.body.dataset.ready = performance.now();
}
