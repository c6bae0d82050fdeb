// A run's results: a grid of tasks by hosts, a timeline beside it, and what failed above it.
import { element } from "../live/dom.js";
import { oneAtATime } from "../live/stream.js";
import { duration } from "./clock.js";

const LOOKS = {
  ok: ["green", "✓"],
  changed: ["yellow", "●"],
  failed: ["red", "✕"],
  unreachable: ["red", "!"],
  ignored: ["purple", "✕"],
  skipped: ["grey", "–"],
};
const [MOST_HOSTS, MOST_TASKS, MOST_FAILURES] = [40, 300, 3];
const REST_MS = 400;
const isBad = ({ status }) => status === "failed" || status === "unreachable";
const secondsOf = (task) => (task.end - task.start) / 1000;

// The `most` that weigh most, in their own order.
function weightiest(items, most, weigh) {
  const kept = new Set(items.toSorted((a, b) => weigh(b) - weigh(a)).slice(0, most));
  return items.filter((item) => kept.has(item));
}

export class Tasks {
  // The `order` of the last result.
  after = 0;
  #tasks = new Map();
  #hosts = new Map();
  #namesakes = new Map();
  #counts = {};
  #failures = [];
  #isStale = false;
  #drawSoon = oneAtATime(() => this.draw(), REST_MS);

  constructor(root, parts, showOutput) {
    Object.assign(this, { parts, showOutput, words: JSON.parse(root.dataset.outcomes) });
  }

  add(results) {
    for (const result of results.filter(({ order }) => order > this.after)) {
      const task = this.#taskOf(result);
      const start = Date.parse(result.start);
      task.start = Math.min(task.start, start);
      task.end = Math.max(task.end, start + result.seconds * 1000);
      task.isBad ||= isBad(result);
      task.results.set(result.host, result);
      this.#hosts.set(result.host, this.#hosts.get(result.host) || isBad(result));
      this.#counts[result.status] = (this.#counts[result.status] ?? 0) + 1;
      if (isBad(result)) this.#failures.push([task, result]);
      [this.after, this.#isStale] = [result.order, true];
    }
    this.#drawSoon();
  }

  #taskOf({ task_number: number, task: name, play }) {
    if (!this.#tasks.has(number)) {
      const nth = this.#namesakes.get(name) ?? 0;
      this.#namesakes.set(name, nth + 1);
      this.#tasks.set(number, { number, name, nth, play, start: Infinity, end: 0, results: new Map() });
    }
    return this.#tasks.get(number);
  }

  draw() {
    const { tasksTab, tally, tasks } = this.parts;
    tasksTab.hidden = !this.#tasks.size;
    const counted = Object.entries(LOOKS).filter(([status]) => this.#counts[status]);
    tally.replaceChildren(
      ...counted.map(([status, [tone, sign]]) =>
        element("span", { class: `badge wash tone-${tone}` }, `${sign} ${this.words[status]} ${this.#counts[status]}`),
      ),
    );
    this.#drawFailures();
    if (!this.#isStale || !tasks.checkVisibility()) return;
    this.#isStale = false;
    const focused = tasks.querySelector("button:focus")?.value;
    tasks.replaceChildren(this.#table());
    if (focused) tasks.querySelector(`button[value="${focused}"]`)?.focus({ preventScroll: true });
  }

  #drawFailures() {
    const { failures } = this.parts;
    failures.hidden = !this.#failures.length;
    for (const [task, { host, message }] of this.#failures.slice(failures.children.length, MOST_FAILURES)) {
      const cause = element("span", {}, message ?? "");
      failures.append(element("div", {}, this.#link(task), element("b", {}, host), cause));
    }
  }

  #link(task) {
    const button = element("button", { type: "button", value: task.number, title: task.name }, task.name);
    button.addEventListener("click", () => this.showOutput(task.name, task.nth));
    return button;
  }

  #table() {
    const { dataset: words } = this.parts.tasks;
    const all = [...this.#tasks.values()];
    const tasks = weightiest(all, MOST_TASKS, (task) => secondsOf(task) + (task.isBad ? 1e9 : 0));
    const hosts = weightiest([...this.#hosts.keys()].sort(), MOST_HOSTS, (host) => +this.#hosts.get(host));
    const begin = Math.min(...tasks.map((task) => task.start));
    const length = Math.max(...tasks.map((task) => task.end)) - begin || 1;
    const slowest = Math.max(...tasks.map(secondsOf));
    const title = (text, attributes) => element("th", { scope: "col", ...attributes }, element("span", {}, text));
    const head = element(
      "tr",
      { class: hosts.length > 4 ? "is-crowded" : "" },
      title(words.task),
      ...hosts.map((host) => title(host, { class: `tasks-host ${this.#hosts.get(host) ? "text-danger" : ""}`, title: host })),
      title(words.duration, { class: "tasks-time" }),
      title(words.timeline, { class: "tasks-line" }),
    );
    const hasPlays = tasks.some((task) => task.play !== tasks[0].play);
    const rows = tasks.flatMap((task, n) => {
      const isSlow = secondsOf(task) >= 1 && secondsOf(task) >= slowest / 2;
      const bar = element("div", { class: task.isBad ? "tone-red" : isSlow ? "tone-orange" : "tone-azure" });
      bar.style.marginLeft = `${((task.start - begin) / length) * 100}%`;
      bar.style.width = `${((task.end - task.start) / length) * 100}%`;
      const row = element(
        "tr",
        {},
        element("th", { scope: "row" }, this.#link(task)),
        ...hosts.map((host) => this.#cell(task.results.get(host))),
        element("td", { class: `tasks-time ${isSlow ? "fw-bold" : "text-secondary"}` }, duration(secondsOf(task))),
        element("td", { class: "tasks-line" }, bar),
      );
      if (!hasPlays || task.play === tasks[n - 1]?.play) return [row];
      return [element("tr", {}, element("td", { class: "eyebrow", colspan: hosts.length + 3 }, task.play)), row];
    });
    const isCut = tasks.length < all.length || hosts.length < this.#hosts.size;
    const caption = isCut ? [element("caption", {}, words.leftOut)] : [];
    return element("table", {}, ...caption, element("thead", {}, head), element("tbody", {}, ...rows));
  }

  #cell(result) {
    if (!result) return element("td", {});
    const { status, host, seconds, message } = result;
    const [tone, sign] = LOOKS[status] ?? LOOKS.skipped;
    const title = [host, this.words[status], duration(seconds), message].filter(Boolean).join(" · ");
    const attributes = { class: `wash tone-${tone}`, role: "img", "aria-label": this.words[status], title };
    return element("td", { class: "tasks-host" }, element("span", attributes, sign));
  }
}
