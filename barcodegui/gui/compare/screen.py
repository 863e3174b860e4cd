"""Leave-one-out success of the chosen methods, filling in as each finishes, with every miss a click from its tree."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QTabWidget, QWidget

from barcodegui.analysis.compare import Comparison, Trial, compare
from barcodegui.core.errors import BarcodeError
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui.library.page import split
from barcodegui.gui.library.specimen import SpecimenPanel
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.widgets import button, column, label, row, tooltip
from barcodegui.gui.window.choosing import file_to_write
from barcodegui.methods.registry import AUSTERLITZ_METHODS, METHOD_NAMES, method_class
from barcodegui.report.workbook import write_tables

COMPARING = "Comparing methods"
INVITATION = "Each specimen is left out in turn and named from the rest. No method always wins, so test them here."


class CompareScreen(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._running = session, False
        self.comparison: Comparison | None = None
        self._trial: Trial | None = None
        self.choices = {name: self._choice(name) for name in METHOD_NAMES}
        self.start = button("&Compare", self._run, "Each method uses the settings last given to it")
        self.adopt = button("", self._adopt, "Make this the method for assigning")
        self.save = button("Save tables…", self._save, "Save as an Excel workbook")
        self.advice = label(wrap=True)
        formats = {"success (%)": ".1f", "seconds": ".1f"}
        self.methods = TableView("Methods", formats=formats, empty="Choose methods and press Compare.")
        names = ("species", "taken_for")
        self.misses = TableView("Misses", italic=names, empty="No misses.")
        self.confusions = TableView("Confusions", italic=names, empty="No species is confused with another.")
        self.species = TableView("Success by species", formats=dict.fromkeys(METHOD_NAMES, "{:.0f}%".format))
        self.specimen = SpecimenPanel(session, "a miss")
        self.details = QTabWidget(documentMode=True)
        self._lay_out()
        self.methods.row_selected.connect(self._choose_trial)
        self.misses.row_selected.connect(self._show_miss)
        for view in (self.confusions, self.species):
            view.row_selected.connect(partial(self._first_miss_like, view))
        session.library_changed.connect(self._refresh)
        session.setup_changed.connect(self._refresh)
        session.replaced.connect(partial(self._show, None))
        self._show(None)

    def _choice(self, name: str) -> QCheckBox:
        box = QCheckBox(method_class(name).title, checked=name in AUSTERLITZ_METHODS)
        box.setToolTip(tooltip(method_class(name).summary))
        box.toggled.connect(self._refresh)
        return box

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for place, box in enumerate(self.choices.values()):
            grid.addWidget(box, *divmod(place, 5))
        for view, title in ((self.misses, "Misses"), (self.confusions, "Confusions"), (self.species, "By species")):
            self.details.addTab(view, title)
        results = column(self.advice, self.methods, row(self.adopt, None, self.save))
        results.setStretch(1, 1)
        body = split((split((results, 1), (self.details, 1), down=True), 1), (self.specimen, 1))
        layout = column(row(self.start, grid, None, spacing=16), body, margin=8, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _run(self) -> None:
        project = self._session.project
        if self._running or (reference := project.reference) is None:
            self._session.workers.cancel(COMPARING)
            return
        try:
            methods = [project.method(name) for name, box in self.choices.items() if box.isChecked()]
        except BarcodeError as error:
            self._session.failed.emit(str(error))
            return

        def work(job: Job, emit: Callable[[Comparison], None]) -> None:
            compare(reference, methods, job, on_trial=lambda so_far: emit(_prepared(so_far)))

        self._session.stream(COMPARING, work, self._show, ended=self._ended)
        self._running = True
        self._refresh()

    def _ended(self) -> None:
        self._running = False
        self._refresh()

    def _show(self, comparison: Comparison | None) -> None:
        """A method that the user has turned to stays chosen while more rows arrive."""
        followed = self.comparison is None or self._trial is self.comparison.recommended
        self.comparison = comparison
        self.methods.set_table(comparison and _summary(comparison))
        self.species.set_table(comparison and comparison.species_table)
        if comparison is None:
            self._trial = None
            self.misses.set_table(None)
            self.confusions.set_table(None)
            self.specimen.clear("Choose a miss to see it among its neighbours.")
        else:
            kept = self._trial if self._trial in comparison.trials and not followed else None
            self.methods.select_rows([place := comparison.trials.index(kept or comparison.recommended)])
            self._choose_trial(place)
        self._refresh()

    def _choose_trial(self, place: int) -> None:
        if self.comparison and self.comparison.trials[place] is not self._trial:
            self._trial = self.comparison.trials[place]
            self.misses.set_table(self.comparison.misses_table(self._trial))
            self.confusions.set_table(self.comparison.confusion_table(self._trial))
            if self.misses.table.rows:
                self.misses.select_rows([0])
                self._show_miss(0)
            else:
                self.specimen.clear("This method named every specimen right.")
            self._refresh()

    def _show_miss(self, place: int) -> None:
        specimen, _, taken_for = map(str, self.misses.table.rows[place])
        self.specimen.show_specimens([specimen], "", f"Left out, it was given: {taken_for}.")

    def _first_miss_like(self, view: TableView, place: int) -> None:
        wanted = view.table.rows[place][: 2 if view is self.confusions else 1]
        for found, miss in enumerate(self.misses.table.rows):
            if miss[1 : 1 + len(wanted)] == wanted:
                self.misses.select_rows([found])
                self._show_miss(found)
                return

    def _refresh(self) -> None:
        reference, comparison = self._session.project.reference, self.comparison
        self.start.setText("&Stop" if self._running else "&Compare")
        chosen = any(box.isChecked() for box in self.choices.values())
        self.start.setEnabled(self._running or (reference is not None and chosen))
        text = INVITATION if reference else "Open a library to find out which method suits it."
        if comparison:
            stale = comparison.reference is not reference
            text = "The library has changed since this comparison. " * stale + "So far: " * self._running
            text += comparison.advice
        self.advice.setText(text)
        self.details.setVisible(comparison is not None)
        self.save.setVisible(comparison is not None)
        self.adopt.setVisible(self._trial is not None)
        if self._trial:
            self.adopt.setText(f"&Use {self._trial.method.title}")
            self.details.setTabText(0, f"Misses of {self._trial.method.title} ({len(self.misses.table.rows):,})")

    def _adopt(self) -> None:
        if self._trial:
            self._session.adopt(self._trial.method)
            self._session.screen_requested.emit("identify")

    def _save(self) -> None:
        def write(comparison: Comparison, path: Path) -> None:
            def work(job: Job) -> None:
                write_tables(comparison.all_tables(), path, job)

            self._session.run(f"Saving {path.name}", work, lambda _: self._session.told.emit(f"Saved {path.name}."))

        if self.comparison:
            file_to_write(self, "Excel workbook", "Method comparison", ".xlsx", partial(write, self.comparison))


def _prepared(comparison: Comparison) -> Comparison:
    """With what is slow to work out done in the worker."""
    _ = comparison.recommended, comparison.species_table
    return comparison


def _summary(comparison: Comparison) -> Table:
    rows = []
    for trial, (_, _, success, low, high, seconds, p, recommended, note) in zip(
        comparison.trials, comparison.table().rows, strict=True
    ):
        against = "best" if p is None else "p < 0.001" if float(p) < 0.001 else f"p = {p:.2g}"
        name = trial.method.title + " ★" * bool(recommended)
        rows.append((name, success, f"{low:.1f} to {high:.1f}", against, seconds, note))
    return Table("Methods", ("method", "success (%)", "95% interval", "against best", "seconds", "note"), rows)
