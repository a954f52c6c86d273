"""The slips that a user makes in a call are named, and raise none of a library's errors."""

import numpy as np
import pandas as pd
import pytest

import aucplan as ap

CURVE = ap.roc([0, 0, 1, 1], [1, 3, 2, 4])
FLAGS = np.array([True, False])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ap.read_table(pd.DataFrame({"y": [0, 1]}), "y"), "use `Dataset`"),
        (lambda: ap.read_table("cases.csv", "y", encoding=1252), "must be in quotes"),
        (lambda: ap.load_model(None), "name of a file"),
        (lambda: ap.sweep(ap.populations.xor(), ap.LDA(), 20, store=True), "name of a file"),
        (lambda: CURVE.plot("roc.png"), "savefig"),
        (lambda: CURVE.plot(point=0.9), "result of `operating_point`"),
        (lambda: ap.auc([0, 1], [[1, 2], [3]]), "different lengths"),
        (lambda: ap.net_benefit([0, 1], [0, 1], thresholds=[[0.1], [0, 0.3]]), "different lengths"),
        (lambda: CURVE.operating_point(youden=FLAGS), "True or False"),
        (lambda: CURVE.plot(binormal="no"), "True or False"),
        (lambda: ap.comparison_size(0.8, 0.7, paired=FLAGS), "True or False"),
        (lambda: ap.read_table("cases.csv", "y", transpose=FLAGS), "True or False"),
    ],
)
def test_a_slip_is_named(call, message):
    with pytest.raises((ap.InputError, ap.InputTypeError), match=message):
        call()


def test_an_option_for_tables_is_not_ignored_where_there_is_no_table(cli):
    X, y = ap.populations.equal_covariance(3).sample(30)
    model = ap.pilot(ap.Dataset(X, y), ap.LDA()).model()
    with pytest.raises(ap.InputTypeError, match="need a file or a DataFrame"):
        model.decide(np.zeros((1, 3)), missing=0)
    status, _, errors = cli("estimate", "--population", "xor", "--size", 9, "--features", "x0")
    assert status == 2 and "--population takes none" in errors


def test_a_missing_file_is_named_without_an_error_number(cli):
    assert cli("predict", "no.json", "a.csv")[2] == "aucplan: no.json: No such file or directory.\n"


def test_constant_risks_are_not_said_to_separate_the_classes():
    assert "are all the same" in ap.calibration([0, 1, 0, 1], [0.3] * 4).notes[0]
