"""Running crawls beside a program that has other things to do: the web server, or a notebook."""

import logging
import threading
from typing import Any

from crawler.crawl import Crawl
from crawler.errors import TopichoundError, UsageError
from crawler.limits import MOST_WORKERS
from crawler.operations import status, steer
from crawler.operations.workers import Workers
from crawler.servers.connections import SERVER_ERRORS, Servers

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1


class BackgroundWork:
    """Keeps worker processes on each crawl that it is given until that ends. They stop with this process."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._lock = threading.Lock()
        self._running: dict[str, tuple[threading.Thread, threading.Event]] = {}
        self.failures: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        return list(self._running)

    def noted(self, overview: dict[str, Any]) -> dict[str, Any]:
        """A crawl's overview, in which it is running as soon as its workers are starting."""
        is_starting = overview["status"] == "idle" and overview["name"] in self._running
        return overview | {"status": "running"} if is_starting else overview

    def failure_of(self, crawl: Crawl) -> str | None:
        return status.failure_of(crawl) if crawl.frontier.state().status == "ended" else self.failures.get(crawl.name)

    def pause(self, crawl: Crawl) -> None:
        steer.pause(crawl)
        self.stop(crawl.name)

    def resume(self, crawl: Crawl, workers: int) -> None:
        """With no `workers`, the work is left to those started elsewhere."""
        if not 0 <= workers <= MOST_WORKERS:
            raise UsageError(f"workers: expected a whole number from 0 to {MOST_WORKERS}")
        steer.resume(crawl)
        with self._lock:
            self.failures.pop(crawl.name, None)
            if workers and crawl.name not in self._running and crawl.frontier.has_work():
                stop = threading.Event()
                thread = threading.Thread(target=self._supervise, args=(crawl, workers, stop), daemon=True)
                self._running[crawl.name] = thread, stop
                thread.start()

    def stop(self, *names: str) -> None:
        """Returns once the pages under way are stored."""
        with self._lock:
            running = [self._running[name] for name in names if name in self._running]
        for _, stop in running:
            stop.set()
        for thread, _ in running:
            thread.join()

    def _supervise(self, crawl: Crawl, count: int, stop: threading.Event) -> None:
        while True:
            try:
                with Workers(self._servers, [crawl.name], count) as workers:
                    while not stop.is_set() and not workers.wait(_LOOK_SECONDS):
                        pass
            except (TopichoundError, OSError) as error:
                logger.error("%s: %s", crawl.name, error)
                self.failures[crawl.name] = str(error)
                stop.set()
            with self._lock:  # it may have been reopened just as its workers left
                if stop.is_set() or not _has_work(crawl):
                    del self._running[crawl.name]
                    return


def _has_work(crawl: Crawl) -> bool:
    try:
        return crawl.frontier.has_work()
    except SERVER_ERRORS:  # workers wait for a server to come back
        return True
