"""The target pages map: the few lists that link to the targets, and the paths from the entry points to them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Set
from itertools import count
from math import inf

from classifier.templates.addresses import generalise
from classifier.templates.layout import Link
from classifier.templates.pattern import search
from classifier.templates.site_map import LinkList, SiteMap

# Targets come and go, so a path through lists and menus is worth a few more steps.
_COST_OF_PASSING_A_TARGET = 4


class TargetMap:
    def __init__(self, site: SiteMap, targets: Set[str]) -> None:
        self.site = site
        self.targets = targets
        self.distance: dict[str, int] = {}
        self.way_in: dict[str, tuple[str, Link]] = {}
        """For each page but the entry points, the page before it and the link there."""
        self.lists: list[tuple[str, LinkList]] = []
        """The lists chosen, each with the page on which to read it."""
        self._find_paths()
        self.reachable = targets & self.distance.keys()
        self.target_urls = generalise([site.address(url) for url in targets])[0] if targets else ""

    def choose_lists(self, missing: Set[str], thorough: bool) -> None:
        """Cover the missing targets greedily. At first only true lists count; `thorough` takes any link."""
        left = set(missing)
        singles: list[tuple[str, LinkList]] = []
        for each in self.site.lists.values():
            sources = [url for url in each.sources if url in self.distance and (thorough or url not in self.targets)]
            if sources and not left.isdisjoint(each.urls):
                singles.append((min(sources, key=self.distance.__getitem__), each))
        wastes = {each: self._waste(each.urls) for _, each in singles}
        queue = []
        for number, lists in enumerate([[single] for single in singles] + ([] if thorough else self._series(wastes))):
            wanted = {url for _, each in lists for url in each.urls if url in left}
            waste, source = sum(wastes[each] for _, each in lists), lists[0][0]
            cost = 0.0 if source in self.targets else 1 + self.distance[source] / 100 + 2 * (len(lists) - 1)
            queue.append((-inf, number, wanted, waste, cost, lists))
        heapq.heapify(queue)
        while queue and left:
            before, number, wanted, waste, cost, lists = heapq.heappop(queue)
            wanted = wanted & left
            worth = len(wanted) / (1 + cost + waste) if thorough else len(wanted) - 3 * waste - cost
            if 0 < worth < -before:
                heapq.heappush(queue, (-worth, number, wanted, waste, cost, lists))
            elif worth > 0:
                self.lists += lists
                left -= wanted

    def _series(self, lists: Iterable[LinkList]) -> list[list[tuple[str, LinkList]]]:
        """The lists that one set of rules would reach, such as all pages of all categories.

        Where a site lists each target several times, a whole series goes on listing new ones. A thrifty mixture of
        pages from several would not.
        """
        turns = Counter((link.place, link.anchor) for _, link in self.way_in.values())
        routes: dict[str, int] = {}
        numbers: dict[tuple[int, str, str], int] = {}
        for url in self.distance:  # each comes after the page before it
            if url not in self.way_in:
                routes[url] = -1
                continue
            source, link = self.way_in[url]
            if link.anchor.isdecimal() or turns[link.place, link.anchor] > 1:
                routes[url] = routes[source]
            else:
                folder, slash, _ = self.site.family(url)[1:].partition("/")
                routes[url] = numbers.setdefault((routes[source], link.place, folder if slash else ""), len(numbers))
        series: dict[tuple[int, str], dict[LinkList, tuple[str, LinkList]]] = defaultdict(dict)
        for each in lists:
            sources = (url for url in each.sources if url in routes and url not in self.targets)
            for source in sorted(sources, key=self.distance.__getitem__):
                series[routes[source], each.place].setdefault(each, (source, each))
        return [list(members.values()) for members in series.values() if len(members) > 1]

    def uncovered(self) -> set[str]:
        return set(self.reachable).difference(*(each.urls for _, each in self.lists))

    def waypoints(self) -> dict[str, None]:
        """The pages that hold the chosen lists, and those on the way to them."""
        pages: dict[str, None] = {}
        for url, _ in self.lists:
            while url not in pages:
                pages[url] = None
                url = self.way_in.get(url, (url,))[0]
        return pages

    def _waste(self, urls: Collection[str]) -> float:
        """The requests lost on a list's other links, where their URLs do not give them away."""
        others = (url for url in urls if url not in self.targets and search(self.target_urls, self.site.address(url)))
        return sum(1 if url in self.site.pages else 0.1 for url in others)

    def _find_paths(self) -> None:
        order, read = count(), set()
        queue = [(0, next(order), url) for url in self.site.entries if url in self.site.pages]
        self.distance = {url: 0 for *_, url in queue}
        while queue:
            distance, _, url = heapq.heappop(queue)
            for each in self.site.pages[url].lists:
                if each in read:
                    continue
                read.add(each)
                for link in each.links:
                    if link.url in self.site.pages and link.url not in self.distance:
                        self.distance[link.url] = distance + (
                            _COST_OF_PASSING_A_TARGET if link.url in self.targets else 1
                        )
                        self.way_in[link.url] = url, link
                        heapq.heappush(queue, (self.distance[link.url], next(order), link.url))
