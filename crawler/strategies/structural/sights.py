"""Pages as a structure-driven crawl sees them, whether just fetched or recalled from the store."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

import msgspec
import zstandard
from pymongo import ReplaceOne

from classifier.templates.addresses import address_of
from classifier.templates.layout import Layout, Link, read_layout
from crawler.crawl import Crawl
from crawler.scope import Scope
from crawler.servers.connections import Document
from crawler.sources import Content, analysed
from crawler.steps import steps
from crawler.strategies.base import Visit
from dedup.urls import canonical_url
from extractor import Page

FORMAT = 1
BATCH = 64

_MOST_LINKS = 100_000
_MOST_TRAITS = 20_000


@dataclass(slots=True)
class Sight:
    """The layout is empty if the URL failed, redirected or is not HTML."""

    url: str
    depth: int
    layout: Layout = field(default_factory=lambda: Layout(set(), []))
    redirect: str | None = None
    stored: Page | Content | None = None
    """Only if the crawl stores the page. An original is parsed when asked for, so that a batch holds no trees."""

    @property
    def page(self) -> Page | None:
        return analysed(self.stored).page if isinstance(self.stored, Content) else self.stored


class Sights:
    """Makes sights, and keeps those of the mapping in the collection `map`."""

    def __init__(self, crawl: Crawl, host: str) -> None:
        self._crawl = crawl
        self.address = lru_cache(20_000)(partial(address_of, host=host))
        self.map = crawl.store.collection("map")

    def scope(self) -> Scope:
        return Scope(self._crawl.options, self._crawl.frontier.scope_items())

    def of_visit(self, visit: Visit) -> Sight:
        if visit.page is None:
            return Sight(visit.url, visit.depth, redirect=visit.redirect)
        layout = self.layout(visit.page, visit.url, visit.links)
        return Sight(visit.url, visit.depth, layout, stored=None if visit.noindex else visit.page)

    def layout(self, page: Page, url: str, followable: Container[str]) -> Layout:
        if page.tree is None:
            return Layout(set(), [])
        target = cache(lambda href: canonical_url(href, page.base))
        layout = read_layout(page.tree, url, lambda href: target(href.partition("#")[0]), self.address)
        return Layout(layout.traits, [link for link in layout.links if link.url in followable][:_MOST_LINKS])

    def recall(self, urls: Iterable[str], *, is_map_current: bool = False) -> Iterator[Sight]:
        """The sights of URLs that were requested before. A page of which nothing was kept is left out."""
        store, scope = self._crawl.store, self.scope()
        for some in steps(urls, BATCH):
            fields = ["status", "depth", "links", "redirect"]
            documents = {document["_id"]: document for document in store.pages.find({"_id": {"$in": some}}, fields)}
            fetched = [url for url, document in documents.items() if document["status"] == "fetched"]
            layouts = {sight.url: sight.layout for sight in self.load(fetched if is_map_current else ())}
            for content in store.read_originals(fetched):
                document = documents.pop(content.url)
                if content.url in layouts:
                    yield Sight(content.url, document["depth"], layouts[content.url], stored=content)
                else:
                    yield self._of_original(content, document, scope)
            gone = [url for url, document in documents.items() if document["status"] in ("fetched", "noindex")]
            yield from self.load(gone)
            for url in documents.keys() - gone:
                target = documents[url].get("redirect") if documents[url]["status"] == "redirected" else None
                redirect = target if target and not scope.objection(target) else None
                yield Sight(url, documents[url]["depth"], redirect=redirect)

    def _of_original(self, content: Content, document: Document, scope: Scope) -> Sight:
        page, depth = analysed(content).page, document["depth"]
        if page is None:
            return Sight(content.url, depth)
        links = [] if scope.is_too_deep(depth + 1) else document.get("links", [])
        followable = {url for url in links if not scope.objection(url)}
        return Sight(content.url, depth, self.layout(page, content.url, followable), stored=content)

    def save(self, sights: Sequence[Sight]) -> None:
        if writes := [ReplaceOne({"_id": sight.url}, _document(sight), upsert=True) for sight in sights]:
            self.map.bulk_write(writes, ordered=False)

    def load(self, urls: Iterable[str]) -> Iterator[Sight]:
        """The mapped ones among `urls`, without their pages."""
        for some in steps(urls, 1000):
            for document in self.map.find({"_id": {"$in": some}}).sort("_id"):
                packed = zstandard.decompress(document["layout"])
                traits, links = msgspec.msgpack.decode(packed, type=tuple[set[str], list[Link]])
                yield Sight(document["_id"], document["depth"], Layout(traits, links), document["redirect"])


def _document(sight: Sight) -> Document:
    traits = sight.layout.traits
    if len(traits) > _MOST_TRAITS:  # links and wording, since markup repeats itself
        traits = set(sorted(traits, key=lambda trait: (trait.startswith(("link:", "text:")), trait))[:_MOST_TRAITS])
    return {
        "format": FORMAT,
        "depth": sight.depth,
        "redirect": sight.redirect,
        "only_copy": sight.stored is None and bool(traits),
        "layout": zstandard.compress(msgspec.msgpack.encode((traits, sight.layout.links)), 1),
    }
