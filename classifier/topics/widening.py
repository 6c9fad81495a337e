"""Widening one topic from its description to the vocabulary of the pages that match it.

The description gives each page first odds. Each page is then judged by the other pages that resemble it or are listed
with it (leave-one-out kernel ridge regression), a few times over. No page votes for itself, half of every vote stays
the description's, and nothing is carried over from earlier models, so the topic cannot drift.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.topics.arrays import Floats, Indices, Mask, Table, joined, sigmoid, sums
from classifier.topics.description import Digest
from classifier.topics.relevance import unit_vectors

_MOST_SHARED_TERMS = 3000
_ROUNDS = 6
_ANCHORING = 0.5
_GIVEN_NOISE, _GUESSED_NOISE, _IGNORED = 0.5, 1.0, 1e3
_RESEMBLANCE_STRENGTH = 12.0  # at most, in log-odds, between the typical page off topic and the typical page on it
_TOPICAL_LISTING = 0.22  # a list with a greater share of relevant pages speaks for the rest
_USUAL_LIKENESS, _ORDINARY_LIKENESS = 0.12, 0.03  # cosines: of two pages on one topic, and of any two
_CONTRAST_BOUNDARY = 0.6  # past the middle, as a crawl meets more kinds of page than the counter-examples show
_SHARPNESS, _TRUST, _CONSTANT, _LEAST_VARIANCE = 1.6, 3.5, 0.1, 0.002
_MARGIN = 5.0


class _Caution(NamedTuple):
    pages: int  # the confident pages that it takes for votes to count in full
    off_topic: float  # the most votes that an off-topic page gets; else a crawl of relevant pages would be cut in two
    listing_strength: float


_USUAL_CAUTION, _AFTER_CONTRAST = _Caution(8, 0.27, 10.0), _Caution(30, 0.4, 5.0)


class Space:
    """Pages as unit vectors, and their cosines. The fetched ones come first."""

    def __init__(self, pages: Sequence[Digest], fetched: int, listings: Floats | None) -> None:
        self.size, self.fetched = len(pages), fetched
        self.listings = np.zeros((fetched, fetched)) if listings is None else listings
        all_terms = joined([page.terms for page in pages], np.uint32)
        terms, self._columns, spread = np.unique(all_terms, return_inverse=True, return_counts=True)
        # The root, because in a crawl that is going well the topic's own terms are the common ones.
        rarities = np.sqrt(np.log((self.size + 10) / (spread + 1)))
        self.rarity = Table(terms, rarities.astype(np.float32))
        self.unseen_rarity = float(np.sqrt(np.log(self.size + 10)))
        self._rows, self._values = unit_vectors(pages, rarities[self._columns])

        shared = (-spread).argsort(kind="stable")[: min(_MOST_SHARED_TERMS, np.count_nonzero(spread > 1))]
        places = np.full(len(terms), len(shared))
        places[shared] = np.arange(len(shared))
        matrix = np.zeros((self.size, len(shared) + 1), np.float32)
        matrix[self._rows, places[self._columns]] = self._values
        matrix[:, -1] = 0
        self.cosines = (matrix @ matrix.T).astype(np.float64)
        np.fill_diagonal(self.cosines, 1)

    def term_weights(self, coefficients: Floats) -> Floats:
        """The sum of the pages' vectors, each times its coefficient."""
        return sums(self._columns, self._values * coefficients[self._rows], len(self.rarity.keys))


