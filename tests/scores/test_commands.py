import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import aucplan as ap

CASES = Path(__file__).parent / "cases"
LABEL = "--label", "outcome", "--positive", "ill"


@pytest.fixture
def table():
    y = np.arange(90) % 3 == 0
    a, b = (np.random.default_rng(0).standard_normal((2, 90)) + y).round(3)
    outcome, patient = np.where(y, "ill", "well"), np.arange(90) // 2
    return pd.DataFrame({"patient": patient, "outcome": outcome, "a": a, "b": b, "falls": -a})


@pytest.fixture
def path(table, tmp_path):
    table.to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def test_roc_gives_what_python_gives(cli, table, path):
    options = "--score a --compare b --groups patient --level 0.9 --partial 0.7 1 --binormal"
    point = "--sensitivity 0.8 --confidence 0.8 --prevalence 0.1"
    status, out, _ = cli("roc", path, *LABEL, *options.split(), *point.split(), "--json")
    result, shared = json.loads(out), {"positive": "ill", "groups": table.patient}
    curve = ap.roc(table.outcome, table.a, **shared)
    assert status == 0
    assert (result["auc"], result["n_positive"], result["n_negative"]) == (curve.auc, 30, 60)
    assert (result["low"], result["high"]) == pytest.approx(tuple(curve.interval(0.9)))
    assert result["partial_auc"]["area"] == curve.partial_auc((0.7, 1)).area
    assert result["binormal"]["az"] == curve.binormal().az
    assert result["operating_point"]["ppv"] == curve.operating_point(0.8, 0.8, prevalence=0.1).ppv
    assert result["compared"]["auc"] == ap.auc(table.outcome, table.b, "ill")
    test = ap.compare(table.outcome, table.a, table.b, **shared)
    assert result["comparison"]["p_value"] == pytest.approx(test.p_value)
    assert "obuchowski" in result["comparison"]["method"]


def test_roc_prints_and_draws(cli, path):
    figure = path.parent / "figures" / "roc.svg"
    status, out, _ = cli("roc", path, *LABEL, "--score", "falls", "--plot", figure)
    assert status == 0
    assert out.startswith("falls: AUC 0.") and "95% interval" in out and "not flipped" in out
    assert "falls: AUC" in figure.read_text()


def test_roc_of_one_positive_has_no_interval(cli, table, path):
    table.iloc[:3].to_csv(path, index=False)
    result = json.loads(cli("roc", path, *LABEL, "--score", "a", "--json")[1])
    assert result["low"] is None and "one positive" in result["notes"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "outcome", "--score", "a"], "well"),
        (["--score", "a"], "--label"),
        ([*LABEL, "--score", "c"], '"c"'),
        ([*LABEL, "--score", "a", "--level", "95"], "level must be above 0"),
        ([*LABEL, "--score", "a", "--prevalence", "0.1"], "exactly one of"),
        ([*LABEL, "--score", "a", "--plot", "scores.csv"], "must end in"),
        ([*LABEL, "--score", "a", "--lower", "b"], "not among the scores"),
        ([*LABEL, "--score", "a", "--counts", "b"], "must be a whole number"),
        ([*LABEL, "--score", "a", "--forest", "f.png"], "needs --by or --site"),
        ([*LABEL, "--score", "a", "--threshold", "1", "--threshold", "2"], "more thresholds"),
    ],
)
def test_roc_names_bad_input(cli, path, options, message):
    status, out, err = cli("roc", path, *options)
    assert (status, out) == (2, "")
    assert message in err


def test_size_gives_what_python_gives(cli):
    size = ap.validation_size(auc=0.85, bound=0.75, prevalence=0.2)
    options = "size", "--auc", 0.85, "--bound", 0.75, "--prevalence", 0.2
    assert json.loads(cli(*options, "--json")[1]) == vars(size)
    assert cli(*options)[1].startswith(f"{size.n_cases} cases")
    assert cli("size", "--auc", 0.7, "--bound", 0.75)[0] == 2


def test_a_degenerate_binormal_fit_is_bad_input(cli, table, path):
    table.assign(a=table.a + 100 * (table.outcome == "ill")).to_csv(path, index=False)
    status, _, err = cli("roc", path, *LABEL, "--score", "a", "--binormal")
    assert status == 2 and "the classes do not overlap" in err


@pytest.mark.parametrize("direction", [["--lower-is-positive"], ["--lower", "adc"]])
def test_a_marker_that_falls_with_disease(cli, direction):
    command = "roc", CASES / "lower_is_positive.csv", "--label", "malignant", "--score", "adc"
    assert "--lower-is-positive" in cli(*command)[1]
    out = cli(*command, *direction, "--sensitivity", 0.9)[1]
    assert "AUC 0.9256" in out and "at 1.17 or below" in out
    assert "Specificity 0.7000" in " ".join(out.split())


