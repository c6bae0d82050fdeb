"""Lets requests that want the same thing at the same moment share one read of it."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from starlette.concurrency import run_in_threadpool

T = TypeVar("T")


class SharedReads:
    """Reads take turns, so the busier the server is, the more of them are shared."""

    def __init__(self, at_once: int) -> None:
        self._turns = asyncio.Semaphore(at_once)
        self._waiting: dict[Hashable, asyncio.Task[Any]] = {}

    async def get(self, read: Callable[..., T], *arguments: Hashable) -> T:
        """Joins no read that has begun, since that could miss what the caller has heard of."""
        key = (read, arguments)

        async def in_turn() -> T:
            async with self._turns:
                del self._waiting[key]
                return await run_in_threadpool(read, *arguments)

        if key not in self._waiting:
            self._waiting[key] = asyncio.create_task(in_turn())
        # A caller that hangs up does not end the read for the others.
        return cast(T, await asyncio.shield(self._waiting[key]))
