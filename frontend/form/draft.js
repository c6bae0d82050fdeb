// Tells the server what the user does, and shows its answers. One request is under way at a time
// and the rest wait in order, so a late answer cannot overwrite a newer one.
import { toast, zone } from "../lib/page.js";
import { morph, parse } from "../live/dom.js";
import { ask, Detour, Offline } from "../live/requests.js";

const RETRY_MS = 3000;
const CONTROLS = ":is(input, textarea, button):not([disabled], [aria-disabled], .field-head *)";

export const fieldOf = (node) => node.closest("[data-field]");
export const pathOf = (node) => fieldOf(node)?.dataset.field;

export class Draft extends EventTarget {
  screen = {};
  // The answers so far, as the server would open the form with them again.
  kept = null;
  // By path: typed but not given yet; given but not sent yet; passwords and files.
  #typed = new Map();
  #given = new Map();
  #private = new Map();
  #commands = [];
  #sending = { answers: {} };
  #isBusy = false;
  #pointerIsUp = Promise.resolve();

  constructor(form, words) {
    super();
    Object.assign(this, { form, words });
    // An error that appears between press and release would move the button from under the click.
    document.addEventListener("pointerdown", () => {
      this.#pointerIsUp = new Promise((resolve) => {
        for (const type of ["pointerup", "pointercancel"]) {
          document.addEventListener(type, () => setTimeout(resolve), { once: true });
        }
        setTimeout(resolve, 1000);
      });
    });
  }

  open(kept = null) {
    return this.command("", { opens: true, kept });
  }

  type(path, value) {
    this.#typed.set(path, value);
    this.dispatchEvent(new Event("edit"));
  }

  commit(path) {
    if (this.#typed.has(path)) this.answer(path, this.#typed.get(path));
  }

  answer(path, value) {
    this.#typed.delete(path);
    this.#given.set(path, value);
    if (this.#field(path)?.querySelector("[type=password], [data-upload]")) {
      if (!this.#field(path).querySelector("[data-field]")) this.#private.set(path, value);
    }
    this.dispatchEvent(new Event("edit"));
    this.#work();
  }

  // Resolves to the server's reply, or to `{ problem }`.
  command(command, more = {}) {
    if (!more.isQuiet) for (const path of this.#typed.keys()) this.commit(path);
    return new Promise((resolve) => {
      this.#commands.push({ command, ...more, resolve, from: document.activeElement });
      this.#work();
    });
  }

  isUnsent(path) {
    return this.#typed.has(path) || this.#given.has(path);
  }

  // What to open the form with after the page has been left. Rows cannot be named across drafts.
  memento() {
    const unsent = [...Object.entries(this.#sending.answers), ...this.#given, ...this.#typed];
    const isPlain = (path) =>
      !path.includes("/") && this.#field(path)?.querySelector("[data-answer]:is([type=text], textarea)");
    return { ...this.kept, ...Object.fromEntries(unsent.filter(([path]) => isPlain(path))) };
  }

  #field(path) {
    return this.form.querySelector(`[data-field="${CSS.escape(path)}"]`);
  }

  async #work() {
    this.#showLoading();
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#given.size || this.#commands.length) {
      const order = this.#commands.shift() ?? {};
      if (order.opens) {
        this.#given.clear();
        this.#private.clear();
        [this.screen, this.kept] = [{ preview: this.screen.preview }, order.kept];
      }
      this.#sending = { ...order, answers: Object.fromEntries(this.#given) };
      this.#given.clear();
      const reply = await this.#send(this.#sending).catch((error) => this.#failed(error));
      this.#sending = { answers: {} };
      order.resolve?.(reply);
      if (reply.isHalted) break;
    }
    this.#isBusy = false;
    this.#showLoading();
  }

  async #send({ answers, command, path, details, from, opens }) {
    const shown = opens ? [] : [...this.form.querySelectorAll("[data-field]")];
    const known = shown.filter((field) => !Object.hasOwn(answers, field.dataset.field));
    const step = (more) =>
      ask(`/form/step${location.search}`, {
        screen: this.screen,
        kept: this.screen.draft ? null : this.kept,
        zone,
        locale: navigator.language,
        ...more,
      });
    const fingerprints = known.map((field) => field.dataset.fingerprint);
    let reply = await step({ answers, command, path, details, known: fingerprints });
    if (reply.expired) {
      // The command is dropped: sources run again, and the user must see what would be launched.
      this.screen = { ...this.screen, draft: "" };
      const again = [...this.#private].filter(([path]) => this.#field(path));
      reply = await step({ answers: { ...Object.fromEntries(again), ...answers } });
      if (from && !this.#sending.isQuiet) reply.problem = this.words.reopened;
    }
    await this.#pointerIsUp;
    this.#show(reply, answers, from);
    return reply;
  }

  #failed(error) {
    const { answers, resolve } = this.#sending;
    if (error instanceof Detour) {
      this.dispatchEvent(new Event("detour"));
      return { isHalted: true };
    }
    // Answers wait for the next try. Commands do not, so that nothing is launched unwatched.
    this.#given = new Map([...Object.entries(answers), ...this.#given]);
    for (const order of this.#commands.splice(0)) order.resolve({ problem: error.message });
    if (error instanceof Offline) setTimeout(() => this.#work(), RETRY_MS);
    if (!resolve) toast(error.message);
    return { problem: error.message, isHalted: true };
  }

  #show(reply, sent, from) {
    [this.screen, this.kept] = [reply.screen, reply.kept];
    const [body, focused] = [parse(reply.html), document.activeElement];
    const keepsInput = (control) => {
      const path = pathOf(control);
      return this.isUnsent(path) || (control === focused && Object.hasOwn(sent, path));
    };
    if (this.form.querySelector(".form-body")) morph(this.form.firstElementChild, body, keepsInput);
    else this.form.replaceChildren(body);
    for (const path of this.#typed.keys()) if (!this.#field(path)) this.#typed.delete(path);
    this.dispatchEvent(new CustomEvent("show", { detail: reply }));
    // Unless the user has gone on to something else meanwhile.
    if (reply.focus && [from, document.body].includes(focused)) this.#focus(reply.focus);
  }

  #focus(selector) {
    const found = [...this.form.querySelectorAll(selector)];
    const target = found.find((each) => !each.querySelector(selector));
    (target?.querySelector(CONTROLS) ?? target)?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest" });
  }

  #showLoading() {
    const orders = [this.#sending, ...this.#commands].filter((order) => !order.isQuiet);
    const refreshed = orders.filter(({ command }) => command === "refresh").map(({ path }) => path);
    const changed = [...this.#given.keys(), ...Object.keys(this.#sending.answers), ...refreshed];
    const dependents = (path) => JSON.parse(this.#field(path)?.dataset.dependents ?? "[]");
    const loading = new Set([...refreshed, ...changed.flatMap(dependents)]);
    for (const field of this.form.querySelectorAll("[data-field]")) {
      field.ariaBusy = loading.has(field.dataset.field) || null;
    }
    this.form.toggleAttribute("data-working", changed.length > 0 || orders.some((o) => o.resolve));
  }
}
