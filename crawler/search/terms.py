"""Text as 64-bit keys, one for each word and one for each character of a script without spaces.

A word's key is the hash of its stem. A character's key holds that character above the next one, so all uses of
one character form a range of keys, and phrases of any length need no dictionary.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from extractor import tokenize

Keys = NDArray[np.uint64]

STEMMER_VERSION: str = Stemmer.version()

_WORD = 1 << 63
_NEXT_CHARACTER = (1 << 32) - 1
_MOST_KNOWN_KEYS, _LONGEST_KNOWN = 300_000, 40
_stemmer = Stemmer.Stemmer("english", 0)


class Term(NamedTuple):
    """The keys from `low` to `high`, at `offset` from the start of a phrase."""

    low: int
    high: int
    offset: int = 0


Phrase = tuple[Term, ...]


def keys_of(text: str) -> Keys:
    tokens = tokenize(text)
    keys = np.fromiter(map(_known_keys.__getitem__, tokens), np.uint64, len(tokens))
    if text.isascii():
        return keys
    # The last character of a run starts no pair, so it gets a key of its own.
    last = np.where(keys < _WORD, (keys & _NEXT_CHARACTER) << 32, 0).astype(np.uint64)
    following = np.append(keys[1:], np.uint64(0)) >> 32 << 32
    ends = np.flatnonzero((last != 0) & (last != following))
    return np.insert(keys, ends + 1, last[ends])


@lru_cache(maxsize=1024)  # snippets ask about every match
def phrase_of(text: str) -> Phrase:
    terms, follows_pair = [], False
    for offset, key in enumerate(keys_of(text).tolist()):
        if not is_lone_character(key):
            terms.append(Term(key, key, offset))
        elif not follows_pair:
            terms.append(Term(key, key | _NEXT_CHARACTER, offset))
        follows_pair = key < _WORD and not is_lone_character(key)
    return tuple(terms)


def is_lone_character(key: int) -> bool:
    return key < _WORD and not key & _NEXT_CHARACTER


def stem(word: str) -> str:
    return str(_stemmer.stemWord(word))


@cache
def is_unspaced(character: str) -> bool:
    return len(tokenize(character * 3)) > 1


class _KnownKeys(dict[str, int]):
    """Several times quicker than `lru_cache`, and indexing looks up every word."""

    def __missing__(self, token: str) -> int:
        if len(self) >= _MOST_KNOWN_KEYS:
            self.clear()
        if is_unspaced(token[0]):
            key = ord(token[0]) << 32 | (ord(token[1]) if token[1:] else 0)
        else:
            key = xxh3_64_intdigest(stem(token).encode()) | _WORD
        if len(token) <= _LONGEST_KNOWN:
            self[token] = key
        return key


_known_keys = _KnownKeys()
