import "htmx.org";
import "./lib/time.js";
import "./lib/admin.js";
import { csrf, on, remember, toast } from "./lib/page.js";

const root = document.documentElement;
const words = document.getElementById("toasts").dataset;

document.addEventListener("htmx:config:request", ({ detail }) => {
  detail.ctx.request.headers["x-csrf-token"] = csrf;
});
document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  // Anything but our own plain refusal is a proxy's page, and must not replace part of ours.
  const isOurs = ctx.response.headers.has("hx-reswap");
  if (isOurs || ctx.response.status >= 500) ctx.swap = "none";
  if (isOurs) toast(ctx.text);
  else if (ctx.response.status >= 500) toast(words.offline);
});
document.addEventListener("htmx:error", ({ detail }) => {
  if (detail.error instanceof TypeError) toast(words.offline);
});

// What the page before this one did is said once, and not again on a reload.
if (words.done) {
  toast(words.done, "green");
  const address = new URL(location);
  address.searchParams.delete("done");
  history.replaceState(history.state, "", address);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, (event) => closeMenus(event.target));
}
on("keydown", "details.menu[open]", (menu, event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

on("change", "[data-preference]", ({ dataset: { preference }, value }) => {
  remember(preference, value);
  for (const twin of document.querySelectorAll(`[data-preference=${preference}]`)) {
    twin.checked = twin.value === value;
  }
  if (preference === "theme") root.dataset.bsTheme = value;
  if (preference === "view") root.dataset.view = value;
  if (preference === "language") location.assign(location.href.split("#")[0]);
});

on("submit", "form", (form, event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

on("click", "[data-copy]", async ({ dataset }) => {
  const source = document.querySelector(dataset.copy);
  getSelection().selectAllChildren(source);
  // Only a secure origin has a clipboard. Elsewhere the text stays selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  toast(words.copied, "green");
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[data-search]");
  if (event.key !== "/" || !search || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
});

on("click", ".side-toggle", (button) => {
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") === "false");
});

// Enter in the search box opens the form, where only one is found.
on("submit", "form.search", (_, event) => {
  const [only, ...others] = document.querySelectorAll("[role=status] + .tiles > a");
  if (!only || others.length) return;
  event.preventDefault();
  only.click();
});
