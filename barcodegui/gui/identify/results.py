"""The run as tables: the calls, the species, the method's own results, and what was done to the inputs."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar, QWidget

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui.actions import literal
from barcodegui.gui.exporting import save_table
from barcodegui.gui.identify.call_tables import FORMATS, notices_table
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.canvas import theme_of
from barcodegui.gui.widgets import button, column, configured, row
from barcodegui.gui.worker import Activity
from barcodegui.identify.calls import Run, Verdict
from barcodegui.project.model import Project
from barcodegui.project.plates import bench_tables
from barcodegui.report.cluster_tables import changes_table, clusters_table, project_candidates
from barcodegui.report.project_tables import project_calls_table, run_table
from barcodegui.report.sample_table import samples_table
from barcodegui.report.species_list import species_list
from barcodegui.report.standing import name_probability

TABULATING = Activity("Making tables")


def result_tables(project: Project, job: Job) -> list[Table]:
    run, clustering = project.assignment, project.clustering
    clustered = [clusters_table(project, clustering, job), changes_table(clustering)] if clustering else []
    if run is None:
        tables = [samples_table(project), *clustered, notices_table(project)] if clustering else []
        return [table for table in tables if table.rows]
    tables = [
        _calls_table(project, run),
        species_list(project),
        project.changes_table("Changed calls"),
        *clustered,
        *([] if project.changed_inputs(run) else [project_candidates(project, job).table()]),
        *bench_tables(project),
        run_table(project),
        *run.tables,
        notices_table(project),
    ]
    return [table for table in tables if table.rows]


def _calls_table(project: Project, run: Run) -> Table:
    """Each probability stands after its own name. Exported tables keep their columns in an older order."""
    table = project_calls_table(project)
    cells = {name: table.column(name) for name in table.columns}
    cells["identification_probability"] = [name_probability(project, call) for call in run.calls]
    order = [name for name in table.columns if name not in ("identification_probability", "probability")]
    order.insert(order.index("verdict") + 1, "identification_probability")
    order.insert(order.index("species") + 1, "probability")
    return Table(table.title, tuple(order), list(zip(*map(cells.__getitem__, order), strict=True)))


class ResultsPanel(QWidget):
    sample_selected = Signal(str)
    sample_opened = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tables: Sequence[Table] = ()
        self._current = ""
        self.titles = configured(QTabBar(), documentMode=True, expanding=False, accessibleName="Tables")
        self._chosen = ""
        names = ("species", "identification", "name", "was", "proposed")
        colours = {"verdict": lambda verdict: theme_of(self).verdict(Verdict(verdict))}
        self.view = TableView(
            "Table",
            formats={**FORMATS, "widest_distance": FORMATS["distance"]},
            italic=names,
            colours=colours,
            wrap=True,
        )
        top = row(self.titles, button("Save Table…", self._save, "As an Excel workbook"))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.view, spacing=2))
        self.titles.currentChanged.connect(self._turn)
        self.view.row_selected.connect(lambda index: self._clicked(index, opened=False))
        self.view.row_activated.connect(lambda index: self._clicked(index, opened=True))
        session.changed.connect(self._refresh)

    def select(self, sample: str) -> None:
        self._current = sample
        if self.isVisible() and self.view.table.columns[:1] == ("query",):
            self.view.select_rows([index for index, line in enumerate(self.view.table.rows) if line[0] == sample])

    def turn_to(self, title: str) -> None:
        self._chosen = title
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        if self.isVisible():
            self._session.run(TABULATING, lambda job: result_tables(project, job), self._show, quiet=True)

    def _show(self, tables: Sequence[Table]) -> None:
        titles, chosen, self._tables = [table.title for table in tables], self._chosen, tables
        with QSignalBlocker(self.titles):
            while self.titles.count():
                self.titles.removeTab(0)
            for title in titles:
                self.titles.addTab(literal(title))
            self.titles.setCurrentIndex(titles.index(chosen) if chosen in titles else 0)
        self._turn()

    def _turn(self) -> None:
        self.view.set_table(self._tables[self.titles.currentIndex()] if self._tables else None)
        self._chosen = self.view.table.title
        self.select(self._current)

    def _clicked(self, index: int, opened: bool) -> None:
        heading, first = self.view.table.columns[0], str(self.view.table.rows[index][0])
        clustering = self._session.project.clustering
        if heading == "cluster" and clustering and first in clustering.members:
            heading, first = "id", clustering.members[first][0]
        if heading in ("query", "id"):
            self.sample_selected.emit(first)
            if opened:
                self.sample_opened.emit(first)

    def _save(self) -> None:
        table = self.view.table
        save_table(self._session, self, table.title.replace("/", " "), lambda: table)