class TopicFit:
    """One topic's log-odds for every page of a space, and the coefficients that extend them to other pages."""

    def __init__(self, space: Space, stated: Floats, examples: Indices, counter_examples: Indices) -> None:
        self.space = space
        self.logits = stated.copy()
        self.coefficients = np.zeros(space.size)
        self.bias = 0.0
        self._caution = _USUAL_CAUTION
        self._labels = np.full(space.size, np.nan)
        self.label(examples, counter_examples)

    def label(self, relevant: Indices, irrelevant: Indices) -> None:
        self._labels[relevant], self._labels[irrelevant] = 1, 0

    def add_examples(self, strength: float) -> None:
        examples, others = (self._labels == 1).nonzero()[0], (self._labels == 0).nonzero()[0]
        if min(len(examples), len(others)) >= 3:
            self._contrast(np.concatenate([examples, others]), strength)
        elif len(examples):
            self._resemble(examples, strength)

    def _contrast(self, given: Indices, strength: float) -> None:
        """Ridge regression, scaled by how well it tells the given pages apart when each is left out."""
        labels = self._labels[given]
        inverse = np.linalg.inv(self.space.cosines[np.ix_(given, given)] + _GIVEN_NOISE * np.eye(len(given)))
        coefficients = inverse @ labels
        left_out = _left_out(inverse, labels)
        low, high = _means(left_out, labels)
        variance = (left_out[labels == 1].var() + left_out[labels == 0].var()) / 2 + _LEAST_VARIANCE
        if high - low < 0.05:
            self._resemble(given[labels == 1], strength)
            return
        slope = strength * min((high - low) / variance, _RESEMBLANCE_STRENGTH / (high - low))
        self._add(given, slope * coefficients, -slope * (low + _CONTRAST_BOUNDARY * (high - low)))
        self._caution = _AFTER_CONTRAST

    def _resemble(self, examples: Indices, strength: float) -> None:
        """Even odds lie between an ordinary page's likeness to the examples and theirs to one another."""
        cosines, count = self.space.cosines, len(examples)
        likeness = cosines[: self.space.fetched, examples].mean(axis=1)
        guess = max(_USUAL_LIKENESS, float(np.quantile(likeness, 0.9)) if len(likeness) else 0)
        mutual = (cosines[np.ix_(examples, examples)].sum() - count + 2 * guess) / (count * (count - 1) + 2)
        ordinary = min(float(np.quantile(likeness, 0.2)) if len(likeness) else _ORDINARY_LIKENESS, 0.6 * mutual)
        slope = strength * _RESEMBLANCE_STRENGTH / 2 / (mutual - ordinary)
        self._add(examples, np.full(count, slope / count), -slope * (ordinary + mutual) / 2)

    def widen(self, candidates: Mask) -> None:
        """Let the fetched pages vote on one another. Those that are not `candidates` have no vote."""
        space, fetched = self.space, self.space.fetched
        if candidates.sum() < 4:
            return
        labelled = ~np.isnan(self._labels)
        noise = np.where(labelled, _GIVEN_NOISE, _IGNORED)
        noise[:fetched][candidates] = _GUESSED_NOISE
        kernel = space.cosines + _CONSTANT + np.diag(noise)
        by_text = by_both = np.linalg.inv(kernel)
        is_listed = space.listings.diagonal() > 0
        if is_listed.any():
            kernel[:fetched, :fetched] += space.listings
            by_both = np.linalg.inv(kernel)
        fellows = space.listings * candidates * (1 - np.eye(fetched))
        fellows /= fellows.sum(axis=1, keepdims=True) + 3

        first = self.logits[:fetched].copy()
        anchor = beliefs = sigmoid(first * _SHARPNESS)
        targets = np.nan_to_num(self._labels)
        for _ in range(_ROUNDS):
            targets[:fetched] = _ANCHORING * anchor + (1 - _ANCHORING) * beliefs
            left_out = np.where(is_listed, _left_out(by_both, targets)[:fetched], _left_out(by_text, targets)[:fetched])
            low, high = _means(left_out[candidates], beliefs[candidates])
            low = min(low, self._caution.off_topic)
            gap = max(0.0, high - low)
            support = min(1.0, (beliefs[candidates] ** 2).sum() / self._caution.pages)
            earned = _TRUST * gap / (left_out[candidates].var() + _LEAST_VARIANCE)
            slope = support * min(earned, _RESEMBLANCE_STRENGTH / (gap + 1e-9))
            logits = first + slope * (left_out - (low + high) / 2)
            logits += self._caution.listing_strength * np.maximum(0, fellows @ (beliefs - _TOPICAL_LISTING))
            beliefs = sigmoid(logits)

        # A new page is scored without its lists, so its vocabulary has to stand in for them.
        targets[:fetched] = np.where(is_listed, beliefs, targets[:fetched])
        coefficients = slope * by_text @ targets
        self._add(np.arange(space.size), coefficients, _CONSTANT * coefficients.sum() - slope * (low + high) / 2)
        self.logits[:fetched] = logits

    def obey_labels(self) -> None:
        """Move the labelled pages that are on the wrong side, and with them the pages like them."""
        signs = 2 * self._labels - 1
        wrong = (signs * self.logits < 0).nonzero()[0]
        shortfalls = np.clip(_MARGIN * signs[wrong] - self.logits[wrong], -2 * _MARGIN, 2 * _MARGIN)
        # Only what sets them apart from pages at large should count.
        to_others = self.space.cosines[: self.space.fetched, wrong]
        common = min(float(np.median(to_others)), 0.5) if to_others.size > 1 else 0.0
        kernel = self.space.cosines[np.ix_(wrong, wrong)]
        coefficients = np.linalg.solve(kernel + 0.1 * np.eye(len(wrong)), shortfalls) / (1 - common)
        self._add(wrong, coefficients, -common * coefficients.sum())

    def _add(self, pages: Indices, coefficients: Floats, bias: float) -> None:
        self.coefficients[pages] += coefficients
        self.bias += float(bias)
        self.logits += self.space.cosines[:, pages] @ coefficients + bias


def _left_out(inverse: Floats, targets: Floats) -> Floats:
    """What ridge regression on all the other pages predicts for each."""
    return np.asarray(targets - inverse @ targets / inverse.diagonal())


def _means(values: Floats, beliefs: Floats) -> tuple[float, float]:
    """The mean value of the pages off topic, and of those on it."""
    off, on = (float(values @ weights / (weights.sum() + 1e-9)) for weights in (1 - beliefs, beliefs))
    return off, on
