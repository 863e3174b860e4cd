"""Small parts that every screen uses. Users' text is never taken for markup."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import TypeVar

from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from barcodegui.gui import preferences

Item = QWidget | QLayout | None
W = TypeVar("W", bound=QWidget)


def configured(widget: W, **properties: object) -> W:
    """Sets Qt properties. Constructors take them too, but their type stubs lack the inherited ones."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def tooltip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def label(text: str = "", *, wrap: bool = False, muted: bool = False, bold: bool = False, scale: float = 1) -> QLabel:
    made = QLabel(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setText(text)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold or scale != 1:
        font = made.font()
        font.setBold(bold)
        font.setPointSizeF(font.pointSizeF() * scale)
        made.setFont(font)
    return made


def button(text: str, clicked: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: clicked())
    return made


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """`None` is a stretch."""
    return _fill(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """`None` is a stretch."""
    return _fill(QVBoxLayout(), items, margin, spacing)


def panel(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def splitter(name: str, orientation: Qt.Orientation, sizes: Mapping[QWidget, int]) -> QSplitter:
    """It remembers, under its name, where the user leaves it."""
    made = configured(QSplitter(orientation), objectName=name, childrenCollapsible=False, handleWidth=6)
    for index, widget in enumerate(sizes):
        made.addWidget(widget)
        made.setStretchFactor(index, 1)
    made.setSizes(list(sizes.values()))
    made.setProperty("first", made.saveState())
    made.restoreState(preferences.recall_state(f"splitters/{name}"))
    made.splitterMoved.connect(lambda: preferences.remember(f"splitters/{name}", made.saveState()))
    return made


def add_tabs(tabs: QTabWidget, pages: Sequence[tuple[QWidget, str, bool]]) -> None:
    """Each page comes with its title and whether it is wanted. The first that is wanted is shown.

    Qt shows a blank page if a tab is hidden while it is the only one, so none is hidden until all are there.
    """
    for page, title, _ in pages:
        tabs.addTab(page, title)
    for page, _, is_wanted in reversed(pages):
        if is_wanted:
            tabs.setCurrentWidget(page)
        tabs.setTabVisible(tabs.indexOf(page), is_wanted)


def reset_splitters(window: QWidget) -> None:
    for found in window.findChildren(QSplitter):
        if first := found.property("first"):
            found.restoreState(first)
            preferences.remember(f"splitters/{found.objectName()}", first)


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(QMargins() + margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def outermost(widget: QWidget) -> QWidget:
    """The main window, which outlives the dialogs in it."""
    return outermost(parent) if (parent := widget.parentWidget()) else widget
