// Runs one request in a fresh context. `__start` begins it and `__finish` gives its outcome.
var __state = { request: null, outcome: null, setUp: [] };

(() => {
  const evaluate = eval;
  const { parse, stringify } = JSON;
  const state = __state;
  const quiet = () => {};
  globalThis.console = { log: quiet, info: quiet, warn: quiet, error: quiet, debug: quiet };
  globalThis.structuredClone = (value) => parse(stringify(value));

  // Each use gets its own copy, as each pasted literal would be.
  globalThis.__value = (index) => parse(state.request.values[index]);

  function refuse() {
    throw new EvalError("eval and Function are not available, since they turn text into code");
  }
  refuse.prototype = Function.prototype;
  globalThis.eval = globalThis.Function = refuse;
  for (const sample of [quiet, async () => {}, function* () {}, async function* () {}]) {
    Object.defineProperty(Object.getPrototypeOf(sample), "constructor", { value: refuse });
  }

  state.evaluate = evaluate;
  const settle = (value) => (state.outcome = { value });
  const fail = (error) => (state.outcome = { error });

  globalThis.__start = (payload) => {
    state.request = parse(payload);
    try {
      for (const step of state.setUp) step(state.request);
      const value = evaluate(state.request.code);
      if (value instanceof Promise) value.then(settle, fail);
      else settle(value);
    } catch (error) {
      fail(error);
    }
  };

  globalThis.__finish = () => {
    if (state.call) return state.call;
    if (!state.outcome) throw new Error("The expression gave a promise that never settles");
    if ("error" in state.outcome) {
      const { error } = state.outcome;
      if (error === null) throw error;
      throw String(error).replaceAll("\n", " ").slice(0, 1000);
    }
    return stringify(state.outcome);
  };
})();
