"""What the requests of one server share."""

import logging
import threading
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.operations.background import BackgroundWork
from crawler.output import to_json
from crawler.search.index import Index
from crawler.servers.connections import SERVER_ERRORS, Servers
from crawler.web.orders import Permissions

logger = logging.getLogger(__name__)

_INDEXING_PATIENCE_SECONDS = 0.3


class Service:
    def __init__(self, servers: Servers, permissions: Permissions, workers: int) -> None:
        self.servers, self.permissions, self.workers = servers, permissions, workers
        self.work = BackgroundWork(servers)
        self.registering = threading.Lock()
        self._indexing: dict[str, threading.Thread] = {}
        self._indexing_lock = threading.Lock()
        self._is_closing = False

    def index_soon(self, crawl: Crawl) -> None:
        """Bring the crawl's search index up to date, going on in the background if that takes long."""
        with self._indexing_lock:
            thread = self._indexing.get(crawl.name)
            if not thread or not thread.is_alive():
                thread = self._indexing[crawl.name] = threading.Thread(target=self._index, args=[crawl], daemon=True)
                thread.start()
        thread.join(_INDEXING_PATIENCE_SECONDS)

    def keep_indexing(self, *_: object) -> None:
        """A progress callback that ends indexing when the server stops."""
        if self._is_closing:
            raise TopichoundError("the server is stopping")

    def close(self) -> None:
        self._is_closing = True
        self.work.stop(*self.work.names)
        for thread in list(self._indexing.values()):
            thread.join(5)

    def _index(self, crawl: Crawl) -> None:
        try:
            with Index(crawl).current(self.keep_indexing):
                pass
        except (TopichoundError, *SERVER_ERRORS) as error:  # the next search tries again, and reports it
            logger.debug("Stopped indexing '%s': %s", crawl.name, error)


def reply(value: Any, status: int = 200) -> Response:
    """JSON just as the command line prints it."""
    return Response(to_json(value).encode(errors="replace"), status, media_type="application/json")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _crawl(name: str, service: Served) -> Crawl:
    return Crawl.load(service.servers, name)


Named = Annotated[Crawl, Depends(_crawl)]
