"""Online backpropagation in FANN and in JAX, in single precision.

Only training is timed, and the cases keep one random order, which spares both a shuffle per epoch.
"""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_float, c_int, c_uint, c_void_p
from ctypes.util import find_library
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from aucplan import MLP

Cases = NDArray[np.floating]
Scorer = Callable[[Cases], Cases]
Training = Callable[[], list[Scorer]]

FANN_TRAIN_INCREMENTAL, FANN_ERRORFUNC_LINEAR, FANN_SIGMOID = 0, 0, 3


class FannData(ctypes.Structure):
    _fields_ = (
        *[("errno_f", c_int), ("error_log", c_void_p), ("errstr", c_void_p)],
        *[("num_data", c_uint), ("num_input", c_uint), ("num_output", c_uint)],
        *[("input", POINTER(c_void_p)), ("output", POINTER(c_void_p))],
    )


def with_fann(settings: MLP, tables: Sequence[Cases], y: NDArray[np.bool_]) -> Training:
    """A network for each table, one after another."""
    fann = ctypes.CDLL(find_library("floatfann") or pytest.skip("FANN is not installed"))
    fann.fann_create_standard_array.restype = c_void_p
    fann.fann_create_train.restype = POINTER(FannData)
    fann.fann_run.restype = POINTER(c_float)
    layers = [tables[0].shape[1], *settings.hidden, 1]

    def load(X: Cases) -> Any:
        data = fann.fann_create_train(len(X), X.shape[1], 1)
        for rows, values in (data.contents.input, X), (data.contents.output, y):
            values = np.ascontiguousarray(values, np.float32)
            ctypes.memmove(rows[0], values.ctypes.data, values.nbytes)
        return data

    def train(data: Any) -> Scorer:
        net = c_void_p(
            fann.fann_create_standard_array(len(layers), (c_uint * len(layers))(*layers))
        )
        fann.fann_randomize_weights(net, c_float(-0.5), c_float(0.5))
        fann.fann_set_training_algorithm(net, FANN_TRAIN_INCREMENTAL)
        fann.fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR)
        fann.fann_set_activation_function_hidden(net, FANN_SIGMOID)
        fann.fann_set_activation_function_output(net, FANN_SIGMOID)
        fann.fann_set_learning_rate(net, c_float(settings.learning_rate))
        fann.fann_set_learning_momentum(net, c_float(settings.momentum))
        fann.fann_train_on_data(net, data, settings.epochs, 0, c_float(-1))
        return lambda X: np.array([fann.fann_run(net, x.ctypes)[0] for x in X.astype(np.float32)])

    loaded = [load(X) for X in tables]
    return lambda: [train(data) for data in loaded]


def with_jax(settings: MLP, tables: Sequence[Cases], y: NDArray[np.bool_]) -> Training:
    """A network for each table, all in one compiled scan."""
    jax = pytest.importorskip("jax")
    random, nets = np.random.default_rng(0), len(tables)
    shapes = list(pairwise([tables[0].shape[1], *settings.hidden, 1]))
    # Of the two layouts, each is the quicker for its size of network.
    axis = -1 if max(m * n for m, n in shapes) < 200 else 0
    X = np.stack(tables, axis=axis or 1)
    X, targets = jax.device_put((X.astype("f4"), y.astype("f4")))
    first = [
        [np.moveaxis(random.random((nets, *shape), "f4") - 0.5, 0, axis) for shape in (mn, mn[1:])]
        for mn in shapes
    ]

    def forward(layers: Any, x: Any) -> Any:
        for w, biases in layers:
            sums = (w * x[:, None]).sum(0) if axis else jax.numpy.einsum("lm,lmn->ln", x, w)
            x = jax.nn.sigmoid(sums + biases)
        return x.ravel()

    def step(state: Any, case: Any) -> Any:
        layers, changes = state
        slopes = jax.grad(lambda w: ((forward(w, case[0]) - case[1]) ** 2).sum() / 2)(layers)
        moves = jax.tree.map(lambda slope: -settings.learning_rate * slope, slopes)
        if settings.momentum:
            moves = changes = jax.tree.map(lambda m, c: m + settings.momentum * c, moves, changes)
        return (jax.tree.map(jax.numpy.add, layers, moves), changes), None

    def fit(layers: Any, cases: Any) -> Any:
        state = layers, jax.tree.map(jax.numpy.zeros_like, layers)
        return jax.lax.fori_loop(
            0, settings.epochs, lambda _, state: jax.lax.scan(step, state, cases)[0], state
        )[0]

    compiled = jax.jit(fit).lower(first, (X, targets)).compile()

    def train() -> list[Scorer]:
        layers = jax.tree.map(np.asarray, compiled(first, (X, targets)))

        def score(net: int, X: Cases) -> Cases:
            return forward(jax.tree.map(lambda w: w.take([net], axis), layers), X.T if axis else X)

        return [partial(score, net) for net in range(nets)]

    return train
