"""The link model: the chance that a URL is relevant, and the chance that it is a hub leading to relevant pages.

Both start from what holds on most sites and are fitted to what the fetched links turned out to be worth.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from classifier.topics.arrays import Floats, Table, find, joined, logit, maxima, owners, sigmoid, sums
from classifier.topics.description import Description, Digest
from classifier.topics.graph import Graph
from classifier.topics.link_features import ANCHOR_WORD, KINDS, PARENT, URL_WORD, Cues, cues, hub_worth, measures
from classifier.topics.meanings import Compass, fit_compass
from classifier.topics.observations import Sign, Trait
from classifier.topics.regression import Design, fit_logistic

_ONWARD, _NAMESAKES = "next page of a good hub", "same anchor as a good hub"
# Weights before anything is learned: for being relevant, and for being a hub.
_PRIORS = {
    "base rate": (-3.5, -3.0),
    "keyword in anchor or URL": (2.0, 1.5),
    "anchor like the examples' titles": (0.0, 1.0),
    "keyword nearby": (1.0, 1.0),
    "topic's words in anchor": (1.0, 0.5),
    "best word of anchor": (0.0, 0.3),
    "topic's words in URL": (0.4, 0.3),
    "topic's words nearby": (1.2, 0.5),
    "anchor means the topic": (0.8, 0.7),
    "anchor means what paid before": (5.0, 1.5),
    "best parent": (0.0, 0.5),
    "share of relevant parents": (1.2, 0.0),
    "number of parents": (0.0, 0.3),
    "parent led to relevant pages": (1.0, 0.0),
    "how its siblings fared": (0.5, 0.0),
    "siblings' anchors": (1.5, 0.0),
    "neighbouring links": (1.3, 0.0),
    "depth": (0.0, -0.5),
    "next page": (0.0, 0.0),
    "short anchor": (0.0, 0.5),
    "under its parent's folder": (-0.5, 0.0),
    "on another host": (-0.5, -0.5),
    _ONWARD: (0.0, 6.0),
    _NAMESAKES: (0.0, 5.0),
}
_BASE_VARIANCE, _MEASURE_VARIANCE = 1.0, 0.1
# Each kind of cue: its name, and how far its weights may stray from 0, for being relevant and for being a hub.
_CUES = {
    Trait.PATH: ("place on the page", 0.35, 0.35),
    Trait.BLOCK: ("place on the page", 0.35, 0.35),
    Trait.SIBLINGS: ("list that holds it", 1.0, 0.15),
    Trait.LISTING: ("list that holds it", 1.0, 0.15),
    Trait.SITE: ("site's record", 0.2, 0.3),
    Trait.FOLDER: ("folder's record", 0.35, 0.35),
    Trait.SHAPE: ("shape of the URL", 0.35, 0.35),
    Trait.OUTLINE: ("shape of the URL", 0.35, 0.35),
    Trait.ENDING: ("shape of the URL", 0.35, 0.35),
    ANCHOR_WORD: ("record of the anchor's words", 1.5, 1.0),
    URL_WORD: ("record of the URL's words", 1.5, 1.0),
    PARENT: ("parents' record", 0.5, 0.0),
}
_RELEVANT, _HUB = range(2)
_HUB_WEIGHT, _SEARCHING_HUB_WEIGHT = 0.7, 1.5
_TUNNELLING = 0.5  # the share of a hub's worth that flows on to the pages that led to it
_CREDIT_STEPS = 2
_CURIOSITY = 0.1
_STRONGEST_LEANING = 3.0


class Forecast(NamedTuple):
    """Of each node of a graph."""

    priorities: Floats  # from 0 to 1
    chances: Floats  # two columns: of being relevant, of being a good hub
    measures: Floats
    cues: Cues


class LinkModel(Struct, array_like=True):
    leanings: Table  # how much likelier a page with this term is to be relevant, in log-odds
    compass: Compass
    measure_weights: Floats  # these two have the columns of `Forecast.chances`
    cue_weights: Table
    hub_weight: float

    @classmethod
    def untrained(cls) -> "LinkModel":
        priors, cue_weights = np.array(list(_PRIORS.values())), Table(values=np.zeros((0, 2)))
        return cls(Table(), Compass.blank(), priors, cue_weights, _HUB_WEIGHT + _SEARCHING_HUB_WEIGHT)

    def forecast(self, graph: Graph, description: Description, relevance: Floats) -> Forecast:
        """`relevance` is that of the graph's pages."""
        leanings, bearings = self.leanings.look_up(graph.words), self.compass.read(graph)
        dense = _matrix(measures(graph, description, relevance, leanings, bearings))
        sparse = cues(graph)
        weighted = self.cue_weights.look_up(sparse.ids) * sparse.values[:, None]
        learned = np.stack([sums(sparse.nodes, column, graph.size) for column in weighted.T], axis=1)
        _add_hubs(dense, graph, relevance, sigmoid(dense @ self.measure_weights + learned)[:, _RELEVANT])
        return self.combine(sigmoid(dense @ self.measure_weights + learned), dense, sparse)

    def combine(self, chances: Floats, dense: Floats, sparse: Cues, bonus: Floats | float = 0.0) -> Forecast:
        relevant, hub = chances.T
        # A sure hub is worth more than a sure page, since it brings several.
        worth = relevant + hub * (self.hub_weight + hub) + bonus
        return Forecast(0.99 * np.tanh(worth), chances, dense, sparse)

    def reasons(self, forecast: Forecast, node: int) -> dict[str, Floats]:
        """What each piece of evidence adds to the node's two log-odds."""
        parts = dict(zip(_PRIORS, forecast.measures[node, :, None] * self.measure_weights, strict=True))
        own = forecast.cues.nodes == node
        ids = forecast.cues.ids[own]
        for kind, part in zip(
            ids % KINDS, self.cue_weights.look_up(ids) * forecast.cues.values[own, None], strict=True
        ):
            name = _CUES[kind][0]
            parts[name] = parts.get(name, 0) + part
        return parts


