"""The table of species, and the diagnostic sites of the one selected."""

import numpy as np
from PySide6.QtWidgets import QComboBox, QLineEdit

from barcodegui.auditing.grades import MEANINGS, species_grades
from barcodegui.auditing.species_stats import Comparison, compared_with, species_sites, species_table
from barcodegui.core.arrays import Ints
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.core.text import listed
from barcodegui.figures.parts import count
from barcodegui.gui.library.page import Page, Work, locus_in, split
from barcodegui.gui.library.specimen import SpecimenPanel
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.widgets import column, configured, label, row
from barcodegui.gui.worker import Activity
from barcodegui.library.curation import Library
from barcodegui.library.diagnostics import Site, sites_table
from barcodegui.library.species_distances import Survey, survey

SELECTED = "the other selected species"
HINT = (
    "Distances are K2P. Chance of ancestor: that the specimens reach back to the common ancestor of the whole species."
)
FORMATS = {
    "θ_per_site": ".4f",
    "π_per_site": ".4f",
    "greatest_within": ".2%",
    "distance": ".2%",
    "chance_of_ancestor": ".0%",
}
DIAGNOSING = Activity("Finding diagnostic sites")


class SpeciesPage(Page):
    title, doing = "Species", "Describing the species"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._survey: Survey | None = None
        self._species = ""
        self._labels: Ints = np.empty(0, int)  # of all specimens, those that lack this locus too
        self._site_tables: list[Table] = []
        self.search = configured(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), accessibleName="Search the species"
        )
        self.search.setFixedWidth(220)
        self.table = TableView(
            "Species",
            formats=FORMATS,
            tips={"grade": MEANINGS},
            italic=("species", "nearest_species"),
            empty="None matches.",
        )
        self.against = configured(QComboBox(), accessibleName="Comparison set")
        self.against.addItems([*Comparison, SELECTED])
        self.summary, self.sites = label(wrap=True), TableView("Diagnostic sites")
        self.specimen = SpecimenPanel(session, "a species")
        self.search.textChanged.connect(self._search)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self.table.clicked.connect(self.specimen.aim_at_all)
        self.against.currentIndexChanged.connect(self._find_sites)
        hint = self.hint = label(HINT, muted=True, wrap=True)
        tools = row(self.search, hint, self.save_button(lambda: [self.table.table, *self._site_tables]))
        tools.setStretch(1, 1)
        sites = column(row(label("Diagnostic sites against"), self.against, None), self.summary, self.sites)
        below = split((sites, 1), (self.specimen, 2))
        self.set_content(column(split((column(tools, self.table), 2), (below, 3), down=True), margin=8))

    def work(self, library: Library) -> Work:
        name = self.locus_name

        def describe(job: Job) -> tuple[Table, Survey, Ints, str]:
            reference = library.reference
            locus = locus_in(reference, name)
            table, grades = species_table(reference, job, locus), species_grades(reference, job, locus)
            return table, survey(reference, job, locus), reference.labels, grades.basis

        return describe

    def show_result(self, result: tuple[Table, Survey, Ints, str]) -> None:
        table, self._survey, self._labels, basis = result
        self.hint.setText(f"{basis} {HINT}")
        names, before = table.column("species"), self._species
        self._species = ""
        self.table.set_table(table)
        self.table.select_rows([names.index(before)] if before in names else self.table.shown_rows()[:1])

    def _search(self, text: str) -> None:
        self.table.set_search(text)
        if not self.table.selected_rows():
            self.table.select_rows(self.table.shown_rows()[:1])

    def _chosen(self) -> list[str]:
        return [str(self.table.table.rows[index][0]) for index in self.table.selected_rows()]

    def _selected(self) -> None:
        """The species first selected stays the subject while others are added to compare it with."""
        chosen = self._chosen()
        if not chosen or self._survey is None:
            return
        if self._species not in chosen:
            self._species, training = chosen[0], self._survey.training
            profile = self._survey.profiles[training.species.index(self._species)]
            typical = training.ids[training.owners[profile.first[profile.weights.argmax()]]]
            members = np.flatnonzero(self._labels == profile.label).tolist()
            specimens = dict.fromkeys([typical, *(training.ids[member] for member in members)])
            self.specimen.show_specimens(list(specimens), self.locus_name)
        if len(chosen) > 1:
            self.against.setCurrentText(SELECTED)
        elif self.against.currentText() == SELECTED:
            self.against.setCurrentIndex(0)
        self._find_sites()

    def _find_sites(self) -> None:
        whole, species, choice = self._survey, self._species, self.against.currentText()
        if whole is None or not species:
            return
        picked = [name for name in self._chosen() if name != species]

        def find(job: Job) -> tuple[list[str], tuple[Site, ...]]:
            others = picked if choice == SELECTED else compared_with(whole, species, Comparison(choice))
            return others, species_sites(whole, species, others, job)

        self.session.run(DIAGNOSING, find, self._show_sites, failed=self._tell, quiet=True)

    def _show_sites(self, found: tuple[list[str], tuple[Site, ...]]) -> None:
        others, sites = found
        if not others:
            choosing = self.against.currentText() == SELECTED
            self._tell("Ctrl-click the species to compare it with." if choosing else "There is no such species.")
            return
        whom = listed(others) if len(others) <= 2 else f"{len(others):,} other species"
        self._tell(f"{count(len(sites), 'site')} fixed in {self._species} and absent from {whom}.")
        table = sites_table(sites)
        self.sites.set_table(table)
        rows = [(self._species, whom, *cells) for cells in table.rows]
        self._site_tables = [Table(table.title, ("species", "against", *table.columns), rows)]

    def _tell(self, text: str) -> None:
        self._site_tables = []
        self.summary.setText(text)
        self.sites.set_table(None)
