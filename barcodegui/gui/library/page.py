"""A page of the Library screen, which works out its content when it is seen and out of date."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QPushButton, QSplitter, QStackedLayout, QWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui.exporting import save_workbook
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import button, column, label, panel, row
from barcodegui.gui.worker import Activity
from barcodegui.library.curation import Library
from barcodegui.library.specimens import Locus, Reference

Work = Callable[[Job], Any]
NO_LIBRARY = "Open a library to see what it holds and what may be wrong with it."


class Page(QWidget):
    title = ""
    doing = ""  # the work, as the status bar names it
    by_locus = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._activity = Activity(self.doing)
        self.session, self.locus_name = session, ""
        self._stale, self._working, self._stopped = True, False, False
        self._source: Reference | None = None  # of what is shown
        self.notice = label(wrap=True, muted=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.retry = button("Try Again", self.invalidate)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(panel(column(None, self.notice, row(None, self.retry, None), None, margin=40)))
        self._soon = QTimer(self, singleShot=True)  # several signals may follow from one change
        self._soon.timeout.connect(self._refresh)
        session.library_changed.connect(self.invalidate)
        session.replaced.connect(self.invalidate)

    @property
    def ready(self) -> bool:
        """Whether the page shows results that are up to date."""
        return self._stack.currentIndex() == 1 and not self._stale and not self._working

    def work(self, library: Library) -> Work | str:
        """What to do in a worker, or why there is nothing to do."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def set_content(self, layout: QLayout) -> None:
        self._stack.addWidget(panel(layout))

    def set_locus(self, name: str) -> None:
        if name != self.locus_name:
            self.locus_name = name
            if self.by_locus:
                self.invalidate()

    def invalidate(self) -> None:
        self._stale = True
        self.session.workers.cancel(self._activity)
        self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._soon.start()

    def save_button(self, tables: Callable[[], Sequence[Table]]) -> QPushButton:
        def save() -> None:
            shown = tables()  # They are read from widgets, which a worker must not touch.
            save_workbook(self.session, self, self.title, lambda: shown)

        return button("Save…", save, "Save as an Excel workbook")

    def _refresh(self) -> None:
        if not self._stale or not self.isVisible():
            return
        self._stale, library = False, self.session.project.library
        work = self.work(library) if library else NO_LIBRARY
        if isinstance(work, str) or library is None:
            self._say(str(work))
            return
        if library.source is not self._source:  # after a correction, the old results stay up until the new are in
            self._say(f"{self.doing}…")
        self._working = True
        failed = partial(self._say, retry=True)
        self.session.run(self._activity, work, partial(self._done, library.source), failed=failed, ended=self._ended)

    def _ended(self) -> None:
        self._working = False
        QTimer.singleShot(0, self, self._note_stop)
        self._stopped = True

    def _note_stop(self) -> None:
        if self._stopped and not self._stale and not self._working:
            self._say("Stopped.", retry=True)

    def _done(self, source: Reference, result: Any) -> None:
        self._source, self._stopped = source, False
        self._stack.setCurrentIndex(1)
        self.show_result(result)

    def _say(self, text: str, retry: bool = False) -> None:
        self._source, self._stopped = None, False
        self.notice.setText(text)
        self.retry.setVisible(retry)
        self._stack.setCurrentIndex(0)


def locus_in(reference: Reference, name: str) -> Locus:
    return reference.locus(name) or reference.loci[0]


def split(*parts: tuple[QWidget | QLayout, int], down: bool = False) -> QSplitter:
    """Make a splitter that gives each part its share of the room."""
    splitter = QSplitter(Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal, childrenCollapsible=False)
    splitter.setHandleWidth(8)
    for number, (part, share) in enumerate(parts):
        splitter.addWidget(panel(part) if isinstance(part, QLayout) else part)
        splitter.setStretchFactor(number, share)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter
