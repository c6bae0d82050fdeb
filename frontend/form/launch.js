// Launches the form, shows its job below it, and carries out `onSubmit` and its family.
import { base, toast } from "../lib/page.js";
import { parse } from "../live/dom.js";
import { uploadsDone } from "./files.js";

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Launcher {
  // The server gives the same job for the same key, however often it is asked.
  #key = newKey();
  #isAsking = false;
  #isSpent = false;

  constructor(draft, shelf, actions) {
    Object.assign(this, { draft, shelf, actions });
    draft.addEventListener("edit", () => this.#renew());
    draft.addEventListener("show", () => this.#showState());
    shelf.addEventListener("job-ended", ({ detail: { id, status } }) => {
      this.#renew();
      this.#act("finish", id);
      this.#act(status, id);
    });
  }

  async launch() {
    if (this.#isAsking || this.#isSpent) return;
    this.#isAsking = true;
    this.#showState();
    const reply = (await uploadsDone()) ? await this.#ask() : {};
    this.#isAsking = false;
    this.#isSpent = Boolean(reply.job);
    this.#showState();
    if (reply.problem) toast(reply.problem);
    if (!reply.job) return;
    this.shelf.replaceChildren(parse(reply.panel));
    this.shelf.querySelector("h2").focus({ preventScroll: true });
    this.shelf.scrollIntoView({ block: "nearest" });
    this.#act("submit", reply.job);
  }

  #ask() {
    const verbose = this.draft.form.querySelector("#verbose input")?.checked ? "on" : "";
    return this.draft.command("launch", { details: { key: this.#key, verbose } });
  }

  #renew() {
    if (!this.#isAsking) [this.#key, this.#isSpent] = [newKey(), false];
    this.#showState();
  }

  #showState() {
    const button = this.draft.form.querySelector("#launch");
    if (button) button.ariaDisabled = this.#isAsking || this.#isSpent || null;
  }

  #act(event, job) {
    const { draft, shelf } = this;
    const effects = {
      clear: () => draft.open({}).then(() => this.#renew()),
      reload: () => {
        shelf.replaceChildren();
        effects.show();
        effects.clear();
      },
      hide: () => (draft.form.hidden = true),
      show: () => (draft.form.hidden = false),
      home: () => location.assign(`${base}/`),
      load: (query) => location.assign(`${base}/form?${query}&__previous_jobid__=${job}`),
    };
    for (const { name, seconds, query } of this.actions[event] ?? []) {
      setTimeout(effects[name], seconds * 1000, query);
    }
  }
}
