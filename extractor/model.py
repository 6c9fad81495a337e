"""The small networks that tell main content from the rest, and the choice of blocks that follows from them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from extractor.features import Features
from extractor.layout import Floats, Mask

MODEL_FILE = Path(__file__).with_name("main_content.npz")
FORMAT_VERSION = 1


def logistic(scores: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * scores)  # a form that cannot overflow
    return chances


class Network(NamedTuple):
    """One hidden layer. Its input has a row for each block."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: Floats

    def hidden(self, rows: Floats) -> Floats:
        hidden = rows @ self.hidden_weights
        hidden += self.hidden_biases
        np.maximum(hidden, 0, out=hidden)
        return hidden

    def output(self, hidden: Floats) -> Floats:
        return hidden @ self.output_weights + self.output_bias

    def scores(self, rows: Floats) -> Floats:
        """The log-odds that each block is main content."""
        return self.output(self.hidden(rows))


class Model(NamedTuple):
    """The first round judges each block in its surroundings. The second makes those verdicts agree."""

    first: Network
    second: Network

    def chances(self, features: Features) -> Floats:
        """How likely each block is to be main content."""
        scores = self.first.scores(features.matrix().T)
        return logistic(self.second.scores(features.second_matrix(scores, logistic(scores)).T))

    def save(self, path: Path) -> None:
        arrays = {f"{name}_{n}": array for n, network in enumerate(self) for name, array in network._asdict().items()}
        np.savez_compressed(path, version=FORMAT_VERSION, **arrays)


@cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(*(Network(*(arrays[f"{name}_{n}"] for name in Network._fields)) for n in range(2)))


def choose(chances: Floats, lengths: Floats) -> Mask:
    """The likeliest blocks, as many as give the best expected F1. That is never none, however unsure the model is."""
    order = (-chances).argsort()
    ordered = lengths[order]
    expected = (chances[order] * ordered).cumsum()
    last = order[(expected / (ordered.cumsum() + expected[-1])).argmax()]
    chosen: Mask = chances >= chances[last]
    return chosen
