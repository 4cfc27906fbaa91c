"""Runs the model on a thread of its own, joining the requests that wait into one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from evver import Assessment, Evidence
from evver.assessor import Assessor

T = TypeVar("T")
BATCH_ITEMS = 128


class Worker:
    def __init__(self, assessor: Assessor) -> None:
        self.assessor = assessor
        # Two, so that one batch's Python runs while the other is inside the model.
        self._threads, self._free = ThreadPoolExecutor(2, "evver"), 2
        self._waiting: deque[tuple[Sequence[Evidence], asyncio.Future[list[Assessment]]]] = deque()

    async def assess(self, items: Sequence[Evidence]) -> list[Assessment]:
        """A large request goes a part at a time, so that small ones get their turn."""
        results: list[Assessment] = []
        for start in range(0, len(items), BATCH_ITEMS):
            future = asyncio.get_running_loop().create_future()
            self._waiting.append((items[start : start + BATCH_ITEMS], future))
            self._start()
            results += await future
        return results

    async def call(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def _start(self) -> None:
        if not (self._free and self._waiting):
            return
        jobs = [self._waiting.popleft()]
        batch = list(jobs[0][0])
        while self._waiting and len(batch) + len(self._waiting[0][0]) <= BATCH_ITEMS:
            jobs.append(self._waiting.popleft())
            batch += jobs[-1][0]

        def hand_out(done: asyncio.Future[list[Assessment]]) -> None:
            self._free += 1
            self._start()
            start = 0
            for items, future in jobs:
                if not future.cancelled():
                    if error := done.exception():
                        future.set_exception(error)
                    else:
                        future.set_result(done.result()[start : start + len(items)])
                start += len(items)

        self._free -= 1
        loop = asyncio.get_running_loop()
        loop.run_in_executor(self._threads, self.assessor.assess, batch).add_done_callback(hand_out)
