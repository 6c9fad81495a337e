"""The evidence on each URL of a graph, summed over all the links to it."""

from typing import NamedTuple

import numpy as np

from classifier.topics.arrays import Floats, Indices, Keys, Mask, maxima, sums
from classifier.topics.description import Description, occurrences
from classifier.topics.graph import Graph
from classifier.topics.observations import Sign, Text, Trait
from classifier.topics.terms import telling

_NEIGHBOUR_WEIGHTS = (0.7, 0.4, 0.2)

# Cues are of these kinds: first the traits, then the three below.
ANCHOR_WORD, URL_WORD, PARENT = range(len(Trait), len(Trait) + 3)
KINDS = PARENT + 1


class Cues(NamedTuple):
    """A sparse matrix with a row per node. A cue's id modulo KINDS is its kind."""

    nodes: Indices
    ids: Keys
    values: Floats


def measures(
    graph: Graph, description: Description, relevance: Floats, leanings: Floats, bearings: Floats
) -> dict[str, Floats]:
    """What means the same on every site.

    `relevance` is of each page, `leanings` of each of `graph.words`, and `bearings` are a `Compass`'s reading.
    """
    size, sources, targets, sighted = graph.size, graph.sources, graph.targets, graph.sighting_nodes
    sightings, parents = np.maximum(1, graph.sightings), np.maximum(1, graph.in_degrees)
    outcomes = graph.of_nodes(relevance)
    counted = telling(graph.words)
    anchor, context, url = (counted & (graph.word_texts == text) for text in Text)

    def mean(words: Mask, values: Floats, doubt: float) -> Floats:
        nodes = graph.word_nodes[words]
        return sums(nodes, values, size) / (np.bincount(nodes, minlength=size) + doubt)

    def shows(sign: Sign) -> Floats:
        return maxima(sighted, graph.signs[:, sign], size)

    hits, in_context = _keyword_hits(graph, description), graph.word_texts == Text.CONTEXT
    named = np.clip(sums(graph.word_nodes, hits * ~in_context, size), -1, 1)
    wording = mean(anchor, leanings[anchor], 0.5)
    like_titles: Floats = np.zeros(size)
    if description.has_examples:
        like_titles = mean(anchor, description.title_leanings.look_up(graph.words[anchor]), 0.5)
    purity = sums(targets, relevance[sources], size) / (graph.in_degrees + 1)

    fetched = graph.is_fetched[targets]
    siblings_fetched = sums(sources, fetched, len(relevance))[sources] - fetched
    siblings_relevant = sums(sources, outcomes[targets], len(relevance))[sources] - outcomes[targets]

    groups = graph.sighting_lists
    promise = (2 * named + wording)[sighted]
    group_promise = (np.bincount(groups, promise)[groups] - promise) / (np.bincount(groups)[groups] + 2)

    standing = np.where(graph.is_fetched, 2 * outcomes - 0.5, purity + 0.3 * (named + wording) - 0.2)[targets]
    neighbours = np.zeros(len(targets))
    for distance, weight in enumerate(_NEIGHBOUR_WEIGHTS, 1):
        adjacent = weight * (sources[distance:] == sources[:-distance])
        neighbours[distance:] += standing[:-distance] * adjacent
        neighbours[:-distance] += standing[distance:] * adjacent

    credit = graph.credit_shares * outcomes[targets]
    other_finds = sums(sources, credit, len(relevance))[sources] - credit
    depths = np.array([page.depth for page in graph.pages])
    return {
        "base rate": np.ones(size),
        "keyword in anchor or URL": named,
        "anchor like the examples' titles": like_titles,
        "keyword nearby": np.clip(sums(graph.word_nodes, hits * in_context, size) / sightings / 2, -1, 1),
        "topic's words in anchor": wording,
        "best word of anchor": maxima(graph.word_nodes[anchor], leanings[anchor], size),
        "topic's words in URL": mean(url, leanings[url], 0.5),
        "topic's words nearby": mean(context, leanings[context], 3),
        "anchor means the topic": bearings[0],
        "anchor means what paid before": bearings[1],
        "best parent": maxima(targets, relevance[sources], size),
        "share of relevant parents": purity,
        "number of parents": np.log(parents),
        "parent led to relevant pages": maxima(targets, hub_worth(other_finds, graph.out_degrees[sources]), size),
        "how its siblings fared": sums(targets, siblings_relevant / (siblings_fetched + 2), size) / parents,
        "siblings' anchors": sums(sighted, group_promise, size) / sightings,
        "neighbouring links": sums(targets, neighbours, size) / (graph.in_degrees + 1),
        "depth": np.log(20 - maxima(targets, 19 - depths[sources], size)),
        "next page": shows(Sign.ONWARD),
        "short anchor": shows(Sign.SHORT),
        "under its parent's folder": shows(Sign.BELOW),
        "on another host": shows(Sign.AWAY),
    }


def hub_worth(finds: Floats, links: Indices) -> Floats:
    """From 0 to 1, for a page that led to so many relevant ones among so many links."""
    worth: Floats = 1 - np.exp(-0.5 * np.maximum(finds, 0) / np.sqrt(1 + links / 20))
    return worth


def cues(graph: Graph) -> Cues:
    """What is particular to a site or a topic: words, places on pages, shapes of URLs, and the parents themselves."""
    sightings = np.maximum(1, graph.sightings)
    chosen = telling(graph.words) & (graph.word_texts != Text.CONTEXT)
    word_nodes, in_url = graph.word_nodes[chosen], graph.word_texts[chosen] == Text.URL
    texts = 2 * word_nodes + in_url
    lengths = np.bincount(texts)[texts] / sightings[word_nodes]
    word_values = 1 / sightings[word_nodes] / np.sqrt(np.maximum(1, lengths / 2))
    word_ids = graph.words[chosen].astype(np.int64) * KINDS + np.where(in_url, URL_WORD, ANCHOR_WORD)

    traits = graph.traits.astype(np.int64)
    traits[:, Trait.LISTING] = graph.sections
    trait_ids = traits * KINDS + np.arange(len(Trait))
    # Each list that holds a link is evidence of its own, whereas its URL is the same every time.
    powers = np.array([-0.5 if trait in (Trait.SIBLINGS, Trait.LISTING) else -1.0 for trait in Trait])
    trait_values = sightings[graph.sighting_nodes, None] ** powers

    parent_ids = (graph.page_keys[graph.sources] >> 8) * KINDS + PARENT
    return Cues(
        np.concatenate([word_nodes, graph.sighting_nodes.repeat(len(Trait)), graph.targets]),
        np.concatenate([word_ids, trait_ids.ravel(), parent_ids]),
        np.concatenate([word_values, trait_values.ravel(), graph.in_degrees[graph.targets] ** -0.5]),
    )


def _keyword_hits(graph: Graph, description: Description) -> Floats:
    """For each word: 1 if a keyword starts there, or -1 if one that is only ever negative does."""
    hits = np.zeros(len(graph.words))
    firsts = [sequence[0] for sequence in description.sequences]
    for phrase in np.isin(firsts, graph.words[np.isin(graph.words, firsts)]).nonzero()[0]:
        sign = 1 if description.weights[phrase].max() > 0 else np.sign(description.weights[phrase].min())
        hits[occurrences(graph.words, description.sequences[phrase])] = sign
    return hits
