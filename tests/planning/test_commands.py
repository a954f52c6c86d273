"""`aucplan pilot`, its report, and `aucplan predict`."""

import hashlib
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import aucplan as ap
from aucplan.cli import main

AWKWARD = ["<script>", "=1+1", "$x_$"]
FEW = ["--splits", "32", "--half-splits", "2", "-j", "1"]


def table(n, seed):
    X, y = ap.populations.equal_covariance(3).sample(n, seed)
    frame = pd.DataFrame(X, columns=AWKWARD).assign(outcome=np.where(y, "<b>ill", "well"))
    return frame.assign(patient_id=[f"=A{row}" for row in range(2 * n)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pilot")
    table(40, 0).to_csv(folder / "pilot.csv", index=False)
    table(100, 1).iloc[:, ::-1].to_csv(folder / "new.csv", index=False)
    options = ["--label", "outcome", "--positive", "<b>ill", "--target-auc", "0.9", *FEW]
    main(
        ["pilot", str(folder / "pilot.csv"), *options, "--cases", "500", "-o", str(folder / "out")]
    )
    return folder


def test_the_command_writes_what_python_finds(folder):
    results = json.loads((folder / "out/results.json").read_text())
    data = ap.read_table(folder / "pilot.csv", "outcome", "<b>ill")
    study = ap.pilot(data, n_jobs=1, splits=32, half_splits=2)
    auc = study.auc()
    found = [results[key] for key in ("auc", "low", "high", "n_positive", "n_negative")]
    assert found == [auc.value, auc.low, auc.high, 40, 40]
    forecasts = {it["n_cases"]: it["auc"]["value"] for it in results["forecasts"]}
    assert forecasts[500] == study.forecast(500).value
    assert results["cases_needed"]["verdict"] == study.cases_needed(0.9).verdict
    expected, conservative = (results["thresholds"][it] for it in ("expected", "conservative"))
    assert ap.load_model(folder / "out/model.json").threshold == expected["threshold"]
    assert conservative["threshold"] < expected["threshold"]


def test_the_report_stands_alone_and_leads_with_the_answers(folder):
    page = (folder / "out/report.html").read_text(encoding="utf-8")
    questions = ["How good is it?", "Which classifier?", "How many cases?", "Which threshold?"]
    places = [page.index(it) for it in [*questions, "<svg", "Methods"]]
    assert places == sorted(places)
    assert page.count("<svg") == 5
    assert hashlib.sha256((folder / "pilot.csv").read_bytes()).hexdigest() in page
    assert not any(it in page for it in ("src=", "<link", "<script", "<b>ill"))
    assert all(it in page for it in ("&lt;script&gt;", "=1+1", "$x_$"))


def test_names_stay_text_in_figures(tmp_path):
    data = ap.Dataset(table(20, 0), "outcome", "<b>ill", name="<script>")
    study = ap.pilot(data, dict.fromkeys(AWKWARD, ap.LDA()), n_jobs=1)
    page = study.report(tmp_path / "report.html").read_text(encoding="utf-8")
    figure = ElementTree.fromstring(re.findall(r"(?s)<svg.*?</svg>", page)[1])
    assert set(AWKWARD) <= set(figure.itertext())
    assert "<script" not in page
    assert "at least 29 positive cases" in page  # for a conservative threshold


def test_noise_is_not_sold_as_a_result(cli, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    frame.assign(y=np.arange(60) % 2).to_csv(tmp_path / "noise.csv", index=False)
    status, out, _ = cli("pilot", tmp_path / "noise.csv", "--label", "y", "-o", tmp_path, *FEW)
    said = " ".join(out.split())
    assert status == 0
    assert "How good is it? This pilot does not show that the features beat chance (perm" in said
    assert "Which threshold? None." in said and "Expect an AUC" not in said
    assert json.loads((tmp_path / "results.json").read_text())["thresholds"] is None


def test_options_reach_the_model(cli, folder, tmp_path):
    options = "--label outcome --positive <b>ill --classifiers QDA --select 2 --conservative --json"
    _, out, _ = cli("pilot", folder / "pilot.csv", *options.split(), "-o", tmp_path)
    model = ap.load_model(tmp_path / "model.json")
    assert (model.classifier, len(model.features)) == ("QDA", 2)
    assert model.threshold == json.loads(out)["thresholds"]["conservative"]["threshold"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--conservative --sensitivity 0.95", "at least 59 positive cases"),
        ("--by =1+1", "80 subgroups are too many"),
        ("--by [<=]*", "matches 2 columns"),
    ],
)
def test_hopeless_options_are_refused_before_any_fit(cli, folder, monkeypatch, options, message):
    monkeypatch.setattr("aucplan.planning.pilot.analyse", None)
    options = f"--label outcome --positive well {options}".split()
    status, _, error = cli("pilot", folder / "pilot.csv", *options, "-o", folder / "never")
    assert status == 2 and message in error


def test_predict_prints_decisions_with_identifiers_as_text(cli, folder):
    status, out, _ = cli("predict", folder / "out/model.json", folder / "new.csv")
    decisions, model = pd.read_csv(io.StringIO(out)), ap.load_model(folder / "out/model.json")
    assert status == 0
    assert (decisions["positive"] == model.predict(table(100, 1))).all()
    assert decisions["patient_id"][0] == "'=A0"


def test_predict_validates_with_the_models_own_positive_label(cli, folder, tmp_path):
    model, new = folder / "out/model.json", table(100, 1)
    options = ["--label", "outcome", "--json", "-o", tmp_path / "calls.csv"]
    _, out, error = cli("predict", model, folder / "new.csv", *options)
    result, direct = json.loads(out), ap.load_model(model).validate(new, new["outcome"])
    assert (result["auc"], result["low"]) == (direct.auc, direct.auc_interval.low)
    assert result["sensitivity_interval"]["low"] == direct.sensitivity_interval.low
    assert len(pd.read_csv(tmp_path / "calls.csv")) == 200
    assert "own training cases" not in error
    assert "own training cases" in cli("predict", model, folder / "pilot.csv", *options)[2]


def test_a_validation_keeps_patients_whole_as_its_pilot_did(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(30, 0).iloc[np.arange(60).repeat(4)].to_csv("visits.csv", index=False)
    table(30, 1).drop(columns="patient_id").to_csv("plain.csv", index=False)
    options = "--label outcome --positive well --groups patient_id --classifiers lda -j 1 -o ."
    cli("pilot", "visits.csv", *options.split())
    table(30, 2).iloc[np.arange(60).repeat(4)].to_csv("visits.csv", index=False)
    assert "Korn-Graubard" in cli("predict", "model.json", "visits.csv", "--label", "outcome")[1]
    _, out, error = cli("predict", "model.json", "plain.csv", "--label", "outcome")
    assert "Clopper-Pearson" in out
    assert "(--groups patient_id) does not fit" in error
    pd.read_csv("visits.csv").rename(columns={"patient_id": "subject_id"}).to_csv(
        "b.csv", index=False
    )
    _, out, error = cli("predict", "model.json", "b.csv", "--label", "outcome")
    assert "Korn-Graubard" in out
    assert '"subject_id" repeats' in error
    assert "does not fit" not in cli("predict", "model.json", "visits.csv", "--label", "nope")[2]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pilot pilot.csv -o out", "--label"),
        ("pilot pilot.csv -o new.csv", "must be a folder"),
        ("pilot pilot.csv -o out --target-auc 85", "target AUC must be"),
        ("pilot pilot.csv -o out --label outcome --positive well --classifiers svm", '"lda"'),
        ("pilot pilot.csv -o out --label outcome --positive well --select some", '"auto"'),
        ("pilot out/classifiers.csv -o out --label auc", "would replace"),
        ("predict pilot.csv new.csv", "not a model file"),
        ("predict absent.json new.csv", "absent.json"),
        ("predict out/model.json new.csv -o new.csv", "is an input"),
    ],
)
def test_bad_input_gets_one_message(cli, folder, monkeypatch, command, message):
    monkeypatch.chdir(folder)
    status, out, error = cli(*command.split())
    assert (status, out) == (2, "")
    assert message in error
