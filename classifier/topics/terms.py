"""Terms as 32-bit numbers, the same on every machine."""

from collections.abc import Collection

import numpy as np
from Stemmer import Stemmer
from xxhash import xxh32_intdigest

from classifier.topics.arrays import Ids, Mask
from extractor.terms import TERM_BYTES, Terms

_REMEMBERED_TERMS = 200_000
_STOP_WORDS = """
    a about after all also although am an and any are as at be because been before being between both but by can could
    did do does during each for from had has have he her here him his how however i if in into is it its may me might
    more most much must my no nor not of on one only or other our out over she should since so some such than that the
    their them then there these they this those though through to under until up us very was we were what when where
    whether which while who whom will with within would you your s t
"""
_stem = Stemmer("english", 0).stemWord
_stop_words = frozenset(_STOP_WORDS.split())
_PARTICLES = frozenset("的了是在和与这也而就")


class _Numbering(dict[str, int]):
    """Remembers each term's number, so that Python runs once a term and not once a token."""

    def __missing__(self, term: str) -> int:
        if len(self) >= _REMEMBERED_TERMS:
            self.clear()
        start = term.encode()[:TERM_BYTES].decode(errors="ignore")
        says_little = start in _stop_words or start.isdigit() or not _PARTICLES.isdisjoint(start)
        number = self[term] = xxh32_intdigest(_stem(start).encode()) & ~1 | says_little
        return number


_number = _Numbering().__getitem__
# A slot has part of a term's hash above the term's number.
_SLOT_SHIFT, _HALF = 46, 32
_lately = np.zeros(1 << 64 - _SLOT_SHIFT, np.uint64)


def term_ids(terms: Collection[str]) -> Ids:
    """Number terms by their stems. Stop words and figures get odd numbers."""
    return np.fromiter(map(_number, terms), np.uint32, len(terms))


def text_ids(terms: Terms, most: int) -> Ids:
    """`term_ids` of a text's first terms, with no Python run for those that were met lately."""
    hashes = terms.hashes[:most]
    slots, checks = (hashes >> _SLOT_SHIFT).view(np.int64), (hashes | 1) << _HALF
    ids = _lately[slots] ^ checks
    if len(unknown := (ids >> _HALF).nonzero()[0]):
        ids[unknown] = term_ids([terms[place] for place in unknown.tolist()])
        _lately[slots[unknown]] = checks[unknown] | ids[unknown]
    return ids.astype(np.uint32)


def telling(ids: Ids) -> Mask:
    """Which of these terms are neither stop words nor figures."""
    return np.asarray(ids & 1 == 0)
