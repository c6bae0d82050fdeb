import { base } from "../lib/page.js";

const RETRY_MS = 2000;

// Listens to server-sent events until `signal` aborts or `end` comes. `path` is asked anew for each
// connection, so that it can say where to resume. A tab out of sight holds no connection, since a
// browser allows one server only six.
export function listen(path, handlers, signal) {
  let source, retry, hasEnded;
  const hangUp = () => {
    clearTimeout(retry);
    source?.close();
  };
  const connect = () => {
    hangUp();
    if (document.hidden || hasEnded || signal?.aborted) return;
    source = new EventSource(`${base}/api/v2/${path()}`);
    source.addEventListener("end", () => {
      hasEnded = true;
      hangUp();
    });
    source.addEventListener("error", () => {
      hangUp();
      retry = setTimeout(connect, RETRY_MS);
    });
    for (const [name, handle] of Object.entries(handlers)) {
      source.addEventListener(name, ({ data }) => handle(data && JSON.parse(data)));
    }
  };
  document.addEventListener("visibilitychange", connect, { signal });
  signal?.addEventListener("abort", hangUp);
  connect();
}

// Makes `work` run one at a time, with a rest in between. Calls meanwhile give one more run.
export function oneAtATime(work, restMs = 0) {
  let isBusy, isOwed;
  return async () => {
    isOwed = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isOwed) {
        isOwed = false;
        await work();
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
    } finally {
      isBusy = false;
    }
  };
}
