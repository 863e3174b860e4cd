"""The candidate species among the current run's unknown samples."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.core.text import listed
from barcodegui.evidence.cluster_tree import cluster_tree
from barcodegui.evidence.labelled_tree import LabelledTree
from barcodegui.gui.exporting import save_in_worker
from barcodegui.gui.file_dialogs import file_to_write
from barcodegui.gui.identify.cluster_dialogs import DiagnosisDialog
from barcodegui.gui.library.page import Page, Work, split
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.tree import TreeView
from barcodegui.gui.widgets import button, column, label, row
from barcodegui.gui.worker import Activity
from barcodegui.identify.clusters.candidates import Candidates
from barcodegui.library.curation import Library
from barcodegui.library.diagnostics import sites_table
from barcodegui.project.review import Review
from barcodegui.report.cluster_tables import clustering_of, project_candidates
from barcodegui.report.export import export
from barcodegui.report.project_tables import outdated_note

COLUMNS = ("candidate", "cluster", "samples", "nearest_species", "distance", "beyond_threshold", "sites", "locus")
DRAWING = Activity("Drawing a candidate species")


class CandidatesPage(Page):
    title, doing, by_locus = "Candidate species", "Grouping the unknown samples", False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._found = Candidates()
        self.note, self.members = label(wrap=True), label(wrap=True)
        self.table = TableView(
            "Candidate species", formats={"distance": ".2%"}, italic=("nearest_species",), empty="There are none."
        )
        self.tree, self.sites = TreeView(), TableView("Diagnostic sites", empty="No site sets it apart.")
        self.table.row_selected.connect(self._show_candidate)
        tabs = QTabWidget(documentMode=True)
        tabs.addTab(self.tree, "Tree")
        tabs.addTab(self.sites, "Diagnostic sites")
        spart = button("Save SPART…", lambda: file_to_write(self, "SPART partition", self.title, ".spart", self._save))
        diagnosis = button(
            "Diagnosis…", self._diagnose, "Its diagnostic sites against all congeners, as text for a paper"
        )
        self._saving = (self.save_button(lambda: [self._found.table()]), spart, diagnosis)
        left, right = column(self.note, self.table, row(*self._saving, None)), column(self.members, tabs)
        right.setStretch(1, 1)
        self.set_content(column(split((left, 1), (right, 1)), margin=8))
        for changed in (session.runs_changed, session.samples_changed, session.decisions_changed):
            changed.connect(self.invalidate)

    def work(self, library: Library) -> Work | str:
        if self.session.project.assignment is None:
            return "Assign some samples first. Those that are probably not in the library are grouped here."
        return partial(project_candidates, self.session.project)

    def show_result(self, result: Candidates) -> None:
        self._found = result
        self.note.setText(f"{result.note} {outdated_note(self.session.project)}".strip())
        rows = [
            (c.number, c.cluster, len(c.samples), c.relative, c.distance, c.distinct, len(c.sites), c.locus)
            for c in result.species
        ]
        width = len(COLUMNS) - (len(result.thresholds) < 2)
        self.table.set_table(Table(self.title, COLUMNS[:width], [cells[:width] for cells in rows]))
        for saving in self._saving:
            saving.setEnabled(bool(rows))
        self.session.workers.cancel(DRAWING)
        self.members.clear()
        self.tree.clear()
        self.sites.set_table(None)
        if rows:
            self.table.select_rows([0])
            self._show_candidate(0)

    def _show_candidate(self, index: int) -> None:
        candidate, project = self._found.species[index], self.session.project
        text = f"Candidate {candidate.number}: {listed(list(candidate.samples), 12)}."
        if not candidate.distinct:
            text += f" It lies within the threshold of {candidate.relative}, and may be a lineage of that species."
        self.members.setText(text)
        self.sites.set_table(sites_table(candidate.sites))
        reference, samples = project.reference, project.samples
        if reference and samples and self.ready:

            def work(job: Job) -> LabelledTree:
                calls, clustering = Review.of(project).calls, clustering_of(project, job)
                return cluster_tree(reference, samples, calls, clustering, candidate.cluster, job).tree

            self.session.run(DRAWING, work, self.tree.show_tree, failed=self.tree.clear, quiet=True)

    def _diagnose(self) -> None:
        for index in self.table.selected_rows()[:1]:
            DiagnosisDialog(
                self, self.session, Review.of(self.session.project), self._found.species[index].cluster
            ).open()

    def _save(self, path: Path) -> None:
        save_in_worker(self.session, path, partial(export, self.session.project, path))
