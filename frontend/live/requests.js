import { base, csrf } from "../lib/page.js";

const offline = document.getElementById("toasts").dataset.offline;

export class Refusal extends Error {}
export class Offline extends Error {}
// The session has ended, or something must be done first. Loading the page again leads there.
export class Detour extends Error {}

// Resolves to the answer's text. XMLHttpRequest, since `fetch` cannot tell how far an upload is.
export function request(path, body, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(body ? "POST" : "GET", base + path);
    call.setRequestHeader("x-csrf-token", csrf);
    // So that a refusal comes as plain text, and not as a page.
    call.setRequestHeader("hx-request", "true");
    if (onProgress) call.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    signal?.addEventListener("abort", () => call.abort());
    call.onabort = () => reject(signal?.reason ?? new Offline(offline));
    call.onerror = () => reject(new Offline(offline));
    call.onload = () => {
      if (call.getResponseHeader("hx-refresh")) reject(new Detour());
      else if (call.status < 300) resolve(call.responseText);
      else if (call.getResponseHeader("hx-reswap")) reject(new Refusal(call.responseText));
      else if (call.status >= 500) reject(new Offline(offline));
      else reject(new Refusal(`${call.status} ${call.statusText}`));
    };
    call.send(!body || body instanceof FormData ? body : JSON.stringify(body));
  });
}

export const ask = async (...given) => JSON.parse(await request(...given));
