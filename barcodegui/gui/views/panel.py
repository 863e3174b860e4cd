"""A figure's canvas with its menu, copying and saving."""

import copy
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLabel, QMenu, QMessageBox, QProgressDialog, QScrollBar, QWidget
from shiboken6 import isValid

from barcodegui.core.job import Job
from barcodegui.figures.export import FORMATS, figure_image, save_figure
from barcodegui.figures.renderer import Figure, Target
from barcodegui.gui.exporting import Export
from barcodegui.gui.views.canvas import ZOOM_STEP, BaseCanvas, Canvas
from barcodegui.gui.widgets import outermost
from barcodegui.gui.worker import Task, Workers

CanvasType = TypeVar("CanvasType", bound=BaseCanvas)


class FigurePanel(QWidget, Generic[CanvasType]):
    sample_selected = Signal(str)
    specimen_selected = Signal(str)

    def __init__(self, name: str, canvas: CanvasType) -> None:
        super().__init__()
        self.canvas = canvas
        self.setAccessibleName(name)
        self.canvas.setAccessibleName(name)
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self.grid.addWidget(self.canvas, 1, 0)
        self.grid.setRowStretch(1, 1)
        self.canvas.clicked.connect(self._clicked)
        self.canvas.menu_requested.connect(self._pop_menu)

    def clear(self, message: str = "") -> None:
        self.canvas.set_figure(None, message)

    def select(self, id: str) -> None:
        if self.canvas.figure:
            self.canvas.figure.selected = id
            self.canvas.redraw()

    def menu(self, target: Target | None = None) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        figure = self.canvas.figure
        if figure:
            self._extend_menu(menu, target)
            if any(figure.zooms):
                menu.addAction("Zoom in\t+", partial(self.canvas.zoom, ZOOM_STEP))
                menu.addAction("Zoom out\t-", partial(self.canvas.zoom, 1 / ZOOM_STEP))
                menu.addAction("Show all\t0", self.canvas.show_all)
            menu.addSeparator()
            menu.addAction("Copy figure", self.copy_figure)
            menu.addAction("Save figure…", self.save_figure)
        return menu

    def copy_figure(self) -> None:
        if figure := self._figure_to_keep():
            self._in_worker("Copying the figure", lambda _: figure_image(figure), QGuiApplication.clipboard().setImage)

    def save_figure(self) -> None:
        figure = self._figure_to_keep()
        if figure and (chosen := self._ask_path("Save figure", figure.name, FORMATS)):
            export = Export(chosen, partial(save_figure, figure, chosen))
            export.follow(self._in_worker(f"Saving {chosen.name}", export.work))

    def _figure_to_keep(self) -> Figure | None:
        """A figure for a worker to draw, which the window will not change meanwhile."""
        return copy.copy(self.canvas.figure)

    def _ask_path(self, title: str, stem: str, formats: dict[str, str]) -> Path | None:
        filters = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
        name, chosen = QFileDialog.getSaveFileName(self, title, stem + next(iter(formats)), ";;".join(filters))
        if not name:
            return None
        return Path(name if Path(name).suffix.lower() in formats else name + filters.get(chosen, next(iter(formats))))

    @cached_property
    def _workers(self) -> Workers:
        """They belong to the main window, since a panel in a dialog may be closed while its figure is being saved."""
        return Workers(outermost(self))

    def _in_worker(self, title: str, work: Callable[[Job], Any], done: Callable[[Any], None] | None = None) -> Task:
        """With a progress dialog if it takes long."""
        dialog = QProgressDialog(title + "…", "Cancel", 0, 0, self, minimumDuration=500)
        dialog.findChildren(QLabel)[0].setTextFormat(Qt.TextFormat.PlainText)  # the title may hold a file's name
        dialog.setValue(0)

        def ended() -> None:
            if isValid(dialog):  # Qt has deleted it if its panel was closed.
                dialog.deleteLater()

        task = Task(
            title,
            lambda job, _emit: work(job),
            seed=1,
            quiet=True,
            each=None,
            done=done,
            failed=partial(_warn, outermost(self), self.accessibleName()),
            ended=ended,
        )
        dialog.canceled.connect(lambda: self._workers.cancel(task.activity))
        return self._workers.start(task)

    def _extend_menu(self, menu: QMenu, target: Target | None) -> None:
        """Add what is particular to the figure."""

    def _pop_menu(self, target: Target | None, where: QPoint) -> None:
        if self.canvas.figure:
            self.menu(target).popup(where)

    def _clicked(self, target: Target) -> None:
        if target.id:
            self._mark(target)
            (self.sample_selected if target.sample else self.specimen_selected).emit(target.id)

    def _mark(self, target: Target) -> None:
        self.select(target.id)


def _warn(window: QWidget, title: str, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, title, message, parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.open()


class FigureView(FigurePanel[Canvas]):
    """A figure that is drawn on a sheet, with scroll bars where the sheet is larger than the view."""

    def __init__(self, name: str, canvas: Canvas | None = None) -> None:
        super().__init__(name, canvas or Canvas())
        self._bars = QScrollBar(Qt.Orientation.Horizontal), QScrollBar(Qt.Orientation.Vertical)
        self.grid.addWidget(self._bars[0], 2, 0)
        self.grid.addWidget(self._bars[1], 1, 1)
        for bar in self._bars:
            bar.hide()
            bar.valueChanged.connect(self._scrolled)
        self.canvas.moved.connect(self._follow)

    def _follow(self) -> None:
        sheet, view = self.canvas.sheet, self.canvas.view
        figure = self.canvas.figure
        for axis, bar in enumerate(self._bars):
            hidden = round(sheet[2 + axis] - view[2 + axis])
            with QSignalBlocker(bar):
                bar.setRange(0, hidden)
                bar.setPageStep(int(view[2 + axis]))
                bar.setSingleStep(self.canvas.fonts.line)
                bar.setValue(round(-sheet[axis]))
            bar.setVisible(hidden > 0 and figure is not None and not all(figure.zooms))

    def _scrolled(self) -> None:
        sheet = self.canvas.sheet
        self.canvas.slide(-sheet.left - self._bars[0].value(), -sheet.top - self._bars[1].value())
