"""Which pages match, in what order (BM25), and how many have each label, site and language."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crawler.search.filters import Filters
from crawler.search.index import Index
from crawler.search.segments import FACETS, Mask, Segment
from crawler.search.terms import Keys, Phrase, Term, is_lone_character

_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_TITLE_WEIGHT = 4
_CANDIDATE_TERMS = 80
_TELLING_TERMS = 12


class Hit(NamedTuple):
    crawl: int  # its place among the indexes searched
    key: int
    relevance: float


@dataclass
class _Matches:
    crawl: int
    segment: Segment
    mask: Mask
    frequencies: NDArray[np.float32]  # of each wanted phrase, in each matching page


class Ranking:
    """The matches of one search. It needs the indexes only while it is being made."""

    def __init__(
        self, indexes: Sequence[Index], filters: Filters, wanted: list[list[Phrase]], unwanted: Sequence[Phrase] = ()
    ) -> None:
        phrases = list(dict.fromkeys(phrase for group in wanted for phrase in group))
        self._matches: list[_Matches] = []
        self._pages_with = np.zeros(len(phrases))
        for crawl, index in enumerate(indexes):
            for segment in index.segments:
                frequencies = _frequencies(index, segment, [*phrases, *unwanted])
                present, mask = frequencies > 0, segment.passing(filters)
                mask &= ~present[len(phrases) :].any(axis=0)
                for group in wanted:
                    mask &= present[[phrases.index(phrase) for phrase in group]].any(axis=0)
                self._pages_with += np.count_nonzero(present[: len(phrases)] & segment.rows["live"], axis=1)
                self._matches.append(_Matches(crawl, segment, mask, frequencies[: len(phrases), mask]))
        if self._matches and not filters.duplicates:
            self._leave_one_copy()
        self.total = sum(int(np.count_nonzero(matches.mask)) for matches in self._matches)

    def counts(self, most: int | None = None) -> dict[str, dict[str, int]]:
        """For each facet, its commonest values among the matches."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
        for matches in self._matches:
            for name, counter in counts.items():
                matches.segment.count(name, matches.mask, counter)
        return {
            name.removesuffix("s"): dict(sorted(counter.items(), key=lambda item: (-item[1], item[0]))[:most])
            for name, counter in counts.items()
        }

    def hits(self, limit: int = 0, offset: int = 0) -> list[Hit]:
        """By relevance, then by the crawl's own score."""
        if offset >= self.total:
            return []
        keys, scores, ends, starts = map(self._column, ("key", "score", "end", "title_start"))
        crawls, relevance = self._crawls(), self._relevance(ends - starts)
        end = min(offset + limit, self.total) if limit else self.total
        first = relevance if len(self._pages_with) else scores
        best = np.flatnonzero(first >= np.partition(first, -end)[-end])
        order = best[np.lexsort((keys[best], -scores[best], -relevance[best]))][offset:end]
        return list(map(Hit, crawls[order].tolist(), keys[order].tolist(), relevance[order].tolist()))

    def _leave_one_copy(self) -> None:
        """Of each group of duplicates, the copy that is shown, or the fullest other one if that does not match."""
        hidden = self._column("hidden")
        if not hidden.any():
            return
        groups, stays = self._column("group") ^ self._crawls(), ~hidden
        orphans = np.flatnonzero(hidden)[~np.isin(groups[hidden], groups[stays], kind="sort")]
        lengths, keys = self._column("length")[orphans].astype(np.int64), self._column("key")[orphans]
        orphans = orphans[np.lexsort((keys, -lengths))]
        stays[orphans[np.unique(groups[orphans], return_index=True)[1]]] = True
        for matches in self._matches:
            own, stays = np.split(stays, [matches.frequencies.shape[1]])
            matches.mask[np.flatnonzero(matches.mask)] = own
            matches.frequencies = matches.frequencies[:, own]

    def _crawls(self) -> np.ndarray:
        return np.concatenate([np.full(matches.frequencies.shape[1], matches.crawl) for matches in self._matches])

    def _column(self, name: str) -> np.ndarray:
        return np.concatenate([matches.segment.rows[name][matches.mask] for matches in self._matches])

    def _relevance(self, lengths: np.ndarray) -> NDArray[np.float64]:
        segments = [matches.segment for matches in self._matches]
        pages = sum(segment.size for segment in segments)
        words = sum(int((rows["end"] - rows["title_start"])[rows["live"]].sum()) for rows in (s.rows for s in segments))
        rarity = np.log1p((pages - self._pages_with + 0.5) / (self._pages_with + 0.5))
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths * (pages / words))
        frequencies = np.concatenate([matches.frequencies for matches in self._matches], axis=1)
        weights = rarity[:, None] * frequencies * (_SATURATION + 1) / (frequencies + damping)
        return np.asarray(weights.sum(axis=0))


def telling_terms(index: Index, text: Keys) -> list[Phrase]:
    """The terms that best set a text apart from the crawl's other pages, judged by its largest segment."""
    counts = Counter(key for key in text.tolist() if not is_lone_character(key)).most_common(_CANDIDATE_TERMS)
    if not counts or not index.segments:
        return []
    phrases: list[Phrase] = [(Term(key, key),) for key, _ in counts]
    sample = max(index.segments, key=lambda segment: len(segment.rows))
    pages_with = np.count_nonzero(_frequencies(index, sample, phrases), axis=1)
    weights = np.log1p([count for _, count in counts]) * np.log((len(sample.rows) + 1) / (pages_with + 1))
    if len(index.segments) == 1:
        weights[pages_with < 2] = -1  # no other page has them
    return [phrases[place] for place in np.argsort(-weights, kind="stable")[:_TELLING_TERMS]]


def _frequencies(index: Index, segment: Segment, phrases: Sequence[Phrase]) -> NDArray[np.float32]:
    postings = index.postings(segment, [term for phrase in phrases for term in phrase])
    bounds = np.stack([segment.rows["title_start"], segment.rows["text_start"]], axis=1).ravel()
    frequencies = np.zeros((len(phrases), len(segment.rows)), np.float32)
    for row, phrase in zip(frequencies, phrases, strict=True):
        starts = postings.starts_of(phrase)
        counts = np.diff(starts.searchsorted(bounds), append=len(starts))
        row[:] = _TITLE_WEIGHT * counts[::2] + counts[1::2]
    return frequencies
