import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import aucplan as ap
from aucplan.cli import main
from aucplan.models.file import Expected, checksum
from aucplan.scores.risks import Recalibration


@pytest.fixture(scope="module")
def model():
    X, y = ap.populations.equal_covariance(3).sample(40)
    kept = np.flatnonzero((y == 0) | (np.cumsum(y) <= 20))  # a prevalence of a third
    table = pd.DataFrame(X[kept], columns=list("abc"))
    made = ap.pilot(ap.Dataset(table, y[kept]), ap.LDA()).model()
    return replace(made, calibration=Recalibration(-0.3, 0.7))


@pytest.fixture
def new():
    X, _ = ap.populations.equal_covariance(3).sample(10, seed=1)
    return pd.DataFrame(X, columns=list("abc"))


def test_risks_follow_the_calibration_and_bayes_rule(model, new):
    risk = expit(-0.3 + 0.7 * model.decision_function(new))
    np.testing.assert_allclose(model.predict_proba(new), np.c_[1 - risk, risk])
    odds = risk / (1 - risk) / (1 / 2) * (1 / 9)
    stated = replace(model, prevalence=0.1)
    np.testing.assert_allclose(stated.predict_proba(new)[:, 1], odds / (1 + odds))
    np.testing.assert_allclose(stated.predict_proba(new, prevalence=1 / 3)[:, 1], risk)
    assert (stated.predict(new) == model.predict(new)).all()
    with pytest.raises(ValueError, match="prevalence must be above 0"):
        model.predict_proba(new, prevalence=10)


def test_the_command_gives_the_same_risks(model, new, tmp_path, capsys):
    new.loc[3, "a"] = -999
    new.to_csv(tmp_path / "new.csv", index=False)
    saved = model.save(tmp_path / "model.json")
    main(["predict", str(saved), str(tmp_path / "new.csv"), "--prevalence", "0.1"])
    out, notes = capsys.readouterr()
    risk = pd.read_csv(io.StringIO(out)).risk
    assert "at a prevalence of 0.1." in notes
    assert risk.isna().tolist() == [at == 3 for at in range(20)]
    np.testing.assert_allclose(risk, model.decide(new, prevalence=0.1).risk)


def test_the_file_keeps_risks_aim_and_expectation(model, tmp_path):
    changes = {"sensitivity": None, "specificity": 0.8, "prevalence": 0.1}
    changes["expected"] = Expected(0.8, 0.7, 0.9, 0.6, 0.8)
    loaded = ap.load_model(replace(model, **changes).save(tmp_path / "model.json"))
    assert {name: getattr(loaded, name) for name in changes} == changes
    assert loaded.calibration == model.calibration
    assert "for specificity 0.8" in repr(loaded)


@pytest.mark.parametrize(
    "change", [{"specificity": 0.8}, {"sensitivity": None}, {"prevalence": 1}, {"calibration": {}}]
)
def test_a_file_with_impossible_entries_is_refused(model, tmp_path, change):
    path = model.save(tmp_path / "model.json")
    content = json.loads(path.read_text()) | change
    del content["checksum"]
    path.write_text(json.dumps(content | {"checksum": checksum(content)}))
    with pytest.raises(ValueError, match="is damaged"):
        ap.load_model(path)


def test_a_model_of_version_1_says_how_to_get_risks():
    here = Path(__file__).parent
    old, table = ap.load_model(here / "dial-version-1.json"), here / "cases/new.csv"
    assert "risk" not in old.decide(table).table()
    with pytest.raises(ValueError, match="Run the pilot again"):
        old.predict_proba(table)
    with pytest.raises(ValueError, match="Run the pilot again"):
        old.decide(table, prevalence=0.1)
