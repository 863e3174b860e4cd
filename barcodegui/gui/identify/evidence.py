"""The evidence for the selected sample's call: figures and tables that share one selection."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSplitter, QTabWidget, QToolButton, QWidget

from barcodegui.core.job import Job
from barcodegui.evidence.gather import Evidence, gather
from barcodegui.evidence.run_tree import has_own_tree, with_own_tree
from barcodegui.gui.actions import action, fill
from barcodegui.gui.assigning import ask_others
from barcodegui.gui.identify import call_tables
from barcodegui.gui.identify.heading import Heading
from barcodegui.gui.identify.method_details import WorkingPanel
from barcodegui.gui.identify.traces import TracePanel
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.evidence import HistogramView, LadderView, MapView, NetworkView, ParentsView, SitesView
from barcodegui.gui.views.tree import TreeView
from barcodegui.gui.widgets import column, configured, label, panel, row, splitter, tooltip
from barcodegui.gui.worker import Activity, Inputs
from barcodegui.identify.calls import SHARED_PROBABILITY, Call
from barcodegui.library.distributions import Distributions, distributions
from barcodegui.library.neighbours import metric_of
from barcodegui.library.specimens import FlagKind
from barcodegui.methods.registry import METHOD_NAMES, method_class
from barcodegui.project.review import Review
from barcodegui.project.settings import describe_run, method_like
from barcodegui.taxonomy.ranks import Rank

GATHERING = Activity("Gathering evidence")
REGROWING = Activity("Making the sample's tree as the run did")
TRACE_LINES = 19  # the height that a pair of reads and their consensus need
PATIENCE_MS = 150  # how long the last sample's figures may stay under the next one's name


class EvidencePanel(QWidget):
    sample_selected = Signal(str)
    candidate_chosen = Signal(str)
    shown = Signal()  # the figures are those of the current sample

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._review = Review.of(session.project)
        self._call: Call | None = None
        self._others: list[tuple[str, dict[str, Call]]] = []
        self._wanted: tuple[object, ...] = ()
        self._gathering = False
        self._usual_sizes: list[int] = []
        self.evidence: Evidence | None = None
        self._patience = QTimer(self, interval=PATIENCE_MS, singleShot=True)
        self._patience.timeout.connect(lambda: self._clear("Gathering the evidence…"))
        self._make_parts()
        self._arrange()
        for view in (self.tree, self.network, self.sites, self.parents, self.map):
            view.specimen_selected.connect(partial(self.select_specimen, source=view))
        for figure in (self.tree, self.network, self.sites, self.histogram):
            figure.sample_selected.connect(self._sample_clicked)
        self.nearest.row_selected.connect(lambda index: self.select_specimen(str(self.nearest.table.rows[index][0])))
        self.candidates.row_selected.connect(lambda index: self.select_specimen(self._candidate(index)[1]))
        self.candidates.row_activated.connect(lambda index: self.candidate_chosen.emit(self._candidate(index)[0]))
        self.loci.row_selected.connect(self.locus.setCurrentIndex)
        self.locus.currentIndexChanged.connect(self._choose_locus)

    def _make_parts(self) -> None:
        self.heading, self.ladder, self.map = Heading(), LadderView(), MapView()
        self.tree, self.network, self.sites, self.histogram = TreeView(), NetworkView(), SitesView(), HistogramView()
        self.parents = ParentsView()
        self.traces = TracePanel(self._session)
        self.working = WorkingPanel()
        table = partial(TableView, formats=call_tables.FORMATS, tips=call_tables.TIPS, italic=("species", "name"))
        self.candidates = table("Candidates", empty="No species is a candidate.")
        self.loci = table("Each locus's call")
        self.opinions = table("Other methods", empty="No other method has been asked.")
        self.nearest = table("Nearest specimens", empty="No specimen is near.")
        self.details = TableView("About the sample", wrap=True)
        self.locus = configured(QComboBox(), accessibleName="Locus", toolTip="The locus that the figures show")
        self._chosen_locus: str | None = None
        self.locus.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.shared_probability = label(
            "Methods share one probability: agreement is no further proof.", muted=True, wrap=True
        )
        self.shared_probability.setToolTip(tooltip(SHARED_PROBABILITY))
        self.ask = QPushButton("Ask Another Method")
        self.ask.setMenu(QMenu(self))
        self.ask.menu().aboutToShow.connect(self._offer_methods)

    def _arrange(self) -> None:
        self.figures = _tabs("Figures", {"Tree": self.tree, "Haplotype network": self.network})
        below = row(self.shared_probability, self.ask)
        below.setStretch(0, 1)
        asking = panel(column(self.opinions, below, spacing=2))
        self.charts = _tabs("Distances and map", {"Distances": self.histogram, "Map": self.map})
        self.lists = _tabs("Calls", {"Candidates": self.candidates, "Loci": self.loci, "Other methods": asking})
        strip = {"Differing sites": self.sites, "Nearest specimens": self.nearest, "Chromatogram": self.traces}
        self.strip = _tabs(
            "Details", {"Chimera ▲": self.parents} | strip | {"Method": self.working, "Sample": self.details}
        )
        self._offer(self.parents, False)
        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        side = splitter("evidence side", down, {self.charts: 190, self.lists: 150})
        middle = splitter("evidence middle", across, {self.figures: 500, side: 430})
        top = panel(column(self.heading, self.ladder, spacing=0))
        body = splitter("evidence", down, {top: 1, middle: 345, self.strip: 165})
        body.setStretchFactor(0, 0)
        self.figures.setCornerWidget(panel(row(self.locus, _enlarger("the figure", side, self.strip))))
        self.charts.setCornerWidget(_enlarger("the chart or map", self.figures, self.lists, self.strip))
        self._offer_map(False)
        self.strip.setCornerWidget(_enlarger("this pane", middle))
        self.strip.currentChanged.connect(partial(self._make_room_for_traces, body))
        self.setLayout(column(body))

    def _make_room_for_traces(self, body: QSplitter, _tab: int) -> None:
        heading, middle, strip = body.sizes()
        wanted = TRACE_LINES * self.fontMetrics().height()
        if self.strip.currentWidget() is self.traces and middle and strip < wanted:
            self._usual_sizes = body.sizes()
            body.setSizes([heading, max(1, middle + strip - wanted), wanted])
        elif self._usual_sizes:
            body.setSizes(self._usual_sizes)
            self._usual_sizes = []

    def show_call(self, review: Review, call: Call) -> None:
        old, shown, project = self._review, self._call, review.project
        self._review, self._call = review, call
        if review.calls is not old.calls:
            self.histogram.show_calls(list(review.calls.values()))
        if review.calls is not old.calls or project.runs is not old.project.runs:
            self._others = [
                (describe_run(run).title, {other.query: other for other in run.calls}) for run in project.opinions()
            ]
        self.heading.show_call(review, call)
        self.candidates.set_table(call_tables.candidates_table(call))
        self.opinions.set_table(call_tables.opinions_table(call, self._others))
        if project.assignment:
            self.ladder.show_call(call, Rank(project.assignment.rank))
            self.working.show_call(project.assignment, call)
        self.details.set_table(call_tables.sample_table(project, call))
        is_chimera = any(flag.kind is FlagKind.CHIMERA for flag in call.flags)
        self._offer(self.traces, self.traces.show_sample(call.query))
        self._offer(self.parents, is_chimera)
        if is_chimera and (shown is None or shown.query != call.query) and self.strip.currentWidget() is self.sites:
            self.strip.setCurrentWidget(self.parents)
        self._show_loci(call)
        self._request()

    def _offer(self, page: QWidget, is_wanted: bool) -> None:
        """Show or hide a tab that only some samples have. The differing sites take its place."""
        if not is_wanted and self.strip.currentWidget() is page:
            self.strip.setCurrentWidget(self.sites)
        self.strip.setTabVisible(self.strip.indexOf(page), is_wanted)

    def select_specimen(self, specimen: str, source: QWidget | None = None) -> None:
        for view in (self.tree, self.network, self.sites, self.parents, self.map):
            if view is not source:
                view.select(specimen)
        self.nearest.select_rows([index for index, line in enumerate(self.nearest.table.rows) if line[0] == specimen])

    def _sample_clicked(self, sample: str) -> None:
        if self._call and sample == self._call.query:
            self.select_specimen(sample)
        else:
            self.sample_selected.emit(sample)

    def _candidate(self, index: int) -> tuple[str, str]:
        """Its name and its nearest specimen."""
        candidates = self._call.candidates if self._call else ()
        return (candidates[index].species, candidates[index].nearest) if index < len(candidates) else ("", "")

    def _offer_methods(self) -> None:
        menu, run = self.ask.menu(), self._session.project.assignment
        names = [name for name in METHOD_NAMES if run is None or name != run.method]
        menu.clear()
        each = [action(menu, method_class(name).title, partial(ask_others, self._session, [name])) for name in names]
        fill(menu, [*each, None, action(menu, "All of Them", partial(ask_others, self._session, names))])

    def _show_loci(self, call: Call) -> None:
        """The figures show the locus that the reason quotes, until the user chooses another."""
        conflict = any(one.conflict for one in call.loci)
        chosen = self._chosen_locus if self._chosen_locus in [one.locus for one in call.loci] else call.deciding_locus
        with QSignalBlocker(self.locus):
            self.locus.clear()
            for one in call.loci:
                self.locus.addItem(f"{one.locus}  ▲ loci conflict" if conflict else one.locus, one.locus)
            self.locus.setCurrentIndex(max(0, self.locus.findData(chosen)))
        self.locus.setVisible(len(call.loci) > 1)
        self.loci.set_table(call_tables.loci_table(call))
        index = self.lists.indexOf(self.loci)
        self.lists.setTabVisible(index, len(call.loci) > 1)
        self.lists.setTabText(index, "Loci ▲" if conflict else "Loci")

    def _choose_locus(self) -> None:
        self._chosen_locus = self.locus.currentData()
        self._request()

    def _request(self) -> None:
        project = self._review.project
        call = self._call and (self._call, project.final_name(self._call))
        wanted = (call, self.locus.currentData(), project.library, project.samples, project.assignment)
        if wanted != self._wanted:
            self._wanted, self.evidence = wanted, None
            self._session.workers.cancel(REGROWING)
            if not self._patience.isActive():
                self._patience.start()
            self._gather()

    def _gather(self) -> None:
        """One worker at a time, however fast the user steps: samples passed meanwhile are skipped."""
        review, call, locus = self._review, self._call, self.locus.currentData()
        project = review.project
        if self._gathering or call is None:
            return

        def work(job: Job) -> tuple[Evidence, Distributions] | str:
            reference, samples, run = project.reference, project.samples, project.assignment
            if reference is None or samples is None or run is None or call.query not in samples.positions:
                return "Assign the samples again to see the evidence."
            metric = metric_of(method_like(run))
            found = gather(reference, samples, call, job, locus, calls=review.labelled, metric=metric)
            return found, distributions(reference, job, found.locus, metric)

        def done(result: tuple[Evidence, Distributions] | str) -> None:
            if isinstance(result, str):
                self._clear(result)
            else:
                self._show(*result)

        self._gathering = True
        inputs = Inputs(lambda: [self._wanted])
        self._session.run(
            GATHERING, work, done, failed=done, ended=self._gathered, inputs=inputs, stale=self._gather, quiet=True
        )

    def _gathered(self) -> None:
        self._gathering = False

    def _show(self, evidence: Evidence, spread: Distributions) -> None:
        self._patience.stop()
        self.evidence = evidence
        self.tree.show_tree(evidence.tree, evidence.note)
        self.network.show_network(evidence.network, evidence.note)
        self.sites.show_sites(evidence.sites, evidence.note)
        self.parents.show_parents(evidence.parents)
        self.traces.show_frames(evidence.frames)
        self.map.show_map(evidence.map)
        if evidence.tree:
            self._offer_map(evidence.map is not None)
        self.nearest.set_table(evidence.nearest)
        self.histogram.show_distributions(spread)
        self.histogram.select(evidence.subject, evidence.distance)
        self.shown.emit()
        self._regrow(evidence)

    def _offer_map(self, offered: bool) -> None:
        """Without coordinates there is no map, and the histogram needs no tab."""
        self.charts.setTabVisible(self.charts.indexOf(self.map), offered)
        self.charts.tabBar().setVisible(offered)
        self.charts.cornerWidget().setVisible(offered)

    def _regrow(self, evidence: Evidence) -> None:
        """Likelihood and bootstraps take a moment, so the neighbour-joining tree stands in until then."""
        project = self._review.project
        run, reference, samples = project.assignment, project.reference, project.samples
        if run is None or reference is None or samples is None:
            return

        def done(found: Evidence) -> None:
            if found is not evidence:
                self.evidence = found
                self.tree.replace_tree(found.tree)

        if has_own_tree(method := method_like(run)):
            work = partial(with_own_tree, evidence, method, reference, samples)
            self._session.run(REGROWING, work, done, inputs=Inputs(lambda: [self.evidence], [evidence]), quiet=True)

    def _clear(self, message: str) -> None:
        self._patience.stop()
        self.nearest.set_table(None)
        for view in (self.tree, self.network, self.map):
            view.clear(message)
        self.sites.clear()
        self.parents.clear()
        self.histogram.clear()


def _enlarger(what: str, *others: QWidget) -> QToolButton:
    made = configured(QToolButton(), text="Enlarge", checkable=True, autoRaise=True, accessibleName=f"Enlarge {what}")
    made.setToolTip(f"Give {what} the room of the others, or give it back")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for other in others:
        made.toggled.connect(other.setHidden)
    return made


def _tabs(name: str, pages: dict[str, QWidget]) -> QTabWidget:
    tabs = configured(QTabWidget(), documentMode=True, accessibleName=name)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs
