"""What the embedding of a link's anchor says of it. Without an embedding model, all this evidence is 0."""

import numpy as np
from msgspec import Struct

from classifier.topics.arrays import Floats, unit_rows
from classifier.topics.description import Description
from classifier.topics.graph import Graph

_NOISE = 1.0
_LEAST_SPREAD = 0.02


class Compass(Struct, array_like=True):
    """Directions among the embeddings."""

    topics: Floats  # a row for each
    # Of an anchor's cosine with the nearest topic. Models differ widely in these.
    mean: float
    spread: float
    paying: Floats  # from the anchors that led to irrelevant pages to those that led to relevant ones

    @classmethod
    def blank(cls) -> "Compass":
        return cls(np.zeros((0, 0)), 0.0, 1.0, np.zeros(0))

    def read(self, graph: Graph) -> Floats:
        """Two rows: each node's nearness to a topic, and to the anchors that paid."""
        if not self.topics.size or not graph.meanings.size:
            return np.zeros((2, graph.size))
        nearness = ((graph.meanings @ self.topics.T).max(axis=1) - self.mean) / self.spread
        return np.stack([nearness * graph.meanings.any(axis=1), graph.meanings @ self.paying])


def fit_compass(graph: Graph, description: Description, relevance: Floats) -> tuple[Compass, Floats]:
    """With its reading of the graph, in which a fetched page's own outcome has no part."""
    known = graph.meanings.any(axis=1)
    if not known.any():
        return Compass.blank(), np.zeros((2, graph.size))
    topics = unit_rows(description.meanings)
    cosines = (graph.meanings @ topics.T).max(axis=1)[known]

    tried = known & graph.is_fetched
    anchors, outcomes = graph.meanings[tried], graph.of_nodes(relevance - relevance.mean())[tried]
    inverse = np.linalg.inv(anchors @ anchors.T + _NOISE * np.eye(len(anchors)))
    pulls = inverse @ outcomes
    paying = (pulls @ anchors).astype(np.float32)
    compass = Compass(topics, float(cosines.mean()), max(_LEAST_SPREAD, float(cosines.std())), paying)
    reading = compass.read(graph)
    reading[1, tried] = outcomes - pulls / inverse.diagonal()
    return compass, reading
