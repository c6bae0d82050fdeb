// <job-panel> keeps what the server drew of a job up to date, and sends its buttons' actions.
import { base, toast } from "../lib/page.js";
import { morph, parse } from "../live/dom.js";
import { ask, Detour, Offline, request } from "../live/requests.js";
import { listen, oneAtATime } from "../live/stream.js";
import { showRun } from "./run.js";

class JobPanel extends HTMLElement {
  #life = new AbortController();
  #run = {};
  // The step that the user picked. Until then, the one that the server suggests is shown.
  #picked;
  #hasEnded = false;
  #isActing = false;
  #refresh = oneAtATime(() => this.#draw().catch((error) => this.#failed(error)), 100);

  connectedCallback() {
    this.job = this.getAttribute("job");
    this.addEventListener("click", ({ target, detail: clicks }) => {
      const { action, question, step } = target.closest("button")?.dataset ?? {};
      if (action && clicks < 2 && (!question || confirm(question))) this.#act(action);
      if (step) this.#show((this.#picked = step));
    });
    // A job with steps is watched apart from the run that is shown.
    if (this.querySelector("#steps")) {
      listen(() => `job/${this.job}/stream?from=-1`, { status: this.#refresh }, this.#life.signal);
    }
    this.#show();
    // After the form has had its say on the launch.
    setTimeout(() => this.#announce());
  }

  disconnectedCallback() {
    this.#life.abort();
  }

  #show(id = this.#picked ?? (this.getAttribute("step") || this.job)) {
    for (const button of this.querySelectorAll("[data-step]")) button.ariaPressed = button.dataset.step === id;
    if (id === this.#run.id) return;
    this.#run.stopper?.abort();
    const [stopper, template] = [new AbortController(), this.querySelector("#run > template")];
    const signal = AbortSignal.any([stopper.signal, this.#life.signal]);
    const root = showRun(template, id, { folded: this.getAttribute("folded"), onStatus: this.#refresh, signal });
    template.parentNode.replaceChildren(template, root);
    this.#run = { id, stopper };
  }

  async #draw() {
    const html = await request(`/jobs/${this.job}?inset=${this.hasAttribute("inset")}`);
    if (!this.isConnected) return;
    morph(this, parse(html));
    this.#show();
    this.#announce();
  }

  #announce() {
    if (this.#hasEnded || !this.hasAttribute("ended")) return;
    this.#hasEnded = true;
    const detail = { id: this.job, status: this.getAttribute("status") };
    this.dispatchEvent(new CustomEvent("job-ended", { bubbles: true, detail }));
  }

  async #act(action) {
    if (this.#isActing) return;
    this.#isActing = true;
    const { next } = await ask(`/jobs/${this.job}/${action}`, {}).catch((error) => {
      if (error.message) toast(error.message);
      return {};
    });
    this.#isActing = false;
    if (next) location.assign(base + next);
    else this.#refresh();
  }

  #failed(error) {
    if (error instanceof Offline) return;
    this.#life.abort();
    if (error instanceof Detour) location.reload();
    else toast(error.message);
  }
}

customElements.define("job-panel", JobPanel);
