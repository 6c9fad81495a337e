"""A page reduced to counts of hashed features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from classifier.pages.hashing import MIXER, NOTHING, Hashes
from classifier.pages.views import CHANNELS, WORD_VECTORS, Reading
from extractor import Page

HASH_BITS = 27  # a feature's key is its channel's number, then this much of its hash

_BATCH = 16  # pages that share the cost of each NumPy call, yet make small arrays


@dataclass(frozen=True, slots=True)
class Features:
    """All that a model needs of a page, at a small part of its size."""

    keys: Hashes  # ascending, so each channel's are together
    counts: NDArray[np.float32]
    words: Hashes  # the main text in order, to train word vectors on

    def has(self, channel: int) -> bool:
        return bool(np.any(self.keys >> HASH_BITS == channel))


Item = TypeVar("Item")
Pages = Iterable[Page | Features]


def keys_of(hashes: Hashes, channel: int | Hashes) -> Hashes:
    return (hashes * MIXER) >> np.uint32(32 - HASH_BITS) | np.uint32(channel) << np.uint32(HASH_BITS)


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def described_batches(pages: Pages, channels: Sequence[int]) -> Iterator[list[Features]]:
    """The pages' features in these channels, a few pages at a time. Features stand for themselves."""
    for batch in batches(pages):
        counted = _count([Reading(page) for page in batch if isinstance(page, Page)], channels)
        yield [next(counted) if isinstance(page, Page) else page for page in batch]


def _count(readings: Sequence[Reading], channels: Sequence[int]) -> Iterator[Features]:
    # One channel for all pages in turn keeps its code in the processor's cache.
    by_channel = [list(map(CHANNELS[number].read, readings)) for number in channels]
    parts = [part for of_page in zip(*by_channel, strict=True) for part in of_page]
    sizes = np.fromiter(map(len, parts), np.intp)
    keys = keys_of(np.concatenate(parts), np.array([*channels] * len(readings), np.uint32).repeat(sizes))
    bounds = np.append(0, sizes.cumsum())[:: len(channels)]
    for start, end in pairwise(bounds.tolist()):
        keys[start:end].sort()
    is_new = np.empty(len(keys) + 1, np.bool_)
    is_new[1:-1] = keys[1:] != keys[:-1]
    is_new[bounds] = True
    firsts = is_new.nonzero()[0]
    distinct, counts = keys.take(firsts[:-1]), (firsts[1:] - firsts[:-1]).astype(np.float32)
    for reading, (start, end) in zip(readings, pairwise(firsts.searchsorted(bounds).tolist()), strict=True):
        yield Features(distinct[start:end], counts[start:end], reading.main if WORD_VECTORS in channels else NOTHING)
