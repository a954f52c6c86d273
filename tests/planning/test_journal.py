"""What a pilot gives a paper: predictions, risks, features, sets, sites, subgroups and sizes."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import aucplan as ap
from aucplan.planning.aims import Aims
from aucplan.planning.comparison import consistent_margins, verdict
from aucplan.planning.plan import plan
from aucplan.planning.report import answers, records

FEW = {"splits": 32, "halvings": 24, "half_splits": 2, "n_jobs": 1}


def clinic(n=120, seed=0, marker=1.5):
    """Age says a little, the first texture more, and the other columns nothing."""
    random, ill = np.random.default_rng(seed), np.arange(n) % 2 == 0
    table = pd.DataFrame(random.normal(size=(n, 30))).add_prefix("texture_")
    table["texture_0"] += marker * ill
    return table.assign(
        age=60 + 8 * random.normal(size=n) + 3 * ill,
        sex=random.choice(["F", "M"], n),
        patient_id=[f"{row:04}" for row in range(n)],
        hospital=np.array(["North", "South", "West"])[np.arange(n) % 3],
        ill=ill.astype(int),
    )


@pytest.fixture(scope="module")
def study():
    sets = {"clinical": ["age", "sex"], "radiomic": "texture_*"}
    data = ap.Dataset(clinic(), "ill", site="hospital")
    return ap.pilot(data, feature_sets=sets, keep="age", **FEW)


def test_predictions_name_each_case_and_agree_with_the_auc(study):
    table = study.predictions()
    assert table["identifier"].tolist() == clinic()["patient_id"].tolist()
    assert table["label"].tolist() == clinic()["ill"].tolist()
    assert ap.auc(table["label"], table["score"]) == pytest.approx(study.auc().value, abs=0.04)
    assert study.calibration().slope == ap.calibration(table["label"], table["risk"]).slope
    rare = study.predictions(prevalence=0.1)["risk"]
    assert rare.tolist() == pytest.approx(ap.risk_at_prevalence(table["risk"], 0.5, 0.1))


def test_a_cases_risk_owes_nothing_to_the_other_cases_of_its_patient():
    """Its models and calibration never meet them, so moving one changes only other risks."""
    X, _ = ap.populations.equal_covariance(3).sample(40)
    groups, y = np.arange(80) // 2, np.arange(80) % 2 == 0
    X[y] += 1

    def risks(X):
        return ap.pilot(ap.Dataset(X, y, groups=groups), ap.LDA(), **FEW).predictions()["risk"]

    moved = X.copy()
    moved[1] += 5  # the other case of patient 0
    change = (risks(moved) - risks(X)).abs()
    assert change[0] < 1e-9 and change[2:].median() > 1e-3


def test_there_is_one_auc_and_one_interval(study):
    auc, curve = study.auc(), study.roc()
    assert (curve.auc, *curve.interval()) == (auc.value, auc.low, auc.high)
    assert tuple(curve.interval(0.8)) == tuple(study.auc(0.8))


def test_the_saved_model_gives_calibrated_risks(study):
    new = clinic(4000, seed=1)
    fit = ap.calibration(new["ill"], study.model().predict_proba(new)[:, 1])
    assert 0.6 < fit.slope < 1.6 and abs(fit.intercept) < 0.5


def test_a_validation_gives_the_pilots_means_though_its_gaps_get_medians(study):
    new = clinic(seed=1)
    means = study.model().validate(new, new["ill"]).features().set_index("feature")["pilot_mean"]
    assert means["sex=M"] == pytest.approx((clinic()["sex"] == "M").mean())
    assert means["age"] == pytest.approx(clinic()["age"].mean())


def test_a_pilot_can_aim_at_a_specificity(study):
    new, model = clinic(4000, seed=1), study.model(specificity=0.95)
    assert model.specificity == 0.95 and study.operating_point(specificity=0.95).specificity >= 0.95
    assert 1 - model.predict(new)[new["ill"] == 0].mean() == pytest.approx(0.95, abs=0.06)


def test_features_says_what_is_chosen(study):
    table = study.features("Lasso").set_index("feature")
    assert table.loc[["texture_0", "age"], "chosen"].tolist() == [1, 1]  # age is kept
    assert table["chosen"].median() < 0.5 and table["coefficient"].idxmax() == "texture_0"
    assert table["used"].equals(table["coefficient"] != 0)
    assert table.loc["age", "auc"] == ap.auc(clinic()["ill"], clinic()["age"])
    assert (
        study.features("Forest")["importance"].sum(),
        study.features("Ridge")["chosen"].min(),
    ) == (
        pytest.approx(1),
        1,
    )


def test_an_average_chooses_what_its_lasso_does(study):
    average, lasso = (study.features(it).set_index("feature") for it in ("Average", "Lasso"))
    assert average["chosen"].to_dict() == lasso["chosen"].to_dict()


def test_sets_are_compared_with_their_union_on_the_same_splits(study):
    table = study.feature_sets().set_index("set")
    assert table["n_features"].to_dict() == {"clinical": 2, "radiomic": 30, "combined": 32}
    assert table.loc["clinical", "gain_low"] > 0
    assert table.loc["radiomic", "gain_low"] < 0
    assert table.loc["combined", "auc"] == study.auc().value
    alone = ap.pilot(
        study.data.with_features([30, 31]), study._find().candidate.given, keep="age", **FEW
    )
    assert table.loc["clinical", "auc"] == alone.auc().value


def test_each_site_is_scored_by_a_model_of_the_others():
    table = clinic()
    sites = ap.pilot(ap.Dataset(table, "ill", site="hospital"), ap.LDA(), **FEW).sites()
    X = ap.Dataset(table, "ill").X
    for row in sites.itertuples():
        there = (table["hospital"] == row.site).to_numpy()
        scores = ap.LDA().fit(X[~there], table["ill"][~there]).decision_function(X[there])
        assert row.low < row.auc == ap.auc(table["ill"][there], scores) <= row.high


def test_features_that_know_only_the_site_do_not_pass_for_signal(cli, tmp_path):
    random, site = np.random.default_rng(0), np.arange(240) % 4
    table = pd.DataFrame(random.normal(size=(240, 6)) + 2 * (site[:, None] - 1.5)).add_prefix("f")
    ill = random.random(240) < np.array([0.15, 0.35, 0.65, 0.85])[site]
    table.assign(centre=site, ill=ill.astype(int)).to_csv(tmp_path / "t.csv", index=False)
    options = ["--label", "ill", "--site", "centre", "--classifiers", "lda", "-j", "1"]
    _, out, _ = cli("pilot", tmp_path / "t.csv", *options, "--target-auc", 0.6, "-o", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert "no signal beyond telling its sites apart" in " ".join(out.split())
    assert "already enough" not in out and "may give less" not in " ".join(out.split())
    assert results["auc"] > 0.7 and results["thresholds"] is None
    assert results["auc_with_sites_left_out"]["value"] == pytest.approx(0.5, abs=0.12)


def test_sites_that_each_hold_one_class_give_no_auc_and_no_signal(tmp_path):
    table = clinic(60).assign(hospital=lambda it: it["ill"].map({0: "North", 1: "South"}))
    study = ap.pilot(ap.Dataset(table, "ill", site="hospital"), ap.LDA("auto"), **FEW)
    assert study.sites()["auc"].isna().all() and study.control().p_value > 0.05
    assert "cannot be estimated" in study.report(tmp_path / "r.html").read_text(encoding="utf-8")


def test_subgroups_are_of_the_held_out_scores(study):
    table = study.predictions().assign(sex=clinic()["sex"])
    expected = [ap.auc(part["label"], part["score"]) for _, part in table.groupby("sex")]
    assert study.subgroups("sex").table()["auc"].tolist() == expected
    assert study.subgroups(table["sex"]).table()["auc"].tolist() == expected


@pytest.fixture(scope="module")
def small():
    return ap.pilot(
        ap.Dataset(clinic(40, marker=3).iloc[:, [0, 1, 31, 34]], "ill"), ap.LDA(), **FEW
    )


def said(study, **aims):
    return " ".join(map(" ".join, answers.answers(plan(study, Aims(**aims))).values()))


def test_a_bound_that_proves_too_high_does_not_lose_the_pilot(small):
    assert "can be expected to put that AUC above 0.999" in said(small, bound=0.999)
    assert "can be expected" not in said(small, bound=0.6)


def test_an_aim_beyond_the_pilots_size_is_not_promised(small):
    assert "expect only about 95% sensitivity" in said(small, sensitivity=0.99)  # 20 / 21
    assert "gives 90% on average" in said(small, sensitivity=0.9)


def test_a_paper_gets_its_first_table_and_each_subgroups_rates(small):
    found = plan(small, Aims(by={"sex": "sex"}))
    tables, cases = records.tables(found), clinic(40, marker=3)
    row = tables["characteristics"].set_index(["feature", "class"]).loc["texture_0", "positive"]
    expected = cases["texture_0"][cases["ill"] == 1].describe()[["count", "mean", "std", "25%"]]
    assert row[["n", "mean", "sd", "q1"]].tolist() == pytest.approx(expected.tolist())
    called = small.predictions()["score"] >= found.use.expected.threshold
    rates = called[cases["ill"] == 1].groupby(cases["sex"]).mean()
    assert tables["subgroups"]["sensitivity"].tolist() == pytest.approx(rates.tolist())


def test_a_printed_study_of_noise_says_so_first(small):
    noise = ap.pilot(ap.Dataset(clinic(60).iloc[:, [1, 2, 3, 34]], "ill"), ap.Lasso(1e3), **FEW)
    lines = repr(pickle.loads(pickle.dumps(noise))).splitlines()
    assert lines[1].startswith("Not shown to beat chance") and "at most" in lines[3]
    assert "uses none of the features" in said(noise, target_auc=0.5001)
    assert repr(small).splitlines()[1].startswith("Recommended")


def test_no_classifier_is_worse_while_a_lower_one_is_undecided():
    differences, margins = np.array([0, -0.01, -0.015, -0.2]), np.array([0, 0.005, 0.03, 0.05])
    verdicts = list(map(verdict, differences, consistent_margins(differences, margins)))
    assert verdicts[1:] == ["too close to call", "too close to call", "worse"]


def test_a_study_shows_in_a_notebook_and_hides_its_workings(study):
    assert "<table" in study._repr_html_() and study.plot().get_xlabel() == "Training cases"
    assert [name for name in vars(study) if not name.startswith("_")] == ["data"]


def test_the_command_gives_what_python_does(study, cli, tmp_path, guards):
    clinic().to_csv(tmp_path / "t.csv", index=False)
    options = (
        "--label ill --site hospital --keep age --feature-set clinical=age,sex --feature-set "
        "radiomic=texture_* --by sex --by hospital --specificity 0.8 --prevalence 0.1 --bound 0.7 "
        "--splits 32 --half-splits 2 -j 1"
    )
    command = "pilot", tmp_path / "t.csv", *options.split(), "-o", tmp_path / "out"
    assert cli(*command)[0] == 0
    for name, table in {
        "predictions": study.predictions(prevalence=0.1),
        "feature-sets": study.feature_sets(),
        "sites": study.sites(),
        "features": study.features(),
    }.items():
        written = pd.read_csv(tmp_path / f"out/{name}.csv", dtype={"identifier": str})
        pd.testing.assert_frame_equal(written, table, check_dtype=False)
    results = json.loads((tmp_path / "out/results.json").read_text())
    planned = round(study.auc().value, 2)
    assert results["development"][0]["n_cases"] == ap.development_size(32, 0.1, planned).n_cases
    assert results["validation"][0]["bound"] == 0.7 and set(results["subgroups"]) == {
        "sex",
        "hospital",
    }
    assert {"roc.pdf", "sites.png", "subgroups-2.svg"} < {
        it.name for it in (tmp_path / "out").iterdir()
    }
    guards(tmp_path / "out", *command)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: ap.pilot(it.data, keep="weight"), "weight"),
        (lambda it: ap.pilot(it.data, feature_sets=["age"]), "names sets of columns"),
        (lambda it: ap.pilot(it.data, feature_sets={"a": []}), "has no columns"),
        (lambda it: it.subgroups([1, 2]), "120 cases but 2"),
        (lambda it: it.subgroups("texture_*"), "one column"),
        (lambda it: it.subgroups("age"), "120 subgroups are too many"),
    ],
)
def test_bad_options_are_explained(study, call, message):
    with pytest.raises((ap.InputError, ap.InputTypeError), match=message):
        call(study)
