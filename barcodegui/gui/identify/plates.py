"""The map of each plate, with its findings and the wells to redo."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QTabWidget, QWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.figures.parts import count
from barcodegui.figures.plate import Colouring, PlateFigure
from barcodegui.gui.assigning import revise
from barcodegui.gui.banner import ERROR, WARNING, Banner
from barcodegui.gui.exporting import save_table
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.panel import FigureView
from barcodegui.gui.widgets import button, column, configured, label, panel, row, splitter
from barcodegui.gui.worker import Activity
from barcodegui.identify.plate_findings import PlateFinding
from barcodegui.io.wells import plate_title
from barcodegui.project.model import Project
from barcodegui.project.plate_maps import PlateMap, plate_map
from barcodegui.project.plates import findings_of, mended, plate_names, redo_table

MAPPING = Activity("Drawing the plate")


def mend(session: Session, finding: PlateFinding) -> None:
    revise(session, finding.remedy.capitalize(), partial(mended, finding=finding))


@dataclass(frozen=True)
class _Shown:
    plate: PlateMap
    redo: Table  # of all the plates


class PlatesPanel(QWidget):
    samples_selected = Signal(object)  # their keys
    sample_opened = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: _Shown | None = None
        self._wanted, self._current = "", ""
        self._selected: Collection[str] = ()
        self.plates = configured(QComboBox(), accessibleName="Plate", maxVisibleItems=25)
        self.plates.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.plates.setMaximumWidth(360)
        self.colouring = configured(QComboBox(), accessibleName="Colour the wells by")
        self.colouring.addItems(list(Colouring))
        self.map = FigureView("Plate map")
        self.findings: list[Banner] = []
        self._findings = QScrollArea(widgetResizable=True)
        self._findings.setFrameShape(QFrame.Shape.NoFrame)
        self.redo = TableView("Wells to redo", empty="No well needs to be redone.")
        self.tabs = configured(QTabWidget(), documentMode=True, accessibleName="Findings and wells to redo")
        self.tabs.addTab(self._findings, "Findings")
        self.tabs.addTab(self.redo, "Wells to redo")
        save = button("Save Redo List…", self._save_redo, "The wells to redo on all plates, as an Excel workbook")
        top = row(self.plates, label("Colour by"), self.colouring, None, save)
        body = splitter("plates", Qt.Orientation.Vertical, {self.map: 430, self.tabs: 140})
        self.setLayout(column(top, body, spacing=4))
        self.plates.activated.connect(lambda: self.turn_to(self.plates.currentData()))
        self.colouring.activated.connect(self._draw)
        self.map.sample_selected.connect(lambda key: self.samples_selected.emit([key]))
        self.map.canvas.double_clicked.connect(lambda target: self.sample_opened.emit(target.id))
        self.redo.row_selected.connect(self._show_well)
        session.changed.connect(self._refresh)

    def select(self, current: str, selected: Collection[str]) -> None:
        """Follow the list: to the plate of its current sample, if that is another sample than before."""
        sample = self._session.project.details.get(current)
        has_moved, self._current, self._selected = current != self._current, current, frozenset(selected)
        if has_moved and sample and sample.well and sample.plate != self._wanted:
            self.turn_to(sample.plate)
        if isinstance(figure := self.map.canvas.figure, PlateFigure):
            figure.marked = self._selected
            self.map.select(current)

    def turn_to(self, plate: str) -> None:
        self._wanted = plate
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        if not self.isVisible() or not (names := plate_names(project)):
            return
        self._wanted = plate = self._wanted if self._wanted in names else names[0]

        def work(job: Job) -> _Shown:
            return _Shown(plate_map(project, plate), redo_table(project))

        self._session.run(MAPPING, work, partial(self._show, project, names), quiet=True)

    def _show(self, project: Project, names: Sequence[str], shown: _Shown) -> None:
        self._shown, plate = shown, shown.plate.name
        by_plate: dict[str, list[PlateFinding]] = {name: [] for name in names}
        for finding in findings_of(project):
            for name in dict.fromkeys([finding.plate, *(project.details[key].plate for key in finding.samples)]):
                by_plate.get(name, []).append(finding)
        with QSignalBlocker(self.plates):
            self.plates.clear()
            for name, found in by_plate.items():
                self.plates.addItem(plate_title(name) + (f"  ▲ {count(len(found), 'finding')}" if found else ""), name)
            self.plates.setCurrentIndex(names.index(plate))
        self.findings = [self._banner(finding) for finding in by_plate[plate]]
        done = [label(f"Mended: {one.text}", wrap=True, muted=True) for one in project.mended if one.plate == plate]
        clean = [] if self.findings else [label(_without_findings(project, shown.plate), wrap=True, muted=True)]
        self._findings.setWidget(panel(column(*self.findings, *clean, *done, None, margin=4, spacing=4)))
        self.redo.set_table(shown.redo)
        self.tabs.setTabText(0, f"Findings ({len(self.findings)})")
        self.tabs.setTabText(1, f"Wells to redo on all plates ({len(shown.redo.rows):,})")
        self._draw()

    def _banner(self, finding: PlateFinding) -> Banner:
        banner = Banner("Finding", stays=True)
        choices = {"Select": partial(self.samples_selected.emit, finding.samples)} if finding.samples else {}
        remedy = {finding.remedy: partial(mend, self._session, finding)} if finding.remedy else {}
        banner.setParent(self._findings)
        banner.say(finding.text, ERROR if finding.fault.is_mix_up else WARNING, {**remedy, **choices})
        return banner

    def _draw(self) -> None:
        if self._shown:
            self.map.canvas.set_figure(PlateFigure(self._shown.plate, Colouring(self.colouring.currentText())))
            self.select(self._current, self._selected)

    def _show_well(self, index: int) -> None:
        plate, well, *_ = self.redo.table.rows[index]
        details = self._session.project.details
        if well and (keys := [key for key, one in details.items() if (one.plate, one.well) == (plate, well)]):
            self.samples_selected.emit(keys)
        elif plate != self._wanted:
            self.turn_to(str(plate))

    def _save_redo(self) -> None:
        save_table(self._session, self, "Wells to redo", partial(redo_table, self._session.project))


def _without_findings(project: Project, plate: PlateMap) -> str:
    if project.assignment is None or not any(well.verdict for well in plate.wells.values()):
        return "Assign the samples to have this plate checked."
    if not any(well.field_name for well in plate.wells.values()):
        return "No findings. Attach a sample sheet with field names to have the plate checked for turns and shifts."
    return "No findings on this plate."
