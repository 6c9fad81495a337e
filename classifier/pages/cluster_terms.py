"""The terms that pages are clustered by, and the words that describe a cluster."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from classifier.pages.folds import Indices
from classifier.pages.hashing import hash_terms
from extractor import Terms, fold

_MOST_TERMS = 35_000
_PARTICLES = frozenset("的了是在和与及或这那也都而对于把被")  # a pair with one of these is seldom a word
_CANDIDATES = 40
_TERMS_SHOWN = 10
_PAIRS_SHOWN = 5
_LONGEST_WORD = 8
_SAME_WORD = 0.7  # a character that adjoins a term this often is part of the same word
_HAN = "[\u3400-\u9fff]"


def shared_terms(texts: Sequence[str]) -> tuple[csr_matrix, list[str]]:
    """Counts (texts x terms) of the most widespread terms that say something, and those terms."""
    counted = [np.unique(hash_terms(Terms(text)), return_counts=True) for text in texts]
    hashes, spread = np.unique(np.concatenate([own for own, _ in counted]), return_counts=True)
    shared = np.sort(hashes[np.argsort(-spread, kind="stable")[: min(np.sum(spread > 1), _MOST_TERMS)]])
    names = np.full(len(shared), "", object)
    padded = np.append(shared, -1)  # for a hash beyond the last
    columns, counts = [], []
    for text, (own, times) in zip(texts, counted, strict=True):
        found = shared.searchsorted(own)
        is_shared = padded[found] == own
        columns.append(found[is_shared].astype(np.int32))
        counts.append(times[is_shared].astype(np.float32))
        if len(unnamed := columns[-1][names[columns[-1]] == ""]):
            terms = Terms(text)
            _, _, places = np.intersect1d(shared[unnamed], hash_terms(terms), return_indices=True)
            names[unnamed] = [terms[place] for place in places.tolist()]
    ends = np.cumsum([0, *map(len, columns)])
    matrix = csr_matrix((np.concatenate(counts), np.concatenate(columns), ends), shape=(len(texts), len(shared)))
    chosen = [column for column, name in enumerate(names) if _says_something(name)]
    return matrix[:, chosen], names[chosen].tolist()


def _says_something(term: str) -> bool:
    return len(term) > 1 and not term[0].isdigit() and term not in ENGLISH_STOP_WORDS and _PARTICLES.isdisjoint(term)


class TermProfile:
    """Which pages use which terms."""

    def __init__(self, counts: csr_matrix, terms: Sequence[str]) -> None:
        self._used = counts.sign()
        self._spread = self._used.getnnz(axis=0)
        self._terms = terms

    def describe(self, rows: Indices, sample: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The telling terms of these pages, and the pairs among them that go together. `sample` is of their text."""
        used, total = self._used[rows], self._used.shape[0]
        spread = used.getnnz(axis=0)
        inside, outside = spread / len(rows), (self._spread - spread + 1) / (total - len(rows) + 2)
        telling = inside * np.log((inside + 1e-9) / (outside + 0.02))
        best = [column for column in np.argsort(-telling, kind="stable")[:_CANDIDATES] if telling[column] > 0]
        words = _whole_words([self._terms[column] for column in best], fold(sample))
        both = (used[:, best].T @ used[:, best]).toarray()
        # How many more pages have both than chance would give.
        excess = both - np.outer(both.diagonal(), both.diagonal()) / len(rows)
        together: list[tuple[str, str]] = []
        for a, b in sorted(combinations(words, 2), key=lambda pair: -excess[pair]):
            if both[a, b] > 1 and excess[a, b] >= 0 and not any({words[a], words[b]} & {*pair} for pair in together):
                together.append((words[a], words[b]))
        return list(words.values())[:_TERMS_SHOWN], together[:_PAIRS_SHOWN]


def _whole_words(terms: list[str], text: str) -> dict[int, str]:
    """Words by the place of their term. Chinese terms are pairs of characters: 算机 becomes 计算机, and only once."""
    words: dict[int, str] = {}
    for place, term in enumerate(terms):
        if not re.match(_HAN, term):
            words[place] = term
        elif not any(term in word for word in words.values()) and (word := _grown(term, text)) not in words.values():
            words[place] = word
    return words


def _grown(word: str, text: str) -> str:
    while len(word) < _LONGEST_WORD:
        starts = [found.start() for found in re.finditer(word, text)]
        longer = Counter(text[start + shift : start + shift + len(word) + 1] for start in starts for shift in (-1, 0))
        best, count = max(longer.items(), key=lambda item: item[1] * _is_han(item[0]), default=("", 0))
        if not _is_han(best) or len(best) <= len(word) or count < max(_SAME_WORD * len(starts), 2):
            break
        word = best
    return word


def _is_han(text: str) -> bool:
    return re.fullmatch(f"{_HAN}+", text) is not None