def test_a_table_of_counts(cli):
    command = "roc", CASES / "count_table.csv", "--label", "truth", "--score", "rating"
    status, _, err = cli(*command)
    assert status == 2 and '--counts "count"' in err
    _, out, err = cli(*command, "--counts", "count")
    assert "AUC 0.9207" in out and "120 cases" in err
    assert "AUC 0.5000" in cli(*command, "--counts", "none")[1]


def test_counts_and_subgroups_follow_the_rows_that_are_kept(cli, table, path):
    table = table.assign(n=np.arange(90) % 4, sex=np.resize(["F", "M", "f", None, "M"], 90))
    table.loc[:9, "a"] = np.nan
    table.to_csv(path, index=False)
    options = "--score a --counts n --by sex --complete-cases --json"
    (by,) = json.loads(cli("roc", path, *LABEL, *options.split())[1])["by"]
    kept, sex = table[10:], table.sex[10:].str.upper().fillna("(missing)")
    expected = ap.subgroups(kept.outcome, kept.a, sex, positive="ill", counts=kept.n)
    pd.testing.assert_frame_equal(pd.DataFrame(by["subgroups"]), expected.table())
    assert [it["p_holm"] for it in by["pairs"]] == expected.pairs().p_holm.tolist()


def test_each_marker_has_its_own_direction_and_threshold(cli, table, path):
    options = "--score a --score falls --score b --lower falls --threshold 0.5 --threshold -0.5"
    result = json.loads(cli("roc", path, *LABEL, *options.split(), "--json")[1])
    a, falls, b = result["markers"]
    assert a["operating_point"]["ppv"] == falls["operating_point"]["ppv"]
    assert "operating_point" not in b
    test = ap.compare(table.outcome, table.a, table.b, positive="ill")
    assert [it["p_value"] for it in result["pairs"]] == [1, test.p_value, test.p_value]
    assert "p_holm" in cli("roc", path, *LABEL, *options.split())[1]


def test_a_glob_of_scores_is_tested_against_one(cli, table, path):
    options = "--score * --compare a --groups patient --pool max --alternative greater --margin 0.1"
    pairs = json.loads(cli("roc", path, *LABEL, *options.split(), "--json")[1])["pairs"]
    assert [(it["a"], it["b"]) for it in pairs] == [("b", "a"), ("falls", "a")]
    same = {"groups": table.patient, "pool": "max", "alternative": "greater", "margin": 0.1}
    assert pairs[0]["z"] == ap.compare(table.outcome, table.b, table.a, positive="ill", **same).z


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_a_figure_replaces_only_an_earlier_figure(cli, table, path, suffix):
    table.assign(site=np.arange(90) // 30).to_csv(path, index=False)
    figure = path.with_suffix(f".{suffix}")
    command = "roc", path, *LABEL, "--score", "a", "--site", "site", "--forest", figure
    assert "Pooled AUC of 3 sites" in cli(*command)[1]
    assert cli(*command)[0] == 0
    figure.write_text("mine")
    assert cli(*command)[0] == 2 and figure.read_text() == "mine"


def test_risk_gives_what_python_gives(cli, table, path):
    table["p"] = (1 / (1 + np.exp(1 - table.a))).round(3)
    table.to_csv(path, index=False)
    options = "--risk p --groups patient --prevalence 0.2 --threshold 0.1 --threshold 0.3"
    (result,) = json.loads(cli("risk", path, *LABEL, *options.split(), "--json")[1])["models"]
    same = {"groups": table.patient, "positive": "ill", "prevalence": 0.2}
    assert result["calibration"] == ap.calibration(table.outcome, table.p, **same).to_dict()
    benefit = ap.net_benefit(table.outcome, table.p, [0.1, 0.3], **same)
    assert result["net_benefit"] == benefit.table().to_dict("records")
    status, _, err = cli("risk", path, *LABEL, "--risk", "a")
    assert status == 2 and '"a": Risks are probabilities' in err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--parameters 9 --prevalence 0.3", lambda: ap.development_size(9, 0.3, 0.8)),
        ("--slope-width 0.3", lambda: ap.validation_size(auc=0.8, slope_width=0.3)),
        ("--compare 0.7 --correlation 0.5", lambda: ap.comparison_size(0.8, 0.7, correlation=0.5)),
        ("--compare 0.7 --unpaired", lambda: ap.comparison_size(0.8, 0.7, paired=False)),
    ],
)
def test_each_kind_of_size_is_pythons(cli, options, expected):
    assert json.loads(cli("size", "--auc", 0.8, *options.split(), "--json")[1]) == vars(expected())


def test_size_refuses_an_option_that_it_would_not_use(cli):
    status, _, err = cli("size", "--auc", 0.8, "--compare", 0.7, "--bound", 0.6)
    assert status == 2 and "--bound has no part" in err


def test_hundreds_of_markers_get_their_aucs(cli, table, path):
    wide = pd.DataFrame(np.random.default_rng(0).standard_normal((90, 201))).add_prefix("f")
    wide.join(table.outcome).to_csv(path, index=False)
    _, out, err = cli("roc", path, *LABEL, "--score", "f*")
    assert out.count(": AUC") == 201 and "too many pairs" in err
