"""Results never replace a user's file, and are written as any Unix tool would write them."""

import os
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import aucplan as ap
from aucplan.basics import files, wording
from aucplan.basics.figure_files import FIGURE, save_figure

TABLE = Path(__file__).parent / "tables/files/r_sub_comma.csv"
LABEL = "--label=outcome", "--positive=malignant"
SIGN = files.columns_sign("row", "score")
unix = pytest.mark.skipif(sys.platform == "win32", reason="It needs Unix's links and modes.")


def test_a_pilot_replaces_only_its_own_results(cli, guards, tmp_path):
    command = "pilot", TABLE, *LABEL, "--classifiers=lda", "-o", tmp_path
    assert cli(*command)[0] == 0
    guards(tmp_path, *command)


def test_a_sweep_replaces_only_its_own_results(cli, guards, tmp_path):
    (study := tmp_path / "study.toml").write_text(
        f"sizes = [10, 15]\n[[table]]\npath = '{TABLE}'\nlabel = 'outcome'\n"
        "positive = 'malignant'\nsep = ','\nheader = 1\ntranspose = false\n"
        "[[classifier]]\nkind = 'lda'\n[[classifier]]\nkind = 'qda'\n"
    )
    out = tmp_path / "out"
    command = "sweep", study, "--replicates", "-o", out
    assert cli(*command)[0] == 0
    Figure().savefig(out / "curves.png")  # unsigned, as the first release wrote it
    guards(out, *command)
    (out / "curves.svg").unlink()
    assert "would replace" in cli(*command)[2]


def test_no_method_replaces_a_table(tmp_path):
    data = ap.read_table(TABLE, "outcome", "malignant")
    study = ap.pilot(data, {"LDA": ap.LDA()})
    (mine := tmp_path / "pilot.csv").write_bytes(TABLE.read_bytes())
    for write in study.report, ap.sweep(data, ap.LDA(), [10]).to_csv:
        with pytest.raises(ap.InputError, match="would replace"):
            write(mine)
        (empty := tmp_path / "empty").write_text("")
        write(empty)
        write(empty)
    assert mine.read_bytes() == TABLE.read_bytes()


def test_an_input_is_kept_even_if_it_is_an_earlier_result(tmp_path):
    path = files.write_csv(tmp_path / "a.csv", pd.DataFrame({"score": [1], "id": 2, "row": 3}))
    files.check_output(path, SIGN)
    with pytest.raises(ap.InputError, match="which is an input"):
        files.check_output(path, SIGN, [tmp_path / "." / "a.csv"])


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_figure_is_known_from_a_user_s_own(tmp_path, kind):
    path = save_figure(Figure((1, 1)), tmp_path / f"a.{kind}")
    files.check_output(path, FIGURE)
    Figure((1, 1)).savefig(path)
    for sign in FIGURE, files.DRAWING:
        with pytest.raises(ap.InputError, match="would replace"):
            files.check_output(path, sign)


def test_a_place_that_cannot_be_written_is_found_before_the_table_is_read(cli, tmp_path):
    (tmp_path / "file").touch()
    places = {tmp_path / "file/out": "must be a folder", tmp_path / "x.xlsx": "name a folder"}
    if sys.platform == "linux":
        places[Path("/proc/results")] = "Nothing can be written"
    for place, message in places.items():
        assert message in cli("pilot", tmp_path / "absent.csv", *LABEL, "-o", place)[2]
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@unix
def test_rewriting_follows_a_link_and_keeps_the_mode(tmp_path):
    target, link = files.write_text(tmp_path / "target", "old"), tmp_path / "link"
    target.chmod(0o600)
    link.symlink_to(target)
    files.write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


@unix
def test_a_pipe_or_an_open_file_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        files.check_output(pipe, SIGN)
        files.write_text(pipe, "text")
        assert reader.read() == "text" and pipe.is_fifo()
    with files.write_text(tmp_path / "log", "earlier, ").open("a") as log:
        files.write_text(f"/dev/fd/{log.fileno()}", "later")
    assert (tmp_path / "log").read_text() == "earlier, later"


@pytest.mark.parametrize("value", ["id:(.*)_", r"id:^(\d+)$", "size (mm)", "a&b|c", "it's", ","])
def test_suggested_options_use_the_quotes_that_every_shell_knows(value):
    assert wording.option("groups", value).endswith(f'(--groups "{value}")')


@pytest.mark.parametrize(
    ("value", "on_windows"), [("$a", '"$a"'), ('5" b', '"5"" b"'), ("a b\\", '"a b\\\\"')]
)
def test_what_no_quotes_suit_everywhere_suits_this_system(monkeypatch, value, on_windows):
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        windows = wording.argument(value)
        patch.setattr(os, "name", "posix")
        posix = wording.argument(value)
    assert (windows, posix) == (on_windows, shlex.quote(value))


@pytest.fixture(scope="module")
def small_study():
    return ap.pilot(ap.Dataset(*ap.populations.equal_covariance(3).sample(30)), ap.LDA())


def test_a_tilde_is_the_home_folder_for_writing_as_for_reading(small_study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    small_study.model().save("~/model.json")
    new_cases = ap.populations.equal_covariance(3).sample(30, seed=1)
    ap.load_model("~/model.json").validate(*new_cases).report("~/validation.html")
    small_study.curves.to_csv("~/curves.csv")
    assert [it.name for it in tmp_path.iterdir()] == ["home"]
    assert len(list((tmp_path / "home").iterdir())) == 3
    with pytest.raises(FileNotFoundError):
        ap.read_table("~$cases.xlsx", "outcome")


def test_a_pilot_s_page_is_never_named_as_a_pdf(small_study, tmp_path):
    with pytest.raises(ap.InputError, match="print the page"):
        small_study.report(tmp_path / "report.pdf")
    assert ">777</th>" in small_study.report(tmp_path / "a.html", cases=777).read_text("utf-8")
