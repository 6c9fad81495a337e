"""A page cut into blocks, as arrays. A block is a run of text between two block-level tags or line breaks."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extractor import walk
from extractor.walk import MARK, Events, slices, unescaped

Indices = walk.Indices
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]

_SPACES = bytes(range(1, 33))
_NOT_UTF8 = b"\xff"
_TO_SPACE = bytes.maketrans(_SPACES + _NOT_UTF8, b" " * len(_SPACES) + MARK)
_CHINESE_STOP = "。".encode()
# By their first byte in UTF-8: no-break, typographic and wide spaces, and the pilcrow that ends a heading in manuals.
_ODD_SPACES = [
    (b"\xc2", re.compile(rb"\xc2(?:[\x85\xa0]|\xb6(?=\0|$))")),
    (b"\xe1", re.compile(rb"\xe1\x9a\x80")),
    (b"\xe2", re.compile(rb"\xe2(?:\x80[\x80-\x8b\xa8\xa9\xaf]|\x81\x9f)")),
    (b"\xe3", re.compile(rb"\xe3\x80\x80")),
]


def _by_code(values: dict[int, int]) -> NDArray[np.intp]:
    return np.array([values.get(min(code, walk.FIRST_TAG), 0) for code in range(128)], np.intp)


_DEPTH_STEPS = _by_code({walk.FIRST_TAG: 1, walk.CLOSE: -1})
_LINK_STEPS = _by_code({walk.LINK: 1, walk.UNFOLLOWED_LINK: 1, walk.LINK_END: -1})
_CUTS = _by_code({walk.FIRST_TAG: 1, walk.CLOSE: 1, walk.BREAK: 1}).astype(np.bool_)


def squeeze(text: bytes) -> bytes:
    """Text without spaces. Its length in UTF-8 is fair to Chinese, where a character says what three letters do."""
    for lead, spaces in _ODD_SPACES:
        if lead in text:
            text = spaces.sub(b"", text)
    if b"\xe3" in text:
        text = text.replace(_CHINESE_STOP, b".")
    return text.translate(None, _SPACES)


class Layout:
    """The events of a walk, the block-level elements that they open, and the blocks of text between them.

    Elements are numbered in document order. Element 0 is the root and its own parent.
    """

    def __init__(self, events: Events) -> None:
        self.codes, self.details, self.texts = events
        self._marks: Indices = (np.frombuffer(self.texts, np.uint8) == 0).nonzero()[0]
        self._find_elements()
        self._find_blocks()

    def _find_elements(self) -> None:
        steps = _DEPTH_STEPS[self.codes]
        edges = steps.nonzero()[0]
        self.opens: Indices = (steps > 0).nonzero()[0]
        self.tags: Indices = self.codes[self.opens]
        self.event_depths = depths = steps.cumsum()
        self.depths: Indices = depths[self.opens]
        # Sorted by level, each element's opening stands just before its closing.
        paired = edges[(depths - (steps >> 1))[edges].astype(np.int16).argsort(kind="stable")]
        self._by_level = self.depths.astype(np.int16).argsort(kind="stable")
        self.closes: Indices = np.empty_like(self.opens)
        self.closes[self._by_level] = paired[1::2]
        self._event_keys = depths * len(depths) + np.arange(len(depths))
        self._level_keys = self._event_keys[paired[2::2]]
        self.parents = self.element_at(self.opens - 1)
        # Each element's ancestor 1, 2, 4, ... levels up: any path is covered in a few array steps.
        self.jumps = [self.parents]
        for _ in range(int(self.depths[self._by_level[-1]] - 1).bit_length() - 1):
            self.jumps.append(self.jumps[-1][self.jumps[-1]])

    def _find_blocks(self) -> None:
        self.squeezed = squeeze(self.texts)
        # Where each event's text starts in `squeezed`.
        self.offsets: Indices = (np.frombuffer(self.squeezed, np.uint8) == 0).nonzero()[0]
        lengths = self.offsets[1:] - self.offsets[:-1] - 1
        cuts = _CUTS[self.codes].nonzero()[0]
        totals = np.add.reduceat(lengths, cuts[:-1])
        filled = totals.nonzero()[0]
        self.starts: Indices = cuts[filled]
        self.ends: Indices = cuts[1:][filled]
        self.owners = self.element_at(self.starts)
        self.lengths: Floats = totals[filled].astype(np.float32)
        self.link_steps: Indices = _LINK_STEPS[self.codes]
        self.linked_lengths = self.per_block(lengths * (self.link_steps[:-1].cumsum() > 0))
        # An element holds the blocks from its first up to, but not including, its last.
        self.firsts: Indices = self.starts.searchsorted(self.opens)
        self.lasts: Indices = self.starts.searchsorted(self.closes)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def link_events(self) -> Indices:
        return (self.link_steps > 0).nonzero()[0]

    @cached_property
    def link_targets(self) -> bytes:
        """The href of each of `link_events`, and a mark after it."""
        return unescaped(MARK.join([*self.details.some(self.link_events), b""]).replace(b'"', b""))

    def element_at(self, events: Indices) -> Indices:
        """The innermost element that is open after each event."""
        places: Indices = self._level_keys.searchsorted(self._event_keys[events], "right")
        return self._by_level[places]

    def per_block(self, values: NDArray[Any]) -> Floats:
        """Sum a value of events over each block and the textless events after it."""
        sums: Floats = np.add.reduceat(values, self.starts, dtype=np.float32)
        return sums

    def inherited(self, bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Each element's bits joined with those of all its ancestors."""
        for jump in self.jumps:
            bits = bits | bits[jump]
        return bits

    def marked_text(self, start: int, end: int) -> memoryview:
        """The text of a range of events as written, with a mark for each. The last event has none."""
        return memoryview(self.texts)[self._marks.item(start) : self._marks.item(end)]

    def raw_text(self, start: int, end: int) -> str:
        return self.marked_text(start, end).tobytes().replace(MARK, b"").decode(errors="replace")

    def block_texts(self, blocks: Indices | slice) -> list[str]:
        """The text of some blocks, with single spaces."""
        texts = slices(self.texts, self._marks[self.starts[blocks]], self._marks[self.ends[blocks]])
        joined = _NOT_UTF8.join(texts).translate(_TO_SPACE, MARK)
        for lead, spaces in _ODD_SPACES:
            if lead in joined:
                joined = spaces.sub(b" ", joined)
        # Dropping each space that follows another as an array costs a fraction of splitting into words.
        array = np.frombuffer(b" " + joined, np.uint8)
        is_text = array != 32
        single = array[1:][is_text[1:] | is_text[:-1]].tobytes().decode(errors="replace")
        return list(map(str.strip, single.split("\0"))) if joined else []
