// The functions that need no prefix.

function fnGetNumberedName(names, pattern, fallback, fillGap = false) {
  const [, before, digits, after] = /^([^#]*)(#+)(.*)$/s.exec(pattern) ?? [];
  if (!digits || !Array.isArray(names)) return fallback;
  const numbers = names
    .map(String)
    .filter((name) => name.length === pattern.length)
    .filter((name) => name.startsWith(before) && name.endsWith(after))
    .map((name) => name.slice(before.length, before.length + digits.length))
    .filter((text) => /^\d+$/.test(text) && Number(text) > 0)
    .map(Number)
    .sort((a, b) => a - b);
  if (!numbers.length) return fallback;
  const beforeGap = fillGap ? numbers.find((n, at) => numbers[at + 1] > n + 1) : undefined;
  return before + String((beforeGap ?? numbers.at(-1)) + 1).padStart(digits.length, "0") + after;
}

function fnToTable(rows, options = {}) {
  const { tableClass = "", escapeHtml = true, emptyCell = "", includeHeader = true } = options;
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
  // The private-use characters are the stand-ins of `conceal` in placeholders/values.py.
  const special = /[&<>"'\uf726\uf73c\uf73e\uf722\uf727]/g;
  const escaped = (value) =>
    String(value).replace(special, (found) => entities[String.fromCharCode(found.charCodeAt() & 255)]);
  const shown = escapeHtml ? escaped : String;
  const start = tableClass ? `<table class="${escaped(tableClass)}">` : "<table>";
  if (!Array.isArray(rows) || !rows.length) return `${start}</table>`;
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row ?? {})))];
  const line = (tag, cells) => `<tr>${cells.map((cell) => `<${tag}>${shown(cell)}</${tag}>`).join("")}</tr>`;
  const head = includeHeader ? `<thead>${line("th", columns)}</thead>` : "";
  const body = rows.map((row) => line("td", columns.map((key) => row?.[key] ?? emptyCell)));
  return `${start}${head}<tbody>${body.join("")}</tbody></table>`;
}

var fnArray = class fnArray extends Array {
  #where(patterns, toRegex) {
    const tests = Object.entries(patterns).map(([key, pattern]) => [key, toRegex(pattern)]);
    return this.filter((row) =>
      tests.every(([key, regex]) => row?.[key] != null && regex.test(String(row[key]))),
    );
  }

  filterBy(patterns) {
    const literal = (text) => text.replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
    return this.#where(patterns, (pattern) => {
      return new RegExp(`^${String(pattern).split("*").map(literal).join(".*")}$`, "s");
    });
  }

  regexBy(patterns) {
    return this.#where(patterns, (pattern) => new RegExp(pattern));
  }

  distinctBy(...keys) {
    const seen = new Set();
    return this.filter((row) => {
      const combination = JSON.stringify(keys.map((key) => row[key]));
      return !seen.has(combination) && seen.add(combination);
    });
  }

  selectAttr(names) {
    const pairs = Object.entries(names);
    return this.map((row) => Object.fromEntries(pairs.map(([name, key]) => [name, row[key]])));
  }

  sortBy(...keys) {
    const orders = keys.map((key) => (key.startsWith("-") ? [key.slice(1), -1] : [key, 1]));
    return this.sort((a, b) => {
      for (const [key, sign] of orders) {
        if (a[key] < b[key]) return -sign;
        if (a[key] > b[key]) return sign;
      }
      return 0;
    });
  }
};
