"""Light and dark."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from barcodegui.gui import preferences

APPEARANCES = ("system", "light", "dark")
Role = QPalette.ColorRole

_COLOURS = {  # light, dark
    (Role.Window,): ("#f3f4f6", "#282c31"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#1d2024"),
    (Role.AlternateBase,): ("#f6f7f9", "#23272b"),
    (Role.Button,): ("#f7f8f9", "#383d44"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1c2126", "#e6e9ec"),
    (Role.PlaceholderText,): ("#626c75", "#9ba5ae"),
    (Role.Highlight, Role.Accent): ("#0b66c3", "#2f78c8"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (Role.Link, Role.LinkVisited): ("#0b66c3", "#63b0ff"),
    (Role.Mid,): ("#d3d7dc", "#444b53"),
}


def application_icon() -> QIcon:
    return QIcon(str(files("barcodegui.resources") / "icon.svg"))


def chosen_appearance() -> str:
    return preferences.recall("appearance", "system")


def choose_appearance(name: str) -> None:
    preferences.remember("appearance", name)
    _apply()


def follow_preference() -> None:
    QApplication.setStyle("Fusion")  # the one style that honours a palette on every platform
    QApplication.setWindowIcon(application_icon())
    QApplication.styleHints().colorSchemeChanged.connect(_paint)
    _apply()


def _apply() -> None:
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(schemes.get(chosen_appearance(), Qt.ColorScheme.Unknown))  # title bars
    _paint()


def _paint() -> None:
    name = chosen_appearance()
    dark = name == "dark" or (name == "system" and QApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark)
    palette = QPalette(QColor(_COLOURS[Role.Button,][dark]), QColor(_COLOURS[Role.Window,][dark]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#737c85" if dark else "#9aa2aa"))
    QApplication.setPalette(palette)
    if dark:  # Fusion outlines a box in a darker shade of the window's colour, which here could not be seen
        palette.setColor(Role.Window, QColor("#747d87"))
        for boxed in ("QCheckBox", "QLineEdit", "QListView", "QTreeView", "QAbstractSpinBox"):
            QApplication.setPalette(palette, boxed)  # type: ignore[arg-type]  # the stub wrongly asks for bytes