def fit_link_model(graph: Graph, description: Description, relevance: Floats) -> tuple[LinkModel, Forecast]:
    leanings, word_leanings = _fit_leanings(graph, description, relevance)
    compass, bearings = fit_compass(graph, description, relevance)
    dense, sparse = _matrix(measures(graph, description, relevance, word_leanings, bearings)), cues(graph)
    tried = graph.is_fetched & (graph.sightings > 0)
    taught = tried[sparse.nodes]
    ids, columns = np.unique(sparse.ids[taught], return_inverse=True)
    rows = (tried.cumsum() - 1)[sparse.nodes[taught]]
    places, known = find(ids, sparse.ids)
    everything = Design(dense, sparse.nodes[known], places[known], sparse.values[known], len(ids))

    def fit(head: int, outcomes: Floats) -> Floats:
        means = np.concatenate([[prior[head] for prior in _PRIORS.values()], np.zeros(len(ids))])
        cue_variances = np.array([_CUES[kind][1 + head] for kind in range(KINDS)])[ids % KINDS]
        variances = np.concatenate([[_BASE_VARIANCE], np.full(len(_PRIORS) - 1, _MEASURE_VARIANCE), cue_variances])
        design = Design(dense[tried], rows, columns, sparse.values[taught], len(ids))
        return fit_logistic(design, graph.of_nodes(outcomes)[tried], means, variances)

    for_relevant = fit(_RELEVANT, relevance)
    relevant = sigmoid(everything.times(for_relevant))
    for_hub = fit(_HUB, _add_hubs(dense, graph, relevance, relevant))
    weights = np.stack([for_relevant, for_hub], axis=1).astype(np.float32)
    # Until relevant pages turn up, the best use of a request is to see more of the web.
    hub_weight = _HUB_WEIGHT + _SEARCHING_HUB_WEIGHT / (1 + np.count_nonzero(relevance > 0.5) / 2)
    measure_weights, cue_weights = np.split(weights, [len(_PRIORS)])
    model = LinkModel(leanings, compass, measure_weights, Table(ids, cue_weights), float(hub_weight))
    chances = np.stack([relevant, sigmoid(everything.times(for_hub))], axis=1)
    return model, model.combine(chances, dense, sparse, _CURIOSITY * _untried_sections(graph))


