"""Networks with chosen weights, and cases for them."""

import copy

import numpy as np
from sklearn.neural_network import MLPClassifier


def cases(n_per_class, seed=0, distance=2.0):
    y = np.arange(2 * n_per_class) >= n_per_class
    noise = np.random.default_rng(seed).normal(size=(len(y), 2))
    return noise + (y[:, None] - 0.5) * distance / np.sqrt(2), y


def network(weights, biases, classes=(False, True)):
    made = MLPClassifier([len(layer) for layer in biases[:-1]], activation="logistic")
    made.coefs_ = [np.array(layer, dtype=float) for layer in weights]
    made.intercepts_ = [np.array(layer, dtype=float) for layer in biases]
    made.classes_, made.n_layers_, made.out_activation_ = (
        np.array(classes),
        len(biases) + 1,
        "logistic",
    )
    made.n_outputs_ = 1
    return made


def random_network(hidden, seed, spread=1.0):
    rng, widths = np.random.default_rng(seed), [2, *hidden, 1]
    weights = [spread * rng.normal(size=widths[i : i + 2]) for i in range(len(hidden) + 1)]
    return network(weights, [spread * rng.normal(size=width) for width in widths[1:]])


def one_node(steepness=1.0, classes=(False, True)):
    return network([np.full((2, 1), steepness), [[8.0]]], [[0.3 * steepness], [-4.0]], classes)


def shifted_output(original, X, shifts):
    """scikit-learn's own output for `classes_[1]`, with the first-layer biases moved."""
    moved = copy.deepcopy(original)
    moved.intercepts_[0] += shifts
    return moved.predict_proba(X)[:, 1]
