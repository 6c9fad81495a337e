"""The life of a worker process: it runs a spider for each of its crawls that has work."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence

import uvloop
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.settings import Settings

from crawler.errors import NotFoundError, TopichoundError
from crawler.frontier.frontier import Frontier
from crawler.servers.connections import SERVER_ERRORS, Servers, describe, outlasting
from crawler.store.crawls import CrawlStore, crawl_names
from crawler.worker.spider import CrawlSpider

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.4
_RETRY_SECONDS = 30  # a worker that stays tries a failed crawl again
_STOP_SECONDS = 20  # if a server is down, a clean stop cannot finish


class Worker:
    def __init__(self, names: Sequence[str], *, wait: bool) -> None:
        self._names, self._wait = names, wait or not names
        settings = Settings()
        settings.setmodule("crawler.worker.settings", "project")
        self._runner = AsyncCrawlerRunner(settings)
        self._running: dict[str, tuple[Crawler, asyncio.Task[None]]] = {}
        self._failed: dict[str, float] = {}  # with the time
        self._has_periodic_crawl = False
        self._changed = asyncio.Event()
        self._is_stopping = False

    async def run(self) -> bool:
        """False if a crawl could not be worked on."""
        servers = Servers.connect()
        while True:
            self._changed.clear()
            if not self._is_stopping:
                if self._wait:
                    self._failed = {n: at for n, at in self._failed.items() if time.monotonic() < at + _RETRY_SECONDS}
                taken = {*self._running, *self._failed}
                for name in await asyncio.to_thread(outlasting, self._with_work, servers, taken):
                    self._start(name)
            if self._is_stopping:
                self._stop_spiders()
            if not self._running and (self._is_stopping or not (self._wait or self._has_periodic_crawl)):
                return not self._failed
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _LOOK_SECONDS)

    def stop(self) -> None:
        self._is_stopping = True
        self._changed.set()
        self._stop_spiders()

    def _with_work(self, servers: Servers, taken: set[str]) -> list[str]:
        names = [name for name in self._names or crawl_names(servers.database) if name not in taken]
        frontiers = [Frontier(servers.redis, name, CrawlStore(servers.database, name).journal) for name in names]
        self._has_periodic_crawl = not self._wait and any(frontier.state().is_periodic for frontier in frontiers)
        return [frontier.name for frontier in frontiers if frontier.has_work()]

    def _start(self, name: str) -> None:
        crawler = self._runner.create_crawler(CrawlSpider)
        task = self._runner.crawl(crawler, crawl=name)
        self._running[name] = (crawler, task)
        task.add_done_callback(lambda _: self._note_end(name))

    def _note_end(self, name: str) -> None:
        crawler, task = self._running.pop(name)
        error = task.exception()
        if error and not isinstance(error, NotFoundError):  # it may just have been deleted
            logger.error("%s: %s", name, error, exc_info=None if isinstance(error, TopichoundError) else error)
            self._failed[name] = time.monotonic()
        elif getattr(crawler.spider, "has_failed", False):
            self._failed[name] = time.monotonic()
        self._changed.set()

    def _stop_spiders(self) -> None:
        for crawler, _ in self._running.values():
            if dispatcher := getattr(crawler.spider, "dispatcher", None):
                dispatcher.stop()


async def _work(words: Sequence[str]) -> bool:
    worker = Worker([word for word in words if word != "--wait"], wait="--wait" in words)
    loop = asyncio.get_running_loop()

    def stop_with_the_supervisor() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the supervisor closes the pipe, or dies
        loop.call_soon_threadsafe(worker.stop)
        time.sleep(_STOP_SECONDS)
        os._exit(1)

    threading.Thread(target=stop_with_the_supervisor, daemon=True).start()
    loop.add_signal_handler(signal.SIGTERM, worker.stop)
    return await worker.run()


def main() -> int:
    gc.freeze()  # what the imports made
    if not os.read(sys.stdin.fileno(), 1):  # the supervisor's word to begin
        return 0
    try:
        return 0 if uvloop.run(_work(sys.argv[1:])) else 1
    except TopichoundError as error:
        logger.error("topichound: %s", error)
        return 1
    except SERVER_ERRORS as error:
        logger.error("topichound: %s", describe(error))
        return 1
