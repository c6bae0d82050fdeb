"""Output on its way to a watcher, and what a large one costs."""

import re
import time
from pathlib import Path
from statistics import median

from benchmarks.measure import Figures, api_ms, fresh_server, ms, seconds
from tests.harness.jobs import events, reach, script
from tests.harness.server import Server
from tests.harness.tools import program

_IN_THE_PAGE = """() => new Promise((resolve) => {
  const [delays, sheet] = [new Map(), document.querySelector(".output")];
  new MutationObserver(() => {
    for (const [line, printed] of sheet.textContent.matchAll(/at (\\d{13})/g)) {
      if (!delays.has(line)) delays.set(line, Date.now() - printed);
    }
    if (sheet.textContent.includes("Playbook finished")) resolve([...delays.values()]);
  }).observe(sheet, { childList: true, subtree: true, characterData: true });
})"""


def live_output(database: str) -> Figures:
    from playwright.sync_api import sync_playwright

    with fresh_server(database) as server, sync_playwright() as playwright:
        script(
            server, "ticks", "sleep 2; for n in $(seq 30); do date +'at %s%3N'; sleep 0.13; done"
        )
        script(server, "nothing", "true")
        server.start()
        delays = [
            time.time() * 1000 - int(printed)
            for name, data in events(server.api, f"job/{server.launch('ticks')}/stream")
            for printed in re.findall(r"at (\d+)", data["text"] if name == "output" else "")
        ]
        yield "A printed line to an API stream, median and worst", _spread(delays)
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(
            extra_http_headers={"Authorization": server.api.headers["authorization"]}
        )
        page.goto(f"{server.url}/jobs/{server.launch('ticks')}")
        yield (
            "A printed line to the page in Chromium, median and worst",
            _spread(page.evaluate(_IN_THE_PAGE)),
        )
        token = server.post("profile/tokens", {"name": "bench"})["token"]
        command = ("run", "nothing", "--url", server.url)
        yield (
            "`playforms run` of a playbook that takes no time",
            ms(lambda: server.run(*command, PLAYFORMS_TOKEN=token).check_returncode(), 5),
        )


def large_output(database: str) -> Figures:
    with fresh_server(database) as server:
        for megabytes in (2, 200):
            script(server, f"mb{megabytes}", f"yes {'x' * 99} | head -n {megabytes * 10_000}")
        server.start()
        for job_id, megabytes in enumerate((2, 200), 1):
            server.get("profile")
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")
            taken = seconds(lambda m=megabytes: reach(server, server.launch(f"mb{m}"), "success"))
            yield f"{megabytes} MB of output: stored in", f"{taken:.2f} s"
            yield (
                f"{megabytes} MB of output: its last 200 lines",
                api_ms(server, f"/api/v2/job/{job_id}/output?from=-200"),
            )
            for path in ("", "/download", "/stream"):
                with server.api.stream("GET", f"job/{job_id}{path}") as answer:
                    assert sum(map(len, answer.iter_raw())) > megabytes * 10**6
            yield (
                f"{megabytes} MB of output: peak memory, stored and read 3 ways",
                f"{_peak(server):.0f} MiB",
            )


def _peak(server: Server) -> float:
    return (
        int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])
        / 1024
    )


def _spread(delays: list[float]) -> str:
    assert len(delays) == 30, delays
    return f"{median(delays):.0f} ms, {max(delays):.0f} ms"


MEASURES = (live_output, large_output)
