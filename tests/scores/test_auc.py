import itertools
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import mannwhitneyu

import aucplan as ap

Y, SCORES, AUC = [0, 1, 0, 1, 1], [1, 2, 2, 5, 0], 3.5 / 6
SHAPES = {
    "smooth": lambda z: z,
    "ratings": np.round,
    "two decimals": lambda z: z.round(2),
    "saturated": lambda z: expit(30 * z),
    "outliers": lambda z: 1 / z**5,
    "infinities": lambda z: np.where(abs(z) > 1.5, np.copysign(np.inf, z), z),
    "signed zeros": lambda z: np.where(abs(z) < 0.5, np.copysign(0, z), z),
    "sorted": np.sort,
}


def by_pairs(y, scores):
    high, low = scores[y][:, None], scores[~y]
    return ((high > low).sum() + (high >= low).sum()) / (2 * len(high) * len(low))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_matches_counting_all_pairs(shape):
    random = np.random.default_rng(0)
    for n in np.geomspace(2, 7000, 25).astype(int):
        y = random.permutation(n) < random.integers(1, n)
        scores = shape(random.standard_normal(n) + y)
        assert ap.auc(y, scores) == ap.auc(y * 1, scores) == ap.roc(y, scores).auc
        assert ap.auc(y, scores) == by_pairs(y, scores)


@pytest.mark.parametrize("n", [140_000, 300_001])
@pytest.mark.parametrize("shape", ["smooth", "two decimals", "saturated"])
def test_many_cases_do_not_overflow(n, shape):
    y = np.arange(n) % 2 == 0
    scores = SHAPES[shape](np.random.default_rng(1).standard_normal(n) + 2 * y)
    expected = mannwhitneyu(scores[y], scores[~y]).statistic / (y.sum() * (~y).sum())
    assert ap.auc(y, scores) == ap.roc(y, scores).auc == expected


def test_a_falling_marker_is_not_flipped():
    assert ap.auc([0, 0, 1, 1], [4, 3, 2, 1]) == 0


def test_ties_count_half_in_any_row_order():
    for rows in itertools.permutations([(0, 0.5), (1, 0.9), (1, 0.5)]):
        assert ap.auc(*zip(*rows, strict=True)) == 0.75


def test_infinity_is_a_score_and_there_is_no_tolerance():
    assert ap.auc([0, 0, 1, 1], [0.1, 0.2, 0.3, np.inf]) == 1
    assert ap.auc([1, 0, 0], [1e-10, 0, 0]) == 1


@pytest.mark.parametrize("dtype", [*"bBhHiIlLefdg", ">f8", ">i4", object])
def test_any_real_dtype_and_stride(dtype):
    y, scores = np.array(Y, bool), np.array(SCORES, dtype)
    assert ap.auc(y, scores) == ap.auc(y[::-1], scores[::-1]) == AUC
    assert ap.auc(y.repeat(3)[::3], scores.repeat(2)[::2]) == AUC


@pytest.mark.parametrize(
    "container", [list, tuple, pd.Series, pl.Series, lambda v: pd.Series(v, dtype="Int64")]
)
def test_any_container(container):
    area = ap.auc(container(Y), container(SCORES))
    assert type(area) is float and area == AUC


def test_unusual_memory():
    y = (np.array(Y, np.uint8) * 255).view(bool)  # as Pillow gives masks
    unaligned = np.frombuffer(b" " + np.array(SCORES, float).tobytes(), offset=1)
    assert ap.auc(y, unaligned) == ap.auc(y, unaligned.copy()) == AUC


@pytest.mark.parametrize(
    "scores",
    [
        np.array(SCORES) + 2**60,
        np.array(SCORES) + np.iinfo(np.int64).min,
        np.array(SCORES, np.uint64) + np.uint64(2**63),
        1 + np.array(SCORES, np.longdouble) * np.finfo(np.longdouble).eps,
        [10**30 + score for score in SCORES],
        [1 + score * Decimal("1e-25") for score in SCORES],
    ],
)
def test_scores_that_float64_would_tie_stay_apart(scores):
    curve = ap.roc(Y, scores)
    assert ap.auc(Y, scores) == curve.auc == AUC
    point = curve.operating_point(sensitivity=0.6)
    assert (point.threshold, point.sensitivity, point.specificity) == (scores[1], 2 / 3, 1 / 2)


def test_inputs_are_left_as_they_were():
    y, scores = np.arange(999) % 2 == 0, np.random.default_rng(2).standard_normal(999).round(1)
    before = scores.tobytes()
    ap.auc(y, scores), ap.roc(y, scores).binormal()
    assert scores.tobytes() == before


def test_a_matrix_gives_an_auc_for_each_column():
    random = np.random.default_rng(3)
    y, matrix = np.arange(700) % 3 == 0, random.standard_normal((700, 800)).round(2)
    expected = [by_pairs(y, column) for column in matrix.T]
    for table in (matrix, np.asfortranarray(matrix), pd.DataFrame(matrix), pl.DataFrame(matrix)):
        assert ap.auc(y, table).tolist() == expected


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_keep_their_own_types(frame):
    table = frame({"stamp": np.array(SCORES) + 2**60, "size": np.array(SCORES) / 2})
    assert ap.auc(Y, table).tolist() == [AUC, AUC]


@pytest.mark.parametrize("function", [ap.auc, ap.roc])
@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        (["cancer", "normal"], [1, 2], '"cancer" and "normal"'),
        ([1, 2], [1, 2], "1 and 2"),
        (np.array([False, True]), np.array([1, np.nan]), "missing for 1 of 2 cases"),
        (np.array([True, True]), np.array([1.0, 2.0]), "every label is True"),
        ([0, 1], np.array([1, np.nan], np.longdouble), "missing"),
        ([0, 1], [1, None], "missing"),
        ([0, 1], pd.Series([1, None], dtype="Int64"), "missing"),
        ([0, 1], pl.Series([1, None]), "missing"),
        (np.array([False, True]), np.ma.array([1.0, 2.0], mask=[0, 1]), "missing"),
        (pd.Series([0, 1]), pd.Series([1, 2], index=[1, 0]), "different indexes"),
        (np.array([False, True]), np.ones(3), "2 labels but 3 scores"),
        ([0, 1], np.ones((2, 2, 2)), "shape"),
        ([0, 1], ["1", "2"], "not text"),
        ([0, 1], pd.Series(["1", "2"]), "real numbers"),
        ([0, 1], [1j, 2j], "complex"),
        ([0, 1], 0.5, "list of numbers"),
    ],
)
def test_bad_input_is_named(function, y, scores, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(y, scores)


def test_the_column_with_a_gap_is_named():
    with pytest.raises(ValueError, match="column 'b' are missing"):
        ap.auc([0, 1], pd.DataFrame({"a": [1, 2], "b": [1, np.nan]}))
    with pytest.raises(TypeError, match="column 'id' must be real numbers"):
        ap.auc([0, 1], pd.DataFrame({"a": [1, 2], "id": ["x", "y"]}))


def test_other_dtypes_are_not_copied_twice():
    y, scores = np.arange(2_000_000) % 2 == 0, np.arange(2_000_000, dtype=np.float32)
    tracemalloc.start()
    ap.auc(y, scores)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.5 * scores.nbytes
