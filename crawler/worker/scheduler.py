"""The Redis frontier behind Scrapy's scheduler interface."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import Self, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.worker.dispatcher import Dispatcher, Job
from crawler.worker.spider import CrawlSpider


class FrontierScheduler(BaseScheduler):
    """Holds only requests that are leased. Links go to the frontier with the ack of their page, not through here."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._leased: deque[Request] = deque()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._spider = cast(CrawlSpider, spider)
        self._spider.dispatcher = Dispatcher(self._spider.exchange, self._send)
        self._dispatching = asyncio.ensure_future(self._spider.dispatcher.run())
        self._dispatching.add_done_callback(self._close_spider)

    def close(self, reason: str) -> Deferred[None]:
        """Hand back what was not sent. The engine waits until what was fetched is stored."""
        self._spider.dispatcher.stop()
        while self._leased:
            self._spider.dispatcher.on_error(self._leased.pop().meta["job"], None)
        return deferred_from_coro(self._wait_for_dispatcher())

    def has_pending_requests(self) -> bool:
        """Empty is not finished: only the frontier knows when a crawl has ended."""
        return not self._dispatching.done()

    def enqueue_request(self, request: Request) -> bool:
        """False, which drops the request, unless the frontier has leased it."""
        if "job" not in request.meta:
            return False
        self._leased.appendleft(request)
        return True

    def next_request(self) -> Request | None:
        return self._leased.popleft() if self._leased else None

    def _send(self, jobs: Sequence[Job]) -> None:
        engine, dispatcher = self._crawler.engine, self._spider.dispatcher
        assert engine
        if engine.state.name in {"SPIDER_CLOSING", "STOPPING", "STOPPED"}:
            dispatcher.stop()
            for job in jobs:
                dispatcher.on_error(job, None)
            return
        first, *others = map(self._spider.request_for, jobs)
        self._leased += others
        engine.crawl(first)  # wakes the engine, which otherwise asks only every five seconds

    async def _wait_for_dispatcher(self) -> None:
        await asyncio.wait([self._dispatching])

    def _close_spider(self, dispatching: asyncio.Future[None]) -> None:
        assert self._crawler.engine
        if not dispatching.cancelled() and (error := dispatching.exception()):
            self._spider.fail(error)
        self._closing = asyncio.ensure_future(self._crawler.engine.close_spider_async(reason="finished"))
