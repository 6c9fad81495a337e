"""The first part of a `--like` crawl: map the site in rounds until a pattern can be learned from the map.

Workers only record what they fetch. Whenever the frontier runs dry, one of them plans the next round from the whole
map. A plan depends on nothing but the map, so a crash loses none of it.
"""

import struct
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lxml.etree import _Element
from xxhash import xxh32_intdigest

from classifier.templates.addresses import host_of
from classifier.templates.layout import Layout
from classifier.templates.layout import Link as PlacedLink
from classifier.templates.likeness import Likeness, learn_likeness
from classifier.templates.pattern import Pattern
from classifier.templates.records import learn_fields
from classifier.templates.routes import Walk, learn_pattern
from classifier.templates.site_map import SiteMap, hash_traits
from classifier.templates.survey import Errand, plan_errands
from classifier.templates.template import LIKE
from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.frontier.links import Entry, Link
from crawler.options import Asset
from crawler.sources import analysed
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.strategies.base import Follow, Verdict, Visit
from crawler.strategies.structural.sights import Sight, Sights
from dedup.urls import canonical_url, url_hash

_TURNING = struct.Struct(">IH")  # a note: the hash of a pager's next link, and how many more pages to turn
_PAGES_TO_ALIGN = 100


@dataclass(frozen=True)
class Findings:
    pattern: Pattern
    walk: Walk
    likeness: Likeness
    is_final: bool
    """False if a bound on the crawl cut the mapping short."""


