"""Relabelling crawled pages by the links between them.

A crawl has no true labels, so what links say is learned from the crawl itself: which anchor words and which labels
of neighbours go with which labels by content. That evidence is then multiplied with each page's own.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from classifier.pages.folds import deal_folds
from classifier.pages.hashing import hash_names
from classifier.pages.linear import softmax
from classifier.pages.vocabulary import Floats
from extractor import tokenize

_ANCHOR_COLUMNS = 1 << 14
_ANCHOR_WEIGHT = 0.5
_MOST_ANCHOR_WORDS = 100  # kept for one page
_MOST_TEACHERS = 10_000
_FEWEST_PAGES = 30
_DOUBT = 0.01  # added to probabilities, so that links alone never rule a label out


class PageLink(NamedTuple):
    """Pages are numbered by their row of probabilities."""

    source: int
    target: int
    anchor: str


class LinkGraph(NamedTuple):
    children: csr_matrix  # pages x pages
    anchors: csr_matrix  # pages x hashed words of the links that lead to them


def relabel(probabilities: Floats, links: LinkGraph) -> Floats:
    """Revise probabilities (pages x labels) by anchor text and by parents, children, siblings and spouses."""
    graph, labels = links.children, probabilities.shape[1]
    linked = np.flatnonzero(graph.getnnz(axis=0) + graph.getnnz(axis=1))
    if len(linked) < _FEWEST_PAGES:
        return probabilities
    anchors = TfidfTransformer(sublinear_tf=True).fit_transform(links.anchors)
    evidence = hstack([anchors * _ANCHOR_WEIGHT, _neighbourhoods(graph, probabilities)], format="csr")[linked]
    own = probabilities[linked]
    by_links = np.zeros_like(own)
    # No page is judged by what was learned from itself, or its mistakes would only be confirmed.
    for seen, held_out in deal_folds(own.argmax(axis=1), None, 5):
        seen = np.random.default_rng(0).permutation(seen)[:_MOST_TEACHERS]
        rows, names = np.nonzero(own[seen] >= min(2 * _DOUBT, 1 / labels))
        if len(set(names)) < 2:
            return probabilities
        learner = LogisticRegression(max_iter=300).fit(evidence[seen[rows]], names, own[seen[rows], names])
        by_links[np.ix_(held_out, learner.classes_)] = learner.predict_proba(evidence[held_out])
    revised = probabilities.copy()
    revised[linked] = softmax(np.log((own + 1e-12) * (by_links + _DOUBT) / (own.mean(axis=0) + _DOUBT)))
    return revised


def read_links(links: Iterable[PageLink], pages: int) -> LinkGraph:
    children: list[list[int]] = [[] for _ in range(pages)]
    words: list[list[int]] = [[] for _ in range(pages)]
    for source, target, anchor in links:
        if source != target:
            children[source].append(target)
            if len(words[target]) < _MOST_ANCHOR_WORDS:
                words[target] += (hash_names(tokenize(anchor[:200])) % _ANCHOR_COLUMNS).tolist()
    return LinkGraph(_count(children, pages).sign(), _count(words, _ANCHOR_COLUMNS))


def _count(rows: list[list[int]], width: int) -> csr_matrix:
    columns = np.array([column for row in rows for column in row], np.int32)
    ends = np.cumsum([0, *map(len, rows)])
    counts = csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(rows), width))
    counts.sum_duplicates()
    return counts


def _neighbourhoods(graph: csr_matrix, probabilities: Floats) -> Floats:
    """For each page, the mean labels of its children, spouses, parents and siblings, and how many links it has."""
    totals = np.column_stack([probabilities, np.ones(len(probabilities))])
    columns = []
    for step in (graph, graph.T.tocsr()):
        # One step there and one back, never listing the pairs: a hub of n links has n * n of them.
        share = 1 / np.maximum(step.getnnz(axis=0) - 1, 1)[:, None]
        there_and_back = step @ (share * (step.T @ totals)) - (step @ share) * totals
        columns += [sums[:, :-1] / (sums[:, -1:] + 0.5) for sums in (step @ totals, there_and_back)]
        columns.append(np.log1p(step.getnnz(axis=1))[:, None] / 3)
    return np.hstack(columns)
