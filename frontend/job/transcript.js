// A job's output as lines, grouped under their headings, and the place of each on the screen.
import { plain, toneOf } from "./colours.js";

const HEADING = /^(PLAY|TASK|RUNNING HANDLER|STEP|APPROVE|MULTISTEP RECAP)\b.*\*{3}\s*$/;
const LONGEST_LINE = 20_000;
// Browsers cannot scroll an element much taller than this many rows.
const MOST_ROWS = 700_000;

export class Transcript {
  lines = [];
  shown = [];
  rows = 0;
  count = 0;
  dropped = false;
  foldNew = false;
  #columns = 80;
  #rowsUnfolded = 0;
  #rest = "";
  #folded;

  constructor(folded) {
    try {
      this.#folded = folded && new RegExp(folded);
    } catch {
      console.warn("REGEX_FILTER_JOB_OUTPUT is not a JavaScript pattern, so no task starts folded");
    }
  }

  // An unfinished last line is held back until its end comes, or `flush` is called.
  append(text) {
    const pieces = (this.#rest + text).split("\n");
    this.#rest = pieces.pop();
    for (const piece of pieces) this.#add(piece.replace(/\r$/, ""));
    if (this.#rest.length > LONGEST_LINE) this.flush();
    if (this.#rowsUnfolded > MOST_ROWS) {
      this.lines = this.lines.slice(this.lines.length >> 2);
      this.dropped = true;
      this.layOut();
    }
  }

  flush() {
    if (this.#rest) this.#add(this.#rest);
    this.#rest = "";
  }

  #add(whole) {
    for (let at = 0; at === 0 || at < whole.length; at += LONGEST_LINE) {
      const raw = whole.slice(at, at + LONGEST_LINE);
      const [text, last] = [plain(raw), this.lines.at(-1)];
      const line = { number: ++this.count, raw, text, tone: "", heading: last?.heading, top: 0 };
      if (HEADING.test(text)) {
        line.raw = line.text = text.replace(/\s*\*+\s*$/, "");
        line.heading = line;
        line.folded = this.foldNew || Boolean(this.#folded && this.#folded.test(text));
      } else {
        line.tone = at ? last.tone : toneOf(text, last?.tone ?? "");
        if (line.tone === "red" && line.heading) line.heading.tone = "red";
      }
      this.lines.push(line);
      this.#place(line);
    }
  }

  #place(line) {
    const rows = Math.max(1, Math.ceil(line.text.length / this.#columns));
    this.#rowsUnfolded += rows;
    if (line.heading?.folded && line.heading !== line) return;
    line.top = this.rows;
    this.rows += rows;
    this.shown.push(line);
  }

  layOut(columns = this.#columns) {
    [this.#columns, this.shown, this.rows, this.#rowsUnfolded] = [columns, [], 0, 0];
    for (const line of this.lines) this.#place(line);
  }

  foldAll(folded) {
    this.foldNew = folded;
    for (const line of this.lines) if (line.heading) line.heading.folded = folded;
    this.layOut();
  }

  // The index in `shown` of the line that covers a row.
  indexAt(row) {
    let [low, high] = [0, this.shown.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.shown[middle].top <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // The lines after line number `after` that hold the text, whatever its case.
  find(text, after = 0) {
    const from = Math.max(0, after - (this.lines[0]?.number ?? 1) + 1);
    const pattern = patternFor(text, "i");
    return this.lines.slice(from).filter((line) => pattern.test(line.text));
  }
}

export const patternFor = (text, flags) =>
  new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, flags);
