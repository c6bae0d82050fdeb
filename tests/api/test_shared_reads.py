import asyncio
import threading

from playforms.api.shared_reads import SharedReads


def test_only_a_read_that_has_not_begun_is_shared():
    begun, released, asked = threading.Event(), threading.Event(), []

    def read(what):
        asked.append(what)
        begun.set()
        released.wait(30)
        return what, len(asked)

    async def crowd():
        reads = SharedReads(at_once=1)
        first = asyncio.create_task(reads.get(read, "a"))
        await asyncio.to_thread(begun.wait)
        leaver, *others = (asyncio.create_task(reads.get(read, what)) for what in "aaab")
        await asyncio.sleep(0)
        leaver.cancel()
        released.set()
        return await asyncio.gather(first, *others)

    assert asyncio.run(crowd()) == [("a", 1), ("a", 2), ("a", 2), ("b", 3)]
