"""Bringing the window's curation into a library file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget
from shiboken6 import isValid

from barcodegui.core.job import Job
from barcodegui.figures.parts import count
from barcodegui.gui.exporting import Export
from barcodegui.gui.file_dialogs import ask, file_to_write
from barcodegui.gui.library.forms import SignatureFields, remembered_signature
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import column, label, outermost
from barcodegui.gui.worker import Task
from barcodegui.library.curation import LIBRARY_EXTENSION, Library
from barcodegui.library.history import Signature
from barcodegui.library.saving import ClashError, Saved, save_as_file, save_curation

Then = Callable[[], object] | None
KIND = "BarcodeGUI library"


def write_in_worker(
    session: Session, path: Path, write: Callable[[Job], Any], done: Callable[[Any], object], **options: Any
) -> Task:
    """The window waits for this before it closes."""
    export = Export(path, write)
    export.follow(session.run(f"Saving {path.name}", export.work, done, **options))
    return export.task


def save_as(session: Session, parent: QWidget, then: Then = None) -> None:
    def write(path: Path) -> None:
        if (library := session.project.library) is None:
            return

        def done(saved: Library) -> None:
            _note_saved(session, library, saved)
            if then:
                then()

        write_in_worker(session, path, partial(save_as_file, library, path, remembered_signature()), done)

    file_to_write(parent, KIND, "Library", LIBRARY_EXTENSION, write)


def save(
    session: Session,
    parent: QWidget,
    then: Then = None,
    *,
    otherwise: Then = None,
    signature: Signature | None = None,
    ours_win: bool | None = None,
) -> None:
    """Write the unsaved changes to the library's file. `otherwise` follows a failure."""
    library = session.project.library
    if library is None or library.file is None:
        return
    signed, window = signature or remembered_signature(), outermost(parent)

    def work(job: Job) -> Saved | ClashError:
        try:
            return save_curation(library, signed, job, ours_win)
        except ClashError as clash:
            return clash

    def done(result: Saved | ClashError) -> None:
        if isinstance(result, ClashError):
            asker = parent if isValid(parent) else window
            again = partial(save, session, asker, then, otherwise=otherwise, signature=signed)
            answers = {"Keep Theirs": partial(again, ours_win=False), "Use Mine": partial(again, ours_win=True)}
            ask(asker, str(result), "Your other changes are saved either way.", answers)
            return
        _note_saved(session, library, result.library)
        if result.is_behind:
            session.noticed.emit(
                f"Your changes are in {result.latest.name}, which has others that this project lacks. "
                "The Library screen offers that version."
            )
        if then:
            then()

    def failed(message: str) -> None:
        session.failed.emit(f"{message} Your changes to the library are still in the project.")
        if otherwise:
            otherwise()

    write_in_worker(session, Path(library.file.path), work, done, failed=failed)


def when_in_file(session: Session, parent: QWidget, then: Callable[[Path], object]) -> None:
    """Go on once the open library has a file, and that file has all of its changes.

    If the dialog that asked is closed meanwhile, the file is still written, but nothing follows.
    """

    def go_on() -> None:
        if isValid(parent) and parent.window().isVisible() and session.project.library and session.project.library.file:
            then(Path(session.project.library.file.path))

    library = session.project.library
    if library and library.file is None:
        detail = "It keeps the records, your corrections and a log, so that no download undoes your work."
        answers = {"Choose a Name…": partial(save_as, session, parent, go_on)}
        ask(parent, "To be updated, the library needs a file of its own.", detail, answers)
    elif library and library.unsaved:
        save(session, parent, go_on)
    else:
        go_on()


def _note_saved(session: Session, before: Library, saved: Library) -> None:
    """Changes that were made while the file was being written stay unsaved."""
    now = session.project.library
    if now and now.file is before.file and now.name == before.name:
        noted = replace(now, name=saved.name, file=saved.file).with_checks({*saved.checked} - {*before.checked})
        session.apply("Save library", replace(session.project, library=noted))
    session.told.emit(f"Saved {saved.name}.")


class SaveDialog(QDialog):
    def __init__(self, session: Session, library: Library, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save the Library")
        self.setMinimumWidth(560)
        self.signature = SignatureFields()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        lead = f"The next version of the library file will have your {count(library.unsaved, 'change')}."
        self.setLayout(column(label(lead, wrap=True), self.signature, buttons, margin=14, spacing=10))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: save(session, parent, signature=self.signature.sign()))
        self.finished.connect(self.deleteLater)
