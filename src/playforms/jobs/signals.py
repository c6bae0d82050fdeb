"""Wakes whoever watches a job, in this process or another. Watchers also look by themselves."""

import asyncio
import secrets
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from playforms.db.changes import Changes

# Any job's status; and an abort of any job. A job's own topic is its id.
STATUSES, ABORTS = "statuses", "aborts"
_TOPICS_PER_NOTICE = 500


class Signals:
    def __init__(self, changes: Changes) -> None:
        self._changes, self._sender = changes, secrets.token_hex(4)
        self._watchers = defaultdict[str, set[Callable[[], None]]](set)
        self._lock = threading.Lock()
        changes.listeners.append(self._heard)

    def tell_others(self, connection: sa.Connection, topics: set[str]) -> None:
        listed = list(topics)
        for at in range(0, len(listed), _TOPICS_PER_NOTICE):
            news = " ".join([self._sender, *listed[at : at + _TOPICS_PER_NOTICE]])
            self._changes.tell(connection, news)

    def publish(self, topics: set[str]) -> None:
        with self._lock:
            watchers = [each for topic in topics for each in self._watchers.get(topic, ())]
        for wake in watchers:
            wake()

    @contextmanager
    def watching(self, topic: str, wake: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._watchers[topic].add(wake)
        try:
            yield
        finally:
            with self._lock:
                self._watchers[topic].remove(wake)
                if not self._watchers[topic]:
                    del self._watchers[topic]

    @contextmanager
    def event(self, topic: str) -> Iterator[asyncio.Event]:
        loop, event = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(event.set)

        with self.watching(topic, wake):
            yield event

    def _heard(self, news: str) -> None:
        sender, *topics = news.split()
        if sender != self._sender:
            self.publish(set(topics))
