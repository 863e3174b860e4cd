"""Chromatograms, on which a base or the trim can be corrected. The owner applies the edits."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from barcodegui.core.alphabet import LETTERS
from barcodegui.core.records import Trace
from barcodegui.gui.views.canvas import Canvas
from barcodegui.gui.views.panel import FigureView
from barcodegui.report.figures.chromatogram import BASE, START, STOP, ChromatogramFigure
from barcodegui.report.figures.ink import Target

_TYPED = set(LETTERS) - {"-"}


class _TraceCanvas(Canvas):
    base_edited = Signal(int, int, str)
    trim_edited = Signal(int, int, int)
    _held: tuple[int, int] | None = None  # the read and the end whose handle is being dragged

    @property
    def _reads(self) -> ChromatogramFigure | None:
        return self.figure if isinstance(self.figure, ChromatogramFigure) else None

    def move_trim(self, read: int, end: int, boundary: int) -> None:
        if figure := self._reads:
            start, stop = figure.kept[read]
            boundary = min(max(boundary, 0), len(figure.traces[read].bases))
            figure.kept[read] = (min(boundary, stop), stop) if end == START else (start, max(boundary, start))
            self.redraw()

    def commit_trim(self, read: int) -> None:
        if (figure := self._reads) and figure.kept[read] != figure.traces[read].kept:
            self.trim_edited.emit(read, *figure.kept[read])

    def trim(self, read: int, end: int, base: int) -> None:
        """Make this base the first or the last that is kept."""
        self.move_trim(read, end, base + (end == STOP))
        self.commit_trim(read)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        target = self.pick(event.position())
        if event.button() == Qt.MouseButton.LeftButton and target and target.place[1] != BASE:
            self._held = target.place[0], target.place[1]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held and self._reads:
            self.move_trim(*self._held, self._reads.boundary(self.sheet, event.position().x()))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held:
            self.commit_trim(held[0])
        else:
            super().mouseReleaseEvent(event)

    def event(self, event: QEvent) -> bool:
        # A letter typed on a base is a correction, not the window's shortcut for accepting or renaming.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._edits(event):
            event.accept()
            return True
        return bool(super().event(event))

    def _edits(self, event: QKeyEvent) -> bool:
        command = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        on_base = self._reads is not None and self._reads.cursor[0] >= 0
        return on_base and not command and event.text().upper() in _TYPED | {"[", "]"}

    def keyPressEvent(self, event: QKeyEvent) -> None:
        figure, key, letter = self._reads, Qt.Key, event.text().upper()
        steps = {key.Key_Left: (0, -1), key.Key_Right: (0, 1), key.Key_Up: (-1, 0), key.Key_Down: (1, 0)}
        if figure and event.key() in steps:
            (read, base), (down, across) = figure.cursor, steps[Qt.Key(event.key())]
            base = base + across if read >= 0 else figure.kept[0][0]
            read = min(max(read + down, 0), len(figure.traces) - 1)
            figure.cursor = read, min(max(base, 0), len(figure.traces[read].bases) - 1)
            self.centre(self.sheet)
        elif figure and self._edits(event):
            read, base = figure.cursor
            if letter in "[]":
                self.trim(read, START if letter == "[" else STOP, base)
            elif letter != figure.traces[read].bases[base]:
                self.base_edited.emit(read, base, letter)
        else:
            super().keyPressEvent(event)


class ChromatogramView(FigureView):
    base_edited = Signal(int, int, str)  # the read, a place in its bases, and the new letter
    trim_edited = Signal(int, int, int)  # the read, and the range of its bases to keep

    def __init__(self) -> None:
        self._traces = _TraceCanvas()
        super().__init__(ChromatogramFigure.name, self._traces)
        self._traces.base_edited.connect(self.base_edited)
        self._traces.trim_edited.connect(self.trim_edited)

    def show_traces(self, traces: Sequence[Trace] | None) -> None:
        """The same reads again, as after an edit, keep their place and cursor."""
        if not traces:
            self.clear("This sample has no chromatogram.")
            return
        old, figure = self.canvas.figure, ChromatogramFigure(traces)
        same = isinstance(old, ChromatogramFigure) and [t.name for t in old.traces] == [t.name for t in traces]
        if isinstance(old, ChromatogramFigure) and same:
            figure.cursor = old.cursor
        self.canvas.set_figure(figure, keep_place=same)

    def _clicked(self, target: Target) -> None:
        if isinstance(self.canvas.figure, ChromatogramFigure) and target.place[1] == BASE:
            self.canvas.figure.cursor = target.place[0], target.place[2]
            self.canvas.redraw()

    def _extend_menu(self, menu: QMenu, target: Target | None) -> None:
        if target and target.place[1] == BASE:
            read, _, base = target.place
            self._clicked(target)
            for letter in "ACGTN":
                menu.addAction(f"Change to {letter}\t{letter}", partial(self.base_edited.emit, read, base, letter))
            menu.addAction("Keep from here\t[", partial(self._traces.trim, read, START, base))
            menu.addAction("Keep up to here\t]", partial(self._traces.trim, read, STOP, base))
            menu.addSeparator()
