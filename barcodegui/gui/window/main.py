"""The main window: the start page until there is work, and then the workbench."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
)
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from barcodegui.gui import preferences
from barcodegui.gui.actions import fill
from barcodegui.gui.banner import ERROR, NEWS, WARNING, Banner
from barcodegui.gui.exporting import after_exports, unfinished_exports
from barcodegui.gui.file_dialogs import ask
from barcodegui.gui.importing.importer import Importer
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import column, configured, panel
from barcodegui.gui.window import warm_up
from barcodegui.gui.window.commands import Commands
from barcodegui.gui.window.document import Document
from barcodegui.gui.window.dropping import DropTargets
from barcodegui.gui.window.recovery import Recovery
from barcodegui.gui.window.start import StartPage
from barcodegui.gui.window.status import StatusBar
from barcodegui.library.curation import is_library_file
from barcodegui.project.storage.location import EXTENSION

if TYPE_CHECKING:
    from barcodegui.gui.window.workbench import Workbench


FIRST_SIZE = QSize(1440, 880)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True)
        session = self.session = Session(parent=self)
        document = self.document = Document(session, self)
        self.recovery = Recovery(session, document)
        self.importer = Importer(session, self)
        self.commands = Commands(self, session, document, self.importer)
        simulate = partial(self.show_screen, "simulate")
        self.start = StartPage(
            document.open_example,
            self.importer.choose_library,
            self.commands.get_library.trigger,
            document.choose_and_open,
            simulate,
            document.open,
        )
        self.message, self.rescue = Banner("Message"), Banner("Unsaved work")
        self.status = StatusBar(session, self.commands.second_plate)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._drops = DropTargets(self)
        self._may_close = False
        self.setCentralWidget(panel(column(self.rescue, self.message, self._pages, spacing=0)))
        self.setStatusBar(self.status)

        # Queued, so that the file manager is not kept waiting while a dialog opens.
        self._drops.project_dropped.connect(self.open_dropped, Qt.ConnectionType.QueuedConnection)
        self._drops.sequences_dropped.connect(self._import_dropped, Qt.ConnectionType.QueuedConnection)
        session.failed.connect(lambda text: self.message.say(text, ERROR, {"Dismiss": None}))
        session.noticed.connect(lambda text: self.message.say(text, WARNING, {"Dismiss": None}))
        session.written.connect(self._offer_file)
        session.screen_requested.connect(self.show_screen)
        session.replaced.connect(self._turn_to_project)
        for replaced in (session.library_changed, session.runs_changed):
            replaced.connect(self.message.hide)
        document.changed.connect(self._follow)
        self._follow()
        if not self.restoreGeometry(preferences.recall_state("geometry")):
            self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))

    @cached_property
    def workbench(self) -> Workbench:
        from barcodegui.gui.window.workbench import Workbench

        made = Workbench(self.session, self.commands)
        self._pages.addWidget(made)
        fill(self.commands.review, made.identify.decider.for_menu).setEnabled(True)
        made.identify.decider.next.enabledChanged.connect(self.status.show_keys)
        return made

    def begin(self, paths: Sequence[Path] = (), example: bool = False) -> None:
        """Once the window is on the screen: open what was asked for, and look for work lost in a crash."""
        projects = [path for path in paths if path.suffix.lower() == EXTENSION]
        if example:
            self.document.open_example()
        elif projects:
            self.document.open(projects[0])
        elif paths:
            self.importer.take(paths[0], paths[1:])
        if claim := self.recovery.find_abandoned():
            text = f"BarcodeGUI was not closed properly. Unsaved work from {claim.written:%d %B at %H:%M} was kept."
            recover = partial(self.recovery.recover, claim)
            self.rescue.say(text, WARNING, {"Recover": recover, "Discard": claim.discard, "Later": None})
        self.session.run("Loading", warm_up.load_modules, partial(self._warm_up, not (example or paths)), quiet=True)

    def open_dropped(self, path: Path) -> None:
        if path.suffix.lower() == EXTENSION:
            self.document.open(path)
        elif is_library_file(path):
            self.importer.take(path, ())

    def show_screen(self, name: str) -> None:
        self._pages.setCurrentWidget(self.workbench)
        self.workbench.show_screen(name)

    def _warm_up(self, idle: bool, _loaded: None) -> None:
        """Build the screen before loading the kernels, as it would take twice as long beside a worker."""

        def load_kernels() -> None:
            if idle:  # a failure here is met again, and reported, by the work that needs the same step
                self.session.run("Warming up", warm_up.load_kernels, quiet=True, failed=lambda _message: None)

        warm_up.load_screen(self, lambda: self.workbench, load_kernels)

    def _follow(self) -> None:
        empty = self.session.project.empty
        self.setWindowTitle("BarcodeGUI[*]" if empty else f"{self.document.name}[*] – BarcodeGUI")
        self.setWindowModified(self.document.unsaved)
        if not empty and self._pages.currentWidget() is self.start:
            self.show_screen("identify")

    def _turn_to_project(self) -> None:
        self.message.hide()
        project = self.session.project
        if project.empty:
            self._pages.setCurrentWidget(self.start)
        elif project.library or project.records:
            self.show_screen("identify")
        else:
            self.show_screen("trees" if project.trees else "simulate")

    def _offer_file(self, sentence: str, path: Path) -> None:
        opened = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
        self.message.say(sentence, NEWS, {"Open": opened, "Dismiss": None})

    def _import_dropped(self, paths: list[Path], text: str, library: bool) -> None:
        self.importer.preview(paths, library=library, text=text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._drops.dragEnterEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._drops.dragMoveEvent(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drops.dragLeaveEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._drops.dropEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.status.cancel()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if unfinished_exports():
            event.ignore()
            after_exports(self, lambda: QTimer.singleShot(0, self, self.close))
            return
        running = self.session.workers.seen
        if (self.document.unsaved or running) and not self._may_close:
            event.ignore()
            if self.document.unsaved:
                self.document.leave(self._close_now)
            else:
                ask(self, f"“{running[-1].title}” has not finished.", "", {"Stop and Quit": self._close_now})
            return
        preferences.remember("geometry", self.saveGeometry())
        self.session.workers.cancel()
        self.recovery.close()
        if self.commands.manual:
            self.commands.manual.close()

    def _close_now(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)
