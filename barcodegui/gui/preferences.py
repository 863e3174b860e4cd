"""What is remembered between sessions: layout, recent projects, the determiner's name."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from barcodegui.core.folders import user_folder

RECENT = 8


def _settings() -> QSettings:
    return QSettings(str(user_folder("config") / "window.ini"), QSettings.Format.IniFormat)


def remember(key: str, value: str | QByteArray) -> None:
    _settings().setValue(key, value)


def recall(key: str, default: str = "") -> str:
    return str(_settings().value(key, default))


def recall_state(key: str) -> QByteArray:
    state = _settings().value(key)
    return state if isinstance(state, QByteArray) else QByteArray()


def recent_projects() -> list[Path]:
    return [Path(line) for line in recall("recent").splitlines()]


def remember_project(path: Path) -> None:
    remember("recent", "\n".join(map(str, list(dict.fromkeys([path, *recent_projects()]))[:RECENT])))
