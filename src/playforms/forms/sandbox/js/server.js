// `fn` and `fnc`. A call that needs the server ends this run; the server makes the call, and then
// runs the expression again with the answer. So no process is held while an outside system thinks.
__state.setUp.push((request) => {
  const state = __state;
  if (!request.server) return;
  const { functions, answers, awaits, now, script, names, python } = request.server;

  // Every run of one expression must take the same path, so each sees the same clock and dice.
  let [a, b, c, d] = request.server.seed;
  Math.random = () => {
    const sum = (((a + b) | 0) + d) | 0;
    [a, b, c, d] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0, (d + 1) | 0];
    return (sum >>> 0) / 2 ** 32;
  };
  Date.now = () => now;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, kind) => Reflect.construct(real, given.length ? given : [now], kind),
  });

  class Chain {
    constructor(chain, operands) {
      this.sent = { chain, operands: operands.map((value) => ({ value, text: "" + value })) };
    }
  }
  globalThis.__chain = (chain, ...operands) => new Chain(chain, operands);

  let made = 0;
  function ask(name, given) {
    if (made >= answers.length) {
      const sent = given.map((value) => (value instanceof Chain ? value.sent : { value }));
      state.call ??= JSON.stringify({ call: name, arguments: sent });
      throw new Error("waiting for the server");
    }
    const answer = answers[made++];
    if (answer.error) throw new Error(answer.error);
    return answer.value;
  }

  function fnSort(list, spec) {
    if (!Array.isArray(list)) throw new TypeError("fnSort needs a list");
    const orders = [spec ?? ""].flat().flatMap((each) => {
      return typeof each === "object" ? Object.entries(each) : [[each, {}]];
    });
    return [...list].sort((left, right) => {
      for (const [key, options] of orders) {
        const [x, y] = [left, right].map((row) => {
          const cell = key === "" ? row : row?.[key];
          return options?.ignoreCase && typeof cell === "string" ? cell.toLowerCase() : cell;
        });
        if (x < y || x > y) return (x < y ? -1 : 1) * (options?.direction === "desc" ? -1 : 1);
      }
      return 0;
    });
  }

  function fnCidr(ip, netmask) {
    const toNumber = (text) => {
      const octets = String(text).split(".");
      if (octets.length !== 4 || !octets.every((octet) => /^\d{1,3}$/.test(octet) && octet < 256)) {
        throw new TypeError("fnCidr needs IPv4 addresses such as 10.0.0.1");
      }
      return octets.reduce((sum, octet) => sum * 256 + Number(octet), 0);
    };
    const toText = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
    const length = /^\d\d?$/.test(netmask) ? 2 ** (32 - netmask) : 2 ** 32 - toNumber(netmask);
    const hostBits = Math.round(Math.log2(length));
    if (2 ** hostBits !== length || hostBits < 0) throw new TypeError("fnCidr needs a valid netmask");
    const network = toNumber(ip) - (toNumber(ip) % length);
    const reserved = length > 2 ? 1 : 0;
    return {
      networkAddress: toText(network),
      firstAddress: toText(network + reserved),
      lastAddress: toText(network + length - 1 - reserved),
      broadcastAddress: toText(network + length - 1),
      subnetMask: toText(2 ** 32 - length),
      subnetMaskLength: 32 - hostBits,
      numHosts: length - 2 * reserved,
      length,
      contains: (other) => toNumber(other) >= network && toNumber(other) < network + length,
    };
  }

  function matchesIn(page, regex, flags = "g") {
    const pattern = new RegExp(regex, flags);
    const found = pattern.global ? [...page.matchAll(pattern)] : [pattern.exec(page)].filter(Boolean);
    return found.map((match) => ({
      fullMatch: match[0],
      groups: match.slice(1),
      namedGroups: match.groups ?? {},
    }));
  }

  function call(name, given) {
    const result = ask(name, given);
    const named = Object.fromEntries(functions[name].map((key, at) => [key, given[at]]));
    if (name === "fnParseHtmlWithRegex") return matchesIn(result, named.regex, named.flags ?? "g");
    if (name === "fnLs" && named.options?.regex) {
      const pattern = new RegExp(named.options.regex);
      return result.filter((entry) => pattern.test(entry.path ?? entry));
    }
    return named.sort && !named.raw ? fnSort(result, named.sort) : result;
  }

  // Results come at once, unless the code is written to wait for them.
  const offered = (work) => (awaits ? async (...given) => work(given) : (...given) => work(given));
  const withNames = (prefix, members) =>
    new Proxy(members, {
      get(target, name) {
        if (name in target || typeof name !== "string" || name === "then") return target[name];
        throw new ReferenceError(`${prefix}.${name} does not exist`);
      },
    });

  const fn = {
    fnSort,
    fnCidr,
    fnTime: (date) => state.time(date),
    fnCopy: (value) => value,
    fnGetNumberedName(names, ...rest) {
      if (!Array.isArray(names)) throw new TypeError("fnGetNumberedName needs a list of names");
      return fnGetNumberedName(names, ...rest);
    },
  };
  for (const name in functions) fn[name] = offered((given) => call(name, given));
  globalThis.fn = withNames("fn", fn);

  const fnc = { fnSum: (x, y) => x + y, fnMultiply: (x, y) => x * y };
  for (const name of python) fnc[name] = offered((given) => ask(`fnc.${name}`, given));
  globalThis.fnc = withNames("fnc", fnc);
  if (script) {
    const module = { exports: {} };
    const declared = names.map((name) => `${name}: typeof ${name} === "function" && ${name}`);
    const load = state.evaluate(`(function (module, exports) {${script}\nreturn {${declared}}})`);
    const found = Object.entries(load(module, module.exports)).filter(([, value]) => value);
    Object.assign(fnc, Object.fromEntries(found), module.exports);
  }
});
