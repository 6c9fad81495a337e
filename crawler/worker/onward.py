"""The links that a batch hands to the frontier."""

from collections.abc import Iterable, Iterator, Sequence

from crawler import limits
from crawler.crawl import Crawl
from crawler.frontier.links import Entry, Kind, Link
from crawler.refresh.priorities import of_new_link
from crawler.scope import site_of
from crawler.strategies.base import Follow, Strategy, Verdict
from crawler.worker.novelty import section_of
from crawler.worker.reading import Reading
from crawler.worker.targets import Targets
from dedup.urls import canonical_url, origin_of

_SITEMAP_PRIORITY = 0.45  # after the links that a page shows, unless those look poor
_STALE_FACTOR = 0.5  # for the links of a mirror, and of a run of barren pages
_WANDERING = 5  # a longer run of barren pages counts as one section, wherever it goes
_NOTABLE_RISE = 0.005
_REMEMBERED = 100_000


class Onward:
    """Remembers what it has offered, so that Redis hears of a site's menu once and not with every page."""

    def __init__(self, crawl: Crawl, strategy: Strategy, targets: Targets) -> None:
        self._crawl, self._strategy, self._targets = crawl, strategy, targets
        self._offered: dict[str, tuple[float, int, int]] = {}
        self._requested = strategy.requested
        # A sitemap puts every page at one depth and says nothing of the way to it.
        self._looks_for_sitemaps = crawl.options.max_depth is None and not crawl.options.is_structural

    def links(self, readings: Sequence[Reading], verdicts: Sequence[Verdict]) -> list[Link]:
        self.note_requested(reading.visit.url for reading in readings)
        links = list(self._redirects([reading for reading in readings if reading.visit.redirect]))
        for reading, verdict in zip(readings, verdicts, strict=True):
            links += self._followed(reading, verdict.follow)
            if reading.feeds:
                links += self._followed(reading, self._strategy.follow_listed(dict.fromkeys(reading.feeds, "")))
            if reading.listing and self._crawl.options.max_depth != 0:
                titles = {url: title for url, title in reading.listing.pages.items() if self._targets.may_follow(url)}
                links += self._followed(reading, self._strategy.follow_listed(titles))
            links += self._sitemaps(reading)
        return links

    def note_offered(self, links: Iterable[Link]) -> None:
        if len(self._offered) > _REMEMBERED:
            self._offered.clear()
        self._offered.update((url, (priority, entry.depth, entry.barren)) for url, priority, entry, _ in links)

    def note_requested(self, urls: Iterable[str]) -> None:
        if len(self._requested) > _REMEMBERED:
            self._requested.clear()
        self._requested.update(urls)

    def _followed(self, reading: Reading, follows: Iterable[Follow]) -> Iterator[Link]:
        visit = reading.visit
        depth = visit.depth + 1
        barren = section = 0
        if reading.is_new is False:
            entry = reading.outcome.lease.entry
            barren = entry.barren + 1
            section = entry.section if barren > _WANDERING else section_of(visit.url)
        factor = _STALE_FACTOR if reading.is_mirror or barren > 1 else 1
        for url, priority, note in follows:
            if url in self._requested or url in reading.stored_links:
                continue
            priority = (of_new_link(priority) if url in reading.new_links else priority) * factor
            before = self._offered.get(url)
            if not before or priority > before[0] + _NOTABLE_RISE or depth < before[1] or barren < before[2]:
                yield Link(url, priority, Entry(Kind.PAGE, depth, visit.key, note, barren, section))

    def _redirects(self, readings: Sequence[Reading]) -> Iterator[Link]:
        """Each hop is a link of its own, so robots.txt, the delay and the address guard hold for it."""
        if not readings:
            return
        targets = [reading.visit.redirect or "" for reading in readings]
        entered = [target for target, reading in zip(targets, readings, strict=True) if reading.is_entry_point]
        self._crawl.frontier.widen(sites=(site_of(origin_of(target)) for target in entered))
        redirecting = {"_id": {"$in": targets}, "$or": [{"status": "redirected"}, {"moved_to": {"$exists": True}}]}
        earlier = [*self._crawl.store.pages.find(redirecting, {"sets_cookie": 1}), *(r.document for r in readings)]
        sets_cookie = {document["_id"]: document.get("sets_cookie", False) for document in earlier}
        for target, reading in zip(targets, readings, strict=True):
            lease = reading.outcome.lease
            exact = reading.exact_redirect if reading.exact_redirect != target else ""
            entry = lease.entry._replace(
                hops=lease.entry.hops + 1, exact_url=exact, crashes=0, attempts=0, is_revisit=False
            )
            # A site may send us round to an address that redirected before, now with a cookie or a session id.
            again = target in sets_cookie and bool(exact or sets_cookie[target] or reading.document.get("sets_cookie"))
            parent = entry.parent if again or target == lease.url else lease.key
            yield Link(target, lease.priority, entry._replace(parent=parent), again)

    def _sitemaps(self, reading: Reading) -> Iterator[Link]:
        visit, outcome = reading.visit, reading.outcome
        urls: list[str | None] = []
        if reading.listing and outcome.lease.entry.hops < limits.SITEMAP_NESTING:
            urls += reading.listing.sitemaps
        elif reading.is_entry_point and visit.page and outcome.rules and self._looks_for_sitemaps:
            urls += (canonical_url(named, visit.url) for named in [*outcome.rules.sitemaps, "/sitemap.xml"])
        hops = outcome.lease.entry.hops + 1 if reading.listing else 0
        for url in urls:
            if url and not self._targets.is_forbidden(url):
                yield Link(url, _SITEMAP_PRIORITY, Entry(Kind.SITEMAP, 1, visit.key, hops=hops))
