// Unicode's default order for Latin text: letters first, then accents, then case.
// It refuses what it would get wrong: other scripts, and languages with an order of their own.
(() => {
  const PLAIN_ORDER = /^(en|de|fr|nl|it|pt|ca|id|ms|ga|ja|zh|ko|ru|uk|bg|el|he|ar|hi)(?!-CA|.*-u-)\b|^en-CA$/i;
  // These only move letters with accents, so they sort ASCII text as English does.
  const PLAIN_FOR_ASCII = /^(es|sv|fi|pl|ro|sl|fr)(?!.*-u-)\b/i;
  const SIGNS = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789";
  const ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304";
  const SPELLINGS = { ø: "o\u0338", Ø: "O\u0338" };
  const DIGIT = SIGNS.indexOf("0");

  function keyOf(text, numeric) {
    const [letters, accents, cases] = [[], [], []];
    const spelled = text.normalize("NFD").replace(/[øØ]/g, (letter) => SPELLINGS[letter]);
    for (const unit of spelled.match(numeric ? /\d+|./gsu : /./gsu) ?? []) {
      if (ACCENTS.includes(unit)) {
        accents.push(ACCENTS.indexOf(unit) + 1);
        continue;
      }
      if (numeric && /\d/.test(unit)) {
        const digits = unit.replace(/^0+/, "");
        letters.push(DIGIT, digits.length, ...[...digits].map(Number));
      } else if (SIGNS.includes(unit)) letters.push(SIGNS.indexOf(unit));
      else if (/[a-zA-Z]/.test(unit)) letters.push(unit.toLowerCase().charCodeAt());
      else if (unit === "ß") letters.push(115, 115), accents.push(0, ACCENTS.length + 1), cases.push(0);
      else throw new RangeError("localeCompare supports only Latin letters, digits and ASCII signs");
      accents.push(0);
      cases.push(/[A-Z]/.test(unit) ? 1 : 0);
    }
    return { letters, accents, cases };
  }

  function compareLists(left, right) {
    const at = left.findIndex((weight, index) => weight !== right[index]);
    return Math.sign(at < 0 || at >= right.length ? left.length - right.length : left[at] - right[at]);
  }

  const keys = [new Map(), new Map()];
  function compare(left, right, locales, options) {
    const { numeric = false, sensitivity = "variant", caseFirst, usage = "sort", ...others } = options ?? {};
    const levels = { base: [], accent: ["accents"], case: ["cases"], variant: ["accents", "cases"] }[sensitivity];
    if (!levels || usage !== "sort" || Object.keys(others).length) {
      throw new RangeError("localeCompare supports only the options numeric, sensitivity and caseFirst");
    }
    const locale = [locales ?? []].flat().filter((name) => name !== "default")[0] ?? __state.request.locale;
    if (!PLAIN_ORDER.test(locale) && !(PLAIN_FOR_ASCII.test(locale) && /^[\0-~]*$/.test(left + right))) {
      throw new RangeError(`localeCompare does not support this text in the locale '${locale}'`);
    }
    const known = keys[numeric ? 1 : 0];
    const [a, b] = [left, right].map((text) => known.get(text) ?? known.set(text, keyOf(text, numeric)).get(text));
    for (const level of ["letters", ...levels]) {
      const order = compareLists(a[level], b[level]);
      if (order) return level === "cases" && caseFirst === "upper" ? -order : order;
    }
    return 0;
  }

  String.prototype.localeCompare = function (other, locales, options) {
    return compare(String(this), String(other), locales, options);
  };
  if (globalThis.Intl) {
    Intl.Collator = function (locales, options) {
      return { compare: (left, right) => compare(String(left), String(right), locales, options) };
    };
  }
})();
