"""The vector space: which features have a column, and what a page's counts weigh."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from classifier.pages.features import HASH_BITS, Features
from classifier.pages.hashing import MIXER, Hashes

Floats = NDArray[np.floating]
Weighting = Literal["tfidf", "tf", "binary"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)

_CROWDED = -1  # a slot that several keys share


class Vector(NamedTuple):
    columns: NDArray[np.int32]  # ascending
    values: Floats


@dataclass(frozen=True)
class Vocabulary:
    keys: Hashes  # ascending; a key's place is its column
    rarity: Floats  # root of the inverse document frequency of each key and, last, of any other
    weighting: Weighting

    @classmethod
    def learn(
        cls, pages: Sequence[Features], channels: Sequence[int], weighting: Weighting, most: int, given: Hashes
    ) -> Self:
        """Take the `most` widespread features of each channel, and the `given` ones."""
        if weighting not in WEIGHTINGS:
            raise ValueError(f"no weighting is called {weighting!r}: choose from {', '.join(WEIGHTINGS)}")
        seen, spread = np.unique(np.concatenate([given, *(page.keys for page in pages)]), return_counts=True)
        chosen = np.isin(seen, given)
        spread -= chosen
        for channel in channels:
            span = _span(seen, channel, channel)
            chosen[span][np.argsort(-spread[span], kind="stable")[:most]] = True
        if not chosen.any():
            raise ValueError("the pages have nothing to learn from in the chosen views")
        # The root keeps the many rare features of a page from drowning those that it shares with others.
        rarity = np.sqrt(1 + np.log((1 + len(pages)) / (1 + np.append(spread[chosen], 0))))
        return cls(seen[chosen], (rarity if weighting == "tfidf" else np.ones_like(rarity)).astype("f4"), weighting)

    @property
    def channels(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.keys >> HASH_BITS)).tolist()

    def span(self, first: int, last: int) -> slice:
        """The columns of the channels from `first` to `last`."""
        return _span(self.keys, first, last)

    def weigh(self, pages: Sequence[Features]) -> list[Vector]:
        """Each channel has unit length. Unknown features count towards it, so a page unlike any seen says little."""
        keys, sizes = np.concatenate([page.keys for page in pages]), [len(page.keys) for page in pages]
        known, columns = self._find(keys)
        values = np.full(len(keys), self.rarity[-1])
        values[known] = self.rarity.take(columns)
        if self.weighting != "binary":
            values *= 1 + np.log(np.concatenate([page.counts for page in pages]))
        parts = (np.arange(len(pages)) << 32 - HASH_BITS).repeat(sizes) + (keys >> HASH_BITS)  # a page's channel
        lengths = np.sqrt(np.bincount(parts, values * values), dtype=np.float32)
        values = (values / lengths.take(parts)).take(known)
        bounds = known.searchsorted([0, *accumulate(sizes)]).tolist()
        return [Vector(columns[start:end], values[start:end]) for start, end in pairwise(bounds)]

    def _find(self, keys: Hashes) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """The places of the keys that have a column, and those columns."""
        columns = self._slots.take(self._slot_of(keys))
        crowded = (columns == _CROWDED).nonzero()[0]
        columns[crowded] = self.keys.searchsorted(keys.take(crowded))
        known = (self.keys.take(columns, mode="clip") == keys).nonzero()[0]
        return known, columns.take(known)

    @cached_property
    def _slots(self) -> NDArray[np.int32]:
        """A hash table of columns, which spares most keys a binary search."""
        slots = np.zeros(1 << self._slot_bits, np.int32)
        places, columns = self._slot_of(self.keys), np.arange(len(self.keys))
        slots[places] = columns
        slots[places[slots[places] != columns]] = _CROWDED
        return slots

    @cached_property
    def _slot_bits(self) -> int:
        return len(self.keys).bit_length() + 2

    def _slot_of(self, keys: Hashes) -> Hashes:
        return (keys * MIXER) >> np.uint32(32 - self._slot_bits)


def _span(keys: Hashes, first: int, last: int) -> slice:
    return slice(*keys.searchsorted(np.array([first, last + 1], np.uint32) << HASH_BITS).tolist())
