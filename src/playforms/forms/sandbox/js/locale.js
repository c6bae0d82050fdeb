// The engine has no Intl, and would ignore locales and options. These ask locales.py instead.
__state.inLocale = (kind, value, locales, options) => {
  const asked = [locales ?? []].flat().filter((name) => name !== "default")[0];
  const { locale, timeZone } = __state.request;
  const request = { kind, value, asked, locale, timeZone, options: options ?? {} };
  const answer = JSON.parse(__locale(JSON.stringify(request)));
  if (answer.error) throw new RangeError(answer.error);
  return answer.text;
};

(() => {
  const { inLocale } = __state;
  const number = (value, ...rest) => inLocale("number", Object.is(value, -0) ? "-0" : String(value), ...rest);
  const date = (kind, value, ...rest) => (Number.isNaN(+value) ? "Invalid Date" : inLocale(kind, +value, ...rest));

  for (const type of [Number, BigInt]) {
    type.prototype.toLocaleString = function (locales, options) {
      return number(this.valueOf(), locales, options);
    };
  }
  for (const [method, kind] of [["", "datetime"], ["Date", "date"], ["Time", "time"]]) {
    Date.prototype[`toLocale${method}String`] = function (locales, options) {
      return date(kind, this, locales, options);
    };
  }
  Array.prototype.toLocaleString = function (locales, options) {
    return this.map((item) => item?.toLocaleString(locales, options) ?? "").join();
  };
  for (const change of ["Lower", "Upper"]) {
    String.prototype[`toLocale${change}Case`] = function (locales) {
      if (/^(tr|az|lt|el)\b/.test([locales ?? __state.request.locale].flat()[0])) {
        throw new RangeError(`toLocale${change}Case does not support that locale`);
      }
      return this[`to${change}Case`]();
    };
  }

  const formatters = {
    NumberFormat: function (locales, options) {
      return { format: (value) => number(typeof value === "bigint" ? value : +value, locales, options) };
    },
    DateTimeFormat: function (locales, options) {
      return {
        format: (value = Date.now()) => date("any", value, locales, options),
        resolvedOptions: () => ({
          locale: [locales ?? __state.request.locale].flat()[0],
          timeZone: options?.timeZone ?? __state.request.timeZone,
        }),
      };
    },
  };
  globalThis.Intl = new Proxy(formatters, {
    get(target, name) {
      if (name in target || typeof name !== "string") return target[name];
      throw new RangeError(`Intl.${name} is not supported`);
    },
  });
})();
