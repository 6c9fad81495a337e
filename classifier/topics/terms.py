"""Terms as 32-bit numbers, the same on every machine."""

from collections.abc import Collection

import numpy as np
from Stemmer import Stemmer
from xxhash import xxh32_intdigest

from classifier.topics.arrays import Ids, Mask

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
        says_little = term in _stop_words or term.isdigit() or not _PARTICLES.isdisjoint(term)
        number = self[term] = xxh32_intdigest(_stem(term).encode()) & ~1 | says_little
        return number


_number = _Numbering().__getitem__


def term_ids(terms: Collection[str]) -> Ids:
    """Number terms by their stems. Stop words and figures get odd numbers."""
    return np.fromiter(map(_number, terms), np.uint32, len(terms))


def telling(ids: Ids) -> Mask:
    """Which of these terms are neither stop words nor figures."""
    return np.asarray(ids & 1 == 0)
