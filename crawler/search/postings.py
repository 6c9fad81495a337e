"""Where each key occurs. A segment's positions are sorted by key and cut into blocks of equal size."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from pymongo.collection import Collection

from crawler.search.segments import Segment
from crawler.search.terms import Keys, Phrase, Term
from crawler.servers.connections import Document

Positions = NDArray[np.uint32]

_BLOCK_POSITIONS = 8192
_BLOCKS_PER_SEGMENT = 100_000


def write_postings(blocks: Collection[Document], segment: int, keys: Keys) -> Keys:
    """Store a segment's text, and return its fences."""
    positions = np.argsort(keys, kind="stable").astype("<u4")
    ordered = keys[positions].astype("<u8", copy=False)

    def block(number: int, start: int) -> Document:
        part = ordered[start : start + _BLOCK_POSITIONS]
        starts = np.flatnonzero(np.concatenate(([True], part[1:] != part[:-1], [True])))
        return {
            "_id": segment * _BLOCKS_PER_SEGMENT + number,
            "segment": segment,
            "keys": part[starts[:-1]].tobytes(),
            "starts": starts.astype("<u2").tobytes(),
            "positions": positions[start : start + _BLOCK_POSITIONS].tobytes(),
        }

    blocks.insert_many(block(*place) for place in enumerate(range(0, len(keys), _BLOCK_POSITIONS)))
    return np.array(ordered[::_BLOCK_POSITIONS])


class Postings:
    """The blocks of one segment that some terms need, read in one request."""

    def __init__(self, blocks: Collection[Document], segment: Segment, terms: Sequence[Term]) -> None:
        self._segment = segment
        wanted = list({number for term in terms for number in self._block_ids(term)})
        found = blocks.find({"_id": {"$in": wanted}}, batch_size=len(wanted) + 1) if wanted else ()
        self._blocks = {block["_id"]: block for block in found}

    def starts_of(self, phrase: Phrase) -> Positions:
        """The positions at which the phrase begins, in order."""
        found, *others = sorted((self._starts_by(term) for term in phrase), key=len)
        for starts in others:
            found = found[np.isin(found, starts, kind="table")] if len(found) else found
        return found

    def _starts_by(self, term: Term) -> Positions:
        positions = np.concatenate([np.empty(0, np.uint32), *self._parts(term)])
        if term.low != term.high:
            positions.sort()
        return positions[positions >= term.offset] - np.uint32(term.offset) if term.offset else positions

    def _parts(self, term: Term) -> Iterator[Positions]:
        for block in map(self._blocks.__getitem__, self._block_ids(term)):
            first, end = np.frombuffer(block["starts"], "<u2")[list(_span(np.frombuffer(block["keys"], "<u8"), term))]
            yield np.frombuffer(block["positions"], "<u4")[first:end]

    def _block_ids(self, term: Term) -> range:
        first, end = _span(self._segment.fences, term)
        base = self._segment.number * _BLOCKS_PER_SEGMENT
        return range(base + max(first - 1, 0), base + end)


def _span(keys: Keys, term: Term) -> tuple[int, int]:
    return int(keys.searchsorted(np.uint64(term.low))), int(keys.searchsorted(np.uint64(term.high), "right"))
