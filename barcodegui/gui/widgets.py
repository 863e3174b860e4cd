"""Small parts that every screen uses. Users' text is never taken for markup."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QMargins, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QLayout, QPushButton, QVBoxLayout, QWidget

Item = QWidget | QLayout | None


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
