import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

import aucplan as ap
from dials.networks import cases, network, one_node, random_network, shifted_output

X, y = cases(100)
COUNTS = ["true_positives", "false_positives"]


def assert_spans(dial, X, y):
    table = dial.table()
    assert table.sensitivity.iloc[[0, -1]].tolist() == [0, 1]
    for row in table.itertuples():
        called = dial.predict(X, row.sensitivity)
        assert (called[y].sum(), called[~y].sum()) == (row.true_positives, row.false_positives)


@pytest.mark.parametrize("moves", ["shift", "scale"])
def test_one_node_gives_the_threshold_curve(moves):
    by_bias, by_output = (
        ap.bias_scaling(one_node(), X, y, moves),
        ap.output_threshold(one_node(), X, y),
    )
    assert by_bias.table()[COUNTS].equals(by_output.table()[COUNTS])
    assert not by_bias.table().threshold.any()
    first, second = by_bias.evaluate(X, y), by_output.evaluate(X, y)
    np.testing.assert_array_equal([first.fpr, first.tpr], [second.fpr, second.tpr])


def test_saturation_costs_the_threshold_what_the_dial_keeps():
    train, test = cases(500, 1, 3.184), cases(2500, 2, 3.184)
    steep = one_node(30.0)
    dial = ap.bias_scaling(steep, *train).evaluate(*test)
    rounded = ap.output_threshold(steep, *train, digits=6).evaluate(*test)
    exact = ap.output_threshold(steep, *train).evaluate(*test)
    assert dial.auc == pytest.approx(norm.cdf(3.184 / np.sqrt(2)), abs=0.004)
    assert rounded.auc < dial.auc - 0.015
    assert rounded.auc < exact.auc < dial.auc
    assert dial.n_points > 95 > 20 > rounded.n_points
    assert dial.largest_gap < 0.05 < 0.8 < rounded.largest_gap


def test_zero_biases_are_shifted_but_cannot_be_scaled():
    unbiased = network([[[1, -0.5, 0.2], [0.8, -1, 0.9]], [[3], [-4], [1]]], [np.zeros(3), [0]])
    shifted = ap.bias_scaling(unbiased, X, y)
    assert_spans(shifted, X, y)
    assert len(shifted.table()) == 101
    assert not shifted.table().threshold.any()

    scaled = ap.bias_scaling(unbiased, X, y, "scale")
    assert_spans(scaled, X, y)
    assert (scaled.table().filter(like="factor") == 1).all(axis=None)


@pytest.mark.parametrize("moves", ["shift", "scale"])
@pytest.mark.parametrize("spread", [1e-9, 1, 8, 1e6])
@pytest.mark.parametrize("hidden", [(1,), (6,), (2, 2), (5, 3), (3, 3, 3)])
def test_every_network_spans_the_range(hidden, spread, moves):
    X, y = cases(25)
    for seed in range(4):
        features = X.round() if seed % 2 else X
        dial = ap.bias_scaling(random_network(hidden, seed, spread), features, y, moves)
        assert_spans(dial, features, y)


@pytest.mark.parametrize("output_bias", [-3.0, 0.0, 3.0])
def test_a_dead_network_calls_none_or_all(output_bias):
    dead = network([np.ones((2, 3)), np.zeros((3, 1))], [np.ones(3), [output_bias]])
    assert ap.bias_scaling(dead, X, y).table()[COUNTS].to_numpy().tolist() == [[0, 0], [100, 100]]


def test_a_dead_node_is_left_alone():
    partly = network([np.ones((2, 2)), [[0.0], [8.0]]], [[0.5, 0.5], [-4.0]])
    table = ap.bias_scaling(partly, X, y).table()
    assert not table.shift_1.any()
    assert (np.diff(table.shift_2) > 0).all()


def test_the_output_bias_finishes_what_hidden_nodes_cannot():
    capped = network([np.ones((2, 1)), [[2.0]]], [[0.0], [-5.0]])
    table = ap.bias_scaling(capped, X, y).table()
    assert table[COUNTS].equals(ap.output_threshold(capped, X, y).table()[COUNTS])


@pytest.mark.parametrize("moves", ["shift", "scale"])
def test_the_table_can_be_applied_by_hand(moves):
    net = random_network((4, 3), 5, 2.0)
    net.intercepts_[-1] -= logit(shifted_output(net, X, 0)).mean()
    table = ap.bias_scaling(net, X, y, moves).table()
    nodes = table.filter(regex="shift|factor").to_numpy()
    shifts = nodes if moves == "shift" else (nodes - 1) * net.intercepts_[0]
    by_hidden = np.flatnonzero(table.threshold == 0)
    assert len(by_hidden) > 50
    for row in by_hidden:
        called = shifted_output(net, X, shifts[row]) >= 0.5
        assert [called[y].sum(), called[~y].sum()] == table[COUNTS].iloc[row].tolist()


def test_no_single_node_would_have_done_better():
    """With one hidden layer, the shift at which a node flips each case has a closed form."""
    weights = np.random.default_rng(3).normal(0.5, 0.7, size=(2, 5))
    net = network([weights, np.full((5, 1), 2.0)], [np.linspace(-1, 1, 5), [-5.0]])
    table = ap.bias_scaling(net, X, y).table()
    shifts, trained = (
        table.filter(like="shift").to_numpy(),
        np.sum(shifted_output(net, X[y], 0) >= 0.5),
    )
    moved_alone = 0
    for target in [*range(1, trained), *range(trained + 2, 101)]:
        before = shifts[target + 1 if target < trained else target - 1]
        sums = X @ weights + net.intercepts_[0] + before
        needed = expit(sums) - (2 * expit(sums).sum(axis=1, keepdims=True) - 5) / 2
        flips_at = logit(needed.clip(0, 1)) - sums
        step = np.sort(flips_at[y], axis=0)[target - 1]
        reachable = np.isfinite(step)
        false_positives = (flips_at[~y] <= step).sum(axis=0)[reachable]
        assert table.false_positives[target] <= false_positives.min(initial=100)
        moved_alone += np.count_nonzero(shifts[target] != before) == 1
    assert moved_alone > 5


def test_steps_bound_the_table_of_a_large_set():
    X, y = cases(1000)
    coarse = ap.bias_scaling(one_node(), X, y, steps=100).table()
    fine = ap.bias_scaling(one_node(), X, y, steps=None).table().set_index("true_positives")
    assert len(fine) == 1001
    assert len(coarse) <= 102
    wanted = range(0, 1001, 10)
    assert (
        coarse.set_index("true_positives")
        .false_positives[wanted]
        .equals(fine.false_positives[wanted])
    )


def test_options_are_checked():
    with pytest.raises(ValueError, match='"shift", "scale"'):
        ap.bias_scaling(one_node(), X, y, moves="multiply")
    with pytest.raises(ValueError, match="steps must be at least 1"):
        ap.bias_scaling(one_node(), X, y, steps=0)


def test_the_output_bias_takes_over_where_hidden_nodes_pull_both_ways():
    """The exclusive-or of two first-layer nodes: moving either gains one cluster, loses another."""
    weights = [4 * np.eye(2), [[8, -8], [8, -8]], [[8], [8]]]
    gates = network(weights, [[0.1, -0.1], [-12, 4], [-4]])
    train, test = (ap.populations.xor().sample(n, seed=n) for n in (300, 1000))
    plain = ap.output_threshold(gates, *train).evaluate(*test).auc
    assert plain > 0.98
    assert ap.bias_scaling(gates, *train).evaluate(*test).auc > plain - 0.005
