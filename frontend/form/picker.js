// A searchable list of options. The server searches, and sends a page as the last one scrolls by.
import { toast } from "../lib/page.js";
import { element } from "../live/dom.js";
import { pathOf } from "./draft.js";
import { ask } from "../live/requests.js";

const PAGE_KEYS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };
const MOST_IN_BOX = 4;
const MOST_IN_PANE = 200;
const number = new Intl.NumberFormat(document.documentElement.lang);
const pickers = new WeakMap();

export function syncPickers(draft) {
  for (const root of draft.form.querySelectorAll(".picker")) {
    if (!pickers.has(root)) pickers.set(root, new Picker(root, draft));
    pickers.get(root).sync();
  }
}

class Picker {
  // Labels by key.
  #chosen = new Map();
  #seen = {};
  #rows = [];
  #total = 0;
  #active = null;
  #loading = null;
  #turn = 0;

  constructor(root, draft) {
    Object.assign(this, { root, draft, path: pathOf(root) });
    for (const part of root.querySelectorAll("[data-part]")) this[part.dataset.part] = part;
    this.isMultiple = root.hasAttribute("data-multiple");

    this.box?.addEventListener("click", () => (this.panel.hidden ? this.#open() : this.#close()));
    this.box?.addEventListener("keydown", (event) => {
      const isTyped = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
      if (!isTyped && !(event.key in PAGE_KEYS)) return;
      event.preventDefault();
      this.#open(isTyped ? event.key : "");
    });
    root.addEventListener("focusout", ({ relatedTarget }) => {
      if (!root.contains(relatedTarget)) this.#close(false);
    });
    // The focus stays in the search box, whatever is clicked.
    root.addEventListener("mousedown", (event) => {
      if (event.target === this.search || this.panel.hidden) return;
      event.preventDefault();
      if (this.panel.contains(event.target) && !matchMedia("(pointer: coarse)").matches) {
        this.search.focus({ preventScroll: true });
      }
    });
    this.panel.addEventListener("keydown", (event) => this.#key(event));
    this.search.addEventListener("input", () => this.#load());
    this.list.addEventListener("scroll", () => this.#loadMore(), { passive: true });
    this.list.addEventListener("click", ({ target }) => {
      const row = target.closest("[role=option]");
      if (row) this.#pick(row);
    });
    this.summary.addEventListener("click", ({ target }) => {
      if (this.box || !this.#chosen.delete(target.closest("button")?.value)) return;
      this.#answer();
      this.search.focus({ preventScroll: true });
    });
    this.none.addEventListener("click", () => {
      this.#chosen.clear();
      this.#answer();
    });
    this.all?.addEventListener("click", () => {
      draft.dispatchEvent(new Event("edit"));
      draft.command("choose_all", { path: this.path, details: { search: this.search.value } });
    });
  }

  // After each answer of the server.
  sync() {
    const { chosen, version, empty } = this.root.dataset;
    if (!this.draft.isUnsent(this.path) && chosen + empty !== this.#seen.chosen) {
      this.#seen.chosen = chosen + empty;
      this.#chosen = new Map(JSON.parse(chosen));
      this.#showChosen();
    }
    if (this.box) this.box.ariaExpanded = !this.panel.hidden;
    if (!this.panel.hidden && version !== this.#seen.version) this.#load();
  }

  #open(text = "") {
    this.panel.hidden = false;
    this.box.ariaExpanded = true;
    this.search.value = text;
    this.#rows = [];
    this.list.replaceChildren();
    this.search.focus({ preventScroll: true });
    this.#load().then(() => this.#place());
  }

  #place() {
    if (this.panel.hidden) return;
    this.panel.style.translate = "";
    const beyond = this.panel.getBoundingClientRect().right + 12 - document.body.clientWidth;
    if (beyond > 0) this.panel.style.translate = `${-beyond}px`;
    this.panel.scrollIntoView({ block: "nearest" });
  }

  #close(refocuses = true) {
    if (!this.box || this.panel.hidden) return;
    if (refocuses) this.box.focus({ preventScroll: true });
    this.panel.hidden = true;
    this.box.ariaExpanded = false;
  }

  async #key(event) {
    if (event.key === "Escape") return this.#close();
    if (event.target !== this.search || event.isComposing) return;
    if (event.key !== "Enter" && !(event.key in PAGE_KEYS)) return;
    event.preventDefault();
    // A quick typist means the options that match, not those still on the screen.
    while (this.#loading) await this.#loading;
    if (event.key === "Enter") return this.#active && this.#pick(this.#active);
    const at = this.#rows.indexOf(this.#active) + PAGE_KEYS[event.key];
    this.#activate(this.#rows[Math.max(0, Math.min(at, this.#rows.length - 1))]);
    this.#active?.scrollIntoView({ block: "nearest" });
  }

  #activate(row) {
    this.#active?.classList.remove("is-active");
    this.#active = row;
    row?.classList.add("is-active");
    if (row) this.search.setAttribute("aria-activedescendant", row.id);
    else this.search.removeAttribute("aria-activedescendant");
  }

  #pick(row) {
    const { key, label } = row.option;
    this.#activate(row);
    if (!this.isMultiple) {
      this.#close();
      if (this.#chosen.has(key)) return;
      this.#chosen.clear();
    }
    if (!this.#chosen.delete(key)) this.#chosen.set(key, label);
    this.#answer();
  }

  #answer() {
    const keys = [...this.#chosen.keys()];
    this.#seen.chosen = null;
    this.#showChosen();
    this.draft.answer(this.path, this.isMultiple ? keys : (keys[0] ?? ""));
  }

  #showChosen() {
    const shown = [...this.#chosen].slice(0, this.box ? MOST_IN_BOX : MOST_IN_PANE);
    const removable = (key, label) => {
      const name = `${this.summary.dataset.remove} ${label}`;
      return element("button", { type: "button", class: "chip", value: key, "aria-label": name }, label);
    };
    const chips = shown.map(([key, label]) =>
      this.box ? element("span", this.isMultiple ? { class: "chip" } : {}, label) : removable(key, label),
    );
    const more = this.#chosen.size - shown.length;
    const note = more ? `+${number.format(more)}` : !shown.length && this.root.dataset.empty;
    if (note) chips.push(element("span", { class: "text-secondary" }, note));
    this.summary.replaceChildren(...chips);
    for (const row of this.#rows) row.ariaSelected = this.#chosen.has(row.option.key);
  }

  #loadMore() {
    const { scrollTop, scrollHeight, clientHeight } = this.list;
    const isNearEnd = scrollHeight - scrollTop < 3 * clientHeight;
    if (isNearEnd && !this.#loading && this.#rows.length < this.#total) this.#load(this.#rows.length);
  }

  #load(offset = 0) {
    const turn = ++this.#turn;
    const search = { draft: this.draft.screen.draft, path: this.path, text: this.search.value, offset };
    this.#seen.version = this.root.dataset.version;
    this.list.ariaBusy = true;
    const show = (page) => {
      if (turn !== this.#turn) return;
      this.#loading = this.list.ariaBusy = null;
      if (page.items) return this.#showPage(page, offset);
      // The next answer of the server makes `sync` try again.
      this.#seen.version = null;
      this.#activate(null);
      if (page.expired) this.draft.command("", { isQuiet: true });
      else if (page.message) toast(page.message);
    };
    return (this.#loading = ask(`/form/options${location.search}`, search).then(show, show));
  }

  #showPage({ items, total }, offset) {
    const [columns, bars] = ["columns", "bars"].map((name) => JSON.parse(this.root.dataset[name]));
    const cell = (text, n) => {
      if (!bars.includes(columns[n]) || Number.isNaN(parseFloat(text))) return element("span", {}, text);
      const bar = element("span", { class: "picker-bar" }, `${Math.round(parseFloat(text))} %`);
      bar.style.setProperty("--filled", `${parseFloat(text)}%`);
      return element("span", {}, bar);
    };
    const rows = items.map((option, n) => {
      const id = `${this.list.id}-${offset + n}`;
      const attributes = { id, role: "option", "aria-selected": this.#chosen.has(option.key) };
      return Object.assign(element("div", attributes, ...option.cells.map(cell)), { option });
    });
    if (!offset) {
      const titles = columns.length > 1 && rows.length ? columns : [];
      const head = titles.map((title) => element("span", {}, title));
      this.table = element("div", {}, element("div", { class: "picker-head", "aria-hidden": true }, ...head));
      this.list.replaceChildren(...(rows.length ? [this.table] : []));
      this.list.scrollTop = 0;
      this.#rows = [];
    }
    this.table.append(...rows);
    this.#rows.push(...rows);
    this.#total = total;
    this.count.textContent = number.format(total);
    if (offset) return;
    const current = !this.search.value && rows.find((row) => row.ariaSelected === "true");
    this.#activate(current || rows[0]);
    if (current) this.list.scrollTop = current.offsetTop - this.list.clientHeight / 2;
  }
}
