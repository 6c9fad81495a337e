"""A trained linear classifier over some neighbouring columns."""

from dataclasses import dataclass

import numpy as np

from classifier.pages.vocabulary import Floats, Vector


@dataclass(frozen=True)
class Linear:
    start: int  # the first column it reads
    weights: Floats  # columns x labels
    bias: Floats

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.weights))

    def score(self, vector: Vector) -> Floats:
        """One page's score for each label."""
        columns, values = vector
        end = self.start + len(self.weights)
        if self.start or (len(columns) and columns[-1] >= end):
            first, last = columns.searchsorted((self.start, end))
            columns, values = columns[first:last] - self.start, values[first:last]
        scores: Floats = values @ self.weights.take(columns, axis=0) + self.bias
        return scores


def softmax(evidence: Floats) -> Floats:
    """Turn each row of evidence into probabilities."""
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True), dtype=np.float64)
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
