"""The details of a submission, beside what its check finds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QFrame, QPlainTextEdit, QScrollArea, QWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui import preferences
from barcodegui.gui.exporting import save_in_worker, save_table
from barcodegui.gui.file_dialogs import file_to_write
from barcodegui.gui.forms import SettingsForm
from barcodegui.gui.reporting.samples import SampleChoice
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.widgets import button, column, configured, label, panel, row
from barcodegui.gui.worker import Activity
from barcodegui.project.model import Project
from barcodegui.report.submissions import package
from barcodegui.report.submissions.findings import Finding, Submission
from barcodegui.report.submissions.settings import USED_SETTINGS, Destination, SubmissionSettings

CHECKING = Activity("Checking the submission")
TYPING_MS = 300  # The check waits this long for the next key.
CONTENTS = {
    Destination.GENBANK: "A zip with a FASTA file, a source table and a feature table for each locus.",
    Destination.BOLD: "A zip with the workbook of specimens, the sequences, and the list of traces.",
    Destination.GBIF: "A Darwin Core Archive with the occurrences and their sequences.",
}


class SubmissionDialog(QDialog):
    """What has been typed is kept however the dialog is closed, since the user often leaves to mend the sheet."""

    def __init__(
        self, session: Session, parent: QWidget, stem: str, selected: Sequence[str], listed: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Submission")
        self._session, self._stem = session, stem
        self._settings = SubmissionSettings.of(session.project.submission)
        self._submission: Submission | None = None
        self.target = configured(QComboBox(), accessibleName="Submit to")
        self.target.addItems([destination.title_text for destination in Destination])
        self.target.setCurrentText(preferences.recall("submit to"))
        self.samples = SampleChoice(session.project, selected, listed)
        self.findings = TableView("What the check found", empty="Nothing is missing.")
        self.status = label(wrap=True, bold=True)
        self.detail = configured(QPlainTextEdit(), readOnly=True, maximumHeight=130, accessibleName="Samples concerned")
        self._groups: list[tuple[Finding, list[str]]] = []
        self._help = label(wrap=True, muted=True)
        self._help.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.save = button("Save…", self._save)
        self._save_list = button("Save This List…", self._save_findings, "As a table, to mend the sample sheet by")
        self._scroll = configured(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self._timer = QTimer(self, interval=TYPING_MS, singleShot=True)
        self._timer.timeout.connect(self._check)
        self._lay_out()
        self._show_form()
        self.target.currentIndexChanged.connect(self._show_form)
        self.samples.activated.connect(self._check)
        self.findings.row_selected.connect(self._show_detail)
        self.finished.connect(self._keep)

    def _lay_out(self) -> None:
        top = QFormLayout()
        top.addRow("Submit to", self.target)
        top.addRow("Samples", self.samples)
        choices = panel(column(top, self._scroll, self._help))
        choices.setFixedWidth(350)
        buttons = row(self._save_list, None, button("Close", self.reject), self.save)
        results = column(self.status, self.findings, self.detail, buttons)
        self.setLayout(row(choices, results, margin=12, spacing=12))
        self.resize(min(1180, self.screen().availableSize().width()), 640)

    @property
    def _destination(self) -> Destination:
        return list(Destination)[self.target.currentIndex()]

    def _show_form(self) -> None:
        hidden = SubmissionSettings.parameters().keys() - set(USED_SETTINGS[self._destination])
        self.form = SettingsForm(self._settings, hidden=hidden)
        self.form.changed.connect(self._edited)
        self.form.explained.connect(self._help.setText)
        self._scroll.setWidget(self.form)
        self._help.setText(CONTENTS[self._destination])
        self._check()

    def _edited(self) -> None:
        self._await_check()
        if self.form.valid:
            self._settings = self.form.settings()
            self._timer.start()

    def _await_check(self) -> None:
        self._timer.stop()
        self._session.workers.cancel(CHECKING)
        self._submission = None
        self.save.setEnabled(False)
        self._save_list.setEnabled(False)

    def _project(self) -> Project:
        project = self._session.project
        report = replace(project.report, samples=self.samples.samples)
        return replace(project, report=report, submission=self._settings.given())

    def _check(self) -> None:
        self._await_check()
        self.status.setText("Checking…")
        work = partial(package.check, self._project(), self._destination)
        self._session.run(CHECKING, work, self._show, failed=self.status.setText, quiet=True)

    def _show(self, submission: Submission) -> None:
        self._submission = submission
        self._groups = list(submission.grouped().items())
        rows = [(one.field, one.outcome.value, len(keys) or None, one.problem) for one, keys in self._groups]
        self.findings.set_table(Table("Findings", ("field", "outcome", "samples", "problem"), rows))
        self.detail.clear()
        if rows:
            self._show_detail(0)
        self.status.setText(
            submission.summary if submission.is_ready else f"{submission.summary} It cannot be saved yet."
        )
        self.save.setEnabled(submission.is_ready)
        self._save_list.setEnabled(bool(submission.findings))

    def _show_detail(self, index: int) -> None:
        finding, samples = self._groups[index]
        self.detail.setPlainText(f"{finding.field}: {finding.problem}\n{', '.join(samples)}".strip())

    def _keep(self) -> None:
        self._await_check()
        preferences.remember("submit to", self.target.currentText())
        session, given = self._session, self._settings.given()
        if given != dict(session.project.submission):
            session.apply("Change the submission's details", replace(session.project, submission=given))

    def _save(self) -> None:
        submission, destination = self._submission, self._destination
        assert submission is not None

        def chosen(path: Path) -> None:
            def write(job: Job) -> str:
                package.write(submission, path, job)
                return f"Saved {path.name}. {submission.summary}"

            self.accept()
            save_in_worker(self._session, path, write)

        title = f"Submission to {destination.title_text}"
        file_to_write(self, title, self._stem or "Submission", destination.extension, chosen)

    def _save_findings(self) -> None:
        assert self._submission is not None
        save_table(self._session, self, f"{self._destination.title_text} check", self._submission.table)
