"""The status bar: news on the left, running work and its Cancel on the right."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from barcodegui.gui.session import Session
from barcodegui.gui.widgets import configured, label, panel, row

NEWS_MS = 6000
STEPS = 1000
KEYS = " Keys:  ↑ ↓ walk the samples  ·  N next to review  ·  A accept  ·  R rename  ·  X reject  ·  T note"


class StatusBar(QStatusBar):
    def __init__(self, session: Session, offer: QAction) -> None:
        """`offer` is a next step that has a button here for as long as the command is visible."""
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._text, self._keys = label(), label(muted=True)
        self._keys.setMinimumWidth(1)
        self.addWidget(self._keys)
        self._bar = configured(QProgressBar(), textVisible=False, accessibleName="Progress")
        self._bar.setFixedSize(180, 12)
        self.cancel_button = configured(QToolButton(), text="Cancel", toolTip="Stop this work (Esc)")
        self.cancel_button.clicked.connect(self.cancel)
        self._work = panel(row(self._text, self._bar, self.cancel_button, spacing=8))
        self.offer = configured(QToolButton(), focusPolicy=Qt.FocusPolicy.TabFocus)
        self.offer.setDefaultAction(offer)
        self.addPermanentWidget(self.offer)
        self.addPermanentWidget(self._work)
        self.setMinimumHeight(self._work.sizeHint().height() + 5)  # so that the window does not jump as work starts
        self._work.hide()
        session.told.connect(lambda text: self.showMessage(text, NEWS_MS))
        session.workers.progressed.connect(self._show_progress)
        offer.visibleChanged.connect(self._show_progress)
        self._show_progress()

    def show_keys(self, shown: bool) -> None:
        self._keys.setText(KEYS if shown else "")

    def cancel(self) -> None:
        for task in self._session.workers.seen[-1:]:
            self._session.workers.cancel(task.activity)
            self.showMessage(f"{task.title}: cancelled.", NEWS_MS)

    def _show_progress(self) -> None:
        tasks = self._session.workers.seen
        self._work.setVisible(bool(tasks))
        self.offer.setVisible(self.offer.defaultAction().isVisible() and not tasks)
        if tasks:
            task = tasks[-1]
            text = f"{task.title}: {task.text}" if task.text not in ("", task.title) else task.title
            more = f" (and {len(tasks) - 1} more)" if len(tasks) > 1 else ""
            self._text.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 520) + more)
            self._bar.setMaximum(STEPS if task.fraction else 0)
            self._bar.setValue(round(task.fraction * STEPS))
