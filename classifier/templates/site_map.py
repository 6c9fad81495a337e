"""The part of a site that has been fetched: each page's traits, and its links gathered into lists."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from classifier.templates.addresses import address_of, family_of
from classifier.templates.layout import Link

Hashes = NDArray[np.uint32]


def hash_traits(traits: Iterable[str]) -> Hashes:
    return np.array([xxh32_intdigest(trait.encode(errors="replace")) for trait in traits], dtype=np.uint32)


@dataclass(eq=False, slots=True)
class LinkList:
    """The links in one place on a page. A menu repeated on every page is one list with many sources."""

    place: str
    links: tuple[Link, ...]
    urls: tuple[str, ...]
    sources: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class MappedPage:
    traits: Hashes
    lists: list[LinkList]


class SiteMap:
    def __init__(self, host: str, entries: Iterable[str]) -> None:
        self.host = host
        self.entries = list(entries)
        self.pages: dict[str, MappedPage] = {}
        self.lists: dict[tuple[Link, ...], LinkList] = {}
        self._addresses: dict[str, str] = {}
        self._families: dict[str, str] = {}

    def add(self, url: str, traits: Hashes, links: Iterable[Link]) -> None:
        if url in self.pages:
            return
        by_place = defaultdict(list)
        for link in links:
            by_place[link.place].append(link)
        lists = []
        for place, found in by_place.items():
            members = tuple(found)
            if members not in self.lists:
                self.lists[members] = LinkList(place, members, tuple(dict.fromkeys(link.url for link in members)))
            lists.append(self.lists[members])
            lists[-1].sources.append(url)
        self.pages[url] = MappedPage(traits, lists)

    def add_alias(self, url: str, page: str) -> None:
        """Let a URL that redirects stand for the page that it ends at."""
        self.pages[url] = self.pages[page]
        for each in self.pages[url].lists:
            each.sources.append(url)

    def address(self, url: str) -> str:
        if url not in self._addresses:
            self._addresses[url] = address_of(url, self.host)
        return self._addresses[url]

    def family(self, url: str) -> str:
        if url not in self._families:
            self._families[url] = family_of(self.address(url))
        return self._families[url]
