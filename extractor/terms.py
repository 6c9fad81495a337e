"""A text's terms as arrays. A crawl compares and counts them, and has no need of a string for each."""

import numpy as np
from numpy.typing import NDArray

from extractor.tokens import spaced_terms

Hashes = NDArray[np.uint64]

TERM_BYTES = 24  # a longer term is known by its start
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_HALF = np.uint64(32)
# By a term's length, the part of a window that it fills.
_MASKS = (np.tri(TERM_BYTES + 1, TERM_BYTES, -1, np.uint8) * 255).view("<u8")


class Terms:
    """The terms of `tokenize`, in order. Their hashes are the same on every machine, and stored data holds them.

    >>> terms = Terms("A lease is a contract")
    >>> len(terms), terms[1], len(set(terms.hashes))
    (5, 'lease', 4)
    """

    def __init__(self, text: str) -> None:
        spaced = np.frombuffer(b" %b " % spaced_terms(text), np.uint8)
        is_kept = spaced != ord(" ")
        is_kept[1:] |= is_kept[:-1]
        is_kept[0] = True
        row = spaced[is_kept]
        self._spaces = (row == ord(" ")).nonzero()[0]  # one before each term, and one after the last
        self._row = row.tobytes() + bytes(TERM_BYTES)
        windows = np.ndarray(len(row), f"V{TERM_BYTES}", self._row, offset=1, strides=(1,))
        words = windows[self._spaces[:-1]].view("<u8").reshape(-1, len(_MIXERS))
        # Of the bytes that start at each term: about four English words or five Chinese characters.
        self.shingles = _mixed(words)
        words &= _MASKS.take(self._spaces[1:] - self._spaces[:-1] - 1, axis=0, mode="clip")
        self.hashes = _mixed(words)

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, place: int) -> str:
        term: bytes = self._row[self._spaces.item(place) + 1 : self._spaces.item(place + 1)]
        return term.decode()

    @property
    def starts_with_digit(self) -> NDArray[np.bool_]:
        initials: NDArray[np.uint8] = np.frombuffer(self._row, np.uint8, offset=1)[self._spaces[:-1]]
        return initials <= ord("9")


def _mixed(words: Hashes) -> Hashes:
    hashes: Hashes = (words ^ (words >> _HALF)) @ _MIXERS
    hashes ^= hashes >> _HALF
    hashes *= _MIXERS[0]
    return hashes
