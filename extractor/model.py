"""The small network that tells main content from the rest, and the choice of blocks that follows from it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from extractor.layout import Floats, Mask

MODEL_FILE = Path(__file__).with_name("main_content.npz")
FORMAT_VERSION = 1


class Network(NamedTuple):
    """One hidden layer."""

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
        # The logistic function, in a form that cannot overflow.
        chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * (hidden @ self.output_weights + self.output_bias))
        return chances

    def chances(self, rows: Floats) -> Floats:
        """How likely each block is to be main content."""
        return self.output(self.hidden(rows))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, version=FORMAT_VERSION, **self._asdict())


@cache
def shipped_network() -> Network:
    with np.load(MODEL_FILE) as arrays:
        return Network(*(arrays[name] for name in Network._fields))


def choose(chances: Floats, lengths: Floats) -> Mask:
    """The likeliest blocks, as many as give the best expected F1. That is never none, however unsure the model is."""
    order = (-chances).argsort()
    ordered = lengths[order]
    expected = (chances[order] * ordered).cumsum()
    last = order[(expected / (ordered.cumsum() + expected[-1])).argmax()]
    chosen: Mask = chances >= chances[last]
    return chosen
