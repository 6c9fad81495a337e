"""How training pages are dealt into folds, and how much each counts."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

_IMAGINED_PAGES = 50


def page_weights(truth: Indices) -> NDArray[np.float64]:
    """Weights of mean 1, as if each label had some more pages.

    That a folder holds five examples says little of how rare their kind is; that it holds 500 says more.
    """
    weights: NDArray[np.float64] = 1 + _IMAGINED_PAGES / np.bincount(truth)[truth]
    return weights / float(weights.mean())


def deal_folds(truth: Indices, groups: Sequence[Hashable] | None, count: int) -> list[tuple[Indices, Indices]]:
    """Pages to train on and to hold out, for up to `count` folds. Labels are spread evenly; a group stays whole.

    Unlike scikit-learn's splitters, this accepts labels with fewer pages than there are folds.
    """
    leaders: dict[Hashable, int] = {}
    leader = np.array([leaders.setdefault(group, page) for page, group in enumerate(groups or range(len(truth)))])
    shuffled = np.random.default_rng(0).permutation(list(leaders.values()))
    fold = np.zeros(len(truth), np.intp)
    fold[shuffled[np.argsort(truth[shuffled], kind="stable")]] = np.arange(len(shuffled)) % count
    fold = fold[leader]
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold)]
