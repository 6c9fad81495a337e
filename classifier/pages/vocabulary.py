"""The vector space: which features have a column, and what a page's counts weigh."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from classifier.pages.hashing import MIXER, Hashes
from classifier.pages.views import HASH_BITS, Features

Floats = NDArray[np.floating]
Weighting = Literal["tfidf", "tf", "binary"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)

_CROWDED = -1  # a slot that several keys share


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

    def weigh(self, page: Features) -> tuple[NDArray[np.int32], Floats]:
        """A page's columns, ascending, and their values.

        Each channel has unit length. Unknown features count towards it, so a page unlike any seen says little.
        """
        columns = self._slots.take(self._slot_of(page.keys))
        crowded = (columns == _CROWDED).nonzero()[0]
        columns[crowded] = self.keys.searchsorted(page.keys.take(crowded))
        known = (self.keys.take(columns, mode="clip") == page.keys).nonzero()[0]
        columns = columns.take(known)
        values = np.full(len(page.keys), self.rarity[-1])
        values[known] = self.rarity.take(columns)
        if self.weighting != "binary":
            values *= 1 + np.log(page.counts)
        channels = (page.keys >> HASH_BITS).astype(np.intp)
        lengths = np.sqrt(np.bincount(channels, values * values), dtype=np.float32)
        return columns, (values / lengths.take(channels)).take(known)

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
