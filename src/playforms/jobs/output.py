"""Job output: stored in chunks of whole lines, and read by line number.

A line longer than a chunk is stored in pieces that each count as a line, so no read is unbounded.
Joined, the chunks are always the exact text.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import now
from playforms.jobs.tables import THIS_JOB, UPDATE_JOB, job_output, jobs

CHUNK_CHARACTERS = 2**16
_READ_CHARACTERS = 2**20
_MOST_CHUNKS_AT_ONCE = 128

SIZES = jobs.c["output_chunks", "output_lines", "output_size"]
_LOCKED_SIZES = sa.select(jobs.c.id, *SIZES).where(THIS_JOB).with_for_update()
_INSERT = job_output.insert()
_OWN = job_output.c.job_id == sa.bindparam("job")
_CHUNK_OF_LINE = sa.select(sa.func.max(job_output.c.line)).where(
    _OWN, job_output.c.line <= sa.bindparam("first")
)
_RANGE = (
    sa.select(job_output.c.line, job_output.c.output)
    .where(_OWN, job_output.c.line >= _CHUNK_OF_LINE.correlate(None).scalar_subquery())
    .where(job_output.c.line < sa.bindparam("stop"))
    .order_by(job_output.c.line)
    .limit(sa.bindparam("at_once"))
)


@dataclass(frozen=True, slots=True)
class Lines:
    """Lines `first` to `next - 1`. The text lacks a last line break where a long line goes on."""

    first: int
    next: int
    text: str

    def as_json(self) -> dict[str, Any]:
        return {"from": self.first, "next": self.next, "text": self.text}


def count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0


def storable(text: str) -> str:
    """Without what PostgreSQL or JSON would refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()


def chunks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = start + CHUNK_CHARACTERS
        stop = text.rfind("\n", start, stop) + 1 or stop
        yield text[start:stop]
        start = stop


class Writer:
    """Numbers a job's chunks. For bulk work: insert `rows(…)`, and store `sizes` on the job."""

    def __init__(self, job_id: int, chunk_count: int = 0, lines: int = 0, size: int = 0) -> None:
        self._job_id = job_id
        self.sizes = {"output_chunks": chunk_count, "output_lines": lines, "output_size": size}

    def rows(self, text: str, timestamp: datetime | None) -> Iterator[dict[str, Any]]:
        """Rows of `job_output` for text that ends in a line break."""
        for chunk in chunks(storable(text)):
            place = {"job_id": self._job_id, "line": self.sizes["output_lines"]}
            self.sizes["output_chunks"] += 1
            self.sizes["output_lines"] += count_lines(chunk)
            self.sizes["output_size"] += len(chunk)
            yield place | {"output": chunk, "timestamp": timestamp}


def append(connection: sa.Connection, job_id: int, text: str) -> None:
    job = connection.execute(_LOCKED_SIZES, {"job": job_id}).one()
    connection.execute(UPDATE_JOB, insert_chunks(connection, job, text) | {"job": job_id})


def insert_chunks(connection: sa.Connection, job: sa.Row[Any], text: str) -> dict[str, int]:
    """`job` is its locked row, with `SIZES`. Returns their new values, for the caller to store."""
    writer = Writer(job.id, job.output_chunks or 0, job.output_lines or 0, job.output_size or 0)
    if rows := list(writer.rows(text, now())):
        connection.execute(_INSERT, rows)
    return writer.sizes


def read(connection: sa.Connection, job_id: int, first: int, stop: int) -> Lines:
    """From line `first` up to line `stop`, or as far as about a megabyte goes."""
    texts: list[str] = []
    reached, size = first, 0
    for line, text in _stored(connection, job_id, first, stop):
        end = line + count_lines(text)
        if end <= reached:
            continue
        if end > stop:
            text, end = text[: len(text) - len(text.split("\n", stop - line)[-1])], stop
        texts.append(text.split("\n", first - line)[-1] if line < first else text)
        reached, size = end, size + len(text)
        if not text.endswith("\n") or size >= _READ_CHARACTERS:
            break
    return Lines(first, reached, "".join(texts))


def _stored(
    connection: sa.Connection, job_id: int, first: int, stop: int
) -> Iterator[sa.Row[int, str]]:
    """About a megabyte of chunks: a few full ones, or the many of a job that printed slowly."""
    room, usual_size = _READ_CHARACTERS, CHUNK_CHARACTERS
    while first < stop and (at_once := min(room // usual_size, _MOST_CHUNKS_AT_ONCE)) > 0:
        wanted = {"job": job_id, "first": first, "stop": stop, "at_once": at_once}
        yield from (rows := connection.execute(_RANGE, wanted).all())
        if len(rows) < at_once:
            return
        size, (line, text) = sum(len(row.output) for row in rows), rows[-1]
        first, room, usual_size = line + count_lines(text), room - size, size // at_once + 1


def read_all(database: Database, job_id: int, first: int, stop: int) -> Iterable[Lines]:
    """Piece by piece, holding no connection in between."""
    while first < stop:
        with database.read() as connection:
            lines = read(connection, job_id, first, stop)
        if lines.next == first:
            return
        yield lines
        first = lines.next
