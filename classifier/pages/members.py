"""The sub-classifiers: which there are, and how each is trained and tried on held-out pages."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classifier.pages.folds import Indices, page_weights
from classifier.pages.linear import Linear
from classifier.pages.views import CHANNEL_NUMBERS, CHANNELS, WORD_VECTORS
from classifier.pages.vocabulary import Floats, Vocabulary

# From vectors, their labels and the number of labels to weights, with the bias as one more row.
Learner = Callable[[Any, Indices, int], Floats]


class Member(NamedTuple):
    name: str
    view: str
    span: slice
    learn: Learner


def svm(vectors: Any, truth: Indices, labels: int, cost: float = 1.0) -> Floats:
    """A linear SVM for each label against the others."""
    weights = np.zeros((vectors.shape[1] + 1, labels), np.float32)
    weights[-1] = -1
    present = np.unique(truth)
    if len(present) > 1:
        fitted = LinearSVC(C=cost, tol=0.1, dual=True, random_state=0).fit(vectors, truth, page_weights(truth))
        planes = np.vstack([fitted.coef_.T, fitted.intercept_])
        weights[:, present] = planes if len(present) > 2 else planes * (-1, 1)
    return weights


def naive_bayes(vectors: csr_matrix, truth: Indices, labels: int) -> Floats:
    """Complement naive Bayes, which small labels do not throw off."""
    sums = _label_sums(vectors, truth, labels)
    others = sums.sum(axis=1, keepdims=True) - sums + 0.03
    weights = -np.log(others / others.sum(axis=0))
    return np.vstack([weights - weights.mean(axis=1, keepdims=True), np.zeros(labels, np.float32)])


def rocchio(vectors: csr_matrix, truth: Indices, labels: int) -> Floats:
    """Closeness to each label's centroid."""
    return np.vstack([normalize(_label_sums(vectors, truth, labels), axis=0), np.zeros(labels, np.float32)])


def _label_sums(vectors: csr_matrix, truth: Indices, labels: int) -> Floats:
    sums: Floats = vectors.T @ np.eye(labels, dtype=np.float32)[truth]
    return sums


def _embedded_svm(embedding: Floats, vectors: csr_matrix, truth: Indices, labels: int) -> Floats:
    """An SVM on the sum of a page's word vectors, restated as a weight for each word."""
    weights = svm(vectors @ embedding, truth, labels, cost=0.3)
    return np.vstack([embedding @ weights[:-1], weights[-1]])


def choose_members(vocabulary: Vocabulary, embedding: Floats | None) -> list[Member]:
    """An SVM for each channel, three kinds of classifier on all of them fused, and two more each on words and items."""
    counted = [number for number in vocabulary.channels if number != WORD_VECTORS]
    members = [
        Member(f"SVM, {CHANNELS[number].name}", CHANNELS[number].view, vocabulary.span(number, number), svm)
        for number in counted
    ]
    if embedding is not None:
        span = vocabulary.span(WORD_VECTORS, WORD_VECTORS)
        members.append(Member("SVM, word vectors", "vectors", span, partial(_embedded_svm, embedding)))
    for name, view, first, last in (("words", "text", "main text", "characters"), ("items", "flow", "items", "items")):
        span = vocabulary.span(CHANNEL_NUMBERS[first], CHANNEL_NUMBERS[last])
        if span.stop > span.start:
            members.append(Member(f"naive Bayes, {name}", view, span, naive_bayes))
            members.append(Member(f"Rocchio, {name}", view, span, rocchio))
    if counted:
        fused = vocabulary.span(counted[0], counted[-1])
        members += [
            Member("SVM, fused", "fused", fused, partial(svm, cost=4 / len(counted))),
            Member("naive Bayes, fused", "fused", fused, naive_bayes),
            Member("Rocchio, fused", "fused", fused, rocchio),
        ]
    return members


def train_member(
    member: Member, vectors: csr_matrix, truth: Indices, folds: Sequence[tuple[Indices, Indices]]
) -> tuple[Linear, Floats]:
    """The mean of one classifier per fold, and each page's scores from the one that did not see it."""
    labels = int(truth.max()) + 1
    columns = vectors[:, member.span]
    scores = np.zeros((len(truth), labels))
    mean = np.zeros((columns.shape[1] + 1, labels), np.float32)
    for seen, held_out in folds:
        weights = member.learn(columns[seen], truth[seen], labels)
        scores[held_out] = columns[held_out] @ weights[:-1] + weights[-1]
        mean += weights / len(folds)
    return Linear(member.span.start, mean[:-1], mean[-1]), scores
