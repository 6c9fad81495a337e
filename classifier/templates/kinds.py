"""Which kind of page a sample stands for.

A sample belongs to many nested kinds: the rulings of one court, all rulings, all pages with a sidebar. Each of its
traits proposes a kind, namely the pages that have it, and so does each list that links to it. The kind meant is taken
to be the one on which independent evidence agrees: markup, wording, links, URLs and lists.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from classifier.templates.site_map import SiteMap
from classifier.templates.tables import Flags, Numbers, agreement, distinct, trait_table
from classifier.templates.template import ABSENT

Examples = Mapping[str, Collection[str]]
"""The traits of example pages, by their URLs."""

# What each clue adds to a kind's score: adjusted from a ranking model's weights on eleven software manuals.
_MARKUP, _WORDING, _LINKS, _URL, _LIST = 1.9, 2.8, 1.0, 10.0, 7.0
_MUCH_MARKUP = 0.25
_SIZE, _UBIQUITY, _UNEVENNESS = 0.72, -8.8, -2.0
_LEAVES_OUT_A_SAMPLE = -12.0
_COINCIDENCE, _SELF_SUPPORT = -2.0, 2.5  # a trait or two that nothing else agrees with are probably chance
_MOST_OF_A_SITE = 0.6
_CLOSE_SCORE = 1.25
_LEAST_SHARED_MARKUP, _PLENTY_OF_MARKUP = 0.2, 8

_MOST_TRAITS = 1200
_MOST_LISTS = 200
_MOST_PAGES = 2000


class Evidence:
    """Which pages of the map have which of one sample's traits, and sit in which of its lists."""

    def __init__(self, site: SiteMap, sample: str, traits: Collection[str], counter_examples: Examples) -> None:
        self.rows = {url: row for row, url in enumerate(site.pages)}
        self.counter_rows = [self.rows[url] for url in counter_examples]
        self._sample = self.rows[sample]
        foreign = {trait for other in counter_examples.values() for trait in other}.difference(traits)
        names = sorted(traits) + sorted(ABSENT + trait for trait in foreign)
        table = trait_table(site, names)
        present = np.arange(len(names)) < len(traits)
        counts = np.where(present, table.sum(0), len(table) - table.sum(0))
        self._markup = table[:, [name.startswith("tag:") for name in names]]
        usable = np.argsort(-counts, kind="stable")[: min(_MOST_TRAITS, int((counts >= 2).sum()))]
        self.traits = [names[column] for column in usable]
        self.table = table[:, usable]
        self._by_place = defaultdict[str, set[str]](set)
        for each in site.lists.values():
            if len(each.urls) >= 3:
                self._by_place[each.place].update(each.urls)
        self.lists = self._lists_with(site, sample)
        self._present = present[usable]

    def best_kind(self, samples: Collection[str]) -> Flags | None:
        """The pages of the sample's kind, if it has one. It takes in other samples where that is not far-fetched."""
        sample_rows = [self.rows[url] for url in samples]
        members = self._choose(np.hstack([self.table[:, self._present], self.lists]), sample_rows)
        if members is not None and members.mean() >= _MOST_OF_A_SITE:
            members = self._own_section(members, sample_rows)
        if members is not None and members[self.counter_rows].any():
            narrower = np.hstack([self.table, self.lists]) & members[:, None]
            members = self._choose(narrower[:, ~narrower[self.counter_rows].any(0)], sample_rows, among=members)
        return members if members is not None and self._has_a_twin(members) else None

    def _own_section(self, members: Flags, sample_rows: list[int]) -> Flags:
        """Where one template serves most of a site, lists in different places may still divide its pages."""
        places = {place: self._column(urls) & members for place, urls in self._by_place.items()}
        own = [column for column in places.values() if column[sample_rows].all()]
        section = max(own, key=np.sum, default=members)
        rest = members & ~section
        apart = (column for column in places.values() if (column & section).sum() <= 0.05 * column.sum())
        is_divided = any((column & rest).sum() >= 0.8 * rest.sum() for column in apart)
        return section if is_divided and min(section.sum(), rest.sum()) >= max(8, members.sum() / 10) else members

    def _has_a_twin(self, members: Flags) -> bool:
        """Whether any other member has a fair part of the markup that sets the sample apart."""
        rarity = (1 - self._markup.mean(0)) ** 2
        shared = self._markup @ rarity * members
        shared[self._sample] = 0
        return bool(rarity.sum() < 2 or shared.max() >= min(_PLENTY_OF_MARKUP, _LEAST_SHARED_MARKUP * rarity.sum()))

    def _lists_with(self, site: SiteMap, sample: str) -> Flags:
        """The lists that link to the sample, singly and together with the others in the same place."""
        lists = sorted((each for each in site.lists.values() if sample in each.urls), key=lambda each: -len(each.urls))
        groups: list[Collection[str]] = [each.urls for each in lists[:_MOST_LISTS] if len(each.urls) >= 3]
        groups += (urls for urls in self._by_place.values() if sample in urls)
        return np.array([self._column(urls) for urls in groups], dtype=bool).reshape(-1, len(self.rows)).T

    def _column(self, urls: Collection[str]) -> Flags:
        column = np.zeros(len(self.rows), dtype=bool)
        column[[self.rows[url] for url in urls if url in self.rows]] = True
        return column

    def _choose(self, kinds: Flags, sample_rows: list[int], among: Flags | None = None) -> Flags | None:
        """The best attested of the kinds, going by all pages or only by some."""
        rows = np.arange(len(kinds)) if among is None else np.flatnonzero(among)
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_PAGES]
        sizes = kinds[rows].sum(0)
        kinds = distinct(kinds[:, (sizes >= 2) & (sizes < len(rows))])[0]
        if not kinds.size:
            return None
        some, table = kinds[rows], self.table[rows]
        sizes = some.sum(0)
        support, by_url = self._support(some, table, self.lists[rows])
        unevenness, blur = _outline(some, table[:, ~self._traits_from("url:")])
        scores = support + _SIZE * np.log(sizes) + _UBIQUITY * (sizes / len(rows)) ** 2 + _UNEVENNESS * unevenness
        scores += _COINCIDENCE * (_SELF_SUPPORT - support).clip(0)
        scores += _LEAVES_OUT_A_SAMPLE * ~kinds[sample_rows].all(0)
        best = scores.argmax()
        # A kind that fades into a wider, cleaner one is the same template with an optional part.
        wider = (some[some[:, best]].mean(0) >= 0.95) & (sizes >= 1.08 * sizes[best]) & (blur <= blur[best] - 0.1)
        wider &= (scores >= scores[best] - _CLOSE_SCORE) & (by_url >= by_url[best] - 0.1)
        return kinds[:, np.where(wider, scores, -np.inf).argmax() if wider.any() else best]

    def _support(self, kinds: Flags, table: Flags, lists: Flags) -> tuple[Numbers, Numbers]:
        """How strongly all the evidence agrees with each kind, and how strongly URLs alone do, from 0 to 1."""

        def votes(*sources: str) -> tuple[Numbers, Numbers]:
            columns, repeats = distinct(table[:, self._traits_from(*sources)])
            agreeing = agreement(kinds, columns)
            return agreeing @ np.sqrt(repeats), agreeing.max(1, initial=0)

        totals, strongest = zip(
            votes("tag:", "meta:"), votes("text:", "title:"), votes("link:"), votes("url:"), strict=True
        )
        markup, wording, links, _ = totals
        outsiders = len(kinds) - kinds.sum(0)
        by_url = strongest[-1] * outsiders / (outsiders + 2)  # the home page's URL is always unlike the rest
        # A list agrees with itself; that counts in full only if the listed pages have something in common.
        by_list = np.minimum(agreement(kinds, lists).max(1, initial=0), np.max(strongest, axis=0).clip(0.3) ** 2)
        support = _MARKUP * np.log1p(markup) + _WORDING * wording / (wording + 2) + _LINKS * links / (links + 1)
        # Dozens of agreeing tags are a template of its own, which no folder that mixes templates should outvote.
        support += _MUCH_MARKUP * (markup - 20).clip(0, 25)
        return support + _URL * by_url + _LIST * by_list, by_url

    def _traits_from(self, *sources: str) -> Flags:
        return np.array([trait.removeprefix(ABSENT).startswith(sources) for trait in self.traits], dtype=bool)


def _outline(kinds: Flags, traits: Flags) -> tuple[Numbers, Numbers]:
    """For each kind, how much its members differ in what marks it, and how near the nearest outsiders come to them."""
    table, sizes = traits.astype(np.float32), kinds.sum(0)
    inside = kinds.T.astype(np.float32) @ table
    marks = (inside / sizes[:, None] - (table.sum(0) - inside) / (len(kinds) - sizes)[:, None]).clip(0) ** 2
    fits = table @ marks.T.astype(np.float32)
    fits /= (fits * kinds).sum(0) / sizes + 1e-6
    unevenness = np.sqrt(((fits - 1) ** 2 * kinds).sum(0) / sizes)
    nearest = np.maximum(1, np.minimum(np.maximum(2, sizes // 8), len(kinds) - sizes))
    outsiders = -np.sort(-(fits * ~kinds), axis=0)
    return unevenness, (outsiders.cumsum(0)[nearest - 1, np.arange(len(sizes))] / nearest).clip(0, 1.2)
