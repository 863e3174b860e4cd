"""Files that are being written in the background, which leaving the project must not drop unnoticed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui.file_dialogs import file_to_write
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import configured
from barcodegui.gui.worker import Task
from barcodegui.report.export import write_table

POLL_MS = 50
TABLE_FORMATS = {".xlsx": "Excel workbook", ".csv": "Comma-separated table", ".tsv": "Tab-separated table"}


class Export:
    """The writing of one file. Run `work` in a task, and hand that task to `follow`."""

    def __init__(self, path: Path, write: Callable[[Job], Any]) -> None:
        self.path, self._write = path, write
        self.written = False

    def work(self, job: Job) -> Any:
        result = self._write(job)
        self.written = True
        return result

    def follow(self, task: Task) -> None:
        self.task = task
        _exports[:] = [*unfinished_exports(), self]


_exports: list[Export] = []


def unfinished_exports() -> list[Export]:
    _exports[:] = [export for export in _exports if export.task.active]
    return list(_exports)


def save_in_worker(session: Session, path: Path, write: Callable[[Job], str | None]) -> None:
    """Write a file and offer to open it. `write` may return the sentence that tells the user of it."""

    def done(sentence: str | None) -> None:
        session.written.emit(sentence or f"Saved {path.name}.", path)

    export = Export(path, write)
    export.follow(session.run(f"Saving {path.name}", export.work, done))


def ask_and_save(
    session: Session, parent: QWidget, kind: str, stem: str, extension: str, write: Callable[[Path, Job], str | None]
) -> None:
    """Ask where to save a file of this kind, and write it in a worker."""
    file_to_write(parent, kind, stem, extension, lambda path: save_in_worker(session, path, partial(write, path)))


def save_table(
    session: Session, parent: QWidget, stem: str, make: Callable[[], Table], extension: str = ".xlsx"
) -> None:
    """The same for one table, which is also made in the worker. `extension` is one of `TABLE_FORMATS`."""
    kind = TABLE_FORMATS[extension]
    ask_and_save(session, parent, kind, stem, extension, lambda path, job: write_table(make(), path, job))


def save_workbook(session: Session, parent: QWidget, stem: str, make: Callable[[], Sequence[Table]]) -> None:
    def write(path: Path, job: Job) -> None:
        from barcodegui.report.workbook import write_tables

        write_tables(make(), path, job)

    ask_and_save(session, parent, TABLE_FORMATS[".xlsx"], stem, ".xlsx", write)


def after_exports(window: QWidget, then: Callable[[], object]) -> None:
    """Go on once all files are written, or the user has stopped them. If one fails, stay, so that its error is seen."""
    exports = unfinished_exports()
    if not exports:
        then()
        return
    box = configured(QMessageBox(window), windowTitle="BarcodeGUI", textFormat=Qt.TextFormat.PlainText)
    box.setIcon(QMessageBox.Icon.Information)
    names = ", ".join(export.path.name for export in exports)
    box.setText(f"Still writing {names}.\n\nBarcodeGUI will go on as soon as that is done.")
    stop = box.addButton("Stop Writing", QMessageBox.ButtonRole.DestructiveRole)
    cancel = box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(cancel)
    timer = QTimer(box, interval=POLL_MS)

    def poll() -> None:
        if not any(export.task.active for export in exports):
            box.done(0)

    def closed() -> None:
        timer.stop()
        box.deleteLater()
        if box.clickedButton() is stop:
            for export in exports:
                export.task.cancel()
            then()
        elif box.clickedButton() is not cancel and all(export.written for export in exports):
            then()

    timer.timeout.connect(poll)
    box.finished.connect(closed)
    timer.start()
    box.open()
