// Shows the output and the tasks of one job, or of one step, as they come.
import { base } from "../lib/page.js";
import { listen } from "../live/stream.js";
import { Tasks } from "./tasks.js";
import { Viewer } from "./viewer.js";

// Of a longer output, only the end is fetched.
const MOST_LINES = 250_000;

// Returns the new element. `onStatus` is called when the job may have changed.
export function showRun(template, id, { folded, onStatus, signal }) {
  const root = document.importNode(template.content.firstElementChild, true);
  const parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((p) => [p.dataset.part, p]));
  const viewer = new Viewer(root, parts, folded);
  const tasks = new Tasks(root, parts, (name, nth) => {
    root.querySelector("[value=output]").checked = true;
    viewer.showTask(name, nth);
  });
  root.querySelector(".segments").addEventListener("change", () => tasks.draw());
  parts.download.href = `${base}/api/v2/job/${id}/download`;

  let next = -MOST_LINES;
  const handlers = {
    output(lines) {
      if (next < 0) viewer.startAt(lines.from);
      next = lines.next;
      viewer.append(lines.text);
    },
    results: (results) => tasks.add(results),
    status: onStatus,
    end: () => viewer.finish(),
    open: () => (parts.lost.hidden = true),
    error() {
      parts.lost.hidden = false;
      onStatus();
    },
  };
  listen(() => `job/${id}/stream?from=${next}&results=${tasks.after}`, handlers, signal);
  return root;
}
