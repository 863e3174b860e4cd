"""The chosen method's settings, those behind the verdicts, and the seed."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGroupBox, QLayout, QWidget

from barcodegui.core.parameters import Settings, parameter
from barcodegui.gui.forms import LARGEST_WHOLE, SettingsForm
from barcodegui.gui.session import Session
from barcodegui.gui.widgets import column, configured, label

Button = QDialogButtonBox.StandardButton


@dataclass(frozen=True)
class Chance(Settings):
    seed: int = parameter(1, "Seed", "The same seed and inputs always give the same calls.", low=0, high=LARGEST_WHOLE)


class SettingsDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Settings")
        self._session = session
        project = session.project
        method = project.method()
        self.method = SettingsForm(method)
        self.policy = SettingsForm(project.policy())
        self.chance = SettingsForm(Chance(min(project.setup.seed, LARGEST_WHOLE)))
        self._forms = (self.method, self.policy, self.chance)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel | Button.RestoreDefaults)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(Button.RestoreDefaults).clicked.connect(self._restore)
        self.help = label(wrap=True, muted=True)
        self.help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.help.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        captions = [caption for form in self._forms for caption in form.captions]
        widest = max(caption.sizeHint().width() for caption in captions)
        for caption in captions:
            caption.setMinimumWidth(widest)
        for form in self._forms:
            form.changed.connect(self._check)
            form.explained.connect(self.help.setText)
        self._defaults = (type(method)(), type(project.policy())(), Chance())
        self.setLayout(
            column(
                _group(method.title, column(label(method.summary, wrap=True, muted=True), self.method, margin=10)),
                _group("Verdicts", column(self.policy, margin=10)),
                _group("Random numbers", column(self.chance, margin=10)),
                self.help,
                None,
                self.buttons,
                margin=12,
                spacing=10,
            )
        )
        self.setMinimumWidth(560)

    def accept(self) -> None:
        project = self._session.project
        method, policy, seed = self.method.settings(), self.policy.settings(), self.chance.settings().seed
        if (method, policy, seed) != (project.method(), project.policy(), project.setup.seed):
            self._session.apply("Change settings", project.with_method(method).with_policy(policy, seed))
        super().accept()

    def _restore(self) -> None:
        self.method.set_settings(self._defaults[0])
        self.policy.set_settings(self._defaults[1])
        self.chance.set_settings(self._defaults[2])
        self._check()

    def _check(self) -> None:
        self.buttons.button(Button.Ok).setEnabled(all(form.valid for form in self._forms))


def _group(title: str, layout: QLayout) -> QGroupBox:
    group = QGroupBox(title)
    group.setLayout(layout)
    return group
