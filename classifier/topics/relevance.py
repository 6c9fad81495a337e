"""The page model: how likely a page is to belong to each topic."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classifier.topics.arrays import Floats, Ids, Indices, Keys, Table, find, joined, logit, owners, sigmoid, sums
from classifier.topics.description import Digest

THRESHOLD = 0.5

_PADDING_WORDS = 100  # keeps one mention in a few words from looking like a treatise
_LOWEST, _HIGHEST = -1.5, 2.0  # keywords can be missing from a relevant page, and stuffed into another
_NEGATIVE_STRENGTH = 16.0
_LONE_DISCOUNT, _USUAL_MAIN_SHARE = 0.5, 0.6


class Relevance(Struct, array_like=True):
    """A page's log-odds are a sum over its keywords, its vocabulary, its label and its being a hub.

    Arrays have a last axis of topics.
    """

    keyword_weights: Floats  # a row per phrase
    even_density: Floats  # the density of keywords that speaks neither for nor against a page
    keyword_strength: Floats
    label_strength: Floats
    hub_penalty: Floats
    bias: Floats
    rarity: Table
    unseen_rarity: float
    vocabulary: Floats  # a row per key of `rarity`
    # Log-odds of the pages that the model was fitted to, by key. These also weigh the lists that a page is on.
    settled: Table

    def scores(self, digests: Sequence[Digest], keys: Keys | None = None) -> Floats:
        """From 0 to 1: a row per page and a column per topic."""
        logits = sum(self.evidence(digests).values(), np.zeros((len(digests), 1)))
        if keys is not None:
            places, found = find(self.settled.keys, keys)
            logits[found] = self.settled.values[places[found]]
        logits[[not digest.words for digest in digests]] = -np.inf
        return sigmoid(logits)

    def evidence(self, digests: Sequence[Digest]) -> dict[str, Floats]:
        """The parts of the log-odds."""
        rows, _, contributions = self.term_contributions(digests)
        vocabulary = np.stack([sums(rows, topic, len(digests)) for topic in contributions.T], axis=1)
        return {**self.stated_evidence(digests), "vocabulary": vocabulary + self.bias}

    def stated_evidence(self, digests: Sequence[Digest]) -> dict[str, Floats]:
        """The parts that come straight from the user's description, to which learning is anchored."""
        rates = mention_rates(digests, len(self.keyword_weights))
        positive, negative = densities(rates, self.keyword_weights), rates @ np.maximum(-self.keyword_weights, 0)
        keywords = np.clip(np.log(positive / self.even_density + 1e-9), _LOWEST, _HIGHEST)
        labels = np.clip(logit(np.array([digest.label_chance for digest in digests])), -6, 6)
        return {
            "keywords": self.keyword_strength * keywords,
            "negative keywords": -_NEGATIVE_STRENGTH * negative / (negative + positive + self.even_density),
            "label": np.outer(labels, self.label_strength),
            "hub": -np.outer([digest.is_hub for digest in digests], self.hub_penalty),
        }

    def term_contributions(self, digests: Sequence[Digest]) -> tuple[Indices, Ids, Floats]:
        """For each term of each page: the page, the term, and what it adds to the log-odds."""
        terms = joined([digest.terms for digest in digests], np.uint32)
        places, found = find(self.rarity.keys, terms)
        rarities = np.full(len(terms), self.unseen_rarity)
        places = places[found]
        rarities[found] = self.rarity.values[places]
        rows, values = unit_vectors(digests, rarities)
        return rows[found], terms[found], values[found, None] * self.vocabulary[places]


def mention_rates(digests: Sequence[Digest], phrases: int) -> Floats:
    """Mentions per word: a row per page and a column per phrase."""
    mentions = np.array([digest.mentions for digest in digests]).reshape(len(digests), phrases)
    words = np.array([digest.words for digest in digests])
    return np.asarray(mentions / (words[:, None] + _PADDING_WORDS))


def densities(rates: Floats, weights: Floats) -> Floats:
    """Of each topic's positive keywords. A page's main one counts for less: alone, it may be meant in another sense."""
    weights = np.maximum(weights, 0)
    main = np.stack([(rates[:, own > 0] * own[own > 0]).max(axis=1, initial=0) for own in weights.T], axis=1)
    discount = _LONE_DISCOUNT * np.clip((np.count_nonzero(weights, axis=0) - 1) / 3, 0, 1)
    return np.asarray((rates @ weights - discount * main) / (1 - discount * _USUAL_MAIN_SHARE))


def unit_vectors(digests: Sequence[Digest], rarities: Floats) -> tuple[Indices, Floats]:
    """For each term of each page: the page, and the term's TF-IDF weight in it."""
    rows = owners([digest.terms for digest in digests])
    values = (1 + np.log(joined([digest.counts for digest in digests], np.float64))) * rarities
    return rows, values / np.sqrt(sums(rows, values * values, len(digests)))[rows]
