"""One crawl: its options, its store and its frontier."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from crawler.errors import UsageError
from crawler.frontier.frontier import Frontier
from crawler.options import CrawlOptions
from crawler.servers.connections import Servers
from crawler.store.crawls import CrawlStore

if TYPE_CHECKING:
    from classifier.pages.model import PageModel


@dataclass(frozen=True)
class Crawl:
    options: CrawlOptions
    revision: int  # rises whenever the crawl is registered again
    store: CrawlStore
    frontier: Frontier

    @classmethod
    def load(cls, servers: Servers, name: str) -> Self:
        """Raises NotFoundError if there is no such crawl."""
        store = CrawlStore(servers.database, name)
        return cls(*store.load(), store, Frontier(servers.redis, name, store.journal))

    @property
    def name(self) -> str:
        return self.store.name

    @cached_property
    def model(self) -> "PageModel | None":
        """The user's model from `--model`."""
        if self.options.model is None:
            return None
        from classifier.pages.model import PageModel

        try:
            return PageModel.from_bytes(self.store.read_asset(self.options.model).body)
        except ValueError as error:
            raise UsageError(f"{self.options.model.name}: {error}") from None
