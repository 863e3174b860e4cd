"""The Survey screen's pages: each a table beside its figure."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from barcodegui.core.table import Table
from barcodegui.figures.renderer import Figure
from barcodegui.figures.survey import (
    AccumulationFigure,
    accumulation_figure,
    composition_figure,
    overview_figure,
    sharing_figure,
)
from barcodegui.gui.session import Session
from barcodegui.gui.survey.counts import NO_COUNTS, Counts, CountsView
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.chart import ChartView
from barcodegui.gui.views.panel import FigureView
from barcodegui.gui.widgets import button, column, configured, label, panel, row, splitter
from barcodegui.library.samples import SampleRole
from barcodegui.survey.survey import Survey
from barcodegui.survey.tables import controls_table, overview_table, richness_table, sites_table
from barcodegui.survey.taxa import RowKind

NO_GROUPS = "Attach a sample sheet with a column of sites, traps or dates to compare them."
NO_TAXON = "These may belong to another row, so they are not counted as a taxon."
SPECIMENS_TIPS = {"Suspect": "Undecided specimens that share the taxon with the blank of their own plate"}
READS_TIPS = {
    "In blanks": "Reads in the negative controls. They are not subtracted.",
    "Suspect": "Reads at the sites where a variant has no more than in one blank",
}
RICHNESS_TIPS = {
    "in_taxa": "The specimens that are in a taxon, and so in the curve. The others are unresolved.",
    "units": "The samples of the read counts, or else the groups",
    "unique": "The taxa that no other group has",
    "singletons": "Taxa with one specimen",
    "doubletons": "Taxa with two specimens",
    "chao1": "The estimated number of taxa, with those that were missed. It is a lower bound.",
    "chao2": "The estimated number of taxa, from their presence in the units. It is a lower bound.",
    "low": "Of the 95% interval",
    "high": "Of the 95% interval",
    "suspect": "The taxa that may be only contamination here, as a blank has them. They are counted all the same.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Content:
    """What a page shows. It is made in a worker."""

    survey: Survey
    figure: Figure | None = None
    counts: Counts = NO_COUNTS
    tables: tuple[Table, ...] = ()


class Page(QWidget):
    title: str
    table_name: str  # the one of `SURVEY_TABLES` that is saved from it
    chosen = Signal(object)  # the keys of the samples behind the selection
    opened = Signal()  # by a double click

    def __init__(self) -> None:
        super().__init__()
        self.content: Content | None = None
        self.figure: FigureView | ChartView | None = None

    @staticmethod
    def content_of(survey: Survey) -> Content:
        raise NotImplementedError

    def show_content(self, content: Content) -> None:
        self.content = content
        if self.figure:
            self.figure.canvas.set_figure(content.figure, "" if content.survey.grouping.by else NO_GROUPS)

    def _lay_out(self, left: QWidget, right: QWidget, sizes: tuple[int, int]) -> None:
        halves = splitter(f"survey-{self.table_name}", Qt.Orientation.Horizontal, {left: sizes[0], right: sizes[1]})
        self.setLayout(column(halves))


class TaxaPage(Page):
    title, table_name = "Taxa", "taxa"

    def __init__(self) -> None:
        super().__init__()
        self.table, self.figure = CountsView("Taxa by group"), FigureView("Commonest taxa in each group")
        self.table.empty = "Nothing was found outside the controls."
        self.search = QLineEdit(placeholderText="Search names, higher taxa and clusters", clearButtonEnabled=True)
        configured(self.search, accessibleName="Search the taxa").textChanged.connect(self.table.set_search)
        self._lay_out(panel(column(self.search, self.table, spacing=4)), self.figure, (820, 440))
        self.table.chosen.connect(self._choose)
        self.table.activated.connect(self.opened)

    @staticmethod
    def content_of(survey: Survey) -> Content:
        def hint(index: int) -> str:
            one = survey.rows[index]
            remark = NO_TAXON if one.kind is RowKind.UNRESOLVED else ""
            return "\n".join(filter(None, [", ".join(one.lineage.values()), remark, survey.caution(index)]))

        found, margins = survey.found.tolist(), {"Total": survey.totals}
        if len(survey.marked) and survey.census.of_reads:
            margins["In blanks"] = survey.blanks.amounts
        if survey.suspect.any():
            margins["Suspect"] = survey.suspect
        counts = Counts(
            rows=list(map(survey.shown_name, found)),
            hints=list(map(hint, found)),
            columns=[*margins, *survey.grouping.names],
            values=np.column_stack([*margins.values(), survey.counts])[survey.found],
            tips=READS_TIPS if survey.census.of_reads else SPECIMENS_TIPS,
            margins=len(margins),
        )
        return Content(survey=survey, figure=composition_figure(survey), counts=counts)

    def show_content(self, content: Content) -> None:
        super().show_content(content)
        self.table.set_counts(content.counts)

    def _choose(self) -> None:
        if self.content:
            survey, margins, keys = self.content.survey, self.table.counts.margins, []
            for rows, columns in self.table.selected_blocks():
                groups = None if columns[0] < margins else [at - margins for at in columns]
                keys += survey.samples_in(np.isin(survey.row_of, survey.found[rows]), groups)
            self.chosen.emit(list(dict.fromkeys(keys)))


class OverviewPage(Page):
    title, table_name = "Overview", "overview"

    def __init__(self) -> None:
        super().__init__()
        self.table = TableView("Overview", formats={"share": ".1%"}, italic=("genus",))
        self.figure = FigureView("Commonest higher taxa")
        self._lay_out(self.table, self.figure, (760, 500))
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self.table.row_activated.connect(self.opened)

    @staticmethod
    def content_of(survey: Survey) -> Content:
        return Content(survey=survey, figure=overview_figure(survey), tables=(overview_table(survey),))

    def show_content(self, content: Content) -> None:
        super().show_content(content)
        self.table.set_table(content.tables[0])

    def _choose(self) -> None:
        if self.content:
            survey = self.content.survey
            self.chosen.emit(survey.samples_in(np.isin(survey.overview.line_of, self.table.selected_rows())))


class RichnessPage(Page):
    title, table_name = "Richness", "richness"

    def __init__(self) -> None:
        super().__init__()
        formats = dict.fromkeys(("chao1", "chao2", "low", "high"), ",.1f")
        self.table = TableView("Richness", formats=formats, tips=RICHNESS_TIPS)
        self.figure = self._chart = ChartView("Accumulation curves")
        hint = label("Select rows to draw their curves.", muted=True)
        self._lay_out(panel(column(self.table, hint, spacing=4)), self.figure, (800, 460))
        self.table.selectionModel().selectionChanged.connect(self._draw)

    @staticmethod
    def content_of(survey: Survey) -> Content:
        return Content(survey=survey, figure=accumulation_figure(survey), tables=(richness_table(survey),))

    def show_content(self, content: Content) -> None:
        super().show_content(content)
        self.table.set_table(content.tables[0])

    def _draw(self) -> None:
        if self.content:
            survey = self.content.survey
            chosen = [survey.assemblages[index] for index in self.table.selected_rows()]
            self._chart.canvas.set_figure(AccumulationFigure(survey, chosen) if chosen else self.content.figure)


class SharedPage(Page):
    title, table_name = "Shared and unique", "shared"

    def __init__(self) -> None:
        super().__init__()
        self.table, self.figure = CountsView("Taxa that groups share"), FigureView("Shared and unique taxa")
        self.table.empty = NO_GROUPS
        hint = label("A cell counts the taxa that its row and its column both have.", muted=True)
        self._lay_out(panel(column(self.table, hint, spacing=4)), self.figure, (820, 440))
        self.table.chosen.connect(self._choose)
        self.table.activated.connect(self.opened)

    @staticmethod
    def content_of(survey: Survey) -> Content:
        names, unique = survey.grouping.names, survey.present[survey.is_unique].sum(axis=0)
        values = np.column_stack([unique, survey.shared])
        counts = Counts(rows=names, hints=[""] * len(names), columns=["Only here", *names], values=values, margins=1)
        return Content(survey=survey, figure=sharing_figure(survey), counts=counts if names else NO_COUNTS)

    def show_content(self, content: Content) -> None:
        super().show_content(content)
        self.table.set_counts(content.counts)

    def _choose(self) -> None:
        if self.content:
            survey, keys = self.content.survey, []
            for rows, columns in self.table.selected_blocks():
                others = [at - 1 for at in columns if at]
                taxa = survey.present[:, others].any(axis=1) | (survey.is_unique & (columns[0] == 0))
                taxa &= survey.present[:, rows].any(axis=1)
                keys += survey.samples_in(taxa[survey.row_of], [*rows.tolist(), *others])
            self.chosen.emit(list(dict.fromkeys(keys)))


class ControlsPage(Page):
    """The samples of the read counts, any of which the user can make a control, and what the controls hold."""

    title, table_name = "Controls", "controls"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sites = TableView("Samples of the read counts")
        self.table = TableView("In the controls", empty="No sample is a control. Select the blanks and mark them.")
        titles = {
            SampleRole.NEGATIVE_CONTROL: "Blank",
            SampleRole.POSITIVE_CONTROL: "Positive Control",
            SampleRole.SPECIMEN: "Not a Control",
        }
        self._marks = [button(title, partial(self._mark, role)) for role, title in titles.items()]
        left = column(self.sites, row(label("Mark as"), *self._marks, None), spacing=4)
        self._lay_out(panel(left), self.table, (540, 720))
        self.sites.selectionModel().selectionChanged.connect(self._enable)
        self._enable()

    @staticmethod
    def content_of(survey: Survey) -> Content:
        return Content(survey=survey, tables=(sites_table(survey), controls_table(survey)))

    def show_content(self, content: Content) -> None:
        super().show_content(content)
        selected = self.sites.selected_rows() if len(self.sites.table.rows) == len(content.tables[0].rows) else []
        self.sites.set_table(content.tables[0])
        self.sites.select_rows(selected)
        self.table.set_table(content.tables[1])
        self._enable()

    def _enable(self) -> None:
        for mark in self._marks:
            mark.setEnabled(self.sites.selectionModel().hasSelection())

    def _mark(self, role: SampleRole) -> None:
        if self.content:
            project, units = self._session.project, self.content.survey.census.units
            roles = {**project.site_roles, **{units[index]: role for index in self.sites.selected_rows()}}
            self._session.apply("Mark controls", replace(project, site_roles=roles))
