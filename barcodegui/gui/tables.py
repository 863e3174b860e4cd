"""A view of any `Table`, with sorting, searching and copying."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QFont, QGuiApplication, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from barcodegui.core.table import Cell, Table
from barcodegui.gui.actions import action
from barcodegui.gui.widgets import configured, tooltip
from barcodegui.taxonomy.identification import Label

Index = QModelIndex | QPersistentModelIndex
Formats = Mapping[str, str | Callable[[Any], str]]
Colours = Mapping[str, Callable[[Any], str]]
NO_INDEX = QModelIndex()
NO_TABLE = Table("", (), ())
WIDEST_COLUMN, SPARE_PADDING = 340, 8
PAD = "\N{EN SPACE}"  # keeps a number clear of the text in the next column

_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_FONT, _ALIGNMENT = Qt.ItemDataRole.FontRole.value, Qt.ItemDataRole.TextAlignmentRole.value
_COLOUR = Qt.ItemDataRole.ForegroundRole.value
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def cell_text(value: Cell, style: str | Callable[[Any], str] = "") -> str:
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if callable(style):
        return style(value)
    if isinstance(value, str):
        return value
    return format(value, style or (",d" if isinstance(value, int) else ",.1f" if abs(value) >= 1000 else ".4g"))


def copy_table(table: Table) -> None:
    from barcodegui.io.tables.write import table_text

    QGuiApplication.clipboard().setText(table_text(table))


def copy_action(view: QWidget, copy: Callable[[], None]) -> QAction:
    made = action(view, "Copy as Table", copy, QKeySequence.StandardKey.Copy)
    made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    return made


def paint_placeholder(view: QAbstractItemView, text: str) -> None:
    with QPainter(view.viewport()) as painter:
        painter.setPen(view.palette().placeholderText().color())
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(view.viewport().rect().adjusted(12, 0, -12, 0), flags, text)


def _in_two_lines(heading: str) -> list[str]:
    """It is broken at the space that leaves it narrowest."""
    breaks = ([heading[:index], heading[index + 1 :]] for index, sign in enumerate(heading) if sign == " ")
    return min(breaks, key=lambda lines: max(map(len, lines)), default=[heading])


class TableModel(QAbstractTableModel):
    """`order` lists the table's rows that are shown."""

    def __init__(
        self, formats: Formats, italic: Collection[str], colours: Colours, tips: Mapping[str, str], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.table = NO_TABLE
        self.order: Sequence[int] = ()
        self._formats, self._italic, self._colours, self._tips = formats, italic, colours, tips
        self._slanted = QFont()
        self._slanted.setItalic(True)
        self.numeric: list[bool] = []
        self.folds_headings = False

    def show(self, table: Table, order: Sequence[int]) -> None:
        self.beginResetModel()
        self.table, self.order = table, order
        self.numeric = [
            any(isinstance(line[index], int | float) and not isinstance(line[index], bool) for line in table.rows[:50])
            for index in range(len(table.columns))
        ]
        self.endResetModel()

    def text(self, row: int, column: int) -> str:
        return self.cell(self.order[row], column)

    def cell(self, table_row: int, column: int) -> str:
        return cell_text(self.table.rows[table_row][column], self._formats.get(self.table.columns[column], ""))

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.text(index.row(), index.column()) + PAD * self.numeric[index.column()]
        if role == _ALIGNMENT:
            return _RIGHT if self.numeric[index.column()] else _LEFT
        if role == _FONT and self.table.columns[index.column()] in self._italic:
            value = self.table.rows[self.order[index.row()]][index.column()]
            return None if isinstance(value, Label) and not value.taxa else self._slanted
        if role == _COLOUR and (colour := self._colours.get(self.table.columns[index.column()])):
            return QColor(colour(self.table.rows[self.order[index.row()]][index.column()]))
        if role == _TOOLTIP:
            return tooltip(self.text(index.row(), index.column()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.table.columns):
            return None
        if role == _DISPLAY:
            name = self.table.columns[section].replace("_", " ")
            name = name[0].upper() + name[1:] if name[:2].isascii() and name[:2].isalpha() and name[1:] else name
            lines = _in_two_lines(name) if self.folds_headings else [name]
            return "\n".join(line + PAD * self.numeric[section] for line in lines)
        if role == _TOOLTIP:
            return tooltip(self._tips.get(self.table.columns[section], ""))
        return (_RIGHT if self.numeric[section] else _LEFT) if role == _ALIGNMENT else None


class TableView(QTableView):
    """Rows are always given by their place in `table.rows`, however the view is sorted or searched.

    `formats` maps a column to a format such as ".1%", or to a function. `empty` is shown when no row is.
    `colours` maps a column to a function that gives a cell's colour, and `tips` to its heading's tooltip.
    With `wrap`, a table of two columns has rows as tall as their text. With `fold_headings`, headings take two lines.
    """

    row_selected = Signal(int)  # by the user
    row_activated = Signal(int)  # by a double click or Enter

    def __init__(
        self,
        name: str,
        parent: QWidget | None = None,
        *,
        formats: Formats | None = None,
        italic: Collection[str] = ("species",),
        colours: Colours | None = None,
        tips: Mapping[str, str] | None = None,
        empty: str = "",
        wrap: bool = False,
        fold_headings: bool = False,
    ) -> None:
        super().__init__(parent)
        configured(self, showGrid=False, wordWrap=False, alternatingRowColors=True, tabKeyNavigation=False)
        self.empty, self._wrap = empty, wrap
        self._model = TableModel(formats or {}, italic, colours or {}, tips or {}, self)
        self._model.folds_headings = fold_headings
        self._search, self._silent = "", False
        self._tightest: list[int] = []  # the columns' least widths
        self._texts: list[str] = []  # of the rows, made at the first search
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setMinimumSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._rearrange)
        self.selectionModel().currentRowChanged.connect(self._moved)
        self.activated.connect(lambda index: self.row_activated.emit(self._model.order[index.row()]))
        self.addAction(copy_action(self, self.copy))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def table(self) -> Table:
        return self._model.table

    def set_table(self, table: Table | None) -> None:
        """Sorting is kept if the columns are the same."""
        table = table or NO_TABLE
        if table.columns != self.table.columns:
            with QSignalBlocker(self.horizontalHeader()):  # The old rows must not be sorted and selected again.
                self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._texts, self._tightest = [], []
        self._model.show(table, self._order(table))
        self.horizontalHeader().setStretchLastSection(False)
        self._fit_columns()
        self.horizontalHeader().setStretchLastSection(not any(self._model.numeric[-1:]))
        self.setWordWrap(self._wrap and len(table.columns) == 2 and len(table.rows) < 200)
        mode = QHeaderView.ResizeMode
        self.verticalHeader().setSectionResizeMode(mode.ResizeToContents if self.wordWrap() else mode.Fixed)

    def set_search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self._rearrange()

    def shown_rows(self) -> Sequence[int]:
        return self._model.order

    def selected_rows(self) -> list[int]:
        spans = [range(span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList()]
        return [self._model.order[index] for index in sorted({index for span in spans for index in span})]

    def select_rows(self, rows: Collection[int]) -> None:
        """Select these and scroll to the first, without sending `row_selected`."""
        wanted, selection, model = set(rows), QItemSelection(), self.selectionModel()
        indices = [index for index, row in enumerate(self._model.order) if row in wanted] if wanted else []
        for index in indices:
            selection.select(self._model.index(index, 0), self._model.index(index, len(self.table.columns) - 1))
        self._silent = True
        if indices:
            self.setCurrentIndex(self._model.index(indices[0], 0))
        model.select(selection, model.SelectionFlag.ClearAndSelect)
        self._silent = False

    def copy(self) -> None:
        """The selected rows, or all that are shown, ready for a spreadsheet."""
        rows = self.selected_rows() or self._model.order
        copy_table(Table(self.table.title, self.table.columns, [self.table.rows[row] for row in rows]))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.empty and not self._model.order:
            paint_placeholder(self, self.empty)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._squeeze()

    def _squeeze(self) -> None:
        """A table that is a little too wide gives up some of its padding rather than scroll."""
        if sum(self._tightest) <= self.viewport().width() < self.horizontalHeader().length():
            for column, width in enumerate(self._tightest):
                self.setColumnWidth(column, width)

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and not self._silent:
            self.row_selected.emit(self._model.order[index.row()])

    def _rearrange(self) -> None:
        selected = self.selected_rows()
        self._model.show(self.table, self._order(self.table))
        self.select_rows(selected[:1000])

    def _order(self, table: Table) -> Sequence[int]:
        order: Sequence[int] = range(len(table.rows))
        if self._search:
            self._texts = self._texts or ["\t".join(map(cell_text, line)).casefold() for line in table.rows]
            order = [row for row in order if self._search in self._texts[row]]
        header = self.horizontalHeader()
        if not 0 <= (column := header.sortIndicatorSection()) < len(table.columns):
            return order
        cells: list[Any] = [line[column] for line in table.rows]
        keys = [(1, cell.casefold()) if isinstance(cell, str) else (0, cell) for cell in cells]
        blank = [cell is None or cell == "" or cell != cell for cell in cells]
        descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        filled = sorted((row for row in order if not blank[row]), key=keys.__getitem__, reverse=descending)
        return filled + [row for row in order if blank[row]]

    def _fit_columns(self) -> None:
        """By the first rows and a few from all through the table: Qt's own way asks for every role of a thousand."""
        measure, model = self.fontMetrics().horizontalAdvance, self._model
        every = range(len(self.table.rows))  # A search may hide them all, but only for now.
        rows = {*model.order[:60], *every[:: len(every) // 60 + 1]}
        for column in range(len(self.table.columns)):
            texts = sorted((model.cell(row, column) + PAD * model.numeric[column] for row in rows), key=len)[-3:]
            heading = max(map(measure, model.headerData(column, Qt.Orientation.Horizontal).split("\n"))) + 18
            self.setColumnWidth(column, min(WIDEST_COLUMN, max([heading, *(measure(text) + 20 for text in texts)])))
        self._tightest = [self.columnWidth(column) - SPARE_PADDING for column in range(len(self.table.columns))]
        self._squeeze()
