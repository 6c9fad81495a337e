"""Combining sub-classifiers by vote or by comparing their confidences."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from classifier.pages.linear import softmax
from classifier.pages.vocabulary import Floats

Rule = Literal["vote", "confidence"]

_BANDS = 5
_PRIOR_ANSWERS = 5  # a thinly filled cell leans on the member's record over all labels as if on so many answers


@dataclass(frozen=True)
class Committee:
    """A member's confidence is its held-out accuracy for the label and the band of score that it gives.

    Scores are pages x members x labels throughout.
    """

    rule: Rule
    edges: Floats  # members x (bands - 1): where the bands of a member's lead over its second choice part
    accuracy: Floats  # members x labels x bands
    sharpness: float  # calibrates the outcome

    @classmethod
    def learn(cls, rule: Rule, scores: Floats, truth: NDArray[np.intp]) -> Self:
        """Keep each member's record on held-out scores."""
        _, members, labels = scores.shape
        edges = np.quantile(_leads(scores), np.arange(1, _BANDS) / _BANDS, axis=0).T
        cells = _cells(scores, edges)
        given, right = np.zeros((2, members, labels, _BANDS))
        np.add.at(given, cells, 1)
        np.add.at(right, cells, cells[1] == truth[:, None])
        overall = (right.sum(axis=1, keepdims=True) + 1) / (given.sum(axis=1, keepdims=True) + 2)
        committee = cls(rule, edges, (right + _PRIOR_ANSWERS * overall) / (given + _PRIOR_ANSWERS), 1.0)
        evidence = committee.evidence(scores)
        # One imagined mistake keeps a faultless record on a few pages from meaning certainty.
        targets = (np.eye(labels)[truth] * len(truth) + 1 / labels) / (len(truth) + 1)

        def surprise(sharpness: float) -> float:
            return float(-(targets * np.log(softmax(sharpness * evidence) + 1e-12)).sum())

        return replace(committee, sharpness=min(np.geomspace(0.02, 20, 60).tolist(), key=surprise))

    def evidence(self, scores: Floats) -> Floats:
        """Pages x labels: log-probabilities, but for a constant in each row."""
        cells = _cells(scores, self.edges)
        chosen = cells[1][:, :, None] == np.arange(scores.shape[2])
        best = (chosen * self.accuracy[cells][:, :, None]).max(axis=1)
        # A confidence is below one vote, so it only breaks ties.
        evidence: Floats = chosen.sum(axis=1) + best if self.rule == "vote" else -np.log1p(-best)
        return self.sharpness * evidence


def _leads(scores: Floats) -> Floats:
    ordered = np.sort(scores, axis=2)
    leads: Floats = ordered[:, :, -1] - ordered[:, :, -2]
    return leads


def _cells(scores: Floats, edges: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Member, label and band of every answer."""
    return np.arange(scores.shape[1]), scores.argmax(axis=2), (_leads(scores)[:, :, None] > edges).sum(axis=2)
