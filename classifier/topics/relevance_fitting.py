"""Learning the page model from a description and a sample of pages that nobody has labelled.

The description gives each page first odds. Each page is then judged by the other pages that resemble it or are listed
with it (leave-one-out kernel ridge regression), a few times over. No page votes for itself, half of every vote stays
the description's, and nothing is carried over from earlier models, so the topic cannot drift.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from classifier.topics.arrays import Floats, Indices, Keys, Mask, Table, joined, sigmoid, sums
from classifier.topics.description import Description, Digest
from classifier.topics.relevance import Relevance, agreed_densities, densities, unit_vectors

_USUAL_DENSITY = 0.0065  # of five keywords, on a page that is barely on topic
_HUB_PENALTY = 12.0
_MOST_SHARED_TERMS = 3000
_ROUNDS = 4
_ANCHORING = 0.5
_GIVEN_NOISE, _GUESSED_NOISE, _IGNORED = 0.5, 1.0, 1e3
_RESEMBLANCE_STRENGTH = 12.0  # log-odds between the typical page off topic and the typical page on it
_LISTING_STRENGTH, _TOPICAL_LISTING = 10.0, 0.25
_MARGIN = 3.0
_SUP = 8
_OFF_TOPIC = 0.27
_XP = 0.6
_XS = 1
_XO=.4
_XH=0
_XC = 0
_XK = 12
_TRUST = 2.5
_KS = 1.5
_SH = 1.6
_HALF = 2
_AD = 0.4
_CERTAIN = 10.0


class Mark(NamedTuple):
    """A user's word on a fetched page."""

    digest: Digest
    relevant: bool


def fit_relevance(
    description: Description,
    digests: Sequence[Digest] = (),
    keys: Keys | None = None,
    listings: Floats | None = None,
    marks: Mapping[int, Mark] | None = None,
) -> Relevance:
    """With no digests, the model is that of the description alone.

    `keys` name the pages and `marks` go by key. `listings` says, for each pair of pages, how far they share lists.
    """
    marks = marks or {}
    stated = [digest for pages in description.examples + description.counter_examples for digest in pages]
    pages = [*digests, *stated, *(mark.digest for mark in marks.values())]
    space = _Space(pages, len(digests), listings)
    model = _stated_model(description, digests, space)
    odds = sum(model.stated_evidence(pages).values(), np.zeros((len(pages), 1)))
    marked = np.arange(len(pages) - len(marks), len(pages))
    approved = np.array([mark.relevant for mark in marks.values()], np.bool_)
    sizes = [len(pages) for pages in description.examples + description.counter_examples]
    given = np.split(np.arange(len(digests), len(digests) + len(stated)), np.cumsum(sizes)[:-1])
    topics = range(len(description.names))

    fits = [_TopicFit(space, odds[:, topic], given[topic], given[len(topics) + topic]) for topic in topics]
    for fit, strength in zip(fits, _strengths(description), strict=True):
        fit.add_examples(strength)
    # A page marked as relevant belongs to the topic that it fits best, and one marked otherwise to none.
    best = np.argmax([fit.logits[marked] for fit in fits], axis=0)
    for topic, fit in enumerate(fits):
        fit.label(marked[approved & (best == topic)], marked[~approved])
        if model.keyword_strength[topic] or description.examples[topic]:
            fit.widen(
                np.array([bool(p.words) and not (p.is_hub and model.hub_penalty[topic]) for p in digests], np.bool_)
            )
        fit.obey_labels()

    model.bias = np.array([fit.bias for fit in fits])
    model.vocabulary = np.stack([space.term_weights(fit.coefficients) for fit in fits], axis=1).astype(np.float32)
    logits = np.stack([fit.logits for fit in fits], axis=1)
    verdicts = np.where(approved[:, None], np.where(best[:, None] == topics, _CERTAIN, logits[marked]), -_CERTAIN)
    named = np.concatenate([np.fromiter(marks, np.int64), keys if keys is not None else np.zeros(0, np.int64)])
    unique, first = np.unique(named, return_index=True)
    model.settled = Table(unique, np.concatenate([verdicts, logits])[first].astype(np.float32))
    return model


def _strengths(description: Description) -> Floats:
    """Keywords, examples and labels say much the same, so each counts for less beside the others."""
    has_examples = [bool(examples) for examples in description.examples]
    kinds = np.array([(description.weights > 0).any(axis=0), has_examples, description.uses_labels]).sum(axis=0)
    return np.asarray(kinds**-0.5)


def _stated_model(description: Description, digests: Sequence[Digest], space: "_Space") -> Relevance:
    positive = np.maximum(description.weights, 0)
    counts = np.count_nonzero(positive, axis=0)
    weights = description.weights / np.where(counts, positive.sum(axis=0) / np.maximum(counts, 1), 1)
    content = [digest for digest in digests if not digest.is_hub]
    if content and len(weights):
        # A keyword that is everywhere says less. The total stays the same.
        usage = densities(content, np.eye(len(weights))).mean(axis=0) + 2e-4
        rarer = np.maximum(weights, 0) / np.sqrt(usage)[:, None]
        rarer *= usage @ np.maximum(weights, 0) / (usage @ rarer + 1e-12)
        weights = np.where(weights > 0, rarer, weights)

    # Some topics repeat their keywords far more than others. Even odds lie near half of what the best pages show.
    usual = _USUAL_DENSITY * (np.maximum(counts, 1) / 5) ** 0.3
    density = agreed_densities(content, np.maximum(weights, 0)) + 2e-4
    on_topic = density**2 / (density**2 + usual**2)
    typical = np.exp(((on_topic * np.log(density)).sum(axis=0) + 2 * np.log(2 * usual)) / (on_topic.sum(axis=0) + 2))
    even = usual ** (1 - _AD) * (typical / _HALF) ** _AD

    strengths = _strengths(description)
    wants_hubs = [sum(page.is_hub for page in pages) > len(pages) / 10 for pages in description.examples]
    trusts_labels = description.uses_labels & (strengths == 1)
    return Relevance(
        keyword_weights=weights,
        even_density=even,
        keyword_strength=_KS * strengths * (counts > 0),
        label_strength=strengths * description.uses_labels,
        hub_penalty=_HUB_PENALTY * ~(trusts_labels | wants_hubs),
        bias=np.zeros(len(strengths)),
        rarity=space.rarity,
        unseen_rarity=space.unseen_rarity,
        vocabulary=np.zeros((len(space.rarity.keys), len(strengths))),
        settled=Table(),
    )


