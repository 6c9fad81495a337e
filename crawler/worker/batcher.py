"""Gathers outcomes on the event loop, and runs the pipeline over them on other threads."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from crawler import limits
from crawler.worker.outcomes import Outcome
from crawler.worker.pipeline import Pipeline
from crawler.worker.reading import page_of

_BATCH_PAGES = 64
_BACKLOG_PAGES = 48
_BATCH_BYTES = 4 * limits.MEGABYTE
_HELD_BYTES_PER_LANE = 10 * limits.MEGABYTE
_SIZE_MEMORY = 0.95  # how slowly the usual size of a page follows the latest
_LULL_SECONDS = 0.004
_LONGEST_WAIT_SECONDS = 0.2
_TEND_SECONDS = 1.0


class Batcher:
    def __init__(self, pipeline: Pipeline, on_progress: Callable[[Sequence[Outcome]], None], lanes: int) -> None:
        self._lanes = lanes
        self.pipeline = pipeline  # replaced when the options change
        self._on_progress = on_progress
        self._waiting: deque[Outcome] = deque()
        self._held_bytes = 0  # waiting, or in a batch
        self._pdf_bytes = 0  # waiting to be read
        self._usual_size = 0.0
        self._has_work = asyncio.Event()
        self._should_end = False
        self._has_backlog = asyncio.Event()
        self._pdf_thread = ThreadPoolExecutor(1, "pdf")

    @property
    def room(self) -> int:
        """How many more pages of the usual size to ask for now."""
        if self._pdf_bytes > limits.DOCUMENT_BYTES:
            return 0
        return max(0, math.ceil((_HELD_BYTES_PER_LANE * self._lanes - self._held_bytes) / (self._usual_size + 1)))

    def submit(self, outcome: Outcome) -> None:
        self._usual_size += (1 - _SIZE_MEMORY) * (_size(outcome) - self._usual_size)
        is_pdf = outcome.reply and not outcome.status and b"%PDF-" in outcome.reply.body[:1024]
        if is_pdf:  # a slow one must not hold up a batch
            self._pdf_bytes += _size(outcome)
            analysis = asyncio.get_running_loop().run_in_executor(self._pdf_thread, _analyse_ahead, outcome)
            analysis.add_done_callback(lambda _: self._queue_pdf(outcome))
        else:
            self._queue(outcome)

    def ask_to_end(self) -> None:
        self._should_end = True
        self._has_work.set()

    async def run(self) -> None:
        """Work until cancelled. The first lane takes whatever comes, and the others only a backlog."""
        sources = [self._next_batch, *[self._next_backlog] * (self._lanes - 1)]
        lanes = [asyncio.create_task(self._run_lane(source)) for source in sources]
        try:
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()
            self._pdf_thread.shutdown(wait=False)

    async def _run_lane(self, next_batch: Callable[[], Awaitable[list[Outcome]]]) -> None:
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "pipeline")
        try:
            while True:
                batch = await next_batch()
                await loop.run_in_executor(thread, self.pipeline.process, batch)
                self._held_bytes -= sum(map(_size, batch))
                if self._should_end:
                    await loop.run_in_executor(thread, self.pipeline.try_to_end)
                    self._should_end = False
                self._on_progress(batch)
        finally:
            thread.shutdown(wait=False)

    @property
    def _is_behind(self) -> bool:
        return len(self._waiting) >= _BACKLOG_PAGES or len(self._waiting) * self._usual_size >= _BATCH_BYTES

    def _queue_pdf(self, outcome: Outcome) -> None:
        self._pdf_bytes -= _size(outcome)
        self._queue(outcome)

    def _queue(self, outcome: Outcome) -> None:
        self._held_bytes += _size(outcome)
        self._waiting.append(outcome)
        self._has_work.set()
        if self._is_behind:
            self._has_backlog.set()

    async def _next_batch(self) -> list[Outcome]:
        """Wait for a full batch or a lull. The batch is empty when it is only time to tend the strategy."""
        self._has_work.clear()
        if not self._waiting and not self._should_end:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_work.wait(), _TEND_SECONDS)
        count, deadline = 0, time.monotonic() + _LONGEST_WAIT_SECONDS
        while count < len(self._waiting) < _BATCH_PAGES and time.monotonic() < deadline:
            count = len(self._waiting)
            await asyncio.sleep(_LULL_SECONDS)
        return self._take_batch()

    async def _next_backlog(self) -> list[Outcome]:
        while not self._is_behind:
            self._has_backlog.clear()
            await self._has_backlog.wait()
        return self._take_batch()

    def _take_batch(self) -> list[Outcome]:
        batch: list[Outcome] = []
        size = 0
        while self._waiting and len(batch) < _BATCH_PAGES and size < _BATCH_BYTES:
            batch.append(self._waiting.popleft())
            size += _size(batch[-1])
        return batch


def _size(outcome: Outcome) -> int:
    return len(outcome.reply.body) if outcome.reply else 0


def _analyse_ahead(outcome: Outcome) -> None:
    assert outcome.reply
    outcome.page = page_of(outcome.lease.url, outcome.reply)
