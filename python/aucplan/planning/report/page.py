"""A pilot's report: one page that works offline, and the files that go with it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...basics import numbers
from ...basics.citations import Citations
from ...basics.figure_files import Drawing, draw
from ...basics.files import FilePath, json_text, write_bytes, write_csv, write_text
from ...basics.pages import write_page
from ...parallel.aside import aside
from ..aims import Aims
from ..assessment import Assessment
from ..plan import Plan, plan
from . import files, layout, methods, records
from .answers import answers


@dataclass(frozen=True, eq=False)
class Report:
    plan: Plan
    answers: dict[str, list[str]]  # by question
    drawings: dict[str, Drawing]  # by the stem of each one's file

    def write_page(self, path: FilePath) -> Path:
        plan, cite = self.plan, Citations()
        return write_page(
            path,
            "pilot.html",
            plan=plan,
            study=plan.study,
            data=plan.study.data,
            sentences=self.answers,
            figures={name: it.element for name, it in self.drawings.items()},
            tables=layout,
            numbers=numbers,
            methods=methods.methods(plan, cite),
            settings=methods.settings(plan),
            grant=methods.grant_paragraph(plan, cite),
            references=cite.references,
        )

    def write_folder(self, folder: Path) -> Path:
        """The folder has passed `check_results`. Returns the page."""
        page, record = self.write_page(folder / "report.html"), records.record(self.plan)
        written = [page, write_text(folder / "results.json", json_text(record) + "\n")]
        for name, table in records.tables(self.plan).items():
            written.append(write_csv(folder / f"{name}.csv", table))
        for name, drawing in self.drawings.items():
            for kind, content in {"svg": drawing.element.encode(), **drawing.files}.items():
                written.append(write_bytes(folder / f"{name}.{kind}", content))
        for pattern in files.SIGNS:
            for path in set(folder.glob(pattern)).difference(written):
                path.unlink()  # it describes an earlier pilot
        return page


def report(study: Assessment, aims: Aims, for_folder: bool) -> Report:
    """Runs the fits that remain, and meanwhile draws each figure whose fits are done."""
    kinds = ("pdf", "png") if for_folder else ()

    def learning_curves() -> dict[str, Drawing]:
        from .figures import learning_figures  # Matplotlib, too, is loaded meanwhile

        return draw(learning_figures(study, aims), kinds)

    def held_out_cases(found: Plan) -> dict[str, Drawing]:
        from .figures import held_out_figures

        return draw(held_out_figures(found), kinds)

    study.auc()  # so that the forecast is not fitted by both threads
    with aside(study._settings.n_jobs) as start:
        first = start(learning_curves)
        found = plan(study, aims)
        study.roc()  # fits stay on this thread, which has the backend and gets Ctrl-C
        second = start(partial(held_out_cases, found))
        sentences = answers(found)  # which runs the last fits
        return Report(found, sentences, first.result() | second.result())