class _Space:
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


class _TopicFit:
    """One topic's log-odds for every page of a space, and the coefficients that extend them to other pages."""

    def __init__(self, space: _Space, stated: Floats, examples: Indices, counter_examples: Indices) -> None:
        self.space = space
        self.logits = stated.copy()
        self.coefficients = np.zeros(space.size)
        self.bias = 0.0
        self.contrasted = False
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
        inverse = np.linalg.inv(self.space.cosines[np.ix_(given, given)] + _XC + _GIVEN_NOISE * np.eye(len(given)))
        coefficients = inverse @ labels
        left_out = labels - coefficients / inverse.diagonal()
        low, high = _means(left_out, labels)
        variance = (left_out[labels == 1].var() + left_out[labels == 0].var()) / 2 + 0.002
        if high - low < 0.05:
            self._resemble(given[labels == 1], strength)
            return
        slope = strength * min((high - low) / variance, _XK / (high - low))
        self._add(given, slope * coefficients, slope * (_XC * coefficients.sum() - low - _XP * (high - low)))
        self.contrasted = True

    def _resemble(self, examples: Indices, strength: float) -> None:
        """Even odds lie between an ordinary page's likeness to the examples and theirs to one another."""
        cosines, count = self.space.cosines, len(examples)
        likeness = cosines[: self.space.fetched, examples].mean(axis=1)
        mutual = (cosines[np.ix_(examples, examples)].sum() - count + 2 * 0.17) / (count * (count - 1) + 2)
        ordinary = min(float(np.quantile(likeness, 0.2)) if len(likeness) else 0.03, mutual / 2)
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
        constant = 0.1
        kernel = space.cosines + constant + np.diag(noise)
        kernel[:fetched, :fetched] += space.listings
        inverse = np.linalg.inv(kernel)
        fellows = space.listings * candidates * (1 - np.eye(fetched))
        fellows /= fellows.sum(axis=1, keepdims=True) + 3

        first = self.logits[:fetched].copy()
        anchor = beliefs = sigmoid(first * _SH)
        targets = np.nan_to_num(self._labels)
        for _ in range(_ROUNDS):
            targets[:fetched] = _ANCHORING * anchor + (1 - _ANCHORING) * beliefs
            coefficients = inverse @ targets
            left_out = (targets - coefficients / inverse.diagonal())[:fetched]
            low, high = _means(left_out[candidates], beliefs[candidates])
            low = min(low, _OFF_TOPIC if not self.contrasted else _XO)
            if self.contrasted and _XH: high=max(high,(targets - coefficients / inverse.diagonal())[self._labels==1].mean()*_XH)
            gap = max(0.0, high - low)
            # Resemblance says nothing until there are pages of both kinds, and they differ.
            support = min(1.0, (beliefs[candidates] ** 2).sum() / (30 if self.contrasted else _SUP))
            variance = left_out[candidates].var() + 0.002
            slope = (
                (_XS if self.contrasted else 1)
                * support
                * min(_RESEMBLANCE_STRENGTH / (gap + 1e-9), _TRUST * gap / variance)
            )
            logits = first + slope * (left_out - (low + high) / 2)
            logits += _LISTING_STRENGTH * fellows @ (beliefs - _TOPICAL_LISTING)
            beliefs = sigmoid(logits)

        # A new page is scored without its lists, so its vocabulary has to stand in for them.
        if space.listings.any():
            kernel[:fetched, :fetched] -= space.listings
            targets[:fetched] = beliefs
            coefficients = np.linalg.solve(kernel, targets)
        self._add(
            np.arange(space.size), slope * coefficients, slope * (constant * coefficients.sum() - (low + high) / 2)
        )
        self.logits[:fetched] = logits

    def obey_labels(self) -> None:
        """Move the labelled pages that are on the wrong side, and with them the pages like them."""
        signs = 2 * self._labels - 1
        wrong = (signs * self.logits < 0).nonzero()[0]
        shortfalls = np.clip(_MARGIN * signs[wrong] - self.logits[wrong], -_CERTAIN, _CERTAIN)
        kernel = self.space.cosines[np.ix_(wrong, wrong)] + 0.1 * np.eye(len(wrong))
        self._add(wrong, np.linalg.solve(kernel, shortfalls), 0.0)

    def _add(self, pages: Indices, coefficients: Floats, bias: float) -> None:
        self.coefficients[pages] += coefficients
        self.bias += float(bias)
        self.logits += self.space.cosines[:, pages] @ coefficients + bias


def _means(values: Floats, beliefs: Floats) -> tuple[float, float]:
    """The mean value of the pages off topic, and of those on it."""
    return float(values @ (1 - beliefs) / ((1 - beliefs).sum() + 1e-9)), float(
        values @ beliefs / (beliefs.sum() + 1e-9)
    )
