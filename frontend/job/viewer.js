// Draws only the lines in sight, so that a long output costs no more than a short one.
import { element } from "../live/dom.js";
import { runs } from "./colours.js";
import { patternFor, Transcript } from "./transcript.js";

const SPARE_ROWS = 40;

export class Viewer {
  #transcript;
  #drawn = new Map();
  #search = { text: "", matches: [], at: -1, upTo: 0 };
  #rowHeight = 20;
  #lastTop = 0;
  #frame = 0;

  // Tasks whose heading matches the pattern `folded` start folded.
  constructor(root, parts, folded) {
    Object.assign(this, { root }, parts);
    this.#transcript = new Transcript(folded);
    this.following = true;

    new ResizeObserver(() => this.#measure()).observe(this.screen);
    this.screen.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    this.window.addEventListener("click", ({ target }) => {
      const line = target.closest("button")?.parentNode.line;
      if (line) this.#fold(line, !line.folded);
    });
    this.follow.addEventListener("click", () => {
      this.following = !this.following;
      this.#draw();
    });
    parts.fold.addEventListener("click", ({ currentTarget: button }) => {
      button.ariaPressed = button.ariaPressed !== "true";
      this.#transcript.foldAll(button.ariaPressed === "true");
      this.#draw();
    });
    parts.search.addEventListener("input", ({ target }) => this.#find(target.value));
    parts.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.#step(event.shiftKey ? -1 : 1);
    });
    parts.previous.addEventListener("click", () => this.#step(-1));
    parts.next.addEventListener("click", () => this.#step(1));
  }

  get following() {
    return this.follow.ariaPressed === "true";
  }

  set following(on) {
    this.follow.ariaPressed = on;
  }

  startAt(line) {
    this.#transcript.count = line;
    this.#transcript.dropped = line > 0;
  }

  append(text) {
    this.#transcript.append(text);
    this.#drawSoon();
  }

  finish() {
    this.#transcript.flush();
    this.#drawSoon();
  }

  // Scrolls to the nth heading that names a task.
  showTask(name, nth) {
    const named = (line) => line.heading === line && line.text.endsWith(`[${name}]`);
    const headings = this.#transcript.lines.filter(named);
    this.#measure();
    this.screen.focus();
    if (headings.length) this.#reveal(headings[nth] ?? headings[0]);
  }

  #measure() {
    const { width, height } = this.ruler.getBoundingClientRect();
    if (!width) return;
    const first = this.#transcript.shown[this.#firstInSight()];
    const room = this.ruler.parentNode.getBoundingClientRect().width;
    this.#rowHeight = height;
    const columns = Math.max(10, Math.floor(room / (width / this.ruler.textContent.length)));
    if (columns !== this.columns) {
      this.#transcript.layOut((this.columns = columns));
      if (first) this.#scrollTo(first.top);
    }
    this.#draw();
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.screen;
    const atEnd = scrollHeight - scrollTop - clientHeight < this.#rowHeight;
    if (scrollTop < this.#lastTop && !atEnd) this.following = false;
    else if (scrollTop > this.#lastTop && atEnd) this.following = true;
    this.#lastTop = scrollTop;
    this.#drawSoon();
  }

  #scrollTo(row) {
    this.sheet.style.height = `${this.#transcript.rows * this.#rowHeight}px`;
    this.screen.scrollTop = row * this.#rowHeight;
    this.#lastTop = this.screen.scrollTop;
  }

  #firstInSight() {
    return this.#transcript.indexAt(this.screen.scrollTop / this.#rowHeight);
  }

  #fold(heading, folded) {
    heading.folded = folded;
    this.following = false;
    this.#transcript.layOut();
    this.#draw();
  }

  #reveal(line) {
    this.following = false;
    if (line.heading?.folded) this.#fold(line.heading, false);
    this.#scrollTo(line.top - 3);
    this.#draw();
  }

  #find(text) {
    this.#search = { text, matches: [], at: -1, upTo: 0 };
    this.#drawn.clear();
    this.#draw();
    this.#step(1);
  }

  #step(by) {
    const search = this.#search;
    if (!search.matches.length) return;
    search.at = (Math.max(search.at + by, -1) + search.matches.length) % search.matches.length;
    this.#reveal(search.matches[search.at]);
  }

  #drawSoon() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    const [transcript, search] = [this.#transcript, this.#search];
    if (search.text) {
      search.matches = search.matches.concat(transcript.find(search.text, search.upTo));
      search.upTo = transcript.lines.at(-1)?.number ?? 0;
    }
    this.count.textContent = search.text ? `${search.at + 1} / ${search.matches.length}` : "";
    this.root.dataset.lines = transcript.lines.length;
    this.cut.hidden = !transcript.dropped;

    this.sheet.style.height = `${transcript.rows * this.#rowHeight}px`;
    const inSight = this.screen.clientHeight / this.#rowHeight;
    const top = this.following ? transcript.rows - inSight : this.screen.scrollTop / this.#rowHeight;
    const [from, to] = [top - SPARE_ROWS, top + inSight + SPARE_ROWS];
    const lines = transcript.shown.slice(transcript.indexAt(from), transcript.indexAt(to) + 1);
    this.#show(lines);
    this.window.style.top = `${(lines[0]?.top ?? 0) * this.#rowHeight}px`;
    if (this.following) this.#scrollTo(this.screen.scrollHeight);
  }

  // Lines that stay in sight keep their nodes, and with them the selection and the focus.
  #show(lines) {
    this.#drawn = new Map(lines.map((line) => [line, this.#drawn.get(line) ?? this.#node(line)]));
    for (const node of [...this.window.children]) {
      if (this.#drawn.get(node.line) !== node) node.remove();
    }
    let next = this.window.firstChild;
    for (const [line, node] of this.#drawn) {
      if (node === next) next = node.nextSibling;
      else this.window.insertBefore(node, next);
      node.classList.toggle("current", line === this.#search.matches[this.#search.at]);
      if (line.heading === line) {
        node.firstChild.ariaExpanded = !line.folded;
        node.firstChild.dataset.colour = line.tone;
      }
    }
  }

  #node(line) {
    const heading = line.heading === line;
    const pattern = this.#search.text && patternFor(this.#search.text, "i");
    const spans = runs(line.raw, heading ? "" : line.tone).map(({ text, colour }) => {
      const pieces = pattern ? text.split(pattern) : [text];
      const marked = pieces.map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
      return element("span", { "data-colour": colour }, ...marked);
    });
    const content = heading ? element("button", { type: "button" }, ...spans) : element("span", {}, ...spans);
    const node = element("div", { class: "output-line", "data-number": line.number }, content);
    return Object.assign(node, { line });
  }
}
