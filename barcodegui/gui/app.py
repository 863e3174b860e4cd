"""Starting the window. Nothing slow is imported until it has been painted."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from barcodegui.core.version import VERSION
from barcodegui.gui.window.appearance import follow_preference
from barcodegui.gui.window.main import MainWindow
from barcodegui.gui.worker import explain, wait_for_threads


class Application(QApplication):
    file_opened = Signal(object)  # macOS sends a double-clicked file as an event, not as an argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def run(paths: Sequence[Path] = (), example: bool = False) -> int:
    """Open the window on a project, or on a library followed by samples, and return when it closes."""
    application = Application(sys.argv[:1])
    application.setApplicationName("BarcodeGUI")
    application.setApplicationVersion(VERSION)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C; unsaved work can be recovered
    follow_preference()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.session.failed.emit(explain(error))
    application.file_opened.connect(window.open_dropped)
    window.show()
    QTimer.singleShot(0, window, lambda: window.begin(paths, example))
    status = application.exec()
    if not wait_for_threads(2):
        # A thread is still compiling a kernel, which cannot be stopped and crashes an orderly exit.
        sys.stdout.flush()
        os._exit(status)
    return status
