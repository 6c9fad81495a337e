"""Features as 32-bit hashes, so that counting and looking them up are array operations.

Saved models hold these hashes: what a function here returns for an input may never change.
"""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

NOTHING: Hashes = np.zeros(0, np.uint32)
MIXER = np.uint32(0x9E3779B1)
_ONE_DIGIT = bytes.maketrans(b"123456789", b"000000000")


def hash_names(names: Iterable[str]) -> Hashes:
    """Hash each name as it is."""
    return np.array([crc32(name.encode(errors="replace")) for name in names], np.uint32)


def hash_words(words: Iterable[str]) -> Hashes:
    """Hash words with all digits alike: that a page names a year or a price says more than which."""
    spelled = " ".join(words).encode(errors="replace").translate(_ONE_DIGIT)
    return np.fromiter(map(crc32, spelled.split()), np.uint32)


def code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def runs(hashes: Hashes, length: int) -> Hashes:
    """One hash for each run of `length` neighbours."""
    count = max(len(hashes) - length + 1, 0)
    joined = hashes[:count]
    for offset in range(1, length):
        joined = joined * MIXER + hashes[offset : offset + count]
    return joined