def _untried_sections(graph: Graph) -> Floats:
    """Menu entries under a name not yet tried, the more so the more pages show them."""
    in_menu = sums(graph.sighting_nodes, ~graph.signs[:, Sign.MAIN], graph.size) >= graph.sightings / 2
    in_menu &= maxima(graph.sighting_nodes, graph.signs[:, Sign.AWAY], graph.size) == 0
    tries = np.bincount(graph.names, graph.is_fetched)[graph.names]
    novelty: Floats = graph.is_named * in_menu * np.log(np.clip(graph.in_degrees, 1, 200)) / (1 + 4 * tries)
    return novelty


def _matrix(measured: dict[str, Floats]) -> Floats:
    """The last two columns stay empty until `_add_hubs`."""
    columns = [measured[name] for name in _PRIORS if name not in (_ONWARD, _NAMESAKES)]
    return np.stack([*columns, *np.zeros((2, len(columns[0])))], axis=1)


def _add_hubs(dense: Floats, graph: Graph, relevance: Floats, chances: Floats) -> Floats:
    """Work out each page's worth as a hub, from what its links brought or promise, and hand it on to next pages."""
    # Squared, because a long shot is hardly better than the links already queued.
    direct = np.where(graph.is_fetched, graph.of_nodes(relevance), chances**2)
    worth: Floats = np.zeros(len(relevance))
    for _ in range(1 + _CREDIT_STEPS):
        credit = np.maximum(direct, _TUNNELLING * graph.of_nodes(worth))[graph.targets] * graph.credit_shares
        worth = hub_worth(sums(graph.sources, credit, len(relevance)), graph.out_degrees)
    onward = graph.signs[:, Sign.ONWARD]
    dense[:, -2] = maxima(graph.sighting_nodes, onward * worth[graph.sighting_pages], graph.size)
    own, names = graph.of_nodes(worth), graph.names
    others = np.bincount(names, graph.is_fetched)[names] - graph.is_fetched
    dense[:, -1] = (np.bincount(names, own)[names] - own) / (others + 0.5) * graph.is_named
    return worth


def _fit_leanings(graph: Graph, description: Description, relevance: Floats) -> tuple[Table, Floats]:
    """Each term's leaning, and that of each word of the graph's links.

    A link to a fetched page is judged without that page's own text, as it would have been before the fetch.
    """
    examples = [digest for digests in description.examples for digest in digests]
    others = [digest for digests in description.counter_examples for digest in digests]
    digests: Sequence[Digest] = [*(page.digest for page in graph.pages), *examples, *others]
    labels = np.concatenate([relevance, np.ones(len(examples)), np.zeros(len(others))])
    base = (labels.sum() + 0.5) / (len(labels) + 2)

    def leaning(relevant: Floats, total: Floats) -> Floats:
        odds = logit((np.maximum(relevant, 0) + 2 * base) / (total + 2)) - logit(base)
        return np.asarray(np.clip(odds, -_STRONGEST_LEANING, _STRONGEST_LEANING))

    rows, all_terms = owners([digest.terms for digest in digests]), joined([d.terms for d in digests], np.uint32)
    terms, columns, totals = np.unique(all_terms, return_inverse=True, return_counts=True)
    relevant = sums(columns, labels[rows], len(terms))
    table = Table(terms, leaning(relevant, totals.astype(np.float64)).astype(np.float32))

    of_words = table.look_up(graph.words)
    pages = graph.pages_of_nodes[graph.word_nodes]
    back = (pages >= 0).nonzero()[0]
    # A digest's terms are sorted, and so these pairs are.
    entries, own = find(rows << 32 | all_terms, pages[back] << 32 | graph.words[back])
    back, places = back[own], columns[entries[own]]
    of_words[back] = leaning(relevant[places] - labels[pages[back]], totals[places] - 1.0)
    return table, of_words
