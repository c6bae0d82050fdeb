// Uploads, and YAML that is loaded from a file or saved to one.
import { on, toast } from "../lib/page.js";
import { element } from "../live/dom.js";
import { fieldOf, pathOf } from "./draft.js";
import { ask } from "../live/requests.js";

const underWay = new Map();

// Resolves to whether all of them arrived.
export const uploadsDone = async () =>
  (await Promise.all([...underWay.values()].map(({ done }) => done))).every(Boolean);

export function handleFiles(draft) {
  on("change", "[data-upload]", (input) => {
    const [file, path] = [take(input), pathOf(input)];
    if (!file) return;
    if (file.size > draft.words.uploadMax) return toast(draft.words.tooLarge);
    underWay.get(path)?.stopper.abort();
    const stopper = new AbortController();
    underWay.set(path, { stopper, done: upload(draft, fieldOf(input), file, stopper.signal) });
  });
  on("click", "[data-clear]", (button) => {
    fieldOf(button).querySelector("input").focus();
    draft.answer(pathOf(button), "");
  });
  on("change", "[data-load]", async (input) => {
    const file = take(input);
    if (file) draft.answer(pathOf(input), await file.text());
  });
  on("click", "[data-download]", async (button) => {
    await draft.command("");
    const href = URL.createObjectURL(new Blob([button.dataset.text], { type: "application/yaml" }));
    element("a", { href, download: button.dataset.download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

// Emptied, so that choosing the same file again is a change too.
function take(input) {
  const [file] = input.files;
  input.value = "";
  return file;
}

async function upload(draft, field, file, signal) {
  const [bar, body, path] = [field.querySelector("progress"), new FormData(), pathOf(field)];
  body.append("file", file);
  Object.assign(bar, { hidden: false, value: 0 });
  try {
    const onProgress = (share) => (bar.value = share);
    draft.answer(path, (await ask("/api/v2/job/upload", body, { onProgress, signal })).filename);
    return true;
  } catch (error) {
    if (!signal.aborted && error.message) toast(error.message);
    return false;
  } finally {
    if (!signal.aborted) {
      bar.hidden = true;
      underWay.delete(path);
    }
  }
}
