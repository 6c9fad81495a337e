"""Running crawls beside a program that has other things to do: the web server, or a notebook."""

import logging
import threading

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.operations.workers import Workers
from crawler.servers.connections import Servers, outlasting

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

    def start(self, crawl: Crawl, workers: int) -> None:
        with self._lock:
            if workers and crawl.name not in self._running:
                self.failures.pop(crawl.name, None)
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
                if stop.is_set() or not outlasting(crawl.frontier.has_work):
                    del self._running[crawl.name]
                    return
