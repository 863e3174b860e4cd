"""What stands in for the evidence until there is some: where the project is, and the one thing to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from barcodegui.gui.assigning import assign, can_assign
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import button, column, label, row
from barcodegui.project.model import Project

Command = Callable[[], object]
SHOWN_NOTICES = 4


class NextStep(QFrame):
    def __init__(self, session: Session, open_library: Command, add_samples: Command) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._session = session
        self._commands = {"Open a Library…": open_library, "Add Samples…": add_samples}
        self.title, self._state = label(bold=True, scale=1.5), label(wrap=True)
        self._notices = label(wrap=True, muted=True)
        self.button = button("", self._go)
        self.button.setMinimumSize(170, 36)
        for text in (self.title, self._state, self._notices):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = (self.title, self._state, row(None, self.button, None), self._notices)
        self.setLayout(column(None, *middle, None, margin=60, spacing=14))
        session.workers.progressed.connect(self._enable)

    def refresh(self, nothing_listed: bool) -> None:
        project = self._session.project
        if nothing_listed:
            title, verb = "No sample is listed", ""
        elif project.library is None:
            title, verb = "Open a library of named sequences", "Open a Library…"
        elif not project.records:
            title, verb = "Now add, drop or paste your samples", "Add Samples…"
        else:
            title, verb = "Ready to assign", "Assign"
        self.title.setText(title)
        self._state.setText("Change the search or the filters on the left." if nothing_listed else _state(project))
        self.button.setText(verb)
        self.button.setVisible(bool(verb))
        self._notices.setText("" if nothing_listed else _notices(project))
        self._enable()

    def _enable(self) -> None:
        self.button.setEnabled(self.button.text() in self._commands or can_assign(self._session))

    def _go(self) -> None:
        self._commands.get(self.button.text(), lambda: assign(self._session))()


def _state(project: Project) -> str:
    parts = []
    if project.library:
        source = project.library.source
        loci = ", ".join(locus.name for locus in source.loci)
        parts.append(f"Library: {project.library.name}, with {len(source):,} specimens ({loci}).")
    if project.records:
        parts.append(f"Samples: {len(project.sample_ids):,}.")
    return "\n".join(parts)


def _notices(project: Project) -> str:
    held = [project.library.source if project.library else None, project.samples]
    notices = [notice for specimens in held if specimens for notice in specimens.notices]
    lines = [f"{n.text}{f' ({len(n.records):,})' if n.records else ''}." for n in notices[:SHOWN_NOTICES]]
    more = len(notices) - len(lines)
    return "\n".join([*lines, f"{more} more will be under Tables, Notices."] if more else lines)
