"""What a crawl is after: which pages it keeps and which links it follows first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from crawler.crawl import Crawl
from crawler.duplicate_groups import settle_groups
from crawler.frontier.leases import NO_LIMIT
from crawler.options import CrawlOptions
from crawler.store.changes import setting

if TYPE_CHECKING:
    from extractor import Page


@dataclass(slots=True, eq=False)
class Visit:
    """One requested link. `page` is None if it failed, redirected, was a feed or could not be read."""

    url: str
    key: int  # url_hash(url)
    depth: int  # 0 for an entry point and for where it redirects to
    priority: float
    note: bytes  # from the Follow that queued it; a redirect hands it on
    page: "Page | None" = None
    # Canonical URLs within the crawl's scope, in page order, each with its positions in `page.links`.
    links: dict[str, list[int]] = field(default_factory=dict)
    redirect: str | None = None  # the worker follows it, with this visit's priority and note
    duplicate_of: str | None = None
    noindex: bool = False  # its links count, but it is not stored whatever the verdict
    labels: dict[str, float] = field(default_factory=dict)  # probabilities from the user's model


class Follow(NamedTuple):
    url: str
    priority: float  # 0 to 1
    note: bytes = b""  # comes back with the visit; at most 46 bytes keeps Redis small


@dataclass(slots=True)
class Verdict:
    score: float = 0.0
    kept: bool = False
    topics: list[str] = field(default_factory=list)
    follow: Sequence[Follow] = ()
    extra: dict[str, Any] = field(default_factory=dict)  # further fields of the stored document


class Strategy:
    """The default keeps every page and goes breadth-first.

    A worker calls `judge`, `follow_listed`, `tend` and `finish`, never two at once, and calls them again if a server
    was down. It makes a new instance when the options change, and after Redis has restarted or failed over: the
    strategy's keys may then be stale or gone. Commands make an instance of their own for `prepare`, `explain` and
    `describe`, so construction does no work.
    """

    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl
        self.redis = crawl.frontier.redis
        self.prefix = crawl.frontier.prefix + "strategy:"  # keys under it are deleted with the crawl
        # URLs that this worker knows to have been requested: scoring links to them is wasted work.
        self.requested: set[str] = set()

    def prepare(self, previous: CrawlOptions | None) -> None:
        """Get ready for new options, before they are saved; `previous` is None for a new crawl.

        Raise UsageError to refuse them. Judge the stored pages again if the change calls for it.
        """
        if previous and (previous.has_topic or previous.is_structural):
            judgement = {"score": 1.0, "kept": True, "topics": []}
            self.crawl.store.pages.update_many({"status": "fetched"}, setting(judgement))
            settle_groups(self.crawl.store.pages)

    def window(self) -> int:
        """The most pages that may be leased and not yet acked, over all workers; entry points may exceed it.

        Called on another thread.
        """
        return NO_LIMIT

    def floor(self) -> float:
        """A link well below this priority waits while a host with a far better one is about to be free. As `window`."""
        return 0.0

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        """One verdict per visit. They are then stored, and acked with their links."""
        return [Verdict(1.0, True, follow=[Follow(url, 0.5) for url in visit.links]) for visit in visits]

    def follow_listed(self, titles: Mapping[str, str]) -> Sequence[Follow]:
        """Choose among the URLs of a sitemap or a feed. `titles` has each URL's title, which may be empty."""
        return [Follow(url, 0.4) for url in titles]

    def tend(self) -> None:
        """Called after each batch's ack, before the next lease if the window is small, and each second when idle."""

    def finish(self) -> None:
        """Called on one worker when the crawl is about to end. Adding links to the frontier keeps it going.

        Raise TopichoundError to make the crawl fail with that message. To end one early, use `frontier.halt`.
        """

    def explain(self, url: str) -> dict[str, Any]:
        """The reasons for a page's score or a link's priority, for `why`."""
        return {}

    def describe(self) -> dict[str, Any]:
        """What the strategy has learned, for `status`."""
        return {}
