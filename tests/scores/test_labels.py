import numpy as np
import pandas as pd
import polars as pl
import pytest

from aucplan.basics.labels import binary_labels
from aucplan.basics.per_case import group_codes


@pytest.mark.parametrize(
    ("y", "positive"),
    [
        ([False, True, True], None),
        ([0, 1, 1], None),
        ([-1.0, 1.0, 1.0], None),
        ([[0], [1], [1]], None),
        (np.array([0, 1, 1], np.uint8), None),
        (np.array([0, 1, 1], object), None),
        (np.ma.array([0, 1, 1], mask=False), None),
        (pd.Series([False, True, True], dtype="boolean"), None),
        ([1, 0, 0], 0),
        ([True, False, False], False),
        ([0, 3, 2], [2, 3]),
        (["normal", "cancer", "cancer"], "cancer"),
        (pd.Series(["a", "b", "c"], dtype="category"), {"b", "c"}),
        (pl.Series(["a", "b", "b"]), "b"),
    ],
)
def test_labels_become_booleans(y, positive):
    assert binary_labels(y, positive).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("y", "positive", "message"),
    [
        (["cancer", "normal"], None, '"cancer" and "normal". Say which'),
        ([1, 2], None, "1 and 2. Say which"),
        ([-1, 0, 1], None, "-1, 0 and 1"),
        (["0", "1"], None, "Say which"),
        (np.arange(100) / 7, None, "92 more"),
        ([1, 1], None, "every label is 1"),
        ([], None, "no cases"),
        (["a", "b"], "c", 'No case has the positive label "c"'),
        (["a", "b", "c"], ["a", "d"], 'No case has the positive label "d"'),
        (["a", "b"], ["a", "b"], "names every label"),
        (["a", "b"], [], "is empty"),
        (["Poor", "poor ", "Good"], "Poor", "would count as negative"),
        ([0, 1, np.nan], None, "missing for 1 of 3 cases, first at position 2"),
        ([0, 1, np.nan], 1, "missing"),
        (["a", "b", np.nan], "a", "missing"),
        (["a", "b", " "], "a", "missing"),
        (pd.Series([True, False, None], dtype="boolean"), None, "missing"),
        (pl.Series(["a", "b", None]), "a", "missing"),
        (np.ma.array([0, 1, 1], mask=[0, 0, 1]), None, "missing"),
        (np.eye(2), None, "one value per case"),
        ("outcome", None, "one value per case"),
    ],
)
def test_unclear_labels_are_refused(y, positive, message):
    with pytest.raises(ValueError, match=message):
        binary_labels(y, positive)


@pytest.mark.parametrize("groups", [[7, 2, 7, 1], list("bcba"), np.array(list("bcba"))])
def test_groups_are_numbered_as_they_appear(groups):
    assert group_codes(groups, 4).tolist() == [0, 1, 0, 2]


def test_every_case_needs_a_group():
    with pytest.raises(ValueError, match="3 cases but 2 groups"):
        group_codes([1, 2], 3)
    with pytest.raises(ValueError, match="groups are missing"):
        group_codes(["a", None], 2)
