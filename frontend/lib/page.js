// What every script may need to know about the page that it runs in.
const { dataset } = document.documentElement;

export const { base, csrf } = dataset;
// The zone in which times are shown.
export const zone = dataset.zone || Intl.DateTimeFormat().resolvedOptions().timeZone;

export function toast(text, tone = "red") {
  const shelf = document.getElementById("toasts");
  if ([...shelf.children].some((shown) => shown.textContent === text)) return;
  const note = Object.assign(document.createElement("div"), {
    className: `notice tone-${tone}`,
    textContent: text,
    onclick: () => note.remove(),
  });
  shelf.append(note);
  setTimeout(() => note.remove(), tone === "red" ? 10000 : 4000);
}

// Listens for an event on whatever matches the selector, now or later.
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function remember(name, value) {
  const life = 365 * 24 * 3600;
  document.cookie = `playforms_${name}=${value}; path=${base || "/"}; max-age=${life}; samesite=lax`;
}
