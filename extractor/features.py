"""What the model sees of each block: its own text and markup, and sums over the ranges of blocks around it.

Next to nothing here depends on the words of a language, so a model trained on one serves the others.
"""

from math import log1p

import numpy as np
from numpy.typing import NDArray

from extractor import walk
from extractor.layout import Floats, Indices, Layout, Mask, squeeze
from extractor.lexicon import bits, meanings
from extractor.walk import MARK, slices

# Ranges of neighbours: the block itself, the one before and after, a few before and after, all before and after.
_NEIGHBOURS = np.array([[0, -1, 1, -4, 1, -(10**9), 1], [1, 0, 2, 0, 5, 0, 10**9]])[:, :, None]
_CONTAINERS = 4
_SHORT = 60
_HEADINGS, _H1 = bits("h1 h2 h3"), bits("h1")
_SET_APART = np.array(
    [[bits(names)] for names in (".comment", ".related .side aside", ".unseen .popup", ".meta .date .author")]
)
_ENDS_SENTENCE = np.array([byte in b".!?" for byte in range(256)])
_NOTICES = ("©".encode(), b"opyright")
_CHINESE_NOTICES = tuple(word.encode() for word in ("版权", "版權", "ICP", "声明", "责任编辑", "责编", "转载"))


class Features:
    """The model's inputs for one page. A matrix has a row for each feature and a column for each block."""

    def __init__(self, layout: Layout, title: str) -> None:
        self.layout = layout
        self.own_bits = meanings(layout)
        self.block_bits: NDArray[np.uint64] = layout.inherited(self.own_bits)[layout.owners]
        self._in_heading = (self.block_bits & _HEADINGS).astype(np.bool_)
        # Marks show where links and images were, so equal text is taken for a repeat only with equal markup.
        self._starts, self._ends = layout.offsets[layout.starts], layout.offsets[layout.ends]
        self.texts = slices(layout.squeezed, self._starts, self._ends)
        self._link_shares = layout.linked_lengths / layout.lengths
        self._containers = self._find_containers()
        self.groups = self._find_groups()
        self.headline, self.headline_in_title = self._find_headline(title)

    def matrix(self) -> Floats:
        """For the first round. The page must have a block."""
        layout, count = self.layout, len(self.layout)
        position = np.arange(count)
        seen: dict[bytes, int] = {}
        first = np.fromiter(map(seen.setdefault, self.texts, range(count)), np.intp, count)
        repeats = np.bincount(first)[first]
        unlinked = layout.lengths - layout.linked_lengths
        quantities = [
            unlinked,
            layout.linked_lengths,
            np.ones(count, np.float32),
            np.maximum(unlinked - _SHORT, 0),
            layout.lengths * (repeats > 1),
            self._in_heading,
        ]
        distance = position - self.headline
        cuts = layout.codes[layout.starts], layout.codes[layout.ends]
        own = [
            first < position,
            distance == 0,
            distance < 0,
            cuts[0] == walk.BREAK,
            cuts[1] == walk.BREAK,
            np.logical_or.reduceat(layout.codes == walk.CONTROL, layout.starts),
            np.logical_or.reduceat(layout.codes == walk.IMAGE, layout.starts),
            _ENDS_SENTENCE[np.frombuffer(layout.squeezed, np.uint8)[self._ends - 1]],
            self._notices(),
        ]
        counts = [repeats, np.abs(distance), np.add.reduceat(layout.link_steps > 0, layout.starts, dtype=np.intp)]
        lows, highs = self._containers
        parts = [
            _log_sums(quantities, np.concatenate([(position + _NEIGHBOURS).clip(0, count), self._containers], axis=1)),
            np.log1p(np.array(counts, np.float32)),
            self._link_shares[None],
            np.array(own),
            (lows <= self.headline) & (highs > self.headline),
            np.unpackbits(self.block_bits.astype("<u8", copy=False).view(np.uint8)).reshape(count, 64).T,
        ]
        return np.concatenate(parts, dtype=np.float32)

    def second_matrix(self, scores: Floats, chances: Floats) -> Floats:
        """For the second round: the first round's verdicts on each block's neighbours, siblings and look-alikes, and
        how much that is not content lies between the block and the core, the container with the surest content."""
        lengths, (lows, highs) = self.layout.lengths, self._containers[:, 0]
        kept = chances * lengths
        sure = kept * chances * chances
        masses = np.bincount(lows, sure)
        core = (masses[lows] * 1000 + sure).argmax()
        start, end = lows[core], highs[core]
        position = np.arange(len(lengths))
        dropped = np.array([lengths - kept, 1 - chances]).cumsum(axis=1)
        gaps = np.log1p(np.abs(dropped - dropped.take(position.clip(start, end - 1), axis=1)))
        like_core = self.groups == self.groups[core]
        inside = sure[start:end].sum()
        of_page = (
            scores[core],
            log1p(masses[start]),
            masses[start] / (masses.sum() + 1),
            # Near 1 for an article; lower for a thread or a list, whose core is one of many.
            inside / (inside + sure[:start] @ like_core[:start] + sure[end:] @ like_core[end:] + 1),
            log1p(abs(start - self.headline)),
        )
        of_blocks = (
            scores,
            scores.take(position - 1, mode="clip"),
            scores.take(position + 1, mode="clip"),
            np.bincount(lows, kept)[lows] / np.bincount(lows, lengths)[lows],
            np.bincount(self.groups, kept)[self.groups] / np.bincount(self.groups, lengths)[self.groups],
            like_core,
            position == self.headline,
            position < self.headline,
            position < start,
            position >= end,
            *gaps,
            np.log(lengths),
            self._link_shares,
            *(self.block_bits & (_SET_APART & ~self.block_bits[core])).astype(np.bool_),
        )
        matrix = np.empty((len(of_page) + len(of_blocks), len(lengths)), np.float32)
        matrix[: len(of_page)].T[:] = of_page
        matrix[len(of_page) :] = of_blocks
        return matrix

    def _find_groups(self) -> Indices:
        """A number for each block, shared by those that the same tags and meanings lead to."""
        layout = self.layout
        paths = (self.own_bits % np.uint64(1_000_003)).view(np.int64) + layout.tags**3
        paths[0] = 0
        for jump in layout.jumps:
            paths += paths[jump]
        of_blocks = paths[layout.owners]
        return np.sort(of_blocks).searchsorted(of_blocks)

    def _find_containers(self) -> Indices:
        """The ranges of each block's nearest containers, not counting those that merely wrap one child."""
        layout = self.layout
        blocks = layout.lasts - layout.firsts
        wraps = blocks <= 1
        wraps[layout.parents[blocks == blocks[layout.parents]]] = True
        steps = np.where(wraps, layout.parents, np.arange(len(blocks)))
        for _ in layout.jumps:
            steps = steps[steps]
        above = steps[layout.parents]
        found = [steps[layout.owners]]
        while len(found) < _CONTAINERS:
            found.append(above[found[-1]])
        return np.array([layout.firsts, layout.lasts]).take(np.array(found), axis=1)

    def _notices(self) -> Mask:
        """Which blocks hold the sign of a copyright line or an editor's credit."""
        text = self.layout.squeezed
        found = np.zeros(len(self._starts), np.bool_)
        for sign in _NOTICES + _CHINESE_NOTICES if b"\xe7" in text else _NOTICES:
            place = text.find(sign)
            while place >= 0:
                block = self._starts.searchsorted(place) - 1
                found[block], place = True, text.find(sign, self._ends[block])
        return found

    def _find_headline(self, title: str) -> tuple[int, bool]:
        """The block that heads the content, and whether the page's title holds its text."""
        lengths, texts = self.layout.lengths, self.texts
        wanted = squeeze(title[:500].encode()).lower()
        scores = (self.block_bits & _H1).astype(np.bool_) * (0.45 - 0.2 * self._link_shares)
        fitting = ((lengths <= len(wanted)) & (lengths >= len(wanted) / 5)).nonzero()[0]
        matches = [block for block in fitting.tolist() if texts[block].replace(MARK, b"").lower() in wanted]
        for block in matches:
            weight = 0.5 if self._link_shares.item(block) else 1
            scores[block] += weight * lengths.item(block) / len(wanted) + 0.2 * self._in_heading.item(block)
        headline = int(scores.argmax()) if len(scores) else 0
        return headline, headline in matches


def _log_sums(quantities: list[NDArray[np.generic]], ranges: Indices) -> Floats:
    """The logarithm of each quantity's sum over each range of blocks. Any ratio of sums is linear in these."""
    totals = np.zeros((len(quantities), ranges.shape[-1] + 1), np.float32)
    np.array(quantities, np.float32).cumsum(axis=1, out=totals[:, 1:])
    sums: Floats = totals.take(ranges[1], axis=1)
    sums -= totals.take(ranges[0], axis=1)
    sums += 1
    np.log(sums, out=sums)
    return sums.reshape(-1, ranges.shape[-1])
