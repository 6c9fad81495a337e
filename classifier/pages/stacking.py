"""Combining sub-classifiers by a logistic regression on their held-out scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from classifier.pages.folds import page_weights
from classifier.pages.linear import Linear
from classifier.pages.vocabulary import Floats

# A member's say over all labels is cheap and its say between two labels dear: few pages can settle only the first.
_SAY_PENALTY = 1.0
_PAIR_PENALTY = 25.0
_BIAS_PENALTY = 0.3


def stack(members: Sequence[Linear], scores: Floats, truth: NDArray[np.intp]) -> Linear:
    """Learn from held-out scores (pages x members x labels) how to mix the members.

    A linear mix of linear classifiers is one linear classifier, which is all that has to be saved and run.
    """
    labels = scores.shape[2]
    centring = np.eye(labels) - 1 / labels
    # Without its usual score, a member that always names the largest label still shows when it wavers.
    usual = np.average(scores, axis=0, weights=page_weights(truth))
    centred = (scores - usual) @ centring
    scales = 0.5 / (centred.std(axis=(0, 2)) + 1e-6)
    mixes, bias = _regress(centred * scales[:, None], truth)
    weights = np.zeros((max(member.span.stop for member in members), labels), np.float32)
    for member, offset, mix in zip(members, usual, centring @ mixes * scales[:, None, None], strict=True):
        weights[member.span] += member.weights @ mix.astype(np.float32)
        bias = bias + (member.bias - offset) @ mix
    return Linear(0, weights, bias)


def _regress(scores: Floats, truth: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """For each member a labels x labels matrix, and a bias."""
    pages, members, labels = scores.shape
    flat, identity = scores.reshape(pages, -1), np.eye(labels)
    importance = page_weights(truth)[:, None]
    targets = identity[truth] * importance
    sizes = (labels, members, members * labels * labels)
    penalties = np.repeat((_BIAS_PENALTY, _SAY_PENALTY, _PAIR_PENALTY), sizes)

    def unpack(parameters: Floats) -> tuple[Floats, Floats]:
        bias, says, pairs = np.split(parameters, np.cumsum(sizes[:2]))
        return pairs.reshape(members, labels, labels) + says[:, None, None] * identity, bias

    def loss(parameters: Floats) -> tuple[float, Floats]:
        mixes, bias = unpack(parameters)
        logs = log_softmax(flat @ mixes.reshape(-1, labels) + bias, axis=1)
        errors = np.exp(logs) * importance - targets
        slopes = (flat.T @ errors).reshape(mixes.shape)
        gradient = np.concatenate([errors.sum(axis=0), np.trace(slopes, axis1=1, axis2=2), slopes.ravel()])
        return penalties @ parameters**2 / 2 - (logs * targets).sum(), gradient + penalties * parameters

    # A member that is worse than chance on few held-out pages is unlucky, and must not be read backwards.
    bounds = Bounds(np.repeat((-np.inf, 0, -np.inf), sizes), np.inf)
    best = minimize(loss, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 150})
    return unpack(best.x)
