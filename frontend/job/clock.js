// <time-taken from="…" to="…"> shows a duration. Without an end, it counts on.
const { lang } = document.documentElement;
const unit = (name, value, maximumFractionDigits = 0) =>
  value.toLocaleString(lang, { style: "unit", unit: name, unitDisplay: "narrow", maximumFractionDigits });
const SIZES = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 });

export function duration(seconds) {
  if (seconds < 59.5) return unit("second", seconds, seconds < 10 ? 1 : 0);
  const whole = Math.round(seconds);
  const at = SIZES.findIndex(([, size]) => whole >= size);
  const [[large, size], [small, smaller]] = SIZES.slice(at);
  return `${unit(large, Math.floor(whole / size))} ${unit(small, Math.floor((whole % size) / smaller))}`;
}

class TimeTaken extends HTMLElement {
  static observedAttributes = ["from", "to"];
  #text = this.attachShadow({ mode: "open" });

  attributeChangedCallback() {
    const [from, to] = ["from", "to"].map((name) => Date.parse(this.getAttribute(name)));
    const seconds = to ? (to - from) / 1000 : Math.floor((Date.now() - from) / 1000);
    this.#text.textContent = from ? duration(Math.max(0, seconds)) : "";
  }
}

customElements.define("time-taken", TimeTaken);
setInterval(() => {
  for (const clock of document.querySelectorAll("time-taken[to='']")) clock.attributeChangedCallback();
}, 1000);
