"""Leave-one-out success of the chosen methods, filling in as each finishes, with every miss a click from its tree."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QStackedLayout, QWidget

from barcodegui.comparison.leave_one_out import NO_PICK, Comparison, Miss, compare
from barcodegui.core.errors import BarcodeError
from barcodegui.core.job import Job
from barcodegui.gui.compare.misses import MissesPanel
from barcodegui.gui.compare.scores import ScoresView
from barcodegui.gui.exporting import save_workbook
from barcodegui.gui.library.specimen import SpecimenPanel
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import button, column, label, panel, row, splitter, tooltip
from barcodegui.gui.worker import Activity
from barcodegui.identify.calls import SHARED_PROBABILITY
from barcodegui.library.specimens import Reference
from barcodegui.methods.base import Method
from barcodegui.methods.registry import AUSTERLITZ_METHODS, METHOD_NAMES, method_class
from barcodegui.project.results import KeptComparison

COMPARING = Activity("Comparing methods")
INVITATION = (
    "No method always wins, so test them on this library.\n"
    "Choose some and press Compare: each specimen is left out in turn and named from the rest."
)
NO_LIBRARY = "Open a library to find out which method suits it."
LONGEST_EXPLANATION = 400


class CompareScreen(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._running = session, False
        self._asked: Sequence[Method] = ()
        self._shown: KeptComparison | None = None  # the project's, or the one that is filling in
        self._source: Reference | None = None  # the library that is being compared, before any curation
        self._followed: Method | None = None  # the user's choice of row; otherwise the recommended one is shown
        self._miss: Miss | None = None
        self.comparison: Comparison | None = None
        self.choices = {name: self._choice(name) for name in METHOD_NAMES}
        self.start = button("&Compare", self._start_or_stop, "Each method uses the settings last given to it")
        self.adopt = button("", self._adopt, "Make this the method for assigning")
        self.save = button("Save Tables…", self._save, "Save as an Excel workbook")
        self.notice, self.advice, self.scheme = (
            label(wrap=True, muted=True),
            label(wrap=True),
            label(wrap=True, muted=True),
        )
        self.methods, self.details = ScoresView(), MissesPanel()
        self.specimen = SpecimenPanel(session, "a miss")
        self.locus = QComboBox()
        self.locus.setAccessibleName("Locus of the tree")
        self._pages = QStackedLayout()
        self._lay_out()
        self.methods.row_selected.connect(self._follow)
        self.details.chosen.connect(self._show_miss)
        self.details.misses.row_selected.connect(self._stay)
        self.locus.activated.connect(self._draw_miss)
        session.library_changed.connect(self._library_changed)
        session.changed.connect(self._follow_project)
        self._follow_project()
        self._refresh()

    def _choice(self, name: str) -> QCheckBox:
        box = QCheckBox(method_class(name).title)
        box.setChecked(name in AUSTERLITZ_METHODS)
        box.setToolTip(tooltip(method_class(name).summary))
        box.toggled.connect(self._refresh)
        return box

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(16)
        for index, box in enumerate(self.choices.values()):
            grid.addWidget(box, *divmod(index, 5))
        results = column(self.advice, self.methods, row(self.adopt, None, self.save), self.scheme, self.details, None)
        results.setStretchFactor(self.details, 1000)
        evidence = column(row(self.locus, None), self.specimen)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(
            splitter("compare", Qt.Orientation.Horizontal, {panel(results): 660, panel(evidence): 600})
        )
        layout = column(row(self.start, grid, None, spacing=16), self._pages, margin=8, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _start_or_stop(self) -> None:
        project = self._session.project
        if self._running or project.library is None or (reference := project.reference) is None:
            self._session.workers.cancel(COMPARING)
            return
        try:
            methods = [project.method(name) for name, box in self.choices.items() if box.isChecked()]
        except BarcodeError as error:
            self._session.failed.emit(str(error))
            return

        source = project.library.source

        def work(job: Job, emit: Callable[[KeptComparison], None]) -> None:
            def report(comparison: Comparison) -> None:
                checksums = {"source_checksum": source.checksum, "checksum": reference.checksum}
                emit(KeptComparison(comparison=comparison, asked=tuple(methods), rank=reference.rank, **checksums))

            report(compare(reference, methods, job, on_trial=report))

        self._session.stream(COMPARING, work, self._show, ended=self._ended)
        self._asked, self._source, self._running = methods, source, True
        self._show(None)

    def _ended(self) -> None:
        """What has finished goes into the project, even if the rest was stopped."""
        self._running, project = False, self._session.project
        if self._shown and project.library and project.library.source is self._source:
            self._session.apply("Compare methods", replace(project, comparison=self._shown))
        self._follow_project()
        self._refresh()

    def _library_changed(self) -> None:
        """After a correction the results stay, so that the other misses can be worked through."""
        library = self._session.project.library
        if library is None or library.source is not self._source:
            self._session.workers.cancel(COMPARING)
        self._follow_project()
        self._draw_miss()
        self._refresh()

    def _follow_project(self) -> None:
        """A comparison of another library is not shown."""
        kept, library = self._session.project.comparison, self._session.project.library
        if kept and not (library and library.source.checksum == kept.source_checksum):
            kept = None
        if not self._running and kept is not self._shown:
            self._show(None)
            self._show(kept)

    def _show(self, shown: KeptComparison | None) -> None:
        self._shown, self.comparison = shown, shown.comparison if shown else None
        if shown:
            self._asked = shown.asked
            self.details.show_comparison(shown.comparison)
        else:
            self._followed = self.details.trial = None
            self._show_miss("")
        self._refresh()

    def _follow(self, index: int) -> None:
        self._followed = self._asked[index]
        self._show_trial()

    def _stay(self) -> None:
        """Someone who is reading a method's misses is not moved on when a better method finishes."""
        self._followed = self.details.trial.method if self.details.trial else None

    def _show_trial(self) -> None:
        if comparison := self.comparison:
            trial = next((one for one in comparison.trials if one.method == self._followed), comparison.recommended)
            if trial is not self.details.trial:
                self.details.show_trial(trial)
                self.adopt.setText(f"&Use {trial.method.title}")
                self.scheme.setText(" ".join(trial.notes[:1]))
                self.scheme.setToolTip(tooltip("\n".join(trial.notes)))

    def _show_miss(self, miss: Miss | str) -> None:
        self._miss = miss if isinstance(miss, Miss) else None
        self.locus.clear()
        if isinstance(miss, Miss):
            for name in sorted(miss.loci, key=lambda name: miss.loci[name] == miss.species):  # those that misled first
                self.locus.addItem(f"{name}: {miss.loci[name]}", name)
            self._draw_miss()
        else:
            self.specimen.clear(miss)
        self.locus.setVisible(self.locus.count() > 1)

    def _draw_miss(self) -> None:
        if miss := self._miss:
            given = "got no name" if miss.taken_for == NO_PICK else f"was taken for {miss.taken_for}"
            why = miss.explanation
            why = why if len(why) <= LONGEST_EXPLANATION else f"{why[:LONGEST_EXPLANATION].rpartition(' ')[0]} …"
            self.specimen.show_specimens([miss.id], self.locus.currentData(), f"Left out, it {given}. {why}")

    def _refresh(self) -> None:
        reference, comparison = self._session.project.reference, self.comparison
        self.start.setText("&Stop" if self._running else "&Compare")
        chosen = any(box.isChecked() for box in self.choices.values())
        self.start.setEnabled(self._running or (reference is not None and chosen))
        self.notice.setText(NO_LIBRARY if reference is None else INVITATION)
        self._pages.setCurrentIndex(self._running or comparison is not None)
        self.methods.show_methods(self._asked, comparison, self._running)
        for widget in (self.adopt, self.save, self.scheme, self.details):
            widget.setVisible(comparison is not None)
        if comparison is None:
            self.advice.setText("Each specimen is being left out in turn and named from the rest.")
            return
        advice = comparison.advice
        if len(comparison.trials) + len(comparison.refusals) < len(self._asked):
            advice = f"So far: {advice}"
        if (
            self._shown
            and reference
            and (self._shown.checksum, self._shown.rank) != (reference.checksum, reference.rank)
        ):
            advice = f"The library has changed since this comparison. {advice}"
        self.advice.setText(f"{advice} {SHARED_PROBABILITY}" if len(comparison.trials) > 1 else advice)
        self._show_trial()
        self.methods.select_rows([self.methods.trials.index(self.details.trial)])

    def _adopt(self) -> None:
        if self.details.trial:
            self._session.adopt(self.details.trial.method)
            self._session.screen_requested.emit("identify")

    def _save(self) -> None:
        if self.comparison:
            save_workbook(self._session, self, "Method comparison", self.comparison.all_tables)
