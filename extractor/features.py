"""What the model sees of each block: its own text and markup, and sums over the ranges of blocks around it.

Nothing here depends on the words of a language, so a model trained on one serves the others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from extractor import walk
from extractor.layout import Floats, Indices, Layout, squeeze
from extractor.lexicon import bits, meanings
from extractor.walk import MARK

# Ranges of neighbours: the block itself, the one before and after, a few before and after, all before and after.
_FROM = np.array([0, -1, 1, -4, 1, -(10**9), 1])
_TO = np.array([1, 0, 2, 0, 5, 0, 10**9])
# Containers: the nearest three, and the nearest that hold these shares of the page's text.
_SHARES = np.array([[0.04], [0.15], [0.45]], np.float32)
_NEIGHBOURS, _CONTAINERS = len(_FROM), 3 + len(_SHARES)
_GROUPS = 1021
_HEADINGS, _H1 = bits("h1 h2 h3"), bits("h1")
# 0xEF starts the full-width punctuation of Chinese.
_PUNCTUATION, _DIGITS = b".!?,;\xef", b"0123456789"
_COUNTED = bytes(1 if byte in _PUNCTUATION else 2 if byte in _DIGITS else 0 for byte in range(256))
_UNCOUNTED = bytes(byte for byte in range(1, 256) if not _COUNTED[byte])
_ENDS_SENTENCE = np.array([byte in b".!?" for byte in range(256)])
_NOTICES = (b"\xc2\xa9", b"opyright")
_CHINESE_NOTICES = tuple(word.encode() for word in ("版权", "版權", "ICP", "免责", "责任编辑", "责编", "转载"))


class Surroundings(NamedTuple):
    """For each block, some ranges of blocks (neighbours and containers) and its group of look-alikes."""

    lows: Indices
    highs: Indices
    groups: Indices

    def log_sums(self, values: Floats) -> Floats:
        """The logarithm of each column's sum over each range. Any ratio of sums is linear in these."""
        count, width = values.shape
        totals = np.zeros((count + 1, width), np.float32)
        values.cumsum(axis=0, out=totals[1:])
        sums = totals.take(self.highs, axis=0)
        sums -= totals.take(self.lows, axis=0)
        cells = (self.groups[:, None] * width + np.arange(width)).ravel()
        sums[:, -1] = np.bincount(cells, values.ravel())[cells].reshape(count, width)
        sums += 1
        return np.log(sums, out=sums).reshape(count, -1)


