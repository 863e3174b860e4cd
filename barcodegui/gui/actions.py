"""Commands for menus and keys."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

Key = str | QKeySequence.StandardKey


def action(parent: QObject, text: str, triggered: Callable[[], object], *keys: Key) -> QAction:
    made = QAction(text, parent)
    sequences = [[QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys]
    made.setShortcuts(list(dict.fromkeys(sequence for group in sequences for sequence in group)))
    made.triggered.connect(lambda: triggered())
    return made


def fill(menu: QMenu, items: Iterable[QAction | QMenu | None]) -> QMenu:
    """`None` is a separator."""
    for item in items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item)
    return menu


def literal(text: str) -> str:
    """Text for a menu or a button, in which "&" marks no key."""
    return text.replace("&", "&&")
