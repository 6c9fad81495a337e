"""Labelled pages to a fitted network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from extractor.declarations import Declarations
from extractor.features import Features
from extractor.layout import Floats, Layout
from extractor.markup import parse
from extractor.model import Network
from extractor.training.labels import WORD, gold_shares
from extractor.walk import walk

# Chosen by cross-validation over sites. With a thousand pages, a wider or less restrained network learns their sites.
_WIDTH, _STEPS, _BATCH = 32, 4000, 256
_RATE, _DECAY, _DROPOUT = 4e-3, 0.5, 0.2


class Example(NamedTuple):
    """One page's blocks."""

    rows: Floats
    targets: Floats
    weights: Floats
    lengths: Floats
    texts: list[str]


def example(markup: str, gold: str, weight: float = 1) -> Example | None:
    """None for a page without text. A block weighs what it could change in its page's F1."""
    tree = parse(markup)
    layout = Layout(walk(tree))
    if not len(layout):
        return None
    texts = layout.block_texts(slice(None))
    words = np.array([len(WORD.findall(text)) + 1 for text in texts], np.float32)
    weights = words / max(len(WORD.findall(gold)), 100, words.sum() / 4)
    rows = Features(layout, Declarations(tree).title).matrix()
    return Example(rows, gold_shares(texts, gold), weights * weight, layout.lengths, texts)


def fit(examples: Sequence[Example], seed: int = 0) -> Network:
    """Minimise cross-entropy with AdamW, dropping inputs at random so that no single cue is relied on."""
    random = np.random.default_rng(seed)
    rows = np.concatenate([page.rows for page in examples])
    targets = np.concatenate([page.targets for page in examples])
    weights = np.concatenate([page.weights for page in examples], dtype=np.float64)
    batches = random.choice(len(rows), (_STEPS, _BATCH), p=weights / weights.sum())
    sample = rows[batches[:100].ravel()]
    means, spreads = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.5)
    rows = (rows - means) / spreads

    inputs = rows.shape[1]
    network = Network(
        random.standard_normal((inputs, _WIDTH), np.float32) * (0.5 / inputs**0.5),
        np.zeros(_WIDTH, np.float32),
        random.standard_normal(_WIDTH, np.float32) / _WIDTH**0.5,
        np.zeros(1, np.float32),
    )
    moments = [np.zeros((2, *array.shape), np.float32) for array in network]
    for step, batch in enumerate(batches, 1):
        kept = rows[batch] * (random.random((_BATCH, inputs), np.float32) > _DROPOUT) / (1 - _DROPOUT)
        rate = _RATE * min(step / 100, 1 - step / _STEPS)
        gradients = _gradients(network, kept, targets[batch])
        for array, gradient, (mean, square) in zip(network, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 + 1e-14 - square)
            array -= rate * (mean / np.sqrt(square / (1 - 0.99**step)) + _DECAY * array)
    # Fold the scaling of the inputs into the first layer.
    scaled = network.hidden_weights / spreads[:, None]
    return network._replace(hidden_weights=scaled, hidden_biases=network.hidden_biases - means @ scaled)


def _gradients(network: Network, rows: Floats, targets: Floats) -> Network:
    hidden = network.hidden(rows)
    errors = (network.output(hidden) - targets) / len(rows)
    hidden_errors = np.outer(errors, network.output_weights) * (hidden > 0)
    return Network(rows.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(keepdims=True))
