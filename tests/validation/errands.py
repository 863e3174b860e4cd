"""Short fixed routes that take the random walk to the dialogs and pages that chance seldom finds."""

from importlib import import_module
from pkgutil import walk_packages

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QColorDialog, QDialog, QInputDialog, QMessageBox

import barcodegui.gui
from barcodegui.core.job import Job
from barcodegui.gui.identify.cluster_evidence import ClusterPanel
from barcodegui.gui.identify.plates import PlatesPanel
from barcodegui.gui.identify.results import ResultsPanel
from barcodegui.gui.library import page as library
from barcodegui.gui.library.records import TYPING_MS
from barcodegui.gui.survey import pages as survey
from barcodegui.gui.trees.alignment import AlignmentView
from barcodegui.gui.trees.style import StylePanel
from barcodegui.gui.trees.view import FacingView
from barcodegui.gui.window.start import StartPage
from barcodegui.project.workflow import example_project
from tests.gui.driver import caption, choosing, pump, wait

PANELS = (StartPage, ClusterPanel, PlatesPanel, ResultsPanel, AlignmentView, StylePanel, FacingView)
QT_DIALOGS = (QDialog, QMessageBox, QInputDialog, QColorDialog)


def places():
    """The class of every dialog, page and panel. A new dialog or page is found without being listed."""
    for module in walk_packages(barcodegui.gui.__path__, "barcodegui.gui."):
        import_module(module.name)

    def leaves(base):
        ours = [kind for kind in base.__subclasses__() if kind.__module__.startswith("barcodegui.")]
        return [leaf for kind in ours for leaf in leaves(kind) or [kind]]

    return [*leaves(QDialog), *QT_DIALOGS, *leaves(library.Page), *leaves(survey.Page), *PANELS]


def name_of(place):
    package = place.__module__.split(".")[2] if place.__module__.startswith("barcodegui.") else ""
    return f"{package}.{place.__name__}".lstrip(".")


