"""Server-sent events."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Header, Query, Response
from fastapi.responses import StreamingResponse

from playforms import json_text
from playforms.api.access import Call, SignedIn, SignedInRule
from playforms.api.envelopes import Id
from playforms.api.routers import api_router
from playforms.api.shared_reads import SharedReads
from playforms.errors import PlayformsError
from playforms.jobs.signals import STATUSES
from playforms.jobs.tables import ENDED

router = api_router(tags=["Jobs"])

# A signal can be lost. This is also how soon a user who signs out stops getting output.
_LOOK_EVERY_SECONDS = 2
_REST_SECONDS = 0.5
_ALL_LINES = 2**62
_KEEP_ALIVE = b":\n\n"
# More at once would only take the GIL from each other, and from those who wait for a page.
_reads = SharedReads(at_once=2)


@router.get("/job/{job_id}/stream")
async def job_stream(
    call: SignedIn,
    job_id: Id,
    first: Annotated[int, Query(alias="from", gt=-_ALL_LINES, lt=_ALL_LINES)] = 0,
    results: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    last_event_id: Annotated[str, Header()] = "",
) -> Response:
    """The events `output`, `status` and at last `end`; with `results`, also those after that order.

    It resumes from line `from`, or from `Last-Event-ID`.
    """
    jobs = call.instance.jobs
    if re.fullmatch(r"[0-9]{1,18}", last_event_id):
        first = int(last_event_id)
    (await _reads.get(jobs.records.news, job_id, 0, 0, None)).open(call.user)

    async def events(line: int, order: int | None) -> AsyncIterator[bytes]:
        state = None
        with jobs.signals.event(str(job_id)) as changed, suppress(PlayformsError):
            while not call.instance.has_drained:
                user = (await SignedInRule()(call.request)).user
                changed.clear()
                found = await _reads.get(jobs.records.news, job_id, line, _ALL_LINES, order)
                news = found.open(user)
                sent, line = b"", news.lines.next
                if news.lines.text:
                    sent += b"id: %d\n" % line + _event("output", news.lines.as_json())
                if news.results:
                    sent, order = sent + _event("results", news.results), news.results[-1]["order"]
                if not news.has_more and news.state != state:
                    sent += _event("status", state := news.state)
                    if state["status"] in ENDED:
                        yield sent + _event("end", {"status": state["status"]})
                        return
                yield sent or _KEEP_ALIVE
                if not news.has_more:
                    await _until(changed)

    return _stream(events(first, results))


@router.get("/events")
async def changes(call: SignedIn) -> Response:
    """`hello`, and then `changed` whenever the list of jobs may have."""
    return _stream(_changes(call))


async def _changes(call: Call) -> AsyncIterator[bytes]:
    with call.instance.jobs.signals.event(STATUSES) as changed, suppress(PlayformsError):
        yield _event("hello", {})
        while not call.instance.has_drained and await SignedInRule()(call.request):
            await _until(changed)
            has_changed = changed.is_set()
            changed.clear()
            yield _event("changed", {"name": "jobs"}) if has_changed else _KEEP_ALIVE
            await asyncio.sleep(_REST_SECONDS)


async def _until(changed: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_LOOK_EVERY_SECONDS):
            await changed.wait()


def _event(name: str, data: Any) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), json_text.encode(data))


def _stream(events: AsyncIterator[bytes]) -> Response:
    unbuffered = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(events, media_type="text/event-stream", headers=unbuffered)
