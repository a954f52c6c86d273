"""The answer names the strongest columns, and what is left without one that carries it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import aucplan as ap

CASES = Path(__file__).parents[1] / "data" / "cases"
Y = np.arange(120) % 2 == 0
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 8))).add_prefix("f")


def study_of(data):
    return ap.pilot(data, ap.LDA("auto"), n_jobs=1, splits=32)


def test_a_second_outcome_reaches_every_answer(cli, tmp_path):
    path, options = CASES / "02_second_outcome.csv", ["--classifiers", "lda", "-o", tmp_path]
    status, shown, _ = cli("pilot", path, "--label", "malignant", *options)
    found = json.loads((tmp_path / "results.json").read_text())["strongest"]
    without = ap.pilot(ap.read_table(path, "malignant", ignore="who_grade"), ap.LDA("auto")).auc()
    assert status == 0 and found["carriers"] == ["who_grade"]
    assert found["auc_without"]["value"] == without.value and without.low < 0.5
    table = pd.read_csv(path)
    own = roc_auc_score(table.malignant, table.who_grade)
    for text in (" ".join(shown.split()), (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert f"carries most of that: without it, the AUC is {without.value:.3f}" in text
        assert f"({own:.3f})" in text


def test_two_outcomes_are_left_out_together():
    random = np.random.default_rng(1)
    therapy = np.where(Y ^ (random.random(120) < 0.1), random.choice(["b", "c", "d"], 120), "a")
    score = np.where(np.arange(120) % 10 == 3, np.nan, random.normal(-1.8 * Y))
    study = study_of(ap.Dataset(NOISE.assign(therapy=therapy, score=score), Y))
    found = study.strongest()
    assert sorted(found.carriers) == ["score", "therapy"]
    assert found.auc_without == study_of(ap.Dataset(NOISE, Y)).auc()
    own = {it.column: it for it in found.columns}
    filled = np.where(np.isnan(score), np.nanmean(score), score)
    assert own["score"].auc == pytest.approx(roc_auc_score(~Y, filled))
    assert own["score"].lower_is_positive
    assert own["therapy"].auc == pytest.approx(roc_auc_score(Y, therapy != "a"), abs=0.05)
    assert '"therapy"' in repr(study) and "AUC without" in repr(study)


def test_many_categories_of_noise_do_not_look_strong():
    codes = np.random.default_rng(2).integers(25, size=120)
    in_sample = roc_auc_score(Y, pd.Series(Y).groupby(codes).transform("mean"))
    data = ap.Dataset(pd.DataFrame({"code": codes}), Y, features="code", categorical="code")
    assert study_of(data).strongest().columns[0].auc < 0.62 < 0.7 < in_sample


@pytest.mark.parametrize("frame", [NOISE, NOISE.add(Y, axis=0), NOISE[["f0"]].add(2 * Y, axis=0)])
def test_no_column_carries_noise_a_shared_signal_or_itself_alone(frame):
    found = study_of(ap.Dataset(frame, Y)).strongest()
    areas = [roc_auc_score(Y, frame[name]) for name in frame]
    expected = sorted((max(area, 1 - area) for area in areas), reverse=True)[:3]
    assert [it.auc for it in found.columns] == pytest.approx(expected)
    assert (found.carriers, found.auc_without) == ((), None)


def test_copies_do_not_inflate_a_pilot_or_count_as_patients(cli, tmp_path):
    options = ["--label", "label", "--classifiers", "qda", "--json", "-o", tmp_path]
    found = json.loads(cli("pilot", CASES / "16_duplicate_cases.csv", *options)[1])
    assert found["low"] < 0.5 and found["n_patients"] == 90
    assert "Duplicate rows stayed" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("others", [0.0, 0.3, 0.5, 0.7, 1.0])
def test_a_leading_column_carries_only_if_a_whole_pilot_without_it_says_so(others):
    rest = NOISE.add(others * Y, axis=0)
    study = study_of(ap.Dataset(rest.assign(lead=np.random.default_rng(3).normal(2.5 * Y)), Y))
    whole, without = study.auc().value, study_of(ap.Dataset(rest, Y)).auc().value
    carries = whole - without >= (whole - 0.5) / 4
    assert study.strongest().carriers == ("lead",) * carries
