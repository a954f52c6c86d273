import html
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from sklearn.pipeline import make_pipeline

import aucplan as ap
from aucplan.basics.numbers import percent
from aucplan.models.file import Expected
from aucplan.models.report.answers import answers
from aucplan.scores.risks import Recalibration

HERE = Path(__file__).parent
RIGHT = np.log(0.4 / 0.6)


def said(result):
    return " ".join(it for sentences in answers(result).values() for it in sentences)


def text_of(page):
    source = re.sub(r"<(svg|style).*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", source)).split())


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({}, "is within chance"),
        ({"expected": Expected(0.95, 0.92, 0.97, 0.9, 0.8)}, "does worse here"),
        ({"expected": Expected(0.7, 0.64, 0.75, 0.9, 0.3)}, "does better here"),
        ({}, "No fault is shown, either"),
        ({"calibration": Recalibration(RIGHT + 1, 0.5)}, "No: the risks are too high on average."),
        ({"calibration": Recalibration(RIGHT - 1, 0.5)}, "No: the risks are too low on average."),
        ({"calibration": Recalibration(RIGHT, 1)}, "too extreme"),
        ({"calibration": Recalibration(RIGHT, 0.25)}, "too moderate"),
        ({"calibration": Recalibration(RIGHT, 0)}, "every case the same risk"),
        ({"prevalence": 0.05}, "Moved to that of these cases, their intercept would be"),
        ({}, "Yes, for someone who would treat"),
        ({"calibration": Recalibration(RIGHT, -0.5)}, "At no threshold"),
        ({"threshold": 1}, "falls short of that aim by more than chance"),
        ({"sensitivity": None, "specificity": 0.3}, "specificity of 30%, and clearly reaches"),
        ({"threshold": 99}, "no case is called positive"),
    ],
)
def test_the_answers_name_a_known_fault(true_model, cohort, change, phrase):
    assert phrase in said(replace(true_model, **change).validate(cohort(2000)))


def test_the_answers_find_a_weak_subgroup_a_shift_and_swapped_classes(true_model, cohort):
    new = cohort(2000)
    assert "No difference in AUC" in (sound := said(true_model.validate(new, by="sex")))
    assert "No clear difference is found" in sound
    assert "worse than guessing" in said(true_model.validate(new, positive=0))
    new["a"] = np.where(new.sex == "F", new.a, new.a - 2 * new.y) + 1.2
    faulty = said(true_model.validate(new, by="sex"))
    assert 'No: the AUC differs by "sex"' in faulty and 'model\'s 2 features: "a"' in faulty


def test_only_an_exact_share_is_written_as_all_or_none():
    shares = 0, 0.0004, 0.5, 0.996, 0.999999, 1
    assert list(map(percent, shares)) == ["0%", "0.04%", "50%", "99.6%", ">99.99%", "100%"]


def test_the_folder_holds_what_a_journal_asks_for(true_model, cohort, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new = cohort(200).replace({"F": "<script>$x_$", "M": "=Москва"})
    new["patient"], new.loc[3, "a"], new.loc[4, "b"] = np.arange(200) // 2, -999, np.nan
    new.to_csv("new.csv", index=False)
    command = "predict", true_model.save("model.json"), "new.csv", "--label", "y", "--report", "out"
    assert cli(*command, "--by", "sex", "--groups", "patient")[0] == 0
    result = true_model.validate("new.csv", by="sex", groups="patient")
    page, text = Path("out/validation.html"), text_of(Path("out/validation.html"))
    assert not re.search("<script|src=|<link", page.read_text(encoding="utf-8"))
    assert "{:.3f} (95% interval {:.3f} to {:.3f})".format(result.auc, *result.auc_interval) in text
    assert "199 cases" in text and "from 100 patients" in text and "Row 5 got no decision" in text
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text))))
    assert cited == list(range(1, len(re.findall(r"\d{4};\d+:\d+", text)) + 1))
    assert "Obuchowski NA" in text
    assert f"With {new.drop(3).query('y == 1').patient.nunique()} patients in the smaller" in text
    pd.testing.assert_frame_equal(pd.read_csv("out/validation-measures.csv"), result.table())
    assert "'=Москва" in Path("out/validation-subgroups.csv").read_text(encoding="utf-8")
    assert imread("out/validation-roc.png").shape[:2] == (1200, 1260)
    assert len(list(Path("out").iterdir())) == 1 + 4 * 3 + 9

    for path in Path("out").iterdir():
        earlier = path.read_bytes()
        path.write_text("id,auc\n1,0.5\n")
        status, _, errors = cli(*command)
        assert status == 2 and f"would replace {path}" in errors
        path.write_bytes(earlier)
    Path("out/validation-notes.csv").write_text("mine")
    replace(true_model, calibration=None).validate("new.csv").report("out")
    left = {path.stem.removeprefix("validation-") for path in Path("out").iterdir()}
    assert left == {
        "validation",
        "roc",
        "measures",
        "two-by-two",
        "features",
        "predictions",
        "notes",
    }
    assert "Vickers" not in text_of(page)


def test_a_report_replaces_no_input_and_is_no_pdf(true_model, cohort, tmp_path):
    source = tmp_path / "validation-predictions.csv"
    true_model.decide(cohort(50), carry="*").table().to_csv(source, index=False)
    result = true_model.validate(source)
    with pytest.raises(ValueError, match="which is an input"):
        result.report(tmp_path)
    with pytest.raises(ValueError, match="print the page"):
        result.report(tmp_path / "report.pdf")


def test_a_version_1_model_with_a_dial_gets_a_page(tmp_path):
    model, new = ap.load_model(HERE / "dial-version-1.json"), HERE / "cases/new.csv"
    result = model.validate(new, by="sex", prevalence=0.1)
    point, text = result.operating_point, text_of(result.report(tmp_path / "old.html"))
    assert point.true_positives + point.false_positives == model.predict(new).sum()
    assert "The model gives no risks" in text and "At a prevalence of 10%" in text
    assert [path.name for path in tmp_path.iterdir()] == ["old.html"]


@pytest.mark.parametrize("n_positive", [1, 3])
def test_a_few_cases_that_do_not_overlap_get_a_page(true_model, cohort, tmp_path, n_positive):
    new = cohort(30).assign(score=lambda it: it.a + it.b).sort_values("score")
    new["y"] = (np.arange(30) >= 30 - n_positive).astype(int)
    text = text_of(true_model.validate(new, by="sex").report(tmp_path / "few.html"))
    assert "The AUC is 1.000" in text and not re.search(r"\b(nan|inf|None)\b", text)


@pytest.mark.parametrize(("steps", "filler"), [((), "mean"), ((ap.NormalScores(),), "median")])
def test_the_methods_say_what_filled_the_gaps(steps, filler, tmp_path):
    population = ap.populations.equal_covariance(3)
    study = ap.pilot(ap.Dataset(*population.sample(30)), make_pipeline(*steps, ap.LDA()))
    X, y = population.sample(30, seed=1)
    X[0, 0] = np.nan
    page = study.model().validate(X, y).report(tmp_path / "validation.html")
    assert f"replaced by the feature's {filler} in the development data." in text_of(page)
