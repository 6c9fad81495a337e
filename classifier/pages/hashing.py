"""Features as 32-bit hashes, so that counting and looking them up are array operations.

Saved models hold these hashes: what a function here returns for an input may never change.
"""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from extractor import Terms

Hashes = NDArray[np.uint32]

NOTHING: Hashes = np.zeros(0, np.uint32)
MIXER = np.uint32(0x9E3779B1)
_NUMBER = 1
_ONE_DIGIT = bytes.maketrans(b"123456789", b"000000000")


def hash_names(names: Iterable[str]) -> Hashes:
    """Hash each word of a few names, with all digits alike."""
    spelled = " ".join(names).encode(errors="replace").translate(_ONE_DIGIT)
    return np.fromiter(map(crc32, spelled.split()), np.uint32)


def hash_terms(terms: Terms, most: int | None = None) -> Hashes:
    """Hash the first terms of a text, with all numbers alike: that a page names one says more than which."""
    hashes = (terms.hashes[:most] >> np.uint64(32)).astype(np.uint32)
    hashes[terms.starts_with_digit[:most]] = _NUMBER
    return hashes


def code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def runs(hashes: Hashes, *lengths: int) -> Hashes:
    """One hash for each run of neighbours that has one of these lengths."""
    by_length = [hashes]
    for offset in range(1, max(lengths)):
        by_length.append(by_length[-1][:-1] * MIXER + hashes[offset:])
    return np.concatenate([by_length[length - 1] for length in lengths])
