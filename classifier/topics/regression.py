"""Bayesian logistic regression on a few dense columns and many sparse ones, without SciPy's start-up cost."""

from dataclasses import dataclass

import numpy as np

from classifier.topics.arrays import Floats, Indices, sigmoid, sums

_NEWTON_STEPS, _GRADIENT_STEPS = 3, 15


@dataclass(frozen=True)
class Design:
    """A matrix whose first columns are `dense`. The others are given by their non-zero entries."""

    dense: Floats
    rows: Indices
    columns: Indices
    values: Floats
    width: int  # of the sparse part

    def times(self, weights: Floats) -> Floats:
        first, rest = weights[: self.dense.shape[1]], weights[self.dense.shape[1] :]
        return self.dense @ first + sums(self.rows, self.values * rest[self.columns], len(self.dense))

    def transposed_times(self, of_rows: Floats) -> Floats:
        return np.concatenate([of_rows @ self.dense, sums(self.columns, self.values * of_rows[self.rows], self.width)])


def fit_logistic(design: Design, outcomes: Floats, means: Floats, variances: Floats) -> Floats:
    """The most probable weights, given outcomes from 0 to 1 and a normal prior on each weight."""
    offsets = design.times(means)
    logits: Floats = np.full(len(outcomes), -0.5)
    pulls: Floats = np.zeros(len(outcomes))
    weights = means
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(logits)
        noise = 1 / np.maximum(chances * (1 - chances), 0.05)
        pulls = _solve(design, variances, noise, logits - offsets + (outcomes - chances) * noise, pulls)
        weights = means + variances * design.transposed_times(pulls)
        logits = design.times(weights)
    return weights


def _solve(design: Design, variances: Floats, noise: Floats, target: Floats, start: Floats) -> Floats:
    """Conjugate gradients for (X V X' + diag(noise)) a = target."""

    def apply(vector: Floats) -> Floats:
        return design.times(variances * design.transposed_times(vector)) + noise * vector

    solution = start
    residual = target - apply(solution)
    direction = residual / noise
    size = residual @ direction
    for _ in range(_GRADIENT_STEPS):
        if size <= 1e-4:
            break
        image = apply(direction)
        step = size / (direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        previous, size = size, residual @ (residual / noise)
        direction = residual / noise + size / previous * direction
    return solution
