"""The menus, and the commands that are not those of one screen."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QMenu, QMessageBox

from barcodegui.core.version import VERSION
from barcodegui.gui import preferences
from barcodegui.gui.actions import action, fill, literal
from barcodegui.gui.assigning import assign, can_assign, revise
from barcodegui.gui.checklist import choose_checklist, close_checklist
from barcodegui.gui.exporting import save_in_worker
from barcodegui.gui.file_dialogs import file_to_write
from barcodegui.gui.importing.importer import Importer
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import reset_splitters
from barcodegui.gui.window.appearance import APPEARANCES, choose_appearance, chosen_appearance
from barcodegui.gui.window.document import Document
from barcodegui.gui.window.help import Manual
from barcodegui.library import example
from barcodegui.project.report_options import ReportKind
from barcodegui.report.export import KINDS, LIBRARY_KINDS, OF_CLUSTERS, REDO_LIST, Kind, export

Key = QKeySequence.StandardKey
SCREENS = {
    "identify": "Identify",
    "library": "Library",
    "trees": "Trees",
    "compare": "Compare methods",
    "simulate": "Simulate",
    "survey": "Survey",  # Its tab is shown only if the data call for it.
}
EXPORT_GROUPS = {  # The Export menu's submenus, with how the extensions of their formats start.
    "Report &without Preview": (".pdf", ".docx", ".html"),
    "&Tables": (".tsv", ".csv", ".dwc.", ".dist.", ".survey."),
    "Cl&usters": (".spart", ".clusters.", ".partitions."),
    "Se&quences and Trees": (".fasta", ".nwk", ".plain.", ".nex", ".nhx"),
}
ABOUT = (
    f"<h3>BarcodeGUI {VERSION}</h3><p>Identify specimens from DNA barcodes, and see how far each name can be "
    "trusted.</p><p>Free software under the GNU General Public License, version 3 or later, with no warranty.</p>"
)


class Commands(QObject):
    def __init__(self, window: QMainWindow, session: Session, document: Document, importer: Importer) -> None:
        super().__init__(window)
        self._window, self._session, self._document = window, session, document
        self.manual: Manual | None = None
        self.open_library = action(self, "Open &Library…", importer.choose_library, "Ctrl+L")
        self.get_library = action(self, "&Get a Library…", partial(self._get_library, importer))
        self.add_samples = action(self, "Add Sa&mples…", importer.choose_samples, "Ctrl+I")
        self.attach_sheet = action(self, "Attach a Sample S&heet…", importer.choose_sheet)
        self.second_plate = action(self, "Add the Example's Second &Plate", self._add_second_plate)
        self.second_plate.setToolTip("It comes with a sample sheet, and something went wrong with it in the lab")
        self.remove_sheets = action(self, "Remove the Sample Sheets", importer.remove_sheets)
        self.open_contaminants = action(self, "Open Contaminant &Library…", importer.choose_contaminants)
        self.close_contaminants = action(self, "Close Contaminant Library", lambda: session.set_contaminants(None))
        self.save = action(self, "&Save Project", document.save, Key.Save)
        self.save_as = action(self, "Save Project &As…", document.save_as, "Ctrl+Shift+S")
        self.assign = action(self, "&Assign", partial(assign, session), "Ctrl+R", "F5")
        self.settings = action(self, "&Settings…", self._edit_settings, "Ctrl+,")
        self.settings.setMenuRole(QAction.MenuRole.NoRole)  # they are the project's, not the program's
        self.open_checklist = action(self, "Open &Checklist…", partial(choose_checklist, window, session))
        self.close_checklist = action(self, "Close Checklist", partial(close_checklist, session))
        self.exports = {kind: action(self, f"{kind.title}…", partial(self._export, kind)) for kind in KINDS}
        self.library_exports = {k: action(self, f"{k.title}…", partial(self._export, k)) for k in LIBRARY_KINDS}
        self.documents = [
            action(self, "&Report with Preview…", self._report, "Ctrl+E"),
            action(self, "&Certificates…", partial(self._report, ReportKind.CERTIFICATES)),
            action(self, "Specimen &Labels…", partial(self._report, ReportKind.LABELS)),
            action(self, "&Submission to GenBank, BOLD or GBIF…", self._submit),
        ]
        # The samples that are selected in the Identify screen's list, and those that it shows.
        self.in_list: Callable[[], tuple[Sequence[str], Sequence[str]]] = lambda: ((), ())
        self.export = fill(QMenu("&Export", window), self._export_items())
        self.export.aboutToShow.connect(self._offer_redo_list)
        self._recent = QMenu("Open &Recent", window)
        self._recent.aboutToShow.connect(self._list_recent)
        bar = window.menuBar()
        fill(bar.addMenu("&File"), self._file_items(importer))
        self.edit = fill(bar.addMenu("&Edit"), self._edit_items(importer))
        fill(bar.addMenu("&View"), self._view_items())
        further_evidence = [self.open_checklist, self.close_checklist, self.open_contaminants, self.close_contaminants]
        self.run = fill(bar.addMenu("&Assign"), [self.assign, self.settings, None, *further_evidence])
        self.review = bar.addMenu("&Review")  # the Identify screen fills it
        self.review.setEnabled(False)
        about = action(self, "&About BarcodeGUI", lambda: QMessageBox.about(window, "About BarcodeGUI", ABOUT))
        fill(bar.addMenu("&Help"), [action(self, "&Manual", self.show_manual, Key.HelpContents, "F1"), about])
        document.changed.connect(self._enable)
        session.workers.progressed.connect(self._enable)
        self._enable()

    def show_manual(self) -> None:
        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.raise_()

    def _file_items(self, importer: Importer) -> list[QAction | QMenu | None]:
        document = self._document
        return [
            action(self, "&New Project", document.new, Key.New),
            action(self, "&Open Project…", document.choose_and_open, Key.Open),
            self._recent,
            action(self, "Open the E&xample", document.open_example),
            self.second_plate,
            None,
            self.open_library,
            self.get_library,
            None,
            self.add_samples,
            action(self, "Add a &Folder of Samples…", importer.choose_sample_folder),
            self.attach_sheet,
            self.remove_sheets,
            None,
            self.save,
            self.save_as,
            self.export,
            None,
            action(self, "&Quit", self._window.close, "Ctrl+Q", Key.Close),
        ]

    def _export_items(self) -> list[QAction | QMenu | None]:
        """What most people leave with comes first, and the other formats are grouped by what they hold."""
        groups: dict[str, list[QAction]] = {title: [] for title in ("", *EXPORT_GROUPS)}
        for kind, command in self.exports.items():
            title = next((title for title, starts in EXPORT_GROUPS.items() if kind.extension.startswith(starts)), "")
            groups[title].append(command)
        groups["Li&brary"] = list(self.library_exports.values())
        report, *other_documents = self.documents
        ungrouped = groups.pop("")
        menus = [fill(QMenu(title, self._window), commands) for title, commands in groups.items()]
        return [report, *ungrouped, None, *other_documents, None, *menus]

    def _edit_items(self, importer: Importer) -> list[QAction | None]:
        stack = self._session.undo_stack
        undo, redo = stack.createUndoAction(self, "&Undo"), stack.createRedoAction(self, "&Redo")
        for command, step in ((undo, self._session.undo), (redo, self._session.redo)):
            command.triggered.disconnect()  # The stack would move at once, and the session may first need a worker.
            command.triggered.connect(step)
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(Key.Redo), QKeySequence("Ctrl+Shift+Z")])))
        copy = action(self, "&Copy", partial(_ask_focused, "copy"), Key.Copy)
        select = action(self, "Select &All", partial(_ask_focused, "selectAll"), Key.SelectAll)
        for shown_only in (copy, select):  # each widget takes these keys itself
            shown_only.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return [undo, redo, None, copy, action(self, "&Paste Sequences", importer.paste, Key.Paste), select]

    def _view_items(self) -> list[QAction | QMenu | None]:
        screens = [
            action(self, title, partial(self._session.screen_requested.emit, name), f"Ctrl+{number}")
            for number, (name, title) in enumerate(SCREENS.items(), 1)
        ]
        group = QActionGroup(self)
        for name in APPEARANCES:
            choice = group.addAction(action(self, name.title(), partial(choose_appearance, name)))
            choice.setCheckable(True)
            choice.setChecked(name == chosen_appearance())
        appearance = fill(QMenu("&Appearance", self._window), group.actions())
        return [*screens, None, appearance, action(self, "&Reset Layout", partial(reset_splitters, self._window))]

    def _enable(self) -> None:
        project = self._session.project
        self.assign.setEnabled(can_assign(self._session))
        is_example = project.library is not None and project.library.name == example.NAME
        self.second_plate.setVisible(is_example and project.assignment is not None and not project.sheets)
        self.remove_sheets.setVisible(bool(project.sheets))
        self.close_contaminants.setVisible(project.contaminants is not None)
        if project.contaminants:
            self.close_contaminants.setText(f"Close Contaminant Library “{literal(project.contaminants.name)}”")
        self.open_checklist.setEnabled(project.library is not None)
        self.close_checklist.setVisible(project.checklist is not None)
        for command in (self.attach_sheet, self.save, self.save_as):
            command.setEnabled(not project.empty)
        for command in self.documents:
            command.setEnabled(project.assignment is not None)
        for kind, command in self.exports.items():
            command.setEnabled(
                project.assignment is not None or (kind in OF_CLUSTERS and project.clustering is not None)
            )
        for command in self.library_exports.values():
            command.setEnabled(project.library is not None)

    def _offer_redo_list(self) -> None:
        project = self._session.project
        self.exports[REDO_LIST].setVisible(bool(project.sheets) or any(one.well for one in project.details.values()))

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in preferences.recent_projects():
            self._recent.addAction(action(self._recent, literal(str(path)), partial(self._document.open, path)))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)

    def _add_second_plate(self) -> None:
        from barcodegui.project.workflow import with_second_example_plate

        self._session.screen_requested.emit("identify")
        revise(self._session, "Add the second plate", with_second_example_plate)

    def _get_library(self, importer: Importer) -> None:
        from barcodegui.gui.library.getting import GetDialog

        GetDialog(self._session, self._window, importer.use_library).open()

    def _edit_settings(self) -> None:
        from barcodegui.gui.window.settings_dialog import SettingsDialog

        dialog = SettingsDialog(self._session, self._window)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _report(self, kind: ReportKind | None = None) -> None:
        from barcodegui.gui.reporting.report_dialog import ReportDialog

        self._open_export(partial(ReportDialog, kind=kind))

    def _submit(self) -> None:
        from barcodegui.gui.reporting.submission_dialog import SubmissionDialog

        self._open_export(SubmissionDialog)

    def _open_export(self, make: Callable[..., QDialog]) -> None:
        stem = self._document.name if self._document.origin else ""
        dialog = make(self._session, self._window, stem, *self.in_list())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _export(self, kind: Kind) -> None:
        session, project = self._session, self._session.project

        def write(path: Path) -> None:
            save_in_worker(session, path, partial(export, project, path, kind=kind))

        subject = "library" if kind in LIBRARY_KINDS else "identifications"
        stem = f"{self._document.name} {subject}" if self._document.origin else subject.title()
        file_to_write(self._window, kind.title, stem, kind.extension, write)


def _ask_focused(method: str) -> None:
    if function := getattr(QApplication.focusWidget(), method, None):
        function()