class Features:
    """The model's inputs for one page."""

    def __init__(self, layout: Layout, title: str) -> None:
        self.layout = layout
        self.own_bits = meanings(layout)
        self.block_bits: NDArray[np.uint64] = layout.inherited(self.own_bits)[layout.owners]
        # Marks show where links and images were, so equal text is taken for a repeat only with equal markup.
        bounds = zip((layout.offsets[layout.starts]).tolist(), layout.offsets[layout.ends].tolist(), strict=True)
        self._texts = [layout.squeezed[start:end] for start, end in bounds]
        self.headline, self.headline_in_title = self._find_headline(title)

    def matrix(self) -> Floats:
        """One row for each block, of which there must be one."""
        layout, count, surroundings = self.layout, len(self.layout), self.surroundings()
        lengths, linked = layout.lengths, layout.linked_lengths
        position = np.arange(count)
        seen: dict[bytes, int] = {}
        first = np.fromiter(map(seen.setdefault, self._texts, range(count)), np.intp, count)
        repeats = np.bincount(first)[first]
        punctuation, digits = self._punctuation_and_digits()
        unlinked = lengths - linked
        quantities = [
            unlinked,
            linked,
            np.ones(count),
            np.maximum(unlinked - 60, 0),
            punctuation,
            digits,
            lengths * (repeats > 1),
            self.block_bits & _HEADINGS > 0,
        ]
        distance = position - self.headline
        last_bytes = np.frombuffer(layout.squeezed, np.uint8)[layout.offsets[layout.ends] - 1]
        own = [
            first < position,
            np.log(repeats),
            distance == 0,
            distance < 0,
            np.log1p(np.abs(distance)),
            layout.codes[layout.starts] == walk.BREAK,
            layout.codes[layout.ends] == walk.BREAK,
            layout.per_block(layout.codes == walk.CONTROL) > 0,
            layout.per_block(layout.codes == walk.IMAGE) > 0,
            np.log1p(layout.per_block(layout.link_steps > 0)),
            linked / lengths,
            _ENDS_SENTENCE[last_bytes],
            self._notices(),
        ]
        containers = slice(_NEIGHBOURS, _NEIGHBOURS + _CONTAINERS)
        parts = [
            surroundings.log_sums(np.array(quantities, np.float32).T),
            np.array(own, np.float32).T,
            (surroundings.lows[:, containers] <= self.headline) & (self.headline < surroundings.highs[:, containers]),
            np.unpackbits(self.block_bits.astype("<u8", copy=False).view(np.uint8)).reshape(count, 64),
        ]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def surroundings(self) -> Surroundings:
        layout, count = self.layout, len(self.layout)
        # The last column is room for the group.
        lows, highs = np.zeros((2, count, _NEIGHBOURS + _CONTAINERS + 1), np.intp)
        position = np.arange(count)[:, None]
        np.maximum(position + _FROM, 0, out=lows[:, :_NEIGHBOURS])
        np.minimum(position + _TO, count, out=highs[:, :_NEIGHBOURS])
        containers = self._containers()
        lows[:, _NEIGHBOURS:-1] = layout.firsts[containers]
        highs[:, _NEIGHBOURS:-1] = layout.lasts[containers]
        return Surroundings(lows, highs, self.groups())

    def groups(self) -> Indices:
        """A number for each block, shared by those that the same tags and meanings lead to."""
        layout = self.layout
        paths = (self.own_bits % np.uint64(1_000_003)).view(np.int64) + layout.tags**3
        paths[0] = 0
        for jump in layout.jumps:
            paths += paths[jump]
        return paths[layout.owners] % _GROUPS

    def _containers(self) -> Indices:
        layout, elements = self.layout, len(self.layout.opens)
        sizes = np.zeros(len(layout) + 1, np.float32)
        layout.lengths.cumsum(out=sizes[1:])
        blocks = layout.lasts - layout.firsts
        # In each row, every element steps up until it reaches one that qualifies. In the first, that is one which
        # is more than a wrapper of one child.
        stops = np.empty((1 + len(_SHARES), elements), np.bool_)
        stops[0] = blocks > 1
        stops[0][layout.parents[blocks == blocks[layout.parents]]] = False
        stops[1:] = sizes[layout.lasts] - sizes[layout.firsts] >= _SHARES * sizes[-1]
        offsets = np.arange(0, stops.size, elements)[:, None]
        steps = np.where(stops, np.arange(elements), layout.parents) + offsets
        for _ in layout.jumps:
            steps = steps.take(steps)
        steps -= offsets
        above = steps[0][layout.parents]
        found = steps.take(layout.owners, axis=1)
        second = above[found[0]]
        return np.array([found[0], second, above[second], *found[1:]]).T

    def _punctuation_and_digits(self) -> tuple[Indices, Indices]:
        kinds = np.frombuffer(self.layout.squeezed.translate(_COUNTED, _UNCOUNTED), np.uint8)
        starts = (kinds == 0).nonzero()[0][self.layout.starts]
        digits = np.add.reduceat(kinds >> 1, starts, dtype=np.intp)
        return np.add.reduceat(kinds & 1, starts, dtype=np.intp), digits

    def _notices(self) -> NDArray[np.bool_]:
        """Which blocks hold the sign of a copyright line or an editor's credit."""
        layout, text = self.layout, self.layout.squeezed
        places = []
        for sign in _NOTICES + _CHINESE_NOTICES if b"\xe7" in text else _NOTICES:
            place = text.find(sign)
            while place >= 0:
                places.append(place)
                place = text.find(sign, place + 1)
        found = np.zeros(len(layout), np.bool_)
        found[layout.offsets[layout.starts].searchsorted(places) - 1] = True
        return found

    def _find_headline(self, title: str) -> tuple[int, bool]:
        """The block that heads the content, and whether the page's title holds its text."""
        layout = self.layout
        wanted = squeeze(title[:500].encode()).lower()
        in_h1 = self.block_bits & _H1 > 0
        scores = in_h1 * (0.45 - 0.2 * layout.linked_lengths / layout.lengths)
        fitting = ((layout.lengths <= len(wanted)) & (layout.lengths * 5 >= len(wanted))).nonzero()[0]
        texts = self._texts
        matches = [block for block in fitting.tolist() if texts[block].translate(None, MARK).lower() in wanted]
        for block in matches:
            weight = 0.5 if layout.linked_lengths[block] else 1
            scores[block] += weight * layout.lengths[block] / len(wanted) + 0.2 * bool(
                self.block_bits[block] & _HEADINGS
            )
        headline = int(scores.argmax()) if len(scores) else 0
        return headline, headline in matches
