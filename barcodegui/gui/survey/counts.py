"""A table of counts that are tinted by their size, with the names of its rows always in view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from barcodegui.core.arrays import Ints
from barcodegui.core.table import Table
from barcodegui.gui.tables import NO_INDEX, Index, copy_action, copy_table, paint_placeholder
from barcodegui.gui.views.canvas import theme_of
from barcodegui.gui.widgets import configured, tooltip
from barcodegui.taxonomy.identification import Label

Role = Qt.ItemDataRole
WIDEST_NAME, WIDEST_COLUMN, PADDING = 330, 170, 7  # pixels
PALEST, DEEPEST = 0.08, 0.5  # tints of the accent colour


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts:
    rows: Sequence[str] = ()
    hints: Sequence[str] = ()  # for each row, more words to show and to search
    columns: Sequence[str] = ()
    values: Ints
    tips: Mapping[str, str] = field(default_factory=dict)  # what a column means, by its heading
    margins: int = 0  # the columns on the left that are no groups, such as the total


NO_COUNTS = Counts(values=np.zeros((0, 0), np.int64))


class _Model(QAbstractTableModel):
    def __init__(self, view: "CountsView") -> None:
        super().__init__(view)
        self._view, self.counts = view, NO_COUNTS
        self.order: Ints = np.zeros(0, np.int64)  # the rows that are shown
        self._log_largest = 1.0

    def show(self, counts: Counts, order: Ints) -> None:
        self.beginResetModel()
        self.counts, self.order = counts, order
        self._log_largest = float(np.log1p(counts.values[:, counts.margins :].max(initial=1)))
        self.endResetModel()

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.counts.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role not in (Role.DisplayRole, Role.BackgroundRole):
            return None
        value = int(self.counts.values[self.order[index.row()], index.column()])
        if role == Role.DisplayRole:
            return f"{value:,}" if value else ""
        if not value or index.column() < self.counts.margins:
            return None
        theme, depth = theme_of(self._view), float(np.log1p(value)) / self._log_largest
        return QColor(theme.tint(theme.accent, PALEST + (DEEPEST - PALEST) * depth))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        counts = self.counts
        if orientation is Qt.Orientation.Horizontal:
            name = "".join(counts.columns[section : section + 1])
            hint = counts.tips.get(name, "") if section < counts.margins else ""
        elif section < len(self.order):
            name, hint = str(counts.rows[self.order[section]]), counts.hints[self.order[section]]
        else:
            return None
        return name if role == Role.DisplayRole else tooltip(f"{name}\n{hint}".strip())


class _Names(QHeaderView):
    """It sets Latin names in italics, and measures only the longest."""

    def __init__(self, model: _Model) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model, self.wanted_width = model, 0
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.wanted_width, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name, palette = self._model.counts.rows[self._model.order[section]], self.palette()
        painter.fillRect(rect, palette.window())
        painter.setPen(palette.windowText().color())
        room, font = rect.adjusted(PADDING, 0, -2, 0), QFont(self.font())
        for text, italic in name.spans if isinstance(name, Label) else [(name, False)]:
            font.setItalic(italic)
            painter.setFont(font)
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
            if shown != text:
                break
            room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(text))


class CountsView(QTableView):
    """Rows and columns are always given by their place in the `Counts`, however the view is sorted or searched."""

    chosen = Signal()  # the user has selected other cells

    def __init__(self, name: str) -> None:
        super().__init__()
        configured(self, accessibleName=name, tabKeyNavigation=False, wordWrap=False, cornerButtonEnabled=False)
        self.setAlternatingRowColors(True)
        self.empty, self._search = "", ""
        self._model = _Model(self)
        self._names = _Names(self._model)
        self.setModel(self._model)
        self.setVerticalHeader(self._names)
        self._names.setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.sectionPressed.disconnect()  # A click on a heading sorts, and selects nothing.
        header.sectionClicked.connect(self._sort_by)
        header.setSortIndicatorShown(True)
        self._sorted_by = -1
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.addAction(copy_action(self, self.copy))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def counts(self) -> Counts:
        return self._model.counts

    @property
    def shown_rows(self) -> list[str]:
        return [self.counts.rows[row] for row in self._model.order.tolist()]

    def set_counts(self, counts: Counts) -> None:
        """The sorting and the place in view are kept if the columns are the same."""
        same, bars = counts.columns == self.counts.columns, (self.horizontalScrollBar(), self.verticalScrollBar())
        places = [bar.value() if same else 0 for bar in bars]
        if not same:
            self._sorted_by = -1
        measure = self.fontMetrics().horizontalAdvance
        longest = max(map(measure, sorted(counts.rows, key=len)[-20:]), default=0)
        self._names.wanted_width = min(WIDEST_NAME, longest + 2 * PADDING) if longest else 0
        self._arrange(counts)
        self.updateGeometries()
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)

    def set_search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self._arrange(self.counts)

    def selected_blocks(self) -> list[tuple[Ints, range]]:
        """The rows and the columns of each rectangle of the selection."""
        return [
            (self._model.order[span.top() : span.bottom() + 1], range(span.left(), span.right() + 1))
            for span in self.selectionModel().selection().toList()
        ]

    def copy(self) -> None:
        """The rows and columns that have a selected cell, or all that are shown, ready for a spreadsheet."""
        counts = self.counts
        blocks = self.selected_blocks() or [(self._model.order, range(len(counts.columns)))]
        rows = list(dict.fromkeys(row for block, _ in blocks for row in block.tolist()))
        columns = sorted({column for _, block in blocks for column in block})
        lines = [(counts.rows[row], *counts.values[row, columns].tolist()) for row in rows]
        copy_table(Table("", ("name", *(counts.columns[column] for column in columns)), lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self._model.order):
            paint_placeholder(self, "No row matches." if self.counts.rows else self.empty)

    def _sort_by(self, column: int) -> None:
        """The largest come first. A second click restores the table's own order."""
        self._sorted_by = -1 if column == self._sorted_by else column
        self._arrange(self.counts)

    def _arrange(self, counts: Counts) -> None:
        order = np.arange(len(counts.rows))
        if self._search:
            texts = zip(counts.rows, counts.hints, strict=True)
            order = np.flatnonzero([self._search in f"{name} {hint}".casefold() for name, hint in texts])
        if self._sorted_by >= 0:
            order = order[np.argsort(-counts.values[order, self._sorted_by], kind="stable")]
        self._model.show(counts, order)
        self.horizontalHeader().setSortIndicator(self._sorted_by, Qt.SortOrder.DescendingOrder)
        measure, largest = self.fontMetrics().horizontalAdvance, counts.values.max(axis=0, initial=0).tolist()
        for column, (heading, most) in enumerate(zip(counts.columns, largest, strict=True)):
            self.setColumnWidth(column, min(WIDEST_COLUMN, max(measure(heading), measure(f"{most:,}")) + 4 * PADDING))
