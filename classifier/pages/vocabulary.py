"""The vector space: which features have a column, and what a page's counts weigh."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from classifier.pages.hashing import Hashes
from classifier.pages.views import HASH_BITS, Features

Floats = NDArray[np.floating]
Weighting = Literal["tfidf", "tf", "binary"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)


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

    def weigh(self, page: Features) -> tuple[NDArray[np.intp], Floats]:
        """A page's columns, ascending, and their values.

        Each channel has unit length. Unknown features count towards it, so a page unlike any seen says little.
        """
        columns = self.keys.searchsorted(page.keys)
        known = self.keys.take(columns, mode="clip") == page.keys
        values = self.rarity.take(np.where(known, columns, -1))
        if self.weighting != "binary":
            values *= 1 + np.log(page.counts)
        channels = (page.keys >> HASH_BITS).astype(np.intp)
        values /= np.sqrt(np.bincount(channels, values * values)).take(channels)
        return columns[known], values[known]


def _span(keys: Hashes, first: int, last: int) -> slice:
    return slice(*keys.searchsorted(np.array([first, last + 1], np.uint32) << HASH_BITS).tolist())
