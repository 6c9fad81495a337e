"""One round of learning: both models from a bounded sample of observations, and which of these to keep."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from classifier.topics.arrays import Floats, Keys, Table, logit, sigmoid
from classifier.topics.description import Description
from classifier.topics.graph import Graph
from classifier.topics.link_model import Forecast, LinkModel, fit_link_model
from classifier.topics.observations import Observation, Trait
from classifier.topics.relevance import Relevance
from classifier.topics.relevance_fitting import Mark, fit_relevance

RECENT_PAGES = 400
_BEST_PAGES, _RANDOM_PAGES = 250, 100
_MOST_SIGHTINGS = 40_000
_CROWDED_SITE = 400  # a site with so many pages in the sample has its links' priorities halved
_DUPLICATE_WORTH = 0.5
_DECISIVENESS = 1.6  # or a long run of unlikely pages would add up to a harvest


class Model(Struct, array_like=True):
    relevance: Relevance
    links: LinkModel
    site_factors: Table

    @classmethod
    def untrained(cls, description: Description) -> "Model":
        return cls(fit_relevance(description), LinkModel.untrained(), Table())

    def forecast(self, graph: Graph, description: Description, scores: Floats) -> Forecast:
        """`scores` are those of the graph's pages, by topic."""
        return self.links.forecast(graph, description, _worth(graph, scores))

    def priorities(self, graph: Graph, forecast: Forecast) -> Floats:
        """Of each sighting's URL."""
        factors = self.site_factors.look_up(graph.traits[:, Trait.SITE], 1.0)
        return forecast.priorities[graph.sighting_nodes] * factors


class Lesson(NamedTuple):
    model: Model
    # The links of the sample that lead out of it, by rising key.
    keys: Keys
    urls: list[str]
    priorities: Floats
    retained: set[int]  # the keys of the observations worth learning from again


def learn(description: Description, sample: Sequence[Observation], marks: Mapping[int, Mark]) -> Lesson:
    graph = Graph(sample)
    digests = [page.digest for page in graph.pages]
    relevance = fit_relevance(description, digests, graph.page_keys, graph.listings(), marks)
    worth = _worth(graph, relevance.scores(digests, graph.page_keys))
    links, forecast = fit_link_model(graph, description, worth)
    sites, pages = np.unique(np.array([page.site for page in graph.pages], np.uint32), return_counts=True)
    model = Model(relevance, links, Table(sites, 1 / (1 + (pages / _CROWDED_SITE) ** 2)))

    nodes, sightings = np.unique(graph.sighting_nodes, return_index=True)
    waiting = ~graph.is_fetched[nodes]
    nodes, sightings = nodes[waiting], sightings[waiting]
    urls = [graph.sighting_urls[sighting] for sighting in sightings.tolist()]
    priorities = model.priorities(graph, forecast)[sightings]

    # A page is worth keeping for being relevant, for having led to relevant pages, or for good links not yet followed.
    prospects = np.where(graph.is_fetched, graph.of_nodes(worth), forecast.priorities**2)
    merits = worth + np.bincount(graph.sources, prospects[graph.targets] * graph.credit_shares, len(worth))
    return Lesson(
        model,
        graph.keys[nodes],
        urls,
        priorities,
        _retain(sample, dict(zip(graph.page_keys.tolist(), merits, strict=True))),
    )


def _worth(graph: Graph, scores: Floats) -> Floats:
    factors = np.array([_DUPLICATE_WORTH if page.is_duplicate else 1.0 for page in graph.pages])
    return np.asarray(sigmoid(_DECISIVENESS * logit(scores.max(axis=1))) * factors)


def _retain(sample: Sequence[Observation], merits: Mapping[int, float]) -> set[int]:
    """The latest pages, the best of the others, and a fair sample of the rest, as far as their links fit."""
    by_age = sorted(sample, key=lambda page: -page.order)
    older = sorted(by_age[RECENT_PAGES:], key=lambda page: -merits.get(page.key, 0))
    others = sorted(older[_BEST_PAGES:], key=lambda page: page.key)  # keys are hashes
    retained = set()
    for pages in by_age[:RECENT_PAGES], older[:_BEST_PAGES] + others[:_RANDOM_PAGES]:
        fitting = np.cumsum([len(page.urls) + len(page.targets) / 10 for page in pages]) <= _MOST_SIGHTINGS
        retained |= {page.key for page in pages[: np.count_nonzero(fitting)]}
    return retained
