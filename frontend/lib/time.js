// <local-time datetime="…" [relative]> shows a moment in the viewer's zone and language.
import { zone } from "./page.js";

const { lang, dataset } = document.documentElement;
const locale = navigator.languages.find((tag) => tag.startsWith(lang)) ?? lang;
const format = (options) => new Intl.DateTimeFormat(locale, { timeZone: zone, ...options });
const day = format({ dateStyle: "medium" });
const digits = format({ year: "numeric", month: "2-digit", day: "2-digit" });
const clock = format({ timeStyle: "medium" });
const whole = format({ dateStyle: "full", timeStyle: "long" });
const distance = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

function absolute(moment) {
  const parts = Object.fromEntries(digits.formatToParts(moment).map((p) => [p.type, p.value]));
  const tokens = { YYYY: parts.year, MM: parts.month, DD: parts.day };
  const date = /YYYY/i.test(dataset.dateFormat)
    ? dataset.dateFormat.replace(/YYYY|MM|DD/gi, (token) => tokens[token.toUpperCase()])
    : day.format(moment);
  return `${date} ${clock.format(moment)}`;
}

function relative(moment) {
  const seconds = (moment - Date.now()) / 1000;
  if (Math.abs(seconds) > 7 * 86400) return absolute(moment);
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? ["second", Infinity];
  return distance.format(Math.trunc(seconds / size), unit);
}

class LocalTime extends HTMLElement {
  static observedAttributes = ["datetime", "relative"];
  // In a shadow root, the text outlives a morph back to the server's UTC text.
  #text = this.attachShadow({ mode: "open" }).appendChild(document.createElement("span"));

  attributeChangedCallback() {
    const moment = new Date(this.getAttribute("datetime") ?? NaN);
    if (Number.isNaN(+moment)) return;
    this.#text.textContent = (this.hasAttribute("relative") ? relative : absolute)(moment);
    this.#text.title = whole.format(moment);
  }
}

customElements.define("local-time", LocalTime);
setInterval(() => {
  for (const time of document.querySelectorAll("local-time[relative]")) time.attributeChangedCallback();
}, 30000);
