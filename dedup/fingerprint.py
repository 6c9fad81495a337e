"""The keys under which a page is indexed, and the sketch that tells cheaply how much two pages share.

Every value is the same in each process and on each machine. Indexes hold them: a change needs a new `VERSION`.
"""

import struct
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from simhash import Simhash
from xxhash import xxh3_64_digest

from dedup.document import Analysed, encode
from extractor import Terms

VERSION = 1
KEY_BYTES = 6
# Sizes are in bytes of UTF-8, which weigh an English and a Chinese word about alike.
LEAST_EXACT = 80
LEAST_NEAR = 300

_SIMHASH_TERMS = 24
_BANDS = 3
_BAND_BITS = 21
_PARAGRAPH_KEYS = 3
_LEAST_PARAGRAPH = 60
_SHINGLE_KEYS = 14
_SKETCH_SIZE = 48
_MOST_UNEQUAL = 16  # times as many shingles in one page as in the other


class Fingerprint(NamedTuple):
    """`keys` is a row of six-byte keys, the digest of title and text first. Empty for a page too short to judge."""

    keys: bytes = b""
    sketch: bytes = b""

    @property
    def digest(self) -> bytes:
        return self.keys[:KEY_BYTES]


class StoredText:
    """Lets a page be fingerprinted again from what the store holds."""

    def __init__(self, title: str, text: str, canonical: str | None = None) -> None:
        self.title, self.text, self.canonical = title, text, canonical
        self.terms = Terms(text)


def fingerprint(name: str, page: Analysed) -> Fingerprint:
    """Draw a page's keys: exact digest, address, SimHash bands, structural signature and least shingles."""
    text = encode(page.text)
    if len(text) < LEAST_EXACT:
        return Fingerprint()
    digest = _key(encode(page.title) + b"\n" + text)
    if len(text) < LEAST_NEAR or not page.terms:
        return Fingerprint(digest)
    least = _least_shingles(page.terms)
    # Low bytes make the keys: the high ones of the least hashes are mostly zero.
    shingle_keys = least[:_SHINGLE_KEYS].view(np.uint8).reshape(-1, 8)[:, :KEY_BYTES].tobytes()
    # A canonical link only makes two pages meet. They are verified like any others.
    address = _key(encode(page.canonical or name))
    keys = b"".join([digest, address, *_band_keys(page.terms), *_structure_keys(text), shingle_keys])
    return Fingerprint(keys, least.view("<u4")[1::2].tobytes())


def containment(sketch: bytes, other: bytes) -> float:
    """Estimate the share of the shorter page's shingles that the longer one has too. 0 if they are too unequal."""
    if not sketch or not other:
        return 0.0
    ours, theirs = (struct.unpack(f"<{len(packed) // 4}I", packed) for packed in (sketch, other))
    # Only up to this value do both sketches list every shingle of their page.
    horizon = min(ours[-1], theirs[-1])
    fewer, more = sorted((bisect_right(ours, horizon), bisect_right(theirs, horizon)))
    return len(set(ours).intersection(theirs)) / fewer if fewer * _MOST_UNEQUAL >= more else 0.0


def _key(content: bytes) -> bytes:
    return xxh3_64_digest(content)[:KEY_BYTES]


def _least_shingles(terms: Terms) -> NDArray[np.uint64]:
    """The least distinct hashes, in order."""
    hashes = np.sort(terms.shingles)
    distinct = np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]))
    return distinct[:_SKETCH_SIZE].astype("<u8")


def _band_keys(terms: Terms) -> list[bytes]:
    """Cut the SimHash of the most frequent terms into bands: two hashes within two bits share one.

    Each band is joined with the page's numbers. Thousands of notices on one form have one SimHash and nearly all
    shingles in common, and this is the key that still leads to the right one.
    """
    hashes, counts = np.unique(terms.hashes, return_counts=True)
    frequent = (-counts).argsort(kind="stable")[:_SIMHASH_TERMS]
    features = zip(map(str, hashes[frequent].tolist()), map(int.bit_length, counts[frequent].tolist()), strict=True)
    value = Simhash(features, hashfunc=xxh3_64_digest).value
    numbers = sum(set(terms.hashes[terms.starts_with_digit].tolist()))
    bands = (value >> band * _BAND_BITS & (1 << _BAND_BITS) - 1 for band in range(_BANDS))
    return [_key(b"%d %d %d" % (place, band, numbers)) for place, band in enumerate(bands)]


def _structure_keys(text: bytes) -> list[bytes]:
    """Key the weightiest paragraphs and the outline, in whatever order they stand.

    The outline is read off the text (short lines that lead long ones), so a stored page gives the same keys.
    """
    lines = text.split(b"\n")
    weightiest = sorted(lines, key=len)[-_PARAGRAPH_KEYS:]
    keys = [_key(paragraph) for paragraph in weightiest if len(paragraph) >= _LEAST_PARAGRAPH]
    headings = [line for line, following in pairwise(lines) if len(line) < _LEAST_PARAGRAPH <= len(following)]
    if len(headings) >= 3:
        keys.append(_key(b"\n".join(sorted(headings))))
    return keys
