"""Choose what to fetch next while mapping a site: all of the groups of links that pay, and samples of the rest.

A link pays if it leads to a target, or to a page on the way to one. Mapping goes in rounds that grow with the map,
so that the likeness is learned again often at first, and a logarithmic number of times in all.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

from xxhash import xxh32_intdigest

from classifier.templates.addresses import address_traits
from classifier.templates.layout import Link
from classifier.templates.likeness import Likeness
from classifier.templates.pattern import TARGET
from classifier.templates.site_map import LinkList, SiteMap
from classifier.templates.target_map import TargetMap

_PATIENCE = 300  # requests that may go unpaid, plus one for every two targets, before sampling stops
_PATIENCE_WHEN_LOST = 1500  # the same while there are no like pages, or no path to them
_SMALLEST_ROUND = 24
_SAMPLES_PER_GROUP = 12
_SIBLINGS = 16
_LONGEST_PAGER = 12
_UNKNOWN_DEPTH = 8


class Errand(NamedTuple):
    """A link to fetch. If it turns pages, its successors are followed `turns` times without waiting for a new plan."""

    source: str
    link: Link
    priority: float
    turns: int = 0


def plan_errands(site: SiteMap, likeness: Likeness, samples: Collection[str], tried: Set[str]) -> list[Errand]:
    """The next round of requests, or none if the map is good enough. `tried` holds every URL asked for so far."""
    survey = _Survey(site, likeness, samples, tried)
    promising = _best(survey.promising(), max(_SMALLEST_ROUND, len(tried) // 2))
    probes = _best(survey.probes(promising.keys()), min(survey.patience, max(_SMALLEST_ROUND, len(tried) // 4)))
    return [*promising.values(), *probes.values()]


@dataclass(slots=True, eq=False)
class _Group:
    """The links that share a place and a family of URLs, on all the pages that play one part."""

    urls: set[str] = field(default_factory=set)
    anchors: Counter[str] = field(default_factory=Counter)
    tried: int = 0
    paid: int = 0


@dataclass(slots=True)
class _Lead:
    """The part of a group that is on one page, while some of it is untried."""

    group: _Group
    source: str
    depth: int
    fresh: list[Link]
    tried: int
    paid: int
    holds_a_sample: bool

    @property
    def chance(self) -> float:
        """That a fresh link pays: what this list has shown so far, starting from what its group has."""
        return (self.paid + 2 * self.group.paid / (self.group.tried + 1)) / (self.tried + 2)

    def turns_pages(self, link: Link) -> bool:
        repeated = self.group.anchors[link.anchor] >= max(2, len(self.group.urls) / 3)
        return len(self.fresh) <= _LONGEST_PAGER and (link.anchor.isdecimal() or repeated)


class _Survey:
    def __init__(self, site: SiteMap, likeness: Likeness, samples: Collection[str], tried: Set[str]) -> None:
        self.site, self.likeness, self.samples, self.tried = site, likeness, samples, tried
        self.map = TargetMap(site, likeness.targets)
        self.map.choose_lists(self.map.reachable, thorough=False)
        self.map.choose_lists(self.map.uncovered(), thorough=True)
        self.paying = {*likeness.targets, *self.map.waypoints(), *samples}
        self.lost = len(self.map.reachable) < max(2, len(likeness.targets) / 2) and len(tried) > 100
        allowance = (_PATIENCE_WHEN_LOST if self.lost else _PATIENCE) + len(likeness.targets) // 2
        self.patience = allowance - len(tried - self.paying)
        # The pager under a list of targets is another group than the same pager under the news.
        self.parts = {source: each.place for source, each in reversed(self.map.lists) if len(each.urls) > 1}
        self.parts |= dict.fromkeys(likeness.targets, TARGET)
        self.groups: dict[tuple[str, str, str], _Group] = defaultdict(_Group)
        self.leads = [lead for each in site.lists.values() for lead in self._read(each)]
        for group in self.groups.values():
            group.tried, group.paid = len(group.urls & tried), len(group.urls & self.paying)

    def promising(self) -> Iterator[Errand]:
        """Links in lists that pay, the samples' neighbours in their lists, and URLs like those of the targets."""
        telling = {
            trait.removeprefix("url:")
            for template in self.likeness.templates
            for trait, weight in template.traits.items()
            if trait.startswith("url:") and weight >= 0.8 and template.threshold is not None
        }
        fresh = {link.url for lead in self.leads for link in lead.fresh} if telling else set()
        like = {url for url in fresh if not telling.isdisjoint(address_traits(self.site.address(url)))}
        for lead in self.leads:
            chance = lead.chance
            pays = chance >= (0.25 if self.patience > 0 else 0.5)
            for rank, link in enumerate(lead.fresh):
                if pays and (chance > 0.8 or rank < 4 + 2 * lead.tried):
                    turns = lead.group.paid if chance > 0.6 and lead.turns_pages(link) else 0
                    yield Errand(lead.source, link, 0.5 + chance / 2, turns)
                elif link.url in like:
                    yield Errand(lead.source, link, 0.75)
                elif self._is_beside_a_sample(lead, rank) or self._is_an_untried_pager(lead, rank):
                    yield Errand(lead.source, link, 0.7)

    def probes(self, planned: Set[str]) -> Iterator[Errand]:
        """A sample of each group, first from the groups and lists least known and nearest to the start."""
        options: dict[_Group, list[tuple[float, _Lead, Link]]] = defaultdict(list)
        for lead in self.leads if self.patience > 0 else ():
            for rank, link in enumerate(lead.fresh):
                if link.url not in planned:
                    options[lead.group].append((sqrt((1 + lead.tried + rank) * (1 + lead.depth)), lead, link))
        for group, found in options.items():
            taken: set[str] = set()
            for cost, lead, link in sorted(found, key=lambda option: option[0]):
                sampled, turning = group.tried + len(taken), lead.turns_pages(link)
                if not self.lost and sampled >= _SAMPLES_PER_GROUP + 2 * sqrt(len(group.urls)):
                    break
                if link.url not in taken and (self.lost or not turning or sampled < 3):
                    turns = min(sampled, 50) if turning and self.lost and not taken else 0
                    taken.add(link.url)
                    yield Errand(lead.source, link, 0.5 / (cost * sqrt(1 + sampled)), turns)

    def _read(self, each: LinkList) -> Iterator[_Lead]:
        families: dict[str, dict[str, Link]] = defaultdict(dict)
        for link in each.links:
            families[self.site.family(link.url)].setdefault(link.url, link)
        part = self.parts.get(each.sources[0], "")
        for family, links in families.items():
            group = self.groups[each.place, family, part]
            group.anchors.update(link.anchor for url, link in links.items() if url not in group.urls)
            group.urls.update(links)
            if fresh := [link for url, link in links.items() if url not in self.tried]:
                # An even spread over the list, and the same one on every run.
                fresh.sort(key=lambda link: xxh32_intdigest(self.site.address(link.url).encode(errors="replace")))
                source = min(each.sources, key=self._depth)
                counts = len(links) - len(fresh), len(self.paying.intersection(links))
                yield _Lead(
                    group, source, self._depth(source), fresh, *counts, not links.keys().isdisjoint(self.samples)
                )

    def _is_beside_a_sample(self, lead: _Lead, rank: int) -> bool:
        return lead.holds_a_sample and lead.tried + rank < _SIBLINGS and lead.tried + len(lead.fresh) > 3

    def _is_an_untried_pager(self, lead: _Lead, rank: int) -> bool:
        is_under_a_list = self.parts.get(lead.source, TARGET) != TARGET
        return is_under_a_list and lead.group.tried + rank < 3 and lead.turns_pages(lead.fresh[rank])

    def _depth(self, url: str) -> int:
        return 0 if url in self.samples else self.map.distance.get(url, _UNKNOWN_DEPTH)


def _best(errands: Iterable[Errand], limit: int) -> dict[str, Errand]:
    chosen: dict[str, Errand] = {}
    for errand in sorted(errands, key=lambda errand: -errand.priority):
        if len(chosen) >= limit:
            break
        chosen.setdefault(errand.link.url, errand)
    return chosen
