// The list of jobs follows its filters, and the jobs.
import { toast } from "../lib/page.js";
import { morph, parse } from "../live/dom.js";
import { Detour, Refusal, request } from "../live/requests.js";
import { listen, oneAtATime } from "../live/stream.js";

const REST_MS = 1000;

export function watchList(filters, rows) {
  const draw = oneAtATime(async () => {
    const query = location.search;
    try {
      const html = await request(`/jobs${query}`);
      if (query === location.search) morph(rows, parse(html));
    } catch (error) {
      if (error instanceof Detour) location.reload();
      if (error instanceof Refusal) toast(error.message);
    }
  });
  const drawSoon = oneAtATime(draw, REST_MS);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.addEventListener("input", () => {
    const query = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
    history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
    draw();
  });
  const changed = ({ name }) => name === "jobs" && drawSoon();
  listen(() => "events", { hello: drawSoon, error: drawSoon, changed });
}
