// The form page. It knows no rule, default or dependency: the server decides, and this shows.
import { Draft, fieldOf, pathOf } from "./form/draft.js";
import { handleFiles, uploadsDone } from "./form/files.js";
import { Launcher } from "./form/launch.js";
import { syncPickers } from "./form/picker.js";
import { on, toast, zone } from "./lib/page.js";

const PAUSE_MS = 250;
const byId = (id) => document.getElementById(id);
const [form, words] = [byId("form"), byId("form-page").dataset];
const draft = new Draft(form, words);
const launcher = new Launcher(draft, byId("launched"), JSON.parse(words.actions));
handleFiles(draft);

let pause;
on("input", "[data-answer]", (control) => {
  const [field, path] = [fieldOf(control), pathOf(control)];
  if (control.type === "checkbox") return draft.answer(path, control.checked);
  if (control.type === "radio") return draft.answer(path, control.value);
  draft.type(path, control.value);
  // Text counts when its field is left. Sooner where the form asks for that, for a date, or to
  // take an error away if that runs no source.
  const isEager =
    field.matches("[data-keydown], [data-invalid]:not([data-dependents])") ||
    !control.matches("[type=text], [type=password], textarea");
  clearTimeout(pause);
  if (isEager) pause = setTimeout(() => draft.commit(path), PAUSE_MS);
});
on("focusout", "[data-answer]", (control) => draft.commit(pathOf(control)));
on("keydown", "input[data-answer]", (control, { key }) => key === "Enter" && draft.commit(pathOf(control)));
// Enter in a field must not launch a job.
form.addEventListener("submit", (event) => event.preventDefault());

// A date that is half filled in has no value, and only the browser knows that it is there.
const NEEDS_WHOLE_DATES = ["launch", "check", "next_page", "close_row"];
const CHANGES_NOTHING = ["preview", "check", "edit_row", "close_row", "go_to_page"];
on("click", "[data-command]", async (button, { detail: clicks }) => {
  const { command, path } = button.dataset;
  if (button.ariaDisabled || (clicks > 1 && !command.startsWith("move_row"))) return;
  if (NEEDS_WHOLE_DATES.includes(command) && !form.reportValidity()) return;
  if (command === "launch") return launcher.launch();
  if (command === "check" && !(await uploadsDone())) return;
  if (!CHANGES_NOTHING.includes(command)) draft.dispatchEvent(new Event("edit"));
  const reply = await draft.command(command, { path });
  if (reply.problem) toast(reply.problem);
  if (reply.dialog) openDialog(reply.dialog);
  if (command === "preview") byId("preview")?.scrollIntoView({ block: "nearest" });
});

on("click", "[data-reveal]", (button) => {
  button.ariaExpanded = button.ariaExpanded !== "true";
  byId(button.getAttribute("aria-controls")).hidden = button.ariaExpanded !== "true";
});

function showProblem(within, problem) {
  Object.assign(within.querySelector("[data-problem]"), { hidden: !problem, textContent: problem });
}

function openDialog(name) {
  const dialog = byId(`${name}-dialog`);
  showProblem(dialog, "");
  for (const input of dialog.querySelectorAll("[name=timezone]")) input.value ||= zone;
  dialog.showModal();
}
on("click", "[data-dialog]", (button) => {
  button.closest("details").querySelector("summary").focus();
  openDialog(button.dataset.dialog);
});
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("submit", "[data-details]", async (entries, event) => {
  event.preventDefault();
  if (entries.ariaBusy) return;
  entries.ariaBusy = true;
  const details = Object.fromEntries(new FormData(entries));
  const reply = await draft.command(entries.dataset.details, { details });
  entries.ariaBusy = null;
  if (reply.problem) return showProblem(entries, reply.problem);
  entries.closest("dialog").close();
  if (reply.stored) byId("stored-answers").innerHTML = reply.stored;
  if (reply.notice) toast(reply.notice, "green");
});

const timers = new Map();
draft.addEventListener("show", ({ detail: reply }) => {
  syncPickers(draft);
  const wanted = new Map(Object.entries(reply.timers));
  for (const [path, timer] of timers) {
    if (!wanted.has(path)) timers.delete(path) && clearTimeout(timer);
  }
  for (const [path, seconds] of wanted) if (!timers.has(path)) refreshAfter(path, seconds);
});
function refreshAfter(path, seconds) {
  const refresh = async () => {
    if (!document.hidden) await draft.command("refresh", { path, isQuiet: true });
    if (timers.has(path)) refreshAfter(path, seconds);
  };
  timers.set(path, setTimeout(refresh, seconds * 1000));
}

// The answers outlive a new sign-in, and the Back button. They stay in this tab, without passwords.
const shelf = `playforms ${words.user} ${location.search}`;
const stash = (isOwed) => sessionStorage.setItem(shelf, JSON.stringify({ isOwed, kept: draft.memento() }));
let isDetour = false;
addEventListener("pagehide", () => draft.kept && stash(isDetour));
draft.addEventListener("detour", () => {
  isDetour = true;
  location.reload();
});
const { isOwed, kept } = JSON.parse(sessionStorage.getItem(shelf)) ?? {};
const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
sessionStorage.removeItem(shelf);
draft.open(isOwed || isBack ? kept : null).then(({ problem }) => problem && showProblem(form, problem));
