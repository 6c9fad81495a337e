"""Examples to a fitted model."""

from collections.abc import Sequence

import numpy as np

from extractor.layout import Floats
from extractor.model import Model, Network, logistic
from extractor.training.examples import Example

_BATCH, _RATE, _DECAY = 256, 4e-3, 0.5
_INNER_FOLDS = 4


def fit(examples: Sequence[Example], for_second_round: Sequence[Example] = ()) -> Model:
    """The second round learns from first-round verdicts on sites that the first round has not seen."""
    pages, rows = [], []
    for fold in range(_INNER_FOLDS):
        network = _fit_first([page for page in examples if page.site % _INNER_FOLDS != fold])
        for page in (page for page in (*examples, *for_second_round) if page.site % _INNER_FOLDS == fold):
            scores = network.scores(page.rows)
            pages.append(page)
            rows.append(page.features.second_matrix(scores, logistic(scores)).T)
    return Model(_fit_first(examples), _fit_network(rows, pages, width=16, steps=2500, dropout=0))


def _fit_first(pages: Sequence[Example]) -> Network:
    # With a thousand pages, a wider or less restrained network only learns their sites.
    return _fit_network([page.rows for page in pages], pages, width=32, steps=3000, dropout=0.2)


def _fit_network(matrices: list[Floats], pages: Sequence[Example], width: int, steps: int, dropout: float) -> Network:
    """Minimise cross-entropy with AdamW, dropping inputs at random so that no single cue is relied on."""
    random = np.random.default_rng(0)
    rows = np.ascontiguousarray(np.concatenate(matrices))
    targets = np.concatenate([page.targets for page in pages])
    weights = np.concatenate([page.weights for page in pages], dtype=np.float64)
    steps = min(steps, 200 + len(rows) // 20)
    batches = random.choice(len(rows), (steps, _BATCH), p=weights / weights.sum())
    sample = rows[batches[:100].ravel()]
    means, spreads = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.5)

    inputs = rows.shape[1]
    network = Network(
        random.standard_normal((inputs, width), np.float32) * (0.5 / inputs**0.5),
        np.zeros(width, np.float32),
        random.standard_normal(width, np.float32) / width**0.5,
        np.zeros(1, np.float32),
    )
    moments = [np.zeros((2, *array.shape), np.float32) for array in network]
    for step, batch in enumerate(batches, 1):
        kept = (rows[batch] - means) / (spreads * (1 - dropout)) * (random.random((_BATCH, inputs)) >= dropout)
        rate = _RATE * min(step / 100, 1 - step / steps)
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
    errors = (logistic(network.output(hidden)) - targets) / len(rows)
    hidden_errors = np.outer(errors, network.output_weights) * (hidden > 0)
    return Network(rows.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(keepdims=True))
