// What `fn.fnTime` gives: an immutable date with the core methods of Day.js, in English.
__state.time = (() => {
  const MONTHS = "January February March April May June July August September October November December".split(" ");
  const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
  const SHORT = { y: "year", Q: "quarter", M: "month", w: "week", d: "day", D: "date", h: "hour", m: "minute", s: "second", ms: "millisecond" };
  const FIELDS = { year: "FullYear", month: "Month", date: "Date", hour: "Hours", minute: "Minutes", second: "Seconds", millisecond: "Milliseconds" };
  const LENGTHS = { week: 6048e5, day: 864e5, hour: 36e5, minute: 6e4, second: 1e3, millisecond: 1 };
  const IN_MONTHS = { year: 12, quarter: 3, month: 1 };
  const pad = (number, width = 2) => String(number).padStart(width, "0");

  function unitOf(name = "ms") {
    const unit = SHORT[name] ?? String(name).toLowerCase().replace(/s$/, "");
    if (unit in FIELDS || unit in LENGTHS || unit in IN_MONTHS) return unit;
    throw new RangeError(`fnTime knows no unit '${name}'`);
  }

  function toDate(given) {
    if (given === undefined) return new Date();
    // A date without a zone is local, where Date would take a bare date as UTC.
    const local = /^(\d{4})[-/]?(\d\d?)?[-/]?(\d\d?)?(?:[T ](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d+))?)?)?$/;
    const parts = typeof given === "string" && local.exec(given);
    if (!parts) return new Date(given === null ? NaN : given.valueOf());
    const [, year, month = 1, day = 1, hour = 0, minute = 0, second = 0, fraction = ""] = parts;
    return new Date(year, month - 1, day, hour, minute, second, fraction.padEnd(3, "0").slice(0, 3));
  }

  function monthsBetween(later, earlier) {
    if (later.date() < earlier.date()) return -monthsBetween(earlier, later);
    const whole = (earlier.year() - later.year()) * 12 + earlier.month() - later.month();
    const anchor = later.add(whole, "month");
    const next = later.add(whole + (earlier < anchor ? -1 : 1), "month");
    return -(whole + (earlier - anchor) / Math.abs(next - anchor)) || 0;
  }

  class Time {
    #date;
    constructor(given) { this.#date = toDate(given); }
    valueOf() { return this.#date.getTime(); }
    unix() { return Math.floor(this / 1000); }
    clone() { return new Time(this); }
    toDate() { return new Date(+this); }
    toJSON() { return this.#date.toJSON(); }
    toISOString() { return this.#date.toISOString(); }
    toString() { return this.#date.toUTCString(); }
    isValid() { return !Number.isNaN(+this); }
    utcOffset() { return -this.#date.getTimezoneOffset() || 0; }
    daysInMonth() { return new Date(this.year(), this.month() + 1, 0).getDate(); }
    subtract(amount, unit) { return this.add(-amount, unit); }
    isBefore(other, unit) { return this.endOf(unit) < new Time(other); }
    isAfter(other, unit) { return this.startOf(unit) > new Time(other); }
    isSame(other, unit) { return this.startOf(unit) <= new Time(other) && new Time(other) <= this.endOf(unit); }

    get(name) {
      return this.#date[`get${FIELDS[unitOf(name)] ?? "Day"}`]();
    }

    set(name, value) {
      const unit = unitOf(name);
      if (unit === "day") return this.add(value - this.day(), "day");
      if (unit in IN_MONTHS) return this.add(value - this.get(unit), unit);
      return new Time(this.toDate()[`set${FIELDS[unit]}`](value));
    }

    add(amount, name) {
      const unit = unitOf(name);
      if (unit in IN_MONTHS) {
        const first = new Time(this.toDate().setMonth(this.month() + amount * IN_MONTHS[unit], 1));
        return first.date(Math.min(this.date(), first.daysInMonth()));
      }
      const days = { week: 7, day: 1, date: 1 }[unit];
      return days ? this.date(this.date() + Math.round(amount * days)) : new Time(+this + amount * LENGTHS[unit]);
    }

    startOf(name) {
      const unit = unitOf(name);
      if (unit === "week") return this.day(0).startOf("day");
      if (unit === "quarter") return this.startOf("month").subtract(this.month() % 3, "month");
      const fields = Object.keys(FIELDS);
      const smaller = fields.slice(fields.indexOf(unit === "day" ? "date" : unit) + 1);
      return smaller.reduce((time, field) => time.set(field, field === "date" ? 1 : 0), this);
    }

    endOf(unit) { return this.startOf(unit).add(1, unit).subtract(1); }

    diff(given, name, exact = false) {
      const [other, unit] = [new Time(given), unitOf(name)];
      const shift = LENGTHS[unit] >= LENGTHS.day ? (this.utcOffset() - other.utcOffset()) * 6e4 : 0;
      const amount = unit in IN_MONTHS ? monthsBetween(this, other) / IN_MONTHS[unit] : (this - other + shift) / LENGTHS[unit];
      return exact ? amount : Math.trunc(amount) || 0;
    }

    format(pattern = "YYYY-MM-DDTHH:mm:ssZ") {
      if (!this.isValid()) return "Invalid Date";
      const [month, day, offset] = [MONTHS[this.month()], DAYS[this.day()], this.utcOffset()];
      const zone = `${offset < 0 ? "-" : "+"}${pad(Math.floor(Math.abs(offset) / 60))}:${pad(Math.abs(offset) % 60)}`;
      const numbers = { M: this.month() + 1, D: this.date(), H: this.hour(), h: this.hour() % 12 || 12, m: this.minute(), s: this.second() };
      const words = {
        YYYY: pad(this.year(), 4), YY: pad(this.year() % 100), MMMM: month, MMM: month.slice(0, 3),
        dddd: day, ddd: day.slice(0, 3), dd: day.slice(0, 2), d: this.day(), SSS: pad(this.millisecond(), 3),
        A: this.hour() < 12 ? "AM" : "PM", a: this.hour() < 12 ? "am" : "pm", Z: zone, ZZ: zone.replace(":", ""),
      };
      const tokens = /\[([^\]]*)\]|YYYY|YY|M{1,4}|d{1,4}|SSS|ZZ?|[Aa]|([DHhms])\2?/g;
      return pattern.replace(tokens, (token, quoted) => quoted ?? words[token] ?? pad(numbers[token[0]], token.length));
    }
  }
  for (const unit of [...Object.keys(FIELDS), "day"]) {
    Time.prototype[unit] = function (value) {
      return value === undefined ? this.get(unit) : this.set(unit, value);
    };
  }
  return (given) => new Time(given);
})();
