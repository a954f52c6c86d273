"""`aucplan sweep` and its study files."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import aucplan as ap
from aucplan.cli import sweep as command
from aucplan.curves.study_file import read_study

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDY = """
sizes = [10, 20]
experiments = 2
pool = 40
[[population]]
kind = "equal_covariance"
k = 2
[[classifier]]
kind = "lda"
"""


@pytest.fixture
def sweep(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "_draw", lambda *_: None)

    def run(text, *options, encoding="utf-8"):
        (tmp_path / "study.toml").write_text(text, encoding)
        return cli("sweep", tmp_path / "study.toml", "-o", tmp_path / "out", *options)

    return run


def test_the_wisconsin_example_matches_python(cli, tmp_path):
    status, out, err = cli("sweep", EXAMPLES / "wisconsin.toml", "-o", tmp_path, "--json")
    assert status == 0 and '212 positive ("diagnosis" is "malignant")' in err
    data = ap.read_table(EXAMPLES / "wisconsin.csv", "diagnosis", "malignant")
    expected = ap.sweep(data, ap.LDA(), [20, 40, 60, 90, 130, 170]).table()["holdout_auc"]
    assert [row["holdout_auc"] for row in json.loads(out)["table"][:6]] == expected.tolist()
    assert pd.read_csv(tmp_path / "table.csv")["holdout_auc"][:6].tolist() == pytest.approx(
        expected
    )
    written = {
        "extrapolation.csv",
        "crossovers.csv",
        "intervals.csv",
        "curves.png",
        "extrapolation.svg",
    }
    assert written <= {path.name for path in tmp_path.iterdir()}


def test_running_again_extends_and_a_store_exports(sweep, cli, tmp_path, fits):
    status, out, _ = sweep(STUDY + '[[classifier]]\nkind = "qda"', encoding="utf-8-sig")
    assert status == 0 and pd.read_csv(tmp_path / "out/crossovers.csv")["verdict"][0] in out
    fits.clear()
    status, out, err = sweep(STUDY.replace("[10, 20]", "[10, 20, 30]"), "--replicates", "-j", 1)
    assert status == 0 and "80 of 120 fits are already" in err and "holdout_limit" in out
    assert set(fits) == {(30, None)} and not (tmp_path / "out/crossovers.csv").exists()
    assert cli("sweep", tmp_path / "out", "-o", tmp_path / "copy", "--replicates")[0] == 0
    for name in ("table.csv", "replicates.csv"):
        assert_frame_equal(*(pd.read_csv(tmp_path / side / name) for side in ("out", "copy")))


def test_every_population_and_classifier_can_be_asked_for(tmp_path):
    (tmp_path / "all.toml").write_text("""
        population = [
            {kind = "equal_covariance", k = 2, bhattacharyya = 1},
            {kind = "unequal_covariance", k = 2}, {kind = "equal_means", k = 2},
            {kind = "checkerboard", shape = [2, 2]}, {kind = "xor"}, {kind = "xor"},
            {kind = "overlapping_gaussians"}, {kind = "gaussian_in_uniform", k = 3},
            {kind = "gaussian", name = "my", mean0 = [0], cov0 = [[1]], mean1 = [1], cov1 = [[2]]},
        ]
        classifier = [
            {kind = "LDA"}, {kind = "qda", shrinkage = "auto"}, {kind = "logistic", C = 2},
            {kind = "mlp", hidden = [3, 2], epochs = 2, class_weight = {positive = 3}},
        ]""")
    study = read_study(tmp_path / "all.toml")
    assert {"my", "xor", "xor #2"} < set(study.sources)
    assert list(study.classifiers.values())[-1].class_weight == {1: 3}
    assert len(ap.sweep(study.sources, study.classifiers, 10, 1, 1, 20).curves) == 9 * 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sizes", "size", 'Unknown key "size". Did you mean "sizes"?'),
        ("[[classifier]]", "[[classifiers]]", 'Did you mean "classifier"?'),
        ("k = 2", "k = 2\nbhatacharya = 1", '[[population]] 1: Unknown key "bhatacharya". Did'),
        ('"lda"', '"lda"\nshrink = 1', 'Did you mean "shrinkage"?'),
        ('"lda"', '"lda"\nseed = 1', "above the first section"),
        ('"lda"', '"mlp"\nclass_weight = {postive = 2}', 'Did you mean "positive"?'),
        ('"lda"', '"logistics"', 'Did you mean "logistic"?'),
        ('"lda"', '"lda"\nshrinkage = 2', "shrinkage must be at least 0"),
        ('"lda"', "lda", "not valid TOML"),
        ('kind = "lda"', "", '"kind" is missing'),
        ("k = 2", "", '"k" is missing'),
        ("k = 2", 'k = "two"', "k must be a whole number"),
        ("pool = 40", "pool = 20", "leaves none"),
        ("pool = 40", "min_size = 20", "A line needs two sizes"),
        ('"lda"', '"lda"\n[table]\npath = "a.csv"\nlabels = "y"', 'Did you mean "label"?'),
        ('"lda"', '"lda"\n[table]\npath = "a.csv"\nlabel = "y"', "There is no file"),
        ('"lda"', '"lda"\n[table]\npath = "a.csv"\nlabel = "y"\nencoding = 1252', "in quotes"),
        ('[[classifier]]\nkind = "lda"', "", "needs a [[classifier]]"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(sweep, tmp_path, old, new, message):
    status, out, err = sweep(STUDY.replace(old, new))
    assert (status, out) == (2, "") and message in err
    assert not (tmp_path / "out").exists()


def test_a_bug_is_not_blamed_on_the_study_file(sweep, monkeypatch):
    monkeypatch.setattr("aucplan.curves.study_file.classifier_name", int)
    status, _, err = sweep(STUDY)
    assert status == 70 and "a bug in aucplan" in err


def test_results_never_replace_the_table(sweep, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(EXAMPLES / "wisconsin.csv", tmp_path / "out/table.csv")
    table = '[table]\npath = "out/table.csv"\nlabel = "diagnosis"\npositive = "malignant"'
    status, _, err = sweep(STUDY + table)
    assert status == 2 and "would replace" in err


@pytest.mark.parametrize("name", ["table.csv", "replicates.csv"])
def test_other_peoples_files_are_neither_replaced_nor_removed(sweep, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("source,assay\nserum,1.5\n")
    status, _, err = sweep(STUDY)
    assert status == 2 and "would replace" in err
    assert [path.name for path in (tmp_path / "out").iterdir()] == [name]


def test_an_export_keeps_what_describes_its_fits_and_nothing_else(sweep, cli, tmp_path):
    folder, sizes = tmp_path / "out", "[5, 10, 20, 30]\nmin_size = 20"
    assert sweep(STUDY.replace("[10, 20]", sizes) + '[[classifier]]\nkind = "qda"')[0] == 0
    limits = (folder / "extrapolation.csv").read_text()
    assert cli("sweep", folder, "-o", folder, "--replicates")[0] == 0
    assert (folder / "extrapolation.csv").read_text() == limits
    ap.sweep(ap.populations.xor(), ap.LDA(), [10, 20], 2, 2, 40, store=tmp_path / "other.db")
    assert cli("sweep", tmp_path / "other.db", "-o", folder)[0] == 0
    assert {path.name for path in folder.glob("*.csv")} == {"table.csv", "extrapolation.csv"}


def test_the_figure_draws_the_lines_of_the_table(cli, tmp_path):
    drawn = []
    for min_size in (5, 20):
        study = STUDY.replace("[10, 20]", f"[5, 10, 20, 30]\nmin_size = {min_size}")
        (tmp_path / "study.toml").write_text(study)
        assert cli("sweep", tmp_path / "study.toml", "-o", tmp_path)[0] == 0
        drawn.append([(tmp_path / f"{it}.svg").read_text() for it in ("curves", "extrapolation")])
    assert drawn[0][0] == drawn[1][0] and drawn[0][1] != drawn[1][1]
