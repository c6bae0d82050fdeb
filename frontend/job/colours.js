// Splits a line of output into runs of one colour: by its ANSI codes, or else by Ansible's words.
const ESCAPE = /\x1b(?:\[([0-9;:?]*)([@-~])|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[@-_]?)/g;
const NAMES = ["grey", "red", "green", "yellow", "blue", "magenta", "cyan", ""];
const WORDS = [
  [/^(fatal:|failed:|\[?ERROR\b)|\b(failed|unreachable)=[1-9]/, "red"],
  [/^changed:|^\S+\s+: ok=\d+\s+changed=[1-9]/, "yellow"],
  [/^ok:|^\S+\s+: ok=\d/, "green"],
  [/^(skipping:|included:|\.\.\.ignoring|FAILED - RETRYING)/, "cyan"],
  [/^\[(DEPRECATION )?WARNING\]/, "magenta"],
];

export const plain = (raw) => (raw.includes("\x1b") ? raw.replace(ESCAPE, "") : raw);

// The indented lines under a result belong to it, and keep its colour.
export function toneOf(text, previous) {
  if (/^[\s\]}]/.test(text)) return previous;
  const start = text.slice(0, 300);
  return WORDS.find(([pattern]) => pattern.test(start))?.[1] ?? "";
}

export function runs(raw, tone) {
  const found = [];
  let [at, colour] = [0, tone];
  for (const escape of raw.matchAll(ESCAPE)) {
    found.push({ text: raw.slice(at, escape.index), colour });
    at = escape.index + escape[0].length;
    if (escape[2] === "m") colour = after(escape[1].split(";").map(Number), colour);
  }
  found.push({ text: raw.slice(at), colour });
  return found.filter((run) => run.text);
}

function after(codes, colour) {
  for (const code of codes) {
    if (code === 38 || code === 48) break; // what follows is a palette number, not a code
    if (code === 0 || code === 39) colour = "";
    else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) colour = NAMES[code % 10];
  }
  return colour;
}
