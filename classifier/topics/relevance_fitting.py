"""Learning the page model from a description and a sample of pages that nobody has labelled."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from classifier.topics.arrays import Floats, Keys, Table
from classifier.topics.description import Description, Digest
from classifier.topics.relevance import Relevance, densities, mention_rates
from classifier.topics.widening import Space, TopicFit

_USUAL_DENSITY = 0.0065  # of five keywords, on a page that is barely on topic
_ADAPTATION = 0.7  # how far the crawl's own pages move that
_KEYWORD_STRENGTH = 1.5
_HUB_PENALTY = 12.0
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
    space = Space(pages, len(digests), listings)
    model = _stated_model(description, digests, space)
    odds = sum(model.stated_evidence(pages).values(), np.zeros((len(pages), 1)))
    marked = np.arange(len(pages) - len(marks), len(pages))
    approved = np.array([mark.relevant for mark in marks.values()], np.bool_)
    sizes = [len(pages) for pages in description.examples + description.counter_examples]
    given = np.split(np.arange(len(digests), len(digests) + len(stated)), np.cumsum(sizes)[:-1])
    topics = range(len(description.names))

    fits = [TopicFit(space, odds[:, topic], given[topic], given[len(topics) + topic]) for topic in topics]
    for fit, strength in zip(fits, _strengths(description), strict=True):
        fit.add_examples(strength)
    # A page marked as relevant belongs to the topic that it fits best, and one marked otherwise to none.
    best = np.argmax([fit.logits[marked] for fit in fits], axis=0)
    for topic, fit in enumerate(fits):
        fit.label(marked[approved & (best == topic)], marked[~approved])
        fit.obey_labels()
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


def _stated_model(description: Description, digests: Sequence[Digest], space: Space) -> Relevance:
    positive = np.maximum(description.weights, 0)
    counts = np.count_nonzero(positive, axis=0)
    weights = description.weights / np.where(counts, positive.sum(axis=0) / np.maximum(counts, 1), 1)
    rates = mention_rates([digest for digest in digests if not digest.is_hub], len(weights))
    if rates.size:
        # A keyword that is everywhere says less. The total stays the same.
        usage = rates.mean(axis=0) + 2e-4
        rarer = np.maximum(weights, 0) / np.sqrt(usage)[:, None]
        rarer *= usage @ np.maximum(weights, 0) / (usage @ rarer + 1e-12)
        weights = np.where(weights > 0, rarer, weights)

    # Some topics repeat their keywords far more than others. Even odds lie near half of what the best pages show.
    usual = _USUAL_DENSITY * (np.maximum(counts, 1) / 5) ** 0.3
    density = densities(rates, weights) + 2e-4
    on_topic = density**2 / (density**2 + usual**2)
    typical = np.exp(((on_topic * np.log(density)).sum(axis=0) + 2 * np.log(2 * usual)) / (on_topic.sum(axis=0) + 2))
    even = usual ** (1 - _ADAPTATION) * (typical / 2) ** _ADAPTATION

    strengths = _strengths(description)
    wants_hubs = [sum(page.is_hub for page in pages) > len(pages) / 10 for pages in description.examples]
    trusts_labels = description.uses_labels & (strengths == 1)
    return Relevance(
        keyword_weights=weights,
        even_density=even,
        keyword_strength=_KEYWORD_STRENGTH * strengths * (counts > 0),
        label_strength=strengths * description.uses_labels,
        hub_penalty=_HUB_PENALTY * ~(trusts_labels | wants_hubs),
        bias=np.zeros(len(strengths)),
        rarity=space.rarity,
        unseen_rarity=space.unseen_rarity,
        vocabulary=np.zeros((len(space.rarity.keys), len(strengths))),
        settled=Table(),
    )