class Mapper:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._site = SiteMap(host_of(crawl.options.like[0]), [])
        self._sights = Sights(crawl, self._site.host)
        self._depths: dict[str, int] = {}  # of every URL tried
        self._redirects: dict[str, str] = {}

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        sights = [self._sights.of_visit(visit) for visit in visits]
        self._sights.save(sights)
        return [Verdict(follow=_turn_page(visit.note, sight)) for visit, sight in zip(visits, sights, strict=True)]

    def advance(self) -> Findings | None:
        """Queue the next round or, if there is none, learn the pattern. Raises TopichoundError if none can be."""
        is_cut_short = self._crawl.frontier.state().queued > 0
        while True:
            self._read_new_sights()
            starts = self._missing_starts()
            if starts is None or (starts and not is_cut_short and self._request(starts)):
                return None
            if starts and not is_cut_short:
                continue
            samples = {url: self._sample_traits(url) for url in self._crawl.options.like}
            likeness = learn_likeness(self._site, samples, self._counter_examples())
            errands = [] if is_cut_short else plan_errands(self._site, likeness, samples, self._depths.keys())
            links = [self._link(errand) for errand in errands]
            if not links:
                pattern, walk = self._learn(likeness)
                untried = sorted(walk.requested.keys() - self._depths.keys())
                links = [self._link_from(walk.requested[url], url, 0.9) for url in untried]
                if is_cut_short or not links:
                    pattern.fields = learn_fields(self._trees(walk.kept | likeness.targets))
                    return Findings(pattern, walk, likeness, is_final=not is_cut_short)
            self._show(likeness)
            if self._request(links):
                return None

    def _missing_starts(self) -> list[Link] | None:
        """The entry points, samples and redirects still to be mapped; None if no entry point could be fetched."""
        entries = [entry["_id"] for entry in self._crawl.store.entry_points.find().sort("_id")]
        self._site.entries = entries
        if missing := [Link(url, 1.0) for url in entries if url not in self._depths]:
            return missing
        if unfollowed := [(url, target) for url, target in self._redirects.items() if target not in self._depths]:
            return [
                Link(target, 1.0, Entry(depth=self._depths[url], parent=url_hash(url))) for url, target in unfollowed
            ]
        if not any(url in self._site.pages for url in entries):
            if self._crawl.store.pages.find_one({"status": {"$in": ["fetched", "listing"]}, "depth": 0}):
                raise TopichoundError("--like needs an HTML page as its entry point, not a sitemap, a feed or a file")
            return None
        scope = self._sights.scope()
        for url in self._crawl.options.like:
            if scope.is_off_site(url):
                raise TopichoundError(f"the sample {url} lies on another site than the entry point {entries[0]}")
        return [Link(url, 1.0, Entry(depth=1)) for url in self._crawl.options.like if url not in self._depths]

    def _request(self, links: Sequence[Link]) -> bool:
        """Queue the links, and map from the store those that were requested before. True if any was queued."""
        before = self._crawl.frontier.add(links)
        recalled = set()
        for sight in self._sights.recall(before):
            self._sights.save([sight])
            recalled.add(sight.url)
        forgotten = set(before) - recalled
        self._crawl.frontier.add([link._replace(again=True) for link in links if link.url in forgotten])
        return len(recalled) < len(links)

    def _read_new_sights(self) -> None:
        new = sorted({document["_id"] for document in self._sights.map.find({}, ["_id"])} - self._depths.keys())
        scope = self._sights.scope()
        for sight in self._sights.load(new):
            self._depths[sight.url] = sight.depth
            if sight.redirect:
                self._redirects[sight.url] = sight.redirect
            elif sight.layout.traits:
                links = (
                    link for link in sight.layout.links if _may_be_html(link.url) and not scope.is_off_site(link.url)
                )
                self._site.add(sight.url, hash_traits(sight.layout.traits), links)
        for url in self._redirects.keys() - self._site.pages.keys():
            if (final := self._final(url)) in self._site.pages:
                self._site.add_alias(url, final)

    def _final(self, url: str) -> str:
        """Where a URL's redirects end."""
        passed = set()
        while url in self._redirects and url not in passed:
            passed.add(url)
            url = self._redirects[url]
        return url

    def _sample_traits(self, url: str) -> set[str]:
        final = self._final(url)
        if url in self._site.pages:
            return next(self._sights.load([final])).layout.traits
        document = self._crawl.store.pages.find_one(final, ["status", "reason"]) or {}
        if document.get("status") == "fetched":
            raise TopichoundError(f"the sample {url} is not an HTML page")
        reason = document.get("reason", "the crawl reached its bounds first")
        raise TopichoundError(f"the sample {url} could not be fetched: {reason}")

    def _counter_examples(self) -> dict[str, set[str]]:
        """Their traits. With a topic, they describe the topic instead."""
        options = self._crawl.options
        return dict(map(self._map_counter_example, () if options.has_topic else options.counter_examples))

    def _map_counter_example(self, asset: Asset) -> tuple[str, set[str]]:
        page = analysed(self._crawl.store.read_asset(asset)).page
        url = canonical_url(asset.url) or f"http://{self._site.host}/{quote(asset.name)}"
        layout = self._sights.layout(page, url, self._depths) if page else Layout(set(), [])
        if not layout.traits:
            raise TopichoundError(f"the counter-example {asset.name} is not an HTML page")
        # Under a name of its own until the crawl comes to it, so that its links are still read then.
        name = url if url in self._site.pages else url + "#example"
        self._site.add(name, hash_traits(layout.traits), [])
        return name, layout.traits

    def _learn(self, likeness: Likeness) -> tuple[Pattern, Walk]:
        samples, seen = ", ".join(self._crawl.options.like), len(self._site.pages)
        if len({self._final(url) for url in likeness.targets}) < 2:
            raise TopichoundError(f"found no page like the sample {samples} among the {seen} pages mapped")
        pattern, walk = learn_pattern(self._site, likeness)
        if not walk.kept:
            raise TopichoundError(
                f"none of the {seen} pages mapped leads from the entry point to a page like {samples}; "
                "add a page that lists them with --seed"
            )
        pattern.samples = list(self._crawl.options.like)
        return pattern, walk

    def _trees(self, targets: Collection[str]) -> Iterable[_Element]:
        some = sorted({self._final(url) for url in targets}, key=url_hash)[:_PAGES_TO_ALIGN]
        for url in some:  # one by one, since the first page's slots set the order of the fields
            for content in self._crawl.store.read_originals([url]):
                if (page := analysed(content).page) and page.tree is not None:
                    yield page.tree

    def _show(self, likeness: Likeness) -> None:
        """Let queries show the targets found so far. The pattern has the last word on them."""
        if not self._crawl.options.has_topic:
            pages = self._crawl.store.pages
            shown = {page["_id"] for page in pages.find({"kept": True}, ["_id"])}
            for urls, kept in ((shown - likeness.targets, False), (likeness.targets - shown, True)):
                judgement = setting({"kept": kept, "score": kept * LIKE})
                for some in steps(urls, 1000):
                    pages.update_many({"_id": {"$in": some}, "status": "fetched"}, judgement)

    def _link(self, errand: Errand) -> Link:
        note = _note(errand.link, errand.turns) if errand.turns else b""
        return self._link_from(errand.source, errand.link.url, errand.priority, note)

    def _link_from(self, source: str, url: str, priority: float, note: bytes = b"") -> Link:
        return Link(
            url, priority, Entry(depth=self._depths[source] + 1, parent=url_hash(self._final(source)), note=note)
        )


def _may_be_html(url: str) -> bool:
    return not url.lower().endswith((".pdf", ".txt", ".xml", ".json", ".csv"))


def _note(link: PlacedLink, turns: int) -> bytes:
    following = str(int(link.anchor) + 1) if link.anchor.isdecimal() else link.anchor
    return _TURNING.pack(_pager_hash(link.place, following), min(turns, 0xFFFF))


def _pager_hash(place: str, anchor: str) -> int:
    return xxh32_intdigest(f"{place}\n{anchor}".encode(errors="replace"))


def _turn_page(note: bytes, sight: Sight) -> list[Follow]:
    """Go on through a list's pages, so that a long one does not cost a round for each."""
    if len(note) != _TURNING.size:
        return []
    wanted, turns = _TURNING.unpack(note)
    following = (link for link in sight.layout.links if _pager_hash(link.place, link.anchor) == wanted)
    link = next(following, None)
    return [Follow(link.url, 1.0, _note(link, turns - 1) if turns > 1 else b"")] if link else []
