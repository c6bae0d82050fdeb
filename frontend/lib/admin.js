import { on, zone } from "./page.js";

// A record's form shows only the fields that its type uses.
function showFields(form) {
  const type = form.elements.namedItem(form.dataset.switch)?.value;
  for (const row of form.querySelectorAll("[data-types]")) {
    row.hidden = !row.dataset.types.split(" ").includes(type);
  }
}
on("change", "form[data-switch]", showFields);
document.querySelectorAll("form[data-switch]").forEach(showFields);

for (const input of document.querySelectorAll("[data-viewer-zone]")) input.value = zone;