class Errands:
    """Each starts wherever the walk has got to, and gives up quietly where the window does not offer its next step."""

    def __init__(self, user, rng, files):
        self.user, self.rng, self.files = user, rng, files
        self._example = example_project(Job())
        self.routes = {
            "identify.AdditionDialog": self._add_to_library,
            "identify.DeterminerDialog": lambda: self._review("Determiner…"),
            "identify.DiagnosisDialog": lambda: self._by_cluster("Diagnosis…"),
            "identify.InterimDialog": lambda: self._by_cluster("Interim Names…"),
            "identify.NoteDialog": lambda: self._review("Note…"),
            "identify.RenameDialog": lambda: self._review("Rename…"),
            "identify.ClusterPanel": lambda: self._by_cluster("Next to Review"),
            "identify.PlatesPanel": self._show_plates,
            "identify.ResultsPanel": lambda: self._review("Next to Review") or self._click("Tables"),
            "importing.SheetDialog": lambda: self._open("sheet", "File", "Attach a Sample Sheet…"),
            "library.GetDialog": lambda: self._menu("File", "Get a Library…"),
            "library.NamesDialog": lambda: self._update("Check Names with GBIF…"),
            "library.RenameDialog": lambda: self._on_records("Rename…"),
            "library.SaveDialog": self._save_library,
            "library.UpdateDialog": self._add_download,
            "library.LogPage": lambda: self._use_library_file() or self._page("library", "LogPage"),
            "reporting.ReportDialog": lambda: self._menu("File", "Export", "Report with Preview…"),
            "reporting.SubmissionDialog": lambda: self._menu("File", "Export", "Submission to GenBank, BOLD or GBIF…"),
            "survey.ControlsPage": self._add_read_counts,
            "trees.AlignmentView": lambda: self._on_trees("Alignment"),
            "trees.ExportDialog": lambda: self._on_trees("Export Figure…"),
            "trees.FacingView": self._face_a_tree,
            "trees.NewTreeDialog": lambda: self._on_trees("New Tree…"),
            "trees.StylePanel": lambda: self._on_trees("Labels and Colours"),
            "window.Manual": lambda: self._menu("Help", "Manual"),
            "window.SettingsDialog": lambda: self._menu("Assign", "Settings…"),
            "window.StartPage": lambda: self._menu("File", "New Project") or self._click("Don't Save"),
            "QColorDialog": lambda: self._on_clade("Colour clade…"),
            "QInputDialog": lambda: self._on_clade("Name clade…"),
            "QDialog": self._inspect_gap,
        }

    def go_to(self, place):
        """If the walk's own project does not lead there, the example does."""
        package, _, kind = (name := name_of(place)).rpartition(".")
        route = self.routes.get(name) or (lambda: self._page(package, kind) if kind.endswith("Page") else None)
        for project in (None, self._example):
            while self.user.dialog:
                self.user.dialog.reject()
            self.user.session.workers.cancel()
            if project:
                self.user.window.document.adopt(project)
            if self.user.project.assignment:
                self._rest()
                route()
                self._rest()
                if any(type(one) is place and one.isVisible() for one in self.user.window.findChildren(place)):
                    return

    def _rest(self):
        for _ in range(2):
            wait(lambda: self.user.session.workers.idle)

    def _menu(self, *titles, within=None):
        menu = within or self.user.window.menuBar()
        for title in titles:
            command = next((one for one in menu.actions() if caption(one) == title and one.isEnabled()), None)
            if command is None or self.user.dialog:
                return
            menu = command.menu()
        command.trigger()
        self._rest()

    def _click(self, text):
        for button in self.user.buttons(text)[:1]:
            button.click()
            self._rest()

    def _open(self, kind, *titles):
        with choosing(self.rng.choice(self.files[kind])):
            self._menu(*titles)

    def _screen(self, name):
        self.user.window.show_screen(name)
        self._rest()
        return self.user.window.workbench.screens[name]

    def _page(self, screen, kind):
        tabs = self._screen(screen).tabs
        (index,) = [index for index in range(tabs.count()) if type(tabs.widget(index)).__name__ == kind]
        if tabs.isTabVisible(index):
            tabs.setCurrentIndex(index)
        self._rest()
        return tabs.widget(index)

    def _review(self, title, most=1):
        queue = self._screen("identify").queue
        queue.clear_filters()
        queue.select(self.rng.sample(list(queue.listed), min(most, len(queue.listed))))
        self._menu("Review", title)

    def _by_cluster(self, title):
        self._screen("identify").show_evidence.click()
        self.user.queue.by_cluster.setChecked(True)
        self._review(title)

    def _add_to_library(self):
        self._review("Accept All Confident")
        self._review("Add to Library…", most=6)

    def _show_plates(self):
        self._screen("identify")
        self._menu("File", "Add the Example's Second Plate")
        self._click("Plates")

    def _add_read_counts(self):
        self._open("reads", "File", "Add Samples…")
        self._click("Use as Samples")
        self._menu("Assign", "Assign")
        self._page("survey", "ControlsPage")

    def _update(self, title):
        self._menu(title, within=self._screen("library").keeping.more.menu())

    def _on_records(self, text):
        page = self._page("library", "RecordsPage")
        page.search.clear()
        for length in (page.shortest, page.longest):
            length.setValue(0)
        pump(2 * TYPING_MS)
        self._rest()
        if rows := len(page.table.table.rows):
            page.table.selectRow(self.rng.randrange(rows))
            self._click(text)

    def _use_library_file(self):
        if self.user.project.library.file is None:
            self._update("Save as a Library File…")
            self._click("Replace")

    def _save_library(self):
        self._use_library_file()
        self._on_records(self.rng.choice(["Exclude", "Verify"]))
        self._click("Save Library…")

    def _add_download(self):
        self._use_library_file()
        with choosing(self.rng.choice(self.files["download"])):
            self._update("Add a Download…")
        self._click("Compare with the Library")

    def _inspect_gap(self):
        page = self._page("library", "GapPage")
        page._inspect(self.rng.choice(self.user.project.reference.ids))  # as a double click on its point does

    def _on_trees(self, text):
        self._screen("trees")
        self._click(text)

    def _face_a_tree(self):
        screen = self._screen("trees")
        for _ in range(2):
            self._click("New Tree…")
            self._click("Build")
        if screen.against.count() > 2 and not self.user.dialog:
            self.user.pick(screen.against, screen.against.itemText(1))

    def _on_clade(self, title):
        area = self._screen("trees").view.canvas.viewport()
        for _ in range(200):
            where = QPoint(self.rng.randrange(max(1, area.width() // 2)), self.rng.randrange(max(1, area.height())))
            QApplication.sendEvent(area, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, where, where))
            if popup := QApplication.activePopupWidget():
                popup.hide()
                if title in map(caption, popup.actions()):
                    self._menu(title, within=popup)
                    return
            pump(0)
