"""The real main window, worked by mouse and keyboard: for tests, benchmarks, the random walk and screenshots."""

import logging
import time
from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog

from barcodegui.gui.exporting import unfinished_exports
from barcodegui.gui.window.commands import SCREENS
from barcodegui.gui.window.main import MainWindow

PATIENCE = 280  # seconds; kernels may have to be compiled first
NO_KEYS = Qt.KeyboardModifier.NoModifier


def pump(milliseconds=1):
    """Run the event loop. Unlike QTest.qWait, this lets workers have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait(until, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    pump()
    while not until():
        assert time.monotonic() < deadline, "the window did not get there in time"
        pump(5)


@contextmanager
def choosing(*paths):
    """Any file dialog is answered with these paths, or cancelled if there are none."""
    names = [str(path) for path in paths]
    first = names[0] if names else ""
    with patch.multiple(
        QFileDialog,
        getOpenFileNames=lambda *_: (names, ""),
        getOpenFileName=lambda *_: (first, ""),
        getSaveFileName=lambda *_: (first, ""),
        getExistingDirectory=lambda *_: first,
    ):
        yield


def caption(control):
    return control.text().replace("&", "")


class Driver(logging.Handler):
    """`faults` gathers the unexpected errors of workers."""

    def __init__(self, size=(1280, 720)):
        super().__init__()
        self.faults = []
        logging.getLogger("barcodegui").addHandler(self)
        self.window = MainWindow()
        self.session = self.window.session
        self.window.resize(*size)
        self.window.show()
        self.activate()

    def emit(self, record):
        self.faults.append(self.format(record))

    @property
    def project(self):
        return self.session.project

    @property
    def toolbar(self):
        return self.window.workbench.toolbar

    @property
    def identify(self):
        return self.window.workbench.identify

    @property
    def queue(self):
        return self.identify.queue

    @property
    def evidence(self):
        return self.identify.evidence

    @property
    def message(self):
        """What the message bar says."""
        return self.window.message.message.text() if self.window.message.isVisible() else ""

    @property
    def dialog(self):
        """The modal dialog that is open, or None."""
        dialogs = [found for found in self.window.findChildren(QDialog) if found.isVisible() and found.isModal()]
        return dialogs[-1] if dialogs else None

    def activate(self):
        (self.dialog or self.window).activateWindow()
        pump()

    def settle(self):
        """Wait until no work is left, nor any that its end sets off."""
        for _ in range(2):
            wait(lambda: self.session.workers.idle and not unfinished_exports())
        assert not self.faults, self.faults[0]

    def click(self, widget, where=None, keys=NO_KEYS):
        assert widget.isVisible() and widget.isEnabled(), f"{widget} cannot be clicked"
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, keys, where or widget.rect().center())
        pump()

    def click_row(self, view, row, keys=NO_KEYS):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center(), keys)

    def click_button(self, text, within=None):
        """The visible button with this caption: in the open dialog if there is one."""
        (button,) = self.buttons(text, within)
        self.click(button)

    def buttons(self, text, within=None):
        found = (within or self.dialog or self.window).findChildren(QAbstractButton)
        return [button for button in found if button.isVisible() and caption(button) == text]

    def pick(self, combo, text):
        """Choose from a drop-down list."""
        assert combo.findText(text) >= 0, f"there is no {text}"
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        pump()

    def press(self, *shortcuts):
        """Keys such as "Down" or "Ctrl+Z", sent to whatever has the focus."""
        for shortcut in shortcuts:
            self.activate()
            keys = QKeySequence(shortcut)[0]
            QTest.keyClick(QApplication.focusWidget() or self.window, keys.key(), keys.keyboardModifiers())
            pump()

    def type(self, text):
        self.activate()
        for letter in text:  # a tab moves the focus
            QTest.keyClicks(QApplication.focusWidget(), letter)

    def menu(self, *titles):
        """Choose a command, such as ("File", "Export", "Excel workbook…")."""
        menu = self.window.menuBar()
        for title in titles:
            (command,) = [found for found in menu.actions() if caption(found) == title]
            assert command.isEnabled(), f"{title} is disabled"
            if menu := command.menu():
                menu.aboutToShow.emit()
        command.trigger()
        pump()

    def screen(self, name):
        """Turn to one of `SCREENS`, and give that screen."""
        self.menu("View", SCREENS[name])
        self.settle()
        return self.window.workbench.screens[name]

    def adopt(self, project):
        """Start from a project that is ready, as if it had been opened."""
        self.window.document.adopt(project)
        self.settle()

    def open_example(self):
        self.click(self.window.start.example)
        self.settle()

    def open_library(self, *paths):
        self._import("Open Library…", paths)

    def add_samples(self, *paths):
        self._import("Add Samples…", paths)

    def assign(self):
        self.click(self.toolbar.assign)
        self.settle()

    def select(self, sample):
        self.click_row(self.queue.view, self.queue.listed.index(sample))
        self.settle()

    def save_as(self, path):
        with choosing(path):
            self.menu("File", "Save Project As…")
        self.settle()

    def export(self, title, path):
        with choosing(path):
            self.choose_export(title)
        self.settle()

    def choose_export(self, title):
        """Choose a format from the Export menu, or from the submenu that holds it."""
        groups = [one for one in self.window.commands.export.actions() if one.menu()]
        holding = [caption(one) for one in groups if f"{title}…" in map(caption, one.menu().actions())]
        self.menu("File", "Export", *holding, f"{title}…")

    def screenshot(self, path):
        pump(30)
        assert (self.dialog or self.window).grab().save(str(path))

    def quit(self):
        """Close without saving."""
        while self.dialog:
            self.dialog.reject()
        self.window.close()
        if self.dialog:
            self.click_button("Don't Save")
        wait(lambda: not self.window.isVisible() and self.session.workers.idle and self.window.recovery.settled)
        logging.getLogger("barcodegui").removeHandler(self)
        self.window.deleteLater()
        pump()
        assert not self.faults, self.faults[0]

    def _import(self, command, paths):
        with choosing(*paths):
            self.menu("File", command)
        self.settle()
        self.click(self.dialog.use_button)
        self.settle()
