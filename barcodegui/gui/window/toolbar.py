"""The main job from left to right: library, samples, method, Assign, Export."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from barcodegui.gui.session import Session
from barcodegui.gui.widgets import button, configured, label, row, tooltip
from barcodegui.methods.registry import METHOD_NAMES, method_class
from barcodegui.taxonomy.ranks import TARGET_RANKS, Rank


class Toolbar(QWidget):
    def __init__(
        self, session: Session, library: QAction, samples: QAction, settings: QAction, assign: QAction, export: QMenu
    ) -> None:
        super().__init__(accessibleName="Toolbar")
        self._session = session
        self.library = button("Open Library…", library.trigger)
        self.samples = button("Add Samples…", samples.trigger, "Sequence files, spreadsheets or chromatograms")
        self.rank = configured(QComboBox(), accessibleName="Rank", toolTip="The rank to which samples are named")
        self.rank.addItems([rank.value for rank in TARGET_RANKS])
        self.rank.textActivated.connect(self._choose_rank)
        self.method = configured(QComboBox(), accessibleName="Method", maxVisibleItems=len(METHOD_NAMES))
        for index, name in enumerate(METHOD_NAMES):
            self.method.addItem(method_class(name).title, name)
            self.method.setItemData(index, tooltip(method_class(name).summary), Qt.ItemDataRole.ToolTipRole)
        self.method.activated.connect(lambda index: session.adopt(session.project.method(METHOD_NAMES[index])))
        self.settings = button("Settings…", settings.trigger, "The method's settings, and those behind the verdicts")
        self.assign = button("▶  Assign", assign.trigger, f"Identify the samples ({assign.shortcut().toString()})")
        self.assign.setAccessibleName("Assign")
        self.assign.setMinimumWidth(104)
        self.assign.setEnabled(assign.isEnabled())
        assign.enabledChanged.connect(self.assign.setEnabled)
        self.export = QPushButton("Export")
        self.export.setMenu(export)
        self._library_name = label(muted=True)
        layout = row(self.library, self.samples, self._library_name, None, label("Rank"), self.rank, label("  Method"))
        for widget in (self.method, self.settings, self.assign, self.export):
            layout.addWidget(widget)
        layout.setContentsMargins(6, 5, 6, 5)
        self._library_name.setMinimumWidth(1)
        self.setLayout(layout)
        session.changed.connect(self._follow)
        self._follow()
        self._emphasise()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._emphasise()

    def _emphasise(self) -> None:
        palette = QPalette()
        for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
            palette.setColor(group, QPalette.ColorRole.Button, self.palette().highlight().color().darker(135))
            palette.setColor(group, QPalette.ColorRole.ButtonText, self.palette().highlightedText().color())
        self.assign.setPalette(palette)

    def _choose_rank(self, rank: str) -> None:
        library = self._session.project.library
        if library and library.source.rank != rank:
            self._session.change_library("Change rank", lambda library: library.at_rank(Rank(rank)))

    def _follow(self) -> None:
        project = self._session.project
        library = project.library
        self.method.setCurrentIndex(METHOD_NAMES.index(project.setup.method))
        self.method.setToolTip(self.method.currentData(Qt.ItemDataRole.ToolTipRole))
        self.rank.setEnabled(library is not None)
        self.rank.setCurrentText(library.source.rank if library else Rank.SPECIES)
        name = self.fontMetrics().elidedText(library.name, Qt.TextElideMode.ElideMiddle, 170) if library else ""
        self._library_name.setText(f" {name} · {len(library.reference):,} specimens" if library else "")
        self._library_name.setToolTip(tooltip(library.name if library else ""))
