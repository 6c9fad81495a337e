"""A trained linear classifier over some neighbouring columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.pages.vocabulary import Floats


@dataclass(frozen=True)
class Linear:
    start: int  # the first column it reads
    weights: Floats  # columns x labels
    bias: Floats

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.weights))

    def score(self, columns: NDArray[np.int32], values: Floats) -> Floats:
        """One page's score for each label."""
        first, last = columns.searchsorted((self.start, self.start + len(self.weights)))
        scores: Floats = values[first:last] @ self.weights.take(columns[first:last] - self.start, axis=0) + self.bias
        return scores


def softmax(evidence: Floats) -> Floats:
    """Turn each row of evidence into probabilities."""
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True), dtype=np.float64)
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
