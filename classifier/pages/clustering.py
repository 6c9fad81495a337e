"""Subtopics without labels: k-means on latent semantic vectors, under a choice of similarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Literal, get_args

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from classifier.pages.cluster_terms import TermProfile, shared_terms
from classifier.pages.folds import Indices
from classifier.pages.vocabulary import Floats

Similarity = Literal["cosine", "jaccard", "dice"]
SIMILARITIES: tuple[Similarity, ...] = get_args(Similarity)

MOST_LETTERS = 10_000  # of a page

_MOST_DIMENSIONS = 100
_LANDMARKS = 600
_SAMPLE = 2000  # pages on which numbers of clusters are compared
_COUNTS_TRIED = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20)


@dataclass(frozen=True)
class Cluster:
    pages: list[int]  # places in the input, the most typical first
    terms: list[str]  # that tell it from the other clusters
    together: list[tuple[str, str]]  # terms that its pages use together
    cohesion: float  # mean similarity of its pages to one another


def find_clusters(texts: Sequence[str], count: int | None = None, similarity: Similarity = "cosine") -> list[Cluster]:
    """Cluster the texts of pages, largest cluster first. Without `count`, their number is chosen too.

    A page that shares no term with another is in no cluster.
    """
    if similarity not in SIMILARITIES:
        raise ValueError(f"no similarity is called {similarity!r}: choose from {', '.join(SIMILARITIES)}")
    if len(texts) < max(count or 0, 3):
        raise ValueError(f"clustering needs at least {max(count or 0, 3)} pages, and there are {len(texts)}")
    texts = [text[:MOST_LETTERS] for text in texts]
    counts, terms = shared_terms(texts)
    places = np.flatnonzero(counts.getnnz(axis=1))
    if len(places) < max(count or 0, 3):
        raise ValueError(f"only {len(places)} of the {len(texts)} pages share words with another: too few to cluster")
    counts = counts[places]
    points = _embed(_latent(counts, count or 0), similarity)
    distinct = len(np.unique(points.round(3), axis=0))
    assigned = _k_means(points, min(count or _best_count(points, distinct), distinct), attempts=5)
    profile = TermProfile(counts, terms)
    clusters = []
    for number in np.unique(assigned):
        rows = np.flatnonzero(assigned == number)
        closeness = points[rows] @ points[rows].mean(axis=0)
        typical = places[rows[np.argsort(-closeness, kind="stable")]]
        sample = "\n".join(texts[place] for place in typical[:40])
        clusters.append(Cluster(typical.tolist(), *profile.describe(rows, sample), min(float(closeness.mean()), 1.0)))
    return sorted(clusters, key=lambda cluster: -len(cluster.pages))


def similarities(these: Floats, those: Floats, similarity: Similarity) -> Floats:
    """Jaccard and Dice in their forms for real vectors. Unlike cosine, they also compare lengths."""
    shared = these @ those.T
    left, right = (these**2).sum(axis=1)[:, None], (those**2).sum(axis=1)
    wholes = {"cosine": np.sqrt(left * right), "dice": (left + right) / 2, "jaccard": left + right - shared}
    result: Floats = shared / np.maximum(wholes[similarity], 1e-12)
    return result


def _latent(counts: csr_matrix, clusters: int) -> Floats:
    """LSA. Few pages get few dimensions, or each page would keep a direction of its own."""
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    dimensions = min(max(isqrt(counts.shape[0]) // 2 + 2, clusters), _MOST_DIMENSIONS, *weights.shape)
    left, strengths, _ = randomized_svd(weights, dimensions, random_state=0)
    vectors: Floats = (left * strengths).astype(np.float64)
    return vectors


def _embed(vectors: Floats, similarity: Similarity) -> Floats:
    """Points whose dot products are the similarities (Nyström's method), so that k-means follows the similarity."""
    landmarks = _sample(vectors, _LANDMARKS)
    strengths, axes = np.linalg.eigh(similarities(landmarks, landmarks, similarity))
    strong = np.flatnonzero(strengths > 1e-6)[-4 * vectors.shape[1] :]
    projection = axes[:, strong] / np.sqrt(strengths[strong])
    parts = np.array_split(vectors, len(vectors) // _SAMPLE + 1)
    points: Floats = normalize(np.vstack([similarities(part, landmarks, similarity) @ projection for part in parts]))
    return points


def _best_count(points: Floats, distinct: int) -> int:
    sample = _sample(points, _SAMPLE)
    counts = [count for count in _COUNTS_TRIED if count <= min(distinct, max(len(sample) // 4, 2))]
    separation = {count: silhouette_score(sample, _k_means(sample, count, attempts=3)) for count in counts}
    # Separation creeps up with ever smaller clusters, so take the fewest that come near the best.
    return next((count for count in counts if separation[count] >= 0.8 * max(separation.values())), 1)


def _k_means(points: Floats, count: int, attempts: int) -> Indices:
    assigned: Indices = KMeans(count, n_init=attempts, random_state=0).fit_predict(points)
    return assigned


def _sample(rows: Floats, most: int) -> Floats:
    return rows[np.random.default_rng(0).permutation(len(rows))[:most]]
